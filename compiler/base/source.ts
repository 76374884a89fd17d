import { getOrAdd } from "./maps.js";

export interface SourceFile {
  /** From the project's folder, with `/` on every system. */
  readonly path: string;
  readonly text: string;
}

/** Offsets in UTF-16 code units, from 0; `end` is exclusive. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export const encloses = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

export const hasOffset = ({ start, end }: Range, offset: number): boolean => start <= offset && offset < end;

/** Where to look. A data file may have only a line, and a whole file neither line nor column. */
export interface Place {
  readonly file: string;
  /** From 1. */
  readonly line?: number;
  /** From 1, in UTF-16 code units. */
  readonly column?: number;
  /** How much of the line is meant, in UTF-16 code units. */
  readonly length?: number;
  /** The line itself, so that a code frame needs no second read. */
  readonly lineText?: string;
}

const lineStartsByFile = new WeakMap<SourceFile, number[]>();
const LINE_END = /\r\n?|\n/g;

/** Where the file's lines start, at least up to the one after `offset`. Most files are asked only about their top. */
function lineStartsOf(file: SourceFile, offset: number): readonly number[] {
  const starts = getOrAdd(lineStartsByFile, file, () => [0]);
  LINE_END.lastIndex = starts.at(-1) ?? 0;
  // Infinity ends the list, so that a long last line is searched only once.
  while ((starts.at(-1) ?? 0) <= Math.min(offset, file.text.length))
    starts.push(LINE_END.test(file.text) ? LINE_END.lastIndex : Infinity);
  return starts;
}

/** The index of the last item whose key is at most `limit`, in items sorted by that key; 0 if there is none. */
export function lastIndexUpTo<T>(items: readonly T[], limit: number, keyOf: (item: T) => number): number {
  let low = 0;
  let high = items.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (keyOf(items[middle] as T) <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

const lineEndLength = (line: string): number => ["\r\n", "\n", "\r"].find((end) => line.endsWith(end))?.length ?? 0;

export function placeOf(file: SourceFile, range: Range): Required<Place> {
  const starts = lineStartsOf(file, range.start);
  const index = lastIndexUpTo(starts, range.start, (start) => start);
  const lineStart = starts[index] ?? 0;
  const line = file.text.slice(lineStart, starts[index + 1]);
  const lineText = line.slice(0, line.length - lineEndLength(line));
  const length = Math.max(0, Math.min(range.end, lineStart + lineText.length) - range.start);
  return { file: file.path, line: index + 1, column: range.start - lineStart + 1, length, lineText };
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}
