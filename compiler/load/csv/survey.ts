import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Place } from "../../base/source.js";
import { INT64, STRING, type Field } from "../../base/types.js";
import { EngineError } from "../../duckdb/errors.js";
import { readColumns } from "../../duckdb/vectors.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import { badValue, isDataError, showValue, type Job } from "../reader.js";
import { readInFormat, type ValueFormat } from "../value-format/index.js";
import { currencyOf } from "../value-format/numbers.js";
import type { ColumnSurvey } from "../value-format/survey.js";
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

/** One column of one file, and the formats that fit it equally well. */
export interface Choice extends Field, Surveyed {
  readonly file: CsvFile;
  readonly formats: readonly ValueFormat[];
}

/** Goes through the rows of one file, if the survey left any doubt, to name the first that cannot be read in just one way. */
export async function checkValues(job: Job, choices: readonly Choice[]): Promise<void> {
  const { keepsOriginals } = job.options;
  const doubtful = choices.filter(
    ({ survey, formats: [first, second] }) =>
      survey.hasValues && first && (second || !(keepsOriginals || survey.readsAll(first))),
  );
  const file = doubtful[0]?.file;
  if (!file) return;
  for await (const { cells, line } of file.rows()) {
    for (const choice of doubtful) {
      const cell = cells[choice.index] ?? "";
      if (job.options.nullMarkers?.includes(cell)) continue;
      const place = { file: file.file.shown, line };
      const [value, ...others] = choice.formats.map((format) => readInFormat(cell, format));
      const isClear = others.every((other) => isDeepStrictEqual(other, value));
      if (!isClear && (keepsOriginals || choice.formats.some((format) => !choice.survey.hasMisfits(format)))) {
        throw ambiguous(job, choice, cell, place);
      }
      if (value === undefined && !keepsOriginals) throw unreadable(job, choice, cell, place);
    }
  }
}

const MANNERS: Partial<Record<ValueFormat["form"], string>> = {
  ",": " with a decimal comma, as the file's other numbers have",
  DMY: " with the day first, as in the rest of the column",
  MDY: " with the month first, as in the rest of the column",
  YMD: " with the year first, as in the rest of the column",
  serial: " as a spreadsheet's count of days, like the rest of the column",
};

function mannerOf(cell: string, [format, second]: readonly ValueFormat[]): string | undefined {
  if (!format || !/\d/.test(cell)) return undefined;
  const { currency, form } = format;
  if (currency && (currencyOf(cell.trim()) ?? currency) !== currency)
    return ` in ${currency}, as the column's others are`;
  return second ? undefined : MANNERS[form];
}

function unreadable(job: Job, { name, type, formats }: Choice, cell: string, place: Place): UserError {
  const marker = /^#|^\P{N}*$/u.test(cell) ? ` If it means "no value", add nullMarkers: [${showValue(cell)}].` : "";
  const hint = job.isFixture
    ? "Correct the value, or give the column another type in the fixture's schema."
    : `Correct the value, or give ${name} another type in fields.${marker}`;
  return badValue({ place, column: name, value: showValue(cell), type, manner: mannerOf(cell, formats), hint });
}

function ambiguous(job: Job, { name, type, formats }: Choice, cell: string, place: Place): UserError {
  const forms = formats.map(({ form }) => form);
  const [parts, orders] = forms.includes("YMD")
    ? ["the day, the month or the year", '"DMY", "MDY" or "YMD"']
    : ["the day or the month", '"DMY" or "MDY"'];
  const [doubt, options, plainly] = isNumber(type)
    ? ["whether its mark sets off decimals or thousands", 'decimalSeparator: "." or ","', "numbers like 1234.5"]
    : [`whether ${parts} comes first`, `dateOrder: ${orders}`, "dates like 2024-12-31"];
  const ownHint = isNumber(type) ? undefined : job.options.dateOrderHint;
  return new UserError({
    code: isNumber(type) ? "ambiguous-number" : "ambiguous-date",
    message: `Column ${name} holds ${showValue(cell)}, and no other value shows ${doubt}.`,
    hint: job.isFixture
      ? `Write ${plainly}.`
      : (ownHint ?? `Add ${options} to the load's config, or declare ${name} as STRING in fields.`),
    place,
  });
}

/** Whether the problem is that a value could be read in two ways. */
export const isDoubt = ({ code }: Diagnostic): boolean => code === "ambiguous-number" || code === "ambiguous-date";
