import { randomUUID } from "node:crypto";
import { INT64, STRING } from "../../base/types.js";
import { EngineError } from "../../duckdb/errors.js";
import { readColumns } from "../../duckdb/read-vector.js";
import { isDataError, type Job } from "../reader.js";
import type { ColumnSurvey } from "../spelling/survey.js";
import { cellName, type CsvFile } from "./csv-file.js";

/** The survey of the column at `index` of a file. */
export interface Surveyed {
  readonly index: number;
  readonly survey: ColumnSurvey;
}

export function surveySample({ options }: Job, file: CsvFile, { index, survey }: Surveyed): void {
  for (const cell of new Set(file.sample.map(({ cells }) => cells[index] ?? ""))) {
    if (!options.nullMarkers?.includes(cell)) survey.see(cell);
  }
}

/** Shows the surveys every distinct value of their columns. Afterwards DuckDB is known to be able to read the file. */
export async function surveyFile(job: Job, file: CsvFile, columns: readonly Surveyed[]): Promise<void> {
  const { connection } = job;
  await file.prepare();
  // Most columns of text give themselves away at once, which spares DuckDB finding their distinct values.
  for (const column of columns) surveySample(job, file, column);
  const open = columns.filter(({ survey }) => !survey.isText);
  const table = `"survey ${randomUUID()}"`;
  const rowCount = await collectValues(job, file, { table, indexes: open.map(({ index }) => index) });
  const types = [INT64, STRING];
  await connection.stream({ query: `FROM ${table}`, types, rowCount }, (chunk) => {
    const [positions = [], cells = []] = readColumns(chunk, types);
    cells.forEach((cell, row) => open[Number(positions[row])]?.survey.see(String(cell ?? "")));
  });
  await connection.run(`DROP TABLE ${table}`);
}

async function collectValues(
  job: Job,
  file: CsvFile,
  into: { table: string; indexes: readonly number[] },
): Promise<number> {
  const { table, indexes } = into;
  // DuckDB checks the encoding only of the columns that a query reads.
  const everyCell = file.layout.header.map((_, index) => `${cellName(index)} IS NULL`).join(", ");
  const collect = (): Promise<number> =>
    job.connection.run(`CREATE TEMP TABLE ${table} AS
      SELECT DISTINCT unnest(range(${indexes.length + 1})) AS position,
        unnest([${[...indexes.map(cellName), `CAST(list_bool_and([${everyCell}]) AS VARCHAR)`].join(", ")}]) AS cell
      FROM ${file.source}`);
  try {
    return await collect();
  } catch (error) {
    if (file.isCopied || !(error instanceof EngineError && isDataError(error))) throw error;
    await file.tidy();
    return collect();
  }
}
