import { formatType, STRING, type Field } from "../base/types.js";
import { originalOf, REASON_COLUMN, REASON_SEPARATOR } from "../model/quarantine.js";
import { duckString } from "../translate/names.js";
import type { FileRows } from "./reader.js";

/** Whether a column's text can fail to be a value of its type, and so is kept beside it for the error table. */
export const hasOriginal = ({ type }: Field): boolean => type.kind !== "STRING";

/** Names the original texts that follow a reader's columns, and adds the reason why a row could not be read. */
export function withReasons({ columns, queries }: FileRows): FileRows {
  const converted = columns.filter(hasOriginal);
  const reasons = converted.map((column, position) => {
    const isUnread = `v${columns.indexOf(column)} IS NULL AND regexp_matches(v${columns.length + position}, '[^\\s\\pZ]')`;
    // The value stays out of the reason, which is shown in logs.
    return `CASE WHEN ${isUnread} THEN ${duckString(`${column.name} is not a valid ${formatType(column.type)}`)} END`;
  });
  const reason = `nullif(concat_ws(${[duckString(REASON_SEPARATOR), "NULL", ...reasons].join(", ")}), '')`;
  const names = [...columns, ...converted].map((_, index) => `v${index}`).join(", ");
  const added = [...converted.map(({ name }) => originalOf(name)), REASON_COLUMN];
  return {
    columns: [...columns, ...added.map((name) => ({ name, type: STRING }))],
    queries: queries.map((query) => ({ ...query, sql: `SELECT *, ${reason} FROM (${query.sql}) AS rows(${names})` })),
  };
}
