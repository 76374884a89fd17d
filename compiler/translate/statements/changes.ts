import { BOOL, INT64, type Field, type SqlType } from "../../base/types.js";
import { duckName } from "../translation.js";

// UPDATE, DELETE and MERGE first work out all of their changes into a table of their own, which is checked, and only
// then touch the stored rows. So each reads the table as it was, and a wrong one changes nothing.

const CHANGES = 'temp.main."$changes"';
const ROW = '"$row"';
const STORES = '"$stores"';

/** A DuckDB table and the columns that it has. */
export interface StoredTable {
  readonly sql: string;
  readonly columns: readonly Field[];
}

/** The columns of the changes, given those of the rows that they store. */
export function changeColumns(columns: readonly Field[]): Field[] {
  return [{ name: "$row", type: INT64 }, { name: "$stores", type: BOOL }, ...columns];
}

/** The stored rows with their numbers. The columns are renamed on the way, as one called rowid would hide DuckDB's. */
export function numberedRows({ sql, columns }: StoredTable): string {
  const aliases = columns.map((_, index) => `stored_${index}`);
  const values = columns.map(({ name }, index) => `${aliases[index]} AS ${duckName(name)}`);
  return `(SELECT ${values.join(", ")}, rowid AS ${ROW} FROM ${sql} AS stored(${aliases.join(", ")}))`;
}

export function stageChanges(query: string): string {
  return `CREATE OR REPLACE TEMP TABLE "$changes" AS ${query}`;
}

/** How many changes there are, how many are to a stored row that another also changes, and the rows added and removed. */
export const COUNT_CHANGES = `SELECT count(*), count(${ROW}) - count(DISTINCT ${ROW}), count(*) - count(${ROW}),
  count(DISTINCT ${ROW}) FILTER (NOT ${STORES}) FROM ${CHANGES}`;

const CHANGED_ROWS = `(SELECT ${ROW} FROM ${CHANGES} WHERE ${ROW} IS NOT NULL)`;

/** The stored rows but for the `newest` that were added last: all of them, or those that the changes name. */
export function olderRows(table: StoredTable, newest: number, which: "all" | "changed"): string {
  const last = `SELECT ${ROW} FROM ${numberedRows(table)} ORDER BY ${ROW} DESC LIMIT ${newest}`;
  const isOlder = newest === 0 ? "true" : `${ROW} < (SELECT min(${ROW}) FROM (${last}))`;
  const isWanted = which === "all" ? "true" : `${ROW} IN ${CHANGED_ROWS}`;
  return `SELECT * EXCLUDE (${ROW}) FROM ${numberedRows(table)} WHERE ${isOlder} AND ${isWanted}`;
}

export const DROP_CHANGES = `DROP TABLE ${CHANGES}`;

/** 0.0 equals -0.0, and a month equals 30 days, though they are not the same. */
function equalMayDiffer(type: SqlType): boolean {
  if (type.kind === "STRUCT") return type.fields.some((field) => equalMayDiffer(field.type));
  return type.kind === "ARRAY" ? equalMayDiffer(type.element) : type.kind === "FLOAT64" || type.kind === "INTERVAL";
}

/** Drops the changes that would store a row just as it is, so that a run that changes nothing is seen as such. */
export function dropIdleChanges(table: StoredTable): string {
  const same = table.columns.flatMap(({ name, type }) => {
    const sides = [`fresh.${duckName(name)}`, `stored.${duckName(name)}`];
    const forms = equalMayDiffer(type) ? [sides, sides.map((side) => `CAST(${side} AS VARCHAR)`)] : [sides];
    return forms.map((form) => form.join(" IS NOT DISTINCT FROM "));
  });
  return `DELETE FROM ${CHANGES} AS fresh USING ${numberedRows(table)} AS stored
    WHERE fresh.${ROW} = stored.${ROW} AND fresh.${STORES} AND (${same.join(" AND ")}) IS TRUE`;
}

/** The statements that remove the rows that the changes name. The others keep their order. */
export function removeChangedRows(table: StoredTable): string {
  if (!table.columns.some(({ name }) => name.toLowerCase() === "rowid")) {
    return `DELETE FROM ${table.sql} WHERE rowid IN ${CHANGED_ROWS}`;
  }
  // DELETE can't rename columns, so here it has no way to DuckDB's rowid: the rows that stay are set aside instead.
  return `CREATE OR REPLACE TEMP TABLE "$kept" AS
      FROM ${numberedRows(table)} WHERE ${ROW} NOT IN ${CHANGED_ROWS};
    DELETE FROM ${table.sql};
    INSERT INTO ${table.sql} SELECT * EXCLUDE (${ROW}) FROM temp.main."$kept" ORDER BY ${ROW};
    DROP TABLE temp.main."$kept"`;
}

export function addChangedRows({ sql }: StoredTable): string {
  return `INSERT INTO ${sql} SELECT * EXCLUDE (${ROW}, ${STORES}) FROM ${CHANGES} WHERE ${STORES}`;
}
