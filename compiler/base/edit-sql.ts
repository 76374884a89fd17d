import type { Range } from "./source.js";
import { joinSql, sliceSql, type Sql } from "./sql.js";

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

/** A slice that can be joined to other SQL, as none of its origins lies before its start. */
export function excerpt(sql: Sql, range: Range): Sql {
  const { text, origins } = sliceSql(sql, range);
  const first = Math.max(
    origins.findLastIndex(({ offset }) => offset <= 0),
    0,
  );
  const kept = origins.slice(first).map((origin) => {
    if (origin.offset >= 0) return origin;
    if ("place" in origin || !origin.verbatim) return { ...origin, offset: 0 };
    const start = Math.min(origin.range.start - origin.offset, origin.range.end);
    return { ...origin, offset: 0, range: { ...origin.range, start } };
  });
  return { text, origins: kept };
}
