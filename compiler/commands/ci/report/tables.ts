import Decimal from "decimal.js";
import { shortName } from "../../../base/table-name.js";
import type { Value } from "../../../base/values.js";
import { counted } from "../../../base/wording.js";
import { growsByQuery, keepsHistory } from "../../../lower/index.js";
import { quotedCell } from "../../../terminal/rows.js";
import type { ColumnChange } from "../compare/columns.js";
import type { DataChange } from "../compare/data.js";
import type { TableChange } from "../compare/index.js";
import { countOf, type RowChanges } from "../compare/rows.js";
import type { Total } from "../compare/totals.js";
import { firstOf, grid, numberColumns, paragraph, section, textColumns, type Block } from "./document.js";

/** Exact decimal text, with commas between its thousands. */
function grouped(figure: string | number | undefined): string {
  return String(figure ?? "").replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en-US"));
}

const signed = (change: string): string => (/^\d/.test(change) ? `+${grouped(change)}` : grouped(change));

const movedTotals = (data: DataChange | undefined): Total[] =>
  (data?.totals ?? []).filter(({ change }) => change !== "0");

const hasOtherRows = (data: DataChange | undefined): boolean =>
  data?.rows !== undefined && (countOf(data.rows) > 0 || movedTotals(data).length > 0);

const differsAsBuilt = ({ presence, formerName, columns, data }: TableChange): boolean =>
  presence !== "kept" || formerName !== undefined || columns.length > 0 || hasOtherRows(data);

export const differs = (change: TableChange): boolean => differsAsBuilt(change) || hasOtherRows(change.increment);

export function overview(tables: readonly TableChange[]): Block[] {
  const rows = [...tables.filter(differs), ...tables.filter((table) => !differs(table))].map((change) => {
    const { rowsBefore, rowsAfter, rows: counts } = change.data ?? {};
    const figures = [rowsBefore, rowsAfter, counts?.added, counts?.removed, counts?.key && counts.changed];
    return [shortName(change.table), ...figures.map(grouped), remarkOn(change)];
  });
  const figures = numberColumns("Rows before", "Rows after", "Added", "Removed", "Changed");
  return grid([...textColumns("Table"), ...figures, ...textColumns("")], rows);
}

function remarkOn(change: TableChange): string {
  if (change.presence !== "kept") return change.presence === "added" ? "new" : "removed";
  if (!change.data?.rows) return "not compared";
  if (change.formerName) return change.columns.length > 0 ? "renamed, other columns" : "renamed";
  if (change.columns.length > 0) return "other columns";
  if (differsAsBuilt(change)) return "";
  return differs(change) ? "later runs differ" : "same";
}

export function details(tables: readonly TableChange[]): Block[] {
  const sections = tables.map((change) => section(shortName(change.table), detailsOf(change), 3));
  return firstOf(
    sections.filter(({ length }) => length > 0),
    (first) => first.flat(),
  );
}

function detailsOf(change: TableChange): Block[] {
  const { presence, data } = change;
  if (presence === "removed")
    return [paragraph("The project no longer builds it. A run does not drop the stored one.")];
  // The overview says that it was not built, and the problems say why.
  if (change.obstacle && data?.rowsBefore !== undefined && change.columns.length === 0) return [];
  return [
    ...caveatsOf(change).map(paragraph),
    ...grid(textColumns("Column", "Change", "Read by"), change.columns.map(columnRow)),
    ...(change.obstacle ? [] : dataBlocks(data)),
    ...incrementBlocks(change),
  ];
}

function dataBlocks(data: DataChange | undefined): Block[] {
  return [
    ...grid(
      [...textColumns("Total of"), ...numberColumns("Before", "After", "Change")],
      movedTotals(data).map(totalRow),
    ),
    ...(data?.rows && countOf(data.rows) > 0 ? rowBlocks(data.rows) : []),
  ];
}

function incrementBlocks({ increment }: TableChange): Block[] {
  if (!hasOtherRows(increment)) return [];
  const { rowsBefore = 0, rowsAfter = 0 } = increment ?? {};
  const sizes = `the base's leaves ${counted(rowsBefore, "row")}, and the branch's ${grouped(rowsAfter)}`;
  return [paragraph(`Later runs differ. From the same stored rows, ${sizes}.`), ...dataBlocks(increment)];
}

function caveatsOf(change: TableChange): string[] {
  const { action, formerName, presence, obstacle, data } = change;
  const varying = data?.varyingColumns ?? [];
  const isOnlyRenamed = change.columns.every((column) => column.change === "renamed");
  const keepsOldRows = growsByQuery(action) && presence === "kept" && (hasOtherRows(data) || !isOnlyRenamed);
  return [
    formerName && `It is compared with ${shortName(formerName)}, whose stored rows it takes over.`,
    obstacle && `Its rows are not compared, as ${obstacle}.`,
    data?.hasVaryingRows && "Its rows are not compared, as two builds of the base already give different ones.",
    varying.length > 0 && `Not compared, as they differ from one build to the next: ${varying.join(", ")}.`,
    keepsOldRows &&
      (keepsHistory(action)
        ? "This is the difference between first builds. The stored table keeps its history."
        : "This is the difference after a full refresh. Until one, the stored table keeps the rows it has."),
  ].filter((caveat) => typeof caveat === "string");
}

function totalRow({ column, before = "", after = "", change = "" }: Total): string[] {
  const places = Math.max(...[before, after, change].map((figure) => figure.split(".")[1]?.length ?? 0));
  const padded = (figure: string): string => (/\d/.test(figure) ? new Decimal(figure).toFixed(places) : figure);
  return [column, grouped(padded(before)), grouped(padded(after)), signed(padded(change))];
}

function columnRow({ column, change, before, after, renamedFrom, readers }: ColumnChange): string[] {
  if (change === "renamed") return [column, `renamed from ${renamedFrom}`, readers.join(", ")];
  const what = change === "retyped" ? `retyped from ${before} to ${after}` : `${change} (${before ?? after})`;
  return [column, what, readers.join(", ")];
}

function rowBlocks(changes: RowChanges): Block[] {
  const { key, changedColumns, unlikeColumns = [] } = changes;
  const where = changedColumns.map(({ column, rows }) => `${column} in ${counted(rows, "row")}`);
  const sentences = [
    key ? "" : "It has no key, so a changed row counts as one removed and one added.",
    unlikeColumns.length > 0 ? `Those rows differ in: ${unlikeColumns.join(", ")}.` : "",
    key?.length ? `Rows are matched by ${key.join(", ")}.` : "",
    where.length > 0 ? `Changed: ${where.join(", ")}.` : "",
  ].filter(Boolean);
  return [paragraph(sentences.join(" ")), ...exampleGrid(changes)];
}

function exampleGrid({ examples, key = [], changedColumns }: RowChanges): Block[] {
  if (!examples) return [];
  // A changed row is known by its key, so its other columns add only width.
  const onlyChanged = examples.rows.every(({ kind }) => kind === "changed");
  const telling = new Set([...key, ...changedColumns.map(({ column }) => column)]);
  const shown = examples.columns
    .map((column, index) => ({ ...column, index }))
    .filter(({ name }) => !onlyChanged || telling.has(name));
  const cellsOf = (values: readonly Value[]): string[] =>
    shown.map(({ type, index }) => quotedCell(values[index] ?? null, type));
  const rows = examples.rows.flatMap(({ kind, before, after }) => [
    ...(before ? [[kind === "changed" ? "before" : kind, ...cellsOf(before)]] : []),
    ...(after ? [[kind === "changed" ? "after" : kind, ...cellsOf(after)]] : []),
  ]);
  return grid(textColumns("Example", ...shown.map(({ name }) => name)), rows);
}
