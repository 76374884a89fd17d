import { PART_DAYS, PART_MICROS, PART_MONTHS, WEEK_STARTS } from "../../../base/temporal/arithmetic.js";
import type { SqlType } from "../../../base/types.js";
import type { Expression } from "../../typed/expression.js";

/** The parts that a function takes, by the type of the value that it is given. */
type PartsByType = Readonly<Partial<Record<SqlType["kind"], readonly string[]>>>;

const CLOCK = [...PART_MICROS.keys()];
const CALENDAR_STEPS = [...PART_DAYS.keys(), ...PART_MONTHS.keys()];
const LONG_PERIODS = [...WEEK_STARTS.keys(), ...PART_MONTHS.keys(), "ISOYEAR"];
const PERIODS = ["DAY", ...LONG_PERIODS];
const CALENDAR_FIELDS = ["DAYOFWEEK", "DAYOFYEAR", ...PERIODS];

export const INTERVAL_PARTS = [...CLOCK, ...CALENDAR_STEPS];

export const isDatePart = (word: string): boolean => [...CLOCK, ...CALENDAR_FIELDS].includes(word.toUpperCase());

export const STEP_PARTS: PartsByType = {
  DATE: CALENDAR_STEPS,
  TIME: CLOCK,
  DATETIME: INTERVAL_PARTS,
  TIMESTAMP: [...CLOCK, "DAY"],
};

export const TRUNC_PARTS: PartsByType = {
  DATE: PERIODS,
  TIME: CLOCK,
  DATETIME: [...CLOCK, ...PERIODS],
  TIMESTAMP: [...CLOCK, ...PERIODS],
};

export const DIFF_PARTS: PartsByType = { ...TRUNC_PARTS, TIMESTAMP: [...CLOCK, "DAY"] };

export const LAST_DAY_PARTS: PartsByType = { DATE: LONG_PERIODS, DATETIME: LONG_PERIODS };

export const EXTRACT_PARTS: PartsByType = {
  DATE: CALENDAR_FIELDS,
  TIME: CLOCK,
  DATETIME: [...CLOCK, ...CALENDAR_FIELDS, "DATE", "TIME"],
  TIMESTAMP: [...CLOCK, ...CALENDAR_FIELDS, "DATE", "TIME", "DATETIME"],
  INTERVAL: [...CLOCK, "DAY", "MONTH", "YEAR"],
};

export function keywordOf(argument: Expression | undefined): string | undefined {
  return argument?.kind === "literal" && typeof argument.value === "string" ? argument.value : undefined;
}

/** What is wrong if the keyword is not among the parts that a type allows. */
export function partProblem(
  keyword: Expression | undefined,
  allowed: readonly string[],
  kind: string,
): string | undefined {
  const part = keywordOf(keyword);
  if (part === undefined || allowed.includes(part)) return undefined;
  const choices = allowed.filter((choice) => !choice.includes("(")).join(", ");
  return `The date part ${part} is not supported here for ${kind}. Use one of ${choices}.`;
}

/** A check that the keyword at `positions.part` suits the type of the argument at `positions.value`. */
export function checkPart(
  parts: PartsByType,
  positions: { readonly part: number; readonly value?: number },
): (args: readonly Expression[]) => string | undefined {
  return (args) => {
    const kind = args[positions.value ?? 0]?.type.kind;
    const allowed = kind && parts[kind];
    return kind && allowed ? partProblem(args[positions.part], allowed, kind) : undefined;
  };
}
