import { STRING, type SqlType } from "../../base/types.js";
import type { PlannedColumn } from "../headers.js";
import type { Job } from "../reader.js";
import { isDate, isNumber, type Spelling } from "../spelling/spelling.js";
import { ColumnSurvey, INFERRED_TYPES } from "../spelling/survey.js";
import type { CsvFile } from "./csv-file.js";
import { presumeDateOrder } from "./date-order.js";
import type { DecidedColumn, Decision } from "./decide.js";
import { surveySample } from "./survey-file.js";

/**
 * A bet that the files are tidy, write numbers as GoogleSQL does, and go on as they start. If these columns then read
 * every row, they are the ones that a survey of all rows would choose. If not, the query fails.
 */
export async function presumeColumns(
  job: Job,
  files: readonly CsvFile[],
  planned: readonly PlannedColumn[],
): Promise<Decision | undefined> {
  const { decimalSeparator, keepsOriginals } = job.options;
  // A lost bet would not show, since what cannot be read is set aside.
  if (keepsOriginals) return undefined;
  // Where semicolons are usual, so is writing a thousand as 1.000, which would pass for a plain number.
  if (!decimalSeparator && files.some(({ layout }) => layout.delimiter.startsWith(";"))) return undefined;
  const columns: DecidedColumn[] = [];
  for (const column of planned) {
    const type = column.type ?? presumeType(job, files, column);
    if (!type) return undefined;
    const usual: Spelling = { type, form: (isNumber(type) && decimalSeparator) || "plain" };
    const sources: DecidedColumn["sources"][number][] = [];
    for (const [position, file] of files.entries()) {
      const index = column.sources[position];
      const spelling = index !== undefined && isDate(type) ? await presumeDateOrder(job, file, { index, type }) : usual;
      if (!spelling) return undefined;
      sources.push(index === undefined ? index : { index, spelling: { ...spelling, isInferred: !column.type } });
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
  const isUsual = ({ form }: Spelling): boolean => form !== "," || job.options.decimalSeparator === ",";
  return INFERRED_TYPES.find((type) => surveys.every((survey) => survey.spellings(type).some(isUsual)));
}
