import type { TableName } from "../base/table-name.js";
import type { Field, SqlType } from "../base/types.js";
import { SYNTHETIC_MARK } from "../load/find-fixtures.js";
import type { MadeUpTable } from "./index.js";
import type { Row } from "./rows.js";

/** BigQuery's schema files have older names for some types. */
const SCHEMA_NAMES: Partial<Record<SqlType["kind"], string>> = {
  INT64: "INTEGER",
  FLOAT64: "FLOAT",
  BOOL: "BOOLEAN",
  STRUCT: "RECORD",
};

function schemaField({ name, type }: Field): object {
  const single = type.kind === "ARRAY" ? type.element : type;
  return {
    name,
    type: SCHEMA_NAMES[single.kind] ?? single.kind,
    ...(type.kind === "ARRAY" && { mode: "REPEATED" }),
    ...(single.kind === "STRUCT" && { fields: single.fields.map(schemaField) }),
    ...(single.kind === "RANGE" && { rangeElementType: { type: single.element.kind } }),
  };
}

/** As `bq show --schema` prints it, with a column on each line. */
export function schemaText(columns: readonly Field[]): string {
  return `[\n${columns.map((column) => `  ${JSON.stringify(schemaField(column))}`).join(",\n")}\n]\n`;
}

export function rowsText(rows: readonly Row[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** A name in SQL can be any text, and only some make a file's name within the fixtures' folder. */
export function isStorable({ dataset, name }: TableName): boolean {
  return [dataset, name.replace(/\*$/, "_")].every(
    (part) => /^[^\p{C}./\\:*?"<>|]+$/u.test(part) && Buffer.byteLength(part) <= 200,
  );
}

export interface FixtureText {
  /** From the fixtures' folder, with `/`. */
  readonly path: string;
  readonly text: string;
}

export function schemaFile({ table, columns }: MadeUpTable): FixtureText {
  return { path: `${table.dataset}/${table.name}.schema.json`, text: schemaText(columns) };
}

/** Its name marks the rows as made up, wherever the file goes. */
export function rowsFile({ table, rows }: MadeUpTable): FixtureText {
  return { path: `${table.dataset}/${table.name}${SYNTHETIC_MARK}.jsonl`, text: rowsText(rows) };
}
