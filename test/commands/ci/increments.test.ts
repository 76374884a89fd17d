import { describe, expect, test } from "@jest/globals";
import { startStandIn } from "../../support/engines.js";
import { statusesOf } from "../../support/project.js";
import { branch, reportOf } from "./support.js";

const READINGS =
  "UNNEST([STRUCT(1 AS id, DATE '2025-01-01' AS day, 5 AS kwh), (2, '2025-01-02', 6), (3, '2025-01-03', 7)])";
const NEWER = "${when(incremental(), `WHERE day > (SELECT MAX(day) FROM ${self()})`)}";
const SCALED = '${when(incremental(), "kwh * 100", "kwh")} AS kwh';
const usage = (value, config = "", filter = NEWER) => ({
  usage: `config { type: "incremental", ${config} }\nSELECT id, day, ${value} FROM ${READINGS} ${filter}`,
});

describe.each(["local", "bigquery"])("on %s", (engine) => {
  const review = async (before, after) =>
    reportOf(branch(before, after), {
      engine,
      emulatorHost: engine === "bigquery" ? (await startStandIn()).host : undefined,
      showRows: true,
    });

  test("a renamed column fails, as the next run would", async () => {
    const report = await review(usage("kwh"), usage("kwh AS energy"));
    expect([report.ok, statusesOf(report)]).toEqual([false, { usage: "failed" }]);
    expect(report.notes).toEqual([expect.stringContaining("fails on the table that the base built")]);
  });

  test("a snapshot is compared with the clock stopped, and a column with renamedFrom passes", async () => {
    const past = (value, config = "") => ({
      past: `config { type: "snapshot", uniqueKey: "id", checkColumns: "all", ${config} }
        SELECT id, IF(id = 1, ${value}, kwh) AS ${config ? "energy" : "kwh"} FROM ${READINGS}`,
    });
    const changed = await review(past("kwh"), past("0"));
    expect([changed.ok, changed.notes, changed.tables[0].rows]).toMatchObject([true, [], { changed: 1, added: 0 }]);
    const renamed = await review(past("kwh"), past("kwh", 'columns: { energy: { renamedFrom: "kwh" } }'));
    expect([renamed.ok, renamed.notes]).toEqual([true, []]);
  });

  test("a column with renamedFrom is shown as renamed, and its values are compared", async () => {
    const config =
      'uniqueKey: ["id"], name: "power", renamedFrom: "usage", columns: { energy: { renamedFrom: "kwh" } }';
    const { changed, tables } = await review(usage("kwh"), usage("IF(id = 3, 0, kwh) AS energy", config));
    const rows = { changed: 1, changedColumns: [{ column: "energy", rows: 1 }] };
    expect(changed).toMatchObject([{ name: "analytics.power", change: "renamed" }]);
    expect(tables).toMatchObject([
      { columns: [{ column: "energy", change: "renamed", renamedFrom: "kwh" }], rows, increment: { rows } },
    ]);
  });

  test("a table with renamedFrom is compared with the former one, and tried on its rows", async () => {
    const renamed = (value) => usage(value, 'name: "power", renamedFrom: "usage"');
    const { ok, tables } = await review(usage("kwh"), renamed(SCALED));
    expect([ok, tables]).toMatchObject([
      true,
      [{ name: "analytics.power", renamedFrom: "analytics.usage", rows: { added: 0 }, increment: { rowsAfter: 3 } }],
    ]);
    expect((await review(usage("kwh"), renamed("kwh AS energy"))).ok).toBe(false);
  });

  test("values that only later runs give are compared, though the input has nothing new", async () => {
    const config = 'bigquery: { partitionBy: "day" }';
    const { ok, notes, tables } = await review(usage("kwh", config), usage(SCALED, config));
    expect([ok, notes]).toEqual([true, []]);
    expect(tables).toMatchObject([
      {
        differs: true,
        rows: { added: 0 },
        increment: { totals: [{}, { column: "kwh", before: "18", after: "1305" }] },
      },
    ]);
  });
});

test.each([
  ["merged", 'uniqueKey: ["id"]'],
  ["appended", ""],
])("so are those that are %s with no filter", async (_, config) => {
  const { tables } = await reportOf(branch(usage("kwh", config, ""), usage(SCALED, config, "")));
  expect(tables[0].increment.totals).toContainEqual(expect.objectContaining({ before: "18", after: "1800" }));
});

test("an edit that changes no value shows no difference, even beside a random column", async () => {
  const report = await reportOf(branch(usage("kwh, RAND() AS luck"), usage("kwh + 0 AS kwh, RAND() AS luck")));
  expect(report).toMatchObject({ ok: true, notes: [], tables: [{ differs: false, increment: { rowsAfter: 3 } }] });
});

test("SQL that adds nothing on this input is not passed as compared", async () => {
  const never = '${when(incremental(), "WHERE day > CURRENT_DATE()")}';
  const { notes } = await reportOf(branch(usage("kwh", "", never), usage(SCALED, "", never)));
  expect(notes).toEqual([expect.stringContaining("are not compared")]);
});
