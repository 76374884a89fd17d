// A batch is what one run of an incremental table's query gives. These scripts compare it with earlier rows. NULL and
// NaN equal themselves here, and a value that cannot be grouped is compared as JSON text.

import type { Sql } from "../base/sql.js";
import type { Field, SqlType } from "../base/types.js";
import { isNumber } from "../googlesql/analysis/type-rules.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import { areBothRecords, flattenColumns, isPlainlyComparable, hasNamedFields } from "../model/schema.js";
import { withWrite, type IncrementPlan } from "./build-plan.js";
import { statementsAmong } from "./probes.js";
import { convert } from "./schema-change.js";
import { fromConfig, scriptOf, wholeTable } from "./script.js";

/** A column, or a field of a struct however deep, as it reads in the batch and in the table. */
export interface BatchColumn {
  /** `address.city`, in lower case. */
  readonly name: string;
  /** As it is stored. */
  readonly type: SqlType;
  readonly inBatch: string;
  readonly inTable: string;
  /** Both sides have the same type, and it can be grouped by. */
  readonly isPlain: boolean;
}

/** Reads a select list from some rows: the batch's or the table's. */
export type Select = (list: string) => Sql;

const ROW = "sqlxc_row";
/** The query's rows can't depend on these statements, and some of them must not run twice. */
const NO_BEARING_ON_ROWS: readonly Statement["kind"][] = ["service", "alter", "transaction"];

/** The columns that both the query and the table have, by name. A new field leaves the others of its struct comparable. */
export function sharedColumns(queried: readonly Field[], stored: readonly Field[]): BatchColumn[] {
  const given = new Map(flattenColumns(queried, ROW).map((column) => [column.name.toLowerCase(), column]));
  const columns = flattenColumns(stored, ROW).flatMap((column): BatchColumn[] => {
    const { type, sql } = column;
    const name = column.name.toLowerCase();
    const origin = given.get(name);
    if (!origin || (hasNamedFields(type) && hasNamedFields(origin.type))) return [];
    const isConverted = areBothRecords(origin, column) || (isNumber(origin.type) && isNumber(type));
    const value = isConverted ? convert(origin, column, sql) : sql;
    const isPlain = isPlainlyComparable(type) && (isConverted || origin.type.kind === type.kind);
    return [{ name, type, inBatch: asStored(value, origin.type), inTable: asStored(sql, type), isPlain }];
  });
  return columns.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** BigQuery stores a NULL array as an empty one. */
const asStored = (sql: string, { kind }: SqlType): string => (kind === "ARRAY" ? `IFNULL(${sql}, [])` : sql);

/** A select list in which the columns are called by their position, so that both sides have the same names. */
export function valueList(columns: readonly BatchColumn[], side: "inBatch" | "inTable"): string {
  return columns.map((column, index) => `${column[side]} AS c${index}`).join(", ");
}

function identityOf(columns: readonly BatchColumn[], side: "inBatch" | "inTable"): string {
  return `TO_JSON_STRING(STRUCT(${valueList(columns, side)}))`;
}

/** The pre-operations that the query may need, and then a query around it. They must change no lasting table's rows. */
function aroundBatch(plan: IncrementPlan, opening: string, closing: string): Sql {
  const needed = statementsAmong(plan.before, ({ kind }) => !NO_BEARING_ON_ROWS.includes(kind));
  return scriptOf([...needed, queryOnBatch(plan, opening, closing)]);
}

function queryOnBatch(plan: IncrementPlan, opening: string, closing: string): Sql {
  return wrapQuery(fromConfig(plan.action, `${opening} (\n`), plan.write.query, `\n) AS ${ROW}${closing}`);
}

export function selectFromBatch(plan: IncrementPlan, ending = ""): Select {
  return (list) => aroundBatch(plan, `SELECT ${list} FROM`, ending);
}

export function selectFromTable(plan: IncrementPlan, ending = ""): Select {
  const table = wholeTable(plan.write.table, plan.write.storage);
  return (list) => fromConfig(plan.action, `SELECT ${list} FROM ${table} AS ${ROW}${ending}`);
}

/** Gives how many rows of the batch the table lacks, copy for copy, and then how many it has no copy of at all. */
export function renderMissingCounts(plan: IncrementPlan, columns: readonly BatchColumn[]): Sql {
  const keys = (side: "inBatch" | "inTable"): string =>
    columns.map((one, index) => `${one.isPlain ? one[side] : `TO_JSON_STRING(${one[side]})`} AS c${index}`).join(", ");
  const opening = `SELECT IFNULL(SUM(GREATEST(given - kept, 0)), 0), IFNULL(SUM(IF(kept = 0, given, 0)), 0)
FROM (SELECT COUNTIF(is_given) AS given, COUNTIF(NOT is_given) AS kept
FROM (SELECT TRUE AS is_given, ${keys("inBatch")} FROM`;
  const closing = `
UNION ALL ${selectFromTable(plan)(`FALSE, ${keys("inTable")}`).text})
GROUP BY ${columns.map((_, index) => `c${index}`).join(", ")})`;
  return aroundBatch(plan, opening, closing);
}

/** The same plan, with a query that gives only the rows that the table lacks, copy for copy. */
export function withOnlyMissingRows(plan: IncrementPlan, columns: readonly BatchColumn[]): IncrementPlan {
  const identity = identityOf(columns, "inBatch");
  const copies = `${identityOf(columns, "inTable")} AS sqlxc_identity, COUNT(*) AS sqlxc_copies`;
  const closing = `
LEFT JOIN (${selectFromTable(plan, " GROUP BY 1")(copies).text}) AS sqlxc_stored ON ${identity} = sqlxc_stored.sqlxc_identity
WHERE TRUE
QUALIFY ROW_NUMBER() OVER (PARTITION BY ${identity}) > IFNULL(sqlxc_stored.sqlxc_copies, 0)`;
  const query = queryOnBatch(plan, `SELECT ${ROW}.* FROM`, closing);
  return withWrite(plan, { query });
}
