import { formatType } from "../../base/types.js";
import { implicitName } from "../syntax/nodes.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import { fieldsOf } from "./build.js";
import { fixed } from "./coercion.js";
import { find } from "./lookup.js";
import { firstRepeated, fold, FROM_ANYWHERE, named, visible, type Entry, type Undescribed } from "./names.js";
import type { Scope } from "./scope.js";

export interface Selected extends Entry {
  value: Expression;
  /** It calls a function such as RAND, so it must be evaluated just once a row. */
  readonly isRandom?: boolean;
}

export interface SelectList {
  readonly items: Selected[];
  /** The computed structs that `.*` takes apart. */
  readonly expanded: Expression[];
  undescribed?: Undescribed;
}

export function resolveSelectList(nodes: readonly syntax.SelectItem[], scope: Scope): SelectList {
  const list: SelectList = { items: [], expanded: [] };
  for (const node of nodes) {
    if (node.kind === "star") {
      expandStar(node, list, scope);
      continue;
    }
    const item = resolveItem(node.alias?.name ?? implicitName(node.value), node.value, scope);
    list.items.push(item);
    if (node.alias) scope.analysis.listener?.alias?.(node.alias, item.value);
  }
  return list;
}

export function resolveItem(name: string, node: syntax.Expression, scope: Scope): Selected {
  const { aggregates, windows } = scope.layer.clause;
  const { calls } = scope.analysis;
  const before = { aggregates: aggregates?.uses, windows: windows?.calls.length, random: calls.random };
  const value = scope.expression(node);
  const holds =
    windows?.calls.length !== before.windows
      ? "window"
      : aggregates?.uses !== before.aggregates
        ? "aggregate"
        : undefined;
  return { name, value, holds, isRandom: calls.random !== before.random };
}

function expandStar(node: syntax.StarItem, list: SelectList, scope: Scope): void {
  const { entries, undescribed } = starSource(node, list, scope);
  if (undescribed) list.undescribed = list.undescribed ? FROM_ANYWHERE : undescribed;
  else scope.analysis.listener?.star?.(node, entries, scope);

  const mentioned = [...node.except, ...node.replace.map(({ name }) => name)];
  const repeated = firstRepeated(mentioned);
  if (repeated) scope.error("invalid-query", `EXCEPT and REPLACE name ${repeated.name} more than once.`, repeated);
  for (const identifier of mentioned) {
    const { name, range } = identifier;
    for (const { value } of named(entries, name)) {
      scope.analysis.listener?.name?.(range, { kind: "value", value, definition: value.range });
    }
    if (undescribed || name === "" || named(entries, name).length > 0) continue;
    const hint = scope.suggest(
      name,
      entries.map((entry) => entry.name),
    );
    scope.error("unknown-column", `There is no column ${name} among those of this *.`, identifier, hint);
  }

  const replacements = new Map<string, Selected>();
  for (const { name, value } of node.replace) {
    if (named(entries, name.name).length > 1) {
      scope.error("ambiguous-column", `Column name ${name.name} is ambiguous.`, name);
    }
    replacements.set(fold(name.name), resolveItem(name.name, value, scope));
  }
  const kept = entries.filter(({ name }) => named(node.except, name).length === 0);
  if (kept.length === 0 && !undescribed) scope.error("invalid-query", "This * stands for no columns.", node);
  for (const entry of kept) {
    const replacement = replacements.get(fold(entry.name));
    list.items.push(replacement ?? { ...entry, value: { ...entry.value, range: node.range } });
  }
  if (undescribed) {
    list.items.push(...[...replacements.values()].filter(({ name }) => named(entries, name).length === 0));
  }
}

function starSource(
  { operand, range }: syntax.StarItem,
  list: SelectList,
  scope: Scope,
): { entries: readonly Entry[]; undescribed?: Undescribed } {
  const { names } = scope.layer;
  if (!operand) return { entries: visible(names), undescribed: names.undescribed };

  const found = operand.kind === "name" && operand.parts.length === 1 ? find(implicitName(operand), scope) : undefined;
  if (found?.kind === "variable" && !found.variable.names.value) {
    scope.analysis.listener?.name?.(operand.range, { kind: "rangeVariable", variable: found.variable });
    return { entries: visible(found.variable.names), undescribed: found.variable.names.undescribed };
  }
  const { value: given, holds } = resolveItem("", operand, scope);
  const value = fixed(given);
  if (value.type.kind === "STRUCT") {
    if (!isPath(value)) list.expanded.push(value);
    return { entries: fieldsOf(value).map((field) => ({ ...field, holds })) };
  }
  if (value.type.kind !== "UNKNOWN") {
    scope.error("type-mismatch", `.* needs a STRUCT, but has ${formatType(value.type)}.`, { range });
  }
  return { entries: [], undescribed: FROM_ANYWHERE };
}

/** A column, or a field of one. */
export function isPath(value: Expression): boolean {
  return value.kind === "field" ? isPath(value.struct) : value.kind === "column";
}

/** The items as later clauses may name them. A name given twice to the same value is not ambiguous. */
export function aliasesOf(items: readonly Selected[], scope: Scope): Selected[] {
  const { fingerprints } = scope.analysis;
  return items.filter((item) => {
    const [first = item] = named(items, item.name);
    return item.name !== "" && (first === item || fingerprints.of(first.value) !== fingerprints.of(item.value));
  });
}
