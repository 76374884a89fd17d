import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { Checker, CheckMemory } from "../../compiler/analysis/index.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { Compiler } from "../../compiler/lsp/snapshot.js";
import { SETTINGS } from "../support/command.js";

const NO_SOURCES = { loads: new Map(), fixtures: new Map(), diagnostics: [] };
const NAMES = ["a", "b", "c", "d"];
const pathOf = (name) => `definitions/${name}.sqlx`;

const CONFIGS = [
  'type: "view"',
  'type: "incremental"',
  'type: "table", assertions: { nonNull: ["x"] }',
  'type: "table", fields: { x: "INT64" }',
  'type: "table", dependOnDependencyAssertions: true',
  'type: "view", disabled: true',
  'type: "view", name: "a"',
  'type: "operations"',
  'type: "view", colour: 1',
];
const LISTS = ["*", "x", "x + 1 AS x", "1 AS x", "'one' AS x", "x AS y", "\n\ny", "x,,", "${", "${nothing}"];

// Most edits keep a file's config and its ref, as typing does.
const sometimes = (values) =>
  fc.option(fc.constantFrom(...values), { freq: 4 }).chain((value) => fc.constantFrom(value, null, null));
const edit = fc.record({
  name: fc.constantFrom(...NAMES),
  list: fc.constantFrom(...LISTS),
  config: sometimes(CONFIGS),
  from: sometimes([...NAMES, "unknown"]),
});

const textOf = ({ config, list, from }) => `config { ${config} }\nSELECT ${list}${from && ` FROM \${ref("${from}")}`}`;

function resultOf(compilation, memory?) {
  const { actions, diagnostics } = new Checker(compilation, NO_SOURCES, memory).checkAll();
  return { diagnostics, tables: actions.map(({ action, columns }) => [action.target.name, columns]) };
}

test("after any edits, compiling and checking only what they reach gives the results of a cold check", () => {
  let patches = 0;
  const agrees = fc.property(fc.array(edit, { minLength: 4, maxLength: 10 }), (edits) => {
    const parts = Object.fromEntries(
      NAMES.map((name, at) => [name, { config: CONFIGS[0], list: at ? "x" : "1 AS x", from: NAMES[at - 1] ?? "" }]),
    );
    const filesNow = () =>
      memoryFiles({
        "workflow_settings.yaml": SETTINGS,
        ...Object.fromEntries(NAMES.map((name) => [pathOf(name), textOf(parts[name])])),
      });
    const [compiler, memory] = [new Compiler({}), new CheckMemory()];
    let compilation = compiler.whole(filesNow());
    for (const { name, list, config, from } of edits) {
      parts[name] = { list, config: config ?? parts[name].config, from: from ?? parts[name].from };
      const patched = compiler.patched(pathOf(name), filesNow(), compilation);
      if (patched) patches++;
      compilation = patched ?? compiler.whole(filesNow());
      expect(resultOf(compilation, memory)).toEqual(resultOf(compileProject(filesNow())));
    }
  });
  fc.assert(agrees, { numRuns: 12 });
  expect(patches).toBeGreaterThan(10);
});

test("an edit that changes no column leaves the checks downstream as they were", () => {
  const [compiler, memory] = [new Compiler({}), new CheckMemory()];
  const productsWith = (list) => {
    const files = memoryFiles({
      "workflow_settings.yaml": SETTINGS,
      [pathOf("a")]: textOf({ config: CONFIGS[0], list, from: "" }),
      [pathOf("b")]: textOf({ config: CONFIGS[0], list: "x", from: "a" }),
    });
    return new Checker(compiler.whole(files), NO_SOURCES, memory).checkAll().actions[1].products;
  };
  const first = productsWith("1 AS x");
  expect(productsWith("2 AS x")).toBe(first);
  expect(productsWith("'2' AS x")).not.toEqual(first);
});
