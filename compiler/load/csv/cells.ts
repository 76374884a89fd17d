import { normalizeDate, normalizeTime } from "../value-format/dates.js";
import { currencyOf, normalizeNumber, withoutCurrency, type DecimalMark } from "../value-format/numbers.js";
import { GAP } from "../value-format/survey.js";

/** What a cell looks like, before any type is settled. A code is one word with a digit in it, such as `R-101`. */
export type CellKind = "empty" | "number" | "date" | "code" | "words";

const DATE_ORDERS = ["plain", "DMY", "MDY"] as const;

export const isBlank = (cell: string): boolean => cell.trim() === "";

export const filledCells = (row: readonly string[]): string[] => row.filter((cell) => !isBlank(cell));

/** The number in a cell as GoogleSQL writes it, without its currency or percent sign. */
export function numeralIn(cell: string, mark: DecimalMark): string | undefined {
  const text = cell.trim();
  if (/^-?\d+$/.test(text)) return text;
  return normalizeNumber(withoutCurrency(text, currencyOf(text)).replace(/\s?%$/, ""), mark);
}

/** No number or date is longer. */
const LONGEST_FIGURE = 80;

export function kindOf(cell: string): CellKind {
  const text = cell.trim();
  if (text === "" || GAP.test(text)) return "empty";
  if (text.length > LONGEST_FIGURE || !/\d/.test(text)) return "words";
  if (numeralIn(text, ".") ?? numeralIn(text, ",")) return "number";
  if (normalizeTime(text) ?? DATE_ORDERS.some((order) => normalizeDate(text, order))) return "date";
  return /\s/.test(text) ? "words" : "code";
}

export const isFigure = (kind: CellKind | undefined): boolean => kind === "number" || kind === "date";

/** The share of a column of figures that may be words, where they stand among the figures. */
const MOST_WORDS = 0.05;

/** The kind of most of a column's cells. Words above and below its figures, such as a note, do not count. */
export function kindOfColumn(cells: readonly string[]): CellKind {
  const kinds = cells.map(kindOf).filter((kind) => kind !== "empty");
  if (kinds.length === 0) return "empty";
  const inner = kinds.slice(kinds.findIndex(isFigure), kinds.findLastIndex(isFigure) + 1);
  const count = (wanted: CellKind): number => inner.filter((kind) => kind === wanted).length;
  const [numbers, dates] = [count("number"), count("date")];
  if ((numbers + dates) * 2 < kinds.length || count("words") > inner.length * MOST_WORDS) return "words";
  return numbers > dates ? "number" : "date";
}
