import { UserError } from "../../../base/diagnostic.js";
import type { Place } from "../../../base/source.js";
import { placeInSql, type Sql } from "../../../base/sql.js";
import { shortName, type TableName } from "../../../base/table-name.js";
import { effectsOf, type OpaqueStatement, type ScriptEffects } from "../../../googlesql/statements/script-effects.js";
import type { Node } from "../../../googlesql/syntax/tree/index.js";
import type { Session, Warehouse } from "../../../warehouse/warehouse.js";
import { overriding } from "./overriding.js";

/** A statement that could change something outside the review's own dataset. */
export interface Trespass {
  readonly node: Node;
  /** A clause, with no capital and no full stop. */
  readonly reason: string;
  /** The statements after it can't be trusted either. */
  readonly taintsScript?: boolean;
}

type IsOwn = (name: TableName) => boolean;

export function trespassesIn({ changes, opaque }: ScriptEffects, isOwn: IsOwn): Trespass[] {
  const outside = changes.flatMap(({ statement: node, verb, object, table }): Trespass[] => {
    if (object === "SCHEMA") return [{ node, reason: `it would ${verb === "create" ? "create" : "change"} a dataset` }];
    return isOwn(table) ? [] : [{ node, reason: `it would change ${shortName(table)}` }];
  });
  return [...outside, ...opaque.flatMap(unlessHarmless)].sort((a, b) => a.node.range.start - b.node.range.start);
}

function unlessHarmless(node: OpaqueStatement): Trespass[] {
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

/** The last line of defence: whatever asks, nothing is sent that would write outside what `isOwn` allows. */
export function fenced(warehouse: Warehouse, isOwn: IsOwn): Warehouse {
  const refuse = (reason: string, place?: Place): never => {
    throw new UserError({ code: "outside-review", message: `A review does not run this, as ${reason}.`, place });
  };
  const own = (name: TableName): TableName => (isOwn(name) ? name : refuse(`it would change ${shortName(name)}`));
  const harmless = (sql: Sql): Sql => {
    const effects = effectsOf(sql);
    if (effects.syntaxErrors.length > 0) throw new UserError(effects.syntaxErrors);
    const [first] = trespassesIn(effects, isOwn);
    return first ? refuse(first.reason, placeInSql(sql, first.node.range)) : sql;
  };
  const fence = <T extends Session>(session: T, more: Partial<T> = {}): T => {
    const checked: Session = {
      execute: async (script) => session.execute(harmless(script)),
      assert: async (name, query, options) => session.assert(own(name), harmless(query), options),
      digests: {
        ofGroups: (select, key) => session.digests.ofGroups((list) => harmless(select(list)), key),
        ofColumns: (select, lists) => session.digests.ofColumns((list) => harmless(select(list)), lists),
      },
    };
    return overriding(session, { ...checked, ...more });
  };
  return fence(warehouse, {
    sessionFor: (action) => fence(warehouse.sessionFor(action)),
    publishRoutine: async (name, ...rest) => warehouse.publishRoutine(own(name), ...rest),
    draft: async (table, purpose) => fence(await warehouse.draft(own(table), purpose)),
  });
}
