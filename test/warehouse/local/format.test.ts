import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "@jest/globals";
import { prepareFolder } from "../../../compiler/base/work-folder.js";
import { actionIn, project } from "../../support/project.js";
import { rollBackIn } from "../../support/rollback.js";

// Every release must open this file, so it is never made again. A later format gets a sample of its own, which
// WRITE_FORMAT_SAMPLE=1 writes. The rows are made up.
const SAMPLE = join(__dirname, "format-1.duckdb.gz");

const FILES = {
  "orders.csv": "id,day\n1,2024-01-01\n2,2024-01-02\nthree,2024-01-02\n",
  orders: 'config { type: "load", from: "orders.csv", fields: { id: "INT64" }, errors: { tolerance: 1 } }',
  events: 'config { type: "source", fields: { id: { type: "INT64", required: true } }, description: "By hand." }',
  log: 'config { type: "incremental" }\nSELECT id FROM ${ref("orders")}',
  daily: `config { type: "table", bigquery: { partitionBy: "day" }, partitionInputs: { orders: "day" } }
    SELECT day, COUNT(*) AS n FROM \${ref("orders")} GROUP BY day`,
  even: 'config { type: "assertion", severity: "warn" }\nSELECT id FROM ${ref("log")} WHERE MOD(id, 2) = 1',
};

const BY_HAND = `
  INSERT analytics.events VALUES (7);
  CREATE TABLE \`other-1.d.Types\` AS SELECT
    -1.5 AS f, NUMERIC '0.000000001' AS n, BIGNUMERIC '1e-3' AS big, TRUE AS yes, 'é' AS s, b'a' AS bytes,
    JSON '{"a":1}' AS j, TIME '03:04:05' AS t, DATETIME '2024-01-02 03:04:05' AS dt, TIMESTAMP '2024-01-02' AS ts,
    INTERVAL 1 MONTH AS i, RANGE(DATE '2024-01-01', NULL) AS r, [STRUCT(1 AS a, ['x'] AS b)] AS nested;
  CREATE TABLE shop.d.defaults (a INT64, b STRING(3) DEFAULT 'new');
  CREATE FUNCTION shop.d.twice(x INT64) AS (x * 2);
  CREATE TABLE FUNCTION shop.d.above(least INT64) AS SELECT id FROM analytics.events WHERE id > least;
  CREATE VIEW shop.d.doubled AS SELECT shop.d.twice(id) AS id FROM shop.d.above(0);
  CREATE PROCEDURE shop.d.fill(x INT64) BEGIN INSERT shop.d.defaults (a) VALUES (x); END`;

const fileOf = ({ folder }) => join(folder, ".sqlxc/warehouse.duckdb");

async function writeSample() {
  const shop = project(FILES);
  await shop.run();
  await shop.rows(BY_HAND);
  writeFileSync(SAMPLE, gzipSync(readFileSync(fileOf(shop)), { level: 9 }));
}

test("a warehouse of format 1 opens whole, and a run goes on from it", async () => {
  if (process.env.WRITE_FORMAT_SAMPLE) await writeSample();
  const shop = project(FILES);
  prepareFolder(join(shop.folder, ".sqlxc"));
  writeFileSync(fileOf(shop), gunzipSync(readFileSync(SAMPLE)));
  const listed = (table, row) => `ARRAY_TO_STRING(ARRAY(SELECT ${row} FROM ${table} AS x ORDER BY 1), " ")`;
  const contents = (...tables) => tables.map((table) => listed(table, "TO_JSON_STRING(x)")).join();

  const tables = ["`other-1.d.Types`", "shop.d.doubled", "shop.d.defaults", "analytics.daily", "checks.even"];
  expect(
    await shop.rows(`CALL shop.d.fill(1); SELECT ${contents(...tables)}, ${listed("analytics.orders_errors", "id")}`),
  ).toEqual([
    [
      '{"f":-1.5,"n":"0.000000001","big":"0.001","yes":true,"s":"é","bytes":"YQ==","j":{"a":1},"t":"03:04:05",' +
        '"dt":"2024-01-02T03:04:05","ts":"2024-01-02T00:00:00Z","i":"P1M","r":{"start":"2024-01-01","end":null},' +
        '"nested":[{"a":1,"b":["x"]}]}',
      '{"id":14}',
      '{"a":1,"b":"new"}',
      '{"day":"2024-01-01","n":1} {"day":"2024-01-02","n":1}',
      '{"id":1}',
      "three",
    ],
  ]);

  // A new release rebuilds plain tables. The log must still know their rows, and the source must still be protected.
  shop.write({
    orders: FILES.orders.replace("tolerance: 1", "tolerance: 2"),
    events: 'config { type: "table" }\nSELECT 1 AS id',
  });
  const report = await shop.run();
  expect(actionIn(report, "orders").status).toBe("built");
  expect(actionIn(report, "events").diagnostics[0].code).toBe("would-lose-rows");
  expect(await shop.rows(`SELECT ${contents("analytics.log")}`)).toEqual([['{"id":1} {"id":2}']]);
});

test("what a run replaces in a warehouse of format 1 can be rolled back", async () => {
  const shop = project({ ...FILES, "orders.csv": "id,day\n9,2024-01-03\n" });
  prepareFolder(join(shop.folder, ".sqlxc"));
  writeFileSync(fileOf(shop), gunzipSync(readFileSync(SAMPLE)));
  const ids = async () => (await shop.rows("SELECT id FROM analytics.log ORDER BY id")).flat();
  await shop.run({ actions: ["orders", "log"] });
  expect(await ids()).toEqual(["1", "2", "9"]);
  await rollBackIn(shop.folder, "log");
  expect(await ids()).toEqual(["1", "2"]);
});
