import { RE2JS } from "re2js";
import { unlessThrown } from "../../../base/diagnostic.js";
import { parseJson, printJson, type Json } from "../../../base/json.js";
import { STRING, type SqlType } from "../../../base/types.js";
import { ValueError, type Value } from "../../../base/values.js";
import { duckString } from "../../translation.js";
import type { Form, FormContext, FormTable, Operand, Routine } from "../form.js";
import { plainRoutine } from "../routines.js";
import { childAt, laxMatches, legacyPath, standardPath, type PathReader } from "./path.js";
import { scanText, type TextScanner } from "./text-scanner.js";

// DuckDB prints again what it extracts, in its own spelling. These patterns find the rows in which that could show.
// They may also find text inside a string, which costs only time.

const VALUE_START = String.raw`(^|[:,\[])\s*`;
const VALUE_END = String.raw`\s*([,\]}]|$)`;

/** In DuckDB's output: the very large and small doubles, and the escapes, that BigQuery spells otherwise. */
const OWN_SPELLING = String.raw`${VALUE_START}-?(\d(\.\d+)?e|0\.0000|\d{16,}\.)|\\u00`;

/** In a STRING: what only DuckDB takes for a number, and the characters that the two escape differently. */
const UNUSUAL_TEXT = String.raw`(?i)${VALUE_START}-?(nan|inf)|\\u(d[89a-f]|00[01]|202[89])|[\x{2028}\x{2029}]`;

/** All unusual text holds one of these, in lower case. Looking for them takes a third of the pattern's time. */
const SIGNS_OF_UNUSUAL_TEXT = ["nan", "inf", "\\u", "\u2028", "\u2029"];

/** In DuckDB's output: the numbers that may have been written otherwise, which are zero and those that are not whole. */
const RESPELLED_NUMBER = String.raw`\d[.eE]|(^|[:,\[])-?0([,\]}]|$)`;

/** In a STRING: numbers that are not the shortest text of a double, which BigQuery leaves as they are. */
const LONG_NUMBER = String.raw`${VALUE_START}(-0|-?([\d.]+[eE][+-]?\d+|\d+\.\d+0|0\.00000\d*|[\d.]{17,}))${VALUE_END}`;

/** SQL for the result, from SQL for the JSON text that was found in a document of the given type. */
export type Shaping = (found: string, documentType: SqlType) => string;

const scalarSql = (found: string): string =>
  `CASE WHEN NOT prefix(${found}, '{') AND NOT prefix(${found}, '[') THEN json_extract_string(${found}, '$') END`;

/** False if DuckDB and BigQuery could disagree on whether a step is an index. */
function isPlainPath(steps: readonly string[]): boolean {
  return steps.every((step) => /^(0|[1-9]\d{0,8})$/.test(step) || !/^[\s\d+-]|\0/.test(step));
}

interface Extraction {
  readonly document: Operand;
  readonly steps: readonly string[];
  readonly shape: Shaping;
  /** The routine's call, for the rows on which DuckDB could differ. */
  readonly exact: string;
}

const matches = (sql: string, pattern: string): string => `regexp_matches(${sql}, ${duckString(pattern)})`;

function extractNatively(context: FormContext, { document, steps, shape, exact }: Extraction): string {
  const pointer = steps.map((step) => `/${step.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
  const extracted = `CAST(json_extract(${document.sql}, ${duckString(pointer || "$")}) AS VARCHAR)`;
  const native = context.bind(extracted, STRING, ({ sql: found }) => {
    const differs =
      document.type.kind === "JSON" ? matches(found, OWN_SPELLING) : differsInText(document.sql, found, steps);
    return `CASE WHEN ${differs} THEN ${exact} ELSE ${shape(found, document.type)} END`;
  });
  if (document.type.kind === "JSON") return native;
  const hasSign = context.bind(`lower(${document.sql})`, STRING, ({ sql }) =>
    SIGNS_OF_UNUSUAL_TEXT.map((sign) => `contains(${sql}, ${duckString(sign)})`).join(" OR "),
  );
  const isUnusual = `CASE WHEN ${hasSign} THEN ${matches(document.sql, UNUSUAL_TEXT)} ELSE false END`;
  return `CASE WHEN NOT json_valid(${document.sql}) OR ${isUnusual} THEN ${exact} ELSE ${native} END`;
}

function differsInText(text: string, found: string, steps: readonly string[]): string {
  const losesDigits = `CASE WHEN prefix(${found}, '"') THEN false
    WHEN ${matches(found, RESPELLED_NUMBER)} THEN ${matches(text, LONG_NUMBER)} END`;
  if (steps.length < 2) return losesDigits;
  // Where a key is repeated, DuckDB looks only into its first value, and BigQuery into each in turn.
  const repeats = steps.slice(0, -1).map((step) => `"${RE2JS.quote(step)}"\\s*:.*"${RE2JS.quote(step)}"\\s*:`);
  return `(${losesDigits}) OR (${found} IS NULL AND ${matches(text, `(?s)${repeats.join("|")}`)})`;
}

/** What an extractor makes of the value at its path, from a JSON value, from a STRING, and in DuckDB. */
interface Shape {
  readonly ofJson: (found: Json) => Value;
  readonly ofText: (scanner: TextScanner) => Value;
  readonly inSql: Shaping;
}

const isContainer = (json: Json): boolean => Array.isArray(json) || json instanceof Map;

function scalarText(json: Json): string | null {
  if (json === null || isContainer(json)) return null;
  return typeof json === "string" ? json : printJson(json);
}

const elementsSql = (found: string): string => `CAST(json_extract(${found}, '$[*]') AS VARCHAR[])`;

const QUERY: Shape = {
  ofJson: printJson,
  ofText: (scanner) => {
    const found = scanner.copy();
    return found === "null" ? null : found;
  },
  inSql: (found, { kind }) => (kind === "JSON" ? found : `nullif(${found}, 'null')`),
};

const VALUE: Shape = { ofJson: scalarText, ofText: (scanner) => scanner.scalar() ?? null, inSql: scalarSql };

const QUERY_ARRAY: Shape = {
  ofJson: (found) => (Array.isArray(found) ? found.map(printJson) : null),
  ofText: (scanner) => scanner.elements(() => scanner.copy()),
  inSql: (found) => `CASE WHEN prefix(${found}, '[') THEN ${elementsSql(found)} END`,
};

const VALUE_ARRAY: Shape = {
  ofJson: (found) => (Array.isArray(found) && !found.some(isContainer) ? found.map(scalarText) : null),
  ofText: (scanner) => scanner.elements(() => scanner.scalar()),
  inSql: (found) =>
    `CASE WHEN prefix(${found}, '[') AND NOT list_has_any(json_type(${found}, '$[*]'), ['ARRAY', 'OBJECT']) ` +
    `THEN json_extract_string(${found}, '$[*]') END`,
};

function follow(json: Json, path: readonly string[]): Json | undefined {
  return path.reduce<Json | undefined>(
    (parent, step) => childAt(parent, Array.isArray(parent) && /^\s*\d+\s*$/.test(step) ? Number(step) : step),
    json,
  );
}

function extractorRoutine(name: string, shape: Shape, readPath: PathReader): Routine {
  const takesLax = shape === QUERY && readPath === standardPath;
  return {
    name,
    prepare:
      ([type]) =>
      (args) => {
        const [text, path] = args as [string, string];
        if (type?.kind !== "JSON") return scanText(text, readPath(path), shape.ofText);
        const json = parseJson(text);
        const found = (takesLax ? laxMatches(json, path) : undefined) ?? follow(json, readPath(path));
        return found === undefined ? null : shape.ofJson(found);
      },
  };
}

/** Undefined for a path that is not known beforehand, or not valid: the routine reports that, row by row. */
function knownSteps(path: Value | undefined, readPath: PathReader): readonly string[] | undefined {
  return typeof path === "string" ? unlessThrown(ValueError, () => readPath(path)) : undefined;
}

function extractor(name: string, shape: Shape, readPath: PathReader): Form {
  const routine = extractorRoutine(name, shape, readPath);
  return (context, document, path) => {
    const exact = context.compute(routine, [document, path]);
    const steps = knownSteps(path.constant, readPath);
    return steps && isPlainPath(steps)
      ? extractNatively(context, { document, steps, shape: shape.inSql, exact })
      : exact;
  };
}

const CHILD = plainRoutine("json_child", (text: string, step: string | bigint) => {
  const child = childAt(parseJson(text), typeof step === "bigint" ? Number(step) : step);
  return child === undefined ? null : printJson(child);
});

const child: Form = (context, document, step) => {
  const exact = context.compute(CHILD, [document, step]);
  const { constant } = step;
  if (typeof constant !== "string" && typeof constant !== "bigint") return exact;
  const steps = [String(constant)];
  if (!isPlainPath(steps)) return exact;
  const found = extractNatively(context, { document, steps, shape: QUERY.inSql, exact });
  if (!/^\d/.test(String(constant))) return found;
  return `CASE WHEN prefix(${document.sql}, '${typeof constant === "bigint" ? "[" : "{"}') THEN ${found} END`;
};

export const EXTRACTOR_FORMS: FormTable = {
  $json_element: child,
  $json_member: child,
  JSON_EXTRACT: extractor("json_extract", QUERY, legacyPath),
  JSON_EXTRACT_ARRAY: extractor("json_extract_array", QUERY_ARRAY, legacyPath),
  JSON_EXTRACT_SCALAR: extractor("json_extract_scalar", VALUE, legacyPath),
  JSON_EXTRACT_STRING_ARRAY: extractor("json_extract_string_array", VALUE_ARRAY, legacyPath),
  JSON_QUERY: extractor("json_query", QUERY, standardPath),
  JSON_QUERY_ARRAY: extractor("json_query_array", QUERY_ARRAY, standardPath),
  JSON_VALUE: extractor("json_value", VALUE, standardPath),
  JSON_VALUE_ARRAY: extractor("json_value_array", VALUE_ARRAY, standardPath),
};
