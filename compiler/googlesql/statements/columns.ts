import { arrayOf, structOf, type Field, type SqlType } from "../../base/types.js";
import { firstRepeated } from "../analysis/names.js";
import type { Scope } from "../analysis/scope.js";
import { resolveType } from "../analysis/type-names.js";
import { checkStoredColumns } from "../restrictions/index.js";
import type * as syntax from "../syntax/tree/index.js";
import { collatesByDefault, declaredCollation, ifCollated } from "./collation.js";
import { fieldRules } from "./column-rules.js";
import type { Options } from "./definitions.js";
import type { TargetColumn } from "./target.js";

const RESERVED_PREFIX =
  /^(?:_PARTITION|_TABLE_|_FILE_|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER|_CHANGE_(?:SEQUENCE_NUMBER|TYPE|TIMESTAMP))/i;

/** A table has no anonymous fields: BigQuery names them by position. */
export function storedType(type: SqlType): SqlType {
  if (type.kind === "ARRAY") return arrayOf(storedType(type.element));
  if (type.kind !== "STRUCT") return type;
  return structOf(
    type.fields.map((field, index) => ({ name: field.name || `_field_${index + 1}`, type: storedType(field.type) })),
  );
}

export function checkDefault(node: syntax.Expression, { name, type }: Field, scope: Scope): void {
  scope.coerce(scope.with({ clause: { name: "a default" } }).expression(node), type, `The default of ${name}`);
}

export function defineColumn(node: syntax.ColumnDefinition, table: Options | undefined, scope: Scope): TargetColumn {
  const column = { name: node.name.name, type: storedType(resolveType(node.type, scope, { parameters: true })) };
  if (node.default) checkDefault(node.default, column, scope);
  const collation = declaredCollation(node.type, collatesByDefault(table), scope);
  return { ...column, ...ifCollated(collation), rules: fieldRules(node, column.type, scope) };
}

/** Reports names that a table or a view can't have. `placeOf` says where the column at an index comes from. */
export function checkColumnNames(
  { kind, columns }: { readonly kind: "table" | "view"; readonly columns: readonly Field[] },
  placeOf: (index: number) => syntax.Node,
  scope: Scope,
): void {
  checkStoredColumns(columns, placeOf, scope);
  const repeated = firstRepeated(columns);
  columns.forEach((column, index) => {
    const reject = (message: string): unknown =>
      scope.error("invalid-query", message, placeOf(index), "Give it another name, with AS in a query.");
    if (column.name === "") reject(`The columns of a ${kind} must have names, but column ${index + 1} has none.`);
    else if (column === repeated) reject(`The ${kind} would have two columns called ${column.name}.`);
    else if (kind === "table" && RESERVED_PREFIX.test(column.name))
      reject(`BigQuery keeps names like ${column.name} for itself.`);
  });
}
