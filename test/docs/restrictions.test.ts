import { expect, test } from "@jest/globals";
import { scratchProject, sqlxc } from "../support/command.js";
import { codeBlocks } from "../support/manual.js";

test("check prints what the manual shows", () => {
  const [sqlx, session] = ["sql", "console"].map((language) => codeBlocks("docs/restrictions.md", language)[0]!);
  const { status, stdout, stderr } = sqlxc(scratchProject({ "definitions/visitors.sqlx": sqlx }), ["check"]);
  expect([status, `$ sqlxc check\n${stderr}${stdout}`]).toEqual([1, session]);
});

test("check and run agree: what BigQuery rejects fails its own action, and a doubt fails none", () => {
  const folder = scratchProject({
    "definitions/wordy.sqlx": `config { type: "view", columns: { n: "Long. ".repeat(200) } }\nSELECT 1 AS n`,
    "definitions/dashed.sqlx": `config { type: "table", schema: "north-east" }\nSELECT 1 AS n`,
    "definitions/labelled.sqlx": `config { type: "load", from: "a.csv", bigquery: { labels: { Team: "x" } } }`,
    "definitions/doubtful.sqlx": `config { type: "table" }\nSELECT ZEROIFNULL(1) AS n`,
    "a.csv": "n\n1\n",
  });
  const findings = [/description of n has 1,200/, /dataset name north-east/, /label key "Team"/, /function ZEROIFNULL/];
  const [checked, ran] = [sqlxc(folder, ["check"]), sqlxc(folder, ["run"])];
  for (const { status, output } of [checked, ran]) {
    expect(status).toBe(1);
    for (const finding of findings) expect(output).toMatch(finding);
  }
  expect(checked.output).toContain("3 errors");
  expect(ran.output).toMatch(/built\s+analytics\.doubtful/);
});
