import { expect, test } from "@jest/globals";
import { runUnitTests } from "../../compiler/commands/test/index.js";
import { compile } from "../../compiler/index.js";
import { project } from "../support/project.js";

const ORDERS = `export const orders = publish("orders", { type: "table", schema: "raw" }).query("SELECT 1 AS n");`;

test("an imported action is a ref in a template, in ctx.ref, in a config and in a test", async () => {
  const { folder } = project({
    "definitions/z.ts": ORDERS,
    "definitions/a.ts": `import { orders } from "./z";
      const eager = publish("eager", \`SELECT n FROM \${orders}\`);
      publish("called", (ctx) => \`SELECT n FROM \${ctx.ref(orders)}\`);
      publish("waiting", { dependencies: [orders] }).query("SELECT 1");
      test("eager_reads").dataset(eager).input(orders, "SELECT 5 AS n").expect("SELECT 5 AS n");`,
    in_sqlx: `config { type: "view" }\njs { const { orders } = require("./z"); }\nSELECT n FROM \${orders}`,
    orders: `config { type: "view" }\nSELECT 2 AS n`,
  });
  const compilation = compile(folder, { overrides: { schemaSuffix: "dev" } });
  expect(compilation.diagnostics).toEqual([]);
  const readers = compilation.graph.actions.filter(({ target }) => target.name !== "orders");
  expect(readers.map(({ dependencies }) => dependencies)).toEqual(
    Array(4).fill([{ project: "shop", dataset: "raw_dev", name: "orders" }]),
  );
  expect(new Set(readers.map(({ body }) => body.query.text.trim()))).toEqual(
    new Set(["SELECT n FROM `shop.raw_dev.orders`", "SELECT 1"]),
  );
  expect(await runUnitTests(compilation, { projectFolder: folder })).toMatchObject([{ status: "passed" }]);
});
