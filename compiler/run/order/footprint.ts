import type { Place } from "../../base/source.js";
import { placeInSql } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import type { Action } from "../../evaluate/action.js";
import { isTemporary } from "../../googlesql/statements/names.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type { Node } from "../../googlesql/syntax/tree/index.js";
import { mentionsIn, parseScriptOrExpression, sqlOf, type Mention } from "./action-sql.js";

/** The lasting tables and routines that an action's SQL names, with `ref` or without. */
export interface Footprint {
  readonly reads: readonly TableName[];
  readonly creates: readonly TableName[];
  readonly changes: readonly TableName[];
  /** Those of the changed tables that it gives rows or values, as opposed to only removing some. */
  readonly fills: readonly TableName[];
  /** Where one of these very names stands in the project's files. */
  placeOf(name: TableName): Place | undefined;
}

export const NO_FOOTPRINT: Footprint = { reads: [], creates: [], changes: [], fills: [], placeOf: () => undefined };

const footprints = new WeakMap<Action, Footprint>();

/** Each action is parsed once, however many ask. */
export function footprintOf(action: Action): Footprint {
  const footprint = footprints.get(action) ?? parseFootprint(action);
  footprints.set(action, footprint);
  return footprint;
}

function parseFootprint(action: Action): Footprint {
  const mentions = sqlOf(action).flatMap((sql) => {
    const { tree } = parseScriptOrExpression(sql);
    const lasting = mentionsIn(tree).filter(({ name }) => !isTemporary(name));
    const filled = lasting.some(({ use }) => use === "change") ? filledIn(tree) : [];
    return lasting.map((mention) => ({ ...mention, sql, fills: filled.includes(mention.path) }));
  });
  const namesOf = (isWanted: (mention: (typeof mentions)[number]) => boolean): TableName[] =>
    mentions.filter(isWanted).map(({ name }) => name);
  return {
    reads: namesOf(({ use }) => use === "read"),
    creates: namesOf(({ creates }) => creates),
    changes: namesOf(({ use, creates }) => use === "change" || (use === "define" && !creates)),
    fills: namesOf(({ fills }) => fills),
    placeOf(name) {
      const mention = mentions.find((one) => one.name === name);
      return mention && placeInSql(mention.sql, mention.path.range);
    },
  };
}

function filledIn(tree: Node | readonly Node[]): Mention["path"][] {
  return nodesIn(tree).flatMap((node) =>
    (node.kind === "insert" || node.kind === "update" || node.kind === "merge") && "target" in node ? node.target : [],
  );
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
    const writers = this.byShortName.get(shortName(name)) ?? [];
    writers.push({ name, action });
    this.byShortName.set(shortName(name), writers);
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
