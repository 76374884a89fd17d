import { jsonNumber, parseJson, printJson, survivesAsDouble, type Json } from "../../../base/json.js";
import { toPlainValue } from "../../../base/plain-value.js";
import type { Field, SqlType } from "../../../base/types.js";
import { valueToText } from "../../../base/value-text.js";
import type { Value } from "../../../base/values.js";
import { quoteJsonText } from "./text-scanner.js";

/** What becomes of a number that is too wide: an error, the nearest double, or a string. */
export type WideNumbers = "exact" | "round" | "stringify";

export const LARGEST_SAFE_INTEGER = 2n ** 53n;
const INDENT = "  ";

export const isSafeInteger = (value: bigint): boolean =>
  value >= -LARGEST_SAFE_INTEGER && value <= LARGEST_SAFE_INTEGER;
const isSafeNumeral = (numeral: string): boolean => !numeral.includes(".") && isSafeInteger(BigInt(numeral));

function fieldsOf(type: SqlType): readonly Field[] {
  if (type.kind === "RANGE") return ["start", "end"].map((name) => ({ name, type: type.element }));
  return type.kind === "STRUCT" ? type.fields : [];
}

/** The text of a value that JSON holds as a string. */
const stringOf = (value: Value, type: SqlType): string => toPlainValue(value, type) as string;

function exactNumberToJson(numeral: string, wide: WideNumbers): Json {
  if (wide !== "stringify") return jsonNumber(numeral, wide);
  const number = jsonNumber(numeral, "round");
  return (typeof number === "bigint" ? isSafeInteger(number) : survivesAsDouble(numeral)) ? number : numeral;
}

/** The encoding of TO_JSON, which the constructors and mutators share. */
export function toJson(value: Value, type: SqlType, wide: WideNumbers): Json {
  if (value === null || typeof value === "boolean") return value;
  const parts = value as readonly Value[];
  switch (type.kind) {
    case "INT64":
    case "NUMERIC":
    case "BIGNUMERIC":
      return exactNumberToJson(valueToText(value, type), wide);
    case "FLOAT64":
      return Number.isFinite(value) ? (value as number) || 0 : stringOf(value, type);
    case "JSON":
      return parseJson(value as string);
    case "ARRAY":
      return parts.map((element) => toJson(element, type.element, wide));
    case "RANGE":
    case "STRUCT":
      return objectOf(fieldsOf(type).map((field, at) => [field.name, toJson(parts[at] ?? null, field.type, wide)]));
    default:
      return stringOf(value, type);
  }
}

/** Of members with the same key, the first is kept. */
export const objectOf = (members: readonly (readonly [string, Json])[]): Json => new Map(members.toReversed());

/** The encoding of TO_JSON_STRING: fields stay in order, and a number that a double might not hold is a string. */
export function toJsonText(value: Value, type: SqlType): string {
  if (value === null || typeof value === "boolean") return printJson(value);
  const parts = value as readonly Value[];
  switch (type.kind) {
    case "INT64":
    case "NUMERIC":
    case "BIGNUMERIC": {
      const numeral = valueToText(value, type);
      return isSafeNumeral(numeral) ? numeral : `"${numeral}"`;
    }
    case "FLOAT64":
      if (Object.is(value, -0)) return "-0";
      return Number.isFinite(value) ? valueToText(value, type) : `"${stringOf(value, type)}"`;
    case "JSON":
      return value as string;
    case "ARRAY":
      return `[${parts.map((element) => toJsonText(element, type.element)).join(",")}]`;
    case "RANGE":
    case "STRUCT": {
      const member = (field: Field, at: number): string =>
        `${quoteJsonText(field.name)}:${toJsonText(parts[at] ?? null, field.type)}`;
      return `{${fieldsOf(type).map(member).join(",")}}`;
    }
    default:
      return quoteJsonText(stringOf(value, type));
  }
}

/** Lays out JSON text that has no white space, one member or element a line. */
export function prettyPrint(text: string): string {
  let depth = 0;
  const newLine = (): string => `\n${INDENT.repeat(depth)}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[\]|\{\}|[[\]{},:]/g, (token) => {
    if (token === ":") return ": ";
    if (token.length > 1) return token;
    if (token === "]" || token === "}") {
      depth--;
      return newLine() + token;
    }
    if (token !== ",") depth++;
    return token + newLine();
  });
}
