import { cpSync } from "node:fs";
import { join } from "node:path";
import { inSeconds, inTurns, measure, report, scratchFolder, SHARED, SQLXC } from "./measure.mjs";
import { writeProject } from "./project.mjs";

const REAL_DATA = join(SHARED, "data/online-retail");
const DAYS = 730;
const SALES = 1_000_000;

const job = (inputs, more, query) =>
  `config { type: "table", bigquery: { partitionBy: "day" }, partitionInputs: ${inputs}, ${more} }\n${query}`;

/** A synthetic daily chain: two jobs by matching day, one by a week's window, and a total over all days. */
const DAILY_CHAIN = {
  sales: 'config { type: "declaration", schema: "shop" }',
  by_product: job(
    '{ sales: "sold_at" }',
    'assertions: { nonNull: ["revenue"] }',
    'SELECT DATE(sold_at) AS day, product, SUM(price) AS revenue FROM ${ref("sales")} GROUP BY day, product',
  ),
  by_day: job(
    '{ by_product: "day" }',
    "",
    'SELECT day, SUM(revenue) AS revenue FROM ${ref("by_product")} GROUP BY day',
  ),
  by_week: job(
    '{ by_day: { column: "day", before: 6 } }',
    "",
    'SELECT @partition_start AS day, SUM(revenue) AS revenue FROM ${ref("by_day")}',
  ),
  total: 'config { type: "table" }\nSELECT SUM(revenue) AS revenue FROM ${ref("by_day")}',
};

/** Runs a project, and checks that it built as many actions as it should. */
function run(args, built, options) {
  const result = measure([SQLXC, "run", "--json", ...args], options);
  const { length } = JSON.parse(result.stdout).actions.filter(({ status }) => status === "built");
  if (built === "some" ? length === 0 : length !== built) throw new Error(`The run built ${length} actions.`);
  return result;
}

function retail() {
  let args;
  const { full, idle } = inTurns(5, {
    full: () => run((args = [`--vars=dataDir=${REAL_DATA}`, "--warehouse", join(scratchFolder(), "w.duckdb")]), "some"),
    idle: () => run(args, 0),
  });
  report("retail with nothing new, over a full run", idle.seconds / full.seconds, {
    atMost: 0.2,
    detail: inSeconds(idle, full),
  });
}

export const LATE_SALE = "INSERT shop.sales VALUES ('2023-06-01 12:00:00', 'p1', 5)";

/** The daily chain's project, with its sales stored and nothing built. */
export function dailyChain() {
  const seed = writeProject(DAILY_CHAIN);
  const sales = `CREATE TABLE shop.sales AS
    SELECT DATETIME_ADD(DATETIME '2023-01-01', INTERVAL DIV(i * ${DAYS} * 86400, ${SALES}) SECOND) AS sold_at,
      CONCAT('p', CAST(MOD(i, 200) AS STRING)) AS product, MOD(i, 97) AS price
    FROM UNNEST(GENERATE_ARRAY(0, ${SALES - 1})) AS i`;
  measure([SQLXC, "query", sales], { cwd: seed });
  return seed;
}

function lateDay() {
  const seed = dailyChain();
  let cwd;
  const { backfill, late } = inTurns(3, {
    backfill() {
      cpSync(seed, (cwd = scratchFolder()), { recursive: true });
      return run([], 4, { cwd });
    },
    late() {
      measure([SQLXC, "query", LATE_SALE], { cwd });
      return run([], 4, { cwd });
    },
  });
  report(`one late day, over a backfill of ${DAYS}`, late.seconds / backfill.seconds, {
    atMost: 0.1,
    detail: inSeconds(late, backfill),
  });
}

/** Each table reads the one at half its number. */
export function treeOfTables(size) {
  const queryOf = (index) => (index === 0 ? "SELECT 1 AS n" : `SELECT n + 1 AS n FROM \${ref("t${index >> 1}")}`);
  const tables = Array.from({ length: size }, (_, index) => [
    `t${index}`,
    `config { type: "table" }\n${queryOf(index)}`,
  ]);
  return writeProject(Object.fromEntries(tables));
}

function runTree(size) {
  const cwd = treeOfTables(size);
  return { first: run([], size, { cwd }), idle: run([], 0, { cwd }) };
}

function manyTables() {
  const [small, large] = [runTree(500), runTree(2000)];
  for (const [key, title] of Object.entries({ first: "a first run", idle: "a run with nothing new" })) {
    report(`${title}, 2,000 tables over 500`, large[key].seconds / small[key].seconds, {
      atMost: 5,
      detail: inSeconds(large[key], small[key]),
    });
  }
}

export default function skipping() {
  retail();
  lateDay();
  manyTables();
}
