import { appendFileSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inSeconds, inTurns, measure, report, scratchFolder, SQLXC } from "./measure.mjs";

const EVENTS = 1_000_000;

const range = (length) => Array.from({ length }, (_, index) => index);

/** A synthetic row in the layout of Google Analytics 4's export, which leaves out what is null. */
function event(index) {
  const parameter = (key, value) => ({ key, value });
  const isPurchase = index % 10 === 0;
  return {
    event_date: "20240301",
    event_timestamp: 1_709_251_200_000_000 + index * 7919,
    event_name: isPurchase ? "purchase" : ["page_view", "scroll", "click"][index % 3],
    event_params: [
      parameter("page_location", { string_value: `https://shop.example/products/${index % 977}?ref=café` }),
      parameter("ga_session_id", { int_value: 1_700_000_000 + (index >> 4) }),
      parameter("engagement_time_msec", { int_value: index % 30_011 }),
      ...(isPurchase ? [parameter("value", { double_value: (index % 9973) / 100 })] : []),
    ],
    user_pseudo_id: `${(index * 31) % 100_003}.1709251200`,
    device: { category: index % 3 ? "mobile" : "desktop", web_info: { browser: "Firefox", hostname: "shop.example" } },
    geo: { country: ["Portugal", "Kenya", "Japan"][index % 3], city: `City ${index % 211}` },
    items: isPurchase
      ? range(2).map((item) => ({ item_id: `sku_${(index + item) % 503}`, price: 9.5, quantity: 1 }))
      : [],
  };
}

function writeEvents(path, count) {
  for (let start = 0; start < count; start += 10_000) {
    const lines = range(Math.min(10_000, count - start)).map((index) => `${JSON.stringify(event(start + index))}\n`);
    appendFileSync(path, lines.join(""));
  }
}

/** A project with one load, of all that `fill` puts in its data folder. */
function projectWith(fill) {
  const folder = scratchFolder();
  for (const part of ["definitions", "data", "fixtures/web"]) mkdirSync(join(folder, part), { recursive: true });
  writeFileSync(join(folder, "workflow_settings.yaml"), "defaultProject: bench\ndefaultDataset: bench\n");
  writeFileSync(join(folder, "definitions/loaded.sqlx"), 'config { type: "load", from: "data/*" }\n');
  fill(join(folder, "data"), folder);
  return folder;
}

function firstRun(cwd) {
  rmSync(join(cwd, ".sqlxc"), { recursive: true, force: true });
  return measure([SQLXC, "run"], { cwd });
}

function expectOutput(result, wanted) {
  if (!result.stdout.includes(wanted)) throw new Error(`The output lacks "${wanted}": ${result.stdout.slice(-500)}`);
  return result;
}

const loadOf = (folder, rows) => expectOutput(firstRun(folder), `${rows.toLocaleString("en")} rows`);

/** DuckDB's reader finds the types from a sample, and stores the rows in a file. */
function plainDuckDb(folder) {
  const [database, events] = [join(folder, "plain.duckdb"), join(folder, "data/events.jsonl")];
  rmSync(database, { force: true });
  const script = `const duckdb = require("@duckdb/node-bindings");
    duckdb.open(process.argv[1]).then(duckdb.connect).then((connection) => duckdb.query(connection, process.argv[2]));`;
  return measure(["-e", script, database, `CREATE TABLE events AS FROM read_json('${events}'); CHECKPOINT`]);
}

function jsonLines() {
  const folder = projectWith((data) => writeEvents(join(data, "events.jsonl"), EVENTS));
  const { ours, plain } = inTurns(3, { ours: () => loadOf(folder, EVENTS), plain: () => plainDuckDb(folder) });
  report(`${EVENTS.toLocaleString("en")} events from JSON Lines, over DuckDB's reader`, ours.seconds / plain.seconds, {
    atMost: 2,
    detail: inSeconds(ours, plain),
  });
}

function growth(title, size, work, { memoryAtMost = 12 } = {}) {
  const [small, large] = [work(size), work(size * 10)];
  const name = `${title}, ${(size * 10).toLocaleString("en")} over ${size.toLocaleString("en")}`;
  report(`${name}: time`, large.seconds / small.seconds, { atMost: 12, detail: inSeconds(large, small) });
  report(`${name}: memory`, large.mebibytes / small.mebibytes, {
    atMost: memoryAtMost,
    detail: `${Math.round(large.mebibytes)} MiB against ${Math.round(small.mebibytes)} MiB`,
  });
}

const WRITERS = {
  csv: (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells}\n`).join(""),
  jsonl: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
};

function manyFiles(format, count) {
  const write = (data, id) =>
    writeFileSync(join(data, `${id}.${format}`), WRITERS[format]([{ id, day: "2024-03-01" }]));
  return loadOf(
    projectWith((data) => range(count).forEach((id) => write(data, id))),
    count,
  );
}

function manyColumns(format, count) {
  const row = Object.fromEntries(range(count).map((index) => [`c${index}`, [1, 1.5, "a", "2024-03-01"][index % 4]]));
  return loadOf(
    projectWith((data) => writeFileSync(join(data, `wide.${format}`), WRITERS[format]([row, row]))),
    2,
  );
}

function query(rows, flags, lastWords) {
  const sql = `SELECT a * 1000 + b AS id, CONCAT('customer ', b) AS name
    FROM UNNEST(GENERATE_ARRAY(1, ${rows / 1000})) AS a, UNNEST(GENERATE_ARRAY(0, 999)) AS b`;
  return expectOutput(measure([SQLXC, "query", sql, ...flags], { cwd: projectWith(() => {}) }), lastWords);
}

/** One shard of thirty, first with nothing cached. */
function fixtureShards() {
  const cwd = projectWith((_, folder) => {
    const shard = (day) => join(folder, `fixtures/web/events_${20240301 + day}.jsonl`);
    writeEvents(shard(0), 5000);
    for (const day of range(30).slice(1)) copyFileSync(shard(0), shard(day));
  });
  const sql = "SELECT COUNTIF(event_name = 'purchase') AS n FROM web.events_20240315";
  const [first, again] = range(2).map(() => expectOutput(measure([SQLXC, "query", sql, "--csv"], { cwd }), "n\n500\n"));
  report("a query of one of 30 shards, over the first such", again.seconds / first.seconds, {
    atMost: 0.5,
    detail: inSeconds(again, first),
  });
}

export default function loading() {
  jsonLines();
  for (const format of Object.keys(WRITERS)) {
    growth(`one-row ${format} files`, 100, (count) => manyFiles(format, count));
    growth(`columns of ${format}`, 500, (count) => manyColumns(format, count));
  }
  const streamed = { memoryAtMost: 2 };
  growth("rows shown", 300_000, (rows) => query(rows, [], `of ${rows.toLocaleString("en")} rows`), streamed);
  growth("rows as CSV", 300_000, (rows) => query(rows, ["--csv"], `\n${rows + 999},`), streamed);
  growth("rows as JSON", 300_000, (rows) => query(rows, ["--json"], `"${rows + 999}"`), streamed);
  fixtureShards();
}
