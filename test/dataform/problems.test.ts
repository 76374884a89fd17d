import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { compileFiles, problemsOf } from "../support/compile.js";

const TABLE = 'config { type: "table" }\n';

test.each([
  [`${TABLE}SELECT \${ref("nope")}`, "2:10 unknown-ref"],
  ['config { type: "incremental" }\n${ref("nope")}', "2:3 unknown-ref"],
  ['config { type: "view",\n  dependencies: ["nope"] }', "2:3 unknown-ref"],
  [`${TABLE}\${ref()}`, "2:3 bad-ref"],
  ["${self()}", "1:3 ref-without-output"],
  [`${TABLE}x \${ref("a")}`, "2:3 cycle"],
  ['config {\n  type: "table",\n  bigquery: { partitonBy: "x" } }', "3:15 unknown-key"],
  ['config { type: "tabel" }', "1:10 wrong-value"],
  ['config { type: "table", description: null }', "1:25 wrong-value"],
  ['config { type: "table", columns: { id: undefined } }', "1:36 wrong-value"],
  ['config { type: "table", hasOutput: true }', "1:25 misplaced-key"],
  ['config { type: "view", partitionBy: "x" }', "1:24 conflicting-keys"],
  ['config { type: "table", requirePartitionFilter: true }', "1:25 conflicting-keys"],
  ['config { type: "incremental", incrementalStrategy: "merge" }', "1:31 conflicting-keys"],
  ['config { type: "table", schema: "a.b" }', "1:25 dot-in-name"],
  ['config { type: "table", disabled: "false" }', "1:25 false-as-text"],
  ['config { type: "load" }', "1:1 missing-key"],
  ['config { type: "load", from: "x" } SELECT 1', "1:1 sql-in-load"],
  ['config { type: "test" } SELECT 1', "1:1 missing-key"],
  [`${TABLE}SELECT 1;\n`, "2:9 trailing-semicolon"],
  [`${TABLE}a\n---\nb`, "3:1 several-statements"],
  ["x\npre_operations { y }", "2:1 misplaced-block"],
  [`${TABLE}${TABLE}`, "2:1 repeated-block"],
  ['config{ type: "table" }', "1:1 not-a-block"],
  ['config {\n  type: "table"\n  name: "x" }', "3:3 javascript-syntax"],
  [`${TABLE}a\n  b \${1 +* 2}`, "3:10 javascript-syntax"],
  [`${TABLE}js {\n  const a = missing;\n}`, "3:13 javascript-error"],
  [`${TABLE}\${1} \n \${dataform.no.such}`, "3:16 javascript-error"],
  [`${TABLE}js { throw "text" }`, "1:1 javascript-error"],

  [`\${${"(".repeat(1e5)}}`, "1:1 nested-too-deep"],
])("in SQLX %#", (text, expected) => expect(problemsOf({ "a.sqlx": text })).toEqual([`a.sqlx:${expected}`]));

test.each([
  ['\nrequire("fs")', "2:1 withheld-module"],
  ['require("absent")', "1:1 missing-module"],
  ['require("../../secret")', "1:1 outside-project"],
  ['require("/etc/hosts")', "1:1 outside-project"],
  ['publish("x");\npublish("x");', "2:1 duplicate-name"],
  ['\n  publish("x", { tag: "a" })', "2:18 unknown-key"],
  ['publish("x", () => 5)', "1:1 not-sql"],
  [
    'declare({ name: "x" }); declare({ name: "x", schema: "e" });\npublish("y", (c) => c.ref("x"))',
    "2:23 ambiguous-ref",
  ],
  ['dataform.compileError("No.")', "1:10 project-error"],
  ["\nconst = 1", "2:7 javascript-syntax"],
])("in JavaScript: %s", (text, expected) => expect(problemsOf({ "a.js": text })).toEqual([`a.js:${expected}`]));

test("in TypeScript and YAML", () => {
  const files = {
    "a.ts": "let a: number = 1;\nlet b: = 2",
    "b.ts": "type A = 1;\n\nmissing();",
    "actions.yaml": "actions:\n- view:\n    filename: gone.sql\n- tabel:\n    name: x",
  };
  expect(problemsOf(files)).toEqual([
    "a.ts:2:8 javascript-syntax",
    "actions.yaml:3:5 missing-file",
    "actions.yaml:4:3 bad-action-entry",
    "b.ts:3:1 javascript-error",
  ]);
});

test("any text gives a graph or diagnostics that lie inside the file", () => {
  const pieces = fc.constantFrom(
    ...[
      "config {",
      'config { type: "incremental" }',
      'config { type: "test", dataset: "a" }',
      "js {",
      'input "a" {',
      "pre_operations {",
    ],
    ...[
      "${",
      "${self()}",
      '${ref("a")}',
      "}",
      "}",
      "{",
      "(",
      ")",
      "---",
      "--",
      "/*",
      "/",
      "'",
      "`",
      "\\",
      "\n",
      ";",
      "a",
      "return ",
    ],
  );
  const property = fc.property(fc.array(pieces), fc.constantFrom("a.sqlx", "a.js"), (parts, file) => {
    const lines = parts.join("").split("\n");
    for (const { place } of compileFiles({ [file]: parts.join("") }).diagnostics) {
      expect(place.lineText).toBe(lines[place.line - 1]);
      expect(place.column).toBeLessThanOrEqual(place.lineText.length + 1);
    }
  });
  fc.assert(property, { numRuns: Number(process.env.RUNS ?? 200) });
});

test("endless recursion", () => {
  expect(problemsOf({ "a.sqlx": "\njs { const f = () => f() }${f()}" })).toEqual([
    expect.stringMatching(/^a.sqlx:2:\d+ javascript-error/),
  ]);
});

test("a broken file is one error, however many files use it", () => {
  const files = {
    "includes/lib.js": "\nmissing",
    "broken.sqlx": "config { ",
    "a.sqlx": '${ref("broken")} ${lib.x}',
    "b.sqlx": "${lib.y}",
  };
  expect(problemsOf(files)).toEqual(["broken.sqlx:1:1 unclosed-brace", "includes/lib.js:2:1 javascript-error"]);
});

test("an error in an include names the call that led there", () => {
  const { diagnostics } = compileFiles({ "includes/lib.js": "exports.f = (a) => a.b", "x (1).sqlx": "\n${lib.f()}" });
  expect(diagnostics).toMatchObject([
    { place: { file: "includes/lib.js" }, hint: "It was reached from definitions/x (1).sqlx:2:7." },
  ]);
});

test.each([
  ["a.js", "for (;;);"],
  ["a.sqlx", "js { while (true) try { for (;;); } catch {} }"],
  ["includes/a.js", "for (;;);"],
])("an endless loop in %s is stopped", (file, text) => {
  const problems = problemsOf({ [file]: text, "z.sqlx": "SELECT 1" }, { timeoutMs: 50 });
  expect(problems).toEqual([`${file} timeout`]);
});

test("a bracket that is never closed is reported at the file's last character", () => {
  expect(problemsOf({ "a.js": "\nconst a = (\n\n" })).toEqual(["a.js:2:11 javascript-syntax"]);
});
