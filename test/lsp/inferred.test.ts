import { expect, test } from "@jest/globals";
import { scratchProject } from "../support/command.js";
import { startEditor } from "./editor.js";

const view = (sql: string): string => `config { type: "view" }\n${sql}`;

test("the editor offers and describes inferred columns, and marks them so", async () => {
  const editor = await startEditor(
    scratchProject({ "definitions/paid.sqlx": view("SELECT *, 1 AS one FROM raw.orders WHERE is_paid") }),
  );
  const ask = (kind: string, sql: string) => editor.ask(kind, "definitions/draft.sqlx", view(sql));

  const offered = await ask("completion", 'SELECT p.‸ FROM ${ref("paid")} AS p');
  expect(offered.map(({ label, detail }) => `${label} ${detail}`)).toEqual(["is_paid BOOL (inferred)", "one INT64"]);
  expect((await ask("hover", 'SELECT is_‸paid FROM ${ref("paid")}')).contents.value).toMatch(/is_paid BOOL.*Inferred/s);
  expect((await ask("hover", "SELECT is_‸paid FROM raw.orders")).contents.value).toMatch(/is_paid BOOL.*Inferred/s);
  expect((await ask("hover", 'SELECT o‸ne FROM ${ref("paid")}')).contents.value).not.toContain("Inferred");
});

test("a near twin of an inferred column is warned of as it is typed, until it is mended", async () => {
  const reader = (column: string): string => view(`SELECT ${column} FROM raw.orders`);
  const editor = await startEditor(
    scratchProject({ "definitions/a.sqlx": reader("customer_id"), "definitions/b.sqlx": reader("customer_id") }),
  );
  await editor.type("definitions/c.sqlx", reader("custmer_id"));
  const problems = ["definitions/c.sqlx:2:8 possible-misspelling"];
  expect(await editor.problemsWhen(problems)).toEqual(problems);
  const fixes = await editor.ask("codeAction", "definitions/c.sqlx", reader("cust‸mer_id"), {
    context: { diagnostics: [] },
  });
  expect(fixes.map(({ title }) => title)).toEqual(["Change custmer_id to customer_id"]);
  await editor.type("definitions/c.sqlx", reader("customer_id"));
  expect(await editor.problemsWhen([])).toEqual([]);
});

test("a disabled table keeps its columns beside inferred ones, and a file on inferred columns says so", async () => {
  const off = 'config { type: "view", disabled: true }\nSELECT 1 AS one FROM raw.orders WHERE is_paid';
  const editor = await startEditor(scratchProject({ "definitions/off.sqlx": off }));
  const offered = await editor.ask("completion", "definitions/a.sqlx", view('SELECT p.‸ FROM ${ref("off")} AS p'));
  expect(offered.map(({ label }) => label)).toEqual(["one"]);

  await editor.type("definitions/off.sqlx", off);
  await editor.type("definitions/a.sqlx", view('SELECT two FROM ${ref("off")}'));
  const problems = ["definitions/a.sqlx:2:8 unknown-column"];
  expect(await editor.problemsWhen(problems)).toEqual(problems);
  expect(editor.published.get("definitions/off.sqlx")).toMatchObject([
    { message: expect.stringContaining("raw.orders are only inferred") },
  ]);
});
