import { quoteName, quoteString } from "../../base/quote.js";
import type { AssertionAction, Tolerance } from "../../model/action.js";
import type { BuiltInAssertions } from "../config/config-keys.js";
import type { Reference } from "../config/reference.js";

/** An assertion that a table's config asks for. */
export interface BuiltInAssertion {
  /** The end of its name. */
  readonly suffix: string;
  /** The key of `assertions` that asks for it. */
  readonly key: string;
  /** Its SQL, given the quoted names of the table and of the related one. */
  readonly query: (table: string, related: string) => string;
  readonly related?: Reference;
  readonly severity?: AssertionAction["severity"];
  readonly tolerance?: Tolerance;
  readonly description?: string;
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

const GENERATORS: readonly Generator[] = [uniqueKeys, rowConditions];

export function builtInAssertions(config: BuiltInAssertions, tableName: string): BuiltInAssertion[] {
  return GENERATORS.flatMap((generate) => generate(config, tableName));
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
