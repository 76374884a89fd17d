import { readFileSync } from "node:fs";
import { UserError } from "../base/diagnostic.js";
import { quoteName } from "../base/quote.js";
import type { FieldConfig } from "../model/action.js";

/** A column as `bq show --schema` prints it. */
interface SchemaField {
  readonly name: string;
  readonly type: string;
  readonly mode?: string;
  readonly fields?: readonly SchemaField[];
  readonly rangeElementType?: { readonly type?: string };
}

function isSchema(json: unknown): json is SchemaField[] {
  const isField = (field: Partial<SchemaField> | null): boolean =>
    typeof field?.name === "string" && typeof field.type === "string" && isSchema(field.fields ?? []);
  return Array.isArray(json) && json.every(isField);
}

function typeText({ type, mode, fields, rangeElementType }: SchemaField): string {
  const members = fields?.map((field) => `${quoteName(field.name)} ${typeText(field)}`);
  const plain = rangeElementType ? `RANGE<${rangeElementType.type}>` : type;
  const single = members?.length ? `STRUCT<${members.join(", ")}>` : plain;
  return String(mode).toUpperCase() === "REPEATED" ? `ARRAY<${single}>` : single;
}

/** The fields in a schema file of BigQuery's. `shown` is its name in messages. */
export function readSchema(path: string, shown: string): FieldConfig[] {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch {
    // Reported below, like any other file that holds no schema.
  }
  if (isSchema(json) && json.length > 0) return json.map((field) => ({ name: field.name, type: typeText(field) }));
  throw new UserError({
    code: "bad-schema",
    message: "The file is not a BigQuery schema.",
    hint: 'It must be JSON like [{ "name": "id", "type": "STRING" }], as `bq show --schema` prints.',
    place: { file: shown },
  });
}
