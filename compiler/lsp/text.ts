import type { Position, Range as LineRange } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Diagnostic, Site } from "../base/diagnostic.js";
import { getOrAdd } from "../base/maps.js";
import { formatPlace, type Place, type Range, type SourceFile } from "../base/source.js";

/** A position in a file. */
export interface Cursor {
  readonly file: SourceFile;
  /** In UTF-16 code units, from 0, in the text with LF line ends. */
  readonly offset: number;
}

/** A cursor just after a word is still at it. */
export const touches = ({ start, end }: Range, offset: number): boolean => start <= offset && offset <= end;

export const textAt = ({ file, range }: Site): string => file.text.slice(range.start, range.end);

export function replaced(text: string, { start, end }: Range, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** The run of `characters` around the cursor, which may be empty. */
export function wordAt({ file: { text }, offset }: Cursor, characters = /\w/): Range {
  let [start, end] = [offset, offset];
  while (characters.test(text.charAt(start - 1))) start--;
  while (characters.test(text.charAt(end))) end++;
  return { start, end };
}

const linesByFile = new WeakMap<SourceFile, TextDocument>();

function linesOf(file: SourceFile): TextDocument {
  return getOrAdd(linesByFile, file, () => TextDocument.create(file.path, "", 0, file.text));
}

export const cursorAt = (file: SourceFile, at: Position): Cursor => ({ file, offset: linesOf(file).offsetAt(at) });

export function lineRangeOf({ file, range }: Site): LineRange {
  return { start: linesOf(file).positionAt(range.start), end: linesOf(file).positionAt(range.end) };
}

export function lineRangeOfPlace({ line = 1, column = 1, length = 0 }: Partial<Place>): LineRange {
  const start = { line: line - 1, character: column - 1 };
  return { start, end: { ...start, character: start.character + length } };
}

export function siteOfPlace(file: SourceFile, place: Place): Site {
  const start = cursorAt(file, lineRangeOfPlace(place).start).offset;
  return { file, range: { start, end: start + (place.length ?? 0) } };
}

/** On one line, for where the editor shows plain text. */
export const diagnosticText = ({ place, message, hint }: Diagnostic): string =>
  [place && `${formatPlace(place)}:`, message, hint].filter(Boolean).join(" ");
