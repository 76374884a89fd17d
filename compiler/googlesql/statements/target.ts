import type { Range } from "../../base/source.js";
import type { TableName } from "../../base/table-name.js";
import { INT64 } from "../../base/types.js";
import { literal, reference } from "../analysis/build.js";
import { callBuiltIn, callWith } from "../analysis/built-in.js";
import type { CatalogColumn, CatalogTable } from "../analysis/catalog.js";
import { keyword } from "../analysis/constructors.js";
import { expand, parseAt } from "../analysis/expansion.js";
import { aliased, named, type Names } from "../analysis/names.js";
import type { Scope } from "../analysis/scope.js";
import { readPath, scanTable } from "../analysis/tables.js";
import { parseExpression } from "../syntax/index.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { TableScan } from "../typed/relation.js";
import { enforce, unless } from "./column-rules.js";
import type { Context } from "./context.js";
import type { ColumnRules } from "./definitions.js";
import { displayName, partsOf } from "./names.js";

export interface TargetColumn extends CatalogColumn {
  readonly rules?: ColumnRules;
}

/** The table that a statement writes to. */
export interface Target {
  readonly table: TableName;
  readonly columns: readonly TargetColumn[];
  /** It may have other columns, which nobody described. */
  readonly isOpen: boolean;
  readonly found: CatalogTable;
}

/** The stored rows, as UPDATE, DELETE and MERGE read them. */
export interface StoredRows {
  readonly scan: TableScan;
  readonly names: Names;
  readonly rowNumber: Expression;
}

/** Undefined, after a report, if the path names no stored table. */
export function resolveTable(path: syntax.Path, { scope, catalog }: Context): Target | undefined {
  const found = catalog.table(partsOf(path));
  if (found?.kind === "view" || found?.kind === "wildcard") {
    scope.error(
      "invalid-query",
      `This statement needs a table, but ${partsOf(path).join(".")} is a ${found.kind}.`,
      path,
    );
    return undefined;
  }
  if (found?.kind !== "table") {
    readPath(path, scope);
    return undefined;
  }
  const { table } = found;
  scope.analysis.listener?.name?.(path.range, { kind: "table", table });
  const rules = catalog.objects.shape?.(table)?.details?.columns;
  const columns = (found.columns ?? []).map((column, index) => ({ ...column, rules: rules?.[index] }));
  return { table, columns, isOpen: !found.columns || found.incomplete === true, found };
}

/** The same, for a table that is to be changed. */
export function resolveTarget(path: syntax.Path, context: Context): Target | undefined {
  const target = resolveTable(path, context);
  if (target) checkChangeable(target.table, path, context);
  return target;
}

export function checkChangeable(table: TableName, path: syntax.Path, { scope, catalog }: Context): void {
  if (!catalog.objects.shape?.(table)?.details?.snapshot) return;
  const hint = "Restore it first, with CREATE TABLE ... CLONE.";
  scope.error("invalid-query", `${displayName(table)} is a snapshot, so it cannot be changed.`, path, hint);
}

export function readStoredRows(target: Target, node: syntax.DataChange, scope: Scope): StoredRows {
  const { range } = node.target;
  const { relation, names } = scanTable(target.found, range, scope);
  const rowNumber = scope.analysis.column("$row", INT64);
  return {
    scan: { kind: "table", table: target.table, columns: [...relation.columns, rowNumber], range },
    names: aliased(names, node.alias ?? node.target.parts.at(-1)),
    rowNumber: reference(rowNumber, range),
  };
}

export function findColumn(
  target: Omit<Target, "found">,
  identifier: syntax.Identifier,
  scope: Scope,
): TargetColumn | undefined {
  scope.analysis.listener?.targetColumn?.(identifier, target.columns);
  const [column] = named(target.columns, identifier.name);
  if (column || target.isOpen || identifier.name === "") return column;
  const hint = scope.suggest(
    identifier.name,
    target.columns.map(({ name }) => name),
  );
  scope.error(
    "unknown-column",
    `There is no column ${identifier.name} in ${displayName(target.table)}.`,
    identifier,
    hint,
  );
  return undefined;
}

/** What the column gets when a statement gives it nothing, or DEFAULT. */
export function defaultOf({ name, type, rules }: TargetColumn, range: Range, scope: Scope): Expression {
  const text = rules?.default;
  if (text === undefined) return literal(null, type, range);
  return expand(`the default of ${name}`, scope, (isolated) =>
    isolated.coerce(isolated.expression(parseAt(text, parseExpression, range).tree), type, "The value"),
  );
}

/** The value that `node` gives a column or a field. An unknown one takes anything. */
export function valueFor(column: TargetColumn | undefined, node: syntax.Expression, scope: Scope): Expression {
  if (node.kind === "default") return column ? defaultOf(column, node.range, scope) : literal(null, INT64, node.range);
  const value = scope.expression(node);
  return column ? scope.coerce(value, column.type, `The value for ${column.name}`) : value;
}

export function storedAs(column: TargetColumn, value: Expression, scope: Scope): Expression {
  const { name, rules } = column;
  if (!rules?.startOf) return enforce(value, name, rules, scope);
  const { range } = value;
  const start = callWith({ name: "TIMESTAMP_TRUNC", args: [{ value }, keyword(rules.startOf, range)], range }, scope);
  const message = `A value of ${name} must be the start of a partition, which is one ${rules.startOf} in UTC`;
  return unless(callBuiltIn("$not_equal", [value, start], range, scope), value, message);
}
