// Reads JSON Lines, or one JSON array of objects. One pass finds the keys and their types (infer-types.ts), and a
// second converts the rows (convert.ts). DuckDB's JSON reader rounds long decimals to floats and knows no line numbers,
// so it is used only for files that it is sure to read alike (direct-read.ts).

import { randomUUID } from "node:crypto";
import { UserError } from "../../base/diagnostic.js";
import { INT64, STRING, structOf } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import { CHUNK_ROWS } from "../../duckdb/connection.js";
import { EngineError } from "../../duckdb/errors.js";
import { duckName } from "../../translate/translation.js";
import { duckType } from "../../translate/types.js";
import { asStored, columnName, freeName, matchesOf, missingColumn } from "../headers.js";
import { openText, type TextFile } from "../input-file.js";
import { hasOriginal, isDataError, type Consume, type Job } from "../reader.js";
import { structConverter, type KeyedField } from "./convert.js";
import { Skim } from "./direct-read.js";
import { Shape } from "./infer-types.js";
import { recordsOf } from "./records.js";

export async function readJsonLines<T>(job: Job, consume: Consume<T>): Promise<T> {
  const inputs: TextFile[] = [];
  for (const file of job.files) inputs.push(await openText(job, file));
  // A file that cannot be read to its end may have a bad row before that, which is the one to report.
  const skim = await Skim.of(job, inputs).catch((error: unknown) => {
    if (!(error instanceof UserError) || job.connection.signal.aborted) throw error;
    return undefined;
  });
  const fields = fieldsOf(job, skim?.shape ?? (await shapeOf(inputs)));
  const columns = fields.map(({ name, type }) => ({ name, type }));
  try {
    const queries = skim?.queries(job, fields);
    if (queries) return await consume({ columns, queries });
  } catch (error) {
    // DuckDB refuses a key that is repeated, and its reader needs more memory than ours.
    if (!(error instanceof EngineError && (isDataError(error) || isOutOfMemory(error)))) throw error;
  }
  const table = `rows ${randomUUID()}`;
  try {
    await fill(job, table, { inputs, fields });
    const queries = inputs.map((_, position) => ({
      sql: `SELECT * EXCLUDE (file) FROM ${duckName(table)} WHERE file = ${position}`,
      routines: [],
    }));
    return await consume({ columns, queries });
  } finally {
    await Promise.allSettled([job.connection.run(`DROP TABLE ${duckName(table)}`)]);
  }
}

const isOutOfMemory = ({ diagnostics }: EngineError): boolean => diagnostics[0]?.code === "out-of-memory";

async function shapeOf(inputs: readonly TextFile[]): Promise<Shape> {
  const shape = new Shape();
  for (const input of inputs) for await (const { record } of recordsOf(input)) shape.see(record);
  return shape;
}

/** In the order of the declared fields if they cover every key, and otherwise in that of the keys. */
function fieldsOf({ fields, files, isFixture, options }: Job, shape: Shape): KeyedField[] {
  const found = shape.fields();
  const keys = found.map(({ key }) => key);
  const place = { file: files[0]?.shown ?? "" };
  if (keys.length === 0 && fields.length === 0) {
    throw new UserError({
      code: "empty-file",
      message: "The file has no rows, so its columns are not known.",
      hint: isFixture ? "Add a row, or give the fixture a schema." : "Export it again, or list the columns in fields.",
      place,
    });
  }
  const matched = fields.map((field) => {
    const indexes = [field.name, ...field.headers].flatMap((name) => matchesOf({ name, headers: [] }, keys));
    // Exports leave out a key that is always null, but a field that no row has is more often a slip.
    if (indexes.length === 0 && keys.length > 0 && !isFixture) throw missingColumn(field, { names: keys, place });
    return { field, indexes };
  });
  const used = new Set(matched.flatMap(({ indexes }) => indexes));
  if (used.size === keys.length || options.otherColumns === "skip") return [...fields];
  const taken = new Set(fields.map(({ name }) => name.toLowerCase()));
  const inKeyOrder = found.flatMap(({ key, type }, position): KeyedField[] =>
    used.has(position)
      ? matched.filter(({ indexes }) => indexes[0] === position).map(({ field }) => field)
      : [{ type, ...asStored(freeName(columnName(key) || "_", taken), options), headers: [key] }],
  );
  return [...inKeyOrder, ...matched.filter(({ indexes }) => indexes.length === 0).map(({ field }) => field)];
}

function withOriginals(fields: readonly KeyedField[]): KeyedField[] {
  return [
    ...fields.map((field): KeyedField => ({ ...field, reading: hasOriginal(field) ? "orNull" : "text" })),
    ...fields.filter(hasOriginal).map((field): KeyedField => ({ ...field, type: STRING, reading: "text" })),
  ];
}

/** One table holds the rows of all the files, each with its file's position, as every table takes memory of its own. */
async function fill(
  job: Job,
  table: string,
  source: { readonly inputs: readonly TextFile[]; readonly fields: readonly KeyedField[] },
): Promise<void> {
  const { connection, options } = job;
  const fields = options.keepsOriginals ? withOriginals(source.fields) : source.fields;
  const types = fields.map(({ type }) => type);
  const columns = types.map((type, index) => `c${index} ${duckType(type)}`);
  await connection.run(`CREATE TEMP TABLE ${duckName(table)} (${columns.join(", ")}, file BIGINT)`);
  const convert = structConverter({ name: "", type: structOf(fields) }, fields, options);
  const rows: (readonly Value[])[] = [];
  const flush = (): Promise<void> =>
    connection.appendRows({ catalog: "temp", schema: "main", name: table }, [...types, INT64], rows.splice(0));
  for (const [position, input] of source.inputs.entries()) {
    for await (const { record, place } of recordsOf(input)) {
      if (rows.push([...(convert(record, place) as readonly Value[]), BigInt(position)]) === CHUNK_ROWS) await flush();
    }
  }
  if (rows.length > 0) await flush();
}
