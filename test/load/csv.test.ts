import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import iconv from "iconv-lite";
import { CsvFile } from "../../compiler/load/csv/csv-file.js";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { check, failureOf, load, loadFrom } from "./support.js";

const FIELDS = { SKU: "STRING", Name: "STRING", Quantity: "INT64", Price: "NUMERIC", SoldOn: "DATE" };
const COLUMNS = "SKU STRING, Name STRING, Quantity INT64, Price NUMERIC, SoldOn DATE";
const ROWS = [
  ["007", "Mug £ ", "2", "1234.5", "2024-03-01"],
  ["A1", '12" pipe', "-1200", "0.25", "2024-03-21"],
  ["B2", null, null, null, null],
];
const CLEAN =
  'SKU,Name,Quantity,Price,SoldOn\n007,Mug £ ,2,1234.5,2024-03-01\nA1,"12"" pipe",-1200,0.25,2024-03-21\nB2,,,,\n';
const dated = (first, second) => CLEAN.replace("2024-03-01", first).replace("2024-03-21", second);
const SEMICOLONS = CLEAN.replaceAll(",", ";");

test("DuckDB reads a clean file itself, as making a tidy copy takes ten times as long", async () => {
  const tidy = jest.spyOn(CsvFile.prototype, "tidy");
  // With more rows than its sample holds, the query has to look out for those that are not data.
  const rows = "C3,Cup,1,2.5,2024-03-02\n".repeat(5000);
  expect((await load({ "a.csv": `${CLEAN}${rows}` }, { fields: FIELDS })).attempts).toBe(1);
  expect(tidy).not.toHaveBeenCalled();
  await check({ "a.csv": `Sales report\n\n${CLEAN}` }, { fields: FIELDS, skipLeadingRows: 2 }, COLUMNS, ROWS);
  expect(tidy).toHaveBeenCalled();
  tidy.mockRestore();
});

describe("a file as people save it gives the same table", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      gzipped: gzipSync(CLEAN),
      "with a byte order mark": `\uFEFF${CLEAN}`,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "mixed line ends": CLEAN.replace("01\n", "01\r\n"),
      "no last line end": CLEAN.trimEnd(),
      tabs: CLEAN.replaceAll(",", "\t"),
      semicolons: SEMICOLONS,
      "decimal commas": SEMICOLONS.replaceAll(".", ","),
      "thousands points": SEMICOLONS.replaceAll(".", ",").replace("1234", "1.234").replace("1200", "1.200"),
      "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("-1200", '"-1,200"'),
      "a bracketed negative": CLEAN.replace("-1200", "(1200)"),
      "whole numbers with a point": CLEAN.replace(",2,", ",2.0,"),
      "spaces around a number": CLEAN.replace(",2,", ", 2 ,"),
      "a space after each comma": CLEAN.replaceAll(",", ", "),
      "a backslash before a quote": CLEAN.replace('12""', '12\\"'),
      "semicolons after every line": CLEAN.replaceAll("\n", ";;\r\n").trimEnd(),
      "a currency sign": CLEAN.replace("1234.5", '"£1,234.50"').replace("0.25", " £ 0.25"),
      "a currency sign last": SEMICOLONS.replace("1234.5", "1.234,50 €").replace("0.25", "0,25 €"),
      "a stray quote": CLEAN.replace('"12"" pipe"', '12" pipe'),
      "quoted empty cells": CLEAN.replace("B2,,", 'B2,"",'),
      "Excel's sep line": `sep=;\n${SEMICOLONS}`,
      titles: `Sales report\nExported,2024-04-01\n\n${CLEAN}`,
      "a padded title": `Sales report,,,,\n,,,,\n${CLEAN}`,
      "empty rows": `${CLEAN.replace("A1", "\n  \n,,,,\nA1")}\n\n`,
      "a row of spaces": `${CLEAN} , , , , \n`,
      "a title right above the header": `Sales report\n${CLEAN}`,
      "a delimiter after every line": CLEAN.replaceAll("\n", ",\n"),
      "a delimiter after the rows": CLEAN.replace(/(1|,)\n/g, "$1,\n"),
      "other headers": CLEAN.replace("SKU", " sku").replace("SoldOn", "Sold on"),
      "a tab after a closing quote": CLEAN.replace('pipe"', 'pipe"\t').replace("1234.5", '"1,234.5" '),
      "more titles than rows": `${"# A line, of notes\n#\n".repeat(70)}${CLEAN}`,
      "UTF-16": iconv.encode(CLEAN, "utf-16"),
      "days first": dated("1/3/2024", "21/3/2024"),
      "months first": dated("03/01/24", "03/21/24"),
      "dotted dates": dated("01.03.2024", "21.03.2024"),
      "month names": dated("1-Mar-24", '"March 21, 2024"'),
      weekdays: dated("Fri 1. 3. 2024", "Thu 21. 3. 2024"),
      "a spreadsheet's days": dated("45352", "45372"),
      midnights: dated("2024-03-01 00:00:00", "2024/3/21 12:00 AM"),
    }),
  )("%s", (_, contents) => check({ "a.csv": contents }, { fields: FIELDS }, COLUMNS, ROWS));

  test("columns in another order", () =>
    check({ "a.csv": "b,a\n1,x\n" }, { fields: { a: "STRING", b: "INT64" } }, "a STRING, b INT64", [["x", "1"]]));

  test("titles, with no fields to go by", () =>
    check({ "a.csv": "Report,,\nBy,Ann,\n,,\na,b,c\n1,2,x\n3,4,y\n" }, {}, "a INT64, b INT64, c STRING", [
      ["1", "2", "x"],
      ["3", "4", "y"],
    ]));
});

test("a clean file is read where it lies, in one pass", async () => {
  const { attempts, sql } = await load({ "clean.csv": CLEAN }, { fields: FIELDS });
  expect([attempts, sql]).toEqual([1, expect.stringContaining("clean.csv")]);
});

test("any text comes back unchanged", () => {
  const cell = fc.string({ unit: fc.constantFrom(..."a1 ,;|\t\"'\n\ré😀\\#"), minLength: 1 });
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const property = fc.asyncProperty(
    fc.array(cell, { minLength: 1 }),
    fc.constantFrom("", "Title\n"),
    (cells, title) => {
      const contents = `${title}id,text\n${cells.map((text) => `x,${quoted(text)}\n`).join("")}`;
      const rows = cells.map((text) => ["x", text]);
      return check({ "a.csv": contents }, { fields: { id: "STRING", text: "STRING" } }, "id STRING, text STRING", rows);
    },
  );
  return fc.assert(property, { numRuns: 30 });
});

describe("types are inferred from all rows", () => {
  test.each([
    ["1 -2", "INT64"],
    ["1 2.5", "FLOAT64"],
    ["1.234 2.500", "FLOAT64"],
    ["1e-05 2", "FLOAT64"],
    ["1 007", "STRING"],
    ["1 2817722496551184128", "STRING"],
    ["1 22E3", "STRING"],
    ["+4412 +4413", "STRING"],
    ["+33.612345678 +33.712345678", "STRING"],
    ["+5 -3", "INT64"],
    ["+5.25 (3.10) 2.00-", "FLOAT64"],
    ["$9 -$2.50 3", "NUMERIC"],
    ["$9.00 €2.50", "STRING"],
    ["22.02.25 03.03.25", "DATE"],
    ["22-02-25 03-03-25", "DATE"],
    ["20-03-18 20-03-18", "STRING"],
    ["1.2.10 1.3.11", "STRING"],
    ["1 0x1f", "STRING"],
    ["true FALSE", "BOOL"],
    ["y n", "STRING"],
    ["20240101 20240102", "INT64"],
    ["2024-01-02 2024-02-29", "DATE"],
    ["2024-01-02 2023-02-29", "STRING"],
    ["1.2.10 1.13.10", "STRING"],
    ["13/01/24 14/01/24", "DATE"],
    ["13/01/24 31/02/24", "STRING"],
    ["2024-01-02 2024-01-02T10:00", "DATETIME"],
    ["2024-01-02T10:00:00Z 2024-01-02T10:00:00+0530", "TIMESTAMP"],
    ["10:00 23:59:59.5", "TIME"],
    ["", "STRING"],
  ])("%s is %s", async (values, type) => {
    const contents = `id,x\n${values.replace(/\S+ ?/g, (value) => `1,${value.trim()}\n`)}`;
    expect((await load({ "a.csv": contents }, { fields: { id: "INT64" } })).columns).toBe(`id INT64, x ${type}`);
  });

  test("also the last", async () => {
    expect((await load({ "a.csv": `a,b\n${"1,1\n".repeat(40000)}C1,1.5\n` })).columns).toBe("a STRING, b FLOAT64");
  });

  test.each([
    ["1", "007", "STRING"],
    ["1", "12345678901234567", "STRING"],
    ["1", "1.0", "FLOAT64"],
    ["1.5", "22E3", "STRING"],
    ["true", "y", "STRING"],
    ["2024-01-02", "20240102", "STRING"],
    ["13/01/2024", "13/01/2024 0:00", "DATETIME"],
    ["2024-01-02 10:00:00", "2024-01-02 10:00:00Z", "TIMESTAMP"],
  ])("many of %s, and then %s, is %s", async (usual, last, type) => {
    expect((await load({ "a.csv": `x\n${`${usual}\n`.repeat(1100)}${last}\n` })).columns).toBe(`x ${type}`);
  });

  test("in one pass, if the rest are like the first", async () => {
    const { columns, attempts, sql } = await load({ "a.csv": `${CLEAN}B3,,,,\n` });
    expect([columns, attempts]).toEqual([COLUMNS.replace("NUMERIC", "FLOAT64"), 1]);
    expect(sql).toContain("plain_inferred");
  });

  test("a word for no value makes text, with a warning", async () => {
    const files = { "a.csv": "a,b\n1,x\nn/a,n/a\n2,y\n" };
    const { columns, warnings } = await load(files);
    expect(columns).toBe("a STRING, b STRING");
    expect(warnings).toEqual(['Column a is a STRING, and not INT64, only because it holds "n/a".']);
    expect(await load(files, { nullMarkers: ["n/a"] })).toMatchObject({ columns: "a INT64, b STRING", warnings: [] });
  });

  test("amounts and short dates are read in a load, and stay text in a fixture", async () => {
    const files = { "a.csv": 'day,fee,balance\n22.02.25,"$1,200",+1200.25\n03.03.25,-$3,(0.50)\n' };
    await check(files, {}, "day DATE, fee NUMERIC, balance FLOAT64", [
      ["2025-02-22", "1200", 1200.25],
      ["2025-03-03", "-3", -0.5],
    ]);
    expect((await load(files, { isFixture: true })).columns).toBe("day STRING, fee STRING, balance STRING");
  });

  test.each([
    ["€1.200 €15", "decimalSeparator"],
    ["25.02.22 25.02.23 25.02.24", "dateOrder"],
  ])("%s could go either way", async (values, option) => {
    expect(await failureOf(load({ "a.csv": `x\n${values.replaceAll(" ", "\n")}` }))).toContain(option);
  });

  test("dashes are a word for no value", async () => {
    expect((await load({ "a.csv": "a,b\nx,5\ny, --\nz,2\n" })).warnings).toEqual([expect.stringContaining('" --"')]);
  });

  test("a total that is skipped has no say", () =>
    check({ "a.csv": "a,b\n1,2\nTotal,2\n\n" }, { totalRow: "skip" }, "a INT64, b INT64", [["1", "2"]]));

  test("thousands are set apart in whole numbers too", () =>
    check({ "a.csv": "a;b\n1.200;2,5\n" }, {}, "a INT64, b FLOAT64", [["1200", 2.5]]));

  test("headers become names", async () => {
    const { columns } = await load({ "a.csv": ",Unit price (£),2nd,größe,x,X\n1,1,1,1,1,1\n" });
    expect(columns.replaceAll(" INT64", "")).toBe("column_1, Unit_price, _2nd, größe, x, X_2");
  });
});

test.each([
  "2010-12-13T08:26:00Z",
  "2010-12-13 08:26:00+00:00",
  "13-12-2010 8.26",
  "13-DEC-10 08.26.00.000000 AM",
  "13DEC2010:08:26:00",
  "13/12/10 8:26 a. m.",
  "2010. 12. 13. 8:26",
  "40525.35139",
])("%s is a DATETIME", (text) =>
  check({ "a.csv": `at\n${text}\n` }, { fields: { at: "DATETIME" } }, "at DATETIME", [["2010-12-13T08:26:00"]]),
);

test("a short year comes first when dateOrder says so", () =>
  check({ "a.csv": "day\n24/03/21\n" }, { dateOrder: "YMD" }, "day DATE", [["2024-03-21"]]));

test("backslashed quotes far into a file join no rows", async () => {
  const contents = `a,b\n${"plain text of the usual kind,x\n".repeat(5000)}"7\\"",x\n"8\\"",x\n`;
  const { rows } = await load({ "a.csv": contents });
  expect(rows.slice(-2).map(([text]) => text)).toEqual(['7"', '8"']);
});

test.each(["a.csv", "a.csv.gz"])("a last row of 9 MB in %s is loaded", async (name) => {
  const text = `id,body\n${"1,short\n".repeat(9000)}2,${"x".repeat(9e6)}\n`;
  const { rows } = await load({ [name]: name.endsWith("gz") ? gzipSync(text) : text });
  expect([rows.length, rows.at(-1)[1].length]).toEqual([9001, 9e6]);
});

test("a long value whose lines look like rows is one value", async () => {
  const body = "5,looks like a row\n".repeat(500_000);
  const { rows } = await load({ "a.csv": `id,body\n1,short\n2,"${body}"\n` });
  expect([rows.length, rows[1][1] === body]).toEqual([2, true]);
});

describe("several files", () => {
  const files = { "a.csv": "id,Sold On\n1,13/01/2024\n", "b.csv": "sold_on;id;note\n01/14/2024;2,5;x\n" };

  test("are lined up by header, each in its own spelling", () =>
    check(files, { sourceFileColumn: "file" }, "id FLOAT64, Sold_On DATE, note STRING, file STRING", [
      [1, "2024-01-13", null, "a.csv"],
      [2.5, "2024-01-14", "x", "b.csv"],
    ]));

  test("can't each have their own currency", async () => {
    const loading = load({ "a.csv": "n\n$1\n", "b.csv": "n\n£1\n" }, { fields: { n: "NUMERIC" } });
    expect(await failureOf(loading)).toMatch(/^b.csv:2: .* NUMERIC in \$/);
  });

  test("a name with glob characters means only itself", () =>
    check({ "a[1].csv": "x\n1\n", "a1.csv": "x\n2\n" }, { from: "a[1].csv" }, "x INT64", [["1"]]));
});

test("options settle what a file leaves open", async () => {
  const fields = { Day: "STRING", Parsed: { type: "DATE", headers: ["Day"] }, n: "FLOAT64" };
  const config = { fields, dateOrder: "DMY", decimalSeparator: ",", nullMarkers: ["n/a"], totalRow: "skip" };
  await check(
    { "a.csv": "Day;n\n01/02/2024;1.234\n03/04/2024;n/a\nTotal;1.234\n" },
    config,
    "Day STRING, Parsed DATE, n FLOAT64",
    [
      ["01/02/2024", "2024-02-01", 1234],
      ["03/04/2024", "2024-04-03", null],
    ],
  );
  const cyrillic = { "a.csv": iconv.encode("x^y\nfirst^second\nМосква^1\n", "windows-1251") };
  await check(cyrillic, { encoding: "windows-1251", delimiter: "^", skipRows: 1 }, "first STRING, second INT64", [
    ["Москва", "1"],
  ]);
  await check({ "a.csv": "a,b\nShell,1\nTotal,2\n" }, { totalRow: "keep" }, "a STRING, b INT64", [
    ["Shell", "1"],
    ["Total", "2"],
  ]);
});

describe("what cannot be loaded is named, with its line", () => {
  test.each([
    [
      'a,b\n"x\r\ny",1\n\nz,2.5\nz,no\n',
      { b: "INT64" },
      /^a.csv:5: Column b holds "2.5", which is not a valid INT64\. Correct/,
    ],
    [
      "Title\n\na,b\n1,9223372036854775808\n",
      { a: "INT64", b: "INT64" },
      /^a.csv:4: Column b holds "9223372036854775808"/,
    ],
    ["a,b\n1,1_000\n", { a: "INT64", b: "FLOAT64" }, /^a.csv:2: .* FLOAT64/],
    ["a,b\n1,2.500\n", { a: "INT64", b: "INT64" }, /^a.csv:2: .* INT64/],
    ["a,b\n1,2024-02-30\n", { a: "INT64", b: "DATE" }, /^a.csv:2: .* DATE/],
    ["a,b\n1,2024-02-01 10:00\n", { a: "INT64", b: "DATE" }, /^a.csv:2: .* DATE/],
    ["a,b\n1,13/1/2024\n1,14/1/2024\n1,1/15/2024\n", { b: "DATE" }, /^a.csv:4: .* with the day first/],
    ["a,b\n1,24/03/01\n1,24/03/02\n1,24/03/03\n", { a: "INT64", b: "DATE" }, /^a.csv:2: .* the year .* "YMD"/],
    ["a,b\n1,13/01/24\n1,31/02/24\n1,14/01/24\n", { a: "INT64", b: "DATE" }, /^a.csv:3: .* with the day first/],
    ["a,b\n1,2024-02-01T10:00+01:00\n", { a: "INT64", b: "DATETIME" }, /^a.csv:2: .* DATETIME/],
    ["a,b\n1,2024-02-01\n1,45352\n", { a: "INT64", b: "DATE" }, /^a.csv:3: .* DATE\./],
    ["a,b\n1,19800\n", { a: "INT64", b: "DATE" }, /^a.csv:2: .* DATE/],
    ["a,b\n1,$5\n1,($2)\n1,€5\n", { a: "INT64", b: "NUMERIC" }, /^a.csv:4: .* NUMERIC in \$, as/],
    ["a,b,c\nx,y,1\n,Total,1\n", {}, /^a.csv:3: .* totalRow/],
    ["a,b\n1,1/1/2024\n1,1/2/2024\n", {}, /^a.csv:3: .* day or the month .* dateOrder/],
    ["a;b\nx;1.234\n", { a: "STRING", b: "FLOAT64" }, /^a.csv:2: .* decimalSeparator/],
    ['a,b\nx,"1,234"\n', { b: "FLOAT64" }, /^a.csv:2: .* decimalSeparator/],
    ["a,b\nx,1\nx,y,2\nx,3\n", {}, /^a.csv:3: The row has 3 values, but the header has 2/],
    ["a,b\nx,1\nx,2\nx", { a: "STRING", b: "STRING" }, /^a.csv:4: The row has 1 value,/],
    ['a,b\nx,1\nx,"2\nx,3\n', {}, /^a.csv:3: A quote opens/],
    ["a,b\nx,1\nTotal,1\n", { a: "STRING", b: "INT64" }, /^a.csv:3: .* totalRow/],
    ["a,UnitPrice\n1,2\n", { Price: "FLOAT64" }, /^a.csv:1: The file has no column Price\..*headers: \["UnitPrice"\]/],
    ["a b,a_b\n1,2\n", { AB: "INT64" }, /^a.csv:1: Columns 1 .* and 2 .* both match/],
    ["", {}, /^a.csv: The file has no header/],
    ["1,Ann\n2,Bo\n", {}, /^a.csv:1: .* looks like data/],
    ["name\nLee, Ann\nKim, Bo\nRoe, Cy\n", {}, /^a.csv:2: The row has 2 values, but the header has 1/],
    ["PK\x03\x04", {}, /^a.csv: The workbook is damaged or cut short/],
    [gzipSync(`a,b\n${"x,1\n".repeat(50)}`).subarray(0, -12), {}, /^a.csv: The file cannot be read to its end/],
    ["a\n1\n", { a: "NUMBER" }, /^The field a has the type "NUMBER"/],
    ["a\n1\n", { a: "ARRAY<INT64>" }, /a CSV file cannot hold/],
  ])("%#", async (contents, fields, expected) => {
    expect(await failureOf(load({ "a.csv": contents }, { fields }))).toMatch(expected);
  });

  test("a fixture's total, unless there are no other rows", async () => {
    const loading = load({ "a.csv": "a,b\nx,1\nTotal,1\n" }, { isFixture: true });
    expect(await failureOf(loading)).toMatch(/^a.csv:3: .* as JSON Lines/);
    await check({ "a.csv": "a,b\nTotal,1\n" }, { isFixture: true }, "a STRING, b INT64", [["Total", "1"]]);
  });

  test("a large gzipped file that was cut short", async () => {
    const whole = gzipSync(`a,b\n${Array.from({ length: 200_000 }, (_, row) => `x,${row}\n`).join("")}`);
    const loading = load({ "a.csv.gz": whole.subarray(0, -5000) }, { fields: { a: "STRING", b: "STRING" } });
    expect(await failureOf(loading)).toMatch(/cannot be read to its end/);
  });
});

describeWithShared("retail files as other people saved them", () => {
  test("give their known totals", async () => {
    const folder = sharedPath("data/as-saved");
    const fields = { Quantity: "INT64", Price: { type: "FLOAT64", headers: ["UnitPrice"] } };
    for (const [from, expected] of Object.entries(JSON.parse(readFileSync(`${folder}/expected.json`, "utf8")))) {
      // The dates of this one do not show their order.
      const dateOrder = from.startsWith("semicolons") ? "DMY" : undefined;
      const { columns, rows } = await loadFrom(folder, {
        from,
        fields,
        dateOrder,
        encoding: expected.encoding.replace("-bom", ""),
      });
      const column = (name) =>
        rows.map((row) => row[columns.split(", ").findIndex((text) => text.startsWith(`${name} `))]);
      const prices = column("Price");
      const revenue = column("Quantity").reduce((sum, quantity, row) => sum + Number(quantity) * prices[row], 0);
      const days = column("InvoiceDate")
        .map((text) => text.slice(0, 10))
        .sort();
      expect(revenue).toBeCloseTo(expected.sumRevenue);
      expect([rows.length, days[0], days.at(-1)]).toEqual([expected.rows, expected.firstDate, expected.lastDate]);
    }
  });
});

describe("a declared date's order", () => {
  const early = "01/02/2024 9:05\n".repeat(100);
  const loadDates = (last) => load({ "a.csv": `at\n${early}${last}\n` }, { fields: { at: "DATETIME" } });

  test.each([
    ["13/02/2024 9:05", "2024-02-01T09:05:00"],
    ["02/13/2024 9:05:30", "2024-01-02T09:05:00"],
  ])("is proved by %s, however late, and the file is loaded in one pass", async (last, first) => {
    const { rows, attempts } = await loadDates(last);
    expect([rows[0], attempts]).toEqual([[first], 1]);
  });

  test.each(["13/02/2024 9:05\n02/13/2024 9:05", "31/02/2024 9:05", "13/02/2024 24:00"])(
    "is not saved by %s",
    async (last) => {
      expect(await failureOf(loadDates(last))).toMatch(/^a.csv:\d+: Column at holds/);
    },
  );
});

test("files too many for one query keep their order, and one bad value among them is still named", async () => {
  const names = Array.from({ length: 60 }, (_, index) => `day${100 + index}.csv`);
  const header = Array.from({ length: 30 }, (_, index) => `count_${index}`);
  const files = Object.fromEntries(names.map((name, day) => [name, `${header}\n${header.map(() => day)}\n`]));
  const { rows, sql } = await load(files, { sourceFileColumn: "file" });
  expect(sql).not.toContain("UNION");
  expect(rows.map((row) => [row[0], row.at(-1)])).toEqual(names.map((name, day) => [String(day), name]));
  files["day158.csv"] += `${header.map((_, index) => (index === 3 ? "2.5" : "1"))}\n`;
  expect(await failureOf(load(files, { fields: { count_3: "INT64" } }))).toMatch(/^day158.csv:3: Column count_3/);
});

test("a file too wide for native conversions has the same values", async () => {
  const repeated = (cells) => Array(340).fill(cells).flat();
  const header = repeated([0, 0, 0]).map((_, index) => `item_${index}`);
  const { rows, sql } = await load({ "wide.csv": `${header}\n${repeated([7, 1.5, "2024-02-29"])}\n` });
  expect(sql).not.toContain("TRY_CAST");
  expect(rows).toEqual([repeated(["7", 1.5, "2024-02-29"])]);
});
