import { afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { scratchFolder } from "../support/command.js";
import { CURSOR, startEditor } from "./editor.js";
import { SHOP } from "./shop.js";

const DRAFT = "definitions/draft.sqlx";
const VIEW = 'config { type: "view" }\n';
const FROM = 'FROM ${ref("orders")} AS o';
const OPERATION = 'config { type: "operations" }\n';
const COLUMNS = ["id", "amount", "note", "order", "address", "items"];

let editor;
beforeAll(async () => {
  editor = await startEditor(scratchFolder(SHOP));
});
afterEach(async () => {
  await editor.close(DRAFT);
  expect(editor.heard).toEqual({ stderr: "", messages: [] });
});

const inView = (text) => (text.startsWith("config") ? text : VIEW + text);

describe("completion", () => {
  const KEYWORD_OR_FUNCTION = /^[A-Z][A-Z\d_.]+$/;
  const offered = (text) => editor.ask("completion", DRAFT, inView(text));
  const labels = async (text) => (await offered(text)).map(({ label }) => label);

  test.each([
    [`SELECT ‸ ${FROM}`, [...COLUMNS, "o"]],
    [`SELECT o.‸ ${FROM}`, COLUMNS],
    [`SELECT\r\n  '😀 é' AS x, o.am‸\r\n${FROM}\r\n`, COLUMNS],
    [`SELECT o.‸\n  o.id ${FROM}`, COLUMNS],
    [`SELECT SUM(IF(o.‸ ${FROM}`, COLUMNS],
    [`SELECT CASE WHEN o.‸ ${FROM}`, COLUMNS],
    [`SELECT id ${FROM} WHERE o.id = 1 AND o.‸`, COLUMNS],
    [`SELECT id, FROM (SELECT o.‸ ${FROM}`, COLUMNS],
    [`SELECT o.address.‸ ${FROM}`, ["city", "spot"]],
    [`SELECT address.spot.‸ ${FROM}`, ["lat"]],
    [`SELECT items[OFFSET(0)].‸ ${FROM}`, ["sku"]],
    [`SELECT item.‸ ${FROM}, UNNEST(o.items) AS item`, ["sku"]],
    [`WITH a AS (SELECT id AS k ${FROM}) SELECT ‸ FROM a`, ["k", "a"]],
    [`WITH a AS (SELECT id AS k ${FROM}) SELECT 1 ${FROM} JOIN a ON a.‸`, ["k"]],
    [`SELECT (SELECT ‸ FROM (SELECT 1 AS k)) ${FROM}`, ["k", ...COLUMNS, "o"]],
    [`SELECT amount AS paid ${FROM} ORDER BY ‸`, ["paid", ...COLUMNS, "o"]],
    [`SELECT 1 ${FROM} GROUP BY o.‸`, COLUMNS],
    [`SELECT o.‸ ${FROM} JOIN \${ref("missing")} USING (id)`, COLUMNS],
    [`SELECT v.‸ FROM \${ref("visits")} v`, ["page", "_PARTITIONTIME", "_PARTITIONDATE", "_FILE_NAME"]],
    [`config { type: "incremental" }\nSELECT id ${FROM} \${when(incremental(), \`WHERE o.‸\`)}`, COLUMNS],
    [`SELECT \${money.net("o.‸")} ${FROM}`, COLUMNS],
    [`config { type: "table", assertions: { nonNull: ["‸"] } }\nSELECT id ${FROM}`, ["id"]],
    [`WITH a AS (SELECT 1) SELECT * FROM ‸`, ["a", "orders", "sales", "report", "visits"]],
    [`SELECT * EXCEPT (‸) ${FROM}`, COLUMNS],
    [`SELECT * EXCEPT (‸ ${FROM}`, COLUMNS],
    [`SELECT o.* EXCEPT (\`order\`, no‸, id) ${FROM} CROSS JOIN (SELECT 1 AS k)`, COLUMNS],
    [`SELECT 1 FROM (SELECT 1 AS k) JOIN (SELECT 1 AS k, 2 AS n) USING (‸) WHERE TRUE`, ["k", "n"]],
    [`SELECT 1 FROM (SELECT 1 AS k) JOIN (SELECT 1 AS k, 2 AS n) USING (k, ‸`, ["k", "n"]],
    [`config { type: "view", disabled: true }\nSELECT o.‸ ${FROM}`, COLUMNS],
    [`${OPERATION}UPDATE \${ref("orders")} SET ‸`, COLUMNS],
    [`${OPERATION}UPDATE \${ref("orders")} SET id = 1, no‸ WHERE TRUE`, COLUMNS],
    [`${OPERATION}MERGE \${ref("orders")} t USING (SELECT 1 AS k) ON id = k WHEN MATCHED THEN UPDATE SET ‸`, COLUMNS],
    [`${OPERATION}MERGE \${ref("orders")} t USING (SELECT 1 AS k) ON id = k WHEN NOT MATCHED THEN INSERT (‸`, COLUMNS],
    [`${OPERATION}INSERT INTO \${ref("orders")} (‸`, COLUMNS],
    [`${OPERATION}INSERT INTO \${ref("orders")} (id, ‸) VALUES (1, 2)`, COLUMNS],
    [`SELECT\n  o.id\n  o.‸\n${FROM}`, COLUMNS],
    [`SELECT\n  id AS k\n  am‸\n${FROM}`, [...COLUMNS, "o"]],
    [`SELECT\n  SUM(id)\n  ‸\n${FROM}`, [...COLUMNS, "o"]],
    [`config { type: "view", columns: { ‸ } }\nSELECT id, note ${FROM}`, ["id", "note"]],
    [`config { type: "view", columns: { id: "Its key.", no‸ } }\nSELECT id, note ${FROM}`, ["note"]],
    ['config { type: "view", tags: ["‸"] }\nSELECT 1 AS x', ["daily"]],
    [`SELECT 'o.‸' ${FROM}`, []],
    [`SELECT 1 -- o.‸\n${FROM}`, []],
    ['SELECT * FROM ${ref("‸', ["orders", "sales", "report", "visits"]],
    ['SELECT * FROM ${ref("‸")}', ["orders", "sales", "report", "visits"]],
    ["SELECT * FROM ${resolve('or‸)}\nWHERE 1", ["orders", "sales", "report", "visits"]],
    ['SELECT * FROM ${ref("web", "‸', ["visits"]],
    ['SELECT * FROM ${ref("‸", "visits")}', ["analytics", "web"]],
    ['SELECT * FROM ${ref({ name: "‸", schema: "web" })}', ["visits"]],
    ['config { dependencies: ["sales", "‸"] }', ["orders", "sales", "report", "visits"]],
    ["SELECT ${money.‸", ["net", "RATE"]],
    ["js { const { net } = money; const m = { a: 1 }; }\nSELECT ${m.‸}", ["a"]],
    ["SELECT ${dataform.projectConfig.vars.‸}", ["floor"]],
  ])("%j", async (text, expected) => {
    expect((await labels(text)).filter((label) => !KEYWORD_OR_FUNCTION.test(label) || label === "RATE")).toEqual(
      expected,
    );
  });

  test.each([
    [`SELECT ‸ ${FROM}`, ["DATE_TRUNC", "CASE"], ["$add"]],
    [`SELECT DATE_TRUNC(DATE(note), ‸) ${FROM}`, ["MONTH", "WEEK(MONDAY)"], ["HOUR", "id"]],
    [`SELECT TIMESTAMP_DIFF(a, b, HO‸ ${FROM}`, ["HOUR"], ["id"]],
    [`SELECT EXTRACT(‸ FROM note) ${FROM}`, ["DAYOFWEEK"], ["id"]],
    [`SELECT DATE_ADD(note, INTERVAL 3 ‸) ${FROM}`, ["DAY"], ["id"]],
    [`SELECT DATE_ADD(note, INTERVAL ‸) ${FROM}`, ["id"], ["DAY"]],
    [`SELECT 1.‸ ${FROM}`, [], ["ABS", "id"]],
    [`SELECT SAFE.‸ ${FROM}`, ["PARSE_DATE"], ["CASE", "id"]],
    ['config { type: "view", ‸', ["materialized", "schema"], ["hasOutput"]],
    ['config {\n  type: "table",\n  bigquery: { part‸ }\n}', ["partitionBy"], ["schema"]],
    ['config { type: "table", rules: [{ ‸ }] }', ["reason", "owner"], ["schema"]],
    ['config { type: "‸" }', ["table", "load"], ["schema"]],
    ['config { type: "incremental", onSchemaChange: ‸ }', ['"EXTEND"'], ["schema"]],
    ["js { const top = 5; }\nSELECT ${‸}", ["top", "ref", "money", "dataform"], ["CASE"]],
  ])("%j has %j", async (text, wanted, unwanted) => {
    const all = await labels(text);
    expect([...wanted, ...unwanted].filter((label) => all.includes(label))).toEqual(wanted);
  });

  test("gives types, and inserts what can be written there", async () => {
    expect(await offered(`SELECT o.‸ ${FROM}`)).toContainEqual(
      expect.objectContaining({ label: "order", detail: "INT64", insertText: "`order`" }),
    );
    expect(await offered("SELECT 1 FROM ‸")).toContainEqual(
      expect.objectContaining({ insertText: '${ref("orders")}' }),
    );
    const [{ textEdit }] = await offered('SELECT 1 FROM ${ref("ord‸)} AS o');
    expect(textEdit.range).toEqual({ start: { line: 1, character: 21 }, end: { line: 1, character: 24 } });
  });
});

describe("hover", () => {
  const shown = async (text) => (await editor.ask("hover", DRAFT, inView(text)))?.contents.value;

  test.each([
    [`SELECT '😀', o.amo‸unt ${FROM}`, "```sql\namount FLOAT64\n```\n\nNet, in £.\n\nFrom analytics.orders.amount"],
    [`SELECT o.address.ci‸ty ${FROM}`, "```sql\ncity STRING\n```\n\nFrom analytics.orders.address.city"],
    [
      `config { type: "view", columns: { sum: "Both." } }\r\nSELECT id + amount AS s‸um ${FROM}`,
      "```sql\nsum FLOAT64\n```\n\nBoth.\n\nFrom analytics.orders.amount, analytics.orders.id",
    ],
    ["WITH a AS (SELECT 1 AS k) SELECT * FROM ‸a", "```sql\nk INT64\n```"],
    ['SELECT ${money.n‸et("1")} AS x', "Renders to:\n\n```sql\n1 * (1 - 0.2)\n```"],
    ['SELECT 1 AS x ${wh‸en(false, "")}', "Renders to nothing."],
    [
      'config { type: "incremental" }\nSELECT 1 AS x ${wh‸en(incremental(), "LIMIT 1")}',
      "Renders to nothing.\n\nIn an incremental run, to:\n\n```sql\nLIMIT 1\n```",
    ],
    [
      'config { type: "view", materi‸alized: true }\nSELECT 1 AS x',
      "Makes a materialized view.\n\nIt takes true or false.",
    ],
    ["SELECT ‸ 1 AS x", undefined],
  ])("%j", async (text, expected) => expect(await shown(text)).toBe(expected));

  test("a function's signature, and a table's columns", async () => {
    expect(await shown("SELECT UPP‸ER('a') AS x")).toMatch(/^```sql\nUPPER\(value STRING\) -> STRING\n[^]*```\n\n\w/);
    expect(await shown('SELECT * FROM ${ref("ord‸ers")}')).toMatch(
      /^\*\*analytics.orders\*\* \(table\)\n\nOne row an order.\n\n`+sql\nid INT64\namount FLOAT64 {2}-- Net, in £[^]*shop.analytics.orders/,
    );
  });

  test("users' text stays text", async () => {
    expect(await shown(`SELECT no‸te ${FROM}`)).toContain(
      String.raw`See \[here\](https\://example.com) \<img src\=x\> ` + "\\`\\`\\`",
    );
    expect(await shown('SELECT 1 AS x -- \n${"/*\\n```\\n[a](b) */"‸}')).toBe(
      "Renders to:\n\n````sql\n/*\n```\n[a](b) */\n````",
    );
  });
});

describe("going places", () => {
  const places = async (method, path, text, more?) => (await editor.ask(method, path, text, more)).map(editor.spell);
  const before = (path, word) => SHOP[path].replace(word, `${CURSOR}${word}`);

  test.each([
    ['SELECT * FROM ${ref("ord‸ers")}', "definitions/orders.sqlx:1:1 config"],
    ['js { const t = "ord" + "ers"; }\nSELECT * FROM ${r‸ef(t)}', "definitions/orders.sqlx:1:1 config"],
    ['config { dependencies: ["web.vis‸its"] }\nSELECT 1', "definitions/visits.sqlx:1:1 config"],
    [`SELECT 'é😀', o.no‸te ${FROM}`, "definitions/orders.sqlx:6:39 note"],
    [`SELECT amo‸unt AS paid ${FROM}`, "definitions/orders.sqlx:6:24 amount"],
    [`WITH a AS (SELECT * ${FROM}) SELECT MAX(‸id) AS m FROM a GROUP BY note`, "definitions/orders.sqlx:6:13 id"],
    ['SELECT ‸id FROM ${ref("sales")}', "definitions/sales.sqlx:3:8 b.id"],
    [`WITH a AS (SELECT SUM(id) AS k ${FROM})\r\nSELECT ‸k FROM a`, `${DRAFT}:2:30 k`],
    [`WITH a AS (SELECT id AS k ${FROM} GROUP BY 1)\nSELECT ‸k FROM a`, `${DRAFT}:2:25 k`],
    ["WITH a AS (SELECT 1 AS k) SELECT k FROM ‸a", `${DRAFT}:2:6 a`],
    [`SELECT 1 AS x ${FROM} \${when(true, \`WHERE o.no‸te > '\${1}'\`)}`, "definitions/orders.sqlx:6:39 note"],
    [`SELECT * EXCEPT (no‸te) ${FROM}`, "definitions/orders.sqlx:6:39 note"],
    [`SELECT ‸o.id ${FROM}`, `${DRAFT}:2:38 o`],
    ['SELECT ${mon‸ey.net("1")} AS x', "includes/money.js:1:1"],
    ['SELECT ${money.n‸et("1")} AS x', "includes/money.js:2:10 net"],
    ['js { const { RATE: r } = require("includes/money"); }\nSELECT ${‸r} AS x', "includes/money.js:1:7 RATE"],
    ["js { const top = 5; }\nSELECT ${t‸op} AS x", `${DRAFT}:2:12 top`],
    ["SELECT ${dataform.projectConfig.vars.fl‸oor} AS x", "workflow_settings.yaml:6:3 floor"],
  ])("the definition at %j", async (text, expected) => {
    expect(await places("definition", DRAFT, inView(text))).toEqual([expected]);
  });

  test.each([
    ["definitions/report.sqlx", "sales", ["definitions/sales.sqlx:1:1 config", "definitions/report.sqlx:2:26 sales"]],
    ["definitions/orders.sqlx", "config", ["definitions/orders.sqlx:1:1 config", "definitions/sales.sqlx:2:59 orders"]],
    ["definitions/sales.sqlx", "total", ["definitions/sales.sqlx:3:41 total", "definitions/report.sqlx:2:8 total"]],
    [
      "definitions/sales.sqlx",
      "amount",
      [
        "definitions/orders.sqlx:6:24 amount",
        "definitions/sales.sqlx:2:25 amount",
        "definitions/sales.sqlx:2:75 amount",
      ],
    ],
    [
      "includes/money.js",
      "net",
      ["includes/money.js:2:10 net", "definitions/sales.sqlx:3:22 net", "includes/money.js:5:20 net"],
    ],
  ])("the references in %s to %s", async (path, word, expected) => {
    const context = { includeDeclaration: true };
    expect(await places("references", path, before(path, word), { context })).toEqual(expected);
  });
});

test("the references of a column include those in a template", async () => {
  const text = `${VIEW}SELECT no‸te ${FROM} \${when(true, \`WHERE note > ''\`)}`;
  const found = await editor.ask("references", DRAFT, text, { context: { includeDeclaration: false } });
  expect(found.map(editor.spell)).toEqual([`${DRAFT}:2:8 note`, `${DRAFT}:2:60 note`]);
});

test.each([
  ["SELECT SUBSTR('a,b', LENGTH('x'), ‸", "length? INT64"],
  ["SELECT SAFE.SUBSTR(‸", "value STRING"],
  ["SELECT COALESCE(1, [2, 3], 4, (‸", "..."],
  ["SELECT 1 ${when(true, `WHERE SUBSTR(${x}, ‸`)}", "position INT64"],
  ["SELECT LENGTH('a') + ‸", undefined],
])("signature help at %j", async (text, parameter) => {
  const help = await editor.ask("signatureHelp", DRAFT, inView(text));
  const { label, parameters } = help?.signatures[help.activeSignature] ?? {};
  expect(label?.slice(...parameters[help.activeParameter].label).slice(0, parameter.length)).toBe(parameter);
});

test("the outline and the project's symbols", async () => {
  const [{ name, detail, children }] = await editor.request("textDocument/documentSymbol", "definitions/sales.sqlx");
  expect([name, detail]).toEqual(["sales", "view"]);
  expect(children.map((child) => child.name)).toEqual(["config", "big", "id", "total", "doubled"]);
  const found = async (query) => (await editor.symbols(query)).map(({ location }) => editor.spell(location));
  expect(await found("RPT")).toEqual(["definitions/report.sqlx:1:1 config"]);
  expect(await found("tota")).toEqual(["definitions/report.sqlx:2:8 total", "definitions/sales.sqlx:3:41 total"]);
});

test.each([
  [`SELECT amu‸ont ${FROM}`, `SELECT amount ${FROM}`],
  [`SELECT o.ordr‸ ${FROM}`, `SELECT o.\`order\` ${FROM}`],
  ['SELECT 1 AS x FROM ${r‸ef("ordres")}', 'SELECT 1 AS x FROM ${ref("orders")}'],
  [
    'config { type: "view", descri‸ptoin: "" }\nSELECT 1 AS x',
    'config { type: "view", description: "" }\nSELECT 1 AS x',
  ],
  ["SELECT id FROM ord‸ers", 'SELECT id FROM ${ref("orders")}'],
  ["SELECT orders.id FROM analytics.ord‸ers", 'SELECT orders.id FROM ${ref("orders")} AS orders'],
  ["SELECT page FROM `shop.web.vis‸its` v", 'SELECT page FROM ${ref("visits")} v'],
  ["WITH orders AS (SELECT 1 AS x) SELECT x FROM ord‸ers", undefined],
  [
    `SELECT ‸* EXCEPT (address, items) REPLACE (-id AS id) ${FROM}`,
    `SELECT -id AS id, amount, note, \`order\` ${FROM}`,
  ],
  [
    "SELECT\n  ‸*\nFROM (SELECT 1 AS k, 2 AS a) l JOIN (SELECT 1 AS k, 3 AS b) r USING (k)",
    "SELECT\n  k,\n  l.a,\n  r.b\nFROM (SELECT 1 AS k, 2 AS a) l JOIN (SELECT 1 AS k, 3 AS b) r USING (k)",
  ],
  ['SELECT ‸* FROM ${ref("visits")}', undefined],
])("the fix at %j", async (text, expected) => {
  const fixes = await editor.ask("codeAction", DRAFT, inView(text), { context: { diagnostics: [] } });
  expect(fixes.map(({ edit }) => editor.edited(edit)[DRAFT])).toEqual(expected ? [inView(expected)] : []);
});

describe("rename", () => {
  const [SALES, REPORT] = ["definitions/sales.sqlx", "definitions/report.sqlx"];
  const rename = (path, word, newName) =>
    editor.ask("rename", path, SHOP[path].replace(word, CURSOR + word), { newName });

  test("a column, from a reader", async () => {
    expect(editor.edited(await rename(REPORT, "total", "net"))).toEqual({
      [SALES]: SHOP[SALES].replace("total", "net"),
      [REPORT]: SHOP[REPORT].replace("total", "net"),
    });
  });

  test.each([
    ["doubled", "twice"],
    ["big", "large"],
  ])("%s, from where the file names it", async (word, name) => {
    expect(editor.edited(await rename(SALES, word, name))).toEqual({ [SALES]: SHOP[SALES].replaceAll(word, name) });
  });

  test("a model, with its file", async () => {
    const edit = await rename(REPORT, "sales", "revenue");
    expect(editor.edited(edit)).toEqual({ [REPORT]: SHOP[REPORT].replace("sales", "revenue") });
    expect(edit.documentChanges.at(-1)).toMatchObject({
      kind: "rename",
      newUri: expect.stringMatching(/definitions.revenue.sqlx$/),
    });
  });

  test("a refusal says why", async () => {
    await expect(rename(SALES, "total", "id")).rejects.toThrow(/^definitions.sales.sqlx:\d+:\d+: /);
    await expect(editor.ask("prepareRename", DRAFT, `${VIEW}SELECT UP‸PER('a') AS x`)).rejects.toThrow("Only a model");
  });
});

test("the compiled SQL is that of the unsaved text", async () => {
  await editor.type(DRAFT, `${VIEW}SELECT \${money.net("amount")} AS net ${FROM}`);
  expect((await editor.request("sqlxc/compiledSql", DRAFT)).sql).toMatch(
    /^-- analytics.draft \(view\)\nCREATE OR REPLACE VIEW [^]*amount \* \(1 - 0.2\) AS net FROM `shop.analytics.orders`/,
  );
  await editor.type(DRAFT, `${VIEW}SELECT \${`);
  expect((await editor.request("sqlxc/compiledSql", DRAFT)).sql).toBe(`-- ${DRAFT}:2:8: This \${ is never closed.\n`);
});

test("formatting keeps line ends, and says why it leaves a file alone", async () => {
  const options = { tabSize: 2, insertSpaces: true };
  await editor.type(DRAFT, "select   'é😀' as x\r\n");
  expect(await editor.request("textDocument/formatting", DRAFT, { options })).toEqual([
    {
      range: { start: { line: 0, character: 0 }, end: { line: 1, character: 0 } },
      newText: expect.stringMatching(/^SELECT(\r\n)? +'é😀' AS x\r\n$/),
    },
  ]);
  for (const text of ["select   ${", `select \${"'"} a   +   b \${"'"} as x`]) {
    await editor.type(DRAFT, text);
    expect(await editor.request("textDocument/formatting", DRAFT, { options })).toEqual([]);
    expect(editor.heard.messages.splice(0)).toEqual([expect.stringContaining("left as it is")]);
  }
});

test("every request is answered while a file is typed", async () => {
  const text = SHOP["definitions/sales.sqlx"];
  for (let typed = 0; typed <= text.length; typed += 7) {
    for (const method of ["completion", "hover", "references", "codeAction", "signatureHelp", "documentSymbol"]) {
      const asked = editor.ask(method, DRAFT, text.slice(0, typed) + CURSOR, { context: { includeDeclaration: true } });
      await expect(asked).resolves.toBeDefined();
    }
  }
});
