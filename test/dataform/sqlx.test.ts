import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { placeInSql } from "../../compiler/base/sql.js";
import { actionsOf, compileFiles } from "../support/compile.js";

const SOURCE = { "source.sqlx": 'config { type: "declaration", schema: "raw" }' };

function check(text, expected, options?) {
  for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    expect(actionsOf({ ...SOURCE, "a.sqlx": saved }, options).a).toMatchObject(expected);
  }
}

test("ref adds a dependency, and resolve does not", () => {
  const dependencyTargets = [{ database: "p", schema: "raw", name: "source" }];
  for (const name of ['"source"', '"raw", "source"', '["p", "raw", "source"]', '{ dataset: "raw", name: "source" }']) {
    check(`config { type: "view" }\${ref(${name})}`, { query: "`p.raw.source`", dependencyTargets });
  }
  expect(actionsOf({ ...SOURCE, "a.sqlx": '${resolve("source")}' }).a.dependencyTargets).toBeUndefined();
});

test("a file with no config is an operation, split at ---", () => {
  check("one\n---\ntwo ---\n", { queries: ["one\n", "\ntwo"], fileName: "definitions/a.sqlx" });
});

test("backslashes and backticks come out as written, in comments too", () => {
  const sql = "r'\\d\\\\' `t` -- C:\\users\\new ${no}\n/* \\1 ` */";
  check(sql, { queries: [sql] });
  check('"${"a b".replace(/\\s/, `_`)}" \\${1}', { queries: ['"a_b" \\1'] });
});

test("js blocks are joined, and may declare the names of context functions", () => {
  check("js { const name = 1 }js { var b = name + 1 // two\n}${b} ${[1, 2]} ${undefined} ${ctx.name()}", {
    queries: ["2 1,2 undefined a"],
  });
});

test("an incremental table is evaluated both ways", () => {
  check(
    'config { type: "incremental", uniqueKey: "id", onSchemaChange: "extend" }pre_operations {${when(incremental(), "pre")}}' +
      'incremental_where {x > 1}${when(incremental(), self(), "all")}',
    {
      query: "all",
      incrementalQuery: "`p.d.a`",
      incrementalPreOps: ["pre"],
      where: "x > 1",
      uniqueKey: ["id"],
      onSchemaChange: "EXTEND",
      protected: false,
    },
  );
});

test("suffixes and prefix rename everything but declarations", () => {
  const overrides = { databaseSuffix: "x", schemaSuffix: "y", tablePrefix: "z" };
  check(
    'config { type: "table", schema: "own" }${self()} ${database()} ${schema()} ${name()} ${ref("source")}',
    {
      query: "`p_x.own_y.z_a` p_x own_y z_a `p.raw.source`",
      target: { database: "p_x", schema: "own_y", name: "z_a" },
      canonicalTarget: { database: "p", schema: "own", name: "a" },
    },
    { overrides },
  );
});

test("vars merge, and an unset setting reads as empty", () => {
  const text = "js { const { vars, schemaSuffix } = dataform.projectConfig }${vars.year} ${vars.b} [${schemaSuffix}]";
  check(text, { queries: ["2024 given []"] }, { overrides: { vars: { b: "given" } } });
});

test("columns are flattened, and BigQuery options gathered", () => {
  check(
    `config { type: "table", columns: { a: "A", b: { description: "B", columns: { c: { tags: "t" } } } },
       clusterBy: ["a"], bigquery: { partitionBy: "day", labels: { team: "x" }, iceberg: { bucketName: "lake" } } }`,
    {
      actionDescriptor: {
        columns: [{ path: ["a"], description: "A" }, { path: ["b"] }, { path: ["b", "c"], tags: ["t"] }],
        bigqueryLabels: { team: "x" },
      },
      bigquery: { partitionBy: "day", clusterBy: ["a"], storageUri: "gs://lake/_dataform/d/a", connection: "DEFAULT" },
    },
  );
});

test("a load", () => {
  check(
    'config { type: "load", from: `${dataform.projectConfig.vars.year}/*.csv`, delimiter: ";",\n' +
      '  fields: { Id: "INT64", Price: { type: "NUMERIC", headers: "Cost" } } }\n-- from the tills',
    {
      from: "2024/*.csv",
      delimiter: ";",
      fields: [
        { name: "Id", type: "INT64" },
        { name: "Price", type: "NUMERIC", headers: ["Cost"] },
      ],
    },
  );
});

test("assertions/ is read too, and an assertion can warn", () => {
  const { a } = actionsOf({ "assertions/a.sqlx": 'config { type: "assertion", severity: "warn" } SELECT 1' });
  expect(a).toMatchObject({ target: { schema: "checks" }, severity: "warn" });
});

test("a unit test swaps each ref for its input", () => {
  const { a_test } = actionsOf({
    ...SOURCE,
    "a.sqlx": 'config { type: "view", schema: "marts" }SELECT * FROM ${ref("source")}',
    "a_test.sqlx": 'config { type: "test", dataset: "a" }input "raw", "source" {SELECT ${1} -- one\n}SELECT 1',
  });
  expect(a_test).toMatchObject({ testQuery: "SELECT * FROM (SELECT 1 -- one\n)", expectedOutputQuery: "SELECT 1" });
});

test("every word of the SQL leads back to its place in the file", () => {
  const filler = fc.constantFrom(
    " ",
    "\n",
    "\r\n",
    "é",
    "'\\\\'",
    "${'x\\ny'}",
    "${''}",
    "js {\n}",
    "post_operations {\n}",
    "/* \n */",
  );
  const fillers = fc.array(filler).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fillers, fillers, fc.constantFrom("WORD", "${'a WORD'}"), (before, after, word) => {
      const head = `config { type: "table" }${before}`;
      const { query } = compileFiles({ "a.sqlx": head + word + after }).graph.actions[0].body;
      const start = query.text.indexOf("WORD");
      const lines = head.split("\n");
      const expected = { line: lines.length, column: lines.at(-1).length + 1, length: word.length };
      expect(placeInSql(query, { start, end: start + 4 })).toMatchObject(expected);
    }),
    { numRuns: 50 },
  );
});
