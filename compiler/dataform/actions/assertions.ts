import { UserError } from "../../base/diagnostic.js";
import { quoteName, quoteString } from "../../base/table-name.js";
import type { AssertionAction, Tolerance } from "../../model/action.js";
import { literalSql, type Checks } from "../config/check-keys.js";
import type { BuiltInAssertions, Options } from "../config/config-keys.js";
import { spell, type Reference } from "../config/reference.js";

/** An assertion that a table's config asks for. */
export interface BuiltInAssertion {
  /** The end of its name. */
  readonly suffix: string;
  /** The key of `assertions`, or of the config itself, that asks for it. */
  readonly key: string;
  /** Its SQL, given the quoted names of the table and of the related one. */
  readonly query: (table: string, related: string) => string;
  readonly related?: Reference;
  readonly severity?: AssertionAction["severity"];
  readonly tolerance?: Tolerance;
  readonly description?: string;
  /** Set if it proves a key of the table. The other table's columns are known only once every file has loaded. */
  readonly proves?: { readonly columns: readonly string[]; readonly toColumns?: () => readonly string[] };
  /** What is wrong with the config. */
  readonly problem?: string;
}

type Generator = (config: BuiltInAssertions, tableName: string) => BuiltInAssertion[];

const uniqueKeys: Generator = (config, tableName) => {
  const keys = config.uniqueKey?.length ? [config.uniqueKey] : (config.uniqueKeys ?? []);
  return keys.map((key, index) => {
    const columns = key.map(quoteColumn).join(", ");
    return {
      suffix: `uniqueKey_${index}`,
      key: config.uniqueKey?.length ? "uniqueKey" : "uniqueKeys",
      query: (table) =>
        `SELECT ${columns}, COUNT(1) AS index_row_count\nFROM ${table}${aliasFor(tableName, columns)}\nGROUP BY ${columns}\nHAVING COUNT(1) > 1`,
    };
  });
};

const rowConditions: Generator = (config, tableName) => {
  const conditions = [
    ...(config.rowConditions ?? []).map((condition) => ({ label: condition, sql: condition })),
    ...(config.nonNull ?? []).map((column) => ({
      label: `${column} IS NOT NULL`,
      sql: `${quoteColumn(column)} IS NOT NULL`,
    })),
  ];
  if (conditions.length === 0) return [];
  const failingRows = (table: string, { label, sql }: { label: string; sql: string }): string => {
    const closed = /--|#/.test(sql) ? `${sql}\n` : sql;
    return `SELECT ${quoteString(label)} AS failing_row_condition, *\nFROM ${table}${aliasFor(tableName, sql)}\nWHERE NOT (${closed})`;
  };
  return [
    {
      suffix: "rowConditions",
      key: config.rowConditions?.length ? "rowConditions" : "nonNull",
      query: (table) => conditions.map((condition) => failingRows(table, condition)).join("\nUNION ALL\n"),
    },
  ];
};

export function builtInAssertions(config: BuiltInAssertions, tableName: string): BuiltInAssertion[] {
  return [...uniqueKeys(config, tableName), ...rowConditions(config, tableName)];
}

const PLAIN_PATH = /^[a-z_]\w*(\.[a-z_]\w*)*$/i;
const WORDS = /^(?!\d+$)[\p{L}\p{N}_]+( [\p{L}\p{N}_]+)*$/u;
const EXPRESSION_WORD = / (AND|AS|BETWEEN|IS|LIKE|OR|WHEN) |^(DISTINCT|NOT) /i;

/** A column may be a reserved word, or hold spaces. Dataform also lets an expression stand here, and that is left alone. */
function quoteColumn(written: string): string {
  const column = written.trim();
  if (PLAIN_PATH.test(column)) return column.split(".").map(quoteName).join(".");
  return WORDS.test(column) && !EXPRESSION_WORD.test(column) ? quoteName(column) : column;
}

/** A column that bears its table's name would mean the whole row, unless the table goes by another. */
function aliasFor(tableName: string, sql: string): string {
  const words = sql.toLowerCase().match(/[\p{L}\p{N}_]+\.?/gu);
  return words?.includes(tableName.toLowerCase()) ? " AS checked_rows" : "";
}

// The table always has an alias, since a column that bears its table's name would otherwise mean the whole row.
const ROWS = "checked_rows";
export const RELATED = "related_rows";

type Check<Key extends keyof Checks> = NonNullable<Checks[Key]>[number];
type Made = Omit<BuiltInAssertion, "suffix" | "key" | "severity">;

export const NOT_IN_NAME = /[^\p{L}\p{N}_]+/gu;

const pathOf = (column: string): string => column.replaceAll("`", "").split(".").map(quoteName).join(".");
const valueOf = (column: string): string => `${ROWS}.${pathOf(column)}`;

/** A condition that is NULL passes, as in rowConditions. */
function rowsFailing(condition: string): Made["query"] {
  return (table) => `SELECT *\nFROM ${table} AS ${ROWS}\nWHERE NOT (${condition})`;
}

function acceptedValues({ column, values, tolerance }: Check<"acceptedValues">): Made {
  const listed = values.map(literalSql).join(", ");
  const query = rowsFailing(`${valueOf(column)} IN (${listed})`);
  return { description: `${column} must be one of ${listed}.`, query, tolerance };
}

function range({ column, min, max, tolerance }: Check<"range">): Made {
  const bounds = [
    ...(min === undefined ? [] : [`${valueOf(column)} >= ${literalSql(min)}`]),
    ...(max === undefined ? [] : [`${valueOf(column)} <= ${literalSql(max)}`]),
  ];
  const description = `${column} must be ${describeBounds(min, max)}.`;
  return { description, query: rowsFailing(bounds.join(" AND ")), tolerance };
}

function describeBounds(min: unknown, max: unknown): string {
  if (min === undefined) return `at most ${String(max)}`;
  return max === undefined ? `at least ${String(min)}` : `from ${String(min)} to ${String(max)}`;
}

function pattern({ column, matches, tolerance }: Check<"pattern">): Made {
  const whole = quoteString(`^(?:${matches})$`);
  const query = rowsFailing(`REGEXP_CONTAINS(CAST(${valueOf(column)} AS STRING), ${whole})`);
  return { description: `${column} must match ${matches}.`, query, tolerance };
}

function relationship({ column: columns, to, toColumn = columns, tolerance }: Check<"relationship">): Made {
  const filled = columns.map((column) => `${valueOf(column)} IS NOT NULL`).join(" AND ");
  const same = columns.map((column, index) => `${RELATED}.${pathOf(toColumn[index] ?? column)} = ${valueOf(column)}`);
  return {
    description: `${columns.join(", ")} must be found in ${spell(to)} (${toColumn.join(", ")}).`,
    problem: toColumn.length === columns.length ? undefined : "A relationship needs as many toColumn names as columns.",
    related: to,
    tolerance,
    query: (table, related) =>
      `SELECT *\nFROM ${table} AS ${ROWS}\nWHERE ${filled}\n` +
      `  AND NOT EXISTS (SELECT 1 FROM ${related} AS ${RELATED} WHERE ${same.join(" AND ")})`,
  };
}

function rowCount({ min, max, sameAs, tolerance }: Check<"rowCount">): Made {
  const wanted = [
    ...(min === undefined && max === undefined ? [] : [`${describeBounds(min, max)} rows`]),
    ...(sameAs ? [`as many rows as ${spell(sameAs)}`] : []),
  ];
  const misses = [
    ...(min === undefined ? [] : [exceeds(`${min} - row_count`, String(min), tolerance)]),
    ...(max === undefined ? [] : [exceeds(`row_count - ${max}`, String(max), tolerance)]),
    ...(sameAs ? [exceeds("ABS(row_count - other_row_count)", "other_row_count", tolerance)] : []),
  ];
  return {
    description: `The table must have ${wanted.join(", and ")}.`,
    related: sameAs,
    query(table, related) {
      const other = sameAs ? `, (SELECT COUNT(*) FROM ${related}) AS other_row_count` : "";
      return `SELECT *\nFROM (SELECT (SELECT COUNT(*) FROM ${table}) AS row_count${other})\nWHERE ${misses.join(" OR ")}`;
    },
  };
}

function exceeds(difference: string, whole: string, tolerance?: Tolerance): string {
  if (!tolerance?.percent) return `${difference} > ${tolerance?.rows ?? 0}`;
  return `(${difference}) * 100 > ${whole} * NUMERIC '${tolerance.percent}'`;
}

function nullShare({ column, max, tolerance }: Check<"nullShare">): Made {
  return {
    description: `${column} may be NULL in at most ${max}% of the rows.`,
    query: rowsFailing(`${valueOf(column)} IS NOT NULL`),
    tolerance: { rows: tolerance?.rows ?? 0, percent: max + (tolerance?.percent ?? 0) },
  };
}

function freshness({ column, within, tolerance }: Check<"freshness">): Made {
  const minutes = within.minutes + (tolerance?.minutes ?? 0);
  return {
    description: `The latest ${column} must be at most ${within.written} old.`,
    query: (table) =>
      `SELECT latest, CURRENT_TIMESTAMP() AS checked_at\n` +
      `FROM (SELECT MAX(${valueOf(column)}) AS latest FROM ${table} AS ${ROWS})\n` +
      `WHERE latest IS NULL OR CAST(latest AS TIMESTAMP) < TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL ${minutes} MINUTE)`,
  };
}

/** The assertions for the keys that Dataform lacks. Each is named after its key and column, and numbered if need be. */
export function checkAssertions(config: Checks): BuiltInAssertion[] {
  const uses = new Map<string, number>();
  const named = <Key extends keyof Checks>(key: Key, make: (check: Check<Key>) => Made): BuiltInAssertion[] =>
    ((config[key] ?? []) as Check<Key>[]).map((check) => {
      const columns = "column" in check ? [check.column].flat() : [];
      const name = [key, ...columns].join("_").replace(NOT_IN_NAME, "_");
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      const made = make(check);
      const description = check.description ?? made.description;
      return { ...made, key, suffix: use === 1 ? name : `${name}_${use}`, severity: check.severity, description };
    });
  return [
    ...named("acceptedValues", acceptedValues),
    ...named("range", range),
    ...named("pattern", pattern),
    ...named("relationship", relationship),
    ...named("rowCount", rowCount),
    ...named("nullShare", nullShare),
    ...named("freshness", freshness),
  ];
}

/** The assertions that prove a table's keys. They have no severity or tolerance, since BigQuery trusts a key blindly. */
export function keyAssertions(
  { primaryKey = [], foreignKeys = [] }: Options,
  primaryKeyOf: (table: Reference) => readonly string[] | undefined,
): BuiltInAssertion[] {
  const foreign = foreignKeys.map(({ column: columns, to, toColumn }, index): BuiltInAssertion => {
    const toColumns = (): readonly string[] => toColumn ?? primaryKeyOf(to) ?? columns;
    const isRepeated = foreignKeys.findIndex((other) => String(other.column) === String(columns)) < index;
    return {
      key: "foreignKeys",
      suffix: ["foreignKey", ...columns, ...(isRepeated ? [index + 1] : [])].join("_").replace(NOT_IN_NAME, "_"),
      description: `${columns.join(", ")} must be found in ${spell(to)}.`,
      related: to,
      proves: { columns, toColumns },
      query(table, related) {
        const { query, problem } = relationship({ column: columns, to, toColumn: [...toColumns()] });
        if (!problem) return query(table, related);
        const message = `The foreign key (${columns.join(", ")}) cannot match (${toColumns().join(", ")}) of ${spell(to)}.`;
        throw new UserError({ code: "wrong-value", message, hint: "Give it as many columns as that has." });
      },
    };
  });
  return primaryKey.length > 0 ? [primaryKeyAssertion(primaryKey), ...foreign] : foreign;
}

function primaryKeyAssertion(columns: readonly string[]): BuiltInAssertion {
  const key = columns.map(valueOf).join(", ");
  const hasNull = columns.map((column) => `${valueOf(column)} IS NULL`).join(" OR ");
  return {
    key: "primaryKey",
    suffix: "primaryKey",
    description: `The primary key (${columns.join(", ")}) must differ from row to row, and never be NULL.`,
    proves: { columns },
    query: (table) =>
      `SELECT ${key}, COUNT(1) AS index_row_count\nFROM ${table} AS ${ROWS}\nGROUP BY ${key}\n` +
      `HAVING COUNT(1) > 1 OR LOGICAL_OR(${hasNull})`,
  };
}
