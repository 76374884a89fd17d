import { siteOfKey } from "../../base/diagnostic.js";
import { joinSql, type Sql } from "../../base/sql.js";
import { quoteName } from "../../base/table-name.js";
import { listOf, mapOf, text, type Keys, type ReadKeys, type Shape } from "../../base/validate.js";
import { literalSql, plainLiteral, type PlainLiteral } from "../config/check-keys.js";
import type { Builder } from "./builder.js";
import { sqlMadeAt } from "./contextable.js";

/** The key of an example, and the column, that holds the expression's value. */
const RESULT_COLUMN = "gives";

type Example = Readonly<Record<string, PlainLiteral | null>>;

const exampleValue: Shape<PlainLiteral | null> = {
  expected: `${plainLiteral.expected}, or null`,
  read: (value, at) => (value === null ? null : plainLiteral.read(value, at)),
};

export const EXAMPLE_KEYS = {
  expression: { shape: text, about: "A SQL expression to try on the examples, in place of a table's query." },
  examples: {
    shape: listOf(mapOf(exampleValue)),
    about: `For each example, a value for each column that the expression reads, and in "${RESULT_COLUMN}" its result.`,
  },
  types: {
    shape: mapOf(text),
    about: "The BigQuery types of the examples' columns, where their values do not show it.",
  },
} as const satisfies Keys;

export type ExampleOptions = ReadKeys<typeof EXAMPLE_KEYS>;

/** Two queries with a row for each example, in order: one works out the result, and one repeats what is written. */
export function exampleQueries(test: Builder, options: ExampleOptions): { query: Sql; expected: Sql } | undefined {
  const { expression, examples = [], types = {} } = options;
  if (!expression || examples.length === 0) {
    test.report({ code: "missing-key", message: "A test of an expression needs both expression and examples." });
    return undefined;
  }
  const columns = [...new Set(examples.flatMap((example) => Object.keys(example)))];
  const problem = problemWith(examples, columns, Object.keys(types));
  if (problem) {
    test.report({ code: "wrong-value", message: problem }, ["examples"]);
    return undefined;
  }
  const inputs = columns.filter((name) => name !== RESULT_COLUMN);
  const at = (key: string, sql: string): Sql => sqlMadeAt(siteOfKey(test.site, [key]), sql);
  const select = (result: Sql, read: readonly string[]): Sql =>
    joinSql([
      at("examples", `SELECT ${inputs.map((name) => `${quoteName(name)}, `).join("")}(`),
      result,
      at("examples", `\n) AS ${RESULT_COLUMN}\nFROM ${rowsOf(examples, read, types)}\nORDER BY sqlxc_example`),
    ]);
  return {
    query: select(at("expression", expression), inputs),
    expected: select(at("examples", RESULT_COLUMN), columns),
  };
}

function problemWith(examples: readonly Example[], columns: string[], typed: string[]): string | undefined {
  const unfinished = examples.findIndex((example) => !(RESULT_COLUMN in example));
  if (unfinished >= 0) return `Example ${unfinished + 1} needs ${RESULT_COLUMN}: the result that it expects, or null.`;
  const stray = typed.find((name) => !columns.includes(name));
  return stray && `types names "${stray}", which no example has.`;
}

function rowsOf(examples: readonly Example[], columns: readonly string[], types: Record<string, string>): string {
  const fieldWriters = columns.map((name) => {
    const write = writerFor(
      examples.map((example) => example[name] ?? null),
      types[name],
    );
    return (example: Example) => `${write(example[name] ?? null)} AS ${quoteName(name)}`;
  });
  const rows = examples.map((example, index) => {
    const fields = [`${index} AS sqlxc_example`, ...fieldWriters.map((write) => write(example))];
    return `  STRUCT(${fields.join(", ")})`;
  });
  return `UNNEST([\n${rows.join(",\n")}\n])`;
}

/** A column has one type, so among texts 12345 is a text too. */
function writerFor(
  values: readonly (PlainLiteral | null)[],
  declared?: string,
): (value: PlainLiteral | null) => string {
  const given = values.filter((value) => value !== null);
  const type = declared ?? typeOf(given);
  return (value) => {
    const written = value === null ? "NULL" : literalSql(String(value));
    if (value !== null && type.toUpperCase() === "JSON") return `JSON ${written}`;
    return value !== null && type === "STRING" ? written : `CAST(${written} AS ${type})`;
  };
}

function typeOf(values: readonly PlainLiteral[]): string {
  if (values.length === 0) return "STRING";
  if (values.every((value) => typeof value === "boolean")) return "BOOL";
  if (values.every((value) => Number.isSafeInteger(value))) return "INT64";
  return values.every((value) => typeof value === "number") ? "FLOAT64" : "STRING";
}
