// A snapshot keeps each version of each row that its query has given, with the time from which it was valid and the time
// at which it stopped being so. The first run stores every row as a current version. A later run works out which
// versions end and which begin, and then one MERGE stores both.
//
// The versions of a key never overlap, each lasts at least a microsecond, and only the last can be current. A stored
// version is never changed, except to end it.
import { joinSql, type Sql } from "../base/sql.js";
import { quoteName, quoteString, quoteTable, shortName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { tableNameOf } from "../googlesql/statements/names.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import { VALID_FROM, VALID_TO, type Action, type SnapshotAction } from "../model/action.js";
import { findColumn, isPlainlyComparable } from "../model/schema.js";
import { withWrite, type AddVersions, type IncrementPlan, type WritePlan } from "./build-plan.js";
import { alterColumns, columnList, SAMPLE_COLUMNS } from "./incremental.js";
import type { LowerOptions } from "./index.js";
import type { Statements } from "./render.js";
import { convertColumns, keepColumns } from "./schema-change.js";
import { columnToFilter, everyPartition, fromConfig, NEW_ROWS, wholeTable } from "./script.js";
import { assertNone, keyCheck, keyColumns, lowerTable } from "./table.js";

/** The temporary table of the versions that begin, and of those that end, which have a `valid_to`. */
const CHANGES = "sqlxc_changes";
const [GIVEN, STORED] = ["sqlxc_given", "sqlxc_stored"];
const NO_TIME = "CAST(NULL AS TIMESTAMP)";

export function lowerSnapshot(action: SnapshotAction, options: LowerOptions): WritePlan {
  const { target: table, storage, body, updatedAt, checkColumns, deletes, clock, onSchemaChange } = action;
  const key = { columns: action.uniqueKey, showsValues: options.showsValues };
  const rowsFrom = (start: Sql | string): Sql =>
    wrapQuery(
      joinSql([
        fromConfig(action, "SELECT *, "),
        start,
        fromConfig(action, ` AS ${VALID_FROM}, ${NO_TIME} AS ${VALID_TO} FROM (\n`),
      ]),
      body.query,
      `\n) AS ${GIVEN}`,
    );
  if (!options.adds) {
    // The check names the columns that later runs compare, so that a wrong name is found now.
    const compared = checkColumns === "all" ? [] : keyColumns({ columns: checkColumns ?? [] });
    const checks = [notEmptyCheck(wholeTable(table, storage), compared, action)];
    return withWrite(lowerTable(action, options), {
      query: rowsFrom(fromConfig(action, startOf(action))),
      key,
      checks,
    });
  }
  const versioning = { key, updatedAt, checkColumns, deletes, clock };
  const later: IncrementPlan = {
    action,
    before: body.preOperations,
    // With the columns of validity, the query's columns can be compared with the table's.
    write: {
      kind: "addVersions",
      table,
      storage,
      query: rowsFrom(NO_TIME),
      change: keepColumns(SAMPLE_COLUMNS),
      ...versioning,
    },
    after: body.postOperations,
    schemaPolicy: {
      ...action,
      incrementalBody: body,
      onSchemaChange: onSchemaChange ?? "IGNORE",
      addsNamedColumns: onSchemaChange === undefined,
      protected: true,
      keepsHistory: true,
    },
  };
  return later;
}

export function versionStatements(write: AddVersions, action: Action): Statements {
  const { query, change, key } = write;
  const own = (text: string): Sql => fromConfig(action, text);
  // Values are compared as the table would store them.
  const values = convertColumns(change.queried, change.columns, GIVEN);
  const newRows = wrapQuery(own(`SELECT ${values} FROM (\n`), query, `\n) AS ${GIVEN}`);
  const store = (rows: string): Sql => own(`IF EXISTS (SELECT 1 FROM ${rows}) THEN\n${merge(write, rows)};\nEND IF`);
  const statements = [
    notEmptyCheck(NEW_ROWS, [], action),
    keyCheck(key, NEW_ROWS),
    ...alterColumns(write),
    ...adoption(write),
    oneCurrentCheck(write),
    `CREATE TEMP TABLE ${CHANGES} AS\n${changesQuery(write)}`,
  ];
  return {
    first: [joinSql([own(`CREATE TEMP TABLE ${NEW_ROWS} AS\n`), newRows]), ...statements.map(own)],
    store: {
      statement: store(CHANGES),
      reads: tableNameOf([CHANGES]),
      temporary: { query: `SELECT * FROM ${CHANGES}`, storeFrom: store },
    },
    last: [NEW_ROWS, CHANGES].map((name) => own(`DROP TABLE ${name}`)),
  };
}

/** A source that has failed to arrive would otherwise end every version. */
function notEmptyCheck(rows: string, columns: readonly string[], { target }: Action): string {
  const message = `The query of the snapshot ${shortName(target)} gave no rows, so nothing was recorded. Check that its source has arrived.`;
  return `ASSERT EXISTS (SELECT ${["1", ...columns].join(", ")} FROM ${rows}) AS ${quoteString(message)}`;
}

function oneCurrentCheck({ table, storage, key }: AddVersions): string {
  return assertNone(
    `SELECT 1 FROM ${wholeTable(table, storage)} WHERE ${VALID_TO} IS NULL GROUP BY ${keyColumns(key).join(", ")} HAVING COUNT(*) > 1`,
    `Several current rows of ${shortName(table)} have the same uniqueKey (${key.columns.join(", ")}). Give all but one a ${VALID_TO}, or choose a key that tells them apart.`,
  );
}

/** When a table becomes a snapshot, the rows that it has become the first versions. */
function adoption(write: AddVersions): string[] {
  if (!write.change.added.some(({ path }) => path.join(".") === VALID_FROM)) return [];
  const start = startOf(write, STORED);
  return [`UPDATE ${quoteTable(write.table)} AS ${STORED} SET ${VALID_FROM} = ${start} WHERE ${isCurrent(write)}`];
}

function isCurrent({ storage }: AddVersions): string {
  const column = columnToFilter(storage);
  return `${STORED}.${VALID_TO} IS NULL${column ? ` AND ${everyPartition(`${STORED}.${column}`)}` : ""}`;
}

const columnOf = (row: string, name: string): string => `${row}.${keyColumns({ columns: [name] }).join("")}`;

/** When a row says that it changed, or else the run's time. */
function startOf({ updatedAt, clock }: Pick<AddVersions, "updatedAt" | "clock">, row = GIVEN): string {
  return updatedAt ? `IFNULL(CAST(${columnOf(row, updatedAt)} AS TIMESTAMP), ${clock.text})` : clock.text;
}

/** BigQuery's outer joins need a plain equality. As JSON, a NULL key equals itself. */
function keyOf({ key }: AddVersions, row: string): string {
  return `TO_JSON_STRING(STRUCT(${key.columns.map((name, at) => `${columnOf(row, name)} AS k${at}`).join(", ")}))`;
}

const isValidity = ({ name }: Field): boolean => [VALID_FROM, VALID_TO].includes(name.toLowerCase());

function changesQuery(write: AddVersions): string {
  const { table, storage, change, clock, deletes } = write;
  const values = change.columns.filter((column) => !isValidity(column));
  const list = (row: string, validity: string): string =>
    [...values.map(({ name }) => `${row}.${quoteName(name)}`), validity].join(", ");
  const after = (time: string): string => `GREATEST(${clock.text}, TIMESTAMP_ADD(${time}, INTERVAL 1 MICROSECOND))`;
  // A row that comes back, or whose own time lies within its recorded past, starts at the run's time instead.
  const start = `IF(sqlxc_until IS NULL OR ${startOf(write)} > sqlxc_until, ${startOf(write)}, ${after("sqlxc_until")})`;
  const end = `IFNULL(sqlxc_begun.${VALID_FROM}, ${after(`IFNULL(${STORED}.${VALID_FROM}, TIMESTAMP_SECONDS(0))`)})`;
  const hasLeft = deletes === "close" ? ` OR ${GIVEN}.sqlxc_key IS NULL` : "";
  return `WITH
  sqlxc_source AS (SELECT ${keyOf(write, GIVEN)} AS sqlxc_key, * FROM ${NEW_ROWS} AS ${GIVEN}),
  sqlxc_versions AS (SELECT ${keyOf(write, STORED)} AS sqlxc_key, * FROM ${wholeTable(table, storage)} AS ${STORED}),
  sqlxc_current AS (SELECT * FROM sqlxc_versions WHERE ${VALID_TO} IS NULL),
  sqlxc_past AS (SELECT sqlxc_key, MAX(IFNULL(${VALID_TO}, ${VALID_FROM})) AS sqlxc_until FROM sqlxc_versions GROUP BY 1),
  sqlxc_begun AS (
    SELECT ${GIVEN}.sqlxc_key, ${list(GIVEN, `${start} AS ${VALID_FROM}`)}
    FROM sqlxc_source AS ${GIVEN}
    LEFT JOIN sqlxc_current AS ${STORED} ON ${STORED}.sqlxc_key = ${GIVEN}.sqlxc_key
    LEFT JOIN sqlxc_past ON sqlxc_past.sqlxc_key = ${GIVEN}.sqlxc_key
    WHERE ${STORED}.sqlxc_key IS NULL OR ${hasChanged(write, values)}
  )
SELECT * EXCEPT (sqlxc_key), ${NO_TIME} AS ${VALID_TO} FROM sqlxc_begun
UNION ALL
SELECT ${list(STORED, `${STORED}.${VALID_FROM}, ${end}`)}
FROM sqlxc_current AS ${STORED}
LEFT JOIN sqlxc_begun ON sqlxc_begun.sqlxc_key = ${STORED}.sqlxc_key
LEFT JOIN sqlxc_source AS ${GIVEN} ON ${GIVEN}.sqlxc_key = ${STORED}.sqlxc_key
WHERE sqlxc_begun.sqlxc_key IS NOT NULL${hasLeft}`;
}

/** True if the given row is a newer version than the stored one. */
function hasChanged({ updatedAt, checkColumns = "all" }: AddVersions, values: readonly Field[]): string {
  const compared =
    checkColumns === "all"
      ? values
      : checkColumns.map((name) => findColumn(values, name) ?? ({ name, type: undefined } as const));
  const differences = compared.map(({ name, type }) => {
    const [given, stored] = [columnOf(GIVEN, name), columnOf(STORED, name)];
    if (type && type.kind !== "UNKNOWN" && isPlainlyComparable(type)) return `${given} IS DISTINCT FROM ${stored}`;
    return `TO_JSON_STRING(${given}) != TO_JSON_STRING(${stored}) OR (${given} IS NULL) != (${stored} IS NULL)`;
  });
  const differs = `(${differences.join(" OR ")})`;
  if (!updatedAt) return differs;
  // Where either time is NULL, only the values can tell.
  const [given, stored] = [GIVEN, STORED].map((row) => `CAST(${columnOf(row, updatedAt)} AS TIMESTAMP)`);
  return `IFNULL(${given} > ${stored}, ${differs})`;
}

/** `rows` names the table that holds the changes. */
function merge(write: AddVersions, rows: string): string {
  const { table, change } = write;
  return `MERGE ${quoteTable(table)} AS ${STORED}
USING ${rows} AS ${GIVEN}
ON ${keyOf(write, STORED)} = ${keyOf(write, GIVEN)} AND ${isCurrent(write)} AND ${GIVEN}.${VALID_TO} IS NOT NULL
WHEN MATCHED THEN UPDATE SET ${VALID_TO} = ${GIVEN}.${VALID_TO}
WHEN NOT MATCHED THEN INSERT (${columnList(change.columns)}) VALUES (${columnList(change.columns, `${GIVEN}.`)})`;
}
