// Reads Parquet through DuckDB. The files state their own types, so nothing is guessed from values: types.ts gives each
// its BigQuery type, and a declared field converts from that.

import { UserError } from "../../base/diagnostic.js";
import { formatType, STRING, type Field, type SqlType } from "../../base/types.js";
import { EngineError } from "../../duckdb/errors.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import { duckString, type RoutineUse, type Translation } from "../../translate/translation.js";
import { duckField, duckStruct, duckType } from "../../translate/types.js";
import { matchesOf, planColumns } from "../headers.js";
import { unpackedPath } from "../input-file.js";
import {
  badValue,
  hasOriginal,
  isDataError,
  literalPath,
  showValue,
  type Consume,
  type InputFile,
  type Job,
} from "../reader.js";
import { convertText, UNREADABLE } from "../value-format/convert.js";
import { isDate } from "../value-format/index.js";
import { shapeReaders, type ShapeReader } from "./geoparquet.js";
import { isMap, typeOfParquet, widerType } from "./types.js";

interface ParquetFile {
  readonly file: InputFile;
  /** What follows FROM to read it, with the columns named by position. */
  readonly source: string;
  /** Its path, as a literal. */
  readonly path: string;
  readonly columns: readonly Field[];
  /** For its GEOGRAPHY columns, by name. */
  readonly shapes?: ReadonlyMap<string, ShapeReader>;
}

/** One column of the table, as read from one file. */
interface Converted extends Field {
  readonly value: Translation;
}

/** DuckDB reads a longer decimal as a float. */
const MOST_DECIMAL_DIGITS = 38;

export async function readParquet<T>(job: Job, consume: Consume<T>): Promise<T> {
  const files: ParquetFile[] = [];
  for (const file of job.files) files.push(await openParquet(job, file));
  const headers = files.map(({ file, columns }) => ({
    names: columns.map(({ name }) => name),
    place: { file: file.shown },
  }));
  const columns = planColumns(job, headers).map(({ name, type, sources }) => {
    const found = files.flatMap((file, position) => file.columns[sources[position] ?? -1]?.type ?? []);
    return { name, type: type ?? found.reduce(widerType), sources };
  });
  const converted = files.map((file, position) =>
    columns.map((column): Converted => ({ ...column, value: valueOf(job, file, column, column.sources[position]) })),
  );
  const queries = files.map(({ source }, position) => {
    const values = (converted[position] ?? []).map(({ value }) => value);
    const typed = values.map(({ sql }) => sql);
    const originals = columns
      .filter(hasOriginal)
      .map(({ sources: { [position]: index } }) => `CAST(${index === undefined ? "NULL" : `c${index}`} AS VARCHAR)`);
    const selected = job.options.keepsOriginals ? [...typed.map((sql) => `TRY(${sql})`), ...originals] : typed;
    return {
      sql: `SELECT ${selected.join(", ")} FROM ${source}`,
      routines: values.flatMap(({ routines }) => routines),
    };
  });
  try {
    return await consume({ columns: columns.map(({ name, type }) => ({ name, type })), queries });
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    if (!error.message.startsWith(UNREADABLE)) {
      if (isDataError(error)) for (const file of files) await nameUnreadableColumn(job, file);
      throw error;
    }
    for (const [position, file] of files.entries()) await nameBadValue(job, file, converted[position] ?? []);
    throw error;
  }
}

async function openParquet(job: Job, file: InputFile): Promise<ParquetFile> {
  const path = duckString(literalPath(await unpackedPath(job, file)));
  const reader = `read_parquet(${path}, hive_partitioning = false)`;
  const described = await job.connection.describe(`FROM ${reader}`).catch((error: unknown) => {
    if (!(error instanceof EngineError)) throw error;
    throw problem(file, "The file is not Parquet, or is damaged or cut short.", "Export or copy it again.");
  });
  const tooLong = `SELECT name FROM parquet_schema(${path}) WHERE precision > ${MOST_DECIMAL_DIGITS}`;
  const [[name] = []] = await job.connection.read(tooLong, [STRING]);
  if (name) {
    const message = `Column ${String(name)} is a decimal of more than ${MOST_DECIMAL_DIGITS} digits, which cannot be read exactly.`;
    throw problem(file, message, "Export it as text, and declare it as BIGNUMERIC.");
  }
  const columns = described.map((column) => ({ name: column.name, type: typeOfParquet(column.type) }));
  const hasShapes = columns.some(({ type }) => type.kind === "GEOGRAPHY");
  return {
    file,
    path,
    source: `${reader} AS parquet(${described.map((_, index) => `c${index}`).join(", ")})`,
    columns,
    shapes: hasShapes ? await shapeReaders(job, file, path) : undefined,
  };
}

/** SQL for a column of the table, from the file's column at `index`. */
function valueOf(
  { options }: Job,
  { file, columns, shapes }: ParquetFile,
  column: Field,
  index: number | undefined,
): Translation {
  const routines: RoutineUse[] = [];
  const found = columns[index ?? -1];
  if (!found) return { sql: `CAST(NULL AS ${duckType(column.type)})`, routines };
  const readShape = column.type.kind === "GEOGRAPHY" && found.type.kind === "GEOGRAPHY" && shapes?.get(found.name);
  if (readShape) return readShape(`c${index}`);

  function convert(sql: string, from: SqlType, to: SqlType, depth: number): string {
    if (from.kind === "ARRAY" && to.kind === "ARRAY") {
      const element = convert(`element${depth}`, from.element, to.element, depth + 1);
      return `list_transform(${isMap(from) ? `map_entries(${sql})` : sql}, lambda element${depth}: ${element})`;
    }
    if (from.kind === "STRUCT" && to.kind === "STRUCT") {
      const names = from.fields.map(({ name }) => name);
      const indexes = to.fields.map(({ name }) => matchesOf({ name, headers: [] }, names)[0] ?? -1);
      if (names.some((_, position) => !indexes.includes(position))) throw mismatch();
      const values = to.fields.map(({ type }, position) => {
        const source = indexes[position] ?? -1;
        const field = from.fields[source];
        return field ? convert(duckField(sql, source), field.type, type, depth) : `CAST(NULL AS ${duckType(type)})`;
      });
      return `CASE WHEN ${sql} IS NOT NULL THEN ${duckStruct(to, values)} END`;
    }
    if (to.kind === "JSON")
      return fromText(`CAST(${from.kind === "STRING" ? sql : `to_json(${sql})`} AS VARCHAR)`, from, to);
    if ([from.kind, to.kind].some((kind) => ["ARRAY", "STRUCT", "UNKNOWN"].includes(kind))) throw mismatch();
    if (to.kind === "GEOGRAPHY") {
      // Without GeoParquet's metadata, nothing says whether the edges are straight on a map or on the globe.
      if (from.kind === "GEOGRAPHY")
        throw problem(
          file,
          `Column ${column.name} holds shapes, but the file is not GeoParquet.`,
          "Declare it as STRING in fields.",
        );
      return fromText(from.kind === "BYTES" ? `hex(${sql})` : `CAST(${sql} AS VARCHAR)`, from, to);
    }
    if (from.kind === to.kind && to.kind !== "BIGNUMERIC") return `CAST(${sql} AS ${duckType(to)})`;
    return fromText(from.kind === "BYTES" ? `decode(${sql})` : `CAST(${sql} AS VARCHAR)`, from, to);
  }

  function fromText(text: string, from: SqlType, type: SqlType): string {
    const asked = (isNumber(type) && options.decimalSeparator) || (isDate(type) && options.dateOrder);
    const converted = convertText(text, { type, form: (from.kind === "STRING" && asked) || "plain" });
    routines.push(...converted.routines);
    return converted.sql;
  }

  function mismatch(): UserError {
    const [from, to] = [formatType(found?.type ?? STRING), formatType(column.type)];
    const message = from.includes("UNKNOWN")
      ? `Column ${column.name} has a type that BigQuery lacks, such as a list of lists.`
      : `Column ${column.name} is ${from} in the file, which cannot be loaded as ${to}.`;
    return problem(file, message, "Give it another type in fields. JSON can hold anything.");
  }

  return { sql: convert(`c${index}`, found.type, column.type, 0), routines };
}

/** Tries the converted columns one by one, to find the first row that fails. */
async function nameBadValue(
  { connection }: Job,
  { file, source }: ParquetFile,
  columns: readonly Converted[],
): Promise<void> {
  for (const { name, type, value } of columns.filter((column) => column.value.routines.length > 0)) {
    const rows = `SELECT *, row_number() OVER () AS position FROM ${source}`;
    const firstBad = `SELECT min(position) FROM (${rows}) WHERE TRY(${value.sql} IS NULL) IS NULL`;
    const [[position] = []] = await connection.read({ ...value, sql: firstBad }, [STRING]);
    if (!position) continue;
    const badRow = `SELECT ${value.sql} FROM (${rows}) WHERE position = ${String(position)}`;
    await connection.read({ ...value, sql: badRow }, [type]).catch((error: unknown) => {
      if (!(error instanceof EngineError)) throw error;
      const shown = `${showValue(error.message.slice(UNREADABLE.length))} in row ${String(position)}`;
      throw badValue({ place: { file: file.shown }, column: name, value: shown, type });
    });
  }
}

/** Reads the columns one by one, to find one that DuckDB cannot decode. */
async function nameUnreadableColumn({ connection }: Job, { file, path, source, columns }: ParquetFile): Promise<void> {
  for (const [index, { name }] of columns.entries()) {
    try {
      await connection.read(`SELECT CAST(max(hash(c${index})) AS VARCHAR) FROM ${source}`, [STRING]);
    } catch (error) {
      if (!(error instanceof EngineError && isDataError(error))) throw error;
      const stored = `SELECT string_agg(DISTINCT encodings, ', ') FROM parquet_metadata(${path})
        WHERE split_part(path_in_schema, ', ', 1) = ${duckString(name)}`;
      const [[encodings] = []] = await connection.read(stored, [STRING]);
      const message = `Column ${name} cannot be read: it is damaged, or its encoding (${String(encodings)}) is not supported for its type.`;
      throw problem(file, message, "Export the file again, with the PLAIN or the dictionary encoding for that column.");
    }
  }
}

const problem = (file: InputFile, message: string, hint: string): UserError =>
  new UserError({ code: "bad-parquet", message, hint, place: { file: file.shown } });
