import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import { run } from "../../compiler/index.js";
import { actionIn, rowsIn } from "../support/project.js";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { workbook } from "../support/workbook.js";
import { copyOfRetail, edit } from "./copy.js";

const FILES = ["data/retail_2009_2010.csv", "data/retail_2010_2011.csv"];
const LINES = "SELECT * FROM detleng_retail.retail_staging AS line ORDER BY TO_JSON_STRING(line)";
const DATE = /(\d\d)\/(\d\d)\/(\d{4}) (\d\d):(\d\d)/g;

// The marts read nothing but staging.
const stage = (folder, vars = {}) => run(folder, { actions: ["retail_staging"], overrides: { vars } });

async function linesIn(folder, vars) {
  expect(actionIn(await stage(folder, vars), "retail_staging").status).toBe("built");
  return rowsIn(folder, LINES);
}

function savedAs(change) {
  const folder = copyOfRetail();
  for (const file of FILES) edit(folder, file, change);
  return folder;
}

let expected;
beforeAll(async () => void (expected = await linesIn(copyOfRetail())));

test.each([
  [
    "other headers, an index column and American dates",
    (text) =>
      text
        .replace(/^Invoice,(.*),Price,Customer ID/, ",InvoiceNo,$1,UnitPrice,CustomerID")
        .replace(/\n(?=.)/g, (_, offset) => `\n${offset},`)
        .replace(DATE, (_, day, month, year, hour, minute) => `${+month}/${+day}/${year.slice(2)} ${+hour}:${minute}`),
  ],
  ["ISO dates and ids as floats", (text) => text.replace(DATE, "$3-$2-$1 $4:$5:00").replace(/,(7\d{4}),/g, ",$1.0,")],
  ["R's NA and times in UTC", (text) => text.replace(DATE, "$3-$2-$1T$4:$5:00Z").replaceAll(",,", ",NA,")],
  ["a database's \\N and a misread byte order mark", (text) => `ï»¿${text.replaceAll(",,", ",\\N,")}`],
])("%s give the same lines", async (_, change) => {
  expect(await linesIn(savedAs(change))).toEqual(expected);
});

test("the published workbook's layout gives the same lines", async () => {
  const folder = copyOfRetail();
  const cellOf = (text) => {
    if (!text.match(DATE)) return text === "" ? null : /^-?[\d.]+$/.test(text) ? Number(text) : text;
    return { value: (Date.parse(text.replace(DATE, "$3-$2-$1T$4:$5Z")) - Date.UTC(1899, 11, 30)) / 864e5, format: 22 };
  };
  const [first, second] = FILES.map((file) => {
    const text = readFileSync(join(folder, file), "utf8");
    rmSync(join(folder, file));
    return parse(text).map((cells) => cells.map(cellOf));
  });
  writeFileSync(
    join(folder, "data/online_retail_II.xlsx"),
    workbook({ "Year 2009-2010": first, "Year 2010-2011": second }),
  );
  expect(await linesIn(folder)).toEqual(expected);
});

test("dates that do not show their order stop the run, until the var says it", async () => {
  const folder = savedAs((text) => text.replace(/^.*,(1[3-9]|[23]\d)\/\d\d\/.*\r?\n/gm, ""));
  const [problem] = actionIn(await stage(folder), "retail_raw_2009_2010").diagnostics;
  expect(problem).toMatchObject({ code: "ambiguous-date", hint: expect.stringContaining("--vars=dateOrder=DMY") });
  await linesIn(folder, { dateOrder: "DMY" });
  const firstDay = "SELECT DATE(MIN(InvoiceDate)) FROM detleng_retail.retail_staging";
  expect(await rowsIn(folder, firstDay)).toEqual([["2009-12-01"]]);
});

test("a file that is not UTF-8 stops the run, until the var names its encoding", async () => {
  const folder = copyOfRetail();
  const path = join(folder, FILES[0]);
  const [header, first, ...rest] = readFileSync(path, "utf8").split("\n");
  writeFileSync(path, [header, first.replace(/[A-Z]{3}/, "£"), ...rest].join("\n"), "latin1");
  const [problem] = actionIn(await stage(folder), "retail_raw_2009_2010").diagnostics;
  expect(problem).toMatchObject({ place: { line: 2 }, hint: expect.stringContaining("--vars=encoding=") });
  expect(JSON.stringify(await linesIn(folder, { encoding: "windows-1252" }))).toContain("£");
});

describeWithShared("the retail data as other people saved it", () => {
  test("each form gives its own figures", async () => {
    const samples = JSON.parse(readFileSync(sharedPath("data/as-saved/expected.json"), "utf8"));
    for (const [name, sample] of Object.entries(samples)) {
      const folder = copyOfRetail();
      for (const file of FILES) cpSync(sharedPath(`data/as-saved/${name}`), join(folder, file));
      const vars = { maxGuestShare: "1", maxReturnShare: "1", dateOrder: name.startsWith("semicolons") ? "DMY" : "" };
      await linesIn(folder, { ...vars, encoding: sample.encoding.replace("-bom", "") });
      const figures = `SELECT COUNT(*), SUM(Quantity), SUM(Revenue), DATE(MIN(InvoiceDate)), DATE(MAX(InvoiceDate)),
        COUNTIF(IsGuest), COUNTIF(LENGTH(CustomerID) != 5) FROM detleng_retail.retail_staging WHERE Source = '2009_2010'`;
      const { rows, sumQuantity, sumRevenue, firstDate, lastDate, nullCustomers } = sample;
      const right = [rows, sumQuantity, sumRevenue, firstDate, lastDate, nullCustomers, 0];
      expect(await rowsIn(folder, figures)).toEqual([right.map(String)]);
    }
  });
});
