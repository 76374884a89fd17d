import { expect, test } from "@jest/globals";
import { fingerprintsOf } from "../../compiler/run/skipping/fingerprint.js";
import { compileFiles } from "../support/compile.js";

const FILES = {
  "orders.sqlx": `config { type: "load", from: "orders/*.csv", append: true, sourceFileColumn: "file", dateOrder: "DMY",
    fields: { id: { type: "INT64", required: true } }, errors: { tolerance: 1 }, bigquery: { clusterBy: ["id"] } }`,
  "log.sqlx": 'config { type: "incremental", tags: ["daily"] }\nSELECT id FROM ${ref("orders")}',
  "latest.sqlx": `config { type: "incremental", uniqueKey: ["id"], protected: true, onSchemaChange: "EXTEND",
      description: "One row an order.", columns: { id: "The order." }, assertions: { nonNull: ["id"] },
      bigquery: { partitionBy: "day", updatePartitionFilter: "day > '2024-01-01'", labels: { team: "sales" } } }
    pre_operations { DECLARE since DEFAULT \${when(incremental(), "1", "0")} }
    SELECT id, day FROM \${ref("orders")} WHERE id > since`,
  "daily.sqlx": `config { type: "table", bigquery: { partitionBy: "day" }, partitionInputs: { orders: "day" } }
    SELECT day, COUNT(*) AS n FROM \${ref("orders")} GROUP BY day`,
  "kept.sqlx": `config { type: "incremental", fields: { id: "INT64" }, errors: { tolerance: 5 },
      rules: [{ name: "negative", reason: "Ids count up.", owner: "sales", when: "id < 0", setAside: true }] }
    SELECT id FROM \${ref("orders")}`,
  "recent.sqlx": 'config { type: "view", materialized: true }\nSELECT id FROM ${ref("log")}',
};

// Warehouses hold these hashes, which take in the names of an action's fields. If one changed, every such table would
// run again after an upgrade, so they are those of release 0.1.0 and are never updated.
const RELEASED = {
  orders: "4QgI1Dl13EAHMQUz naOqUk-I0hdMjROk yZp23Hw3fPhJJ9aW",
  daily: "o1qC5rbahG4gfpQK 2dGdrCzoWDzD6xHF yZp23Hw3fPhJJ9aW",
  kept: "uYCjhSo59Jxonf_8 HDX9cSflrADbp-bh yZp23Hw3fPhJJ9aW",
  latest: "p9BezFBLdAIrcAKT b6kUJmX06iR9XWkO 1F4zT1XqXQg3TE8s",
  d_latest_assertions_rowConditions: "95r6F00wFvLnxL1k 3lEOgQIAc64cAzvh yZp23Hw3fPhJJ9aW",
  log: "wlq7wfiXyVHEjQRo zXT_h3GiX-GA5WNS yZp23Hw3fPhJJ9aW",
  recent: "wM2e6HiUQZHhoYKW PSotics2EUKhVlq3 yZp23Hw3fPhJJ9aW",
  kept_errors: "QYO3EGTATjeY3xx0 sp1PDFYs3T0eEoMr oDEsIoePXdXNfdMf",
  orders_errors: "JPFHhAR0DecKRSem 1sb81IZnIJGAZFNw s8kTLn-83-yBPo08",
};

test("an unchanged action has the fingerprints that the first release stored", () => {
  const found = compileFiles(FILES).graph.actions.map((action) => {
    const { sql, config, notes } = fingerprintsOf(action);
    return [action.target.name, `${sql} ${config} ${notes}`];
  });
  expect(Object.fromEntries(found)).toEqual(RELEASED);
});
