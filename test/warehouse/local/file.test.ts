import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { STRING } from "../../../compiler/base/types.js";
import { Engine } from "../../../compiler/duckdb/index.js";
import { scratchFolder } from "../../support/command.js";
import { REPOSITORY } from "../../support/shared.js";
import { diagnosticOf, named, numbersIn, open, PUBLICATION, run } from "./support.js";

const newPath = () => join(scratchFolder(), ".sqlxc/warehouse.duckdb");

/** Runs DuckDB's own SQL on the file, as another tool would. */
async function onFile(path, statement, query = "SELECT ''") {
  const engine = await Engine.start();
  const rows = await engine.using(async (connection) => {
    await connection.run(`ATTACH '${path}' AS file; USE file; ${statement}`);
    return connection.read(query, [STRING]);
  });
  await engine.close();
  return rows.flat();
}

const tablesIn = (path) =>
  onFile(
    path,
    "",
    "SELECT schema_name || '.' || table_name AS name FROM duckdb_tables() WHERE schema_name <> '_sqlxc' ORDER BY name",
  );

async function built(script, path = newPath()) {
  const warehouse = await open({ path });
  await run(warehouse, script);
  await warehouse.close();
  return path;
}

test("names keep their case and project, and stay readable in the file", async () => {
  const names = ["d.t", "d.T", "D.t", "`other-1.d.t`", "temp.t"];
  const path = await built(names.map((name, n) => `CREATE TABLE ${name} AS SELECT ${n} AS n`).join(";"));
  expect(await tablesIn(path)).toEqual(["d.T_2", "d.t", "d.t_3", "other-1__d.t", "temp_.t"]);
  expect(readFileSync(join(path, "../.gitignore"), "utf8")).toBe("*\n");

  const warehouse = await open({ path });
  for (const [n, name] of names.entries()) expect(await numbersIn(warehouse, name)).toBe(String(n));
});

test("a small table takes little room", async () => {
  const tables = Array.from(
    { length: 40 },
    (_, n) => `CREATE TABLE d.t${n} AS SELECT * FROM UNNEST([1, 5, ${n}]) AS n`,
  );
  expect(statSync(await built(tables.join(";"))).size / tables.length).toBeLessThan(64_000);
});

test("a name has one entry, however often it is written, undone or opened again", async () => {
  const path = await built(`CREATE TABLE d.t AS SELECT 1 AS n; CREATE OR REPLACE TABLE d.t AS SELECT 2 AS n;
    BEGIN TRANSACTION; INSERT d.t VALUES (9); ROLLBACK; CREATE VIEW d.v AS SELECT 1 AS n; DROP VIEW d.v`);
  await built("INSERT d.t VALUES (3); CREATE VIEW d.v AS SELECT 2 AS n", path);
  expect(await onFile(path, "", "SELECT name FROM _sqlxc.catalog ORDER BY name")).toEqual(["p.d.t", "p.d.v"]);
});

test.each(["publish", "discard"])("a draft that was a table and then a view leaves no rows: %s", async (ending) => {
  const path = newPath();
  const warehouse = await open({ path });
  const draft = await warehouse.draft(named("t"));
  await run(draft, "CREATE TABLE d.t AS SELECT 1 AS n; CREATE OR REPLACE VIEW d.t AS SELECT 2 AS n");
  await draft[ending](PUBLICATION);
  await warehouse.close();
  expect(await tablesIn(path)).toEqual([]);
});

test("with no default project, a name means the one project that has it", async () => {
  const path = await built(
    "CREATE TABLE d.one AS SELECT 1 AS n; CREATE TABLE d.two (n INT64); CREATE TABLE q.d.two (n INT64)",
  );
  const warehouse = await open({ path, defaultProject: undefined });
  expect(await numbersIn(warehouse, "d.one")).toBe("1");
  expect(await diagnosticOf(numbersIn(warehouse, "d.two"))).toMatchObject({
    code: "ambiguous-table",
    place: { column: 15 },
  });
});

test("types, views, functions and passed assertions outlast the process", async () => {
  const path = await built(`
    CREATE FUNCTION d.twice(x BIGNUMERIC) AS (x * 2);
    CREATE TABLE d.t AS SELECT BIGNUMERIC '-1e-38' AS b, JSON '{"a":1}' AS j, STRUCT(CAST(NULL AS ARRAY<INT64>) AS a) AS s;
    CREATE VIEW d.v AS SELECT d.twice(b) AS b, j.a, s.a IS NULL AS missing FROM d.t`);
  const writer = await open({ path });
  await writer.assert(named("passed"), sqlFromText("SELECT 1 AS n FROM d.t WHERE FALSE"));
  await writer.close();

  const reader = await open({ path, readOnly: true });
  expect(await run(reader, "SELECT * FROM d.v")).toEqual([[`-0.${"0".repeat(37)}2`, "1", false]]);
  expect(await numbersIn(reader, "d.passed")).toBe("");
  expect((await diagnosticOf(run(reader, "DROP VIEW d.v"))).code).toBe("read-only");
});

test("a table's stamp changes when its rows do, and only then", async () => {
  const path = await built("CREATE TABLE d.t AS SELECT 1 AS n");
  const stamp = async () =>
    (await onFile(path, "", "SELECT entry->>'stamp' FROM _sqlxc.catalog WHERE kind = 'table'"))[0];
  const first = await stamp();
  await built("DELETE d.t WHERE n = 2", path);
  expect(await stamp()).toBe(first);
  await built("DELETE d.t WHERE n = 1", path);
  expect(await stamp()).not.toBe(first);
});

test("reading a warehouse that does not exist creates nothing", async () => {
  const path = newPath();
  expect(await run(await open({ path, readOnly: true }), "SELECT 1")).toEqual([["1"]]);
  expect(existsSync(join(path, ".."))).toBe(false);
});

test("a file that is not ours, or is newer, is refused", async () => {
  const folder = scratchFolder({ "sales.csv": "a,b\n1,2\n" });
  await onFile(join(folder, "theirs.duckdb"), "CREATE TABLE t (n INT)");
  const newer = await built("SELECT 1");
  await onFile(newer, "UPDATE _sqlxc.format SET version = 2");
  const codeOf = async (path) => (await diagnosticOf(open({ path }))).code;
  expect(await codeOf(join(folder, "sales.csv"))).toBe("not-a-warehouse");
  expect(await codeOf(join(folder, "theirs.duckdb"))).toBe("not-a-warehouse");
  expect(await codeOf(folder)).toBe("not-a-warehouse");
  expect(await codeOf(newer)).toBe("warehouse-too-new");
  expect(await tablesIn(join(folder, "theirs.duckdb"))).toEqual(["main.t"]);
});

test("a run holds the file; killed, it leaves the old rows and the next clears up", async () => {
  const path = await built("CREATE TABLE d.replaced AS SELECT 1 AS n; CREATE TABLE d.changed AS SELECT 1 AS n");
  const program = `(async () => {
    const { LocalWarehouse } = require("./dist/warehouse/local/index.js");
    const warehouse = await LocalWarehouse.open({ path: process.argv[1] });
    const draft = async (name, text) => (await warehouse.draft({ project: "p", dataset: "d", name })).execute({ text, origins: [] });
    await draft("replaced", "CREATE OR REPLACE TABLE p.d.replaced AS SELECT 2 AS n");
    await draft("changed", "INSERT p.d.changed VALUES (2)");
    console.log("drafted");
    setInterval(() => warehouse, 1000);
  })()`;
  const child = spawn(process.execPath, ["-e", program, path], {
    cwd: REPOSITORY,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  try {
    await Promise.race([once(child.stdout, "data"), exited]);
    expect((await diagnosticOf(open({ path }))).message).toMatch(/is in use by another program/);
  } finally {
    child.kill("SIGKILL");
    await exited;
  }
  const warehouse = await open({ path });
  expect((await diagnosticOf(open({ path }))).code).toBe("warehouse-in-use");
  expect([await numbersIn(warehouse, "d.replaced"), await numbersIn(warehouse, "d.changed")]).toEqual(["1", "1"]);
  await warehouse.close();
  expect(await tablesIn(path)).toEqual(["d.changed", "d.replaced"]);
});
