import { quoteName } from "../../base/table-name.js";
import { flag, inside, isRecord, record, refuse, text, texts, type Reading, type Shape } from "../../base/validate.js";
import type { FieldConfig } from "../../model/action.js";

export interface WrittenField {
  /** A BigQuery type. Left out for a field that has `fields` of its own. */
  readonly type?: string;
  /** The value is never NULL. */
  readonly required?: boolean;
  /** Makes an array of the type, or of the nested fields. */
  readonly repeated?: boolean;
  readonly fields?: WrittenFields;
  /** For a load: other names that the column may have in a file. */
  readonly headers?: string | readonly string[];
  /** Its former name, under which its values are stored. */
  readonly renamedFrom?: string | readonly string[];
}

export interface WrittenFields {
  readonly [name: string]: string | WrittenField;
}

const EXPECTED_FIELDS = "an object of column names and their types";
const EXPECTED_FIELD = "a BigQuery type, or an object with either type or fields";
/** BigQuery's limit. */
const MAX_DEPTH = 15;
/** Each level adds `fields` and a name to the path. */
const KEYS_PER_LEVEL = 2;

/** Nested fields come out as the STRUCT type that they spell. */
export const declaredFields: Shape<FieldConfig[], WrittenFields> = {
  expected: EXPECTED_FIELDS,
  read(value, at) {
    if (!isRecord(value)) return refuse(value, EXPECTED_FIELDS, at);
    if (at.path.length > MAX_DEPTH * KEYS_PER_LEVEL) {
      const message = `Fields are nested more than ${MAX_DEPTH} levels deep.`;
      at.report({ code: "nested-too-deep", message }, at.path.slice(0, 1));
      return undefined;
    }
    const fields = new Map<string, FieldConfig>();
    for (const [name, written] of Object.entries(value)) {
      const field = readField(name, written, inside(at, name));
      if (!field) return undefined;
      if (fields.has(name.toLowerCase())) {
        const message = `There are two fields called ${name}, as letter case does not tell columns apart.`;
        at.report({ code: "duplicate-column", message }, [...at.path, name]);
      }
      fields.set(name.toLowerCase(), field);
    }
    return [...fields.values()];
  },
};

const FIELD = record({
  type: { shape: text, about: "The column's BigQuery type." },
  required: { shape: flag, about: "The value is never NULL." },
  repeated: { shape: flag, about: "Makes an array of the type, or of the nested fields." },
  fields: { shape: declaredFields, about: "The fields of a nested record." },
  headers: { shape: texts, about: "Other names that the column may have in a file." },
  renamedFrom: { shape: texts, about: "The column's former name, under which its values are stored." },
});

function readField(name: string, written: unknown, at: Reading): FieldConfig | undefined {
  if (typeof written === "string") return { name, type: written };
  if (!isRecord(written) || (written.type === undefined) === (written.fields === undefined)) {
    return refuse(written, EXPECTED_FIELD, at);
  }
  const { type, fields, repeated, renamedFrom, ...details } = FIELD.read(written, at) ?? {};
  const element = type ?? (fields && structText(fields));
  if (element === undefined) return undefined;
  const within = (fields ?? []).flatMap(({ renames = [] }) => renames);
  const renames = [
    ...(renamedFrom ? [{ path: [name], renamedFrom }] : []),
    ...within.map((rename) => ({ ...rename, path: [name, ...rename.path] })),
  ];
  return { name, type: repeated ? `ARRAY<${element}>` : element, ...details, ...(renames.length > 0 && { renames }) };
}

function structText(fields: readonly FieldConfig[]): string {
  const members = fields.map(({ name, type, required }) => `${quoteName(name)} ${type}${required ? " NOT NULL" : ""}`);
  return `STRUCT<${members.join(", ")}>`;
}
