import { describe, expect, test } from "@jest/globals";
import { branch, reportOf, table } from "../commands/ci/support.js";
import { sqlxc } from "../support/command.js";
import { projectOn } from "../support/engines.js";
import { actionIn, project, statusesOf } from "../support/project.js";

const NOTEBOOK = {
  "definitions/actions.yaml": "actions:\n  - notebook:\n      filename: study.ipynb\n",
  "definitions/study.ipynb": '{"cells": []}',
  after: table("SELECT 2 AS n", 'dependencies: ["study"]'),
  apart: table("SELECT 1 AS n"),
};
const PREDICT = "SELECT id, score FROM ML.PREDICT(MODEL analytics.churn, (SELECT 1 AS id))";
const MODEL = {
  churn: 'config { type: "operations", hasOutput: true }\nCREATE OR REPLACE MODEL ${self()} AS SELECT 1 AS label',
  scores: table(PREDICT, 'dependencies: ["churn"]'),
  risky: table('SELECT id FROM ${ref("scores")} WHERE score > 0.5'),
};
const SCORES = { "fixtures/analytics/scores.csv": "id,score\n1,0.9\n2,0.1\n" };

describe("what cannot run here", () => {
  test("a notebook fails alone, until a fixture stands in for it", async () => {
    const shop = project(NOTEBOOK);
    expect(await shop.statuses({ actionRetryLimit: 1 })).toEqual({ study: "failed", after: "blocked", apart: "built" });
    expect(await shop.statuses({ synthetic: true })).toEqual({ study: "substituted", after: "built", apart: "built" });
    shop.write({ "fixtures/analytics/study.csv": "n\n1\n" });
    expect(await shop.statuses()).toEqual({ study: "substituted", after: "built", apart: "unchanged" });
  });

  test("on BigQuery it fails alone, whatever the fixtures", async () => {
    const shop = await projectOn("stand-in", { ...NOTEBOOK, "fixtures/analytics/study.csv": "n\n1\n" });
    expect(statusesOf(await shop.run())).toEqual({ study: "failed", after: "blocked", apart: "built" });
  });

  test("a fixture stands in for a model's reader, and an edit to it is seen", async () => {
    const shop = project(MODEL);
    expect(await shop.statuses()).toEqual({ churn: "failed", scores: "blocked", risky: "blocked" });
    shop.write(SCORES);
    const report = await shop.run();
    expect([report.ok, actionIn(report, "scores")]).toMatchObject([true, { status: "substituted", rows: 2 }]);
    expect(await shop.statuses()).toEqual({ churn: "substituted", scores: "substituted", risky: "unchanged" });
    shop.write({ "fixtures/analytics/scores.csv": "id,score\n7,0.8\n" });
    await shop.run();
    expect(await shop.rows("FROM analytics.risky")).toEqual([["7"]]);
  });

  test("the plan and the run say so, and export leaves it out", () => {
    const { folder } = project({ ...MODEL, ...SCORES });
    expect(sqlxc(folder, ["plan"]).stdout).toMatch(/^substituted table +analytics.scores +it cannot run here/m);
    expect(sqlxc(folder, ["run"]).stdout).toMatch(/^substituted analytics.scores +2 rows.*1 built, 2 substituted/ms);
    expect(sqlxc(folder, ["export"]).stdout).toMatch(/^wrote .*risky.csv: 1 row\n$/);
  });

  test("an external table that is described needs a fixture", async () => {
    const scores = `config { type: "operations", hasOutput: true, description: "From files." }
      CREATE EXTERNAL TABLE \${self()} OPTIONS (format = "CSV", uris = ["gs://b/*"])`;
    const shop = project({ scores, risky: MODEL.risky });
    expect(actionIn(await shop.run(), "scores").diagnostics[0].hint).toContain("fixtures/analytics/scores.csv");
    shop.write(SCORES);
    expect(await shop.statuses()).toEqual({ scores: "substituted", risky: "built" });
  });

  test("a review says so, and compares the readers", async () => {
    const risky = MODEL.risky.replace("0.5", "0");
    const report = await reportOf(branch({ ...MODEL, ...SCORES }, { scores: `${MODEL.scores} LIMIT 9`, risky }));
    expect([report.ok, actionIn(report, "scores").status]).toEqual([true, "substituted"]);
    expect(report.tables).toMatchObject([{ name: "analytics.risky", rows: { added: 1, removed: 0 } }]);
  });

  test("the table's audits see the fixture", async () => {
    const scores = table(PREDICT, 'assertions: { rowConditions: ["score > 0.5"] }');
    const statuses = await project({ scores, risky: MODEL.risky, ...SCORES }).statuses();
    expect(statuses).toEqual({
      scores: "substituted",
      analytics_scores_assertions_rowConditions: "failed",
      risky: "blocked",
    });
  });

  test("a fixture hides no mistake, and no table that can be built", async () => {
    const shop = project({ scores: table("SELECT 1 + 'a' AS id, ML.DISTANCE([1.0], [2.0]) AS score"), ...SCORES });
    expect(await shop.statuses()).toEqual({ scores: "failed" });
    shop.write({ scores: table("SELECT 5 AS id") });
    expect(await shop.statuses()).toEqual({ scores: "built" });
  });

  test.each([
    ["table", "substituted", [["1"], ["2"]]],
    ["view", "substituted", [["1"], ["2"]]],
    ["incremental", "failed", [["5"]]],
  ])("a stored %s that can no longer be built is %s", async (type, status, rows) => {
    const shop = project({ scores: `config { type: "${type}" }\nSELECT 5 AS id, 0.5 AS score`, ...SCORES });
    await shop.run();
    shop.write({ scores: `config { type: "${type}" }\n${PREDICT}` });
    expect(await shop.statuses()).toEqual({ scores: status });
    shop.write({ scores: 'config { type: "declaration" }', copy: table("SELECT id FROM analytics.scores") });
    await shop.run();
    expect(await shop.rows("SELECT id FROM analytics.copy ORDER BY id")).toEqual(rows);
  });

  test("what a refused operation half made does not hide the fixture", async () => {
    const scores = `config { type: "operations", hasOutput: true }
      CREATE OR REPLACE TABLE \${self()} (id INT64, score FLOAT64); INSERT \${self()} ${PREDICT}`;
    const shop = project({ scores, risky: MODEL.risky, ...SCORES });
    expect(await shop.statuses()).toEqual({ scores: "substituted", risky: "built" });
    expect(await shop.rows("FROM analytics.risky")).toEqual([["1"]]);
  });
});

describe("code from outside the project", () => {
  const DOUBLE = "fixtures/fn/twice.sql";

  test.each([
    ["that nothing defines", {}],
    [
      "that is remote",
      {
        twice: `config { type: "operations", schema: "fn", hasOutput: true }
          CREATE OR REPLACE FUNCTION \${self()}(n INT64) RETURNS INT64 REMOTE WITH CONNECTION us.c OPTIONS (endpoint = "e")`,
      },
    ],
  ])("a fixture supplies a function %s", async (_, files) => {
    const shop = project({ ...files, sizes: table("SELECT fn.twice(4) AS n") });
    expect(actionIn(await shop.run(), "sizes").diagnostics[0].hint).toContain(DOUBLE);
    for (const [body, expected] of [
      ["n * 2", "8"],
      ["n * 3", "12"],
    ]) {
      shop.write({ [DOUBLE]: `CREATE FUNCTION fn.twice(n INT64) AS (${body})` });
      await shop.run();
      expect(await shop.rows("FROM analytics.sizes")).toEqual([[expected]]);
    }
  });

  test("a review builds the callers of one that has changed", async () => {
    const defined = (body: string) => ({ [DOUBLE]: `CREATE FUNCTION fn.twice(n INT64) AS (${body})` });
    const report = await reportOf(
      branch({ sizes: table("SELECT fn.twice(4) AS n"), ...defined("n") }, defined("n * 2")),
    );
    expect(report.tables).toMatchObject([{ name: "analytics.sizes", rows: { changed: 1 } }]);
  });

  test("it is not made up in a synthetic run", async () => {
    const shop = project({
      [DOUBLE]: "CREATE FUNCTION fn.twice(n INT64) AS (n * 2)",
      right: 'config { type: "assertion" }\nSELECT 1 AS n FROM UNNEST([4]) AS n WHERE fn.twice(n) != 8',
    });
    expect(await shop.statuses({ synthetic: true })).toEqual({ right: "passed" });
  });

  test.each(["CREATE FUNCTION fn.twice(n INT64) AS (m)", "CREATE FUNCTION fn.other(n INT64) AS (n)", "SELECT 1"])(
    "a mistake in the fixture is placed there: %s",
    async (text) => {
      const report = await project({ [DOUBLE]: text, sizes: table("SELECT fn.twice(4) AS n") }).run();
      expect(actionIn(report, "sizes")).toMatchObject({ status: "failed", diagnostics: [{ place: { file: DOUBLE } }] });
    },
  );

  const using = (library: string) =>
    table(`pre_operations {
      CREATE TEMP FUNCTION shout(s STRING) RETURNS STRING LANGUAGE js OPTIONS (library = ${library}) AS "return loud(s);"
    }
    SELECT shout("hi") AS s`);

  test("a fixture supplies a library", async () => {
    const shop = project({ words: using('["gs://code/js/mark.js", "gs://code/js/loud.js"]') });
    shop.write({ "fixtures/code/js/mark.js": 'const MARK = "!";' });
    expect(actionIn(await shop.run(), "words").diagnostics[0].hint).toContain("fixtures/code/js/loud.js");
    shop.write({ "fixtures/code/js/loud.js": "function loud(s) { return s.toUpperCase() + MARK; }" });
    await shop.run();
    expect(await shop.rows("FROM analytics.words")).toEqual([["HI!"]]);
    shop.write({ "fixtures/code/js/loud.js": "function (" });
    expect(actionIn(await shop.run(), "words").diagnostics[0].message).toContain("library could not be loaded");
  });

  test("a library is looked for only under fixtures", async () => {
    const shop = project({ words: using('"gs://../loud.js"'), "loud.js": "var loud = String;", ...SCORES });
    expect(actionIn(await shop.run(), "words").diagnostics[0].code).toBe("unsupported");
  });
});

test("a statement that names its own table before the first build is told why that is missing", async () => {
  const log = 'config { type: "incremental" }\npre_operations { DELETE ${self()} WHERE TRUE }\nSELECT 1 AS n';
  expect(actionIn(await project({ log }).run(), "log").diagnostics[0].hint).toContain("when(incremental()");
});
