// The queries behind the grid. Each adds pipes to a recipe's SQL, so that every count is over all rows, though only the
// first few ever leave the engine.

import { UserError } from "../../base/diagnostic.js";
import { toPlainValue } from "../../base/plain-value.js";
import { formatPlace } from "../../base/source.js";
import { joinSql, unplacedSql, type Sql } from "../../base/sql.js";
import { formatType, type SqlType } from "../../base/types.js";
import { valueToText } from "../../base/value-text.js";
import type { Value } from "../../base/values.js";
import { builtInAssertions } from "../../dataform/actions/assertions.js";
import { parseQuery, requireTree } from "../../googlesql/syntax/index.js";
import type { PipeOperator } from "../../googlesql/syntax/tree/index.js";
import { columnNames } from "../../terminal/rows.js";
import type { Rows } from "../../warehouse/warehouse.js";
import type { Assertion, Cell, Column, Count, Problem, View } from "./api.js";
import type { Queries } from "./reader.js";

const LONGEST_CELL = 300;
const SHOWN_AS_JSON: ReadonlySet<string> = new Set(["ARRAY", "STRUCT", "BYTES", "GEOGRAPHY"]);
const KEEPING_ALL_ROWS: ReadonlySet<string> = new Set(["extend", "assign", "drop", "rename", "as", "orderBy"]);
const PASSING_TROUBLES: ReadonlySet<string> = new Set(["warehouse-in-use", "interrupted"]);

/** A recipe's SQL. */
export interface Queried {
  /** The query after no step, after one, and so on, as far as the steps compile. */
  readonly queries: readonly Sql[];
  /** What is wrong with the next step, if there is one. */
  readonly problem?: UserError;
}

export const piped = (query: Sql, ...operators: string[]): Sql =>
  joinSql([query, ...operators.map((operator) => `\n|> ${operator}`)]);

export const cellFromText = (text: string): Cell =>
  text.length > LONGEST_CELL ? { start: text.slice(0, LONGEST_CELL) } : text;

function cellOf(value: Value, type: SqlType): Cell {
  if (value === null) return null;
  if (!SHOWN_AS_JSON.has(type.kind)) return cellFromText(valueToText(value, type));
  const plain = toPlainValue(value, type);
  return cellFromText(typeof plain === "string" ? plain : JSON.stringify(plain));
}

export const cellsOf = ({ columns, rows }: Rows): Cell[][] =>
  rows.map((row) => columns.map(({ type }, index) => cellOf(row[index] ?? null, type)));

export function columnsOf({ columns }: Rows): Column[] {
  const names = columnNames(columns);
  return columns.map(({ type }, index) => ({ name: names[index] ?? "", type: formatType(type) }));
}

export const describeQuery = (rows: Queries, query: Sql): Promise<Rows> => rows.execute(piped(query, "LIMIT 0"));

/** The values of some aggregate functions that count. */
export async function aggregate(rows: Queries, query: Sql, ...functions: string[]): Promise<number[]> {
  const result = await rows.execute(piped(query, `AGGREGATE ${functions.join(", ")}`));
  return functions.map((_, index) => Number(result.rows[0]?.[index] ?? 0));
}

export async function countRows(rows: Queries, query: Sql): Promise<number> {
  const [count = 0] = await aggregate(rows, query, "COUNT(*)");
  return count;
}

/** The operators that `after` has beyond those of `before`. A `${}` may make a step into several, or none. */
export function operatorsAdded(before: Sql, after: Sql): readonly PipeOperator[] {
  return requireTree(parseQuery(after)).pipes.filter(({ range }) => range.start >= before.text.length);
}

export const keepsAllRows = (operators: readonly PipeOperator[]): boolean =>
  operators.every(({ kind }) => KEEPING_ALL_ROWS.has(kind));

/** The query that a run's audit would make of the assertion. */
export function failingRowsOf(query: Sql, assertion: Assertion): Sql {
  const config =
    assertion.kind === "nonNull"
      ? { nonNull: [assertion.column] }
      : assertion.kind === "uniqueKey"
        ? { uniqueKey: [...assertion.columns] }
        : { rowConditions: [assertion.condition] };
  const text = builtInAssertions(config, "")[0]?.query(`(${query.text}\n)`, "") ?? "";
  return unplacedSql(text);
}

/** `ownFile` is the recipe's, whose lines mean nothing to someone who sees only its steps. */
export function problemOf({ diagnostics }: UserError, ownFile?: string): Problem {
  const first = diagnostics.find(({ severity }) => severity === "error") ?? diagnostics[0];
  const { code = "", message = "", hint, place } = first ?? {};
  const isElsewhere = place && place.file !== ownFile && place.file !== "query";
  return {
    message: isElsewhere ? `${formatPlace(place)}: ${message}` : message,
    hint,
    isPassing: PASSING_TROUBLES.has(code),
  };
}

/** A fault in one step or column is shown there. A warehouse that is busy fails the whole request. */
export async function orProblem<T>(work: () => Promise<T>, ownFile: string): Promise<T | { problem: Problem }> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError) || problemOf(error).isPassing) throw error;
    return { problem: problemOf(error, ownFile) };
  }
}

interface Wanted {
  readonly assertions: readonly Assertion[];
  readonly applied: number;
  readonly limit: number;
  readonly ownFile: string;
}

export async function viewOf(rows: Queries, { queries, problem }: Queried, wanted: Wanted): Promise<View> {
  const { ownFile, limit } = wanted;
  const [source] = queries;
  if (!source) throw new Error("A recipe has no source.");
  const sourceRows = await countRows(rows, source);
  const steps: Count[] = [];
  let sound = source;
  let left = sourceRows;
  for (const query of queries.slice(1)) {
    const count: Count = await orProblem(async () => {
      if (!keepsAllRows(operatorsAdded(sound, query))) return { rows: await countRows(rows, query) };
      await describeQuery(rows, query);
      return { rows: left };
    }, ownFile);
    steps.push(count);
    if ("problem" in count) break;
    [sound, left] = [query, count.rows];
  }
  const soundSteps = (): number => steps.filter((count) => "rows" in count).length;
  if (problem && soundSteps() === steps.length) steps.push({ problem: problemOf(problem, ownFile) });

  // A step may be sound, and yet fail on a value. The grid then shows what that step was given.
  let applied = Math.min(wanted.applied, soundSteps());
  const firstRows = (): Promise<Rows> => rows.execute(piped(queries[applied] ?? source, `LIMIT ${limit}`));
  let shown = await orProblem(firstRows, ownFile);
  while ("problem" in shown && applied > 0) {
    steps.splice(--applied, Infinity, shown);
    shown = await orProblem(firstRows, ownFile);
  }
  const grid = "problem" in shown ? await firstRows() : shown;
  const assertions: Count[] = [];
  for (const assertion of soundSteps() === steps.length ? wanted.assertions : []) {
    assertions.push(
      await orProblem(async () => ({ rows: await countRows(rows, failingRowsOf(sound, assertion)) }), ownFile),
    );
  }
  return { columns: columnsOf(grid), groups: [{ rows: cellsOf(grid) }], applied, sourceRows, steps, assertions };
}
