import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "../../../compiler/index.js";
import { rollBackIn } from "../rollback.js";
import { JOB_FAULTS, REQUEST_FAULTS, StandIn } from "./stand-in.js";

const audited = (config) =>
  `config { type: "incremental", assertions: { uniqueKey: ["n"] }, ${config} }\nSELECT n FROM \${ref("batch")}`;
const snapshot = (key, config) =>
  `config { type: "snapshot", uniqueKey: "${key}", checkColumns: "all", ${config} }\nSELECT n AS ${key} FROM \${ref("batch")}`;

const PROJECT = {
  "workflow_settings.yaml":
    "defaultProject: shop\ndefaultDataset: d\ndefaultAssertionDataset: checks\ndefaultLocation: europe-west2\n",
  "definitions/batch.sqlx": 'config { type: "load", from: "batch.csv" }',
  // Both append whatever they are given, so a statement that ran twice would show.
  "definitions/plain.sqlx": 'config { type: "incremental" }\nSELECT n FROM ${ref("batch")}',
  "definitions/audited.sqlx": audited('name: "former"'),
  "definitions/past.sqlx": snapshot("n", ""),
  "definitions/bad.sqlx":
    'config { type: "table", assertions: { rowConditions: ["n < 4"] } }\nSELECT n FROM ${ref("batch")}',
};
/** The run under test also renames a table and a column. */
const RENAMED = {
  "definitions/audited.sqlx": audited('renamedFrom: "former"'),
  "definitions/past.sqlx": snapshot("id", 'columns: { id: { renamedFrom: "n" } }'),
};
const OLD = { batch: "1,2", past: "1,2", plain: "1,2", audited: "1,2", bad: "1,2" };
const NEW = { batch: "3,4", past: "1,2,3,4", plain: "1,2,3,4", audited: "1,2,3,4", bad: "1,2" };
export const ALL_BUILT = ["audited", "batch", "past", "plain"];

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** The table under whichever name it has just now. */
function entryOf(catalog, name) {
  const [own, former] = [name, "former"].map((one) => catalog.entry({ project: "shop", dataset: "d", name: one }));
  return name === "audited" ? (own ?? former) : own;
}

async function contents({ catalog }) {
  const lists = Object.keys(OLD).map((name) => {
    const { table, columns } = entryOf(catalog, name);
    return `(SELECT STRING_AGG(CAST(${columns[0].name} AS STRING) ORDER BY ${columns[0].name}) FROM shop.d.${table.name})`;
  });
  const { rows } = await catalog.sql(`SELECT ${lists.join(", ")}`);
  return Object.keys(OLD).map((name, index) => [name, rows[0][index]]);
}

/** Lends `work` a stand-in on which the project is built, and a way to run it on new data. */
async function withNewData(folder, work) {
  const standIn = await StandIn.start();
  const runOnce = () => run(folder, { engine: "bigquery", emulatorHost: standIn.host, concurrency: 1 });
  try {
    write(folder, { ...PROJECT, "batch.csv": "n\n1\n2\n" });
    await runOnce();
    write(folder, { ...RENAMED, "batch.csv": "n\n3\n4\n\n" });
    standIn.requests = [];
    return await work(standIn, runOnce);
  } finally {
    await standIn.stop();
  }
}

/**
 * Runs a small project on new data, `runs` times at once, with the faults that `faultFor(request, number)` names. Gives
 * the requests, and what went wrong: a table that was ever neither old nor new, or that did not end as the reports say.
 */
export function runWithFaults(folder, faultFor, { runs = 1 } = {}) {
  return withNewData(folder, async (standIn, runOnce) => {
    const problems = [];
    standIn.faultFor = faultFor;
    standIn.afterJob = async () => {
      for (const [name, rows] of await contents(standIn)) {
        if (rows !== OLD[name] && rows !== NEW[name]) problems.push(`${name} was seen to hold ${rows}`);
      }
    };
    const actions = (await Promise.all(Array.from({ length: runs }, runOnce))).flatMap((report) => report.actions);
    const built = actions.filter(({ status }) => status === "built").map(({ name }) => name.split(".")[1]);
    for (const [name, rows] of await standIn.inTurn(() => contents(standIn))) {
      if (rows !== (built.includes(name) ? NEW : OLD)[name]) problems.push(`${name} ended with ${rows}`);
      if (standIn.catalog.resource(entryOf(standIn.catalog, name).table).expirationTime)
        problems.push(`${name} expires`);
    }
    const locks = standIn.catalog.entries().filter(({ table }) => table.name.startsWith("sqlxc_lock"));
    if (locks.length > 0) problems.push("a lock was left");
    if (new Set(built).size < built.length) problems.push(`one of ${built} was built twice`);
    if (built.includes("bad")) problems.push("bad was published");
    return { requests: standIn.requests, built, problems: [...problems, ...standIn.bugs] };
  });
}

/** A kill after a request that changes nothing is the same as one before it. */
export const mayChange = ({ method }) => method !== "GET";

/** Kills that run after the request that `isLast` picks, starts `runs` more at once, and gives what is then wrong. */
export function runKilledAfter(folder, isLast, { runs = 1 } = {}) {
  return withNewData(folder, async (standIn, runOnce) => {
    const wasKilled = await standIn.killingAfter(isLast, runOnce);
    if (!wasKilled) return ["the run ended by itself"];
    await Promise.all(Array.from({ length: runs }, runOnce));
    const wrong = (await contents(standIn)).filter(([name, rows]) => rows !== NEW[name]);
    return [...wrong.map(([name, rows]) => `${name} ended with ${rows}`), ...standIn.bugs];
  });
}

/**
 * Rolls back a table that appends, with the faults that `faultFor` names, or killed after the request that `killAfter`
 * picks. The table must always be old or new, and the next run must leave it with each row once.
 */
export function rollBackWithFaults(folder, { faultFor, killAfter }) {
  return withNewData(folder, async (standIn, runOnce) => {
    const problems = [];
    const rowsNow = async () => Object.fromEntries(await contents(standIn)).plain;
    const rollBack = () => rollBackIn(folder, "plain", { engine: "bigquery", emulatorHost: standIn.host });
    await runOnce();
    Object.assign(standIn, { requests: [], faultFor });
    standIn.afterJob = async () => {
      const rows = await rowsNow();
      if (rows !== OLD.plain && rows !== NEW.plain) problems.push(`plain was seen to hold ${rows}`);
    };
    if (!killAfter) await rollBack();
    else if (!(await standIn.killingAfter(killAfter, rollBack))) problems.push("the rollback ended by itself");
    const requests = [...standIn.requests];
    if (!killAfter && (await rowsNow()) !== OLD.plain) problems.push("plain was not rolled back");
    standIn.faultFor = undefined;
    await runOnce();
    if ((await rowsNow()) !== NEW.plain) problems.push(`plain ended with ${await rowsNow()}`);
    return { requests, problems: [...problems, ...standIn.bugs] };
  });
}

export const isJob = ({ method, path }) => method === "POST" && path.endsWith("/jobs");

/** The faults after which a run must end as if there had been none. */
export const PASSING_FAULTS = [...REQUEST_FAULTS, ...JOB_FAULTS].filter((fault) => fault !== "failed job");

/** Each request meets one of the faults, in turn, when it is first sent. */
export function onFirstSend(faults) {
  const seen = new Set();
  let turn = 0;
  return (request) => {
    const key = JSON.stringify([request.method, request.path, request.query, request.body]);
    if (seen.delete(key)) return undefined;
    seen.add(key);
    return faults[turn++ % faults.length];
  };
}
