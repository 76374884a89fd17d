import { quoteName } from "../base/quote.js";
import { joinSql, type Sql } from "../base/sql.js";
import { formatType, type Field, type SqlType } from "../base/types.js";
import type { IncrementalAction } from "../evaluate/action.js";
import { parseScript } from "../googlesql/syntax/index.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";
import { excerpt } from "./edit.js";
import { newRowsQuery } from "./incremental.js";
import { wholeTable } from "./partition-filter.js";
import { fromConfig, scriptOf } from "./script.js";

// A batch is what one run of an incremental table's query gives. These scripts compare it with earlier rows.
// Rows are compared as JSON text, so every type can be compared, and NULL and NaN equal themselves.

/** A column, or a field of a struct however deep, as it reads in the batch and in the table. */
export interface BatchColumn {
  /** `address.city`, in lower case. */
  readonly name: string;
  readonly inBatch: string;
  readonly inTable: string;
}

const ROW = "sqlxc_row";
const NUMBER_KINDS: readonly SqlType["kind"][] = ["INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64"];
/** The query's rows can't depend on these statements, and some of them must not run twice. */
const NO_BEARING_ON_ROWS: readonly Statement["kind"][] = ["service", "alter", "transaction"];

/** The columns that both the query and the table have, by name. A new field leaves the others of its struct comparable. */
export function sharedColumns(queried: readonly Field[], stored: readonly Field[], path: string[] = []): BatchColumn[] {
  const columns = stored.flatMap(({ name, type }): BatchColumn[] => {
    const given = queried.find((column) => column.name.toLowerCase() === name.toLowerCase())?.type;
    if (!given) return [];
    const ownPath = [...path, name];
    if (type.kind === "STRUCT" && given.kind === "STRUCT") {
      const fields = sharedColumns(given.fields, type.fields, ownPath);
      if (fields.length > 0) return fields;
    }
    const sql = [ROW, ...ownPath.map(quoteName)].join(".");
    const inBatch = asStored(sql, given, type);
    return [{ name: ownPath.join(".").toLowerCase(), inBatch, inTable: asStored(sql, type, type) }];
  });
  return columns.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** Storing a value widens a number, and makes a NULL array an empty one. */
function asStored(sql: string, given: SqlType, stored: SqlType): string {
  if (given.kind === "ARRAY") return `IFNULL(${sql}, [])`;
  const isWidened = given.kind !== stored.kind && [given, stored].every(({ kind }) => NUMBER_KINDS.includes(kind));
  return isWidened ? `CAST(${sql} AS ${formatType(stored)})` : sql;
}

function identityOf(columns: readonly BatchColumn[], side: "inBatch" | "inTable"): string {
  return `TO_JSON_STRING(STRUCT(${columns.map((column, index) => `${column[side]} AS c${index}`).join(", ")}))`;
}

/** A sum ignores the order of the rows, and counts each copy of one. */
function sumOfHashes(identity: string): string {
  const hash = `CAST(CONCAT('0x', SUBSTR(TO_HEX(MD5(${identity})), 1, 15)) AS INT64)`;
  return `CAST(IFNULL(SUM(CAST(${hash} AS NUMERIC)), 0) AS STRING)`;
}

/** The pre-operations that the query may need, and then a query around it. They must change no lasting table's rows. */
function aroundBatch(action: IncrementalAction, opening: string, closing: string): Sql {
  const before = scriptOf(action.incrementalBody.preOperations);
  const needed = parseScript(before).tree.filter(({ kind }) => !NO_BEARING_ON_ROWS.includes(kind));
  return scriptOf([...needed.map(({ range }) => excerpt(before, range)), queryOnBatch(action, opening, closing)]);
}

function queryOnBatch(action: IncrementalAction, opening: string, closing: string): Sql {
  return joinSql([fromConfig(action, `${opening} (\n`), newRowsQuery(action), `\n) AS ${ROW}${closing}`]);
}

/** Gives no rows, but has the batch's columns. */
export function renderBatchColumns(action: IncrementalAction): Sql {
  return aroundBatch(action, "SELECT * FROM", " LIMIT 0");
}

/** Gives the number of rows in the batch, and then their hash over each list of columns. */
export function renderBatchHashes(action: IncrementalAction, lists: readonly (readonly BatchColumn[])[]): Sql {
  const hashes = lists.map((columns) => sumOfHashes(identityOf(columns, "inBatch")));
  return aroundBatch(action, `SELECT COUNT(*), ${hashes.join(", ")} FROM`, "");
}

/** Gives no rows, but has the table's columns. */
export function renderTableColumns(action: IncrementalAction): Sql {
  return fromConfig(action, `SELECT * FROM ${wholeTable(action.target, action.storage)} LIMIT 0`);
}

/** Gives the number of rows in the table, and the hash that they would have as a batch. */
export function renderTableHash(action: IncrementalAction, columns: readonly BatchColumn[]): Sql {
  const table = wholeTable(action.target, action.storage);
  return fromConfig(action, `SELECT COUNT(*), ${sumOfHashes(identityOf(columns, "inTable"))} FROM ${table} AS ${ROW}`);
}

function storedCopies(action: IncrementalAction, columns: readonly BatchColumn[]): string {
  const list = `${identityOf(columns, "inTable")} AS sqlxc_identity, COUNT(*) AS sqlxc_copies`;
  return `(SELECT ${list} FROM ${wholeTable(action.target, action.storage)} AS ${ROW} GROUP BY 1) AS sqlxc_stored`;
}

/** Gives how many rows of the batch the table lacks, copy for copy, and then how many it has no copy of at all. */
export function renderMissingCounts(action: IncrementalAction, columns: readonly BatchColumn[]): Sql {
  const opening = `SELECT
  IFNULL(SUM(GREATEST(sqlxc_given - IFNULL(sqlxc_copies, 0), 0)), 0),
  IFNULL(SUM(IF(sqlxc_copies IS NULL, sqlxc_given, 0)), 0)
FROM (SELECT ${identityOf(columns, "inBatch")} AS sqlxc_identity, COUNT(*) AS sqlxc_given FROM`;
  const closing = ` GROUP BY 1) AS sqlxc_batch\nLEFT JOIN ${storedCopies(action, columns)} USING (sqlxc_identity)`;
  return aroundBatch(action, opening, closing);
}

/** The same table, with a query that gives only the rows that the table lacks, copy for copy. */
export function withOnlyMissingRows(action: IncrementalAction, columns: readonly BatchColumn[]): IncrementalAction {
  const identity = identityOf(columns, "inBatch");
  const closing = `
LEFT JOIN ${storedCopies(action, columns)} ON ${identity} = sqlxc_stored.sqlxc_identity
WHERE TRUE
QUALIFY ROW_NUMBER() OVER (PARTITION BY ${identity}) > IFNULL(sqlxc_stored.sqlxc_copies, 0)`;
  const query = queryOnBatch(action, `SELECT ${ROW}.* FROM`, closing);
  return { ...action, where: undefined, incrementalBody: { ...action.incrementalBody, query } };
}
