import { getOrAdd } from "../../base/maps.js";
import type { Range } from "../../base/source.js";
import type { TableName } from "../../base/table-name.js";
import type { Column, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { fieldsOf, reference } from "./build.js";

/** Something that a bare name can mean: a column, a field of a value table, an alias, a parameter. */
export interface Entry {
  /** Empty for an anonymous column. */
  readonly name: string;
  /** Its range is where the name was brought in. */
  readonly value: Expression;
  /** A pseudo-column, which is no part of `*`. */
  readonly hidden?: boolean;
  /** What an alias of the select list stands for, where that limits its use. */
  readonly holds?: "aggregate" | "window";
}

/** Stands for columns that nobody described. */
export interface Undescribed {
  /** The tables that any such column comes from; none where that can't be told. */
  readonly tables: readonly TableName[];
}

/** A table's alias in FROM. */
export interface RangeVariable {
  readonly name: string;
  readonly range: Range;
  readonly names: Names;
}

/** The names that a table, or a whole FROM clause, brings into scope. */
export interface Names {
  readonly entries: readonly Entry[];
  readonly variables: readonly RangeVariable[];
  /** Present for a value table: the value that each row is. */
  readonly value?: Expression;
  /** Present when there may be more columns than `entries`. */
  readonly undescribed?: Undescribed;
}

/** Rows, with the names by which a query reaches their columns. */
export interface Table {
  readonly relation: Relation;
  readonly names: Names;
  /** A select list as written, whose literals a set operation may still coerce. */
  readonly written?: readonly Expression[];
}

/** The result of a query: exactly the columns of its relation. */
export interface Output {
  readonly relation: Relation;
  /** The single column is each row's value. */
  readonly isValue: boolean;
  readonly undescribed?: Undescribed;
  readonly written?: readonly Expression[];
}

export const NO_NAMES: Names = { entries: [], variables: [] };
export const FROM_ANYWHERE: Undescribed = { tables: [] };

/** Names are the same in any letter case. */
export const fold = (name: string): string => name.toLowerCase();

export function entriesOf(columns: readonly Column[], range: Range): Entry[] {
  return columns.map((column) => ({ name: column.name, value: reference(column, range) }));
}

/** The names of a value table: a struct's fields, or else the value itself. */
export function valueNames(value: Expression, name = ""): Names {
  if (value.type.kind === "STRUCT") return { entries: fieldsOf(value), variables: [], value };
  const undescribed = value.type.kind === "UNKNOWN" ? FROM_ANYWHERE : undefined;
  return { entries: undescribed ? [] : [{ name, value }], variables: [], value, undescribed };
}

export function tableOf({ relation, isValue, undescribed, written }: Output): Table {
  const [first] = relation.columns;
  if (isValue && first) return { relation, names: valueNames(reference(first, relation.range)), written };
  return {
    relation,
    names: { entries: entriesOf(relation.columns, relation.range), variables: [], undescribed },
    written,
  };
}

/** The same columns, under this one alias. */
export function aliased(names: Names, alias: { name: string; range: Range } | undefined): Names {
  const own = alias && names.value ? valueNames(names.value, alias.name) : { ...names, variables: [] };
  return alias ? { ...own, variables: [{ name: alias.name, range: alias.range, names: own }] } : own;
}

export function visible({ entries }: Names): Entry[] {
  return entries.filter(({ hidden }) => !hidden);
}

const indexes = new WeakMap<readonly object[], Map<string, object[]>>();
/** Searching this many is quicker than indexing them. */
const FEW = 6;

/** The items of that name, in any letter case. */
export function named<T extends { readonly name: string }>(items: readonly T[], name: string): readonly T[] {
  const key = fold(name);
  if (items.length <= FEW) return items.filter((item) => item.name.length === name.length && fold(item.name) === key);
  return (getOrAdd(indexes, items, () => indexByName(items)).get(key) ?? []) as T[];
}

function indexByName(items: readonly { readonly name: string }[]): Map<string, object[]> {
  const index = new Map<string, object[]>();
  for (const item of items) getOrAdd(index, fold(item.name), () => []).push(item);
  return index;
}

/** The first item whose name an earlier one has too. */
export function firstRepeated<T extends { readonly name: string }>(items: readonly T[]): T | undefined {
  return items.find((item) => item.name !== "" && named(items, item.name)[0] !== item);
}
