import { fullName, type TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { fold } from "../googlesql/analysis/names.js";
import { Lineage, sourceName, type ColumnSource } from "../googlesql/lineage/index.js";
import type { Effect } from "../googlesql/statements/effect.js";
import { isTemporary } from "../googlesql/statements/names.js";
import type { Relation } from "../googlesql/typed/relation.js";

type SourcesByColumn = Map<string, readonly ColumnSource[]>;

/** The sources of a table's columns, by folded name, through all that the statements put in it or in temporary tables. */
export function scriptLineage(effects: readonly Effect[], target: TableName): SourcesByColumn {
  const written = new Map<string, SourcesByColumn>();
  const through = (source: ColumnSource): readonly ColumnSource[] => {
    const isPassing = isTemporary(source.table) || fullName(source.table) === fullName(target);
    return isPassing ? (written.get(fullName(source.table))?.get(fold(source.path[0] ?? "")) ?? []) : [source];
  };
  for (const effect of effects) {
    const write = writeOf(effect, target);
    if (!write) continue;
    const lineage = new Lineage(write.query);
    const before = write.replaces ? undefined : written.get(fullName(write.table));
    const after: SourcesByColumn = new Map(before);
    // The query of an UPDATE or a MERGE has columns of its own before the table's.
    const values = write.query.columns.slice(-write.columns.length);
    for (const [index, { name }] of write.columns.entries()) {
      const added = values[index] ? lineage.sourcesOf(values[index]).flatMap(through) : [];
      const all = [...(before?.get(fold(name)) ?? []), ...added];
      after.set(fold(name), [...new Map(all.map((source) => [sourceName(source), source])).values()]);
    }
    written.set(fullName(write.table), after);
  }
  return written.get(fullName(target)) ?? new Map<string, readonly ColumnSource[]>();
}

interface Write {
  readonly table: TableName;
  readonly columns: readonly Field[];
  readonly query: Relation;
  readonly replaces: boolean;
}

function writeOf(effect: Effect, target: TableName): Write | undefined {
  if (effect.kind === "createTable") {
    return effect.query && { table: effect.table, columns: effect.shape.columns, query: effect.query, replaces: true };
  }
  if (effect.kind !== "insert" && effect.kind !== "change") return undefined;
  return isTemporary(effect.table) || fullName(effect.table) === fullName(target)
    ? { ...effect, replaces: false }
    : undefined;
}
