// A load that appends, and an error table that grows, read their new rows into a table of their own first. The plan here
// adds the rows from there.
import { UserError } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { quoteName, quoteString, quoteTable, shortName, type TableName } from "../base/table-name.js";
import { formatType, sameType, typeSql, type Field } from "../base/types.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import { DIGEST_COLUMN, type Action } from "../model/action.js";
import { findColumn } from "../model/schema.js";
import { planOf, type Append, type WritePlan } from "./build-plan.js";
import { columnList } from "./incremental.js";
import { keepColumns } from "./schema-change.js";
import { columnToFilter, everyPartition, fromConfig, NEW_ROWS, rowIdentity } from "./script.js";

export interface Addition {
  readonly query: Sql;
  /** The table that the query reads. */
  readonly heldIn: TableName;
  /** Those of the query. */
  readonly columns: readonly Field[];
  readonly stored: readonly Field[];
  /** The digests of the files whose rows are deleted first. */
  readonly replaced: readonly string[];
  /** Leaves out rows that the table has already, copy for copy, but for this column. */
  readonly onceBut?: string;
}

/** Adds rows that wait in another table to the action's own, with any columns that are new. */
export function lowerAddition(action: Action, addition: Addition): WritePlan<Append> {
  const { target: table } = action;
  const { columns, heldIn, replaced, onceBut } = addition;
  const additions = newColumns(action, addition).map(
    ({ name, type }) => `ADD COLUMN ${quoteName(name)} ${typeSql(type)}`,
  );
  const before = [
    ...(additions.length > 0 ? [`ALTER TABLE ${quoteTable(table)} ${additions.join(", ")}`] : []),
    ...(replaced.length > 0 ? [deleteFiles(action, replaced)] : []),
  ];
  const compared = columns.map(({ name }) => name).filter((name) => name !== onceBut);
  const query = wrapQuery(
    fromConfig(action, `SELECT ${columnList(columns)} FROM (\n`),
    addition.query,
    `\n) AS ${NEW_ROWS}`,
    onceBut ? onlyRowsNotIn(table, compared) : "",
  );
  const write = { kind: "append", table, storage: {}, query, change: keepColumns(columns), heldIn } as const;
  return { ...planOf(action, write), before: before.map((statement) => fromConfig(action, statement)) };
}

/** What follows a FROM clause to keep only the rows that the table lacks, copy for copy, in these columns. */
export function onlyRowsNotIn(table: TableName, columns: readonly string[]): string {
  const identity = rowIdentity(columns);
  return `
LEFT JOIN (SELECT ${identity} AS sqlxc_identity, COUNT(*) AS sqlxc_copies FROM ${quoteTable(table)} AS sqlxc_stored_rows GROUP BY 1)
  ON ${identity} = sqlxc_identity
WHERE TRUE
QUALIFY ROW_NUMBER() OVER (PARTITION BY ${identity}) > IFNULL(sqlxc_copies, 0)`;
}

function deleteFiles(action: Action, digests: readonly string[]): string {
  const column = "storage" in action && columnToFilter(action.storage);
  const filter = column ? ` AND ${everyPartition(column)}` : "";
  return `DELETE FROM ${quoteTable(action.target)} WHERE ${DIGEST_COLUMN} IN (${digests.map(quoteString).join(", ")})${filter}`;
}

function newColumns({ target }: Action, { columns, stored }: Addition): Field[] {
  return columns.filter(({ name, type }) => {
    const found = findColumn(stored, name);
    if (!found || sameType(found.type, type)) return !found;
    throw new UserError({
      code: "cannot-append",
      message: `Column ${name} is ${formatType(found.type)} in ${shortName(target)}, but ${formatType(type)} in the new rows.`,
      hint: "Give it its old type again, or change the table. --full-refresh starts anew, from the input that is there now.",
    });
  });
}
