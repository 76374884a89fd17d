import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder, writeFiles } from "../support/command.js";
import { startEditor } from "./editor.js";
import { MONEY, ORDERS, SALES, SHOP } from "./shop.js";

const VIEW = 'config { type: "view" }\n';
/** Always wrong, so that a test can tell that the project has been checked. */
const WRONG = { "definitions/wrong.sqlx": `${VIEW}SELECT nothing FROM \${ref("report")}` };
const KNOWN = "definitions/wrong.sqlx:2:8 unknown-column";

async function openShop(files = {}, flags = []) {
  const folder = scratchFolder({ ...SHOP, ...WRONG, ...files });
  const editor = await startEditor(folder, flags);
  const check = async (...expected) => expect(await editor.problemsWhen(expected)).toEqual(expected);
  return { folder, editor, check };
}

test("diagnostics follow unsaved edits, to the files that depend on them", async () => {
  const { editor, check } = await openShop();
  await check(KNOWN);

  await editor.type("definitions/sales.sqlx", SALES.replace("AS total", "AS net"));
  await check("definitions/report.sqlx:2:8 unknown-column", KNOWN);
  await editor.close("definitions/sales.sqlx");
  await check(KNOWN);

  await editor.type("includes/money.js", MONEY.replace("${column}", "no_${column}"));
  await check("definitions/sales.sqlx:3:14 unknown-column", KNOWN);
  await editor.close("includes/money.js");
  await check(KNOWN);

  await editor.type("workflow_settings.yaml", SHOP["workflow_settings.yaml"].replace('"1"', '"TRUE"'));
  await check("definitions/sales.sqlx:2:75 type-mismatch", KNOWN);
  await editor.type("workflow_settings.yaml", "defaultProjekt: shop\n");
  await check("workflow_settings.yaml:1:1 unknown-key");
  await editor.close("workflow_settings.yaml");
  await check(KNOWN);

  expect(editor.heard).toEqual({ stderr: "", messages: [] });
  expect(await editor.quit()).toBe(0);
});

test("changes on disk count, those to data too", async () => {
  const { folder, check } = await openShop({
    "definitions/pages.sqlx": `${VIEW}SELECT page FROM \${ref("visits")}`,
    "definitions/raw.sqlx": 'config { type: "load", from: "./in/*.dat", format: "csv" }',
    "definitions/loaded.sqlx": `${VIEW}SELECT page FROM \${ref("raw")}`,
  });
  await check(KNOWN);
  writeFiles(folder, { "includes/money.js": "module.exports = { net: () => 'gone' };" });
  await check("definitions/sales.sqlx:3:14 unknown-column", KNOWN);
  writeFiles(folder, { "includes/money.js": MONEY, "fixtures/web/visits.csv": "url,hits\n/a,1\n" });
  await check("definitions/pages.sqlx:2:8 unknown-column", KNOWN);
  writeFiles(folder, { "fixtures/web/visits.csv": "page,hits\n/a,1\n" });
  await check(KNOWN);
  writeFiles(folder, { "in/a.dat": "url,hits\n/a,1\n" });
  await check("definitions/loaded.sqlx:2:8 unknown-column", KNOWN);
  writeFiles(folder, { "in/a.dat": "page,hits\n/a,1\n" });
  rmSync(join(folder, "definitions/visits.sqlx"));
  await check("definitions/pages.sqlx:2:20 unknown-ref", KNOWN);
});

test("a project below the workspace's root is found, and places count UTF-16 units on CRLF lines", async () => {
  const files = Object.entries(SHOP).map(([path, text]) => [`données & co/été/${path}`, text.replaceAll("\n", "\r\n")]);
  const editor = await startEditor(scratchFolder({ ...Object.fromEntries(files), "stray.sqlx": "SELECT" }));
  const path = "données & co/été/definitions/größe.sqlx";
  await editor.type(path, `config { type: "view" }\r\n-- 売上\r\nSELECT '😀é' AS x, amount FROM \${ref("orders")} `);
  await editor.type(path, `${editor.textOf(path)}WHERE amuont > 0\r\n`);
  const expected = [`${path}:3:55 unknown-column`];
  expect(await editor.problemsWhen(expected)).toEqual(expected);
  expect(editor.published.get(path)).toMatchObject([
    { message: "Unrecognized name: amuont.\nDid you mean amount?", range: { end: { line: 2, character: 60 } } },
  ]);
  expect(await editor.ask("hover", "stray.sqlx", "SELECT ‸1")).toBeNull();
});

test("a broken file leaves the others working", async () => {
  const { editor, check } = await openShop();
  await editor.type("definitions/orders.sqlx", `${ORDERS}\${ref("`);
  await check("definitions/orders.sqlx:8:1 unclosed-brace", KNOWN);
  const items = await editor.ask("completion", "definitions/new.sqlx", `${VIEW}SELECT s.‸ FROM \${ref("sales")} s`);
  expect(items.map(({ label }) => label)).toEqual(["id", "total", "doubled"]);
});

test("project code that logs, loops or leaves a promise rejected disturbs nothing", async () => {
  const { editor, check } = await openShop({}, ["--timeout", "500ms"]);
  const noisy =
    'js { console.log("Content-Length: 5\\r\\n\\r\\nhello"); Promise.reject(new Error("late")); }\nSELECT 1';
  await editor.type("definitions/noisy.sqlx", noisy);
  await check(KNOWN);
  await editor.type("definitions/noisy.sqlx", "js { while (true) {} }\nSELECT 1");
  await check("definitions/noisy.sqlx:1:1 timeout", KNOWN);
  await editor.type("definitions/noisy.sqlx", "SELECT 1");
  await check(KNOWN);
  expect(editor.heard).toEqual({ stderr: expect.stringMatching(/hello[^]*late/), messages: [] });
});

test("state that code carries from file to file is followed, after a pause", async () => {
  const { editor, check } = await openShop({
    "includes/state.js": "module.exports = {};",
    "definitions/a.sqlx": `${VIEW}js { state.column = "1"; } SELECT 1 AS x`,
    "definitions/b.sqlx": `${VIEW}SELECT \${state.column} AS x`,
  });
  await check(KNOWN);
  await editor.type("definitions/a.sqlx", `${VIEW}js { state.column = "y"; } SELECT 1 AS x`);
  await check("definitions/b.sqlx:2:8 unknown-column", KNOWN);
});

test("disabled files, missing refs and files that are checked only in part are all told of", async () => {
  const { editor, check } = await openShop({
    "definitions/a.sqlx": 'config { type: "view", disabled: true }\nSELECT nothing AS x FROM ${ref("report")}',
    "definitions/b.sqlx": `${VIEW}SELECT x, y FROM \${ref("a")}`,
    "definitions/c.sqlx": `${VIEW}SELECT total FROM analytics.report`,
  });
  await editor.type("definitions/d.sqlx", `${VIEW}SELECT * FROM \${ref("visits")}`);
  await check(
    "definitions/a.sqlx:2:8 unknown-column",
    "definitions/b.sqlx:2:11 unknown-column",
    "definitions/c.sqlx:2:19 missing-ref",
    KNOWN,
  );
  await editor.request("sqlxc/compiledSql", "definitions/d.sqlx");
  expect(editor.published.get("definitions/d.sqlx")).toMatchObject([
    { code: "checked-in-part", message: expect.stringContaining("web.visits") },
  ]);
});
