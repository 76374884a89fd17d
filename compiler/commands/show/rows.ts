// An action's build plan, turned into queries that give the rows which a run would write.

import { isError, UserError } from "../../base/diagnostic.js";
import { excerpt, joinSql, type Sql } from "../../base/sql.js";
import { quoteName, quoteTable, shortName } from "../../base/table-name.js";
import { typeSql } from "../../base/types.js";
import { effectsOf } from "../../googlesql/statements/script-effects.js";
import { parseQuery, parseScript, requireTree } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { isRecursiveQuery } from "../../googlesql/syntax/wrap-query.js";
import { findFiles } from "../../load/find-files.js";
import { hasQuery, isIncrement, withWrite, type QueryWrite, type WritePlan } from "../../lower/build-plan.js";
import { lower } from "../../lower/index.js";
import { partitionQueries, periodSql, SAMPLE_PERIOD, selectFromInput } from "../../lower/partitions.js";
import { within, type Period, type TimeRange } from "../../lower/periods.js";
import { renderPlan } from "../../lower/render.js";
import { keepColumns } from "../../lower/schema-change.js";
import { fromConfig, scriptOf, wholeTable } from "../../lower/script.js";
import { tableDefinition } from "../../lower/source.js";
import type { Action, LoadAction, OperationAction, Partitioning } from "../../model/action.js";
import { writerOf } from "../../model/audits.js";
import { declaredColumns, withoutRules } from "../../model/contract.js";
import { hasErrorTable, judgedRows, keptRows, originalOf, setAsideRows } from "../../model/quarantine.js";
import { findColumn } from "../../model/schema.js";
import { withDigests } from "../../run/new-files.js";
import type { LoadedFile, StoredTable } from "../../warehouse/warehouse.js";
import { cannotCompute, type PreviewScript, type StandIn } from "./script.js";

/** A query, and the statements that must run before it in the same script. Neither is prepared yet. */
export interface NewRows {
  readonly before: readonly Sql[];
  readonly query: Sql;
  readonly after?: readonly Sql[];
  /** The query is then that of any one partition. */
  readonly job?: Extract<QueryWrite, { kind: "replacePartitions" }>;
}

/** Far below what would take a query past BigQuery's limits on its length and complexity. */
const PARTITIONS_A_STATEMENT = 32;

/** The rows that the action would write. Undefined if no query gives them, as for a table that others fill. */
export async function newRowsOf(action: Action, script: PreviewScript, adds = false): Promise<NewRows | undefined> {
  const { graph } = script.context;
  if (action.kind === "load") return { before: [], query: await rowsOfFiles(action, script) };
  if (action.kind === "operations") return rowsOfOperation(action);
  const owner = writerOf(action, graph);
  if (owner) {
    const judging = lower(owner, { withErrorRows: true });
    if (!hasQuery(judging)) return undefined;
    return { before: judging.before, query: setAsideRows(judging.write.query) };
  }
  const plan = lower(action, { adds, graph });
  if (action.kind === "assertion") return { before: [], query: oneQuery(renderPlan(plan)) };
  if (!hasQuery(plan)) return undefined;
  const { before, write, after } = plan;
  return { before, query: oneQuery(write.query), after, job: write.kind === "replacePartitions" ? write : undefined };
}

/** Without any semicolon. Throws if the SQL is anything but one query. */
export function oneQuery(sql: Sql): Sql {
  return excerpt(sql, requireTree(parseQuery(sql)).range);
}

async function rowsOfFiles(action: LoadAction, script: PreviewScript): Promise<Sql> {
  const { warehouse, projectFolder } = script.context;
  const { source, rules = [] } = action;
  const read = { ...source, keepsOriginals: hasErrorTable(action) };
  const loaded = await warehouse.readFiles(await filesOf(action, projectFolder), read);
  if (!loaded) throw cannotCompute(action.target, `files reach ${warehouse.capabilities.title} only through a run`);
  script.readsSample ||= source.sample === true;
  const rows = fromConfig(action, `SELECT * FROM ${quoteTable(loaded.table)}`);
  if (!read.keepsOriginals) return rows;
  const originals = loaded.columns.map(({ name }) => originalOf(name)).filter((one) => findColumn(loaded.columns, one));
  return keptRows(judgedRows(rows, rules, true), rules, originals);
}

/** A load that appends takes each file's contents once, and marks its rows with their digest. */
async function filesOf({ source }: LoadAction, projectFolder: string): Promise<readonly LoadedFile[]> {
  const files = findFiles(source, projectFolder);
  if (!source.append) return files;
  const distinct = new Map<string, LoadedFile>();
  for (const { file, digest } of await withDigests(files, projectFolder)) {
    if (!distinct.has(digest)) distinct.set(digest, { ...file, digest });
  }
  return [...distinct.values()];
}

/** The statement that defines the operation's output, if no other changes it, and the statements before that one. */
function definitionIn(action: OperationAction): { sql: Sql; before: Sql[]; definition?: Statement } {
  const sql = scriptOf(action.queries);
  const statements = requireTree(parseScript(sql));
  const [change, another] = effectsOf(statements).changes.filter(
    ({ table, verb }) => verb !== "drop" && shortName(table) === shortName(action.target),
  );
  const position = change && !another ? statements.indexOf(change.statement) : -1;
  const before = statements.slice(0, Math.max(0, position)).map(({ range }) => excerpt(sql, range));
  return { sql, before, definition: statements[position] };
}

function rowsOfOperation(action: OperationAction): NewRows | undefined {
  const { sql, before, definition } = definitionIn(action);
  if (definition?.kind !== "createTable" && definition?.kind !== "createView") return undefined;
  return definition.query && !definition.columns ? { before, query: excerpt(sql, definition.query.range) } : undefined;
}

/** Adds the steps that compute an action which the warehouse lacks. */
export async function computeMissing(action: Action, script: PreviewScript): Promise<StandIn | undefined> {
  const rows = action.kind === "operations" && action.routine ? undefined : await newRowsOf(action, script);
  if (!rows) return standInWithoutQuery(action, script);
  if (await isSubstituted(action, rows, script)) {
    script.substituted.push(action);
    return undefined;
  }
  const isPlainView = action.kind === "view" && scriptOf(rows.before).text.trim() === "";
  if (!isPlainView || isRecursiveQuery(rows.query)) return storeRows(action, rows, script);
  return joinSql(["(", await script.redirect(rows.query), "\n)"]);
}

/** As in a run, a fixture stands in for a table only if the engine refuses that table's SQL. */
async function isSubstituted(action: Action, { before, query }: NewRows, script: PreviewScript): Promise<boolean> {
  if ((await script.context.warehouse.standInVersion(action.target)) === undefined) return false;
  try {
    await script.run(action, await script.prepare([...before, joinSql([query, "\n|> LIMIT 0"])], { isQuiet: true }));
    return false;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.diagnostics.filter(isError).every(({ code }) => code === "unsupported");
  }
}

async function standInWithoutQuery(action: Action, script: PreviewScript): Promise<StandIn | undefined> {
  const { warehouse } = script.context;
  const name = script.newName();
  if (action.kind === "operations" && action.routine === "function") {
    const { sql, definition } = definitionIn(action);
    if (definition?.kind === "createFunction" && definition.body.kind !== "table") {
      const head = `CREATE TEMP ${definition.aggregate ? "AGGREGATE " : ""}FUNCTION ${name}`;
      const rest = excerpt(sql, { start: definition.name.range.end, end: definition.range.end });
      script.addStep(action, await script.prepare([joinSql([fromConfig(action, head), rest])]));
      return name;
    }
  }
  const hasFixture =
    (await warehouse.standInVersion(action.target)) ?? (await warehouse.describeFunction(action.target));
  if (hasFixture) return undefined;
  if (action.kind !== "source") throw cannotCompute(action.target, "only a run can tell what it holds");
  const columns = tableDefinition(declaredColumns(action).map(withoutRules), {});
  script.addStep(action, [fromConfig(action, `CREATE TEMP TABLE ${name} ${columns}`)]);
  return script.substitute(action, name);
}

/** Adds a step that keeps the rows in a temporary table, which the action's name means from then on. */
export async function storeRows(
  action: Action,
  rows: NewRows,
  script: PreviewScript,
  range: TimeRange = {},
): Promise<string> {
  const name = script.newName();
  const statements = (await queriesOf(action, rows, script, range)).map((query, index) =>
    joinSql([fromConfig(action, index === 0 ? `CREATE TEMP TABLE ${name} AS\n` : `INSERT INTO ${name}\n`), query]),
  );
  const writing = await script.prepare([...rows.before, ...statements]);
  const quoted = script.substitute(action, name);
  script.addStep(action, [...writing, ...(await postOperations(action, rows.after ?? [], script))]);
  return quoted;
}

/** They matter only if they change the action's own rows, as readers and audits see those afterwards. */
async function postOperations(action: Action, after: readonly Sql[], script: PreviewScript): Promise<Sql[]> {
  const sql = scriptOf(after);
  const statements = requireTree(parseScript(sql));
  const last = statements.findLastIndex((statement) =>
    effectsOf([statement]).changes.some(
      ({ verb, table }) => verb === "write" && shortName(table) === shortName(action.target),
    ),
  );
  const needed = statements.slice(0, last + 1).filter(({ kind }) => kind !== "alter");
  return script.prepare(
    needed.map(({ range }) => excerpt(sql, range)),
    { isQuiet: true },
  );
}

/** Together they give all the rows. */
async function queriesOf(action: Action, rows: NewRows, script: PreviewScript, range: TimeRange): Promise<Sql[]> {
  const { job, query } = rows;
  if (!job) return [query];
  const queryFor = partitionQueries({ ...job, query });
  const periods = (await periodsOf(action, job.partitioning, script)).filter(within(range, job.partitioning.grain));
  if (periods.length === 0) return [joinSql([queryFor(SAMPLE_PERIOD), "\n|> LIMIT 0"])];
  if (isRecursiveQuery(query)) return periods.map(queryFor);
  const batches: Sql[] = [];
  for (let first = 0; first < periods.length; first += PARTITIONS_A_STATEMENT) {
    const batch = periods.slice(first, first + PARTITIONS_A_STATEMENT);
    batches.push(joinSql(batch.flatMap((period) => ["\nUNION ALL\n", "(", queryFor(period), "\n)"]).slice(1)));
  }
  return batches;
}

/** As in a run, a job has each partition whose window holds rows, from its inputs' first rows to their last. */
async function periodsOf(action: Action, { inputs, grain }: Partitioning, script: PreviewScript): Promise<Period[]> {
  const lists = inputs.map((input, index) => selectFromInput(`DISTINCT ${index}, ${periodSql(input, grain)}`, input));
  const { rows } = await script.run(action, await script.prepare([fromConfig(action, lists.join("\nUNION ALL\n"))]));
  const filled = rows.flatMap(([index, period]) => (period === null ? [] : { index, period: Number(period) }));
  const first = filled.reduce((least, { period }) => Math.min(least, period), Infinity);
  const last = filled.reduce((most, { period }) => Math.max(most, period), -Infinity);
  const periods = new Set<Period>();
  for (const { index, period } of filled) {
    const { before = 0, after = 0 } = inputs[Number(index)] ?? {};
    for (let one = Math.max(period - after, first); one <= Math.min(period + before, last); one++) periods.add(one);
  }
  return [...periods].sort((a, b) => a - b);
}

/** Adds a step that runs the action's next write on a copy of its stored rows, which its name means from then on. */
export async function addToCopy(action: Action, stored: StoredTable, script: PreviewScript): Promise<string> {
  const plan: WritePlan = lower(action, { adds: true });
  if (!isIncrement(plan)) throw new Error(`${shortName(action.target)} does not grow by its query.`);
  const probe = joinSql([oneQuery(plan.write.query), "\n|> LIMIT 0"]);
  const { columns } = await script.run(action, await script.prepare([...plan.before, probe], { isQuiet: true }));
  const added = columns.filter(({ name }) => !findColumn(stored.columns, name));
  const list = ["*", ...added.map(({ name, type }) => `CAST(NULL AS ${typeSql(type)}) AS ${quoteName(name)}`)];
  const name = script.newName();
  const copy = `CREATE TEMP TABLE ${name} AS SELECT ${list.join(", ")} FROM ${wholeTable(action.target, plan.write.storage)}`;
  script.addStep(action, [fromConfig(action, copy)]);
  const quoted = script.substitute(action, name);
  const writing = renderPlan({ ...withWrite(plan, { change: keepColumns(columns) }), after: [] });
  script.addStep(action, [...(await script.prepare([writing])), ...(await postOperations(action, plan.after, script))]);
  return quoted;
}
