// What a table has besides its rows. BigQuery keeps gaining properties, and some of them guard data. So the lists here
// name what publishing may let go of, and whatever they do not name is kept, or else stops the action.

import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import type { ColumnNote } from "../../model/action.js";
import type { FieldSchema, FullName, Table } from "./resources.js";

export type Properties = Readonly<Record<string, unknown>>;

/** A note on a column, with the properties that it has in BigQuery and that no query can give it, such as masking. */
export interface ColumnGuard extends ColumnNote {
  readonly properties?: Properties;
}

/** Properties that BigQuery computes, as it does the counts whose names start with `num`. */
const REPORTED = [
  ...["kind", "etag", "id", "selfLink", "tableReference", "type", "location", "creationTime", "lastModifiedTime"],
  ...["streamingBuffer", "cloneDefinition", "snapshotDefinition", "materializedViewStatus", "partitionDefinition"],
  ...["replicas", "tableReplicationInfo", "restrictions", "managedTableType"],
];
/** Properties that only the statement that creates a table sets. */
const DEFINITION = [
  ...["schema", "view", "materializedView", "externalDataConfiguration", "biglakeConfiguration"],
  ...["timePartitioning", "rangePartitioning", "requirePartitionFilter", "expirationTime", "labels"],
];
/** Properties that the creating statement sets, and that a patch can set or remove. */
export const PLAIN_SETTINGS = [
  "description",
  "friendlyName",
  "clustering",
  "tableConstraints",
  "defaultCollation",
  "defaultRoundingMode",
  "maxStaleness",
] as const;
const COLUMN_DEFINITION = [
  ...["name", "type", "mode", "fields", "description", "maxLength", "precision", "scale", "timestampPrecision"],
  ...["roundingMode", "collation", "defaultValueExpression", "rangeElementType", "generatedColumn"],
];
/** No patch can give a table its first key, so the key goes with each statement and job that makes a table. */
const KEY = "encryptionConfiguration";

/** BigQuery may answer with an empty list or object for what is not set. */
function isSet(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(isSet) : Boolean(value);
}

function otherThan(known: readonly string[], resource: object): Properties {
  return Object.fromEntries(Object.entries(resource).filter(([key, value]) => !known.includes(key) && isSet(value)));
}

/** The table's resource tags, and every property that we do not know. */
export function keptProperties(table: Table = {}): Properties {
  const counts = Object.keys(table).filter((key) => /^num[A-Z]/.test(key));
  return otherThan([...REPORTED, ...counts, ...DEFINITION, ...PLAIN_SETTINGS, KEY], table);
}

/** Those that the table lacks. */
export function missingProperties(wanted: Properties, table: Table): Properties {
  const present = keptProperties(table);
  return Object.fromEntries(Object.entries(wanted).filter(([key]) => !(key in present)));
}

/** The table's customer-managed key. BigQuery reports it with a version, and takes it without. */
export function keyOf(table: Table | undefined): string | undefined {
  return table?.encryptionConfiguration?.kmsKeyName?.replace(/\/cryptoKeyVersions\/\d+$/, "");
}

/** The policy tags, the masking and the unknown properties of a table's columns, as notes that would put them back. */
export function guardsIn(schema: readonly FieldSchema[] = [], above: readonly string[] = []): ColumnGuard[] {
  return schema.flatMap((field) => {
    const path = [...above, field.name ?? ""];
    const properties = otherThan(COLUMN_DEFINITION, field);
    return [...(isSet(properties) ? [{ path, properties }] : []), ...guardsIn(field.fields, path)];
  });
}

/** The schema with the notes' descriptions and guards. Of two notes on a column, the later one wins. */
export function annotate(schema: readonly FieldSchema[] = [], notes: readonly ColumnGuard[]): FieldSchema[] {
  return schema.map((field) => {
    const within = notes.filter(({ path }) => path[0]?.toLowerCase() === field.name?.toLowerCase());
    const own = within.filter(({ path }) => path.length === 1);
    const below = within.map((note) => ({ ...note, path: note.path.slice(1) }));
    const annotated = own.reduce<FieldSchema>(
      (sofar, { description, policyTags, properties }) => ({
        ...sofar,
        ...properties,
        ...(description && { description }),
        ...(policyTags?.length && { policyTags: { names: [...policyTags] } }),
      }),
      field,
    );
    return { ...annotated, ...(field.fields && { fields: annotate(field.fields, below) }) };
  });
}

/** Names the guards that a table's columns should have and do not, as in `dataPolicies of email`. */
export function missingGuards({ schema }: Table, guards: readonly ColumnGuard[]): string[] {
  const present = guardsIn(schema?.fields);
  return guardsIn(annotate(schema?.fields, guards)).flatMap(({ path, properties = {} }) => {
    const found = present.find((guard) => isDeepStrictEqual(guard.path, path))?.properties ?? {};
    return Object.keys(properties).flatMap((key) => (key in found ? [] : `${key} of ${path.join(".")}`));
  });
}

/** The error for what the stage did not take of its table's properties. It comes before anything is published. */
export function wouldLose(table: FullName, lost: readonly string[]): UserError {
  return new UserError({
    code: "would-lose-property",
    message: `Publishing ${shortName(table)} would lose its ${lost.join(", ")}, which its staged table did not take.`,
    hint: "The table is as it was. Take that off the table, run, and put it back.",
  });
}
