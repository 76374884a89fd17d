// Writes a plan as one GoogleSQL script. New rows are computed once, into a temporary table, so that the rows which are
// checked are the rows which are stored. One statement then stores them all, so a table never holds half of a write.
import { joinSql, type Sql } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import type { Write, WritePlan } from "./build-plan.js";
import { incrementStatements } from "./incremental.js";
import { partitionStatements } from "./partitions.js";
import { fromConfig, scriptOf } from "./script.js";
import { versionStatements } from "./snapshot.js";
import { replaceStatements } from "./table.js";

/** The statement that puts the new rows into a table which keeps other rows. */
export interface Store {
  readonly statement: Sql;
  /** The table that it takes the new rows from. */
  readonly reads: TableName;
  /** Set if that table ends with the script, so that the rows must be saved to be stored again later. */
  readonly temporary?: {
    /** Gives the rows to save. */
    readonly query: string;
    /** The same statement for rows that were saved in another table. They have passed its checks, so it has none. */
    readonly storeFrom: (saved: string) => Sql;
  };
}

/** The statements of a write, in the order in which they run. */
export interface Statements {
  readonly first: readonly Sql[];
  readonly store?: Store;
  readonly last?: readonly Sql[];
}

export interface RenderedPlan {
  readonly script: Sql;
  /** With the offset in the script at which its statement starts. */
  readonly store?: Store & { readonly start: number };
}

export const renderPlan = (plan: WritePlan): Sql => renderWithStore(plan).script;

/** For an engine that treats the storing of rows apart from the user's own statements. */
export function renderWithStore({ action, before, write, after }: WritePlan): RenderedPlan {
  const { first, store, last = [] } = statementsOf(write, action);
  const opening = scriptOf([...before, ...first]);
  return {
    script: joinSql([opening, scriptOf([...(store ? [store.statement] : []), ...last, ...after])]),
    store: store && { ...store, start: opening.text.length },
  };
}

function statementsOf(write: Write, action: Action): Statements {
  switch (write.kind) {
    case "replace":
      return { first: replaceStatements(write, action) };
    case "append":
    case "merge":
      return incrementStatements(write, action);
    case "addVersions":
      return versionStatements(write, action);
    case "replacePartitions":
      return partitionStatements(write, action);
    case "load":
      return { first: [fromConfig(action, `-- Loaded from ${JSON.stringify(write.source.from)}.`)] };
    case "script":
      return { first: write.scripts };
  }
}
