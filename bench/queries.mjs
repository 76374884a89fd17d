import { createRequire } from "node:module";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { measure, median, report, REPOSITORY, SHARED } from "./measure.mjs";

const ROWS = 1_000_000;
const QUERY_LINE = /^(.+?) +\d+ +[\d.]+ s +[\d.]+ s +([\d.]+)x$/gm;
const ALLOWED_TO_BE_SLOW = /JavaScript|BIGNUMERIC/;

function reportWorst(title, queries, atMost) {
  const worst = queries.reduce((a, b) => (b.ratio > a.ratio ? b : a));
  report(title, worst.ratio, { atMost, detail: worst.name });
}

async function clockSeconds(query) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const startedAt = performance.now();
    await query();
    times.push((performance.now() - startedAt) / 1000);
  }
  return median(times);
}

/** The tool's JavaScript query again, as the tool counts only the CPU time of its own process. */
async function javaScriptByTheClock() {
  const urls = (numbers) =>
    `CREATE TABLE d.urls AS SELECT CONCAT('https://shop.example.com/item?utm_source=Mail&id=', CAST(n AS STRING)) AS url FROM ${numbers}`;
  const warehouse = await createRequire(import.meta.url)("..").openLocalWarehouse(":memory:");
  await warehouse.query(urls(`UNNEST(GENERATE_ARRAY(1, ${ROWS / 10})) AS n`));
  const ours = await clockSeconds(() =>
    warehouse.query(`CREATE TEMP FUNCTION tail(s STRING) RETURNS STRING LANGUAGE js AS 'return s.slice(-8);';
      SELECT MAX(tail(url)) FROM d.urls`),
  );
  await warehouse.close();
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(`CREATE SCHEMA d; ${urls(`generate_series(1, ${ROWS / 10}) AS numbers(n)`)}`);
  const plain = await clockSeconds(() => connection.run("SELECT max(right(url, 8)) FROM d.urls"));
  connection.closeSync();
  instance.closeSync();
  return ours / plain;
}

export default async function queries() {
  const { stdout } = measure([join(SHARED, "tools/query-speed.mjs"), REPOSITORY, String(ROWS)]);
  const all = Array.from(stdout.matchAll(QUERY_LINE), ([, name, ratio]) => ({ name, ratio: Number(ratio) }));
  const mean = Math.exp(all.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / all.length);
  const mayBeSlow = ({ name }) => ALLOWED_TO_BE_SLOW.test(name);
  report(`${all.length} queries over hand-written DuckDB, geometric mean`, mean, { atMost: 2 });
  reportWorst(
    "the worst query",
    all.filter((query) => !mayBeSlow(query)),
    10,
  );
  reportWorst("the worst of JavaScript and BIGNUMERIC", all.filter(mayBeSlow), 50);
  report("a JavaScript function, by the clock", await javaScriptByTheClock(), { atMost: 50 });
}
