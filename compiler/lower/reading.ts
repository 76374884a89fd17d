// Skipping's view of a script's effects: which inputs decide its outcome, and when equal inputs prove nothing.

import type { Sql } from "../base/sql.js";
import { isSameTable, shortName, type TableName } from "../base/table-name.js";
import {
  effectsOf,
  runsHiddenSql,
  type Change,
  type Mention,
  type OpaqueStatement,
} from "../googlesql/statements/script-effects.js";

/** All that the outcome of some SQL depends on. The variation and the doubt are clauses, such as "it calls RAND". */
export interface Reading {
  /** Of lasting tables and views. */
  readonly mentions: readonly Mention[];
  /** The stored ones that it calls. */
  readonly functions: readonly TableName[];
  /** Why the same inputs may give other rows. */
  readonly variation?: string;
  /** Why we can't tell all that it reads or does. */
  readonly doubt?: string;
}

/** The SQL may change `own` without that raising a doubt. */
export function readSql(sql: Sql, own?: TableName): Reading {
  const { syntaxErrors, mentions, routines, changes, opaque, variation, unknownInput } = effectsOf(sql);
  if (syntaxErrors.length > 0) return { mentions: [], functions: [], doubt: "its SQL could not be parsed" };
  const doubts = [
    ...opaque.map(doubtAboutStatement),
    ...changes.map(doubtAboutChange),
    ...mentions.map((mention) => doubtAboutTable(mention, own)),
    unknownInput,
  ];
  const isDefinedHere = ({ table }: Mention): boolean =>
    changes.some((change) => change.statement.kind === "createFunction" && isSameTable(change.table, table));
  const functions = routines.filter((one) => one.use === "read" && !isDefinedHere(one)).map(({ table }) => table);
  return { mentions, functions, variation, doubt: doubts.find(Boolean) };
}

/** Whether a script may change the rows of a lasting table. Altering `own`, as to set its options, does not count. */
export function mayChangeRows(sql: Sql, own: TableName): boolean {
  const effects = effectsOf(sql);
  return (
    runsHiddenSql(effects) ||
    effects.opaque.some((one) => one.kind === "service" && one.construct.startsWith("LOAD")) ||
    effects.changes.some((one) => isOfTable(one) && !(one.verb === "alter" && isSameTable(one.table, own)))
  );
}

const isOfTable = ({ object }: Change): boolean => object === "TABLE" || object.endsWith("VIEW");

function doubtAboutStatement(statement: OpaqueStatement): string | undefined {
  switch (statement.kind) {
    case "execute":
      return "it uses EXECUTE IMMEDIATE";
    case "call":
      return "it calls a procedure";
    case "set":
      return "it sets a system variable";
    case "service": {
      const { target, query, construct } = statement;
      return target && !query && /^(?:GRANT|REVOKE)|POLIC|INDEX/.test(construct) ? undefined : `it runs ${construct}`;
    }
  }
}

function doubtAboutChange(change: Change): string | undefined {
  if (isOfTable(change)) return undefined;
  if (change.verb !== "create") return `it changes a ${change.object.toLowerCase()}`;
  return change.statement.kind === "createFunction" ? "it creates a stored function" : "it creates more than its table";
}

function doubtAboutTable({ table, use, isInThePast }: Mention, own: TableName | undefined): string | undefined {
  if (isInThePast) return `it reads the past of ${shortName(table)}`;
  return use === "read" || (own && isSameTable(table, own)) ? undefined : `it changes ${shortName(table)}`;
}
