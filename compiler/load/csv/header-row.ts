/**
 * Finds the header among the first rows of a file. What stands above it is passed over, so a row is taken for a title
 * only where it cannot be part of a table, and a row is taken for the header only where it does not look like data.
 */
import { UserError } from "../../base/diagnostic.js";
import type { Place } from "../../base/source.js";
import { matchesOf } from "../headers.js";
import { showValue, type Job } from "../reader.js";
import { filledCells, isBlank, isFigure, kindOf, kindOfColumn } from "./cells.js";
import { looksLikeName } from "./column-names.js";

type Row = readonly string[];

const isEmpty = (row: Row): boolean => row.every(isBlank);
const isComment = ([first = ""]: Row): boolean => /^#(\s|-|$)/.test(first);
const isYear = (cell: string): boolean => /^\s*(19|20)\d\d\s*$/.test(cell);

/** A number, date or time is seldom a column's name. A year often is. */
const hasFigure = (row: Row): boolean => row.some((cell) => isFigure(kindOf(cell)) && !isYear(cell));

/** How many cells the table's rows have, and how many rows have that many. */
export function tableWidth(rows: readonly Row[]): { width: number; count: number } {
  const filled = rows.filter((row) => !isEmpty(row));
  const counted = filled.every(isComment) ? filled : filled.filter((row) => !isComment(row));
  const counts = new Map<number, number>();
  for (const { length } of counted) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [[usual, count] = [0, 0]] = [...counts].toSorted((a, b) => b[1] - a[1] || b[0] - a[0]);
  // Titles may outnumber the rows of a short table, which then shows as a wider header above rows with figures.
  const start = counted.findIndex(
    (row, at) => row.length > usual && !hasFigure(row) && counted[at + 1]?.length === row.length,
  );
  const width = counted[start]?.length ?? 0;
  const table = counted.slice(start).filter(({ length }) => length === width);
  const standsApart = start > 0 && isEmpty(rows[rows.indexOf(counted[start] ?? []) - 1] ?? ["title"]);
  const isTable = start > 0 && table.length * 2 >= counted.length - start && (standsApart || table.some(hasFigure));
  return isTable ? { width, count: table.length } : { width: usual, count };
}

/** The first row that names all the declared fields. */
export function rowNamingFields(rows: readonly Row[], fields: Job["fields"]): number | undefined {
  const { width } = tableWidth(rows);
  const names = (row: Row): boolean =>
    row.length * 2 > width && fields.every((field) => matchesOf(field, row).length > 0);
  const index = fields.length > 0 ? rows.findIndex(names) : -1;
  return index < 0 ? undefined : index;
}

/** Titles fill at most half of the table's width, start with `#`, or have an empty row between them and the table. */
export function rowBelowTitles(rows: readonly Row[], first: number): number {
  const { width: cells } = tableWidth(rows);
  const width = Math.max(...rows.map((row) => (row.length === cells ? filledCells(row).length : 0)));
  const firstPlain = rows.findIndex((row) => !isEmpty(row) && !isComment(row));
  // A comment right above the figures is their header.
  const top = cells > 1 && firstPlain > first && !hasFigure(rows[firstPlain] ?? []) ? firstPlain : first;
  const firstFull = rows.findIndex((row, at) => at >= top && filledCells(row).length >= width);
  const lastEmpty = rows.slice(0, firstFull).findLastIndex(isEmpty);
  // An index column has no name, so a header may well start with an empty cell.
  const isWide = (row: Row): boolean => filledCells(row).length + (row[0] === "" && row[1] ? 1 : 0) > width / 2;
  const index = rows.findIndex((row, at) => at >= top && at > lastEmpty && isWide(row) && row.length * 2 > cells);
  if (index < 0) return first;
  if (hasFigure(rows[index] ?? []) && (lastEmpty < first || rows.slice(0, index).some(isWide))) return first;
  // Above nothing but text, and with no empty row to set it apart, a "title" may as well be a short header.
  const areComments = index === top && rows[top - 1]?.length !== cells;
  return areComments || lastEmpty > first || rows.slice(index + 1).some(hasFigure) ? index : first;
}

/** Whether lines that would be passed over as titles hold a table: a row of names, with figures all down a column. */
export function holdsTable(titles: readonly Row[]): boolean {
  return titles.some((names, at) => {
    if (filledCells(names).length < 2 || hasFigure(names) || filledCells(titles[at - 1] ?? []).length > 1) return false;
    const below = titles.slice(at + 1);
    const end = below.findIndex((row) => filledCells(row).length < 2);
    const rows = end < 0 ? below : below.slice(0, end);
    // Two dates are more often the start and the end of a report's period.
    const fills = (kind: string, column: number): boolean => rows.every((row) => kindOf(row[column] ?? "") === kind);
    return names.some(
      (_, column) => (rows.length > 1 && fills("number", column)) || (rows.length > 2 && fills("date", column)),
    );
  });
}

/** `R-101` and `R-7` have one pattern, and so have all mail addresses. Plain words have none. */
function patternOf(cell: string): string | undefined {
  const text = cell.trim();
  if (/^(true|false)$/i.test(text)) return "true or false";
  if (/^[^\s@]+@[^\s@]+$/.test(text)) return "mail address";
  if (/^https?:/.test(text)) return "web address";
  if (/^[\da-f-]{32,}$/i.test(text)) return "hash";
  // A name such as item1 is as likely a column's.
  return kindOf(text) === "code" && !/^\p{L}?\p{Ll}+_?\d$/u.test(text) ? text.replace(/\d+/g, "0") : undefined;
}

/** A cell of the supposed header that is like the values below it, unless another is plainly a name above figures. */
export function valueInHeader(header: Row, below: readonly Row[]): string | undefined {
  const rows = below.filter((row) => row.length >= header.length && row.some((cell, at) => cell !== header[at]));
  const [first = "", ...others] = header;
  const startsWithFigure = hasFigure([first]);
  const isNumbered = others.length > 2 && others.every((name, at) => Number(name) === Number(others[0]) + at);
  if (startsWithFigure || isNumbered) return startsWithFigure ? first : undefined;
  if (below.every(isEmpty)) return header.find((name) => hasFigure([name]));
  let value: string | undefined;
  for (const [column, name] of header.entries()) {
    const cells = filledCells(rows.map((row) => row[column] ?? ""));
    const [kind, kindBelow, pattern] = [kindOf(name), kindOfColumn(cells), patternOf(name)];
    if (kind === "empty" || kindBelow === "empty") continue;
    if (isFigure(kindBelow) && kind !== kindBelow && kind !== "code") return undefined;
    const isLikeTheRest = isFigure(kindBelow)
      ? kind === kindBelow && (!isYear(name) || cells.every(isYear))
      : (pattern && cells.every((cell) => patternOf(cell) === pattern)) || (header.length > 1 && isOften(name, cells));
    if (isLikeTheRest) value ??= name;
  }
  return value;
}

/**
 * The first cell of a row of words and years, such as `Ada,London` or `Rent,2000`, if nothing in it marks a header:
 * neither a name, nor years at even steps, nor its coming again further down.
 */
export function valueAmongWords(header: Row, below: readonly Row[]): string | undefined {
  const rows = below.filter((row) => row.length >= header.length && !isEmpty(row));
  if (rows.some((row) => header.every((cell, at) => cell === row[at]))) return undefined;
  const years = header.filter(isYear).map(Number);
  const [step = 0, ...steps] = years.slice(1).map((year, at) => year - (years[at] ?? 0));
  const areYearsInStep = step !== 0 && Math.abs(step) <= LONGEST_STEP && steps.every((other) => other === step);
  if (areYearsInStep || (rows.length === 0 && years.length === 0)) return undefined;
  const isName = (cell: string, column: number): boolean => {
    const values = filledCells(rows.map((row) => row[column] ?? ""));
    const kind = kindOfColumn(values);
    if (isYear(cell)) return kind !== "number" && kind !== "empty";
    const isUnlikeValues = isFigure(kind) || (values.length > 0 && values.every((value) => patternOf(value)));
    return isUnlikeValues || looksLikeName(cell, values);
  };
  return header.some(isName) ? undefined : header[0];
}

/** Years that name columns are at most a decade apart. */
const LONGEST_STEP = 10;

const isOften = (name: string, cells: Row): boolean => cells.filter((cell) => cell === name).length > 1;

/** The columns of a file with no header are the fields in their order, unless a field asks for one by its number. */
export function namesByPosition(width: number, fields: Job["fields"]): string[] {
  const numbered = Array.from({ length: width }, (_, index) => `column_${index + 1}`);
  if (fields.some((field) => matchesOf(field, numbered).length > 0)) return numbered;
  return numbered.map((name, index) => fields[index]?.name ?? name);
}

export const dataAsHeader = ({ isFixture }: Job, value: string, place: Place): UserError =>
  new UserError({
    code: "no-header",
    message: `The first row holds ${showValue(value)}, so it looks like data, not a header.`,
    hint: isFixture
      ? "Add a row of column names above it."
      : "Add header: false to the load's config if the file has no header, or header: true if this row is one.",
    place,
  });

export const tableInTitles = ({ isFixture }: Job, place: Required<Pick<Place, "file" | "line">>): UserError =>
  new UserError({
    code: "several-tables",
    message: "The file seems to hold several tables: one starts here, and another stands above it.",
    hint: `Give each table a file of its own.${isFixture ? "" : ` To load this one alone, add skipRows: ${place.line - 1} to the load's config.`}`,
    place,
  });
