// What a step would do, shown before it is added. A filter shows the rows that go beside those that stay, and a changed
// column shows its old values beside the new. Any other step shows its result.

import type { Range } from "../../base/source.js";
import type { Sql } from "../../base/sql.js";
import { quoteName } from "../../base/table-name.js";
import { sameType, type Field } from "../../base/types.js";
import { counted, grouped } from "../../base/wording.js";
import { fold } from "../../googlesql/analysis/names.js";
import { indexOfColumn, isPlainlyComparable } from "../../model/schema.js";
import type { Assertion, Column, Preview, RowGroup } from "./api.js";
import type { Queries } from "./reader.js";
import {
  aggregate,
  cellsOf,
  columnsOf,
  countRows,
  describeQuery,
  failingRowsOf,
  keepsAllRows,
  operatorsAdded,
  piped,
} from "./rows.js";

const GROUP_ROWS = 50;
const FIRST_ROWS = `LIMIT ${GROUP_ROWS}`;
const [HIT, NEW_VALUE] = ["_sqlxc_hit", "_sqlxc_new"];

/** Unlike `Promise.all`, it leaves no query running when one has failed. */
async function together<T extends readonly Promise<unknown>[]>(...work: T): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

export async function previewStep(rows: Queries, before: Sql, after: Sql): Promise<Preview> {
  const operators = operatorsAdded(before, after);
  // The step's own errors come first, in its own words.
  await describeQuery(rows, after);
  const only = operators.length === 1 ? operators[0] : undefined;
  const textOf = ({ start, end }: Range): string => `(${after.text.slice(start, end)})`;
  if (only?.kind === "where") return previewFilter(rows, before, textOf(only.condition.range));
  if (only?.kind === "distinct") return previewDistinct(rows, before);
  if (only?.kind === "drop") return previewDrop(rows, before, only.columns);
  const [assignment, second] = only?.kind === "assign" ? only.assignments : [];
  if (assignment && !second) return previewChange(rows, before, assignment.name.name, textOf(assignment.value.range));
  return previewResult(rows, before, after, keepsAllRows(operators));
}

interface Split {
  readonly columns: Column[];
  readonly hit: RowGroup["rows"];
  readonly rest: RowGroup["rows"];
  readonly counts: readonly number[];
}

/** The first rows for which `condition` is true and the first of the rest. Counts all, the former, and any `more`. */
async function split(rows: Queries, query: Sql, condition: string, ...more: string[]): Promise<Split> {
  const marked = piped(query, `EXTEND IFNULL(${condition}, FALSE) AS ${HIT}`);
  const [hit, rest, counts] = await together(
    rows.execute(piped(marked, `WHERE ${HIT}`, `DROP ${HIT}`, FIRST_ROWS)),
    rows.execute(piped(marked, `WHERE NOT ${HIT}`, `DROP ${HIT}`, FIRST_ROWS)),
    aggregate(rows, marked, "COUNT(*)", `COUNTIF(${HIT})`, ...more),
  );
  return { columns: columnsOf(hit), hit: cellsOf(hit), rest: cellsOf(rest), counts };
}

const group = (title: string, count: number, rows: RowGroup["rows"], mark?: RowGroup["mark"]): RowGroup[] =>
  count > 0 ? [{ title: `${title} · ${counted(count, "row")}`, mark, rows }] : [];

const removal = (gone: number, all: number): string =>
  gone === 0
    ? `Removes none of the ${counted(all, "row")}.`
    : `Removes ${counted(gone, "row")}, and leaves ${grouped(all - gone)}.`;

async function previewFilter(rows: Queries, before: Sql, condition: string): Promise<Preview> {
  const { columns, hit, rest, counts } = await split(rows, before, condition);
  const [all = 0, kept = 0] = counts;
  const groups = [...group("Kept", kept, hit), ...group("Removed", all - kept, rest, "removed")];
  // The fewer rows are the ones that the step singles out.
  if (kept > all - kept) groups.reverse();
  return { columns, groups, effect: removal(all - kept, all), isAlarming: kept === 0 && all > 0 };
}

async function previewDistinct(rows: Queries, before: Sql): Promise<Preview> {
  const first = await rows.execute(piped(before, FIRST_ROWS));
  const names = first.columns.map(({ name }) => quoteName(name)).join(", ");
  const copies = piped(before, `AGGREGATE COUNT(*) - 1 AS ${HIT} GROUP BY ${names}`, `WHERE ${HIT} > 0`);
  const [repeated, all] = await together(
    rows.execute(piped(copies, `SET ${HIT} = SUM(${HIT}) OVER ()`, FIRST_ROWS)),
    countRows(rows, before),
  );
  const gone = Number(repeated.rows[0]?.at(-1) ?? 0);
  const shown = cellsOf(repeated).map((cells) => cells.slice(0, -1));
  const groups = gone > 0 ? group("Copies that are removed", gone, shown, "removed") : [{ rows: cellsOf(first) }];
  return { columns: columnsOf(first), groups, effect: removal(gone, all), isAlarming: false };
}

async function previewDrop(rows: Queries, before: Sql, dropped: readonly { name: string }[]): Promise<Preview> {
  const first = await rows.execute(piped(before, FIRST_ROWS));
  const names = new Set(dropped.map(({ name }) => fold(name)));
  const columns = columnsOf(first).map((one): Column =>
    names.has(fold(one.name)) ? { ...one, mark: "dropped" } : one,
  );
  const effect = `Drops ${counted(names.size, "column")}, and leaves ${grouped(columns.length - names.size)}.`;
  return { columns, groups: [{ rows: cellsOf(first) }], effect, isAlarming: false };
}

async function previewChange(rows: Queries, before: Sql, name: string, value: string): Promise<Preview> {
  const both = piped(before, `EXTEND ${value} AS ${NEW_VALUE}`);
  const { columns: fields } = await describeQuery(rows, both);
  const at = indexOfColumn(fields, name);
  const [old, made] = [fields[at], fields.at(-1)] as [Field, Field];
  const isComparable = sameType(old.type, made.type) && isPlainlyComparable(old.type);
  const isLost = `${quoteName(name)} IS NOT NULL AND ${NEW_VALUE} IS NULL`;
  const isHit = isComparable ? `${quoteName(name)} IS DISTINCT FROM ${NEW_VALUE}` : isLost;
  const { columns, hit, rest, counts } = await split(rows, both, isHit, `COUNTIF(${isLost})`);
  const [all = 0, hits = 0, lost = 0] = counts;

  const besideOld = <T>(items: readonly T[]): T[] => items.slice(0, -1).toSpliced(at + 1, 0, items.at(-1) as T);
  const marks: Readonly<Record<number, Column["mark"]>> = { [at]: "replaced", [at + 1]: "added" };
  const [first, second] = isComparable ? ["Changed", "Unchanged"] : ["Turned into NULL", "Converted"];
  const change = isComparable
    ? `Changes ${name} in ${grouped(hits)} of ${counted(all, "row")}.`
    : `Makes ${name} ${columns.at(-1)?.type}.`;
  return {
    columns: besideOld(columns).map((one, index) =>
      marks[index] ? { ...one, name: old.name, mark: marks[index] } : one,
    ),
    groups: [...group(first, hits, hit.map(besideOld)), ...group(second, all - hits, rest.map(besideOld))],
    effect: lost > 0 ? `${change} It turns ${counted(lost, "value")} into NULL.` : change,
    isAlarming: lost > 0,
  };
}

async function previewResult(rows: Queries, before: Sql, after: Sql, keepsRows: boolean): Promise<Preview> {
  const [old, result] = await together(describeQuery(rows, before), rows.execute(piped(after, FIRST_ROWS)));
  const known = new Set(old.columns.map(({ name }) => name));
  const columns = columnsOf(result).map((one): Column => (known.has(one.name) ? one : { ...one, mark: "added" }));
  const added = result.columns.map(({ name }) => name).filter((name) => name !== "" && !known.has(name));
  // Counting a new column's values computes them all, and so finds an error that lies past the first rows.
  const [all, [left = 0, ...filled]] = await together(
    countRows(rows, before),
    aggregate(rows, after, "COUNT(*)", ...added.map((name) => `COUNT(${quoteName(name)})`)),
  );
  const isAddition = keepsRows && added.length === 1 && columns.length > old.columns.length;
  const effect = isAddition
    ? `Adds ${added[0]}, which has a value in ${grouped(filled[0] ?? 0)} of ${counted(left, "row")}.`
    : `Gives ${counted(columns.length, "column")} and ${left === all ? `keeps all ${counted(all, "row")}` : `${counted(left, "row")}, from ${grouped(all)}`}.`;
  return { columns, groups: [{ rows: cellsOf(result) }], effect, isAlarming: left === 0 && all > 0 };
}

export async function previewAssertion(rows: Queries, query: Sql, assertion: Assertion): Promise<Preview> {
  const failing = failingRowsOf(query, assertion);
  const count = await countRows(rows, failing);
  const isKey = assertion.kind === "uniqueKey";
  const shown = count === 0 ? query : isKey ? failing : piped(failing, "DROP failing_row_condition");
  const first = await rows.execute(piped(shown, FIRST_ROWS));
  const failures = isKey
    ? `${counted(count, "key")} would fail it by repeating`
    : `${counted(count, "row")} would fail it`;
  return {
    columns: columnsOf(first),
    groups: count > 0 ? group("Failing", count, cellsOf(first), "failing") : [{ rows: cellsOf(first) }],
    effect: count > 0 ? `${failures}, so a run would not publish the table.` : "Every row passes it.",
    isAlarming: count > 0,
  };
}
