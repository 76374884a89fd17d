import { UserError } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import { placeInSql, type Sql } from "../base/sql.js";
import { shortName, type TableName } from "../base/table-name.js";
import { outOfScopeWrites, type IsOwn, type WriteScope } from "../environment/write-scope.js";
import { effectsOf } from "../googlesql/statements/script-effects.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";
import type { Session, Warehouse } from "./warehouse.js";

/** The warehouse for a review, which may write only to the tables that `isOwn` allows. */
export function fenced(warehouse: Warehouse, isOwn: IsOwn): Warehouse {
  return confined(warehouse, {
    isOwn,
    writesOutside: (effects) => outOfScopeWrites(effects, isOwn),
    refusal: (reason, place) => ({
      code: "outside-review",
      severity: "error",
      message: `A review does not run this, as ${reason}.`,
      place,
    }),
  });
}

/** The warehouse, refusing to send anything that would write outside the scope. It works on either engine. */
export function confined(warehouse: Warehouse, scope: WriteScope): Warehouse {
  const refuse = (reason: string, place?: Place, statement?: Statement): never => {
    throw new UserError([scope.refusal(reason, place, statement)]);
  };
  const own = (name: TableName): TableName => (scope.isOwn(name) ? name : refuse(`it would change ${shortName(name)}`));
  const harmless = (sql: Sql): Sql => {
    const effects = effectsOf(sql);
    if (effects.syntaxErrors.length > 0) throw new UserError(effects.syntaxErrors);
    const [first] = scope.writesOutside(effects);
    return first ? refuse(first.reason, placeInSql(sql, first.node.range), first.node) : sql;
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
    executeInto: async (script, sink) => warehouse.executeInto(harmless(script), sink),
    sessionFor: (action) => fence(warehouse.sessionFor(action)),
    rename: async (table, name, provenance) => warehouse.rename(own(table), own({ ...table, name }).name, provenance),
    publishRoutine: async (name, ...rest) => warehouse.publishRoutine(own(name), ...rest),
    draft: async (table, purpose) => fence(await warehouse.draft(own(table), purpose)),
    lastPublishing: async (table) => warehouse.lastPublishing(own(table)),
    appendToLog: async (log, row) => warehouse.appendToLog({ ...log, table: own(log.table) }, row),
  });
}

/** `original` with some methods replaced. The others still work on the original, and never meet the replacements. */
export function overriding<T extends object>(original: T, replacements: Partial<T>): T {
  return new Proxy(original, {
    get(target, key): unknown {
      const member: unknown = Reflect.get(Object.hasOwn(replacements, key) ? replacements : target, key);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
