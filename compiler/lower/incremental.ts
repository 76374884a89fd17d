import { quoteName, quoteString } from "../base/quote.js";
import { joinSql, type Sql } from "../base/sql.js";
import { quoteTable, shortName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { tokenize, type Token } from "../googlesql/syntax/lexer.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import type { IncrementalAction } from "../model/action.js";
import { diffColumns } from "../model/schema-diff.js";
import { findColumn } from "../model/schema.js";
import { convertColumns, typeSql } from "./convert.js";
import { needsRewrite, type ColumnChange } from "./schema-change.js";
import { columnIn, columnToFilter, everyPartition, fromConfig, scriptOf, wholeTable } from "./script.js";
import { storageClauses } from "./table.js";

// The new rows are computed once, so that what is checked is what is stored.
export const BATCH = "sqlxc_new_rows";

const ROW = "sqlxc_row";

export interface KeyCheckOptions {
  /** The error for a repeated key gives its value, which may be secret to those who read the logs. */
  readonly namesKey?: boolean;
}

/** The script that adds new rows to an incremental table that exists. */
export function renderIncrement(action: IncrementalAction, change: ColumnChange, options: KeyCheckOptions = {}): Sql {
  // On BigQuery, even DML of no rows scans the table and marks it as changed.
  const store = `IF EXISTS (SELECT 1 FROM ${BATCH}) THEN\n${storeBatch(action, change.columns, options).join(";\n")};\nEND IF`;
  const statements = [...alterColumns(action, change), store, `DROP TABLE ${BATCH}`];
  return scriptOf([
    ...action.incrementalBody.preOperations,
    joinSql([fromConfig(action, `CREATE TEMP TABLE ${BATCH} AS\n`), newRowsAsStored(action, change)]),
    ...statements.map((statement) => fromConfig(action, statement)),
    ...action.incrementalBody.postOperations,
  ]);
}

export function newRowsQuery(action: IncrementalAction): Sql {
  const { incrementalBody, where } = action;
  if (!where?.text.trim()) return incrementalBody.query;
  return wrapQuery(fromConfig(action, "SELECT * FROM (\n"), incrementalBody.query, "\n) AS subquery\nWHERE ", where);
}

/** The new rows, with each struct as the table has it. Storing them as they are would match its fields by position. */
export function newRowsAsStored(action: IncrementalAction, { queried, columns }: ColumnChange): Sql {
  const reshaped = columns.filter((column) => {
    const given = findColumn(queried, column.name);
    return given && ["STRUCT", "ARRAY"].includes(given.type.kind) && diffColumns([column], [given]).length > 0;
  });
  if (reshaped.length === 0) return newRowsQuery(action);
  const opening = `SELECT * REPLACE (${convertColumns(queried, reshaped, ROW)}) FROM (\n`;
  return wrapQuery(fromConfig(action, opening), newRowsQuery(action), `\n) AS ${ROW}`);
}

/** The same table, with a query that keeps its columns and gives no row. */
export function withNoNewRows(action: IncrementalAction): IncrementalAction {
  return { ...action, where: fromConfig(action, "FALSE") };
}

/** Fails if two rows of `table` have the same key. */
export function renderKeyCheck(action: IncrementalAction, table: string, { namesKey }: KeyCheckOptions): string {
  const fault = `Several new rows have the same uniqueKey (${action.uniqueKey.join(", ")})`;
  const remedy = ". Keep one row a key, such as with QUALIFY ROW_NUMBER() OVER (...) = 1.";
  const keys = keyColumns(action);
  const repeated = `FROM ${table} GROUP BY ${keys.join(", ")} HAVING COUNT(*) > 1`;
  if (!namesKey) return assertNone(`SELECT 1 ${repeated}`, fault + remedy);
  // An ASSERT's own message must be a literal.
  const value = `CONCAT(${keys.map((key) => `TO_JSON_STRING(${key})`).join(", ', ', ")})`;
  const error = `ERROR(CONCAT(${quoteString(`${fault}, such as (`)}, MIN(sqlxc_key), ${quoteString(`)${remedy}`)}))`;
  return `ASSERT (\n  SELECT IF(COUNT(*) = 0, TRUE, ${error})\n  FROM (SELECT ${value} AS sqlxc_key ${repeated})\n)`;
}

export function isMerged(action: IncrementalAction): boolean {
  return action.strategy !== "INSERT_OVERWRITE" && action.uniqueKey.length > 0;
}

function assertNone(query: string, message: string): string {
  return `ASSERT NOT EXISTS (\n  ${query}\n) AS ${quoteString(message)}`;
}

// Dataform puts keys in its SQL as they are, so people have quoted the reserved ones themselves.
function keyColumns({ uniqueKey }: IncrementalAction): string[] {
  return uniqueKey.map((key) => key.replaceAll("`", "").split(".").map(quoteName).join("."));
}

function alterColumns(action: IncrementalAction, change: ColumnChange): string[] {
  const { target } = action;
  const { stored, columns, added, dropped, storage = action.storage } = change;
  if (needsRewrite(change)) {
    const head = [`CREATE OR REPLACE TABLE ${quoteTable(target)}`, ...storageClauses(storage)].join("\n");
    return [`${head} AS\nSELECT ${convertColumns(stored, columns, ROW)} FROM ${wholeTable(target, storage)} AS ${ROW}`];
  }
  const additions = added.map(
    ({ path, type }) => `ADD COLUMN IF NOT EXISTS ${quoteName(path.join("."))} ${typeSql(type)}`,
  );
  const drops = dropped.map(({ path }) => `DROP COLUMN IF EXISTS ${quoteName(path.join("."))}`);
  return [additions, drops]
    .filter((clauses) => clauses.length > 0)
    .map((clauses) => `ALTER TABLE ${quoteTable(target)} ${clauses.join(", ")}`);
}

function storeBatch(action: IncrementalAction, columns: readonly Field[], options: KeyCheckOptions): string[] {
  if (action.strategy === "INSERT_OVERWRITE") return [overwritePartitions(action, columns)];
  if (isMerged(action)) return mergeOnKey(action, columns, options);
  const names = columnList(columns);
  return [`INSERT INTO ${quoteTable(action.target)} (${names})\nSELECT ${names} FROM ${BATCH}`];
}

function columnList(columns: readonly Field[], prefix = ""): string {
  return columns.map(({ name }) => prefix + quoteName(name)).join(", ");
}

function insertClause(columns: readonly Field[]): string {
  return `WHEN NOT MATCHED THEN INSERT (${columnList(columns)}) VALUES (${columnList(columns, `${SOURCE}.`)})`;
}

function mergeOnKey(action: IncrementalAction, columns: readonly Field[], options: KeyCheckOptions): string[] {
  const stored = `${quoteTable(action.target)} AS ${DESTINATION}`;
  const keys = keyColumns(action);
  // IS NOT DISTINCT FROM would say the same, but BigQuery then fails on tables that require a partition filter.
  const sameKey = keys.map(
    (key) =>
      `(${DESTINATION}.${key} = ${SOURCE}.${key} OR (${DESTINATION}.${key} IS NULL AND ${SOURCE}.${key} IS NULL))`,
  );
  const matches = [...sameKey, ...storedRowFilters(action, columns)].join("\n  AND ");
  const assignments = columns.map(({ name }) => `${quoteName(name)} = ${SOURCE}.${quoteName(name)}`);
  return [
    renderKeyCheck(action, BATCH, options),
    assertNone(
      `SELECT 1 FROM ${stored} JOIN ${BATCH} AS ${SOURCE}\n  ON ${matches}\n  GROUP BY ${keys.map((key) => `${SOURCE}.${key}`).join(", ")} HAVING COUNT(*) > 1`,
      `The uniqueKey (${action.uniqueKey.join(", ")}) of a new row matches several rows of ${shortName(action.target)}. Delete the extra rows, or run with --full-refresh.`,
    ),
    `MERGE ${stored}
USING ${BATCH} AS ${SOURCE}
ON ${matches}
WHEN MATCHED THEN UPDATE SET ${assignments.join(", ")}
${insertClause(columns)}`,
  ];
}

// BigQuery prunes partitions by a variable, but not by a subquery. Rows with no partition value are a partition too.
function overwritePartitions(action: IncrementalAction, columns: readonly Field[]): string {
  const partition = action.storage.partitionBy ?? "NULL";
  const isReplaced = `(${partition} IN UNNEST(sqlxc_partitions) OR (sqlxc_has_null AND ${columnIn(partition) ?? partition} IS NULL))`;
  return `BEGIN
DECLARE sqlxc_partitions DEFAULT ARRAY(SELECT DISTINCT ${partition} FROM ${BATCH} WHERE ${partition} IS NOT NULL);
DECLARE sqlxc_has_null DEFAULT EXISTS(SELECT 1 FROM ${BATCH} WHERE ${partition} IS NULL);
MERGE ${quoteTable(action.target)} AS ${DESTINATION}
USING ${BATCH} AS ${SOURCE}
ON FALSE
WHEN NOT MATCHED BY SOURCE AND ${[isReplaced, ...storedRowFilters(action, columns)].join(" AND ")} THEN DELETE
${insertClause(columns)};
END`;
}

// Dataform's names, which users' incrementalPredicates mention.
export const DESTINATION = "DATAFORM_DEST";
export const SOURCE = "DATAFORM_SOURCE";

/** The conditions that narrow which stored rows the new ones may replace. */
export function storedRowFilters(action: IncrementalAction, columns: readonly Field[]): string[] {
  const { updatePartitionFilter, incrementalPredicates } = action;
  const filters = updatePartitionFilter ? [aboutStoredRows(updatePartitionFilter, columns)] : incrementalPredicates;
  const column = columnToFilter(action.storage);
  const required = column ? [everyPartition(`${DESTINATION}.${column}`)] : [];
  return [...filters.map((filter) => `(${filter}\n)`), ...required];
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

function nameIn({ kind, text }: Token): string {
  return kind === "word" || kind === "quoted" ? text.replaceAll("`", "").toLowerCase() : "";
}

/** A column called `date` or `day` is not meant in `t.date`, `DATE(x)`, `DATE '2024-01-01'` or `INTERVAL 3 DAY`. */
function isPartOfSomethingElse(before: Token | undefined, after: Token | undefined): boolean {
  const followsOperand = before?.kind === "integer" || [".", ")", "AS"].includes(before?.key ?? "");
  return followsOperand || after?.key === "(" || after?.kind === "string";
}
