import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { compile } from "../../compiler/index.js";
import { selectActions } from "../../compiler/model/select.js";
import { sqlxc } from "../support/command.js";
import { project, statusesOf } from "../support/project.js";

const SHOP = {
  "includes/tax.js": "module.exports = { rate: 2 };",
  "definitions/staging/orders.sqlx": `config { type: "table", tags: ["daily"], assertions: { nonNull: ["n"] } }\nSELECT 1 AS n`,
  "definitions/marts/sales.sqlx": `config { type: "table", tags: ["daily", "money"] }\nSELECT n * \${tax.rate} AS n FROM \${ref("orders")}`,
  "definitions/marts_old/top.sqlx": `config { type: "view", tags: ["money", "c++"] }\nSELECT * FROM \${ref("sales")}`,
};
const AUDIT = "analytics_orders_assertions_rowConditions";

const { graph } = compile(project(SHOP).folder);
const names = (selection) => selectActions(graph, selection).map(({ target }) => target.name);

test.each([
  [{ actions: ["definitions/marts"] }, ["sales"]],
  [{ actions: ["./definitions/marts*/"] }, ["sales", "top"]],
  [{ actions: ["definitions\\staging\\orders.sqlx"] }, ["orders", AUDIT]],
  [{ tags: ["daily+money"] }, ["sales"]],
  [{ tags: ["c++"] }, ["top"]],
  [{ exclude: ["orders"] }, ["sales", "top"]],
  [{ actions: ["top"], includeDeps: true, exclude: ["tag:money"] }, ["orders"]],
  [{ only: [] }, []],
])("%j selects %j", (selection, expected) => {
  expect(names(selection)).toEqual(expected);
});

test.each([
  [{ exclude: ["definitions/mart"] }, 'No action is defined in "definitions/mart"'],
  [{ exclude: ["sale"] }, 'There is no action named "sale"'],
  [{ tags: ["daily+weekly"] }, 'No action has the tag "weekly"'],
])("%j is refused", (selection, message) => {
  expect(() => names(selection)).toThrow(message);
});

test("an excluded ancestor is not built, and an excluded audit still guards its table", async () => {
  const shop = project(SHOP);
  expect(await shop.statuses({ actions: ["sales"], exclude: ["orders"] })).toEqual({ sales: "failed" });
  expect(await shop.statuses({ actions: ["orders"], exclude: [AUDIT] })).toEqual({
    orders: "built",
    [AUDIT]: "passed",
  });
});

test("--changed-since selects by compiled SQL, even against a base with no environments", async () => {
  const shop = project(SHOP);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: shop.folder });
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-qm", "Start");
  shop.write({
    "sqlxc.yaml": "environments: { prod: {}, dev: { datasetSuffix: dev, deferTo: prod } }",
    "definitions/marts_old/top.sqlx": `${SHOP["definitions/marts_old/top.sqlx"]} -- A comment.`,
  });
  await shop.run({ env: "prod" });
  expect((await shop.run({ env: "dev", changedSince: "main" })).actions).toEqual([]);
  shop.write({ "includes/tax.js": "module.exports = { rate: 3 };" });
  expect(await shop.statuses({ env: "dev", changedSince: "main" })).toEqual({ sales: "built" });
  const listed = sqlxc(shop.folder, ["ls", "--changed-since", "main", "--include-dependents"]);
  expect(listed.output).toBe("analytics.sales\nanalytics.top\n");
  expect(sqlxc(shop.folder, ["compile", "--changed-since=main", "--dot"]).output).toContain("Compiled 1 action");
});

test("--warn-error holds a table back for an audit that would warn, and stops at a warning from compiling", async () => {
  const shop = project({
    t: `config { type: "table", assertions: { rowConditions: ["n > 1"], severity: "warn" } }\nSELECT 1 AS n`,
  });
  const strict = await shop.run({ warnError: true });
  expect([strict.ok, statusesOf(strict).t]).toEqual([false, "failed"]);
  expect((await shop.run()).ok).toBe(true);
  expect((await shop.run({ warnError: true })).ok).toBe(false);
  shop.write({ "definitions/other.SQLX": "SELECT 1" });
  await expect(shop.run({ warnError: true })).rejects.toMatchObject({
    diagnostics: [{ code: "ignored-file", severity: "error" }],
  });
});
