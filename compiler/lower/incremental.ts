// An incremental table is made anew by its first run. Each later run computes new rows, changes the table's columns if
// its schema policy says so, and then appends the rows or merges them. To restate a range is to merge
// in what the first run's query gives for it, and to delete the rest of the range in the same statement.
import { joinSql, type Sql } from "../base/sql.js";
import { quoteName, quoteString, quoteTable, shortName } from "../base/table-name.js";
import { INT64, typeSql, type Field } from "../base/types.js";
import { tableNameOf } from "../googlesql/statements/names.js";
import { nameOfToken } from "../googlesql/syntax/index.js";
import { tokenize, type Token } from "../googlesql/syntax/lexer.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import type { Action, IncrementalAction, Storage } from "../model/action.js";
import { diffColumns } from "../model/schema-diff.js";
import { findColumn } from "../model/schema.js";
import {
  withWrite,
  type Append,
  type IncrementPlan,
  type IncrementWrite,
  type Merge,
  type UniqueKey,
  type WritePlan,
} from "./build-plan.js";
import type { LowerOptions } from "./index.js";
import { rangeCondition, timeColumnOf, type TimeRange } from "./periods.js";
import type { Statements } from "./render.js";
import { convertColumns, keepColumns, needsRewrite } from "./schema-change.js";
import { columnIn, columnToFilter, everyPartition, fromConfig, fromKeys, NEW_ROWS, wholeTable } from "./script.js";
import { assertNone, keyCheck, keyColumns, lowerTable, storageClauses } from "./table.js";

// Dataform's names, which users' incrementalPredicates mention.
export const DESTINATION = "DATAFORM_DEST";
export const SOURCE = "DATAFORM_SOURCE";
const ROW = "sqlxc_row";
const INGESTION_TIMES = ["_partitiontime", "_partitiondate"];
/** Stands for the table's columns until they are known, where only the shape of the SQL matters. */
export const SAMPLE_COLUMNS: readonly Field[] = [{ name: "any_column", type: INT64 }];

export function lowerIncremental(action: IncrementalAction, options: LowerOptions): WritePlan {
  if (options.adds && options.restates) return lowerRestatement(action, options.restates, options);
  if (options.adds) return lowerIncrement(action, options);
  return withWrite(lowerTable(action, options), { key: keyOf(action, options) });
}

/** A later run. Before it can be run, its write must be given the `change` that the stored columns call for. */
function lowerIncrement(action: IncrementalAction, options: LowerOptions): IncrementPlan {
  const { target: table, storage, incrementalBody, where, updatePartitionFilter, incrementalPredicates } = action;
  const judged = options.withErrorRows ? (action.errors?.judgedIncrement ?? action.errors?.judged) : undefined;
  const given = judged ?? incrementalBody.query;
  const query = where?.text.trim() ? filtered(given, where, action) : given;
  const rows = { table, storage, query, change: keepColumns(SAMPLE_COLUMNS) };
  const on = action.strategy === "INSERT_OVERWRITE" ? "partition" : keyOf(action, options);
  const deletion = { deletesWhere: action.deleteMissingWhere, mayDeleteAll: options.mayLoseRows };
  const narrowing = { updatePartitionFilter, predicates: incrementalPredicates, readsWholeTable: options.readsAreFree };
  return {
    action,
    before: incrementalBody.preOperations,
    write: on ? { kind: "merge", ...rows, on, ...narrowing, ...deletion } : { kind: "append", ...rows },
    after: incrementalBody.postOperations,
    schemaPolicy: action,
  };
}

function lowerRestatement(action: IncrementalAction, range: TimeRange, options: LowerOptions): IncrementPlan {
  const { target: table, storage, body, incrementalBody } = action;
  const time = timeColumnOf(storage);
  if (!time) throw new Error(`${shortName(table)} is not partitioned by time.`);
  const inRange = rangeCondition(range, time);
  const judged = options.withErrorRows ? action.errors?.judged : undefined;
  const query = filtered(judged ?? body.query, fromConfig(action, inRange), action);
  const rows = { table, storage, query, change: keepColumns(SAMPLE_COLUMNS) };
  // A key that has moved into the range takes its stored row along, or the table would have it twice.
  const replacing = { on: keyOf(action, options), predicates: [], deletesWhere: inRange, mayDeleteAll: true };
  return {
    action,
    before: body.preOperations,
    write: { kind: "merge", ...rows, ...replacing },
    // Those of a first run may well fail on a table that has had them.
    after: incrementalBody.postOperations,
    schemaPolicy: action,
  };
}

function keyOf({ strategy, uniqueKey }: IncrementalAction, { showsValues }: LowerOptions): UniqueKey | undefined {
  return strategy !== "INSERT_OVERWRITE" && uniqueKey.length > 0 ? { columns: uniqueKey, showsValues } : undefined;
}

export function filtered(query: Sql, condition: Sql | string, action: Action): Sql {
  return wrapQuery(fromConfig(action, "SELECT * FROM (\n"), query, "\n) AS subquery\nWHERE ", condition);
}

/** The same plan, with a query that keeps its columns and gives no row. */
export function withNoNewRows(plan: IncrementPlan): IncrementPlan {
  return withWrite(plan, { query: filtered(plan.write.query, "FALSE", plan.action) });
}

export function incrementStatements(write: Append | Merge, action: Action): Statements {
  if (write.kind === "append" && write.heldIn) {
    const insert = fromConfig(action, `INSERT INTO ${quoteTable(write.table)} (${columnList(write.change.queried)})\n`);
    return { first: [], store: { statement: joinSql([insert, write.query]), reads: write.heldIn } };
  }
  // On BigQuery, even DML of no rows scans the table and marks it as changed.
  const store = (rows: string, checks: readonly string[] = []): Sql => {
    const statements = [...checks, storeStatement(write, rows)].join(";\n");
    const key =
      write.kind === "merge" && write.updatePartitionFilter ? "updatePartitionFilter" : "incrementalPredicates";
    const filters =
      write.kind === "merge" ? storedRowFilters(write).join(write.on === "partition" ? " AND " : "\n  AND ") : "";
    const deletable = deletableRows(write);
    const hasWork = [rows, ...(deletable ? [deletable] : [])].map((from) => `EXISTS (SELECT 1 FROM ${from})`);
    const deleteMissingWhere = (write.kind === "merge" && write.deletesWhere) || "";
    return fromKeys(action, `IF ${hasWork.join(" OR ")} THEN\n${statements};\nEND IF`, {
      [key]: filters,
      deleteMissingWhere,
    });
  };
  return {
    first: [
      joinSql([fromConfig(action, `CREATE TEMP TABLE ${NEW_ROWS} AS\n`), newRowsAsStored(write, action)]),
      ...alterColumns(write).map((statement) => fromConfig(action, statement)),
    ],
    store: {
      statement: store(NEW_ROWS, [...emptinessChecks(write), ...keyChecks(write), ...filterChecks(write)]),
      reads: tableNameOf([NEW_ROWS]),
      temporary: { query: `SELECT * FROM ${NEW_ROWS}`, storeFrom: store },
    },
    last: [fromConfig(action, `DROP TABLE ${NEW_ROWS}`)],
  };
}

/** The new rows, with each struct as the table has it. Storing them as they are would match its fields by position. */
export function newRowsAsStored({ query, change: { queried, columns } }: IncrementWrite, action: Action): Sql {
  const reshaped = columns.filter((column) => {
    const given = findColumn(queried, column.name);
    return given && ["STRUCT", "ARRAY"].includes(given.type.kind) && diffColumns([column], [given]).length > 0;
  });
  if (reshaped.length === 0) return query;
  const opening = `SELECT * REPLACE (${convertColumns(queried, reshaped, ROW)}) FROM (\n`;
  return wrapQuery(fromConfig(action, opening), query, `\n) AS ${ROW}`);
}

export function alterColumns({ table, change, ...write }: IncrementWrite): string[] {
  const { stored, columns, added, dropped, storage = write.storage } = change;
  if (needsRewrite(change)) {
    const head = [`CREATE OR REPLACE TABLE ${quoteTable(table)}`, ...storageClauses(storage)].join("\n");
    return [`${head} AS\nSELECT ${convertColumns(stored, columns, ROW)} FROM ${wholeTable(table, storage)} AS ${ROW}`];
  }
  const additions = added.map(
    ({ path, type }) => `ADD COLUMN IF NOT EXISTS ${quoteName(path.join("."))} ${typeSql(type)}`,
  );
  const drops = dropped.map(({ path }) => `DROP COLUMN IF EXISTS ${quoteName(path.join("."))}`);
  return [additions, drops]
    .filter((clauses) => clauses.length > 0)
    .map((clauses) => `ALTER TABLE ${quoteTable(table)} ${clauses.join(", ")}`);
}

/** What follows FROM to read the stored rows that the write deletes unless it matches them, if there can be any. */
export function deletableRows(write: IncrementWrite): string | undefined {
  const condition = write.kind === "merge" && deletionCondition(write);
  return condition ? `${quoteTable(write.table)} AS ${DESTINATION} WHERE ${condition}` : undefined;
}

function deletionCondition({ deletesWhere, storage }: Merge): string | undefined {
  return deletesWhere && [`(${deletesWhere}\n)`, ...requiredFilters(storage)].join(" AND ");
}

/** A source that has failed to arrive would otherwise empty the whole range. */
function emptinessChecks(write: Append | Merge): string[] {
  if (write.kind === "append" || !write.deletesWhere || write.mayDeleteAll) return [];
  const name = shortName(write.table);
  const message = `The query gave no rows, so every row of ${name} that meets deleteMissingWhere would be deleted. If that is meant, add --allow-data-loss ${name} to the command.`;
  return [`ASSERT EXISTS (SELECT 1 FROM ${NEW_ROWS}) AS ${quoteString(message)}`];
}

/** A merge by key is refused if the key repeats among the new rows, or among the stored rows that they match. */
function keyChecks(write: Append | Merge): string[] {
  if (write.kind === "append" || !write.on || write.on === "partition") return [];
  const { table, on: key } = write;
  const columns = keyColumns(key).map((column) => `${SOURCE}.${column}`);
  const matched = `${quoteTable(table)} AS ${DESTINATION} JOIN ${NEW_ROWS} AS ${SOURCE}\n  ON ${keyMatch(write, key)}`;
  return [
    keyCheck(key, NEW_ROWS),
    assertNone(
      `SELECT 1 FROM ${matched}\n  GROUP BY ${columns.join(", ")} HAVING COUNT(*) > 1`,
      `The uniqueKey (${key.columns.join(", ")}) of a new row matches several rows of ${shortName(table)}. Delete the extra rows, or add --full-refresh to the command.`,
    ),
  ];
}

/**
 * A stored row that fails the user's filter is not replaced, so its new version would be stored beside it. Looking for
 * one reads the partitions that the filter is there to spare. Where that is billed, it is done only if a new row fails
 * the filter too, as a late one does.
 */
function filterChecks(write: Append | Merge): string[] {
  if (write.kind === "append" || !write.on) return [];
  const filter = userFilters(write).join(" AND ");
  if (!filter) return [];
  const { on, storage } = write;
  const stored = `${quoteTable(write.table)} AS ${DESTINATION}`;
  const option = write.updatePartitionFilter ? "updatePartitionFilter" : "incrementalPredicates";
  const refusal = (what: string): string =>
    `${what} of ${shortName(write.table)} that ${option} leaves out, so it would be stored twice. Widen ${option}, or leave such rows out of the query.`;
  const fails = `(${filter}) IS NOT TRUE`;
  const ifAny = (lateRows: string, check: string): string =>
    `IF EXISTS (SELECT 1 FROM ${lateRows}) THEN\n${check};\nEND IF`;
  // New rows have no pseudo-columns to put to the filter.
  const judgesNewRows = !tokenize(filter).some((token) => INGESTION_TIMES.includes(nameIn(token)));

  if (on === "partition") {
    const late = `${NEW_ROWS} AS ${DESTINATION} WHERE ${fails}`;
    const partition = `TO_JSON_STRING(${storage.partitionBy ?? "NULL"})`;
    const conditions = [fails, `${partition} IN (SELECT ${partition} FROM ${late})`, ...requiredFilters(storage)];
    const query = `SELECT 1 FROM ${stored} WHERE ${conditions.join(" AND ")}`;
    return judgesNewRows ? [ifAny(late, assertNone(query, refusal("A new row falls in a partition")))] : [];
  }
  const withTwins = `JOIN ${NEW_ROWS} AS ${SOURCE} ON ${sameKey(on).join(" AND ")}`;
  const key = keyColumns(on).map((column) => `${SOURCE}.${column}`);
  const check = assertNone(
    `SELECT 1 FROM ${stored} ${[withTwins, ...requiredFilters(storage)].join(" AND ")}\n  GROUP BY ${key.join(", ")} HAVING COUNTIF(${filter}) = 0`,
    refusal(`A new row has the uniqueKey (${on.columns.join(", ")}) of a row`),
  );
  if (write.readsWholeTable) return [check];
  return judgesNewRows ? [ifAny(`${NEW_ROWS} AS ${DESTINATION} ${withTwins} WHERE ${fails}`, check)] : [];
}

/** `rows` names the table that holds the new rows. */
function storeStatement(write: Append | Merge, rows: string): string {
  const { table, change } = write;
  const names = columnList(change.columns);
  if (write.kind === "append") return `INSERT INTO ${quoteTable(table)} (${names})\nSELECT ${names} FROM ${rows}`;
  const merge = (on: string, replacement: string): string => `MERGE ${quoteTable(table)} AS ${DESTINATION}
USING ${rows} AS ${SOURCE}
ON ${on}
${replacement}
WHEN NOT MATCHED THEN INSERT (${names}) VALUES (${columnList(change.columns, `${SOURCE}.`)})`;
  if (write.on !== "partition") {
    const assignments = change.columns.map(({ name }) => `${quoteName(name)} = ${SOURCE}.${quoteName(name)}`);
    const condition = deletionCondition(write);
    const clauses = [
      write.on && `WHEN MATCHED THEN UPDATE SET ${assignments.join(", ")}`,
      condition && `WHEN NOT MATCHED BY SOURCE AND ${condition} THEN DELETE`,
    ];
    return merge(write.on ? keyMatch(write, write.on) : "FALSE", clauses.filter(Boolean).join("\n"));
  }
  // BigQuery prunes partitions by a variable, but not by a subquery. Rows with no partition value are a partition too.
  const partition = write.storage.partitionBy ?? "NULL";
  const isReplaced = isReplacedPartition(partition);
  return `BEGIN
DECLARE sqlxc_partitions DEFAULT ARRAY(SELECT DISTINCT ${partition} FROM ${rows} WHERE ${partition} IS NOT NULL);
DECLARE sqlxc_has_null DEFAULT EXISTS(SELECT 1 FROM ${rows} WHERE ${partition} IS NULL);
${merge("FALSE", `WHEN NOT MATCHED BY SOURCE AND ${[isReplaced, ...storedRowFilters(write)].join(" AND ")} THEN DELETE`)};
END`;
}

/** Whether a stored row lies in one of the partitions that the script's two variables name. */
export function isReplacedPartition(partition: string): string {
  return `(${partition} IN UNNEST(sqlxc_partitions) OR (sqlxc_has_null AND ${columnIn(partition) ?? partition} IS NULL))`;
}

export function columnList(columns: readonly Field[], prefix = ""): string {
  return columns.map(({ name }) => prefix + quoteName(name)).join(", ");
}

function keyMatch(write: Merge, key: UniqueKey): string {
  return [...sameKey(key), ...storedRowFilters(write)].join("\n  AND ");
}

function sameKey(key: UniqueKey): string[] {
  // IS NOT DISTINCT FROM would say the same, but BigQuery then fails on tables that require a partition filter.
  return keyColumns(key).map((column) => {
    const [stored, given] = [`${DESTINATION}.${column}`, `${SOURCE}.${column}`];
    return `(${stored} = ${given} OR (${stored} IS NULL AND ${given} IS NULL))`;
  });
}

/** The conditions that narrow which stored rows the new ones may replace. */
function storedRowFilters(write: Merge): string[] {
  return [...userFilters(write), ...requiredFilters(write.storage)];
}

function userFilters({ updatePartitionFilter, predicates, change }: Merge): string[] {
  const filters = updatePartitionFilter ? [aboutStoredRows(updatePartitionFilter, change.columns)] : predicates;
  return filters.map((filter) => `(${filter}\n)`);
}

function requiredFilters(storage: Storage): string[] {
  const column = columnToFilter(storage);
  return column ? [everyPartition(`${DESTINATION}.${column}`)] : [];
}

/**
 * The filter is about the stored rows' partition column, which both sides of the merge have. Dataform can qualify it
 * only as the filter's first word; here each mention is.
 */
function aboutStoredRows(filter: string, columns: readonly Field[]): string {
  const names = new Set(columns.map(({ name }) => name.toLowerCase()));
  const mentions = tokenize(filter).filter((token, index, tokens) => {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    return names.has(nameIn(token)) && !isPartOfSomethingElse(before, after);
  });
  return mentions
    .filter((token) => nameIn(token) === nameIn(mentions[0] ?? token))
    .reduceRight((text, { start }) => `${text.slice(0, start)}${DESTINATION}.${text.slice(start)}`, filter);
}

const nameIn = (token: Token): string => nameOfToken(token)?.toLowerCase() ?? "";

/** A column called `date` or `day` is not meant in `t.date`, `DATE(x)`, `DATE '2024-01-01'` or `INTERVAL 3 DAY`. */
function isPartOfSomethingElse(before: Token | undefined, after: Token | undefined): boolean {
  const followsOperand = before?.kind === "integer" || [".", ")", "AS"].includes(before?.key ?? "");
  return followsOperand || after?.key === "(" || after?.kind === "string";
}
