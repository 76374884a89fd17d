import type { Range } from "../../base/source.js";
import { arrayOf, INT64, sameType, UNKNOWN, type SqlType } from "../../base/types.js";
import type { Column, Computed, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import type { Readable } from "./analysis.js";
import { narrow, reference, sort } from "./build.js";
import { fixed, isLoose } from "./coercion.js";
import { FROM_ANYWHERE, visible, type Entry, type Output, type Table } from "./names.js";
import type { Scope } from "./scope.js";
import { zip } from "./type-rules.js";

/** One column for each entry. A column of the input that keeps its name is passed on as it is. */
export function project(input: Relation, entries: readonly Entry[], scope: Scope): Relation {
  const unused = new Set(input.columns);
  const computed: Computed[] = [];
  const columns = entries.map(({ name, value }) => {
    if (value.kind === "column" && value.column.name === name && unused.delete(value.column)) return value.column;
    const column = scope.analysis.column(name, value.type);
    computed.push({ column, value });
    return column;
  });
  return computed.length === 0
    ? narrow(input, columns)
    : { kind: "project", input, computed, columns, range: input.range };
}

/** One anonymous column for each value. */
export function projectUnnamed(input: Relation, values: readonly Expression[], scope: Scope): Relation {
  const entries = values.map((value) => ({ name: "", value }));
  return project(input, entries, scope);
}

/** The array of what `map` makes of each element, in order. */
export function mapElements(array: Expression, scope: Scope, map: (element: Expression) => Expression): Expression {
  const { type, range } = array;
  const element = scope.analysis.column("", type.kind === "ARRAY" ? type.element : UNKNOWN);
  const offset = scope.analysis.column("", INT64);
  const rows: Relation = { kind: "unnest", array, element, offset, outer: false, columns: [element, offset], range };
  const ordered = sort(rows, [{ value: reference(offset, range), descending: false, nullsFirst: true }]);
  const value = map(reference(element, range));
  const query = project(ordered, [{ name: "", value }], scope);
  return { kind: "subquery", form: "array", query, type: arrayOf(value.type), range };
}

/** What a table gives as the result of a query. */
export function outputOf({ relation, names, written }: Table, scope: Scope): Output {
  const { value, undescribed } = names;
  if (!value) return { relation: project(relation, visible(names), scope), isValue: false, undescribed, written };
  const name = value.kind === "column" ? value.column.name : "";
  return { relation: project(relation, [{ name, value }], scope), isValue: true, written };
}

/** Stands for a query that could not be analysed. */
export function unknownOutput(range: Range): Output {
  return { relation: { kind: "singleRow", columns: [], range }, isValue: false, undescribed: FROM_ANYWHERE };
}

export function readableOf(id: number, { relation, isValue, undescribed }: Output): Readable {
  return { id, columns: relation.columns, isValue, undescribed };
}

export function read({ id, columns, isValue, undescribed }: Readable, range: Range, scope: Scope): Output {
  const own = columns.map(({ name, type }) => scope.analysis.column(name, type));
  return { relation: { kind: "named", id, columns: own, range }, isValue, undescribed };
}

/** Each column as coercion should see it: a literal in the select list still counts as one. */
export function columnValues({ relation, written = [] }: Output): Expression[] {
  const computed = computedValues(relation);
  return relation.columns.map((column, index) => {
    const value = written[index];
    if (value && isLoose(value)) return value;
    const own = value && computed.get(column);
    if (!own) return reference(column, value?.range ?? relation.range);
    // A select list that only passes a subquery's columns on has no project of its own, and no literals.
    return value.kind === "column" ? { ...fixed(own), range: value.range } : own;
  });
}

/** Gives each column the type at its position, which `columnValues` is known to fit. */
export function coerceColumns(output: Output, types: readonly SqlType[], scope: Scope): Relation {
  const { relation } = output;
  if (zip(relation.columns, types).every(([column, type]) => sameType(column.type, type))) return relation;
  const entries = zip(zip(relation.columns, columnValues(output)), types).map(([[column, value], type]) => ({
    name: column.name,
    value: scope.convert(value, type),
  }));
  return reproject(output, entries, scope);
}

/** Projects values made from `columnValues`, in place of the query's own select list where they repeat it. */
export function reproject({ relation, written }: Output, entries: readonly Entry[], scope: Scope): Relation {
  return project(written && relation.kind === "project" ? relation.input : relation, entries, scope);
}

function computedValues(relation: Relation): Map<Column, Expression> {
  return new Map(relation.kind === "project" ? relation.computed.map(({ column, value }) => [column, value]) : []);
}
