import { normaliseJson, printJson, type Json } from "../../../base/json.js";
import { BOOL, JSON_TYPE, STRING } from "../../../base/types.js";
import { mapList } from "../../lists.js";
import { duckString } from "../../translation.js";
import { fieldsOf } from "../comparison.js";
import { clockText } from "../date-time/casts.js";
import type { Form, FormContext, FormTable, Operand, Routine } from "../form.js";
import { unless } from "../math/guards.js";
import { computed, plainRoutine } from "../routines.js";
import { requireThat } from "../string/routine.js";
import { LARGEST_SAFE_INTEGER, objectOf, prettyPrint, toJson, toJsonText } from "./encoding.js";
import { normaliseEverydayJson } from "./everyday.js";
import { elementsOf, inPairs, typedRoutine, wideNumberMode, type TypedValue } from "./routine.js";
import { quoteJsonText } from "./text-scanner.js";

/** The characters that a JSON string escapes, as a pattern. */
const ESCAPED = String.raw`[\x00-\x1f"\\\x{2028}\x{2029}]`;

/** Deeper values are left to the routine, as each level of arrays is a lambda. */
const MOST_NATIVE_LEVELS = 3;

const TO_JSON_STRING = typedRoutine("to_json_string", ({ value, type }, { value: pretty }) => {
  if (pretty === null) return null;
  const text = toJsonText(value, type);
  return pretty ? prettyPrint(text) : text;
});

/** Hashing this text is the usual way to make a key, so the usual types are written without the routine. */
const toJsonString: Form = (context, value, pretty) =>
  pretty.constant === false ? compactSql(context, value, 0) : context.compute(TO_JSON_STRING, [value, pretty]);

function compactSql(context: FormContext, value: Operand, level: number): string {
  const byRoutine = (): string => context.compute(TO_JSON_STRING, [value, context.literal(false, BOOL)]);
  const sql = level <= MOST_NATIVE_LEVELS ? nativeSql(context, value, level, byRoutine) : undefined;
  return sql ? `CASE WHEN ${value.sql} IS NULL THEN 'null' ELSE ${sql} END` : byRoutine();
}

function nativeSql(context: FormContext, value: Operand, level: number, byRoutine: () => string): string | undefined {
  const { sql, type } = value;
  const [text, quoted] = [`CAST(${sql} AS VARCHAR)`, `concat('"', ${sql}, '"')`];
  switch (type.kind) {
    case "BOOL":
    case "JSON":
      return text;
    case "DATE":
      return quoted;
    case "INT64":
      return `CASE WHEN ${sql} BETWEEN -${LARGEST_SAFE_INTEGER} AND ${LARGEST_SAFE_INTEGER} THEN ${text} ELSE ${quoted} END`;
    case "TIME":
      return clockText(value, (fraction) => `"%H:%M:%S${fraction}"`);
    case "DATETIME":
    case "TIMESTAMP":
      return clockText(value, (fraction) => `"%Y-%m-%dT%H:%M:%S${fraction}${type.kind === "TIMESTAMP" ? "Z" : ""}"`);
    case "FLOAT64":
      return `CASE WHEN ${sql} = 0 THEN CASE WHEN signbit(${sql}) THEN '-0' ELSE '0' END
        WHEN isfinite(${sql}) THEN ${context.cast(value, STRING).sql} ELSE ${byRoutine()} END`;
    case "NUMERIC":
      return context.bind(context.cast(value, STRING).sql, STRING, ({ sql: numeral }) =>
        unless(
          `contains(${numeral}, '.') OR abs(${sql}) > ${LARGEST_SAFE_INTEGER}`,
          `concat('"', ${numeral}, '"')`,
          numeral,
        ),
      );
    case "STRING":
      return `CASE WHEN regexp_matches(${sql}, ${duckString(ESCAPED)}) THEN ${byRoutine()} ELSE ${quoted} END`;
    case "ARRAY": {
      const elements = mapList(context, sql, (item) =>
        compactSql(context, { sql: item, type: type.element }, level + 1),
      );
      return `concat('[', list_aggr(${elements}, 'string_agg', ','), ']')`;
    }
    case "STRUCT": {
      const members = fieldsOf(value).flatMap((field, index) => [
        duckString(`${index > 0 ? "," : ""}${quoteJsonText(type.fields[index]?.name ?? "")}:`),
        compactSql(context, field, level + 1),
      ]);
      return `concat(${["'{'", ...members, "'}'"].join(", ")})`;
    }
    default:
      return undefined;
  }
}

export const encode = ({ value, type }: TypedValue): Json => toJson(value, type, "round");

function membersOf(args: readonly TypedValue[]): [TypedValue, TypedValue][] {
  const [keyArray, valueArray] = args;
  if (keyArray?.type.kind !== "ARRAY" || !valueArray) return inPairs(args);
  requireThat(keyArray.value !== null && valueArray.value !== null, "The arrays given to JSON_OBJECT cannot be NULL.");
  const [keys, values] = [elementsOf(keyArray), elementsOf(valueArray)];
  requireThat(keys.length === values.length, "JSON_OBJECT needs as many keys as values.");
  return keys.map((key, index) => [key, values[index] as TypedValue]);
}

const JSON_OBJECT = typedRoutine("json_object", (...args) => {
  const members = membersOf(args).map(([{ value: key }, value]) => {
    requireThat(typeof key === "string", "A key given to JSON_OBJECT cannot be NULL.");
    return [key, encode(value)] as const;
  });
  return printJson(objectOf(members));
});

const JSON_ARRAY = typedRoutine("json_array", (...values) => printJson(values.map(encode)));

const TO_JSON = typedRoutine("to_json", ({ value, type }, { value: stringify }) =>
  stringify === null ? null : printJson(toJson(value, type, stringify ? "stringify" : "exact")),
);

const PARSE_JSON = plainRoutine("parse_json", (text: string, given: string = "exact") => {
  const mode = wideNumberMode(given);
  return normaliseEverydayJson(text) ?? normaliseJson(text, mode);
});

function constructor(routine: Routine, empty: string): Form {
  return (context, ...args) =>
    args.length > 0 ? context.compute(routine, args) : context.literal(empty, JSON_TYPE).sql;
}

export const CONSTRUCTOR_FORMS: FormTable = {
  JSON_ARRAY: constructor(JSON_ARRAY, "[]"),
  JSON_OBJECT: constructor(JSON_OBJECT, "{}"),
  PARSE_JSON: (context, text, mode) => context.compute(PARSE_JSON, mode.constant === "exact" ? [text] : [text, mode]),
  TO_JSON: computed(TO_JSON),
  TO_JSON_STRING: toJsonString,
};
