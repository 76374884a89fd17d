import type { Range } from "../../base/source.js";
import { formatType, STRING } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import { callBuiltIn } from "./built-in.js";
import { literal, struct, unresolved } from "./build.js";
import { fixed } from "./coercion.js";
import { fold, named, visible, type Entry, type Names, type RangeVariable, type Undescribed } from "./names.js";
import { isPseudoColumn } from "./pseudo-columns.js";
import type { Scope } from "./scope.js";

/** Functions that need no brackets. */
const BARE_FUNCTIONS = new Set(["CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME", "CURRENT_TIMESTAMP"]);

export type Found =
  | { readonly kind: "entries"; readonly entries: readonly Entry[]; readonly isOwnAlias?: boolean }
  | { readonly kind: "variable"; readonly variable: RangeVariable }
  | { readonly kind: "assumed"; readonly undescribed: Undescribed };

/** What a bare name means: in the nearest scope that has it, an alias, or else a range variable, or else a column. */
export function find(name: string, scope: Scope): Found | undefined {
  let undescribed: Undescribed | undefined;
  for (let level: Scope | undefined = scope; level; level = level.layer.outer) {
    const { aliases, names } = level.layer;
    const aliased = aliases ? named(aliases, name) : [];
    const [variable] = named(names.variables, name);
    const entries = aliased.length > 0 || variable ? aliased : named(names.entries, name);
    // A nearer table that nobody described may have a column of this name, which would hide the one found here.
    if (entries.length > 0 && undescribed) return { kind: "assumed", undescribed: { tables: [] } };
    if (entries.length > 0) return { kind: "entries", entries, isOwnAlias: level === scope };
    if (variable) return { kind: "variable", variable };
    undescribed ??= names.undescribed;
  }
  return undescribed && { kind: "assumed", undescribed };
}

/** Changes a value before one of its fields is read. */
type Opener = (operand: Expression) => Expression;

export function resolveName({ parts }: syntax.Name, scope: Scope, open?: Opener): Expression {
  const [first, second] = parts;
  if (!first) throw new Error("A name has no parts");
  if (first.name === "") return unresolved(first.range);

  const found = find(first.name, scope);
  if (found?.kind === "variable") {
    const { variable } = found;
    scope.analysis.listener?.name?.(first.range, { kind: "rangeVariable", variable });
    if (!second || variable.names.value) {
      return accessFields(rowOf(variable.names, first.range), parts.slice(1), scope, open);
    }
    const range = { start: first.range.start, end: second.range.end };
    return accessFields({ ...columnOf(variable, second, scope), range }, parts.slice(2), scope, open);
  }
  const value = found?.kind === "entries" ? choose(found, first, scope) : resolveOutsideTables(first, found, scope);
  return accessFields(value, parts.slice(1), scope, open);
}

function resolveOutsideTables(identifier: syntax.Identifier, found: Found | undefined, scope: Scope): Expression {
  const { name, range } = identifier;
  if (BARE_FUNCTIONS.has(name.toUpperCase())) return callBuiltIn(name.toUpperCase(), [], range, scope);
  const type = scope.analysis.catalog.variable?.(fold(name));
  if (found?.kind === "assumed") scope.analysis.listener?.assumed?.(identifier, found.undescribed);
  if (found?.kind === "assumed") return type ? unresolved(range) : assume(identifier, found.undescribed);
  if (type) return { kind: "variable", name: fold(name), type, range };
  if (isPseudoColumn(name)) {
    const advice = `Only some tables on BigQuery have it. In a fixture, add a column ${name.toUpperCase()}.`;
    return scope.error("unknown-column", `Unrecognized name: ${name}.`, identifier, advice);
  }
  const isTable = scope.layer.names.variables.some((variable) => fold(variable.name).endsWith(`.${fold(name)}`));
  const hint = isTable
    ? `A table named in backticks, as by ref(), needs an alias: add AS ${name}.`
    : scope.suggest(name, namesIn(scope));
  return scope.error("unknown-column", `Unrecognized name: ${name}.`, identifier, hint);
}

function* namesIn(scope: Scope): Iterable<string> {
  for (let level: Scope | undefined = scope; level; level = level.layer.outer) {
    const { aliases = [], names } = level.layer;
    for (const list of [aliases, names.entries, names.variables]) for (const { name } of list) yield name;
  }
}

export function assume({ name, range }: syntax.Identifier, { tables }: Undescribed): Expression {
  return { ...unresolved(range), assumed: { name, tables } };
}

function choose(
  found: Omit<Found & { kind: "entries" }, "kind">,
  identifier: syntax.Identifier,
  scope: Scope,
): Expression {
  const { name, range } = identifier;
  const [entry] = found.entries;
  if (!entry || found.entries.length > 1) {
    const hint = "Put its table's alias before it, or give the columns different names.";
    return scope.error("ambiguous-column", `Column name ${name} is ambiguous.`, identifier, hint);
  }
  const { clause } = scope.layer;
  if (found.isOwnAlias && entry.holds && !(entry.holds === "window" ? clause.windows : clause.aggregates)) {
    const held = entry.holds === "window" ? "a window function" : "an aggregate";
    const message = `${name} is the alias of ${held}, which is not allowed in ${clause.name}.`;
    return scope.error("invalid-query", message, identifier, "If a column is meant, put its table's alias before it.");
  }
  const { value } = entry;
  scope.analysis.listener?.name?.(range, { kind: "value", value, definition: value.range });
  // Anything else must stay the very same node, by which grouping knows it.
  return value.kind === "column" || value.kind === "field" || value.kind === "literal"
    ? { ...fixed(value), range }
    : value;
}

/** The one column of that name among `names`, which belong to `owner` ("t", "the left side of the join"). */
export function columnOf(
  owner: Pick<RangeVariable, "name" | "names">,
  column: syntax.Identifier,
  scope: Scope,
): Expression {
  if (column.name === "") return unresolved(column.range);
  const { entries, undescribed } = owner.names;
  const matches = named(entries, column.name);
  if (matches.length > 0) return choose({ entries: matches }, column, scope);
  if (undescribed) {
    scope.analysis.listener?.assumed?.(column, undescribed);
    return assume(column, undescribed);
  }
  const hint = scope.suggest(
    column.name,
    entries.map(({ name }) => name),
  );
  return scope.error("unknown-column", `There is no column ${column.name} in ${owner.name}.`, column, hint);
}

/** What a range variable means by itself. */
function rowOf(names: Names, range: Range): Expression {
  if (names.value) return { ...names.value, range };
  const fields = visible(names).map(({ name, value }) => ({ name, value: { ...value, range } }));
  return names.undescribed
    ? unresolved(
        range,
        fields.map(({ value }) => value),
      )
    : struct(fields, range);
}

export function accessFields(
  value: Expression,
  fields: readonly syntax.Identifier[],
  scope: Scope,
  open?: Opener,
): Expression {
  return fields.reduce((operand, field) => {
    const accessed = accessField(open?.(operand) ?? operand, field, scope);
    scope.analysis.listener?.name?.(field.range, { kind: "value", value: accessed });
    return accessed;
  }, value);
}

function accessField(operand: Expression, field: syntax.Identifier, scope: Scope): Expression {
  const { type } = operand;
  const range = { start: Math.min(operand.range.start, field.range.start), end: field.range.end };
  if (type.kind === "UNKNOWN" || field.name === "") return unresolved(range, [operand]);
  if (type.kind === "JSON") {
    return callBuiltIn("$json_member", [operand, literal(field.name, STRING, field.range)], range, scope);
  }
  if (type.kind !== "STRUCT") {
    const hint = type.kind === "ARRAY" ? "UNNEST the array, or pick one element with [OFFSET(0)]." : undefined;
    return scope.error("type-mismatch", `A value of type ${formatType(type)} has no field ${field.name}.`, field, hint);
  }
  const [match, another] = named(type.fields, field.name);
  if (another) return scope.error("ambiguous-column", `Field name ${field.name} is ambiguous.`, field);
  if (match) return { kind: "field", struct: operand, index: type.fields.indexOf(match), type: match.type, range };
  const hint = scope.suggest(
    field.name,
    type.fields.map(({ name }) => name),
  );
  return scope.error("unknown-column", `There is no field ${field.name} in ${formatType(type)}.`, field, hint);
}
