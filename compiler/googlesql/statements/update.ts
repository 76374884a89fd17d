import { BOOL, formatType } from "../../base/types.js";
import { fieldsOf, filter, literal, reference } from "../analysis/build.js";
import { fold, FROM_ANYWHERE, named, type Names, type Table } from "../analysis/names.js";
import { projectUnnamed } from "../analysis/output.js";
import type { Scope } from "../analysis/scope.js";
import { zip } from "../analysis/type-rules.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Join, Relation } from "../typed/relation.js";
import { isNull, unless } from "./column-rules.js";
import type { Context } from "./context.js";
import { NO_EFFECT, type Effect } from "./effect.js";
import {
  findColumn,
  readStoredRows,
  resolveTarget,
  storedAs,
  valueFor,
  type StoredRows,
  type Target,
  type TargetColumn,
} from "./target.js";

/** Each item under what its path starts with, with the rest of its path. */
function groupByFirst<Key>(
  items: readonly syntax.UpdateItem[],
  keyOf: (first: syntax.Identifier) => Key | undefined,
  scope: Scope,
): Map<Key, syntax.UpdateItem[]> {
  const groups = new Map<Key, syntax.UpdateItem[]>();
  for (const item of items) {
    const [first, ...path] = item.path;
    const key = first && keyOf(first);
    if (key === undefined) valueFor(undefined, item.value, scope);
    else groups.set(key, [...(groups.get(key) ?? []), { ...item, path }]);
  }
  return groups;
}

/** `old` with the items applied, whose paths start inside it. */
function assign(column: TargetColumn, old: Expression, items: readonly syntax.UpdateItem[], scope: Scope): Expression {
  const whole = items.find(({ path }) => path.length === 0);
  if (whole && items[1]) scope.error("invalid-query", `SET changes ${column.name} more than once.`, items[1]);
  if (whole) return valueFor(column, whole.value, scope);

  const { type } = column;
  const fields = fieldsOf(old);
  const fieldFor = (identifier: syntax.Identifier): (typeof fields)[number] | undefined => {
    const [field] = named(fields, identifier.name);
    if (field || type.kind === "UNKNOWN") return field;
    scope.error("unknown-column", `There is no field ${identifier.name} in ${formatType(type)}.`, identifier);
    return undefined;
  };
  const groups = groupByFirst(items, fieldFor, scope);
  const values = fields.map((field) => {
    const own = groups.get(field);
    const name = `${column.name}.${field.name}`;
    return own ? assign({ name, type: field.value.type }, field.value, own, scope) : field.value;
  });
  const rebuilt: Expression = { kind: "struct", items: values, type, range: old.range };
  return unless(isNull(old), rebuilt, `Cannot set a field of ${column.name}, which is NULL`);
}

/** A stored row after `SET items`. `scope` sees the names that their values may use. */
export function updatedRow(
  target: Target,
  stored: StoredRows,
  items: readonly syntax.UpdateItem[],
  scope: Scope,
): Expression[] {
  const alias = fold(stored.names.variables[0]?.name ?? "");
  const withoutAlias = items.map((item) => {
    const [first, ...rest] = item.path;
    return first && rest.length > 0 && fold(first.name) === alias ? { ...item, path: rest } : item;
  });
  const groups = groupByFirst(withoutAlias, (first) => findColumn(target, first, scope), scope);
  return zip(target.columns, stored.scan.columns).map(([column, scanned]) => {
    const old = reference(scanned, stored.scan.range);
    const own = groups.get(column);
    return own ? storedAs(column, assign(column, old, own, scope), scope) : old;
  });
}

export function namesOfBoth(stored: Names, source: Names, scope: Scope): Names {
  const repeated = source.variables.find(({ name }) => named(stored.variables, name).length > 0);
  if (repeated) {
    const message = `The table being changed and its source are both called ${repeated.name}.`;
    scope.error("invalid-query", message, repeated, "Give one an alias with AS.");
  }
  return {
    entries: [...stored.entries, ...source.entries],
    variables: [...stored.variables, ...source.variables],
    undescribed: stored.undescribed && source.undescribed ? FROM_ANYWHERE : (stored.undescribed ?? source.undescribed),
  };
}

export function joinOf(form: Join["form"], left: Relation, right: Relation, condition: Expression): Relation {
  const columns = [...left.columns, ...right.columns];
  return { kind: "join", form, left, right, condition, lateral: false, columns, range: condition.range };
}

/** The rows of a `ChangeEffect`. */
export function changeRows(input: Relation, values: readonly Expression[], scope: Scope): Relation {
  return projectUnnamed(input, values, scope);
}

function matchingRows(node: syntax.Update | syntax.Delete, stored: StoredRows, scope: Scope): Table {
  const source = node.kind === "update" && node.from ? scope.from(node.from) : undefined;
  const names = source ? namesOfBoth(stored.names, source.names, scope) : stored.names;
  const condition = scope.inner(names, "WHERE").condition(node.where);
  const relation = source ? joinOf("inner", stored.scan, source.relation, condition) : filter(stored.scan, condition);
  return { relation, names };
}

export function analyseUpdateOrDelete(node: syntax.Update | syntax.Delete, context: Context): Effect {
  const { scope } = context;
  const target = resolveTarget(node.target, context);
  if (!target) return NO_EFFECT;
  const stored = readStoredRows(target, node, scope);
  const { relation, names } = matchingRows(node, stored, scope);
  const updates = node.kind === "update";
  const row = updates ? updatedRow(target, stored, node.items, scope.inner(names, "SET")) : [];
  return {
    kind: "change",
    table: target.table,
    columns: updates ? target.columns : [],
    query: changeRows(relation, [stored.rowNumber, literal(updates, BOOL, node.range), ...row], scope),
    scan: stored.scan,
    matchesOnce: updates,
  };
}
