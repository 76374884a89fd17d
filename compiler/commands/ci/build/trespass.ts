import { UserError } from "../../../base/diagnostic.js";
import type { Place } from "../../../base/source.js";
import { placeInSql, type Sql } from "../../../base/sql.js";
import { shortName, type TableName } from "../../../base/table-name.js";
import { isTemporary, partsOf, tableNameOf } from "../../../googlesql/statements/names.js";
import { parseScript } from "../../../googlesql/syntax/index.js";
import { nodesIn } from "../../../googlesql/syntax/table-mentions.js";
import type { Node, Path, Statement } from "../../../googlesql/syntax/tree/index.js";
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

export function trespassesIn(tree: Node | readonly Node[], isOwn: IsOwn): Trespass[] {
  return nodesIn(tree).flatMap((node): Trespass[] => {
    if (node.kind === "set" && "names" in node && node.names.some(({ name }) => /^@@dataset_/i.test(name))) {
      return [{ node, reason: "it changes the dataset that names stand for", taintsScript: true }];
    }
    const reason = reasonAgainst(node as Statement, isOwn);
    return reason ? [{ node, reason }] : [];
  });
}

// Parts of statements share some of these kinds, such as the `insert` of a MERGE or the call of a function.
function reasonAgainst(node: Statement, isOwn: IsOwn): string | undefined {
  const unlessOwn = (path: Path): string | undefined => {
    const name = tableNameOf(partsOf(path));
    return isTemporary(name) || isOwn(name) ? undefined : `it would change ${shortName(name)}`;
  };
  switch (node.kind) {
    case "insert":
    case "update":
    case "delete":
    case "merge":
    case "truncate":
      return "target" in node ? unlessOwn(node.target) : undefined;
    case "createTable":
    case "createView":
    case "createFunction":
    case "createProcedure":
      return unlessOwn(node.name);
    case "alter":
    case "drop":
      if (!("object" in node)) return undefined;
      return node.object === "SCHEMA" ? "it would change a dataset" : unlessOwn(node.name);
    case "createSchema":
      return "it would create a dataset";
    case "service":
      return `${node.construct} reaches beyond a table's rows`;
    case "execute":
      return "what EXECUTE IMMEDIATE writes is known only when it runs";
    case "call":
      return "name" in node && !("safe" in node) ? "what a procedure writes is known only when it runs" : undefined;
    default:
      return undefined;
  }
}

/** The last line of defence: whatever asks, nothing is sent that would write outside what `isOwn` allows. */
export function fenced(warehouse: Warehouse, isOwn: IsOwn): Warehouse {
  const refuse = (reason: string, place?: Place): never => {
    throw new UserError({ code: "outside-review", message: `A review does not run this, as ${reason}.`, place });
  };
  const own = (name: TableName): TableName => (isOwn(name) ? name : refuse(`it would change ${shortName(name)}`));
  const harmless = (sql: Sql): Sql => {
    const { tree, diagnostics } = parseScript(sql);
    if (diagnostics.length > 0) throw new UserError(diagnostics);
    const [first] = trespassesIn(tree, isOwn);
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
