import { UserError } from "../../../base/diagnostic.js";
import { placeInSql, sliceSql, type Sql } from "../../../base/sql.js";
import { fullName, shortName, type TableName } from "../../../base/table-name.js";
import { INT64 } from "../../../base/types.js";
import type { Value } from "../../../base/values.js";
import { wrap } from "../../../duckdb/connection.js";
import { Lineage, sourceName } from "../../../googlesql/lineage/index.js";
import {
  subjectOf,
  type AssignEffect,
  type ChangeEffect,
  type Effect,
  type InsertEffect,
} from "../../../googlesql/statements/effect.js";
import { analyseStatement, type SimpleStatement } from "../../../googlesql/statements/statement.js";
import type * as syntax from "../../../googlesql/syntax/tree/index.js";
import type { Expression } from "../../../googlesql/typed/expression.js";
import type { Relation } from "../../../googlesql/typed/relation.js";
import { descendantsOf } from "../../../googlesql/typed/rewrite.js";
import * as changes from "../../../translate/statements/changes.js";
import { isNeverTrue } from "../../../translate/traits.js";
import type { Translation } from "../../../translate/translation.js";
import type { RowChanges } from "../../warehouse.js";
import { requiredFilterOf } from "../entries.js";
import type { LocalSession } from "../session.js";
import { storedRows } from "../stored-values.js";
import type { ViewUse } from "../views.js";
import { define } from "./define.js";
import { failure } from "./errors.js";
import { resultOf } from "./result.js";
import {
  NO_ROWS,
  notify,
  placingFailure,
  prepare,
  readRows,
  translate,
  type Cell,
  type Frame,
  type Run,
} from "./run.js";

const UTC = /^(?:(?:Etc\/)?(?:UTC|GMT)|[+-]0+(?::00)?)$/i;

function setSystemVariable(run: Run, name: string, value: Value): void {
  if (name === "@@time_zone" && !UTC.test(String(value))) {
    const message = "A default time zone other than UTC is not supported by the local engine.";
    throw new UserError({
      code: "unsupported",
      message,
      hint: "Name the zone in each call, as in DATE(t, 'Asia/Tokyo').",
    });
  }
  run.system.set(name, value);
}

async function assign(frame: Frame, { variables, query }: AssignEffect): Promise<void> {
  const [values = []] = (await readRows(frame, { query, columns: variables })).rows;
  variables.forEach((variable, index) => {
    const value = values[index] ?? null;
    const cell = frame.variables.get(variable.name);
    if (cell) cell.value = value;
    else if (variable.name.startsWith("@@")) setSystemVariable(frame.run, variable.name, value);
    else frame.variables.set(variable.name, { ...variable, value });
  });
}

async function carryOut(frame: Frame, effect: Effect, node: syntax.Node): Promise<Run["result"]> {
  const { session } = frame.run;
  switch (effect.kind) {
    case "query":
      return resultOf(frame, effect);
    case "insert":
      return { ...NO_ROWS, affectedRows: await insertRows(frame, effect) };
    case "change":
      return { ...NO_ROWS, affectedRows: await changeRows(frame, effect) };
    case "truncate": {
      const affectedRows = await session.changeRows(effect.table, async (stored) => {
        await session.keepForRollback(effect.table, "all");
        return session.run(`DELETE FROM ${stored}`);
      });
      session.countChanges(effect.table, { added: 0, changed: 0, removed: affectedRows });
      return { ...NO_ROWS, affectedRows };
    }
    case "notApplied":
      notify(frame, node.range, `${effect.construct} was not applied, as it has no meaning on the local engine.`);
      return NO_ROWS;
    case "assign":
      await assign(frame, effect);
      return frame.run.result;
    case "none":
      return NO_ROWS;
    default:
      await define(frame, effect);
      return NO_ROWS;
  }
}

function carryOutInTurn(frame: Frame, effect: Effect, node: SimpleStatement): Promise<Run["result"]> {
  const { session } = frame.run;
  const name = subjectOf(effect);
  if (!name) return carryOut(frame, effect, node);
  const asAnalysed = session.find(name);
  return session.inTurn(name, async () => {
    const current = session.find(name) === asAnalysed ? effect : await analyse(frame, node);
    return carryOut(frame, current, node);
  });
}

/** Views, copies and ALTER have a query here, but run none on BigQuery. */
function scansRows(node: SimpleStatement): boolean {
  return node.kind === "createTable" ? node.query !== undefined : node.kind !== "createView" && node.kind !== "alter";
}

/** A materialized view has rules for the views behind it. */
function viewUseOf(node: SimpleStatement): ViewUse {
  if (node.kind === "createView") return node.materialized ? "text" : "columns";
  return node.kind === "createFunction" ? "columns" : "rows";
}

function analyse(frame: Frame, node: SimpleStatement): Promise<Effect> {
  return prepare(frame, (setting) => analyseStatement(node, setting), viewUseOf(node));
}

/** Runs a statement that does one thing. It is analysed only now, as those before it may have changed its names. */
export async function perform(frame: Frame, node: SimpleStatement): Promise<void> {
  const { run } = frame;
  const effect = await analyse(frame, node);
  if ("query" in effect && effect.query && scansRows(node)) {
    const changed = effect.kind === "change" ? effect.table : undefined;
    requirePartitionFilters(run.session, { query: effect.query, source: frame.sql, changed });
  }
  run.result = await carryOutInTurn(frame, effect, node);
  if (effect.kind === "assign") return;
  const { affectedRows } = run.result;
  run.system.set("@@row_count", affectedRows === undefined ? null : BigInt(affectedRows));
  if (node.kind === "createProcedure" && node.body.kind === "block") {
    const body = sliceSql(frame.sql, node.body.range);
    run.procedureBodies.set(body.text, body);
  }
}

/** Sets a variable to a value that is at hand, with the coercion and the checks of SET. */
export function setVariable(frame: Frame, target: syntax.Identifier, held: Omit<Cell, "name">): Promise<void> {
  const { range } = target;
  const name = "$value";
  const variables = new Map(frame.variables).set(name, { ...held, name });
  const value: syntax.Name = { kind: "name", parts: [{ name, range }], range };
  return perform({ ...frame, variables }, { kind: "set", names: [target], tuple: false, value, range });
}

/** Gives the number of rows added. */
async function insertRows(frame: Frame, { table, columns, query }: InsertEffect): Promise<number> {
  const { session } = frame.run;
  const added = await session.changeRows(table, (stored) =>
    placingFailure(
      frame,
      (within) => translate(within, query),
      (rows) => session.run(wrap(rows, (sql) => `INSERT INTO ${stored} ${storedRows(sql, columns)}`)),
    ),
  );
  session.countChanges(table, { added, changed: 0, removed: 0 });
  return added;
}

/** Works out the changes, and counts the rows that they add, update or delete. */
async function stage(frame: Frame, effect: ChangeEffect, table: changes.StoredTable): Promise<RowChanges> {
  const { session } = frame.run;
  const rowNumber = effect.scan.columns.at(-1);
  const translated = (within: Frame): Translation =>
    translate(within, effect.query, ({ columns }) =>
      columns.some(({ id }) => id === rowNumber?.id) ? changes.numberedRows(table) : undefined,
    );
  await placingFailure(frame, translated, (query) =>
    session.run(wrap(query, (sql) => changes.stageChanges(storedRows(sql, changes.changeColumns(effect.columns))))),
  );
  const counts = ["all", "repeated", "added", "removed"].map((name) => ({ name, type: INT64 }));
  const [all = 0, repeated = 0, added = 0, removed = 0] = (await session.query(changes.COUNT_CHANGES, counts)).rows
    .flat()
    .map(Number);
  if (repeated > 0 && effect.matchesOnce) {
    const hint = "Keep one source row for each key, such as with QUALIFY ROW_NUMBER() OVER (PARTITION BY ...) = 1.";
    throw failure("UPDATE/MERGE must match at most one source row for each target row", hint);
  }
  return { added, changed: all - repeated - added - removed, removed };
}

/** Gives the number of rows affected, as BigQuery counts them: also those that were updated to what they were. */
export async function changeRows(frame: Frame, effect: ChangeEffect): Promise<number> {
  const { session } = frame.run;
  const storesRows = effect.columns.length > 0;
  let affected = 0;
  await session.changeRows(effect.table, async (sql) => {
    const table = { sql, columns: effect.scan.columns.slice(0, -1) };
    const staged = await stage(frame, effect, table);
    affected = staged.added + staged.changed + staged.removed;
    const idle = staged.changed > 0 ? await session.run(changes.dropIdleChanges(table)) : 0;
    const changed = affected - idle;
    session.countChanges(effect.table, { ...staged, changed: staged.changed - idle });
    if (changed > staged.added) {
      await session.keepForRollback(effect.table, "changed");
      await session.run(changes.removeChangedRows(table));
    }
    if (changed > 0 && storesRows) await session.run(changes.addChangedRows(table));
    await session.run(changes.DROP_CHANGES);
    return changed;
  });
  return affected;
}

export interface Reading {
  readonly query: Relation;
  readonly source: Sql;
  /** The table that DML changes, whose filter may stand in any of its clauses. */
  readonly changed?: TableName;
}

/**
 * Fails where a table has `require_partition_filter` and no condition depends on its partitioning column. BigQuery
 * also rejects conditions that it can't prune by, but which those are is not documented.
 */
function requirePartitionFilters(session: LocalSession, { query, source, changed }: Reading): void {
  const relations = relationsRead(query);
  const demands = relations.flatMap((scan) => {
    if (scan.kind !== "table" || (changed && fullName(changed) === fullName(scan.table))) return [];
    const column = requiredFilterOf(session.find(scan.table));
    return column ? [{ scan, column }] : [];
  });
  if (demands.length === 0 || relations.some(isEmpty)) return;
  const lineage = new Lineage(query);
  const filtered = new Set(relations.flatMap(conditionsOf).flatMap((test) => lineage.sourcesOf(test).map(sourceName)));
  const unmet = demands.find(({ scan, column }) => !filtered.has(sourceName({ table: scan.table, path: [column] })));
  if (!unmet) return;
  throw new UserError({
    code: "invalid-query",
    message: `${shortName(unmet.scan.table)} requires a filter on its partitioning column, ${unmet.column}.`,
    hint: `Add a condition on ${unmet.column} to WHERE.`,
    place: placeInSql(source, unmet.scan.range),
  });
}

/** All of a query's relations, but for those of named queries that nothing reads. */
function relationsRead(query: Relation): Relation[] {
  let { relations } = descendantsOf({ relations: [query] });
  for (;;) {
    const read = new Set(relations.flatMap((node) => (node.kind === "named" ? node.id : [])));
    const idle = relations
      .flatMap((node) => (node.kind === "with" ? node.queries : []))
      .flatMap((named) => (read.has(named.id) ? [] : named.query));
    const unread = new Set(descendantsOf({ relations: idle }).relations);
    const kept = relations.filter((node) => !unread.has(node));
    if (kept.length === relations.length) return kept;
    relations = kept;
  }
}

function conditionsOf(relation: Relation): Expression[] {
  return "condition" in relation && relation.condition ? [relation.condition] : [];
}

/** BigQuery may read nothing for LIMIT 0, or for a condition such as 1 = 0. */
function isEmpty(relation: Relation): boolean {
  if (relation.kind === "limit") return relation.count.kind === "literal" && relation.count.value === 0n;
  return relation.kind === "filter" && isNeverTrue(relation.condition);
}
