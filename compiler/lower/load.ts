import { UserError } from "../base/diagnostic.js";
import { quoteName, quoteString } from "../base/quote.js";
import { joinSql, type Sql } from "../base/sql.js";
import { quoteTable, shortName } from "../base/table-name.js";
import { formatType, sameType, type Field } from "../base/types.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import { DIGEST_COLUMN, type Action } from "../model/action.js";
import { columnToFilter, everyPartition, fromConfig, scriptOf } from "./script.js";

export interface Addition {
  readonly query: Sql;
  /** Those of the query. */
  readonly columns: readonly Field[];
  readonly stored: readonly Field[];
  /** The digests of the files whose rows are deleted first. */
  readonly replaced: readonly string[];
  /** Leaves out rows that the table has already, but for this column. */
  readonly onceBut?: string;
}

/** The script that adds rows to a table, and any columns that are new. */
export function renderAppend(action: Action, addition: Addition): Sql {
  const { query, columns, replaced, onceBut } = addition;
  const table = quoteTable(action.target);
  const additions = newColumns(action, addition).map(
    ({ name, type }) => `ADD COLUMN ${quoteName(name)} ${formatType(type)}`,
  );
  const before = [
    ...(additions.length > 0 ? [`ALTER TABLE ${table} ${additions.join(", ")}`] : []),
    ...(replaced.length > 0 ? [deleteFiles(action, replaced)] : []),
  ];
  const list = (fields: readonly Field[]): string => fields.map(({ name }) => quoteName(name)).join(", ");
  const identity = rowIdentity(columns.map(({ name }) => name).filter((name) => name !== onceBut));
  const rows = wrapQuery(
    fromConfig(action, `SELECT ${list(columns)} FROM (\n`),
    query,
    "\n) AS sqlxc_new_rows",
    onceBut ? `\nWHERE ${identity} NOT IN (SELECT ${identity} FROM ${table} AS sqlxc_stored_rows)` : "",
  );
  const insert = joinSql([fromConfig(action, `INSERT INTO ${table} (${list(columns)})\n`), rows]);
  return scriptOf([...before.map((statement) => fromConfig(action, statement)), insert]);
}

function deleteFiles(action: Action, digests: readonly string[]): string {
  const column = "storage" in action && columnToFilter(action.storage);
  const filter = column ? ` AND ${everyPartition(column)}` : "";
  return `DELETE FROM ${quoteTable(action.target)} WHERE ${DIGEST_COLUMN} IN (${digests.map(quoteString).join(", ")})${filter}`;
}

/** As JSON, rows compare whatever their types, and NULL equals NULL. */
export function rowIdentity(columns: readonly string[]): string {
  return `TO_JSON_STRING(STRUCT(${columns.map(quoteName).join(", ")}))`;
}

function newColumns({ target }: Action, { columns, stored }: Addition): Field[] {
  return columns.filter(({ name, type }) => {
    const found = stored.find((column) => column.name.toLowerCase() === name.toLowerCase());
    if (!found || sameType(found.type, type)) return !found;
    throw new UserError({
      code: "cannot-append",
      message: `Column ${name} is ${formatType(found.type)} in ${shortName(target)}, but ${formatType(type)} in the new rows.`,
      hint: "Give it its old type again, or change the table. --full-refresh starts anew, from the input that is there now.",
    });
  });
}
