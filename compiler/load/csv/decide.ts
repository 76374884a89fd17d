import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { FLOAT64, formatType, INT64, STRING, type Field, type SqlType } from "../../base/types.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import type { PlannedColumn } from "../headers.js";
import { showValue, type Job } from "../reader.js";
import type { ValueFormat } from "../value-format/index.js";
import { ColumnSurvey, INFERRED_TYPES } from "../value-format/survey.js";
import type { CsvFile } from "./csv-file.js";
import { checkValues, isDoubt, surveyFile, type Choice, type Surveyed } from "./survey.js";

/** A column of the table, with its place and format in each file that has it. */
export interface DecidedColumn extends Field {
  readonly sources: readonly ({ readonly index: number; readonly format: ValueFormat } | undefined)[];
}

/** What a file as a whole says about a number like `1,234`, which could go either way. */
interface DecimalEvidence {
  /** The decimal marks of the columns that leave no doubt. */
  readonly marks: ReadonlySet<ValueFormat["form"]>;
  readonly usesSemicolons: boolean;
}

/** One column of one file. */
type Finding = Surveyed & DecimalEvidence & { readonly file: CsvFile };

export interface Decision {
  readonly columns: readonly DecidedColumn[];
  readonly warnings?: readonly Diagnostic[];
}

interface Candidate extends Field {
  /** One for each file. */
  readonly choices: readonly (Choice | undefined)[];
  readonly warning?: Diagnostic;
}

/** Settles each column's type over all files, and its format in each. Fails at the first value that is in the way. */
export async function decideColumns(
  job: Job,
  files: readonly CsvFile[],
  planned: readonly PlannedColumn[],
): Promise<Decision> {
  const findingsByFile: (Finding | undefined)[][] = [];
  for (const [position, file] of files.entries()) {
    const columns = planned.map(({ type, sources: { [position]: index } }, column) => {
      const survey = new ColumnSurvey(type, job);
      for (const earlier of findingsByFile) survey.keepTo(earlier[column]?.survey.currency);
      return index === undefined ? undefined : { index, survey };
    });
    const present = columns.filter((column) => column !== undefined);
    await surveyFile(job, file, present);
    const evidence = decimalEvidence(file, present);
    findingsByFile.push(columns.map((column) => column && { ...column, ...evidence, file }));
  }

  const candidates: Candidate[] = [];
  for (const [position, column] of planned.entries()) {
    const findings = findingsByFile.map((inFile) => inFile[position]);
    // A delimiter at the end of every line makes a column with neither a name nor a value.
    if (column.unnamed && !findings.some((found) => found?.survey.hasValues || found?.survey.gap)) continue;
    candidates.push(
      column.type ? typed(column.name, column.type, findings) : await inferred(job, column.name, findings),
    );
  }
  for (const position of files.keys()) {
    await checkValues(
      job,
      candidates.flatMap(({ choices }) => choices[position] ?? []),
    );
  }
  const columns = candidates.map(({ name, type, choices }): DecidedColumn => ({
    name,
    type,
    sources: choices.map(
      (choice) => choice && { index: choice.index, format: choice.formats[0] ?? { type, form: "plain" } },
    ),
  }));
  return { columns, warnings: candidates.flatMap(({ warning }) => warning ?? []) };
}

function typed(name: string, type: SqlType, findings: readonly (Finding | undefined)[]): Candidate {
  const choices = findings.map((found) => found && { ...found, name, type, formats: narrowed(found, type) });
  return { name, type, choices };
}

async function inferred(job: Job, name: string, findings: readonly (Finding | undefined)[]): Promise<Candidate> {
  const type = inferredType(findings.filter((finding): finding is Finding => finding?.survey.hasValues === true));
  const candidate = typed(name, type, findings);
  const warning = type === STRING ? undefined : (gapIn(candidate) ?? (await doubtAbout(job, candidate)));
  return warning ? { ...typed(name, STRING, findings), warning } : candidate;
}

function gapIn({ name, type, choices }: Candidate): Diagnostic | undefined {
  const gapped = choices.find((choice) => choice?.survey.gap);
  if (!gapped) return undefined;
  const word = showValue(gapped.survey.gap ?? "");
  return {
    code: "column-is-text",
    severity: "warning",
    message: `Column ${name} is a STRING, and not ${formatType(type)}, only because it holds ${word}.`,
    hint: `If that means "no value", add nullMarkers: [${word}]. To keep the text, declare ${name} as STRING in fields.`,
    place: { file: gapped.file.file.shown },
  };
}

/** What would stop the load, where the column may be text instead. */
async function doubtAbout(job: Job, { choices }: Candidate): Promise<Diagnostic | undefined> {
  if (!job.options.keepsDoubtsAsText) return undefined;
  try {
    for (const choice of choices) if (choice) await checkValues(job, [choice]);
    return undefined;
  } catch (error) {
    const [problem] = error instanceof UserError ? error.diagnostics : [];
    if (!problem || !isDoubt(problem)) throw error;
    return { ...problem, severity: "warning" };
  }
}

function inferredType(findings: readonly Finding[]): SqlType {
  const fits = (finding: Finding, type: SqlType): boolean => {
    const forms = finding.survey.formats(type).map(({ form }) => form);
    // 1.234 is a whole number only where the point is known to set off thousands.
    return forms.length > 0 && (type !== INT64 || narrowed(finding, FLOAT64).every(({ form }) => forms.includes(form)));
  };
  if (findings.length === 0) return STRING;
  // A file whose amounts have no currency sign may come before one whose amounts have.
  for (const { survey } of findings) survey.keepTo(findings.at(-1)?.survey.currency);
  return INFERRED_TYPES.find((type) => findings.every((finding) => fits(finding, type))) ?? STRING;
}

function decimalEvidence(file: CsvFile, columns: readonly Surveyed[]): DecimalEvidence {
  const marks = columns.flatMap(({ survey }) => {
    const forms = new Set(survey.formats().flatMap(({ type, form }) => (isNumber(type) ? [form] : [])));
    return survey.hasMarks && forms.size === 1 ? [...forms] : [];
  });
  return { marks: new Set(marks), usesSemicolons: file.layout.delimiter.startsWith(";") };
}

/** The formats that fit the column and do not go against the rest of the file. */
function narrowed({ survey, marks, usesSemicolons }: Finding, type: SqlType): ValueFormat[] {
  const formats = survey.formats(type);
  if (!isNumber(type) || formats.length < 2) return formats;
  if (marks.size === 1) return formats.filter(({ form }) => marks.has(form));
  if (formats[0]?.isInferred && survey.currency && survey.hasMarks) {
    // $1,200 is over a thousand, but €1.200 and $3.459 could go either way.
    return survey.hasCommas && "$£¥₹".includes(survey.currency) && !usesSemicolons ? formats.slice(0, 1) : formats;
  }
  // With no evidence of a decimal comma, the point in 1.234 is a decimal point.
  const isPlain = !survey.hasMarks || (!survey.hasCommas && !usesSemicolons && marks.size === 0);
  return isPlain ? formats.slice(0, 1) : formats;
}
