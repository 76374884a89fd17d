// The SQL that sorts a table's new rows into those that it keeps, duplicates, and those that it sets aside.

import { joinSql, type Sql } from "../base/sql.js";
import { quoteName, quoteString, type TableName } from "../base/table-name.js";
import { wrapQuery } from "../googlesql/syntax/wrap-query.js";
import type { Action, QuarantiningAction, Rule } from "./action.js";

/** Why a row is set aside. It is NULL for any other. */
export const REASON_COLUMN = "error_reason";
export const REASON_SEPARATOR = "; ";
export const CAUGHT_COLUMN = "error_caught_at";

/** Where a load keeps a column's text while its rows are being judged. */
export const originalOf = (column: string): string => `sqlxc_text_${column}`;

export const errorTableOf = (table: TableName): TableName => ({ ...table, name: `${table.name}_errors` });

export type QuarantineRule = Pick<Rule, "name" | "when" | "input" | "setAside" | "duplicates">;

/** Whether the rule takes rows away, and so is counted before the table has them. */
export const removesRows = ({ setAside, duplicates }: QuarantineRule): boolean => Boolean(setAside || duplicates);

/** With an input, the rule only counts what the table's own query removes. */
export const removesDuplicates = ({ duplicates, input }: QuarantineRule): boolean => Boolean(duplicates && !input);

/** The query's rows, each with its reason. A load's rows come with one already, for values that could not be read. */
export function judgedRows(query: Sql | string, rules: readonly QuarantineRule[], hasReason = false): Sql {
  const reasons = rules
    .filter(({ setAside }) => setAside)
    .flatMap(({ name, when = "" }) => [",\n  IF(", when, `\n  , ${quoteString(name)}, NULL)`]);
  const [columns, earlier] = hasReason ? [`* EXCEPT (${REASON_COLUMN})`, REASON_COLUMN] : ["*", "CAST(NULL AS STRING)"];
  const opening = joinSql([
    `SELECT ${columns}, NULLIF(ARRAY_TO_STRING([\n  ${earlier}`,
    ...reasons,
    `\n], ${quoteString(REASON_SEPARATOR)}), '') AS ${REASON_COLUMN}\nFROM (\n`,
  ]);
  return wrapQuery(opening, query, "\n) AS ruled_rows");
}

const duplicateFlag = (index: number): string => `sqlxc_duplicate_${index}`;

/** The rows that are not set aside, and a column for each rule on duplicates. A bad row displaces no good one. */
export function flaggedRows(judged: Sql | string, rules: readonly QuarantineRule[]): { query: Sql; flags: string[] } {
  const removing = rules.filter(removesDuplicates);
  const flags = removing.flatMap(({ when = "" }, index) => [
    ",\n  (",
    when,
    `\n  ) IS TRUE AS ${duplicateFlag(index)}`,
  ]);
  const opening = joinSql(["SELECT *", ...flags, "\nFROM (\n"]);
  const query = wrapQuery(opening, judged, `\n) AS ruled_rows\nWHERE ${REASON_COLUMN} IS NULL`);
  return { query, flags: removing.map((_, index) => duplicateFlag(index)) };
}

/** The rows that the table keeps, without the columns that are only for its error table. */
export function keptRows(judged: Sql | string, rules: readonly QuarantineRule[], originals: readonly string[]): Sql {
  const { query, flags } = flaggedRows(judged, rules);
  const select = `SELECT * EXCEPT (${[REASON_COLUMN, ...originals.map(quoteName), ...flags].join(", ")})`;
  if (flags.length === 0) return wrapQuery(`${select}\nFROM (\n`, judged, `\n)\nWHERE ${REASON_COLUMN} IS NULL`);
  return wrapQuery(`${select}\nFROM (\n`, query, `\n)\nWHERE NOT (${flags.join(" OR ")})`);
}

export function setAsideRows(judged: Sql | string, values = `* EXCEPT (${REASON_COLUMN})`): Sql {
  const select = `SELECT ${REASON_COLUMN}, CURRENT_TIMESTAMP() AS ${CAUGHT_COLUMN}, ${values}`;
  return wrapQuery(`${select}\nFROM (\n`, judged, `\n)\nWHERE ${REASON_COLUMN} IS NOT NULL`);
}

export function hasErrorTable(action: Action): action is QuarantiningAction {
  return "errors" in action && action.errors !== undefined;
}
