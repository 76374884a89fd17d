import type { Range } from "../../base/source.js";
import { formatType, sameType, type SqlType } from "../../base/types.js";
import { literal, reference, unresolved } from "../analysis/build.js";
import type { CatalogTable } from "../analysis/catalog.js";
import { coercionCost } from "../analysis/coercion.js";
import { named } from "../analysis/names.js";
import { project } from "../analysis/output.js";
import type { Scope } from "../analysis/scope.js";
import { readPath, scanTable } from "../analysis/tables.js";
import { resolveType } from "../analysis/type-names.js";
import { zip } from "../analysis/type-rules.js";
import type * as syntax from "../syntax/tree/index.js";
import { isCollated } from "../typed/collation.js";
import type { Relation } from "../typed/relation.js";
import { collationOption, declaredCollation } from "./collation.js";
import { declaredType, typeRules } from "./column-rules.js";
import { checkColumnNames, checkDefault, defineColumn } from "./columns.js";
import { datasetName, readOptions, stringOption, textOf, type Context } from "./context.js";
import { withoutRules } from "./create-table.js";
import type { ColumnRules, Options, TableDetails, TableShape } from "./definitions.js";
import { NO_EFFECT, type Effect } from "./effect.js";
import { withKey, withoutKey } from "./keys.js";
import { displayName, partsOf } from "./names.js";
import { checkChangeable, findColumn, type Target, type TargetColumn } from "./target.js";

type ColumnAction = syntax.AlterAction & { kind: "column" };

interface AlteredColumn extends TargetColumn {
  /** The position that it had; none if it is new. */
  readonly origin?: number;
}

/** A table as the actions so far have left it. */
interface Altered extends Pick<Target, "table" | "isOpen"> {
  columns: AlteredColumn[];
  details: TableDetails;
  description?: string;
  newName?: string;
  reshaped: boolean;
}

/** Whether every value that fits the old parameters fits the new ones unchanged. */
function keepsValues(old: ColumnRules = {}, wanted: ColumnRules = {}): boolean {
  if (wanted.fields) return wanted.fields.every((field, index) => keepsValues(old.fields?.[index], field));
  if (!wanted.parameters) return true;
  const [size = 0, scale = 0] = wanted.parameters;
  const [oldSize = Infinity, oldScale = 0] = old.parameters ?? [];
  return scale >= oldScale && size - scale >= oldSize - oldScale;
}

function sameFieldNames(old: SqlType, wanted: SqlType): boolean {
  if (old.kind !== "STRUCT" || wanted.kind !== "STRUCT") return true;
  return zip(old.fields, wanted.fields).every(([a, b]) => a.name === b.name && sameFieldNames(a.type, b.type));
}

function retype(column: TargetColumn, node: syntax.TypeNode, scope: Scope): TargetColumn {
  const type = resolveType(node, scope, { parameters: true });
  const { parameters, fields } = typeRules(node, type, scope);
  const rules = { ...column.rules, parameters, fields };
  const change = `${column.name} from ${declaredType(column.type, column.rules)} to ${declaredType(type, rules)}`;
  if (coercionCost(unresolved(node.range, [], column.type), type) === undefined) {
    scope.error(
      "type-mismatch",
      `ALTER cannot change ${change}.`,
      node,
      `Rebuild the table, with a CAST to ${formatType(type)}.`,
    );
  } else if (!keepsValues(column.rules, rules) || !sameFieldNames(column.type, type)) {
    scope.refuse(`Changing ${change}`, node);
  }
  if (isCollated(declaredCollation(node, false, scope)) && !column.collation) {
    scope.error("type-mismatch", `ALTER cannot give ${column.name} a collation.`, node);
  }
  return { ...column, type, rules };
}

/** The column after the change; undefined if it is dropped. */
function changed(column: TargetColumn, { change }: ColumnAction, scope: Scope): TargetColumn | undefined {
  const withRules = (rules: ColumnRules): TargetColumn => ({ ...column, rules: { ...column.rules, ...rules } });
  switch (change.kind) {
    case "setOptions":
      return withRules({ options: { ...column.rules?.options, ...readOptions(change.options, scope) } });
    case "setDefault":
      if (change.value) checkDefault(change.value, column, scope);
      return withRules({ default: change.value && textOf(change.value, scope) });
    case "dropNotNull":
      return withRules({ required: undefined });
    case "setType":
      return retype(column, change.type, scope);
    case "rename":
      return { ...column, name: change.to.name };
    case "drop":
      return undefined;
  }
}

function changeColumn(altered: Altered, action: ColumnAction, scope: Scope): void {
  const mayBeMissing = altered.isOpen || action.ifExists;
  const column = findColumn({ ...altered, isOpen: mayBeMissing }, action.name, scope);
  if (!column) return;
  const { name } = column;
  const next = changed(column, action, scope);
  altered.columns = altered.columns.flatMap((other) => (other === column ? (next ?? []) : other));
  const reshapes = next?.name !== name || !sameType(next.type, column.type);
  altered.reshaped ||= reshapes;

  const { partition, clusterBy = [] } = altered.details;
  if (reshapes && (partition?.column === name || clusterBy.includes(name))) {
    scope.error("invalid-query", `${name} cannot be changed, as the table is partitioned or clustered by it.`, action);
  }
  if (altered.columns.length === 0 && !altered.isOpen)
    scope.error("invalid-query", "A table must keep a column.", action);
}

function addColumn(altered: Altered, action: syntax.AlterAction & { kind: "addColumn" }, scope: Scope): void {
  const node = action.column;
  if (action.ifNotExists && named(altered.columns, node.name.name).length > 0) return;
  if (node.notNull) scope.error("invalid-query", "A column that is added cannot be NOT NULL.", node);
  if (node.default) {
    const hint = "Add the column first, then use ALTER COLUMN ... SET DEFAULT.";
    scope.error("invalid-query", "A column that is added cannot have a default.", node.default, hint);
  }
  altered.columns = [...altered.columns, defineColumn(node, altered.details.options, scope)];
  altered.reshaped = true;
}

function reshapedRows(found: CatalogTable, columns: readonly AlteredColumn[], range: Range, scope: Scope): Relation {
  const { relation } = scanTable(found, range, scope);
  const entries = columns.map(({ name, type, origin = -1 }) => {
    const old = relation.columns[origin];
    return { name, value: old ? scope.convert(reference(old, range), type) : literal(null, type, range) };
  });
  return project(relation, entries, scope);
}

function apply(altered: Altered, action: syntax.AlterAction, context: Context): void {
  const { scope } = context;
  if (action.kind === "other") {
    const { keys: old = [] } = altered.details;
    const kept = action.dropsKey ? withoutKey(old, action.dropsKey.name) : old;
    altered.details = { ...altered.details, keys: action.addsKey ? withKey(kept, action.addsKey, context) : kept };
  }
  if (action.kind === "addColumn") addColumn(altered, action, scope);
  if (action.kind === "column") changeColumn(altered, action, scope);
  if (action.kind === "rename") altered.newName = partsOf(action.to).at(-1);
  if (action.kind === "setOptions")
    altered.description = stringOption(action.options, "description") ?? altered.description;
  altered.details = { ...altered.details, options: { ...altered.details.options, ...optionsSetBy(action, scope) } };
}

function optionsSetBy(action: syntax.AlterAction, scope: Scope): Options {
  if (action.kind === "setCollation") return collationOption(action.collation, action, scope);
  return action.kind === "setOptions" ? readOptions(action.options, scope) : {};
}

function alterTable(node: syntax.Alter, context: Context): Effect {
  const { scope, catalog } = context;
  const found = catalog.table(partsOf(node.name));
  if (found?.kind !== "table" && found?.kind !== "view") {
    if (!node.ifExists) readPath(node.name, scope);
    return NO_EFFECT;
  }
  const { table } = found;
  const known = found.kind === "table" ? found.columns : undefined;
  const old: TableShape = catalog.objects.shape?.(table) ?? { kind: found.kind, columns: known ?? [] };
  const { description, details = {} } = old;
  const columns = old.columns.map((column, index) => ({ ...column, rules: details.columns?.[index], origin: index }));
  const isOpen = found.kind === "table" && (!known || found.incomplete === true);
  const altered: Altered = { table, isOpen, columns, details, description, reshaped: false };
  for (const action of node.actions) apply(altered, action, context);

  const { reshaped, newName } = altered;
  if (old.kind === "view" && (reshaped || (node.object === "TABLE" && !newName))) {
    scope.error("invalid-query", `${displayName(table)} is a view, so it cannot be altered as a table.`, node.name);
  }
  const own = altered.columns.filter(({ rules }) => !rules?.startOf);
  if (reshaped) checkColumnNames({ kind: "table", columns: own }, () => node, scope);
  if (reshaped) checkChangeable(table, node.name, context);
  const shape: TableShape = {
    ...old,
    columns: withoutRules(altered.columns),
    description: altered.description,
    details: { ...altered.details, columns: altered.columns.map(({ rules }) => rules ?? {}) },
  };
  const query =
    reshaped && found.kind === "table" ? reshapedRows(found, altered.columns, node.range, scope) : undefined;
  return {
    kind: "alterTable",
    table,
    shape,
    query,
    newName: newName === undefined ? undefined : { ...table, name: newName },
  };
}

function alterDataset(node: syntax.Alter, context: Context): Effect {
  const options = Object.fromEntries(
    node.actions.flatMap((action) => Object.entries(optionsSetBy(action, context.scope))),
  );
  const name = datasetName(node.name, context);
  return { kind: "alterDataset", name, ifExists: node.ifExists, options };
}

export function analyseAlter(node: syntax.Alter, context: Context): Effect {
  const [first] = node.actions;
  const isIdle = (action: syntax.AlterAction): boolean =>
    action.kind === "other" && !action.addsKey && !action.dropsKey;
  if (first?.kind === "other" && node.actions.every(isIdle)) {
    return { kind: "notApplied", construct: `ALTER ${node.object} ${first.construct}` };
  }
  if (node.object === "SCHEMA") return alterDataset(node, context);
  if (node.object === "TABLE" || node.object.endsWith("VIEW")) return alterTable(node, context);
  return { kind: "notApplied", construct: `ALTER ${node.object}` };
}
