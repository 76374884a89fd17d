import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { findFiles } from "../../../compiler/load/find-files.js";
import { changesOnly } from "../../../compiler/warehouse/local/in-place.js";
import { scratchFolder } from "../../support/command.js";
import { diagnosticOf, named, numbersIn, open, PUBLICATION, run } from "./support.js";

async function started() {
  const warehouse = await open();
  await run(
    warehouse,
    "CREATE TABLE d.t AS SELECT 1 AS n; CREATE VIEW d.v AS SELECT n FROM d.t; CREATE TABLE d.log (n INT64)",
  );
  return { warehouse, draft: await warehouse.draft(named("t")) };
}

describe.each([
  ["a new table", ["CREATE OR REPLACE TABLE p.d.t AS SELECT n + 1 AS n FROM d.t"], "2", ""],
  ["a view", ["CREATE OR REPLACE VIEW p.d.t AS SELECT 2 AS n"], "2", ""],
  ["changes in place", ["DELETE p.d.t WHERE TRUE; INSERT p.d.t VALUES (2), (FARM_FINGERPRINT('') * 0 + 3)"], "2,3", ""],
  ["changes to a copy", ["INSERT p.d.t VALUES (2); INSERT d.log VALUES (7)"], "1,2", "7"],
  [
    "changes in place, then elsewhere",
    ["INSERT p.d.t VALUES (2)", "INSERT d.log VALUES (7); INSERT p.d.t VALUES (3)"],
    "1,2,3",
    "7",
  ],
  ["a transaction", ["BEGIN TRANSACTION; INSERT p.d.t VALUES (2); COMMIT"], "1,2", ""],
  ["a rollback", ["BEGIN TRANSACTION; INSERT p.d.t VALUES (9); ROLLBACK; INSERT p.d.t VALUES (2)"], "1,2", ""],
  [
    "a handled error",
    ["INSERT p.d.t VALUES (2); BEGIN SELECT ERROR('x'); EXCEPTION WHEN ERROR THEN SELECT 1; END"],
    "1,2",
    "",
  ],
  ["nothing", ["SELECT 1"], "1", ""],
])("a draft with %s", (_, scripts, drafted, logged) => {
  test.each(["publish", "discard"])("is its own until %s", async (ending) => {
    const { warehouse, draft } = await started();
    for (const script of scripts) await run(draft, script);
    const failing = await draft.assert(named("audit"), sqlFromText("SELECT n FROM d.v"));
    expect(failing.count).toBe(drafted.split(",").length);
    expect(await numbersIn(warehouse, "d.v")).toBe("1");

    if (ending === "publish") await draft.publish(PUBLICATION);
    await draft.discard();
    expect(await numbersIn(warehouse, "d.v")).toBe(ending === "publish" ? drafted : "1");
    expect(await numbersIn(warehouse, "d.audit")).toBe(drafted);
    expect(await numbersIn(warehouse, "d.log")).toBe(logged);
  });
});

test.each([
  ["DECLARE x INT64; CREATE TEMP TABLE s AS SELECT 1 AS n; INSERT `p.d.t` SELECT * FROM s; DROP TABLE s", true],
  ["BEGIN IF TRUE THEN DELETE p.d.t WHERE TRUE; END IF; END", true],
  ["INSERT p.d.T VALUES (1)", false],
  ["EXECUTE IMMEDIATE 'SELECT 1'", false],
])("%s spares a copy: %s", (script, expected) => expect(changesOnly(sqlFromText(script), named("t"))).toBe(expected));

test.each([
  ["SELECT 1", true],
  ["DELETE p.d.t WHERE n > 5; UPDATE p.d.t SET n = 1 WHERE TRUE", true],
  ["INSERT p.d.t VALUES (2)", false],
  ["INSERT p.d.t VALUES (2); INSERT d.log VALUES (7)", false],
  ["ALTER TABLE p.d.t RENAME COLUMN n TO m", false],
])("%s leaves a draft untouched: %s", async (script, expected) => {
  const { draft } = await started();
  await run(draft, script);
  expect(draft.isUntouched()).toBe(expected);
});

test("a draft whose changes an error undid cannot be published", async () => {
  const { warehouse, draft } = await started();
  await run(draft, "INSERT p.d.t VALUES (2)");
  await diagnosticOf(draft.assert(named("audit"), sqlFromText("SELECT ERROR('x') AS e FROM d.t")));
  await diagnosticOf(draft.publish(PUBLICATION));
  expect(await numbersIn(warehouse, "d.t")).toBe("1");
  expect((await warehouse.describe(named("t"))).provenance).toBeUndefined();
});

test("a view becomes a table again, and publishing describes it", async () => {
  const { warehouse } = await started();
  const draft = await warehouse.draft(named("v"));
  await run(draft, "CREATE OR REPLACE TABLE d.v AS SELECT * FROM UNNEST([5, 6]) AS n");
  const expected = {
    table: named("v"),
    kind: "table",
    columns: [{ name: "n", type: { kind: "INT64" } }],
    rowCount: 2,
    provenance: PUBLICATION.provenance,
  };
  const { changes, ...published } = await draft.publish(PUBLICATION);
  expect(changes).toEqual({ added: 2, changed: 0, removed: 0 });
  expect(published).toEqual({ ...expected, version: expect.any(String), publishedVersion: published.version });
  expect(await warehouse.describe({ dataset: "d", name: "v" })).toEqual(published);
});

test("a draft that made no table cannot be published", async () => {
  const draft = await (await open()).draft(named("t"));
  expect((await diagnosticOf(draft.publish(PUBLICATION))).code).toBe("no-output");
});

test("an assertion gives its count and first rows, and is empty once it passes", async () => {
  const warehouse = await open();
  const assertUpTo = (last) =>
    warehouse.assert(named("a"), sqlFromText(`SELECT n, [n], n FROM UNNEST(GENERATE_ARRAY(1, ${last})) AS n`));
  const { count, rows } = await assertUpTo(5000);
  expect([count, rows.length, rows[0]]).toEqual([5000, 10, [1n, [1n], 1n]]);
  expect(await run(warehouse, "SELECT COUNT(*), MAX(n) FROM d.a")).toEqual([["5000", "5000"]]);
  expect((await assertUpTo(0)).count).toBe(0);
  expect(await numbersIn(warehouse, "d.a")).toBe("");
});

test("drafts in a new dataset go side by side", async () => {
  const warehouse = await open();
  const build = async (n) => {
    const draft = await warehouse.draft(named(`t${n}`, "fresh"));
    await run(draft, `CREATE TABLE fresh.t${n} AS SELECT ${n} AS n`);
    await draft.publish(PUBLICATION);
  };
  await Promise.all([1, 2, 3, 4, 5, 6].map(build));
  expect(await numbersIn(warehouse, "`fresh.t*`")).toBe("1,2,3,4,5,6");
});

test("a load that fails leaves the old rows", async () => {
  const { warehouse, draft } = await started();
  const folder = scratchFolder({ "bad.csv": "n\n5\n2.5\n", "good.csv": "n\n5\n\n1 000\n" });
  const load = (from) => draft.load(findFiles({ from }, folder), { from, fields: [{ name: "n", type: "INT64" }] });
  expect((await diagnosticOf(load("bad.csv"))).place.line).toBe(3);
  expect(await numbersIn(draft, "d.t")).toBe("1");
  await load("good.csv");
  await draft.publish(PUBLICATION);
  expect(await numbersIn(warehouse, "d.t")).toBe("5,1000");
});

test("an interrupt stops a query, and one that was about to start", async () => {
  const { warehouse, draft } = await started();
  const many = "UNNEST(GENERATE_ARRAY(1, 100000))";
  const endless = diagnosticOf(
    run(draft, `CREATE OR REPLACE TABLE d.t AS SELECT COUNTIF(a * b = c) AS n FROM ${many} a, ${many} b, ${many} c`),
  );
  setTimeout(() => warehouse.interrupt(), 50);
  expect((await endless).code).toBe("interrupted");
  await draft.discard();
  expect((await diagnosticOf(run(warehouse, "SELECT 1"))).code).toBe("interrupted");
});

test("an interrupt stops a load that is still reading its file", async () => {
  const { warehouse, draft } = await started();
  const folder = scratchFolder({ "a.jsonl": `${'{"n":1}\n'.repeat(50_000)}not JSON` });
  const loading = diagnosticOf(draft.load(findFiles({ from: "a.jsonl" }, folder), { from: "a.jsonl", fields: [] }));
  warehouse.interrupt();
  expect((await loading).code).toBe("interrupted");
});
