// Options are stored as the GoogleSQL that set them. BigQuery shows each as a literal, in a spelling of its own.
import { sqlFromText } from "../../../base/sql.js";
import { quoteString } from "../../../base/table-name.js";
import { parseTimestamp } from "../../../base/temporal/text.js";
import { ValueError } from "../../../base/values.js";
import type { Options } from "../../../googlesql/statements/definitions.js";
import { parseExpression } from "../../../googlesql/syntax/index.js";
import type { Expression } from "../../../googlesql/syntax/tree/index.js";
import { textOrNull, type Row } from "./view.js";

export const OPTION_COLUMNS = "option_name STRING, option_type STRING, option_value STRING";

const PAIRS = "ARRAY<STRUCT<STRING, STRING>>";

/** The options that BigQuery's views list, with their types. */
const TYPES: ReadonlyMap<string, string> = new Map([
  ...["description", "friendly_name", "kms_key_name", "default_kms_key_name", "location"].map(
    (name) => [name, "STRING"] as const,
  ),
  ...["enable_refresh", "require_partition_filter"].map((name) => [name, "BOOL"] as const),
  ...[
    "partition_expiration_days",
    "default_partition_expiration_days",
    "default_table_expiration_days",
    "refresh_interval_minutes",
  ].map((name) => [name, "FLOAT64"] as const),
  ["labels", PAIRS],
  ["tags", PAIRS],
  ["expiration_timestamp", "TIMESTAMP"],
  ["max_staleness", "INTERVAL"],
]);

const treeOf = (option: string): Expression => parseExpression(sqlFromText(option)).tree;

/** Undefined unless it is a plain literal. */
export function optionValue(option: string | undefined): unknown {
  const tree = option === undefined ? undefined : treeOf(option);
  return tree?.kind === "literal" ? tree.value : undefined;
}

function spelling(node: Expression, type: string): string | undefined {
  if (node.kind === "typedLiteral" && type === "TIMESTAMP") {
    try {
      return `TIMESTAMP "${new Date(Number(parseTimestamp(node.text) / 1000n)).toISOString()}"`;
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
    }
  }
  if (node.kind === "literal") {
    if (type === "FLOAT64") return String(node.value).replace(/^\d+$/, "$&.0");
    return type === "STRING" || type === "BOOL" ? JSON.stringify(node.value) : undefined;
  }
  const items =
    node.kind === "array" ? node.items : node.kind === "struct" ? node.fields.map(({ value }) => value) : undefined;
  const parts = items?.map((item) => spelling(item, "STRING"));
  if (!parts || parts.includes(undefined)) return undefined;
  return node.kind === "array" ? `[${parts.join(", ")}]` : `STRUCT(${parts.join(", ")})`;
}

/** The value of an option that is no plain literal is NULL here, which `withKnownValues` turns into an error. */
export function optionRows(options: Options, description?: string): Row[] {
  const all = { ...options, ...(description !== undefined && { description: quoteString(description) }) };
  return Object.entries(all).flatMap(([name, text]) => {
    const type = TYPES.get(name);
    const isUnset = optionValue(text) === null || (name === "require_partition_filter" && optionValue(text) === false);
    return type && !isUnset ? [[quoteString(name), quoteString(type), textOrNull(spelling(treeOf(text), type))]] : [];
  });
}

export function withKnownValues(query: string): string {
  const failure = "ERROR('The local engine does not keep the value of the option ' || option_name || '.')";
  return `SELECT * REPLACE (COALESCE(option_value, ${failure}) AS option_value) FROM (${query})`;
}
