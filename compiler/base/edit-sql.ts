import { excerpt } from "../base/sql.js";
import type { Range } from "./source.js";
import { joinSql, type Sql } from "./sql.js";

export interface Edit {
  readonly range: Range;
  readonly text: string;
}

/** The SQL with each range replaced. The rest still knows its way back to the user's files. */
export function editSql(sql: Sql, edits: readonly Edit[]): Sql {
  const pieces: (Sql | string)[] = [];
  let start = 0;
  for (const { range, text } of edits.toSorted((a, b) => a.range.start - b.range.start)) {
    pieces.push(excerpt(sql, { start, end: range.start }), text);
    start = range.end;
  }
  return joinSql([...pieces, excerpt(sql, { start, end: sql.text.length })]);
}
