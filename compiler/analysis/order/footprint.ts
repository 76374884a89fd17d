import type { Place } from "../../base/source.js";
import { placeInSql } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { isTemporary } from "../../googlesql/statements/names.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type { Node } from "../../googlesql/syntax/tree/index.js";
import type { Action } from "../../model/action.js";
import { mentionsIn, parseScriptOrExpression, sqlOf } from "./action-sql.js";

/** The lasting tables and routines that an action's SQL names, with `ref` or without. */
export interface Footprint {
  readonly reads: readonly TableName[];
  readonly creates: readonly TableName[];
  readonly changes: readonly TableName[];
  /** Those of the changed tables that it gives rows or values, as opposed to only removing some. */
  readonly fills: readonly TableName[];
  /** Those of the created names that are procedures. What their bodies do is listed as the action's own. */
  readonly procedures: readonly TableName[];
  /** Where one of these very names stands in the project's files. */
  placeOf(name: TableName): Place | undefined;
}

export const NO_FOOTPRINT: Footprint = {
  reads: [],
  creates: [],
  changes: [],
  fills: [],
  procedures: [],
  placeOf: () => undefined,
};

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
    const statements = statementsIn(lasting.some(({ use }) => use !== "read") ? tree : []);
    return lasting.map((mention) => ({ ...mention, sql, statement: statements.get(mention.path) }));
  });
  const namesOf = (isWanted: (mention: (typeof mentions)[number]) => boolean): TableName[] =>
    mentions.filter(isWanted).map(({ name }) => name);
  return {
    reads: namesOf(({ use }) => use === "read"),
    creates: namesOf(({ creates }) => creates),
    changes: namesOf(({ use, creates }) => use === "change" || (use === "define" && !creates)),
    fills: namesOf(({ statement }) => statement === "insert" || statement === "update" || statement === "merge"),
    procedures: namesOf(({ statement }) => statement === "createProcedure"),
    placeOf(name) {
      const mention = mentions.find((one) => one.name === name);
      return mention && placeInSql(mention.sql, mention.path.range);
    },
  };
}

/** The kind of the statement that writes to each name. */
function statementsIn(tree: Node | readonly Node[]): Map<unknown, string> {
  const statements = new Map<unknown, string>();
  for (const node of nodesIn(tree)) {
    if ("target" in node) statements.set(node.target, node.kind);
    else if (node.kind === "createProcedure") statements.set(node.name, node.kind);
  }
  return statements;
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
