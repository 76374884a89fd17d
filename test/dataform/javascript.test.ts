import { expect, test } from "@jest/globals";
import { actionsOf, compileFiles } from "../support/compile.js";

function check(code, expected, files = {}) {
  expect(actionsOf({ "a.js": code, ...files })).toMatchObject(expected);
}

const namesOf = ({ dependencyTargets = [] }) => dependencyTargets.map(({ name }) => name);

test("chained methods", () => {
  check(
    `publish("t", { type: "table", tags: ["a"] }).query(({ ref }) => ref("s")).tags("b").preOps(["x", ""]).postOps(() => "y")
       .schema("moved").columns([{ path: ["id"], description: "Id" }]);
     declare({ name: "s", database: "other" }).description("S");
     operate("o", "one").hasOutput(true).dependencies("t");
     assert("q").query((ctx) => ctx.ref("o")).disabled();`,
    {
      t: {
        query: "`other.d.s`",
        tags: ["a", "b"],
        preOps: ["x"],
        postOps: ["y"],
        target: { schema: "moved" },
        canonicalTarget: { schema: "d" },
      },
      s: { actionDescriptor: { description: "S" } },
      o: { queries: ["one"], dependencyTargets: [{ schema: "moved", name: "t" }] },
      q: { query: "`p.d.o`", disabled: true },
    },
  );
});

test("the idioms of core 1 and 2", () => {
  check(
    `undeclared = "SELECT 1";
     publish("v", undeclared);
     publish("t").query(undeclared).type("table").config({ tags: "daily", dependencies: "v", uniqueKey: ["id"], protected: true });
     operate("o", ["one", "two"]);
     operate("p", { schema: "ops" });`,
    {
      v: { type: "view" },
      t: { type: "table", query: "SELECT 1", tags: ["daily"], dependencyTargets: [{ name: "v" }] },
      o: { queries: ["one", "two"] },
      p: { target: { schema: "ops" } },
    },
  );
});

test("nothing that the project passes in is changed", () => {
  check(
    `const config = { type: "incremental", bigquery: { clusterBy: ["c"] }, assertions: { nonNull: ["c"], rowConditions: ["c"] } };
     const parts = ["d", "s"];
     const before = JSON.stringify([config, parts]);
     declare({ name: "s" });
     for (const name of ["x", "y"]) publish(name, config).query((ctx) => ctx.ref(parts));
     publish("same", () => String(before === JSON.stringify([config, parts])));`,
    { y: { bigquery: { clusterBy: ["c"] }, incrementalQuery: "`p.d.s`" }, same: { query: "true" } },
  );
});

test("includes are globals, and require reads modules, data and packages", () => {
  check(
    `const parts = [one.call(), require("includes/deep/x"), require("./d.json") instanceof Array, require("./c.yaml").asJson.k,
       require("./q.sql").query, getContents("n.md"), require("pack"), require("path").basename("a/b"), Object.keys(process.env).length,
       require("@dataform/core").session === dataform];
     publish("v", parts.join(" "));`,
    { v: { query: "2 deep true v ${x} note packed b 0 true" } },
    {
      "includes/one.js": "exports.call = () => two",
      "includes/two.js": "module.exports = 2",
      "includes/deep/x.js": "module.exports = 'deep'",
      "d.json": "[]",
      "c.yaml": "k: v",
      "q.sql": "${x}",
      "n.md": "note",
      "node_modules/pack/package.json": '{ "main": "lib" }',
      "node_modules/pack/lib/index.js": "module.exports = require('inner')",
      "node_modules/inner/package.json": '{ "exports": { ".": { "import": "./no.mjs", "require": "./yes.cjs" } } }',
      "node_modules/inner/yes.cjs": "module.exports = 'packed'",
    },
  );
});

test("a module runs once, and an action belongs to the file that is loading", () => {
  check(
    'require("./b"); make.view("x")',
    { x: { fileName: "definitions/a.js" }, y: { fileName: "definitions/b.js" } },
    {
      "b.js": 'publish("y")',
      "includes/make.js": "exports.view = (name) => publish(name)",
    },
  );
});

test("a package can wrap the API and change actions in place", () => {
  check(
    `const original = dataform.sqlxAction;
     dataform.sqlxAction = (options) => {
       original({ ...options, sqlContextable: (ctx) => options.sqlContextable(ctx).map((sql) => sql + "!") });
       const action = dataform.actions.at(-1);
       action.contextablePreOps.unshift("SET " + action.proto.target.name + " " + action.proto.type);
     };`,
    { b: { query: "x!", preOps: ["SET b table"] } },
    { "b.sqlx": 'config { type: "table", assertions: { nonNull: "id" } }x' },
  );
});

test("SQL can define an assertion", () => {
  check(
    "",
    { late: { query: "`p.d.b`" } },
    { "b.sqlx": 'config { type: "view" } js { assert("late", (c) => c.ref("b")) }' },
  );
});

test("TypeScript", () => {
  const files = {
    "includes/money.ts": "export const round = (sql: string): string => `ROUND(${sql})`;",
    "b.ts":
      'import { round } from "../includes/money.js";\nenum N { View = "v" }\npublish(N.View, round("x") as string);',
    "c.sqlx": '${money.round("y")}',
    "a.ts": 'throw new Error("a.js is its built form")',
  };
  check("", { v: { query: "ROUND(x)" }, c: { queries: ["ROUND(y)"] } }, files);
});

test("actions.yaml", () => {
  const files = {
    "actions.yaml": `actions:
- incrementalTable: { filename: sql/i.sql, dataset: own, dependencyTargets: [{ name: s }], assertions: { uniqueKeys: [{ uniqueKey: [a] }] } }
- declaration: { name: s }
- notebook: { filename: n.ipynb, location: eu }`,
    "definitions/sql/i.sql": "SELECT '${x}'",
    "n.ipynb": '{ "metadata": { "a": 1 }, "cells": [{ "source": "x", "outputs": [1], "execution_count": 3 }] }',
  };
  const expected = {
    i: { query: "SELECT '${x}'", fileName: "definitions/sql/i.sql", dependencyTargets: [{ name: "s" }] },
    own_i_assertions_uniqueKey_0: { parentAction: { name: "i" } },
    n: {
      target: { schema: "eu" },
      notebookContents: '{"metadata":{},"cells":[{"source":"x","outputs":[],"execution_count":null}]}',
    },
  };
  check("", expected, files);
});

test("generated assertions follow their table, and quote what they must", () => {
  const actions = actionsOf({
    "a.js": `publish("t", { tags: "a", assertions: { uniqueKey: ["order", "LOWER(b)"], nonNull: ["first name", "t"],
      rowConditions: ["a = 'x'\\n OR b -- why"], severity: "warn" } }).tags("b").disabled()`,
  });
  const { d_t_assertions_uniqueKey_0: key, d_t_assertions_rowConditions: rows } = actions;
  expect(key).toMatchObject({ tags: ["a", "b"], disabled: true, severity: "warn", target: { schema: "checks" } });
  expect(key.query).toContain("GROUP BY `order`, LOWER(b)");
  expect(rows.query).toContain("SELECT 'a = \\'x\\'\\n OR b -- why' AS failing_row_condition");
  expect(rows.query).toContain("OR b -- why\n)");
  expect(rows.query).toContain("NOT (`first name` IS NOT NULL)");
  expect(rows.query).toContain("AS checked_rows\nWHERE NOT (`t` IS NOT NULL)");
});

test("depending on a dependency's assertions", () => {
  const { all, spelled, none } = actionsOf({
    "a.js": `publish("t", { assertions: { nonNull: "id" } });
      assert("manual", (ctx) => ctx.ref("t"));
      publish("all", { dependOnDependencyAssertions: true }).query((ctx) => ctx.ref("t"));
      publish("spelled", (ctx) => ctx.ref({ schema: "d", name: "t", includeDependentAssertions: true }));
      publish("none", { dependOnDependencyAssertions: true, dependencies: [{ name: "t", includeDependentAssertions: false }] });`,
  });
  expect(namesOf(all)).toEqual(["t", "d_t_assertions_rowConditions", "manual"]);
  expect(namesOf(spelled)).toEqual(["t", "d_t_assertions_rowConditions"]);
  expect(namesOf(none)).toEqual(["t"]);
});

test("console.log goes to the caller, and one compile leaves nothing for the next", () => {
  const lines = [];
  const options = { log: (line) => lines.push(line), cache: new Map() };
  const files = { "a.js": "global.count = (global.count ?? 0) + 1; console.log('count %d', count)" };
  compileFiles(files, options);
  compileFiles(files, options);
  compileFiles({ "a.js": "console.log({ changed: true })" }, options);
  expect(lines).toEqual(["count 1", "count 1", "{ changed: true }"]);
});

test("a config's blank name leaves the default", () => {
  const files = {
    "a.sqlx": "config { name: undefined }",
    "b.sqlx": 'config { name: "" }',
    "c.js": 'publish("c", { name: undefined })',
  };
  expect(Object.keys(actionsOf(files)).sort()).toEqual(["a", "b", "c"]);
});

test("a module can ask where files are", () => {
  const files = {
    "includes/x.js": "",
    "a.js": 'publish("a", [require.resolve("includes/x"), module.filename, process.cwd()].join())',
  };
  expect(actionsOf(files).a.query).toBe("/project/includes/x.js,/project/definitions/a.js,/project");
});

test("a bare date is a timestamp in required YAML, as in Dataform, and text in the settings", () => {
  const files = {
    "/workflow_settings.yaml": "defaultDataset: d\nvars:\n  <<: { from: 2024-01-31 }",
    "includes/days.yaml": "from: 2024-01-31",
    "a.sqlx": '${require("includes/days.yaml").asJson.from} ${dataform.projectConfig.vars.from}',
  };
  expect(actionsOf(files).a.queries).toEqual(["2024-01-31T00:00:00.000Z 2024-01-31"]);
});

test("a data preparation has its error table and its way of loading", () => {
  const keys = 'errorTable: { name: "bad", retentionDays: 3 }, loadMode: { mode: "MAXIMUM", incrementalColumn: "at" }';
  const files = {
    "a.dp.sqlx": `config { type: "dataPreparation", ${keys} }FROM x`,
    "b.sqlx": 'config { type: "dataPreparation" }',
  };
  const { a, b } = actionsOf(files, { overrides: { schemaSuffix: "dev" } });
  expect(a).toMatchObject({
    targets: [{ name: "a" }, { schema: "d_dev", name: "bad" }],
    canonicalTargets: [{ name: "a" }, { schema: "d", name: "bad" }],
    errorTable: { database: "p", schema: "d_dev", name: "bad" },
    errorTableRetentionDays: 3,
    load: { maximum: { columnName: "at" } },
  });
  expect(b.load).toEqual({ replace: {} });
});

test("like-named tables in two projects each keep their generated assertions", () => {
  const table = (database, name) => `publish("${name}", { database: "${database}", assertions: { nonNull: ["id"] } });`;
  const actions = actionsOf({ "a.js": table("far", "t") + table("p", "t") + table("far", "only") });
  expect(actions).toMatchObject({
    far_d_t_assertions_rowConditions: { parentAction: { database: "far" } },
    d_t_assertions_rowConditions: { parentAction: { database: "p" } },
    d_only_assertions_rowConditions: { parentAction: { database: "far" } },
  });
});

test("an action does not wait for a dependency's assertion that needs the action itself", () => {
  const { b } = actionsOf({
    "a.js": `
      publish("a");
      publish("other");
      publish("b", { dependencies: ["a"], dependOnDependencyAssertions: true });
      publish("c", { dependencies: ["b"] });
      for (const name of ["other", "b", "c"]) assert("a_matches_" + name).dependencies(["a", name]);`,
  });
  expect(b.dependencyTargets.map(({ name }) => name)).toEqual(["a", "a_matches_other"]);
});
