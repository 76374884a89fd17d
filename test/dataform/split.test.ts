import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { splitSqlx } from "../../compiler/dataform/sqlx/split.js";

const split = (text) => splitSqlx({ path: "a.sqlx", text });

function outline(nodes, text) {
  return nodes.map((node) =>
    node.nodes ? { [node.kind]: outline(node.nodes, text) } : `${node.kind}:${text.slice(node.start, node.end)}`,
  );
}

function check(text, expected) {
  const { nodes, diagnostics } = split(text);
  expect(diagnostics).toEqual([]);
  expect(outline(nodes, text)).toEqual(expected);
}

test("blocks and holes", () => {
  check("config { a: {} }x ${ {b:1}.b }pre_operations { y\n --- \nz }", [
    "config:config { a: {} }",
    "text:x ",
    "hole:${ {b:1}.b }",
    { pre_operations: ["text: y\n", "separator: --- ", "text:\nz "] },
  ]);
});

test.each([
  "-- ${a} config {",
  "/* ${a} \n --- \n js { */",
  "'config {' \"js {\" `js {`",
  "'''\n---\n''' \"\"\"\njs {\"\"\"",
  "'it\\'s js {'",
  "----\n--- text",
  "config{ } js  { }",
  "/* never closed",
])("%j is all text", (text) => check(text, [`text:${text}`]));

test.each([
  "${'}'}",
  '${"\\"}\\n"}',
  "${`}${`}`}\\``}",
  "${a /* } */}",
  "${a // }\n}",
  "${a.replace(/[}'/]/g, '')}",
  "${a / 2 + b[0] / 3}",
])("%j is one hole", (text) => check(`${text}/'`, [`hole:${text}`, "text:/'"]));

test("holes are live in strings, quoted names and # comments", () => {
  for (const [before, after] of [
    ["'--", "'"],
    ['"\\', '"'],
    ["`a--", "`"],
    ["# ", "\n"],
  ]) {
    check(`${before}\${f("x")}${after}`, [`text:${before}`, 'hole:${f("x")}', `text:${after}`]);
  }
});

test("a stray apostrophe hides nothing beyond its line", () => {
  check("# don't\npost_operations { x }", ["text:# don't\n", { post_operations: ["text: x "] }]);
});

test("an input has labels", () => {
  expect(split('input "a", "b-c" { x }').nodes[0]).toMatchObject({ kind: "input", labels: ["a", "b-c"] });
});

test("what is never closed is reported once, where it opens", () => {
  expect(split("x\npre_operations {\n  ${a").diagnostics).toMatchObject([
    { code: "unclosed-brace", place: { line: 3, column: 3 } },
  ]);
  expect(split(`\${${"{".repeat(1e5)}`).diagnostics).toMatchObject([{ code: "nested-too-deep" }]);
});

const PIECES = [
  ...["config {", "js {", "pre_operations {", 'input "a" {', "${", "{", "}", "}", "---", "--", "/*", "*/", "//", "/"],
  ...["'", '"', "`", "'''", '"""', "\\", "\n", "\r\n", " ", "(", "[", "]", "#", "a", "é", "😀"],
];
const anyText = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));

function expectToCover(nodes, range, text) {
  let at = range.start;
  for (const node of nodes) {
    if (node.start !== at || node.end <= at) throw new Error(`A gap or an empty node at ${at}`);
    if (node.inner && text[node.inner.start - 1] !== "{") throw new Error("No opening brace");
    if (node.inner && text[node.inner.end] !== "}" && node.inner.end !== text.length)
      throw new Error("No closing brace");
    if (node.nodes) expectToCover(node.nodes, node.inner, text);
    at = node.end;
  }
  expect(at).toBe(range.end);
}

test("the nodes of any text cover it exactly", () => {
  const property = fc.property(anyText, (text) =>
    expectToCover(split(text).nodes, { start: 0, end: text.length }, text),
  );
  fc.assert(property, { numRuns: Number(process.env.RUNS ?? 2000) });
});

test("line ends make no difference", () => {
  const kinds = (text) => split(text).nodes.map(({ kind }) => kind);
  const withLf = anyText.map((text) => text.replaceAll("\r", ""));
  const property = fc.property(
    withLf,
    (text) => void expect(kinds(text.replaceAll("\n", "\r\n"))).toEqual(kinds(text)),
  );
  fc.assert(property, { numRuns: Number(process.env.RUNS ?? 500) });
});
