import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { UserError } from "../base/diagnostic.js";
import { quoteName, shortName, type TableName } from "../base/table-name.js";
import type { FieldConfig } from "../model/action.js";
import { shownPath, type DataFile } from "./find-files.js";
import type { ReadRequest } from "./index.js";

const FIXTURE_NAME = /^(.+?)(?:\.synthetic)?\.(schema\.json|csv|tsv|jsonl|ndjson|parquet)(?:\.gz)?$/i;
const SCHEMA = "schema.json";

/** In a file's name, before its extension, this says that its rows are made up. */
export const SYNTHETIC_MARK = ".synthetic";
const isMarked = ({ path }: DataFile): boolean => basename(path).toLowerCase().includes(`${SYNTHETIC_MARK}.`);

/** The month or day at the end of `events_20240101`. */
export const SHARD_SUFFIX = /\d{6,}$/;

/**
 * Files that are read together. The shards of one table are, since types inferred from a few rows of each would
 * differ, and then no wildcard could read them all.
 */
export interface FixtureFamily {
  readonly files: readonly DataFile[];
  /** `<table>.schema.json`; of shards, the last that has one. */
  readonly schema?: DataFile;
}

/** What stands in for a table. */
export interface FixtureFile {
  /** The table's name. */
  readonly name: string;
  /** Absent if the table has only a schema, and so no rows. */
  readonly rows?: DataFile;
  /** Its rows are made up. */
  readonly isSynthetic: boolean;
  readonly family: FixtureFamily;
}

interface Found {
  rows?: DataFile;
  extension?: string;
  schema?: DataFile;
}

/** The names in a folder. Names are compared by us, so that their case counts on every file system. */
export function namesIn(folder: string): string[] {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).toSorted() : [];
}

export function fileAt(path: string): DataFile | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? { path, bytes: stats.size, modifiedMs: stats.mtimeMs } : undefined;
}

const familyName = (name: string): string => name.replace(SHARD_SUFFIX, "*");

/** The files of the wanted tables and of their families, by table. */
function filesByTable(folder: string, dataset: string, wanted: (name: string) => boolean): Map<string, Found> {
  const named = namesIn(join(folder, dataset)).flatMap((fileName) => {
    const [, name, extension] = FIXTURE_NAME.exec(fileName) ?? [];
    return name && extension ? [{ fileName, name, extension: extension.toLowerCase() }] : [];
  });
  const families = new Set(named.filter(({ name }) => wanted(name)).map(({ name }) => familyName(name)));
  const tables = new Map<string, Found>();
  for (const { fileName, name, extension } of named) {
    const file = families.has(familyName(name)) ? fileAt(join(folder, dataset, fileName)) : undefined;
    if (!file) continue;
    const found = tables.get(name) ?? {};
    const rival = extension === SCHEMA ? undefined : found.rows;
    // The user's own rows win over made-up ones.
    if (rival && isMarked(file) && !isMarked(rival)) continue;
    if (rival && isMarked(file) === isMarked(rival)) {
      throw new UserError({
        code: "ambiguous-fixture",
        message: `${shortName({ dataset, name })} has two fixtures: ${basename(rival.path)} and ${fileName}.`,
        hint: "Remove one of them.",
      });
    }
    tables.set(name, extension === SCHEMA ? { ...found, schema: file } : { ...found, rows: file, extension });
  }
  return tables;
}

/** The fixtures of a dataset whose tables' names are `wanted`, in order of name. */
export function listFixtures(folder: string, dataset: string, wanted: (name: string) => boolean): FixtureFile[] {
  if (!namesIn(folder).includes(dataset)) return [];
  const families = new Map<string, { files: DataFile[]; schema?: DataFile }>();
  const fixtures = [...filesByTable(folder, dataset, wanted)].map(([name, { rows, extension, schema }]) => {
    const key = `${familyName(name)}/${extension}`;
    const family = families.get(key) ?? { files: [] };
    families.set(key, family);
    if (rows) family.files.push(rows);
    family.schema = schema ?? family.schema;
    return { name, rows, family, isSynthetic: rows !== undefined && isMarked(rows) };
  });
  return fixtures.filter(({ name }) => wanted(name));
}

export function findFixture(folder: string, table: TableName): FixtureFile | undefined {
  return listFixtures(folder, table.dataset, (name) => name === table.name)[0];
}

/** The tables whose only rows are marked as made up. */
export function listSyntheticFixtures(folder: string): TableName[] {
  return namesIn(folder).flatMap((dataset) => {
    const marked = namesIn(join(folder, dataset)).filter((file) => file.toLowerCase().includes(`${SYNTHETIC_MARK}.`));
    const names = new Set(marked.map((file) => FIXTURE_NAME.exec(file)?.[1]));
    const fixtures = names.size > 0 ? listFixtures(folder, dataset, (name) => names.has(name)) : [];
    return fixtures.filter(({ isSynthetic }) => isSynthetic).map(({ name }) => ({ dataset, name }));
  });
}

export function fixtureRequest({ files, schema }: FixtureFamily, projectFolder: string): ReadRequest {
  const fields = schema ? readSchema(schema.path, shownPath(schema.path, projectFolder)) : [];
  return { files, source: { fields }, projectFolder, isFixture: true };
}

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
function readSchema(path: string, shown: string): FieldConfig[] {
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
