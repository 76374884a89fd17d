import { fullName } from "../../base/table-name.js";
import { INT64, UNKNOWN, type SqlType } from "../../base/types.js";
import { checkSetOperator } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { literal, unresolved } from "./build.js";
import { isUntyped, supertype } from "./coercion.js";
import { listTypes } from "./constructors.js";
import { assume } from "./lookup.js";
import { firstRepeated, named, type Output, type Undescribed } from "./names.js";
import { coerceColumns, columnValues, reproject, unknownOutput } from "./output.js";
import type { Scope } from "./scope.js";
import { zip } from "./type-rules.js";

/** The names of the result's columns, and each input's value for each of them. */
export interface Alignment {
  readonly names: readonly string[];
  readonly rows: readonly (readonly Expression[])[];
}

export function describeOperator({ operator, distinct }: syntax.SetOperator): string {
  return `${operator.toUpperCase()} ${distinct ? "DISTINCT" : "ALL"}`;
}

export function combine(operator: syntax.SetOperator, inputs: readonly Output[], scope: Scope): Output {
  const { byName, range } = operator;
  const isUncertain = inputs.some(({ undescribed }) => undescribed);
  const alignment = isUncertain ? alignUncertain(operator, inputs) : align(operator, inputs, scope);
  if (!alignment) return unknownOutput(range);

  const { names, rows } = alignment;
  const columns = names.map((name, index) => {
    const type = columnType(
      rows.flatMap((row) => row[index] ?? []),
      `Column ${name || index + 1} of ${describeOperator(operator)}`,
      scope,
    );
    if (operator.distinct || operator.operator !== "union") {
      scope.require({ type, range }, "grouping", describeOperator(operator));
    }
    return scope.analysis.column(name, type);
  });
  const types = columns.map(({ type }) => type);
  checkSetOperator(operator, types, scope);
  const coerced = zip(inputs, rows).map(([input, row]) => {
    if (!byName && !isUncertain) return coerceColumns(input, types, scope);
    const entries = zip(columns, row).map(([{ name, type }, value]) => ({ name, value: scope.convert(value, type) }));
    return reproject(input, entries, scope);
  });
  const relation: Relation = {
    kind: "set",
    operator: operator.operator,
    distinct: operator.distinct,
    inputs: coerced,
    columns,
    range,
  };
  const isOpen = byName ? isUncertain && !byName.columns : inputs[0]?.undescribed !== undefined;
  return { relation, isValue: inputs[0]?.isValue ?? false, undescribed: isOpen ? mergeUndescribed(inputs) : undefined };
}

function columnType(values: readonly Expression[], subject: string, scope: Scope): SqlType {
  const type = supertype(values);
  if (type) return type;
  const first = values.find((value) => !isUntyped(value)) as Expression;
  const odd = values.find((value) => !supertype([first, value])) ?? first;
  scope.error(
    "mismatched-union",
    `${subject} has incompatible types: ${listTypes(values)}.`,
    odd,
    "CAST the values to one type.",
  );
  return UNKNOWN;
}

/** Undefined, after a report, where the inputs' columns don't match. */
export function align(operator: syntax.SetOperator, inputs: readonly Output[], scope: Scope): Alignment | undefined {
  if (operator.byName) return alignByName(operator, operator.byName, inputs, scope);
  const names = inputs[0]?.relation.columns.map(({ name }) => name) ?? [];
  const odd = inputs.find(({ relation }) => relation.columns.length !== names.length);
  if (!odd) return { names, rows: inputs.map(columnValues) };
  const counts = `the first has ${names.length} and this one has ${odd.relation.columns.length}`;
  scope.error(
    "mismatched-union",
    `The queries of ${describeOperator(operator)} need the same number of columns, but ${counts}.`,
    odd.relation,
  );
  return undefined;
}

function alignByName(
  operator: syntax.SetOperator,
  { mode, columns: listed }: NonNullable<syntax.SetOperator["byName"]>,
  inputs: readonly Output[],
  scope: Scope,
): Alignment | undefined {
  const reject = (problem: string, node: syntax.Node): undefined => {
    scope.error("mismatched-union", `${describeOperator(operator)} matches columns by name, but ${problem}.`, node);
  };
  for (const { relation, isValue } of inputs) {
    const used = listed ? relation.columns.filter(({ name }) => named(listed, name).length > 0) : relation.columns;
    const repeated = firstRepeated(used);
    if (isValue) return reject("this query is a value table", relation);
    if (repeated) return reject(`this query has two columns named ${repeated.name}`, relation);
    if (used.some(({ name }) => name === "")) return reject("a column of this query has no name", relation);
  }
  const repeated = listed && firstRepeated(listed);
  if (repeated) return reject(`${repeated.name} is listed twice`, repeated);

  const has = ({ relation }: Output, name: string): boolean => named(relation.columns, name).length > 0;
  const all = inputs.flatMap(({ relation }) => relation.columns);
  const candidates = listed ?? (mode === "full" || mode === "strict" ? all : (inputs[0]?.relation.columns ?? []));
  const unique = candidates
    .filter((column) => named<{ name: string }>(candidates, column.name)[0] === column)
    .map(({ name }) => name);
  const names =
    mode === "inner" && !listed ? unique.filter((name) => inputs.every((input) => has(input, name))) : unique;
  if (names.length === 0) return reject("the queries have no column in common", operator);

  const mustHaveAll = mode === "full" ? [] : mode === "left" ? inputs.slice(0, 1) : inputs;
  for (const input of mustHaveAll) {
    const missing = names.find((name) => !has(input, name));
    if (missing !== undefined) return reject(`this query has no column ${missing}`, input.relation);
    if (mode === "strict" && input.relation.columns.length > names.length) {
      return reject("this query has columns that are not listed", input.relation);
    }
  }
  const absent = names.find((name) => named(all, name).length === 0);
  if (absent !== undefined) return reject(`no query has a column ${absent}`, operator);
  const stranger = mode === "left" && !listed && inputs.find((input) => !names.some((name) => has(input, name)));
  if (stranger) return reject("this query shares no column with the first", stranger.relation);
  return { names, rows: inputs.map((input) => valuesByName(input, names)) };
}

function valuesByName(input: Output, names: readonly string[]): Expression[] {
  const { columns, range } = input.relation;
  const values = new Map(zip(columns, columnValues(input)));
  return names.map((name) => {
    const [column] = named(columns, name);
    const value = column && values.get(column);
    return (
      value ??
      (input.undescribed ? assume({ name, range }, input.undescribed) : { ...literal(null, INT64, range), loose: true })
    );
  });
}

/** Where some input's columns are not known, neither are the positions, so nothing can be checked. */
function alignUncertain({ byName }: syntax.SetOperator, inputs: readonly Output[]): Alignment {
  const [first] = inputs;
  const names = (byName?.columns ?? first?.relation.columns ?? []).map(({ name }) => name);
  const rows = inputs.map((input) => {
    if (byName ?? first?.undescribed) {
      return valuesByName(input, names).map((value) => unresolved(value.range, [value]));
    }
    const values = input.undescribed ? [] : columnValues(input);
    return names.map((_, index) => values[index] ?? unresolved(input.relation.range));
  });
  return { names, rows };
}

function mergeUndescribed(inputs: readonly Output[]): Undescribed {
  const tables = inputs.flatMap(({ undescribed }) => undescribed?.tables ?? []);
  return { tables: [...new Map(tables.map((table) => [fullName(table), table])).values()] };
}
