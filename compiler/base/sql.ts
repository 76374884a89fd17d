import type { Site } from "./diagnostic.js";
import { lastIndexUpTo, placeOf, type Place, type Range, type SourceFile } from "./source.js";

/** Where the SQL came from, from `offset` up to the next origin. */
export type Origin = { readonly offset: number } & (FileOrigin | { readonly place: Place });

interface FileOrigin {
  readonly file: SourceFile;
  readonly range: Range;
  /** True for text copied from the file; false for what a `${}` or a config key at `range` produced. */
  readonly verbatim: boolean;
}

/** GoogleSQL text that knows its way back to the user's files. */
export interface Sql {
  readonly text: string;
  /** Sorted by offset. */
  readonly origins: readonly Origin[];
}

/** SQL that is its own source, such as a query typed on the command line. */
export function sqlFromText(text: string, path = "query"): Sql {
  return {
    text,
    origins: [{ offset: 0, file: { path, text }, range: { start: 0, end: text.length }, verbatim: true }],
  };
}

/** SQL that we write for no action, so that an error in it has no place in a file. */
export const unplacedSql = (text: string): Sql => ({ text, origins: [] });

/** Joins SQL, keeping origins. A plain string counts as coming from the piece before it, or else the one after. */
export function joinSql(pieces: readonly (Sql | string)[]): Sql {
  let text = "";
  const origins: Origin[] = [];
  for (const piece of pieces) {
    if (typeof piece !== "string") {
      for (const origin of piece.origins) origins.push(movedTo(origin.offset + text.length, origin));
    }
    text += typeof piece === "string" ? piece : piece.text;
  }
  return { text, origins };
}

/** Naming the members is several times quicker than spreading them, and every script is joined many times over. */
function movedTo(offset: number, origin: Origin): Origin {
  if ("place" in origin) return { offset, place: origin.place };
  return { offset, file: origin.file, range: origin.range, verbatim: origin.verbatim };
}

export function sliceSql({ text, origins }: Sql, { start, end }: Range): Sql {
  const kept = origins.filter(({ offset }) => offset < end);
  return {
    text: text.slice(start, end),
    origins: kept.map((origin) => ({ ...origin, offset: origin.offset - start })),
  };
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

/** The origin of the character at an offset of the SQL. */
export function originAt({ origins }: Sql, at: number): Origin | undefined {
  return origins[lastIndexUpTo(origins, at, ({ offset }) => offset)];
}

/** Where the text at `range` was copied from. Undefined if JavaScript or a config key gave any of it. */
export function writtenSite(sql: Sql, { start, end }: Range): Site | undefined {
  const origin = originAt(sql, start);
  if (!origin || "place" in origin || !origin.verbatim) return undefined;
  const shift = origin.range.start - origin.offset;
  const range = { start: start + shift, end: end + shift };
  return range.end <= origin.range.end ? { file: origin.file, range } : undefined;
}

/** The place in the user's file that gave rise to `range` of the SQL. */
export function placeInSql(sql: Sql, range: Range): Place | undefined {
  const origin = originAt(sql, range.start);
  if (!origin) return undefined;
  if ("place" in origin) return origin.place;
  if (!origin.verbatim) return placeOf(origin.file, origin.range);
  const inFile = (offset: number): number =>
    Math.min(origin.range.start + Math.max(0, offset - origin.offset), origin.range.end);
  return placeOf(origin.file, { start: inFile(range.start), end: inFile(range.end) });
}

export const isSql = (value: object): value is Sql => "text" in value && "origins" in value;
export interface Edit<Text = string> {
  readonly range: Range;
  readonly text: Text;
}

/** The SQL with each range replaced. The rest still knows its way back to the user's files. */
export function editSql(sql: Sql, edits: readonly Edit<Sql | string>[]): Sql {
  const pieces: (Sql | string)[] = [];
  let start = 0;
  for (const { range, text } of edits.toSorted((a, b) => a.range.start - b.range.start)) {
    pieces.push(excerpt(sql, { start, end: range.start }), text);
    start = range.end;
  }
  return joinSql([...pieces, excerpt(sql, { start, end: sql.text.length })]);
}
