import type { Diagnostic } from "./diagnostic.js";
import { placeOf, type Range, type SourceFile } from "./source.js";
import type { Problem } from "./validate.js";

/** A stretch of a file. Unlike a `Place`, it costs nothing until its line is asked for. */
export interface Site {
  readonly file: SourceFile;
  readonly range: Range;
}

export const startOf = (file: SourceFile): Site => ({ file, range: { start: 0, end: 0 } });

const WORD_CHARACTER = /[\w$]/;
const AFTER_KEY = /["']?\s*:/y;

function indexOfKey(text: string, key: string, from: number): number {
  for (let at = key ? text.indexOf(key, from) : -1; at >= 0; at = text.indexOf(key, at + 1)) {
    AFTER_KEY.lastIndex = at + key.length;
    if (AFTER_KEY.test(text) && !WORD_CHARACTER.test(text.charAt(at - 1))) return at;
  }
  return -1;
}

/** Where the nested key `path` is next written in JavaScript, JSON or YAML; as near to that as can be found. */
export function siteOfKey(from: Site, path: readonly string[]): Site {
  let range = from.range;
  for (const key of path) {
    const start = indexOfKey(from.file.text, key, range.start);
    if (start >= 0) range = { start, end: start + key.length };
  }
  return { file: from.file, range };
}

export function diagnosticAt({ file, range }: Site, problem: Problem): Diagnostic {
  return { severity: "error", ...problem, place: placeOf(file, range) };
}
