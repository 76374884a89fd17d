// Finds the statements that would change what a build may only read: production's tables for `ci` and for deferral, and
// every table for `show` and `query --read-only`.

import type { Diagnostic } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import { shortName, type TableName } from "../base/table-name.js";
import type { OpaqueStatement, ScriptEffects } from "../googlesql/statements/script-effects.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";

/** A statement that could change something outside its environment's own tables. */
export interface OutOfScopeWrite {
  readonly node: Statement;
  /** A clause, with no capital and no full stop. */
  readonly reason: string;
  /** The statements after it can't be trusted either. */
  readonly taintsScript?: boolean;
}

export type IsOwn = (name: TableName) => boolean;

/** What may be written to. warehouse/fence.ts holds a warehouse to it. */
export interface WriteScope {
  isOwn(name: TableName): boolean;
  writesOutside(effects: ScriptEffects): OutOfScopeWrite[];
  /** `reason` is a clause. `statement` is the one that is refused, if it is the user's. */
  refusal(reason: string, place?: Place, statement?: Statement): Diagnostic;
}

export function outOfScopeWrites({ changes, opaque }: ScriptEffects, isOwn: IsOwn): OutOfScopeWrite[] {
  const outside = changes.flatMap(({ statement: node, verb, object, table }): OutOfScopeWrite[] => {
    if (object === "SCHEMA") return [{ node, reason: `it would ${verb === "create" ? "create" : "change"} a dataset` }];
    return isOwn(table) ? [] : [{ node, reason: `it would change ${shortName(table)}` }];
  });
  return [...outside, ...opaque.flatMap(unlessHarmless)].sort((a, b) => a.node.range.start - b.node.range.start);
}

function unlessHarmless(node: OpaqueStatement): OutOfScopeWrite[] {
  switch (node.kind) {
    case "set":
      return node.names.some(({ name }) => /^@@dataset_/i.test(name))
        ? [{ node, reason: "it changes the dataset that names stand for", taintsScript: true }]
        : [];
    case "service":
      return [{ node, reason: `${node.construct} reaches beyond a table's rows` }];
    case "execute":
      return [{ node, reason: "what EXECUTE IMMEDIATE writes is known only when it runs" }];
    case "call":
      return [{ node, reason: "what a procedure writes is known only when it runs" }];
  }
}
