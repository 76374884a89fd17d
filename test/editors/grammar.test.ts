import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, Registry } from "vscode-textmate";
import { RESERVED_WORDS } from "../../compiler/googlesql/syntax/lexer.js";
import { REPOSITORY } from "../support/shared.js";

const read = (path) => readFileSync(join(REPOSITORY, path));

/** The JavaScript grammar is the one that VS Code comes with. */
const GRAMMARS = {
  "source.sqlx": "editors/vscode/syntaxes/sqlx.tmLanguage.json",
  "source.js": "node_modules/tm-grammars/grammars/javascript.json",
};

let grammar;
beforeAll(async () => {
  await loadWASM(new Uint8Array(read("node_modules/vscode-oniguruma/release/onig.wasm")).buffer);
  const registry = new Registry({
    onigLib: Promise.resolve({
      createOnigScanner: (patterns) => new OnigScanner(patterns),
      createOnigString: (text) => new OnigString(text),
    }),
    loadGrammar: async (scope) => JSON.parse(read(GRAMMARS[scope]).toString()),
  });
  grammar = await registry.loadGrammar("source.sqlx");
});

/** The innermost scope at the last `word`. */
function scopeOf(text, word) {
  let [state, scope] = [INITIAL, undefined];
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    const at = line.lastIndexOf(word);
    if (at >= 0) scope = tokens.find(({ endIndex }) => at < endIndex).scopes.at(-1);
    state = ruleStack;
  }
  return scope;
}

const CONFIG = 'config {\n  type: "table", // it\'s }\n  columns: { a: `}${1}` }\n}\nselect 1';
const SCRIPT = 'js {\n  function f() { return "}"; }\n  const top = 5;\n}\nselect 1';
const NESTED = 'pre_operations {\n  DELETE ${when(a, `WHERE ${f({ b: "}" })}`)} or 1\n}\nconfig { a: 1 }';

test.each([
  [CONFIG, "config", "keyword.other.block.sqlx"],
  [CONFIG, "type", "meta.object-literal.key.js"],
  [CONFIG, "it's", "comment.line.double-slash.js"],
  [CONFIG, "select", "keyword.other.sqlx"],
  [SCRIPT, "const", "storage.type.js"],
  [SCRIPT, "select", "keyword.other.sqlx"],
  [NESTED, "when", "entity.name.function.js"],
  [NESTED, "WHERE", "string.template.js"],
  [NESTED, "or ", "keyword.other.sqlx"],
  [NESTED, "config", "keyword.other.block.sqlx"],
  ['input "raw", "orders" {\n  SELECT 1\n}', "input", "keyword.other.block.sqlx"],
  ["SELECT 'a ${name()} é'", "name", "entity.name.function.js"],
  ["SELECT 'a ${name()} é'", "é", "string.quoted.single.sqlx"],
  ["SELECT 'it\\'s' AS x", "AS", "keyword.other.sqlx"],
  ["SELECT 'open\nFROM t", "FROM", "keyword.other.sqlx"],
  ["SELECT '''a\nFROM'''", "FROM", "string.quoted.triple.sqlx"],
  ['-- ${ref("a")}', "ref", "comment.line.double-dash.sqlx"],
  ["/* config {\n*/ SELECT 1", "SELECT", "keyword.other.sqlx"],
  ["SELECT 1\n---\nSELECT 2", "---", "keyword.control.separator.sqlx"],
  ["SELECT DATE(x), t.order", "DATE", "support.function.sqlx"],
  ["SELECT DATE(x), t.order", "order", "source.sqlx"],
  ["SELECT CAST(1.5e3 AS INT64)", "INT64", "storage.type.sqlx"],
  ["SELECT CAST(1.5e3 AS INT64)", "e3", "constant.numeric.sqlx"],
])("in %j, %s is %s", (text, word, expected) => expect(scopeOf(text, word)).toBe(expected));

test("every reserved word is coloured", () => {
  expect([...RESERVED_WORDS].filter((word) => scopeOf(word, word) === "source.sqlx")).toEqual([]);
});
