import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { UserError } from "../../base/diagnostic.js";
import { JSON_NESTING_LIMIT } from "../../base/json.js";
import type { Place } from "../../base/source.js";
import { textOf, type TextFile } from "../input-file.js";
import { MOST_ROW_BYTES, showValue, type InputFile } from "../reader.js";

/** Parsed JSON, in which a number is a string that starts with `NUMBER_MARK`, so that no digit is lost. */
export type Json = null | boolean | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json;
}

/** Half of a surrogate pair, which no valid text holds on its own. */
const NUMBER_MARK = "\udfff";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

export const numeralOf = (json: Json): string | undefined =>
  typeof json === "string" && json.startsWith(NUMBER_MARK) ? json.slice(1) : undefined;

export const isArray = (json: Json): json is readonly Json[] => Array.isArray(json);

export const isObject = (json: Json): json is JsonObject => typeof json === "object" && json !== null && !isArray(json);

export function jsonText(json: Json): string {
  if (isArray(json)) return `[${json.map(jsonText).join(",")}]`;
  if (!isObject(json)) return numeralOf(json) ?? JSON.stringify(json);
  const members = Object.entries(json).map(([key, value]) => `${JSON.stringify(key)}:${jsonText(value)}`);
  return `{${members.join(",")}}`;
}

function isTooDeep(json: Json, levelsLeft: number): boolean {
  if (json === null || typeof json !== "object") return false;
  return levelsLeft === 0 || Object.values(json).some((member) => isTooDeep(member, levelsLeft - 1));
}

export function parseLine(line: string): Json | undefined {
  try {
    return JSON.parse(
      line.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"${NUMBER_MARK}${token}"`)),
    ) as Json;
  } catch {
    return undefined;
  }
}

export interface JsonRecord {
  readonly record: JsonObject;
  readonly place: Place;
}

/** The objects of a file: one on each line that is not blank, or the elements of one array. */
export async function* recordsOf(source: TextFile): AsyncGenerator<JsonRecord> {
  const isOneArray = await startsWithBracket(source);
  for await (const { text, line } of isOneArray ? elementsOf(textOf(source), source.file) : linesOf(source)) {
    const place = { file: source.file.shown, line };
    const record = parseLine(text);
    if (record === undefined || !isObject(record)) throw notAnObject(text, place, isOneArray);
    if (text.length > JSON_NESTING_LIMIT && isTooDeep(record, JSON_NESTING_LIMIT)) {
      throw new UserError({
        code: "bad-row",
        message: `The row is nested more than ${JSON_NESTING_LIMIT} levels deep.`,
        place,
      });
    }
    yield { record, place };
  }
}

async function startsWithBracket(source: TextFile): Promise<boolean> {
  for await (const piece of textOf(source)) if (piece.trim() !== "") return piece.trimStart().startsWith("[");
  return false;
}

async function* linesOf(source: TextFile): AsyncGenerator<RecordText> {
  const input = Readable.from(textOf(source));
  let line = 0;
  try {
    for await (const text of createInterface({ input, crlfDelay: Infinity })) {
      line++;
      if (text.trim() !== "") yield { text, line };
    }
  } finally {
    input.destroy();
  }
}

function notAnObject(text: string, place: Place, isElement: boolean): UserError {
  const isDocument = isElement || /^\s*\{\s*$/.test(text);
  return new UserError({
    code: "bad-row",
    message: `The ${isElement ? "array's element" : "line"} is not one whole JSON object: ${showValue(text.trim())}.`,
    hint: isDocument
      ? "The file must be one array of objects, or have one object on each line, as `jq -c` writes them."
      : "Correct or remove the line. If it is the last, the file may have been cut short.",
    place,
  });
}

/** The text of one record, and the line on which it starts. */
interface RecordText {
  readonly text: string;
  readonly line: number;
}

/**
 * Cuts a file that is one JSON array into the texts of its elements, without holding it whole. It follows only strings
 * and brackets; whether an element is valid is for the parser to say.
 */
export async function* elementsOf(pieces: AsyncIterable<string>, file: InputFile): AsyncGenerator<RecordText> {
  let [line, depth] = [1, 0];
  let [isInString, isEscaped, isClosed, hasComma] = [false, false, false, false];
  let element: { text: string; line: number } | undefined;
  const broken = (message: string, at = line): UserError =>
    new UserError({
      code: "bad-row",
      message,
      hint: "The file must be one array of objects, or have one object on each line. It may have been cut short.",
      place: { file: file.shown, line: at },
    });
  for await (const piece of pieces) {
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      const character = piece.charAt(at);
      if (character === "\n") line++;
      if (isInString) {
        isInString = isEscaped || character !== '"';
        isEscaped = !isEscaped && character === "\\";
      } else if (character <= " ") continue;
      else if (isClosed) throw broken("More text follows the end of the JSON array.");
      else if (depth === 0) depth = 1;
      else if (depth === 1 && (character === "," || character === "]")) {
        if (element) yield { text: element.text + piece.slice(start, at), line: element.line };
        else if (hasComma || character === ",") throw broken("The JSON array has a comma too many.");
        [element, hasComma, isClosed] = [undefined, true, character === "]"];
      } else {
        if (!element) [element, start] = [{ text: "", line }, at];
        if (character === '"') isInString = true;
        else if (character === "{" || character === "[") depth++;
        else if (depth > 1 && (character === "}" || character === "]")) depth--;
      }
    }
    if (element && (element.text += piece.slice(start)).length > MOST_ROW_BYTES)
      throw broken(`The record is longer than ${MOST_ROW_BYTES / 2 ** 20} MB.`, element.line);
  }
  if (!isClosed) throw broken("The JSON array is never closed.", element?.line);
}
