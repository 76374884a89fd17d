import { Decimal } from "decimal.js";
import { toPlainValue } from "../../base/plain-value.js";
import type { Sql } from "../../base/sql.js";
import { formatType, type Field, type SqlType } from "../../base/types.js";
import { valueToText } from "../../base/value-text.js";
import type { Value } from "../../base/values.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import { parseQuery } from "../../googlesql/syntax/index.js";
import { lastPartOf } from "../../googlesql/syntax/nodes.js";
import type { OrderItem, Query } from "../../googlesql/syntax/tree/index.js";
import { indexOfColumn } from "../../model/schema.js";
import type { Rows } from "../../warehouse/warehouse.js";

/** Looking for each row's nearest counterpart compares every pair, so past this many rows it is left undone. */
const MOST_ROWS_PAIRED = 300;

export interface NumberedRow {
  /** From 1, in the order of its own query. */
  readonly number: number;
  readonly values: readonly Value[];
}

/** With both rows, it is one row that came out differently; otherwise a missing row, or one too many. */
export interface RowDifference {
  readonly expected?: NumberedRow;
  readonly actual?: NumberedRow;
  /** The indexes of the columns in which the two differ. */
  readonly changed: readonly number[];
}

export interface Comparison {
  /** Those of the expected rows. */
  readonly expectedColumns: readonly Field[];
  /** The same columns of the actual rows. The rest are not compared. */
  readonly actualColumns: readonly Field[];
  /** Each a sentence on what differs as a whole. There is none if the rows agree. */
  readonly problems: readonly string[];
  readonly differences: readonly RowDifference[];
}

/** Where order counts: for each actual row, a number that it shares with the neighbours that may swap with it. */
export type Ranks = readonly number[];

interface KeyedRow extends NumberedRow {
  readonly cells: readonly string[];
  readonly key: string;
}

export function compareRows(expected: Rows, result: Rows, ranks?: Ranks): Comparison {
  const indexes = expected.columns.map(({ name }) => indexOfColumn(result.columns, name));
  const unknown = expected.columns.filter((_, at) => indexes[at] === -1).map(({ name }) => name);
  if (unknown.length > 0) {
    const known = result.columns.map(({ name }) => name).join(", ");
    const problem = `The result has no column ${unknown.join(" or ")}. Its columns are ${known}.`;
    return { expectedColumns: [], actualColumns: [], problems: [problem], differences: [] };
  }
  const actual: Rows = {
    columns: indexes.flatMap((index) => result.columns[index] ?? []),
    rows: result.rows.map((row) => indexes.map((index) => row[index] ?? null)),
  };
  const columns = { expectedColumns: expected.columns, actualColumns: actual.columns };
  const [wanted, found] = [keyed(expected), keyed(actual)];
  const differences = pairUp(unmatched(wanted, found), unmatched(found, wanted));
  if (differences.length > 0)
    return { ...columns, problems: [...typeProblems(expected, actual), summaryOf(differences)], differences };
  const misplaced = ranks ? outOfOrder(wanted, found, ranks) : [];
  const problems = misplaced.length > 0 ? ["The rows are right, but the query's ORDER BY gives another order."] : [];
  return { ...columns, problems, differences: misplaced };
}

function keyed({ columns, rows }: Rows): KeyedRow[] {
  return rows.map((values, index) => {
    const cells = columns.map(({ type }, at) => cellKey(values[at] ?? null, type));
    return { number: index + 1, values, cells, key: cells.join() };
  });
}

/** The rows that `others` lacks, or has fewer copies of. */
function unmatched(rows: readonly KeyedRow[], others: readonly KeyedRow[]): KeyedRow[] {
  const copies = new Map<string, number>();
  for (const { key } of others) copies.set(key, (copies.get(key) ?? 0) + 1);
  return rows.filter(({ key }) => {
    const left = copies.get(key) ?? 0;
    copies.set(key, left - 1);
    return left <= 0;
  });
}

function differenceOf(expected: KeyedRow, actual: KeyedRow): RowDifference {
  const changed = expected.cells.flatMap((cell, at) => (cell === actual.cells[at] ? [] : [at]));
  return { expected, actual, changed };
}

/** Sets each missing row beside the extra one that is most like it. */
function pairUp(missing: readonly KeyedRow[], extra: readonly KeyedRow[]): RowDifference[] {
  const isOnlyPair = missing.length === 1 && extra.length === 1;
  const candidates = missing
    .slice(0, MOST_ROWS_PAIRED)
    .flatMap((expected) => extra.slice(0, MOST_ROWS_PAIRED).map((actual) => differenceOf(expected, actual)))
    .filter(({ expected, changed }) => isOnlyPair || changed.length !== expected?.values.length)
    .sort((a, b) => a.changed.length - b.changed.length);
  const pairs = new Map<NumberedRow | undefined, RowDifference>();
  const taken = new Set<NumberedRow | undefined>();
  for (const candidate of candidates) {
    if (pairs.has(candidate.expected) || taken.has(candidate.actual)) continue;
    pairs.set(candidate.expected, candidate);
    taken.add(candidate.actual);
  }
  return [
    ...missing.map((expected) => pairs.get(expected) ?? { expected, changed: [] }),
    ...extra.filter((actual) => !taken.has(actual)).map((actual) => ({ actual, changed: [] })),
  ];
}

function outOfOrder(expected: readonly KeyedRow[], actual: readonly KeyedRow[], ranks: Ranks): RowDifference[] {
  const ranked = (rows: readonly KeyedRow[]): KeyedRow[] =>
    rows.map((row, index) => ({ ...row, key: `${ranks[index]} ${row.key}` }));
  const [wanted, found] = [ranked(expected), ranked(actual)];
  const inTheirPlace = unmatched(found, wanted);
  return unmatched(wanted, found).map((row, index) => differenceOf(row, inTheirPlace[index] ?? row));
}

function typeProblems(expected: Rows, actual: Rows): string[] {
  const hasValues = ({ rows }: Rows, at: number): boolean => rows.some((row) => row[at] !== null);
  return expected.columns.flatMap(({ name, type }, at) => {
    const other = actual.columns[at]?.type ?? type;
    if (familyOf(type) === familyOf(other) || !hasValues(expected, at) || !hasValues(actual, at)) return [];
    return [`${name} is ${formatType(other)} in the result, but ${formatType(type)} in the expected rows.`];
  });
}

function summaryOf(differences: readonly RowDifference[]): string {
  const counts = {
    different: differences.filter(({ expected, actual }) => expected && actual).length,
    missing: differences.filter(({ actual }) => !actual).length,
    "not expected": differences.filter(({ expected }) => !expected).length,
  };
  const clauses = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${count} ${count === 1 ? "row is" : "rows are"} ${state}`);
  return `${clauses.join(", ")}.`;
}

// The last digits of a FLOAT64 depend on the order of adding: 0.1 + 0.2 is to equal 0.3.
const FLOAT_DIGITS = 15;

/** Numbers of any type can equal each other. Other values can only equal those of their own type. */
const familyOf = (type: SqlType): string => (isNumber(type) ? "number" : type.kind);

/** The same text for values that a test counts as equal, and only for those. */
function cellKey(value: Value, type: SqlType): string {
  return JSON.stringify(comparable(value, type));
}

function comparable(value: Value, type: SqlType): unknown {
  if (value === null) return null;
  const family = familyOf(type);
  if (type.kind === "ARRAY") return [family, (value as Value[]).map((element) => comparable(element, type.element))];
  if (type.kind === "STRUCT") {
    const values = value as Value[];
    return [
      family,
      type.fields.map(({ name, type }, at) => [name.toLowerCase(), comparable(values[at] ?? null, type)]),
    ];
  }
  return [family, family === "number" ? numeral(value, type) : toPlainValue(value, type)];
}

function numeral(value: Value, type: SqlType): string {
  if (typeof value !== "number") return new Decimal(valueToText(value, type)).toFixed();
  return new Decimal(Number.isSafeInteger(value) ? value : value.toPrecision(FLOAT_DIGITS)).toFixed();
}

/** The steps of a pipe that keep the order of their input. */
const KEEP_ORDER: ReadonlySet<string> = new Set(["select", "extend", "assign", "drop", "rename", "as", "limit"]);

/** Undefined if the query promises no order. Rows tie only where the keys of its ORDER BY are among its columns. */
export function ranksOf(query: Sql, { columns, rows }: Rows): Ranks | undefined {
  const keys = orderKeys(parseQuery(query).tree);
  if (keys.length === 0) return undefined;
  const indexes = keys.map(({ value }) => {
    if (value.kind === "literal" && value.type === "INT64") return Number(value.value) - 1;
    return value.kind === "name" ? indexOfColumn(columns, lastPartOf(value)) : -1;
  });
  if (indexes.includes(-1)) return rows.map((_, index) => index);
  const rowKeys = rows.map((row) =>
    columns.map(({ type }, at) => (indexes.includes(at) ? cellKey(row[at] ?? null, type) : "")).join(),
  );
  let rank = 0;
  return rowKeys.map((key, index) => (key === rowKeys[index - 1] ? rank : ++rank));
}

function orderKeys({ body, orderBy, pipes }: Query): readonly OrderItem[] {
  const last = pipes.findLast(({ kind }) => !KEEP_ORDER.has(kind));
  if (last) return last.kind === "orderBy" ? last.items : [];
  return orderBy.length === 0 && body.kind === "query" ? orderKeys(body) : orderBy;
}
