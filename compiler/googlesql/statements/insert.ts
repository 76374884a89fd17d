import type { Range } from "../../base/source.js";
import { arrayOf, structOf } from "../../base/types.js";
import { fieldsOf, reference } from "../analysis/build.js";
import { firstRepeated, type Output } from "../analysis/names.js";
import { columnValues, project, reproject } from "../analysis/output.js";
import type { Scope } from "../analysis/scope.js";
import { asTable } from "../analysis/views.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import type { Context } from "./context.js";
import { NO_EFFECT, type Effect } from "./effect.js";
import { hasPartitionTime } from "./ingestion-time.js";
import { defaultOf, findColumn, resolveTarget, storedAs, valueFor, type Target, type TargetColumn } from "./target.js";

/** The columns that a statement gives values for, in its order. */
interface Filled {
  /** Undefined for a column that is not known. */
  readonly columns: readonly (TargetColumn | undefined)[];
  /** How many there are is not known either. */
  readonly isOpen: boolean;
}

export function filledColumns(target: Target, listed: syntax.Insert["columns"], scope: Scope): Filled {
  if (!listed)
    return {
      columns: target.isOpen ? [] : target.columns.filter(({ rules }) => !rules?.startOf),
      isOpen: target.isOpen,
    };
  const repeated = firstRepeated(listed);
  if (repeated) scope.error("invalid-query", `INSERT names the column ${repeated.name} twice.`, repeated);
  return { columns: listed.map((identifier) => findColumn(target, identifier, scope)), isOpen: false };
}

function checkCount({ columns, isOpen }: Filled, count: number, node: syntax.Node, scope: Scope): void {
  if (isOpen || count === columns.length) return;
  scope.error(
    "invalid-query",
    `The row has the wrong number of columns: it has ${count}, not ${columns.length}.`,
    node,
  );
}

export function valuesOfRow(filled: Filled, row: syntax.ValuesRow, scope: Scope): Expression[] {
  checkCount(filled, row.values.length, row, scope);
  return row.values.map((node, index) => valueFor(filled.columns[index], node, scope));
}

/** Gives values, such as a query's columns, the types of the columns that they fill. */
export function fitValues(
  filled: Filled,
  values: readonly Expression[],
  node: syntax.Node,
  scope: Scope,
): Expression[] {
  checkCount(filled, values.length, node, scope);
  return values.map((value, index) => {
    const column = filled.columns[index];
    return column ? scope.coerce(value, column.type, `The value for ${column.name}`) : value;
  });
}

/** One value for each of the table's columns, from `values` for the filled ones and defaults for the rest. */
export function wholeRow(
  { columns }: Pick<Target, "columns">,
  given: { readonly filled: Filled; readonly values: readonly Expression[]; readonly range: Range },
  scope: Scope,
): Expression[] {
  const byColumn = new Map(given.filled.columns.map((column, index) => [column, given.values[index]]));
  return columns.map((column) =>
    storedAs(column, byColumn.get(column) ?? defaultOf(column, given.range, scope), scope),
  );
}

const namedAs = (
  columns: readonly TargetColumn[],
  values: readonly Expression[],
): { name: string; value: Expression }[] => values.map((value, index) => ({ name: columns[index]?.name ?? "", value }));

/** The query's rows as whole rows of a table. */
export function rowsFromQuery(target: Pick<Target, "columns">, filled: Filled, output: Output, scope: Scope): Relation {
  const { range } = output.relation;
  if (output.undescribed) return output.relation;
  const values = fitValues(filled, columnValues(output), { range }, scope);
  return reproject(output, namedAs(target.columns, wholeRow(target, { filled, values, range }, scope)), scope);
}

/** One array of structs, as a union of thousands of rows would be slow to plan. */
function rowsFromValues(target: Target, filled: Filled, rows: readonly syntax.ValuesRow[], scope: Scope): Relation {
  const range = rows[0]?.range ?? { start: 0, end: 0 };
  const inValues = scope.with({ clause: { name: "VALUES" } });
  const given = rows.map((row) => valuesOfRow(filled, row, inValues));
  const type = structOf((given[0] ?? []).map((value, index) => ({ name: `value_${index}`, type: value.type })));
  const items = given.map((values): Expression => ({ kind: "struct", items: values, type, range }));
  const array: Expression = { kind: "array", items, type: arrayOf(type), range };
  const element = scope.analysis.column("", type);
  const elements: Relation = { kind: "unnest", array, element, outer: false, columns: [element], range };
  const values = fieldsOf(reference(element, range)).map(({ value }) => value);
  return project(elements, namedAs(target.columns, wholeRow(target, { filled, values, range }, scope)), scope);
}

export function analyseInsert(node: syntax.Insert, context: Context): Effect {
  const { scope } = context;
  const { source } = node;
  const target = resolveTarget(node.target, context);
  if (!target) return NO_EFFECT;
  if (!node.columns && hasPartitionTime(target.columns)) {
    scope.error(
      "invalid-query",
      "INSERT into a table that is partitioned by ingestion time needs a list of columns.",
      node.target,
    );
    return NO_EFFECT;
  }
  const filled = filledColumns(target, node.columns, scope);
  const effect = { kind: "insert", table: target.table, columns: target.columns } as const;
  if (source.kind === "values") return { ...effect, query: rowsFromValues(target, filled, source.rows, scope) };

  const output = scope.query(source);
  const fillsOneStruct = filled.columns.length === 1 && filled.columns[0]?.type.kind === "STRUCT";
  return { ...effect, query: rowsFromQuery(target, filled, fillsOneStruct ? output : asTable(output, scope), scope) };
}
