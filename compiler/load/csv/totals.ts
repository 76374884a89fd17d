import type { DecimalMark } from "../value-format/numbers.js";
import { numeralIn } from "./cells.js";

// These patterns are also run by DuckDB, so they keep to what RE2 and JavaScript share. Letter case does not count.

const WORDS =
  "totals?|subtotals?|sum|summe|gesamt[a-z]*|zwischensumme|insgesamt|totaal|eindtotaal|totale|" +
  "totales|totalt|totaux|somme|razem|celkem|toplam|yhteensä|összesen|итого|всего|合計|合计|总计|総計|小計|小计|합계";

/** A cell that says "total" and nothing else, or names a total after a colon, as in `Total: Search`. */
export const TOTAL_LABEL = String.raw`^\s*(((grand|sub)[ -]?)?totals?\s*:.*|((grand|sub|sous)[ -]?)?(${WORDS})( (général|general|geral|generale))?\s*:?\s*)$`;

/** A word that hints at a total, though a name such as `Total Fitness` may have it too. */
export const TOTAL_WORD = String.raw`(^|[^\p{L}])(${WORDS}|suma|soma|summa|ergebnis|all|overall|altogether|combined|average|mean)([^\p{L}]|$)`;

/** The commonest labels, for where a pattern would cost too much. */
export const USUAL_LABELS = ["Total", "Subtotal", "Grand Total", "Sum"].flatMap((label) => [
  label,
  label.toUpperCase(),
  label.toLowerCase(),
  `${label}:`,
]);

const [LABEL, WORD] = [new RegExp(TOTAL_LABEL, "iu"), new RegExp(TOTAL_WORD, "iu")];

export const isTotalLabel = (cell: string): boolean => LABEL.test(cell);
export const hasTotalWord = (cell: string): boolean => WORD.test(cell);

/** What reports add up, as in `Total Sales`. */
const MEASURE =
  /^(sale|amount|revenue|cost|income|expense|item|value|due|spend|asset|order|unit|hour|net|gross|grand|payment)s?$/i;

/** Whether a label with such a word reads as a name: another of its words has a capital, and is no measure or column. */
export function isProperName(label: string, columns: readonly string[]): boolean {
  const [first = "", ...others] = label.match(/\p{L}+/gu) ?? [];
  const isColumn = (word: string): boolean =>
    columns.some((name) => name.includes(word.toLowerCase().replace(/s$/, "")));
  const isOwn = (word: string): boolean =>
    /^\p{Lu}/u.test(word) && !WORD.test(word) && !MEASURE.test(word) && !isColumn(word);
  return !/[(:-]/.test(label) && !WORD.test(others.at(-1) ?? first) && others.some(isOwn);
}

/** How the numbers of one row compare with the sums of some others. Zeros say nothing, and are left out. */
export interface Match {
  /** How many rows were added up. */
  readonly rows: number;
  readonly equal: number;
  readonly unequal: number;
}

const MARKS: readonly DecimalMark[] = [".", ","];
const FLOAT_ERROR = 1e-11;

/** The running sums of some columns, under each decimal mark, since the file's is not yet settled. */
export class Sums {
  private rows = 0;
  private readonly sums: Float64Array;

  constructor(private readonly columns: readonly number[]) {
    this.sums = new Float64Array(columns.length * MARKS.length);
  }

  /** A row's numbers, in the order of the sums. */
  numbersOf(cells: readonly string[]): number[] {
    const numbers: number[] = [];
    for (const column of this.columns) {
      const cell = cells[column] ?? "";
      // A point before other than three digits can't set off thousands.
      if (/^-?\d*(\.\d\d?)?$/.test(cell)) numbers.push(Number(cell) || 0, cell.includes(".") ? 0 : Number(cell) || 0);
      else for (const mark of MARKS) numbers.push(Number(numeralIn(cell, mark) ?? 0));
    }
    return numbers;
  }

  add(numbers: readonly number[]): void {
    this.rows++;
    numbers.forEach((number, at) => (this.sums[at] = (this.sums[at] ?? 0) + number));
  }

  /** The sums as they would be, had a row not been added. */
  without(cells: readonly string[]): Sums {
    const rest = new Sums(this.columns);
    rest.add(this.numbersOf(cells).map((number, at) => (this.sums[at] ?? 0) - number));
    rest.rows = this.rows - 1;
    return rest;
  }

  match(cells: readonly string[]): Match {
    const found = this.columns.flatMap((column, position) => {
      const numerals = MARKS.map((mark) => numeralIn(cells[column] ?? "", mark) ?? "0");
      if (numerals.every((numeral) => Number(numeral) === 0)) return [];
      return numerals.some((numeral, mark) => this.equals(numeral, this.sums[position * MARKS.length + mark] ?? 0));
    });
    const equal = found.filter(Boolean).length;
    return { rows: this.rows, equal, unequal: found.length - equal };
  }

  /** A report adds up its numbers before it rounds them, so the last digit of a fraction may be off. */
  private equals(numeral: string, sum: number): boolean {
    const [, fraction = ""] = numeral.split(".");
    const rounding = fraction.length > 1 ? 10 ** -fraction.length * Math.sqrt(this.rows) : 0;
    return sum !== 0 && Math.abs(Number(numeral) - sum) <= rounding + Math.abs(sum) * FLOAT_ERROR;
  }
}
