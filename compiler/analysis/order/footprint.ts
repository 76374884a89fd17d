// Which tables and routines each action reads and writes, from the effects of all of its SQL.

import { getOrAdd } from "../../base/maps.js";
import type { Place } from "../../base/source.js";
import { placeInSql } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { effectsOf, parseScriptOrExpression, type Change } from "../../googlesql/statements/script-effects.js";
import type { Action } from "../../model/action.js";
import { sqlOf } from "./action-sql.js";

/** The lasting tables and routines that an action's SQL names, with `ref` or without. */
export interface Footprint {
  readonly reads: readonly TableName[];
  readonly creates: readonly TableName[];
  readonly changes: readonly TableName[];
  /** Those of the changed tables that it gives rows or values, as opposed to only removing some. */
  readonly fills: readonly TableName[];
  /** Those of the created names that are procedures. What their bodies do is listed as the action's own. */
  readonly procedures: readonly TableName[];
  /** Where one of the `reads` stands in the project's files. */
  placeOf(name: TableName): Place | undefined;
}

const footprints = new WeakMap<Action, Footprint>();

/** Each action is parsed once, however many ask. A disabled one reads and changes nothing. */
export const footprintOf = (action: Action): Footprint => getOrAdd(footprints, action, () => parseFootprint(action));

function parseFootprint(action: Action): Footprint {
  const scripts = (action.disabled ? [] : sqlOf(action)).map((sql) => ({
    sql,
    ...effectsOf(parseScriptOrExpression(sql).tree),
  }));
  const reads = scripts.flatMap(({ sql, mentions, routines }) =>
    [...mentions, ...routines].filter(({ use }) => use === "read").map((mention) => ({ ...mention, sql })),
  );
  const changes = scripts.flatMap((script) => script.changes).filter(({ object }) => object !== "SCHEMA");
  const changed = (isWanted: (change: Change) => boolean): TableName[] =>
    changes.filter(isWanted).map(({ table }) => table);
  return {
    reads: reads.map(({ table }) => table),
    creates: changed(({ verb }) => verb === "create"),
    changes: changed(({ verb }) => verb !== "create"),
    fills: changed(({ statement: { kind } }) => kind === "insert" || kind === "update" || kind === "merge"),
    procedures: changed(({ statement }) => statement.kind === "createProcedure"),
    placeOf(name) {
      const read = reads.find(({ table }) => table === name);
      return read && placeInSql(read.sql, read.path.range);
    },
  };
}

/** Whether SQL that names `mention`, perhaps as a wildcard, reaches the table that is `dataset.table`. */
export function reaches(mention: TableName, table: string): boolean {
  const name = shortName(mention);
  return name.endsWith("*") ? table.startsWith(name.slice(0, -1)) : name === table;
}

/** The actions that write to each table or routine. A name with no project stands for that name in any project. */
export class Writers {
  private readonly byShortName = new Map<string, { readonly name: TableName; readonly action: Action }[]>();

  add(name: TableName, action: Action): void {
    getOrAdd(this.byShortName, shortName(name), () => []).push({ name, action });
  }

  of(mention: TableName): Action[] {
    const tables = mention.name.endsWith("*")
      ? [...this.byShortName.keys()].filter((table) => reaches(mention, table))
      : [shortName(mention)];
    return tables
      .flatMap((table) => this.byShortName.get(table) ?? [])
      .filter(({ name: { project } }) => !project || !mention.project || project === mention.project)
      .map(({ action }) => action);
  }

  all(): { readonly name: TableName; readonly action: Action }[] {
    return [...this.byShortName.values()].flat();
  }
}
