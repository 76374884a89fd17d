import { expect, test } from "@jest/globals";
import { sqlFromText } from "../../compiler/base/sql.js";
import { STRING } from "../../compiler/base/types.js";
import { runQuery } from "../../compiler/commands/query.js";
import { resultPrinter } from "../../compiler/terminal/result-printer.js";
import { rowObjects } from "../../compiler/terminal/rows.js";
import { sendRows } from "../../compiler/warehouse/bigquery/rows.js";
import { scratchFolder } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";

const request = { projectFolder: scratchFolder({}), settings: { vars: {} }, engine: "local", warehouse: ":memory:" };
const textOf = (pieces) => Array.from(pieces, String).join("");

async function printed(sql, format) {
  const printer = resultPrinter(format);
  return textOf(printer.output(await runQuery(sqlFromText(sql), request, printer)));
}

const NUMBERS = "FROM UNNEST(GENERATE_ARRAY(1, 5000)) AS n";

test.each([
  `SELECT n, [STRUCT(n AS m)] AS list ${NUMBERS} ORDER BY n DESC`,
  `SELECT n ${NUMBERS} WHERE n < 0`,
  "DECLARE n INT64; SELECT 1 AS first; SELECT 'b' AS second; SET n = 1",
  "SELECT 1 AS n; CREATE TEMP TABLE t (n INT64)",
  "DECLARE n INT64; EXECUTE IMMEDIATE 'SELECT 7 AS n' INTO n; EXECUTE IMMEDIATE 'SELECT ? AS next' USING n + 1",
  "BEGIN TRANSACTION; SELECT 2 AS n; ROLLBACK",
  `BEGIN SELECT 1 AS kept; SELECT IF(n < 5000, [n], [NULL]) AS lost ${NUMBERS}; EXCEPTION WHEN ERROR THEN END`,
])("streamed JSON is that of the whole result: %s", async (sql) => {
  const whole = await runQuery(sqlFromText(sql), request);
  expect(await printed(sql, "json")).toBe(`${JSON.stringify(rowObjects(whole), null, 2)}\n`);
});

test("a table shows the first rows, and counts them all", async () => {
  const lines = (await printed(`SELECT n ${NUMBERS} ORDER BY n`, "table")).split("\n");
  expect(lines.slice(-4)).toEqual(["1000", "", "The first 1,000 rows of 5,000 rows; --csv and --json give all.", ""]);
});

test.each(ENGINES)("rows and their number reach the printer on %s", async (engine) => {
  const { open } = await projectOn(engine, {});
  const script = sqlFromText("SELECT n FROM UNNEST(GENERATE_ARRAY(1, 1002)) AS n ORDER BY n");
  const [csv, table] = [resultPrinter("csv"), resultPrinter("table")];
  const print = async (printer) => textOf(printer.output(await open((opened) => opened.executeInto(script, printer))));
  expect(await print(csv)).toBe(`n\n${Array.from({ length: 1002 }, (_, index) => `${index + 1}\n`).join("")}`);
  expect(await print(table)).toContain("1000\n\nThe first 1,000 rows of 1,002 rows");
});

test("a failure far below the rows that are shown fails the query", async () => {
  const rows = "FROM UNNEST(GENERATE_ARRAY(1, 600)) AS m, UNNEST(GENERATE_ARRAY(1, 600)) AS n";
  await expect(printed(`SELECT IF(m + n < 1200, n, ERROR('late')) ${rows}`, "table")).rejects.toThrow("late");
  await expect(printed(`SELECT IF(n < 5000, [n], [NULL]) ${NUMBERS}`, "table")).rejects.toThrow("null element");
});

test("BigQuery's pages are fetched only while they are wanted", async () => {
  let fetched = 0;
  async function* pages() {
    while (fetched < 5) yield Array(600).fill([`page ${++fetched}`]);
  }
  const [columns, printer] = [[{ name: "text", type: STRING }], resultPrinter("table")];
  await sendRows({ columns, pages: pages(), totalRows: 3000 }, printer);
  expect(fetched).toBe(2);
  expect(textOf(printer.output({ columns }))).toContain("The first 1,000 rows of 3,000 rows");
});

const LONG = { columns: [{ name: "text", type: STRING }], cells: ["a", "é", "c"].map((one) => one.repeat(2 ** 23)) };

function longOutput() {
  const printer = resultPrinter("csv");
  printer.start(LONG.columns);
  for (const cell of LONG.cells) printer.add([[cell]]);
  printer.finish(LONG.cells.length);
  return printer.output(LONG);
}

test("long output comes back whole from the temporary folder", () => {
  const output = Buffer.concat(Array.from(longOutput(), (piece) => Buffer.from(piece)));
  expect(output.equals(Buffer.from(`text\n${LONG.cells.join("\n")}\n`))).toBe(true);
});
