// Follows an action's columns back through its whole script. googlesql/lineage does that for one query.

import { fullName, type TableName } from "../base/table-name.js";
import { fold } from "../googlesql/analysis/names.js";
import { Lineage, sourceName, type ColumnSource, type RowSource } from "../googlesql/lineage/index.js";
import type { Effect } from "../googlesql/statements/effect.js";
import { isTemporary } from "../googlesql/statements/names.js";

type SourcesByColumn = Map<string, readonly ColumnSource[]>;

/** The sources of a table's columns, by folded name, through all that the statements put in it or in temporary tables. */
export function scriptLineage(
  effects: readonly Effect[],
  target: TableName,
): { columns: SourcesByColumn; rows: RowSource[] } {
  const rows = new Map<string, RowSource>();
  const written = new Map<string, SourcesByColumn>();
  const isFollowed = (table: TableName): boolean => isTemporary(table) || fullName(table) === fullName(target);
  const through = (source: ColumnSource): readonly ColumnSource[] =>
    isFollowed(source.table) ? (written.get(fullName(source.table))?.get(fold(source.path[0] ?? "")) ?? []) : [source];
  for (const effect of effects) {
    if (!("query" in effect) || !effect.query) continue;
    const { query } = effect;
    const lineage = new Lineage(query);
    for (const { role, ...read } of lineage.rowSources()) {
      for (const source of through(read)) rows.set(`${role} ${sourceName(source)}`, { ...source, role });
    }
    if (effect.kind !== "createTable" && effect.kind !== "insert" && effect.kind !== "change") continue;
    const { table } = effect;
    if (!isFollowed(table)) continue;
    const columns = effect.kind === "createTable" ? effect.shape.columns : effect.columns;
    const before = effect.kind === "createTable" ? undefined : written.get(fullName(table));
    const after: SourcesByColumn = new Map(before);
    // The query of an UPDATE or a MERGE has columns of its own before the table's.
    const values = query.columns.slice(-columns.length);
    for (const [index, { name }] of columns.entries()) {
      const added = values[index] ? lineage.sourcesOf(values[index]).flatMap(through) : [];
      const all = [...(before?.get(fold(name)) ?? []), ...added];
      after.set(fold(name), [...new Map(all.map((source) => [sourceName(source), source])).values()]);
    }
    written.set(fullName(table), after);
  }
  return {
    columns: written.get(fullName(target)) ?? new Map<string, readonly ColumnSource[]>(),
    rows: [...rows.values()],
  };
}
