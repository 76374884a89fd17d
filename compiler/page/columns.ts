import { Guesses } from "../analysis/guesses.js";
import { Checker, readSources, type ActionCheck } from "../analysis/index.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { formatType, type Field, type SqlType } from "../base/types.js";
import type { Compilation } from "../dataform/compile.js";
import { fold } from "../googlesql/analysis/names.js";
import type { ColumnSource } from "../googlesql/lineage/index.js";
import type { Action } from "../model/action.js";
import type { Facts } from "./facts.js";
import type { PageColumn, PageSource } from "./page-data.js";

/** Follows columns through the project. Where the warehouse has a load's or a declaration's table, that is believed. */
export async function checkProject(
  compilation: Compilation,
  facts: Facts,
  projectFolder: string,
): Promise<Map<Action, ActionCheck>> {
  const { graph } = compilation;
  const storedColumns = (action: Action): readonly Field[] | undefined =>
    facts.actions.get(fullName(action.target))?.stored?.columns;
  const unbuilt = graph.actions.filter((action) => !storedColumns(action));
  const read = await readSources({ ...graph, actions: unbuilt }, projectFolder);
  const [loads, fixtures] = [new Map(read.loads), new Map(read.fixtures)];
  for (const action of graph.actions) {
    const [table, columns] = [action.target, storedColumns(action)];
    if (!columns) continue;
    if (action.kind === "load")
      loads.set(fullName(table), { table: { kind: "table", table, columns }, diagnostics: [] });
    if (action.kind === "declaration") fixtures.set(shortName(table), { table, columns });
  }
  const sources = { ...read, loads, fixtures };
  const [checker, guesses] = [new Checker(compilation, sources), new Guesses(compilation, sources, { lineage: true })];
  return new Map(graph.actions.map((action) => [action, guesses.complete(checker.check(action, { lineage: true }))]));
}

/** The columns as the SQL now makes them, or else as they are stored, or else as the config describes them. */
export function pageColumns(
  check: ActionCheck,
  stored: readonly Field[] | undefined,
  positionOf: (table: TableName) => number | undefined,
): PageColumn[] {
  const isComplete =
    !check.hasMoreColumns && check.columns.every(({ type, isInferred }) => type.kind !== "UNKNOWN" && !isInferred);
  const fields = isComplete || !stored ? check.columns : stored;
  const checked = new Map(check.columns.map((column) => [fold(column.name), column]));
  const notes = new Map(check.action.columns.map((note) => [fold(note.path.join(".")), note]));
  const columns = fields.flatMap(withNested).map(({ name, type }): PageColumn => ({
    name,
    type: type.kind === "UNKNOWN" ? undefined : briefType(type),
    isInferred: (!stored && checked.get(fold(name.split(".")[0] ?? ""))?.isInferred) || undefined,
    description: notes.get(fold(name))?.description,
    sources: checked.get(fold(name))?.sources?.map((source) => pageSource(source, positionOf)),
  }));
  if (stored || !check.hasMoreColumns) return columns;
  for (const { name } of columns) notes.delete(fold(name));
  return [...columns, ...[...notes.values()].map(({ path, description }) => ({ name: path.join("."), description }))];
}

function withNested(field: Field): Field[] {
  const inner = field.type.kind === "ARRAY" ? field.type.element : field.type;
  const nested = inner.kind === "STRUCT" ? inner.fields : [];
  return [field, ...nested.flatMap(({ name, type }) => withNested({ name: `${field.name}.${name}`, type }))];
}

/** A struct's fields have rows of their own. */
function briefType(type: SqlType): string {
  if (type.kind === "ARRAY") return `ARRAY<${briefType(type.element)}>`;
  return type.kind === "STRUCT" ? "STRUCT" : formatType(type);
}

export function pageSource(
  { table, path }: ColumnSource,
  positionOf: (table: TableName) => number | undefined,
): PageSource {
  return { action: positionOf(table), table: shortName(table), column: path.join(".") };
}
