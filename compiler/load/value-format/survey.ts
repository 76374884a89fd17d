import { BOOL, DATE, DATETIME, FLOAT64, INT64, NUMERIC, TIME, TIMESTAMP, type SqlType } from "../../base/types.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import type { Job, LoadOptions } from "../reader.js";
import { isShortDate, showsDates } from "./dates.js";
import { formatsOf, isDate, isOnlyARival, numeralOf, readInFormat, type ValueFormat } from "./index.js";
import { currencyOf, hasAmountSigns, showsAmounts } from "./numbers.js";

/** The types that a column is given when nobody declared one, in order of preference. */
export const INFERRED_TYPES: readonly SqlType[] = [BOOL, INT64, FLOAT64, NUMERIC, DATE, DATETIME, TIMESTAMP, TIME];

/**
 * What programs and people put where a value is missing, and a spreadsheet's errors. It is made from a string, since
 * DuckDB is given its source too, and knows no \u escapes.
 */
export const GAP = new RegExp("^(n/?a|null|none|nat|<na>|\\\\N|[?.]|[-–—]+|#[a-z/0]+[!?]|#N/A)$", "i");

const SHORT_DATE = /^(?<first>\d\d)(?<mark>[-/.])\d\d?[-/.](?<last>\d\d?)(?!\d)/;

interface Tally {
  format: ValueFormat;
  /** How many values lack its form. */
  misfits: number;
  /** Whether it could read every value. */
  readsAll: boolean;
}

/** Works out, from all the values of one column of one file, which types and formats fit them. */
export class ColumnSurvey {
  private tallies: Tally[];
  /** Some value was not blank. */
  hasValues = false;
  /** Some value had a point or a comma. */
  hasMarks = false;
  hasCommas = false;
  /** With no declared type, the first word such as `n/a`. The formats are those of the other values. */
  gap?: string;
  /** The first sign beside a number. Amounts with another can't be added to these, so they misfit. */
  currency?: string;
  /** The different first and last parts of dates like `24/03/21`. */
  private readonly ends = { first: new Set<string>(), last: new Set<string>() };
  /** Some values could as well be phone numbers, or versions, so their column needs one that shows what they are. */
  private readonly needsProof = { ofAmounts: false, ofDates: false };
  private readonly hasProof = { ofAmounts: false, ofDates: false };
  private firstValue?: string;
  private hasOthers = false;
  private readonly options: LoadOptions;
  /** A fixture stands for a table that may well hold amounts and short dates as text. */
  private readonly isLenient: boolean;

  /** Without a type, it tries all that can be inferred. */
  constructor(
    private readonly declared: SqlType | undefined,
    { options, isFixture }: Pick<Job, "options" | "isFixture">,
  ) {
    this.options = options;
    this.isLenient = !declared && !isFixture;
    const formats = (declared ? [declared] : INFERRED_TYPES).flatMap((type) => formatsOf(type, options));
    const manner = { isInferred: !declared, isLenient: this.isLenient };
    this.tallies = formats.map((format) => ({ format: { ...format, ...manner }, misfits: 0, readsAll: true }));
  }

  /** Settles the currency, if it is still open. */
  keepTo(currency: string | undefined): void {
    if (this.currency || !currency) return;
    this.currency = currency;
    for (const tally of this.tallies) tally.format = { ...tally.format, currency };
  }

  /** No further value could change what it has found: the column is text. */
  get isText(): boolean {
    return this.declared ? this.declared.kind === "STRING" : this.tallies.length === 0;
  }

  see(cell: string): void {
    const text = cell.trim();
    if (text === "" || this.isText) return;
    if (!this.declared && GAP.test(text)) return void (this.gap ??= cell);
    this.hasValues = true;
    this.hasMarks ||= /[.,]/.test(text);
    this.hasCommas ||= text.includes(",");
    const { first, mark, last } = SHORT_DATE.exec(text)?.groups ?? {};
    if (this.isLenient) this.weigh(text);
    if (first && last && (mark !== "." || this.isLenient)) {
      this.ends.first.add(first);
      this.ends.last.add(last);
    }
    if (this.declared) this.count(text, this.declared);
    else this.tallies = this.tallies.filter(({ format }) => readInFormat(text, format) !== undefined);
  }

  private weigh(text: string): void {
    this.keepTo(currencyOf(text));
    this.needsProof.ofAmounts ||= hasAmountSigns(text);
    this.hasProof.ofAmounts ||= showsAmounts(text);
    this.needsProof.ofDates ||= isShortDate(text);
    this.hasProof.ofDates ||= showsDates(text);
    this.firstValue ??= text;
    this.hasOthers ||= text !== this.firstValue;
  }

  /** Whether the column as a whole may be inferred to have a type. Money is NUMERIC, and nothing else is. */
  private allows(type: SqlType): boolean {
    if (this.declared) return true;
    // A statement has one sort code, such as 20-03-18, in every row.
    const mayBeCode = !this.hasOthers && this.firstValue?.includes("-");
    if (isDate(type)) return !this.needsProof.ofDates || (this.hasProof.ofDates && !mayBeCode);
    if (!isNumber(type)) return true;
    const isMoney = this.currency !== undefined;
    return (type.kind === "NUMERIC") === isMoney && (!this.needsProof.ofAmounts || this.hasProof.ofAmounts);
  }

  private count(text: string, type: SqlType): void {
    if (isNumber(type)) this.keepTo(currencyOf(text));
    for (const tally of this.tallies) {
      if (readInFormat(text, tally.format) !== undefined) continue;
      tally.readsAll = false;
      if (!isNumber(type) || numeralOf(text, tally.format) === undefined) tally.misfits++;
    }
  }

  /** The formats of a type that fit best. For a declared type there is always one, even if some values misfit. */
  formats(type?: SqlType): ValueFormat[] {
    const tallies = this.tallies.filter(
      ({ format }) => (!type || format.type.kind === type.kind) && this.allows(format.type),
    );
    const candidates = tallies.filter(({ format }) => !isOnlyARival(format, this.options));
    const fewest = Math.min(...candidates.map(({ misfits }) => misfits));
    const best = candidates.filter(({ misfits }) => misfits === fewest);
    const written = best.filter(({ format }) => format.form !== "serial");
    // Most short dates could be read with the year first, but a column seldom has more years than days of the month.
    const mayStartWithYear = best.length > 0 && this.ends.last.size > this.ends.first.size;
    const rivals = tallies.filter(
      (tally) => mayStartWithYear && !candidates.includes(tally) && tally.misfits <= fewest,
    );
    return [...(written.length > 0 ? written : best), ...rivals].map(({ format }) => format);
  }

  hasMisfits(format: ValueFormat): boolean {
    return this.tallies.some((tally) => tally.format === format && tally.misfits > 0);
  }

  readsAll(format: ValueFormat): boolean {
    return this.tallies.every((tally) => tally.format !== format || tally.readsAll);
  }
}
