import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { copyOfRetail, edit } from "../../retail/copy.js";
import { scratchFolder, sqlxc } from "../../support/command.js";
import { byName, commit, countsOf, namesOf, reportOf, startBranch } from "./support.js";

function retailBranch(path, change) {
  const folder = startBranch(copyOfRetail());
  edit(folder, path, change);
  commit(folder);
  return folder;
}

/** Every file's size and time, those of .git included. */
const stateOf = (folder) =>
  readdirSync(folder, { recursive: true }).map((path) => {
    const { size, mtimeMs } = statSync(join(folder, path));
    return `${path} ${size} ${mtimeMs}`;
  });

/** The sample's lines in pence, worked out from the files alone. Quantity and Price are counted from the end. */
function pencePerLine(folder) {
  const lines = ["2009_2010", "2010_2011"].flatMap((years) =>
    readFileSync(join(folder, `data/retail_${years}.csv`), "utf8")
      .trim()
      .split("\n")
      .slice(1),
  );
  return lines
    .map((line) => line.split(","))
    .map((cells) => Math.round(Number(cells.at(-5)) * Number(cells.at(-3)) * 100));
}

test("a new revenue filter shows in the right tables, with the right change in total, and nothing is touched", () => {
  const folder = retailBranch("includes/revenue.js", (text) => text.replace('"Revenue > 0"', '"Revenue > 10"'));
  const [before, temporary] = [stateOf(folder), scratchFolder()];
  const { status, stdout } = sqlxc(folder, ["ci", "--base", "main", "--json"], { TMPDIR: temporary });
  expect(status).toBe(0);
  expect([stateOf(folder), readdirSync(temporary)]).toEqual([before, []]);

  const report = JSON.parse(stdout);
  const edited = ["kpi_summary", "revenue_by_country", "revenue_by_month", "revenue_by_season", "revenue_by_year"];
  expect(namesOf(report.changed.filter(({ type }) => type === "table"))).toEqual([...edited, "top_products"]);
  expect(namesOf(report.downstream)).toEqual(["marts_add_up_to_kpi", "top_countries"]);
  expect(namesOf(report.tables)).toEqual([...edited, "top_countries", "top_products"]);

  const poundsOf = (keep) =>
    String(
      pencePerLine(folder)
        .filter(keep)
        .reduce((sum, pence) => sum + pence) / 100,
    );
  const figures = {
    before: poundsOf((pence) => pence > 0),
    after: poundsOf((pence) => pence > 1000),
    change: `-${poundsOf((pence) => pence > 0 && pence <= 1000)}`,
  };
  const tables = byName(report.tables);
  expect(tables.kpi_summary.totals.filter(({ change }) => change !== "0")).toEqual([
    { column: "TotalRevenue", ...figures },
  ]);
  expect(tables.revenue_by_month.totals).toContainEqual({ column: "Revenue", ...figures });
  expect(countsOf(tables.revenue_by_year)).toEqual({ added: 0, removed: 0, changed: 3 });
  expect([tables.revenue_by_country.rows.key, tables.top_countries.rows.key]).toEqual([["Country"], ["Country"]]);
});

test("a broken assertion exits 1, and every report names its file and rows", () => {
  const folder = retailBranch("definitions/staging/retail_staging.sqlx", (text) =>
    text.replace("Quantity * CAST", "ABS(Quantity) * CAST"),
  );
  const reports = scratchFolder();
  const flags = ["--annotations", "--markdown", join(reports, "new/ci.md"), "--junit", join(reports, "ci.xml")];
  const { status, stdout, stderr } = sqlxc(folder, ["ci", "--base", "main", ...flags]);
  expect(status).toBe(1);
  expect(stderr).toContain("::error file=assertions/revenue_sign_follows_line.sqlx,line=1,");
  for (const text of [
    stdout,
    stderr,
    ...["new/ci.md", "ci.xml"].map((name) => readFileSync(join(reports, name), "utf8")),
  ]) {
    expect(text).toMatch(/assertions\/revenue_sign_follows_line\.sqlx[^]*found \d+ rows[^]*C\d{6}/);
  }
  // The failure does not hide what the change does further on.
  expect(stdout).toContain("### detleng_retail.kpi_summary");
});

test("comments and layout build nothing", async () => {
  const folder = retailBranch("definitions/staging/retail_staging.sqlx", (text) =>
    text.replace("WITH\n", "-- Typed once, here.\nwith /* both files */ "),
  );
  expect(await reportOf(folder)).toMatchObject({ ok: true, changed: [], downstream: [], actions: [], tables: [] });
});

test("a report that cannot be written is named", () => {
  const folder = retailBranch("includes/docs.js", (text) => `${text}\n`);
  const { status, stderr } = sqlxc(folder, ["ci", "--base", "main", "--junit", "workflow_settings.yaml/ci.xml"]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/ci\.xml: error: The report cannot be written/)]);
});
