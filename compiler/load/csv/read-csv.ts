import { UserError } from "../../base/diagnostic.js";
import { formatType, STRING, type Field, type SqlType } from "../../base/types.js";
import { EngineError } from "../../duckdb/errors.js";
import type { Translation } from "../../translate/translation.js";
import { duckType } from "../../translate/types.js";
import { planColumns } from "../headers.js";
import { hasOriginal } from "../originals.js";
import { isDataError, type Consume, type FileRows, type Job } from "../reader.js";
import { convertText } from "../spelling/convert.js";
import { cellName, CsvFile } from "./csv-file.js";
import { decideColumns, type DecidedColumn, type Decision } from "./decide.js";
import { presumeColumns } from "./presume.js";

/** The files are loaded in one pass if their first rows allow a bet on the rest. If it is lost, all are surveyed first. */
export async function readCsv<T>(job: Job, consume: Consume<T>): Promise<T> {
  refuseNested(job.fields);
  const files: CsvFile[] = [];
  for (const file of job.files) files.push(await CsvFile.open(job, file));
  const headers = files.map(({ header }) => header);
  const planned = planColumns(job, headers);
  try {
    const presumed = await presumeColumns(job, files, planned);
    if (presumed) return await consume(rowsOf(job, files, presumed));
  } catch (error) {
    if (!(error instanceof EngineError && isDataError(error))) throw error;
  }
  return consume(rowsOf(job, files, await decideColumns(job, files, planned)));
}

function rowsOf({ options }: Job, files: readonly CsvFile[], { columns, warnings }: Decision): FileRows {
  const queries = files.map((file, fileIndex) => {
    const valueOf = ({ sources }: DecidedColumn, type: SqlType): Translation => {
      const source = sources[fileIndex];
      if (!source) return { sql: `CAST(NULL AS ${duckType(type)})`, routines: [] };
      return convertText(
        cellName(source.index),
        { ...source.spelling, type },
        options.keepsOriginals ? "null" : "fail",
      );
    };
    const originals = options.keepsOriginals ? columns.filter(hasOriginal) : [];
    const values = [
      ...columns.map((column) => valueOf(column, column.type)),
      ...originals.map((column) => valueOf(column, STRING)),
    ];
    return {
      sql: `SELECT ${values.map(({ sql }) => sql).join(", ")} FROM ${file.source}`,
      routines: values.flatMap(({ routines }) => routines),
    };
  });
  return { columns: columns.map(({ name, type }) => ({ name, type })), queries, warnings };
}

function refuseNested(fields: readonly Field[]): void {
  const nested = fields.find(({ type }) => type.kind === "ARRAY" || type.kind === "STRUCT");
  if (!nested) return;
  throw new UserError({
    code: "bad-field-type",
    message: `The field ${nested.name} is ${formatType(nested.type)}, which a CSV file cannot hold.`,
    hint: "Load it as JSON or STRING, or use a JSON Lines or Parquet file.",
  });
}
