import { formatType } from "../../base/types.js";
import type { Expression } from "../typed/expression.js";
import { TEMPORAL_STRING_SIGNATURES } from "./date-time.js";
import { isNullLiteral, scalar, type FunctionDefinition, type FunctionTable } from "./definition.js";

/** The signature once for JSON held in a STRING, which a bare NULL is taken for, and once for the JSON type. */
function onDocument(signature: string): string[] {
  return ["STRING", "JSON"].map((type) => signature.replaceAll("DOCUMENT", type));
}

function checkPairs(args: readonly Expression[], noun: string): string | undefined {
  if (args.length % 2 !== 0) return `Every ${noun} must be followed by a value.`;
  const misfit = args.find(
    (argument, index) =>
      index % 2 === 0 && !["STRING", "UNKNOWN"].includes(argument.type.kind) && !isNullLiteral(argument),
  );
  return misfit && `A ${noun} must be a STRING, not ${formatType(misfit.type)}.`;
}

function mutator(summary: string, option: string): FunctionDefinition {
  return {
    ...scalar(summary, `(json JSON, path STRING, value ANY, ...more ANY, ${option} => BOOL = 'true') -> JSON`),
    check: (args) => checkPairs(args.slice(1, -1), "path"),
  };
}

function checkMembers(args: readonly Expression[]): string | undefined {
  const [keys, values] = args;
  if (args.length !== 2 || keys?.type.kind !== "ARRAY") return checkPairs(args, "key");
  const fits = keys.type.element.kind === "STRING" && ["ARRAY", "UNKNOWN"].includes(values?.type.kind ?? "");
  return fits ? undefined : "JSON_OBJECT takes an array of STRING keys only with an array of values.";
}

/** The strict and the lax converter to a type, and to an array of it. */
function converters(type: string, options = ""): FunctionTable {
  return {
    [type]: scalar(
      `The ${type} in a JSON value; an error if it holds anything else.`,
      `(json JSON${options}) -> ${type}`,
    ),
    [`${type}_ARRAY`]: scalar(
      `The ${type} values in a JSON array; an error if it holds anything else.`,
      `(json JSON${options}) -> ARRAY<${type}>`,
    ),
    [`LAX_${type}`]: scalar(`A JSON value converted to ${type}, or NULL.`, `(json JSON) -> ${type}`),
    [`LAX_${type}_ARRAY`]: scalar(`A JSON array's elements converted to ${type}.`, `(json JSON) -> ARRAY<${type}>`),
  };
}

const QUERY = scalar("The JSON at a path.", ...onDocument("(json DOCUMENT, path STRING) -> DOCUMENT"));
const VALUE = scalar(
  "The scalar at a path, as a string.",
  ...onDocument("(json DOCUMENT, path STRING = '$') -> STRING"),
);
const QUERY_ARRAY = scalar(
  "The elements of the array at a path, as JSON.",
  ...onDocument("(json DOCUMENT, path STRING = '$') -> ARRAY<DOCUMENT>"),
);
const VALUE_ARRAY = scalar(
  "The scalars in the array at a path, as strings.",
  ...onDocument("(json DOCUMENT, path STRING = '$') -> ARRAY<STRING>"),
);

export const JSON_FUNCTIONS: FunctionTable = {
  ...converters("BOOL"),
  ...converters("INT64"),
  ...converters("FLOAT64", ", wide_number_mode => STRING = 'round'"),
  ...converters("STRING"),
  STRING: scalar(
    "The string in a JSON value, or the text of a date or time.",
    ...TEMPORAL_STRING_SIGNATURES,
    "(json JSON) -> STRING",
  ),
  $json_element: scalar("An element of a JSON array, counted from 0.", "(json JSON, index INT64) -> JSON"),
  $json_member: scalar("A member of a JSON object.", "(json JSON, key STRING) -> JSON"),
  JSON_ARRAY: scalar("A JSON array of values.", "(...values ANY) -> JSON"),
  JSON_ARRAY_APPEND: mutator("Adds values to the end of the arrays at some paths.", "append_each_element"),
  JSON_ARRAY_INSERT: mutator("Inserts values into arrays at some paths.", "insert_each_element"),
  JSON_CONTAINS: scalar("Whether one JSON value contains another.", "(json JSON, part JSON) -> BOOL"),
  JSON_EXTRACT: QUERY,
  JSON_EXTRACT_ARRAY: QUERY_ARRAY,
  JSON_EXTRACT_SCALAR: VALUE,
  JSON_EXTRACT_STRING_ARRAY: VALUE_ARRAY,
  JSON_FLATTEN: scalar("The values in nested JSON arrays, as one array.", "(json JSON) -> ARRAY<JSON>"),
  JSON_KEYS: scalar(
    "The paths of the keys in a JSON value.",
    "(json JSON, max_depth => INT64 = '9223372036854775807', mode => STRING = 'strict') -> ARRAY<STRING>",
  ),
  JSON_OBJECT: {
    ...scalar(
      "A JSON object, from keys and values in turn or from an array of each.",
      "(keys ARRAY<STRING>, values ARRAY<T>) -> JSON",
      "(...keys_and_values ANY) -> JSON",
    ),
    check: checkMembers,
  },
  JSON_QUERY: QUERY,
  JSON_QUERY_ARRAY: QUERY_ARRAY,
  JSON_REMOVE: scalar("Removes what is at some paths.", "(json JSON, path STRING, ...more STRING) -> JSON"),
  JSON_SET: mutator("Sets the values at some paths.", "create_if_missing"),
  JSON_STRIP_NULLS: scalar(
    "Removes the JSON nulls from objects and arrays.",
    "(json JSON, path STRING = '$', include_arrays => BOOL = 'true', remove_empty => BOOL = 'false') -> JSON",
  ),
  JSON_TYPE: scalar("The name of a JSON value's type.", "(json JSON) -> STRING"),
  JSON_VALUE: VALUE,
  JSON_VALUE_ARRAY: VALUE_ARRAY,
  PARSE_JSON: scalar("Reads JSON text.", "(text STRING, wide_number_mode => STRING = 'exact') -> JSON"),
  TO_JSON: scalar("Any value as JSON.", "(value ANY, stringify_wide_numbers => BOOL = 'false') -> JSON"),
  TO_JSON_STRING: scalar("Any value as JSON text.", "(value ANY, pretty_print BOOL = 'false') -> STRING"),
};
