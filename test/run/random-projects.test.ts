import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { sqlFromText } from "../../compiler/base/sql.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { decideAll } from "../../compiler/run/dry-run/index.js";
import { runPlan } from "../../compiler/run/index.js";
import { invalidate } from "../../compiler/run/invalidate.js";
import { planRun } from "../../compiler/run/plan.js";
import { isFailure } from "../../compiler/run/result.js";
import { LocalWarehouse } from "../../compiler/warehouse/local/index.js";
import { SETTINGS } from "../support/command.js";

// Every table has the columns day and n. Table 0 is a source, and each other reads one or two before it, and may call
// a stored function. The oracle is a build from nothing, in which every read is a ref. A keyless log reads one of the
// tables; since its rows depend on its history, its oracle is a model of the batches that it was given.

const PROJECTS = Number(process.env.SQLXC_RANDOM_PROJECTS ?? 4);
const ROUNDS = 5;
const SIZE = 4;
/** A query that meets this number can fail, and so can an audit. */
const POISON = 1000;

const upTo = (max) => fc.integer({ min: 0, max });
const day = upTo(4).map((offset) => `2024-01-0${offset + 1}`);
const anyTable = fc.integer({ min: 1, max: SIZE });

const definition = fc.record({
  kind: fc.constantFrom("table", "view", "view", "job", "job", "window"),
  first: upTo(SIZE),
  whole: fc.option(upTo(SIZE), { freq: 2 }),
  added: upTo(2),
  fails: fc.constantFrom("never", "query", "audit", "audit"),
  hasMoreColumns: fc.boolean(),
  callsFunction: fc.boolean(),
  omitsRef: fc.boolean(),
});

const logDefinition = fc.record({ input: upTo(SIZE), alias: fc.constantFrom("a", "b"), omitsRef: fc.boolean() });

const change = fc.oneof(
  { weight: 3, arbitrary: fc.record({ insert: day, n: fc.constantFrom(1, 2, 3, POISON) }) },
  fc.record({
    remove: fc.oneof(
      day.map((date) => `day = '${date}'`),
      fc.constant(`n = ${POISON}`),
    ),
  }),
  fc.record({ edit: anyTable, to: definition }),
  fc.record({ spoil: anyTable, how: fc.constantFrom("drop", "insert") }),
  fc.record({ invalidate: anyTable, from: day }),
  fc.record({ partly: anyTable, until: day }),
  { weight: 2, arbitrary: fc.record({ select: anyTable, includeDeps: fc.boolean() }) },
  fc.record({ fee: upTo(2) }),
  fc.record({ log: logDefinition }),
  fc.record({ rerunLog: fc.constantFrom("invalidate", "force", "appendAgain") }),
);

const nameOf = (name, omitsRef) => (omitsRef ? `analytics.${name}` : `\${ref("${name}")}`);

function fileOf({ kind, first, whole, added, fails, hasMoreColumns, callsFunction, omitsRef }, position) {
  const [input, other] = [first, whole ?? 0].map((choice) => `t${choice % position}`);
  const isJob = kind === "job" || kind === "window";
  // Only a ref is cut to a job's window.
  const tableAt = (name) => nameOf(name, omitsRef && !(isJob && name === input));
  const extra = whole === null ? "0" : `(SELECT COUNT(*) FROM ${tableAt(other)})`;
  const value = fails === "query" && kind !== "view" ? `IF(n >= ${POISON}, ERROR('poison'), n)` : "n";
  const window = kind === "window" ? '{ column: "day", before: 1, after: 1 }' : '"day"';
  const config = [
    `name: "t${position}", type: "${isJob ? "table" : kind}"`,
    ...(isJob ? [`bigquery: { partitionBy: "day" }, partitionInputs: { ${input}: ${window} }`] : []),
    ...(fails === "audit" ? [`assertions: { rowConditions: ["n < ${POISON}"] }`] : []),
  ];
  const constant = callsFunction ? `${nameOf("with_fee", omitsRef)}(${added})` : added;
  const columns = `SUM(${value}) + ${extra} + ${constant} AS n${hasMoreColumns ? ", 1 AS more" : ""}`;
  const from = tableAt(input);
  return kind === "window"
    ? `config { ${config} }\nSELECT @partition_start AS day, ${columns} FROM ${from}`
    : `config { ${config} }\nSELECT day, ${columns} FROM ${from} GROUP BY day`;
}

/** The files are named against the order of the run, so that only the reads can put them right. */
function graphOf({ definitions, fee, log }) {
  const files = definitions.map((one, index) => [`definitions/${SIZE - index}.sqlx`, fileOf(one, index + 1)]);
  const { graph, diagnostics } = compileProject(
    memoryFiles({
      "workflow_settings.yaml": SETTINGS,
      "definitions/0.sqlx": `config { name: "log", type: "incremental" }
        SELECT ${log.alias}.day, ${log.alias}.n FROM ${nameOf(`t${log.input}`, log.omitsRef)} AS ${log.alias}`,
      ...Object.fromEntries(files),
      "definitions/t0.sqlx": 'config { type: "declaration", schema: "analytics" }',
      "definitions/with_fee.sqlx": `config { type: "operations", hasOutput: true }
        CREATE OR REPLACE FUNCTION \${self()}(n INT64) AS (n + ${fee})`,
    }),
  );
  expect(diagnostics).toEqual([]);
  return graph;
}

const execute = async (warehouse, sql) => (await warehouse.execute(sqlFromText(sql))).rows;
const planOf = (graph, warehouse, options = {}) => planRun(graph, warehouse, { projectFolder: ".", ...options });
const run = async (graph, warehouse, options?) =>
  (await runPlan(await planOf(graph, warehouse, options), warehouse, {})).actions;

async function withSource(statements, work) {
  const warehouse = await LocalWarehouse.open({ path: ":memory:", defaultProject: "shop" });
  try {
    await execute(warehouse, statements.join(";"));
    return await work(warehouse);
  } finally {
    await warehouse.close();
  }
}

const rowsOf = (warehouse, name, list = "*") =>
  execute(warehouse, `SELECT ${list} FROM analytics.${name} ORDER BY day, n`);
const isRed = (name, results) =>
  results.some((one) => [one.action.target, one.action.parent].some((table) => table?.name === name) && isFailure(one));

/** The rows of each table that the run left up to date, and "red" for the others. */
async function contentsAfter(results, warehouse) {
  const contents = {};
  for (const { action } of results.filter((result) => result.action.kind !== "assertion")) {
    const { name } = action.target;
    if (isRed(name, results)) contents[name] = "red";
    else contents[name] = /^t\d$/.test(name) ? await rowsOf(warehouse, name) : "green";
  }
  return contents;
}

function freshContents({ definitions, fee, log, statements }) {
  const withRef = (one) => ({ ...one, omitsRef: false });
  const graph = graphOf({ definitions: definitions.map(withRef), fee, log: withRef(log) });
  return withSource(statements, async (empty) => contentsAfter(await run(graph, empty), empty));
}

/** Runs the project, and holds the log to its model: a batch is appended whole, unless it repeats the last or holds the whole log. */
async function runWorld(world, options = {}) {
  const { warehouse, log, logged } = world;
  const results = await run(graphOf(world), warehouse, options);
  const result = results.find(({ action }) => action.target.name === "log");
  if (!result || isFailure(result)) return results;
  const textsOf = async (name) => (await rowsOf(warehouse, name, "day, n")).map(String).sort();
  const [batch, rows] = [await textsOf(`t${log.input}`), await textsOf("log")];
  const [withheld, appended] = [logged.rows, [...logged.rows, ...batch].sort()];
  const repeats = String(batch) === String(logged.batch);
  // After an edit or an empty batch, rows that the log has already may be taken for old or for new.
  const isUnclear = repeats ? logged.wasEmpty : log !== logged.by && batch.every((row) => withheld.includes(row));
  const copiesIn = (list, row) => list.filter((one) => one === row).length;
  const outgrows =
    batch.length > withheld.length && withheld.every((row) => copiesIn(batch, row) >= copiesIn(withheld, row));
  if (options.appendAgain) expect(rows).toEqual(appended);
  else if (outgrows) expect(rows).toEqual(batch);
  else if (isUnclear) expect([withheld, appended]).toContainEqual(rows);
  else expect(rows).toEqual(repeats ? withheld : appended);
  const wasEmpty = batch.length === 0;
  world.logged = { rows, by: log, batch: wasEmpty ? logged.batch : batch, wasEmpty };
  return results;
}

/** With its ancestors, a selection gives what a full run would. Without, it still takes no row that fails an audit. */
async function runSelection({ select, includeDeps }, world) {
  const { warehouse, definitions } = world;
  const name = `t${select}`;
  const results = await runWorld(world, { actions: [name], includeDeps });
  if (includeDeps) expect(await freshContents(world)).toMatchObject(await contentsAfter(results, warehouse));
  const input = definitions[select - 1].first % select;
  const { kind, fails } = definitions[input - 1] ?? {};
  const stored = await warehouse.describe({ dataset: "analytics", name: `t${input}` });
  if (kind !== "view" || fails !== "audit" || stored?.kind !== "view" || isRed(name, results)) return;
  expect(await execute(warehouse, `SELECT n FROM analytics.t${input} WHERE n >= ${POISON}`)).toEqual([]);
}

async function apply(step, world) {
  const { warehouse, definitions, statements } = world;
  const graph = graphOf(world);
  const name = `t${step.spoil ?? step.invalidate ?? step.partly}`;
  const isJob = graph.actions.some((action) => action.target.name === name && action.partitioning);
  if (step.edit) definitions[step.edit - 1] = step.to;
  else if ("fee" in step || "log" in step) Object.assign(world, step);
  else if (step.invalidate) await invalidate(graph, warehouse, { actions: [name], ...(isJob && { from: step.from }) });
  else if (step.partly) await runWorld(world, { actions: [name], ...(isJob && { to: step.until }) });
  else if (step.select) await runSelection(step, world);
  else if (step.rerunLog === "invalidate") await invalidate(graph, warehouse, { actions: ["log"] });
  else if (step.rerunLog) await runWorld(world, { actions: ["log"], includeDeps: true, [step.rerunLog]: true });
  else if (step.spoil) {
    const stored = await warehouse.describe({ dataset: "analytics", name });
    const [drop, insert] = [
      `DROP ${stored?.kind} analytics.${name}`,
      `INSERT analytics.${name} (day, n) VALUES ('2023-01-01', 5)`,
    ];
    if (stored) await execute(warehouse, step.how === "insert" && stored.kind === "table" ? insert : drop);
  } else {
    statements.push(
      step.insert
        ? `INSERT analytics.t0 VALUES ('${step.insert}', ${step.n})`
        : `DELETE analytics.t0 WHERE ${step.remove}`,
    );
    await execute(warehouse, statements.at(-1));
  }
}

function expectAsPredicted(results, predictions) {
  const byName = new Map([...predictions].map(([{ target }, prediction]) => [target.name, prediction]));
  for (const { action, status, partitions } of results.filter((result) => !isFailure(result))) {
    const { outlook, partitions: foreseen } = byName.get(action.target.name);
    if (outlook !== "maybe")
      expect([action.target.name, status === "unchanged"]).toEqual([action.target.name, outlook === "skip"]);
    // A window's partitions also go when the last rows beyond them do, which no plan can know.
    const mayShrink = action.partitioning?.inputs.some(({ before }) => before > 0);
    if (foreseen && !mayShrink) expect(foreseen).toEqual(expect.arrayContaining(partitions ?? []));
  }
}

test(
  "after any history, a run does as planned and leaves what a build from nothing would",
  async () => {
    const history = fc.array(fc.array(change, { maxLength: 4 }), { minLength: ROUNDS, maxLength: ROUNDS });
    const project = fc.array(definition, { minLength: SIZE, maxLength: SIZE });
    const property = fc.asyncProperty(project, logDefinition, history, (first, log, rounds) => {
      const statements = [
        "CREATE TABLE analytics.t0 AS SELECT DATE '2024-01-01' + n AS day, n FROM UNNEST([1, 3]) AS n",
      ];
      return withSource(statements, async (warehouse) => {
        const world = { warehouse, statements, definitions: [...first], fee: 0, log, logged: { rows: [] } };
        for (const steps of rounds) {
          for (const step of steps) await apply(step, world);
          const predictions = await decideAll(await planOf(graphOf(world), warehouse), warehouse);
          const results = await runWorld(world);
          expect(await contentsAfter(results, warehouse)).toEqual(await freshContents(world));
          expectAsPredicted(results, predictions);
          expect((await runWorld(world)).filter(({ status }) => status === "built")).toEqual([]);
          if (!isRed("log", results)) await runWorld(world, { actions: ["log"], force: true });
        }
      });
    });
    await fc.assert(property, { numRuns: PROJECTS, endOnFailure: true });
  },
  PROJECTS * 30_000,
);
