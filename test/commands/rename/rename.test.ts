import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { findModel, openProject, planRename, withChanges } from "../../../compiler/commands/rename/index.js";
import { writeRename } from "../../../compiler/commands/rename/write.js";
import { diskFiles } from "../../../compiler/dataform/project/disk.js";
import { memoryFiles } from "../../../compiler/dataform/project/files.js";
import { scratchProject, SETTINGS, sqlxc } from "../../support/command.js";
import { project } from "../../support/project.js";

// In these files, « marks each `amount` that must become `paid`, and ⟦old|new⟧ any other edit. Nothing else may change.
const before = (text) => text.replaceAll("«", "").replace(/⟦([^|]*)\|([^⟧]*)⟧/g, "$1");
const after = (text) => text.replace(/«amount/gi, "paid").replace(/⟦([^|]*)\|([^⟧]*)⟧/g, "$2");

const view = (sql, config = "") => `config { type: "view"${config && `, ${config}`} }\n${sql}`;
const operation = (sql) => `config { type: "operations" }\n${sql}`;
const O = '${ref("orders")}';
const ORDERS = 'config { type: "table" }\nSELECT 1 AS id, 2.5 AS «amount, CURRENT_DATE() AS day';
const OTHERS = { refunds: view("SELECT 1 AS id, 1.5 AS amount"), raw: 'config { type: "declaration" }' };

const filesOf = (files, spell) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name.includes(".") ? name : `definitions/${name}.sqlx`, spell(text)]),
  );

async function rename(files, what = {}, to = "paid") {
  const opened = await openProject(
    memoryFiles({ "workflow_settings.yaml": SETTINGS, ...filesOf({ ...OTHERS, ...files }, before) }),
  );
  const renamed = { kind: "column", name: "amount", action: findModel(opened, "orders"), ...what };
  return withChanges(opened.files, await planRename(opened, renamed, to));
}

async function check(files, what?, to?) {
  const all = { orders: ORDERS, ...files };
  const changed = await rename(all, what, to);
  const expected = filesOf({ ...OTHERS, ...all }, after);
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, changed.read(path)]))).toEqual(expected);
}

describe("a column", () => {
  test.each([
    "WITH a AS (SELECT amount * 2 AS «amount FROM ${ref('refunds')}) SELECT a.«amount FROM a ORDER BY «amount",
    "SELECT id, ⟦amount|amount AS paid⟧ FROM ${ref('raw')} WHERE amount > 0",
    "SELECT ⟦paid AS amount|paid⟧ FROM ${ref('raw')}",
    "WITH a AS (SELECT id, ⟦amount|amount AS paid⟧ FROM ${ref('refunds')}) SELECT * FROM a WHERE «amount > 0",
    "SELECT 1 AS «amount UNION ALL SELECT 2 AS «amount UNION ALL SELECT amount FROM ${ref('refunds')}",
    "SELECT 1 AS `«amount`, 'amount' AS label -- the amount",
    "FROM ${ref('refunds')} |> RENAME id AS k, amount AS x |> EXTEND x + 1 AS «amount |> WHERE «amount > 0",
  ])("gets its name in %j", (sql) => check({ orders: view(sql) }));

  test.each([
    `SELECT SUM(«AMOUNT) AS amount FROM ${O} HAVING amount > 1`,
    `SELECT o.«amount AS a, r.amount FROM ${O} o JOIN \${ref("refunds")} r USING (id) WHERE o.«amount > r.amount`,
    `SELECT * EXCEPT («amount) FROM ${O}`,
    `SELECT * REPLACE (-«amount AS «amount) FROM ${O} QUALIFY RANK() OVER (ORDER BY «amount) = 1`,
    `SELECT (SELECT MAX(«amount) FROM ${O}) AS most, amount FROM \${ref("refunds")}`,
    `SELECT amount FROM \${ref("refunds")} UNION ALL SELECT «amount FROM ${O}`,
    `SELECT ARRAY_AGG(o LIMIT 1)[OFFSET(0)].«amount AS first FROM ${O} o`,
    `SELECT «amount, r.amount AS other FROM ${O} JOIN \${ref("raw")} r ON TRUE`,
    `SELECT id, «amount FROM ${O} FULL UNION ALL BY NAME SELECT 2 AS id`,
    "SELECT «amount FROM analytics.orders",
    `SELECT id FROM ${O} \${when(true, \`WHERE «amount > (SELECT MAX(amount) FROM \${ref("refunds")})\`)}`,
    `js { const amount = "«amount", label = "amount"; }\nSELECT \${amount} AS a, '\${label}' AS b FROM ${O}`,
  ])("is followed in %j", (sql) => check({ reader: view(sql) }));

  test("is followed through readers, disabled ones too, up to an alias", () =>
    check({
      a: view(`SELECT * FROM ${O}`, 'disabled: true, columns: { «amount: "The amount." }'),
      b: view('SELECT «amount FROM ${ref("a")} GROUP BY «amount'),
      c: view('SELECT «amount AS amount FROM ${ref("b")}'),
      d: view('SELECT amount FROM ${ref("c")}'),
    }));

  test("is followed through scripts, JavaScript files and includes", () =>
    check({
      script: operation(`CREATE TEMP TABLE t AS SELECT * FROM ${O};
        UPDATE ${O} SET «amount = 0 WHERE «amount IN (SELECT «amount FROM t);
        INSERT ${O} (id, «amount) SELECT id, amount FROM \${ref("refunds")};
        MERGE ${O} o USING \${ref("refunds")} r ON FALSE WHEN MATCHED THEN UPDATE SET «amount = r.amount;
        ALTER TABLE ${O} ALTER COLUMN «amount SET OPTIONS (description = 'amount')`),
      "includes/picked.json": '["id", "«amount"]',
      picked: view(`SELECT \${require("includes/picked.json").join()} FROM ${O}`),
      "includes/money.js": 'exports.net = "«amount * 0.8"; exports.refunded = "amount";',
      "definitions/more.js":
        'publish("net").query((ctx) => `SELECT ${money.net} AS net,\\n«amount FROM ${ctx.ref("orders")}`);',
      other: view('SELECT ${money.refunded} FROM ${ref("refunds")}'),
    }));

  test("is followed through config and unit tests", () =>
    check({
      orders: `config {
        type: "table",
        description: "Each amount.",
        columns: { "«amount": { description: "amount" } },
        fields: { id: "INT64", «amount: "INT64" },
        bigquery: { partitionBy: "RANGE_BUCKET(«amount, GENERATE_ARRAY(0, 9, 1))", clusterBy: ["«amount"] },
        assertions: { uniqueKey: ["«amount"], nonNull: "«amount", rowConditions: ["«amount > 0"], range: { column: "«amount", min: 0 } },
        chart: { type: "bar", by: "id", values: [{ column: "«amount", label: "amount" }], orderBy: "«amount" },
        rules: [
          { name: "a", reason: "b", owner: "c", when: "«amount < 0" },
          { name: "d", reason: "e", owner: "f", when: "amount < 0", input: "refunds" },
        ],
      }\nSELECT id, CAST(amount AS INT64) AS «amount FROM \${ref("refunds")}`,
      reader: view(`SELECT «amount FROM ${O}`),
      own: 'config { type: "test", dataset: "orders" }\ninput "refunds" { SELECT 1 AS id, 2 AS amount }\nSELECT 2 AS «amount',
      next: 'config { type: "test", dataset: "reader" }\ninput "orders" { SELECT 2 AS «amount UNION ALL SELECT 3 }\nSELECT 2 AS «amount',
    }));

  test.each([
    ['⟦|, columns: { paid: { renamedFrom: "amount" } }⟧'],
    [', columns: { id: "Its key."⟦|, paid: { renamedFrom: "amount" }⟧ }'],
    [', columns: { «amount: ⟦"Net."|{ description: "Net.", renamedFrom: "amount" }⟧ }'],
    [', fields: { «amount: { type: "FLOAT64"⟦|, renamedFrom: "amount"⟧ } }'],
  ])("tells a table that stores history: %s", (config) =>
    check({
      reader: `config { type: "incremental", uniqueKey: ["«amount"]${config} }
        SELECT «amount FROM ${O} \${when(incremental(), \`WHERE «amount > (SELECT MAX(«amount) FROM \${self()})\`)}`,
    }),
  );

  test("keeps the descriptions that a variable gives a table which stores history", async () => {
    const reader = (config) => `const columns = { id: "Its key." };
      publish("reader", { type: "incremental", ${config} }).query((ctx) => \`SELECT * FROM \${ctx.ref("orders")}\`);`;
    await check({
      "definitions/more.js": reader('⟦columns|columns: { ...columns, paid: { renamedFrom: "amount" } }⟧'),
    });
    await expect(check({ "definitions/more.js": reader("...{ columns }") })).rejects.toThrow("not written out here");
  });

  test.each([
    [O, '{ column: ["id", "«amount"]⟦|, toColumn: ["id", "amount"]⟧, to: "refunds" }'],
    ['${ref("refunds")}', '{ to: { name: "orders" }, column: "amount"⟦|, toColumn: "paid"⟧ }'],
    ['${ref("refunds")}', '{ column: "amount", to: "orders", toColumn: "«amount" }'],
    [O, '{ column: "«amount", to: "orders" }'],
  ])("is followed from %s into the relationship %s", (table, relationship) =>
    check({ reader: view(`SELECT * FROM ${table}`, `assertions: { relationship: ${relationship} }`) }),
  );

  test("is followed into a foreign key, which goes on meaning the other table's primary key", () =>
    check({
      prices: view("SELECT 2.5 AS price", 'primaryKey: ["price"]'),
      reader: view(`SELECT * FROM ${O}`, 'foreignKeys: [{ column: "«amount", to: "prices" }]'),
    }));

  test("is followed into a primary key, and so into the foreign keys that mean it", () =>
    check({
      keyed: view(`SELECT * FROM ${O}`, 'primaryKey: ["«amount"]'),
      reader: view("SELECT 2.5 AS amount", 'foreignKeys: [{ column: "amount", to: "keyed" }]'),
    }));

  test.each([['⟦"sum"|["amount", "sum"]⟧'], ['[⟦|"amount", ⟧"sum"]'], ['⟦"paid"|"amount"⟧']])(
    "of a load keeps its other headers: %s",
    (headers) =>
      check({
        orders: `config { type: "load", from: "a.csv", fields: { «amount: { type: "INT64", headers: ${headers} } } }`,
      }),
  );

  test("of a load keeps the header that the files have", () =>
    check({
      orders:
        'config { type: "load", from: "a.csv", fields: { «amount: ⟦"INT64"|{ type: "INT64", headers: "amount" }⟧ } }',
      reader: view(`SELECT «amount FROM ${O}`),
    }));

  test.each([
    [view(`SELECT id FROM ${O} JOIN \${ref("refunds")} USING (id, amount)`), "also names a column of another table"],
    [view(`SELECT id FROM ${O} JOIN \${ref("raw")} USING (amount)`), "also names a column of another table"],
    [view(`SELECT paid FROM ${O} CROSS JOIN (SELECT 1 AS paid)`), "paid is in use here"],
    [view(`SELECT paid FROM ${O} CROSS JOIN \${ref("raw")}`), "paid is in use here"],
    [view(`SELECT amount AS a FROM ${O} AS paid`), "would not mean"],
    [view(`SELECT id FROM ${O} WHERE EXISTS (SELECT 1 FROM \${ref("raw")} WHERE amount > 0)`), "columns are not known"],
    [view(`SELECT k, v FROM ${O} UNPIVOT (v FOR k IN (amount))`), "UNPIVOT turns the name"],
    [view(`SELECT TO_JSON_STRING(o) AS json FROM ${O} o`), "part of this value"],
    [view(`SELECT * FROM ${O} LEFT UNION ALL BY NAME SELECT * FROM \${ref("refunds")}`), "may lose its match"],
    [view(`SELECT 1 AS k FULL UNION ALL BY NAME SELECT * FROM ${O}, \${ref("raw")}`), "may lose its match"],
    [operation(`EXECUTE IMMEDIATE 'SELECT amount FROM ${O}'`), "cannot tell"],
    [view(`SELECT amount, FROM FROM ${O}`), "has a syntax error"],
    [view(`SELECT \${"amo" + "unt"} FROM ${O}`), "not written as a word"],
    [view(`SELECT \${["amount"].map((name) => \`'\${name}' AS k, \${name} AS v\`)} FROM ${O}`), "must stay as it is"],
  ])("is refused in %j", async (reader, cause) => {
    const place = expect.objectContaining({ file: "definitions/reader.sqlx", line: 2 });
    await expect(rename({ orders: ORDERS, reader })).rejects.toMatchObject({
      diagnostics: [{ message: expect.stringContaining(cause), place }],
    });
  });

  test.each([
    [{ orders: view('SELECT * FROM ${ref("refunds")}') }, "paid", "gets it through *"],
    [{ orders: view("SELECT 1 AS amuont") }, "paid", "orders has no column amount."],
    [{ orders: 'config { type: "declaration" }' }, "paid", "made outside this project"],
    [{ reader: view(`SELECT STRUCT(amount) AS s FROM ${O}`) }, "paid", "has a field that is named after amount"],
    [{ reader: "${" }, "paid", "until the project compiles"],
    [{}, "ID", "has a column ID already"],
    [{}, "a; DROP", "cannot be the new name"],
    [
      {
        "includes/m.js": 'exports.sum = "SUM(amount) AS total";',
        a: view(`SELECT \${m.sum} FROM ${O}`),
        b: view('SELECT ${m.sum} FROM ${ref("refunds")}'),
      },
      "paid",
      "This text also goes into b",
    ],
  ])("is refused for %j, to %s", (files, to, cause) =>
    expect(rename({ orders: ORDERS, ...files }, {}, to)).rejects.toThrow(cause),
  );
});

test("a WITH query is renamed with the alias that it implies", () =>
  check(
    {
      orders: view(
        "WITH «amount AS (SELECT 1 AS k) SELECT «amount.k AS amount FROM «amount JOIN «amount AS b USING (k)",
      ),
    },
    { kind: "cte" },
  ));

describe("a model", () => {
  const NAME = "⟦orders|sales⟧";

  test("is renamed wherever it is named", () =>
    check(
      {
        orders: view("SELECT 1 AS id", `name: "other"`),
        base: `config { type: "incremental", name: "${NAME}", assertions: { nonNull: ["id"] }⟦|, renamedFrom: "orders"⟧ }\nSELECT 1 AS id`,
        a: view(
          `SELECT 'orders' AS orders FROM \${ref("analytics", "${NAME}")}, analytics.${NAME}`,
          'tags: ["orders"]',
        ),
        b: view(
          `js { const table = "${NAME}"; }\nSELECT id FROM \${ref(table)}`,
          `dependencies: ["analytics_${NAME}_assertions_rowConditions"]`,
        ),
        c: `config { type: "test", dataset: "b" }\ninput "${NAME}" { SELECT 1 AS id }\nSELECT 1 AS id`,
      },
      { kind: "model" },
      "sales",
    ));

  test("is refused where its name is computed", async () => {
    const files = { orders: ORDERS, reader: view('SELECT id FROM ${ref("ord" + "ers")}') };
    await expect(rename(files, { kind: "model" }, "sales")).rejects.toMatchObject({
      diagnostics: [{ place: { file: "definitions/reader.sqlx", line: 2 } }],
    });
    const computed = { "definitions/all.js": 'publish("ord" + "ers").query("SELECT 1 AS id");' };
    await expect(rename(computed, { kind: "model" }, "sales")).rejects.toThrow("computed by JavaScript");
    await expect(rename({ orders: ORDERS }, { kind: "model" }, "refunds")).rejects.toThrow("called refunds already");
  });
});

test("the command shows its edits, and keeps each file as it was saved", () => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const reader = saved(view(`SELECT\n  '😀' AS face,\n  «amount\nFROM \${ref("⟦orders|sales⟧")}\n`));
  const folder = scratchProject(filesOf({ orders: ORDERS, reader }, before));
  const read = (name) => readFileSync(join(folder, `definitions/${name}.sqlx`), "utf8");
  const column = ["rename", "orders", "--column", "amount", "--to", "paid"];

  expect(sqlxc(folder, [...column, "--dry-run"]).output).toContain(
    "definitions/reader.sqlx\n    4  paid\n\n2 files would change.",
  );
  expect(read("reader")).toBe(before(reader));
  expect(sqlxc(folder, column).status).toBe(0);
  expect(JSON.parse(sqlxc(folder, ["rename", "orders", "--to", "sales", "--json"]).output)).toMatchObject({
    ok: true,
    files: [{ file: "definitions/reader.sqlx", lines: [{ text: expect.stringContaining('ref("sales")') }] }],
    moved: { from: "definitions/orders.sqlx", to: "definitions/sales.sqlx" },
  });
  expect([read("sales"), read("reader")]).toEqual([after(ORDERS), after(reader)]);
  expect(existsSync(join(folder, "definitions/orders.sqlx"))).toBe(false);
});

test("an incremental table keeps its rows when it and its column are renamed", async () => {
  const { folder, write, statuses, rows } = project({
    orders: 'config { type: "table" }\nSELECT 1 AS id, 10 AS amount',
    ledger: `config { type: "incremental", uniqueKey: ["id"] }\nSELECT id, amount FROM ${O}`,
  });
  await statuses({});
  for (const [model, what, to] of [
    ["orders", { kind: "column", name: "amount" }, "paid"],
    ["ledger", { kind: "model" }, "book"],
  ] as const) {
    const opened = await openProject(diskFiles(folder));
    writeRename(opened.files, await planRename(opened, { ...what, action: findModel(opened, model) }, to));
  }
  write({ orders: 'config { type: "table" }\nSELECT 2 AS id, 20 AS paid' });
  await statuses({});
  expect(await rows("SELECT * FROM analytics.book ORDER BY paid")).toEqual([
    ["1", "10"],
    ["2", "20"],
  ]);
});
