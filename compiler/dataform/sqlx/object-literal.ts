// Reads and edits an object that is written out in a file's code, such as its config block, without running it. An edit
// leaves the rest of the text as it is, comments included. `rename` and `explore` both change configs by this means.

import { runInThisContext } from "node:vm";
import type { Site } from "../../base/diagnostic.js";
import type { Range, SourceFile } from "../../base/source.js";
import type { Token } from "./javascript.js";
import { codeOf, regionsOf, valueOf } from "./regions.js";

/** Its range is in the file's text with LF line ends and no byte-order mark. */
export interface FileEdit extends Site {
  readonly text: string;
}

export interface ObjectLiteral {
  readonly file: SourceFile;
  /** The offset after its opening brace. */
  readonly open: number;
  /** Those between its braces, without comments. */
  readonly tokens: readonly Token[];
}

export interface Property extends Range {
  /** Absent for a spread, a method or a computed key. */
  readonly key?: string;
  readonly value: readonly Token[];
}

export type Strings = string | readonly Strings[];

/** The tokens from `start` up to the first one outside brackets that `ends` them, or that closes a bracket around them. */
export function takeUntil(tokens: readonly Token[], start: number, ends = ""): Token[] {
  let depth = 0;
  const end = tokens.findIndex(({ kind, text }, at) => {
    if (at < start) return false;
    if (kind === "template") depth += Number(text.endsWith("${")) - Number(text.startsWith("}"));
    if (kind === "symbol") depth += Number("([{".includes(text)) - Number(")]}".includes(text));
    return depth < 0 || (depth === 0 && text === ends);
  });
  return tokens.slice(start, end < 0 ? undefined : end);
}

function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = [];
  for (let at = 0; at < tokens.length;) {
    const item = takeUntil(tokens, at, ",");
    items.push(item);
    at += item.length + 1;
  }
  return items;
}

/** Whether the value is one pair of these brackets, with nothing after it. */
const isBracketed = (value: readonly Token[], bracket: string): boolean =>
  value[0]?.text === bracket && takeUntil(value, 1).length === value.length - 2;

export function objectAt(file: SourceFile, tokens: readonly Token[], brace: number): ObjectLiteral {
  return { file, open: tokens[brace]?.end ?? 0, tokens: takeUntil(tokens, brace + 1) };
}

/** The value as an object, unless code computes it. */
export function objectIn(file: SourceFile, value: readonly Token[]): ObjectLiteral | undefined {
  return isBracketed(value, "{") ? objectAt(file, value, 0) : undefined;
}

/** The value as a string, or as nested lists of strings, unless code computes any of it. */
export function stringsIn(value: readonly Token[]): Strings | undefined {
  // The token is one string literal, so running it only reads its escapes.
  if (value.length === 1 && value[0]?.kind === "string") return runInThisContext(value[0].text) as string;
  if (!isBracketed(value, "[")) return undefined;
  const items = splitAtCommas(value.slice(1, -1)).map(stringsIn);
  return items.every((item) => item !== undefined) ? items : undefined;
}

export function configBlockOf(file: SourceFile): ObjectLiteral | undefined {
  const block = regionsOf(file).findLast(({ kind }) => kind === "config");
  return block && { file, open: block.inner.start, tokens: codeOf(file, [block]) };
}

export function propertiesOf({ tokens }: ObjectLiteral): Property[] {
  return splitAtCommas(tokens).flatMap((all) => {
    const [name, colon, ...value] = all;
    if (!name) return [];
    const range = { start: name.start, end: (all.at(-1) ?? name).end };
    if (colon && colon.text !== ":") return { ...range, value: all };
    // A name alone is both the key and the value.
    return { ...range, key: valueOf(name), value: colon ? value : [name] };
  });
}

/** As in JavaScript, the last one with that key counts. */
export function propertyOf(object: ObjectLiteral | undefined, key: string): Property | undefined {
  return object && propertiesOf(object).findLast((property) => property.key === key);
}

export function insert(file: SourceFile, at: number, text: string): FileEdit {
  return { file, range: { start: at, end: at }, text };
}

/** Puts code before and after the property's value. */
export function wrapValue(file: SourceFile, property: Property, before: string, after: string): FileEdit[] {
  const start = property.value[0]?.start ?? property.start;
  const key = start === property.start ? `${property.key}: ` : "";
  return [insert(file, start, key + before), insert(file, property.end, after)];
}

/** Puts the property last, on a line of its own if the first property has one. */
export function appendProperty({ file, open, tokens }: ObjectLiteral, code: string): FileEdit {
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (!first || !last) return insert(file, open, ` ${code} `);
  const space = /\n[ \t]*$/.exec(file.text.slice(open, first.start))?.[0] ?? " ";
  return insert(file, last.end, last.text === "," ? `${space}${code},` : `,${space}${code}`);
}

/** Removes the property, and the comma after it. */
export function removeProperty({ file, tokens }: ObjectLiteral, property: Property): FileEdit[] {
  const comma = tokens.find(({ start }) => start >= property.end);
  return [property, ...(comma ? [comma] : [])].map((range) => ({ file, range, text: "" }));
}
