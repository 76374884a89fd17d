// Reads CSV as people export it. layout.ts and header-row.ts find the table within a file, and row-sieve.ts leaves out
// its totals and notes. DuckDB reads every cell as text, from the file itself or from a tidied copy (csv-file.ts), and
// value-format/ converts it. Types and formats are first guessed from the leading rows. The query for a wrong guess
// fails, and then every distinct value is surveyed (survey.ts) to decide them (decide.ts). So both routes give the same
// table.

import { UserError } from "../../base/diagnostic.js";
import { formatType, STRING, type Field, type SqlType } from "../../base/types.js";
import { EngineError } from "../../duckdb/errors.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import type { Translation } from "../../translate/translation.js";
import { duckType } from "../../translate/types.js";
import { planColumns, type PlannedColumn } from "../headers.js";
import { hasOriginal, isDataError, type Consume, type FileRows, type Job } from "../reader.js";
import { convertText, convertTextBriefly } from "../value-format/convert.js";
import { formatsOf, isDate, isOnlyARival, readInFormat, type ValueFormat } from "../value-format/index.js";
import { ColumnSurvey, INFERRED_TYPES } from "../value-format/survey.js";
import { cellName, CsvFile } from "./csv-file.js";
import { decideColumns, type DecidedColumn, type Decision } from "./decide.js";
import { surveySample } from "./survey.js";

/** The files are loaded in one pass if their first rows allow a guess at the rest. If it is wrong, all are surveyed first. */
export async function readCsv<T>(job: Job, consume: Consume<T>): Promise<T> {
  refuseNested(job.fields);
  const files = await openAll(job);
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

/** As many as Node has threads for unpacking. */
const OPENED_AT_ONCE = 4;

/** Opening a gzipped file unpacks it, which several can do side by side. Of their failures, the first file's counts. */
async function openAll(job: Job): Promise<CsvFile[]> {
  const files: CsvFile[] = [];
  for (let start = 0; start < job.files.length; start += OPENED_AT_ONCE) {
    const openings = job.files.slice(start, start + OPENED_AT_ONCE).map((file) => CsvFile.open(job, file));
    await Promise.allSettled(openings);
    for (const opening of openings) files.push(await opening);
  }
  return files;
}

/** DuckDB keeps a vector for each part of an expression, in each thread, so more conversions would fill its memory. */
const MOST_NATIVE_CONVERSIONS = 1000;

function rowsOf({ options }: Job, files: readonly CsvFile[], { columns, warnings }: Decision): FileRows {
  const convert = columns.filter(hasOriginal).length > MOST_NATIVE_CONVERSIONS ? convertTextBriefly : convertText;
  const queries = files.map((file, fileIndex) => {
    const valueOf = ({ sources }: DecidedColumn, type: SqlType): Translation => {
      const source = sources[fileIndex];
      if (!source) return { sql: `CAST(NULL AS ${duckType(type)})`, routines: [] };
      return convert(cellName(source.index), { ...source.format, type }, options.keepsOriginals ? "null" : "fail");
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

/**
 * A guess that the files are tidy, write numbers as GoogleSQL does, and go on as they start. If these columns then read
 * every row, they are the ones that a survey of all rows would choose. If not, the query fails.
 */
async function presumeColumns(
  job: Job,
  files: readonly CsvFile[],
  planned: readonly PlannedColumn[],
): Promise<Decision | undefined> {
  const { decimalSeparator, keepsOriginals } = job.options;
  // A wrong guess would not fail the query, since what cannot be read is set aside.
  if (keepsOriginals) return undefined;
  // Where semicolons are usual, so is writing a thousand as 1.000, which would pass for a plain number.
  if (!decimalSeparator && files.some(({ layout }) => layout.delimiter.startsWith(";"))) return undefined;
  const columns: DecidedColumn[] = [];
  for (const column of planned) {
    const type = column.type ?? presumeType(job, files, column);
    if (!type) return undefined;
    const usual: ValueFormat = { type, form: (isNumber(type) && decimalSeparator) || "plain" };
    const sources: DecidedColumn["sources"][number][] = [];
    for (const [position, file] of files.entries()) {
      const index = column.sources[position];
      const format = index !== undefined && isDate(type) ? await presumeDateOrder(job, file, { index, type }) : usual;
      if (!format) return undefined;
      sources.push(index === undefined ? index : { index, format: { ...format, isInferred: !column.type } });
    }
    columns.push({ name: column.name, type, sources });
  }
  return { columns };
}

/** The type of the first rows, if they leave no doubt. Later rows can only widen it. */
function presumeType(job: Job, files: readonly CsvFile[], { sources }: PlannedColumn): SqlType | undefined {
  if (job.wantsOnlyColumns) return undefined;
  const surveys = files.flatMap((file, position) => {
    const [index, survey] = [sources[position], new ColumnSurvey(undefined, job)];
    if (index !== undefined) surveySample(job, file, { index, survey });
    return survey.hasValues ? [survey] : [];
  });
  if (surveys.length === 0 || surveys.some(({ currency, isText }) => currency && !isText)) return undefined;
  if (surveys.every(({ isText }) => isText)) return STRING;
  const isUsual = ({ form }: ValueFormat): boolean => form !== "," || job.options.decimalSeparator === ",";
  return INFERRED_TYPES.find((type) => surveys.every((survey) => survey.formats(type).some(isUsual)));
}

/** Something like a date, of whose first two numbers one is above 12. */
const MAY_TELL_ORDER = /(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d|\d[-/](?:1[3-9]|[23]\d)[-/]\d/;

const ROWS_TRIED = 60;

/**
 * The format of a column of dates, if some value can be read in no other. Should that format then read every row,
 * it is the one that a survey of them all would choose, and that pass is spared.
 */
async function presumeDateOrder(
  job: Job,
  file: CsvFile,
  { index, type }: { readonly index: number; readonly type: SqlType },
): Promise<ValueFormat | undefined> {
  const formats = formatsOf(type, job.options);
  const provenBy = (text: string): ValueFormat | undefined => {
    const [only, second] = formats.filter((format) => readInFormat(text, format) !== undefined);
    return !only || second || isOnlyARival(only, job.options) ? undefined : only;
  };
  const sample = file.sample
    .slice(0, ROWS_TRIED)
    .map(({ cells }) => cells[index] ?? "")
    .filter((text) => text.trim() !== "");
  if (sample.length === 0) return formats[0];
  const proven = sample.map(provenBy).find((format) => format !== undefined);
  if (proven) return proven;
  for await (const text of cellsTellingOrder(file, index)) return provenBy(text);
  return undefined;
}

/** Skims the text, which is far quicker than parsing it, and passes over any line that is not plainly one row. */
async function* cellsTellingOrder(file: CsvFile, index: number): AsyncGenerator<string> {
  const { delimiter, header } = file.layout;
  for await (const piece of file.skim()) {
    if (!MAY_TELL_ORDER.test(piece)) continue;
    for (const line of piece.split(/[\r\n]/).slice(1, -1)) {
      const cells = line.split(delimiter);
      const cell = cells[index]?.replaceAll('"', "") ?? "";
      if (cells.length === header.length && MAY_TELL_ORDER.test(cell)) yield cell;
    }
  }
}
