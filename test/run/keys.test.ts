import { describe, expect, test } from "@jest/globals";
import { compile } from "../../compiler/index.js";
import { projectOn } from "../support/engines.js";
import { project, statusesOf } from "../support/project.js";

const customers = (ids, keys = 'primaryKey: "id"') =>
  `config { type: "table", ${keys} }\nSELECT id FROM UNNEST([${ids}]) AS id`;
const FOREIGN = 'foreignKeys: { column: "customer_id", to: "customers" }';
const sales = (ids, keys = FOREIGN) => `config { type: "incremental", uniqueKey: ["n"], ${keys} }
  SELECT n, customer_id FROM UNNEST([${ids}]) AS customer_id WITH OFFSET AS n`;

describe.each(["local", "stand-in"])("on %s", (engine) => {
  test("keys are audited", async () => {
    const shop = await projectOn(engine, { customers: customers("1, 2"), sales: sales("1, NULL") });
    expect((await shop.run()).ok).toBe(true);
    shop.write({ sales: sales("1, 3") });
    expect(await shop.statuses()).toMatchObject({
      sales: "failed",
      analytics_sales_assertions_foreignKey_customer_id: "failed",
    });
    for (const ids of ["1, 1", "1, NULL"]) {
      shop.write({ customers: customers(ids) });
      expect(await shop.statuses()).toMatchObject({
        customers: "failed",
        analytics_customers_assertions_primaryKey: "failed",
      });
    }
  });

  test("a declaration's checks hold back its readers, in a selection too", async () => {
    const shop = await projectOn(engine, {
      payments: `config { type: "declaration", schema: "raw", assertions: { freshness: { column: "paid_at", within: "1d" } } }`,
      total: `config { type: "table" }\nSELECT COUNT(*) AS n FROM \${ref("payments")}`,
    });
    const check = "raw_payments_assertions_freshness_paid_at";
    await shop.rows("CREATE SCHEMA raw; CREATE TABLE raw.payments AS SELECT TIMESTAMP '2020-01-01' AS paid_at");
    expect(await shop.statuses()).toEqual({ [check]: "failed", total: "blocked" });
    expect(await shop.statuses({ actions: ["total"] })).toEqual({ [check]: "failed", total: "blocked" });
    await shop.rows("INSERT raw.payments (paid_at) VALUES (CURRENT_TIMESTAMP())");
    expect(await shop.statuses({ actions: ["payments"] })).toEqual({ [check]: "passed" });
    expect(await shop.statuses()).toEqual({ [check]: "passed", total: "built" });
  });
});

test("BigQuery is told of a key only while its audit has passed", async () => {
  const shop = await projectOn("stand-in", { customers: customers("1, 1", ""), sales: sales("1", "") });
  const keysOf = async (name) => {
    const response = await fetch(`${shop.standIn.host}/bigquery/v2/projects/shop/datasets/analytics/tables/${name}`);
    return (await response.json()).tableConstraints;
  };
  await shop.run();
  shop.write({ customers: customers("1, 1") });
  expect((await shop.run()).ok).toBe(false);
  expect(await keysOf("customers")).toBeUndefined();

  shop.write({ customers: customers("1, 2"), sales: sales("1") });
  expect(await shop.run()).toMatchObject({ ok: true, notices: [] });
  expect(await keysOf("customers")).toMatchObject({ primaryKey: { columns: ["id"] } });
  expect((await keysOf("sales")).foreignKeys).toEqual([
    {
      referencedTable: { projectId: "shop", datasetId: "analytics", tableId: "customers" },
      columnReferences: [{ referencingColumn: "customer_id", referencedColumn: "id" }],
    },
  ]);
  expect(statusesOf(await shop.run())).toMatchObject({ customers: "unchanged", sales: "unchanged" });

  shop.write({ customers: customers("1.0, 2.5"), sales: sales("1", "") });
  expect((await shop.run()).notices).toEqual([expect.stringContaining("audited, but not declared")]);
  expect([await keysOf("customers"), await keysOf("sales")]).toEqual([undefined, undefined]);
});

test("a foreign key must have as many columns as the key that it leads to", () => {
  const { folder } = project({ customers: customers("1", 'primaryKey: ["id", "shop"]'), sales: sales("1") });
  expect(compile(folder).diagnostics).toMatchObject([
    {
      message: "The foreign key (customer_id) cannot match (id, shop) of customers.",
      place: { file: "definitions/sales.sqlx" },
    },
  ]);
});

test("the local INFORMATION_SCHEMA lists the keys that BigQuery would take, until the config drops them", async () => {
  const shop = project({ customers: customers("1, 2"), sales: sales("1") });
  const listed = () =>
    shop.rows(`SELECT constraint_name, constraint_type, column_name FROM analytics.INFORMATION_SCHEMA.TABLE_CONSTRAINTS
      JOIN analytics.INFORMATION_SCHEMA.KEY_COLUMN_USAGE USING (constraint_name) ORDER BY 1`);
  await shop.run();
  expect(await listed()).toEqual([
    ["customers.pk$", "PRIMARY KEY", "id"],
    ["sales.fk$1", "FOREIGN KEY", "customer_id"],
  ]);
  shop.write({ customers: customers("1.0, 2.5"), sales: sales("1", "") });
  expect((await shop.run()).ok).toBe(true);
  expect(await listed()).toEqual([]);
});
