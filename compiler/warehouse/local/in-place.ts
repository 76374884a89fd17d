import type { Sql } from "../../base/sql.js";
import { fullName, type TableName } from "../../base/table-name.js";
import { effectsOf } from "../../googlesql/statements/script-effects.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";

/**
 * Whether one transaction can hold all that a script does until its table is published or discarded. It can't if the
 * script changes anything else, which must last either way, or handles errors or transactions itself.
 */
export function changesOnly(script: Sql, table: TableName): boolean {
  const { statements, changes, opaque } = effectsOf(script);
  return (
    statements.every(fitsInTransaction) &&
    opaque.every(({ kind }) => kind === "service") &&
    changes.every((change) => change.verb === "write" && fullName(change.table) === fullName(table))
  );
}

function fitsInTransaction(statement: Statement): boolean {
  switch (statement.kind) {
    case "query":
    case "declare":
    case "set":
    case "assert":
    case "raise":
    case "conditional":
    case "insert":
    case "update":
    case "delete":
    case "merge":
    case "truncate":
    case "drop":
      return true;
    case "service":
      return !statement.construct.endsWith("SNAPSHOT TABLE");
    case "createTable":
    case "createFunction":
      return statement.temporary;
    case "block":
      return !statement.handler;
    default:
      return false;
  }
}
