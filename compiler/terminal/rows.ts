import { toPlainValue, type PlainValue } from "../base/plain-value.js";
import { spreadsheetText } from "../base/spreadsheet.js";
import type { Field, SqlType } from "../base/types.js";
import { valueToText } from "../base/value-text.js";
import type { Value } from "../base/values.js";
import { isNumber } from "../googlesql/analysis/type-rules.js";
import type { Rows } from "../warehouse/warehouse.js";
import { formatGrid } from "./grid.js";

/** Names as BigQuery gives them to a result's columns: `f0_` for the first without one, `a_1` for a second `a`. */
export function columnNames(columns: readonly Field[]): string[] {
  const taken = new Set<string>();
  let anonymous = 0;
  return columns.map(({ name }) => {
    const wanted = name === "" ? `f${anonymous++}_` : name;
    let unique = wanted;
    for (let copy = 1; taken.has(unique.toLowerCase()); copy++) unique = `${wanted}_${copy}`;
    taken.add(unique.toLowerCase());
    return unique;
  });
}

export function rowObjects({ columns, rows }: Rows): Record<string, PlainValue>[] {
  const names = columnNames(columns);
  return rows.map((row) =>
    Object.fromEntries(columns.map(({ type }, index) => [names[index] ?? "", toPlainValue(row[index] ?? null, type)])),
  );
}

/** The lines of a table for people to read. */
export function formatRows({ columns, rows }: Rows): string[] {
  const names = columnNames(columns);
  return formatGrid(
    columns.map(({ type }, index) => ({ title: names[index] ?? "", alignRight: isNumber(type) })),
    rows.map((row) => columns.map(({ type }, index) => cellText(row[index] ?? null, type) ?? "NULL")),
  );
}

export function csvHeader(columns: readonly Field[]): string {
  const cells = columnNames(columns).map((name) => csvQuoted(spreadsheetText(name)));
  return `${cells.join(",")}\n`;
}

export function csvLines({ columns, rows }: Rows): string {
  return rows
    .map((row) => `${columns.map(({ type }, index) => csvCell(row[index] ?? null, type)).join(",")}\n`)
    .join("");
}

function csvCell(value: Value, type: SqlType): string {
  const text = cellText(value, type);
  if (text === undefined) return "";
  return isNumber(type) && Number.isFinite(Number(text)) ? text : csvQuoted(spreadsheetText(text));
}

// The empty string is quoted, which tells it from NULL.
function csvQuoted(text: string): string {
  return text === "" || /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** For where a value must not be mistaken for another: text is in quotes, which shows its spaces. */
export function quotedCell(value: Value, type: SqlType): string {
  return type.kind === "STRING" && value !== null ? JSON.stringify(value) : (cellText(value, type) ?? "NULL");
}

function cellText(value: Value, type: SqlType): string | undefined {
  if (value === null) return undefined;
  if (type.kind === "DATETIME" || type.kind === "TIMESTAMP" || type.kind === "RANGE") return valueToText(value, type);
  const plain = toPlainValue(value, type);
  return typeof plain === "object" ? JSON.stringify(plain) : String(plain);
}
