import { beforeAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { annotationsOf } from "../../../compiler/commands/ci/report/annotations.js";
import { formatBlocks, markdownOf } from "../../../compiler/commands/ci/report/document.js";
import { summaryOf } from "../../../compiler/commands/ci/report/index.js";
import { junitOf } from "../../../compiler/commands/ci/report/junit.js";
import { branch, reportOf, reviewOf, table } from "./support.js";

const MARKUP = "<img src=x> **b** [a](http://example.com) | ``` ]]> & %0A ##[error]";
const CELL = `${MARKUP}\n::error::x \x1b[31m`;
const FILE = "definitions/a,b 100%.sqlx";

const markdown = new MarkdownIt({ html: true, linkify: true });
const tagsIn = (text) => [...new Set([...markdown.render(text).matchAll(/<(\w+)/g)].map(([, tag]) => tag))].sort();

let folder, review;
beforeAll(async () => {
  const cells = (value) => table(`SELECT ${JSON.stringify(value)} AS \`<b>|cell\``, 'name: "_x_"');
  const description = JSON.stringify(`${MARKUP}\n::warning::y\n\`\`\`\n# z`);
  folder = branch(
    { cells: cells("plain") },
    {
      cells: cells(CELL),
      [FILE]: `-- Always fails.\nconfig { type: "assertion", name: "none", description: ${description} }\nSELECT * FROM \${ref("_x_")}`,
    },
  );
  review = await reviewOf(folder);
});

test("in Markdown, markup in names, descriptions and cells stays text", () => {
  const text = markdownOf(summaryOf(review));
  expect(tagsIn(text)).toEqual(["code", "h2", "h3", "h4", "p", "pre", "table", "tbody", "td", "th", "thead", "tr"]);
  const shown = markdown.render(text).replace(/<\/?code>/g, "");
  expect(shown).toContain(`<td>${markdown.utils.escapeHtml(JSON.stringify(CELL))}</td>`);
  expect(shown).toContain("<h4>analytics._x_</h4>");
});

test("any text reads the same once its Markdown is rendered", () => {
  const unit = fc.constantFrom(..."\\`*_~[]()<>|&#@:$!-+=.1a é", "www.", "&amp;", "http://a.b");
  fc.assert(
    fc.property(
      fc.string({ unit, minLength: 1 }).filter((text) => text === text.trim()),
      (text) => {
        const blocks = [
          { kind: "paragraph", text },
          { kind: "list", items: [text] },
          { kind: "grid", columns: [{ title: "t" }], rows: [[text]] },
        ];
        const html = new MarkdownIt({ html: true }).render(markdownOf(blocks)).replace(/<\/?code>/g, "");
        for (const tag of ["p", "li", "td"])
          expect(html).toContain(`<${tag}>${markdown.utils.escapeHtml(text)}</${tag}>`);
      },
    ),
    { numRuns: 300 },
  );
});

test("mentions and issue numbers become code, which GitHub leaves alone", () => {
  expect(markdownOf([{ kind: "paragraph", text: "ask @team about #12" }])).toBe(
    "ask <code>&#64;team</code> about <code>#12</code>\n",
  );
});

test("a summary stays within GitHub's limit", () => {
  const text = markdownOf(Array(300).fill({ kind: "paragraph", text: "word ".repeat(1000) }));
  expect([text.length < 2 ** 20, text.endsWith("The log has it.\n")]).toEqual([true, true]);
});

test("each annotation is one command on its file's line, and the log holds none", () => {
  const [failure, ...others] = annotationsOf(review);
  expect(failure).toMatch(
    /^::error file=definitions\/a%2Cb 100%25\.sqlx,line=2,col=1,title=sqlxc assertion-failed::.*$/,
  );
  expect(decodeURIComponent(failure)).toContain(MARKUP);
  expect(others).toEqual([expect.stringMatching(/^::notice file=definitions\/cells\.sqlx,line=1,.*$/)]);
  expect(formatBlocks(summaryOf(review)).join("\n")).not.toMatch(/^\s*::|##\[|[^\P{Cc}\n]/mu);
});

test("JUnit XML is well formed, and carries the failure's text", () => {
  const [tags, texts] = [[], []];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => tags.push({ tag: name, ...attributes }));
  parser.on("text", (text) => texts.push(text));
  parser.write(junitOf(review)).close();
  expect(tags[0]).toMatchObject({ tag: "testsuites", tests: "3", failures: "1" });
  expect(tags.slice(-2)).toMatchObject([
    { tag: "testcase", classname: "assertions", name: "checks.none", file: FILE, line: "2" },
    { tag: "failure", message: "The assertion checks.none found 1 row." },
  ]);
  expect(texts.join("")).toContain(MARKUP);
});

test("rows can be kept out of a local review too", async () => {
  expect(JSON.stringify(await reportOf(folder, { showRows: false }))).not.toContain("<img");
});
