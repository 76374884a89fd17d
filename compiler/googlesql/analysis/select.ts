import { checkSelectWithoutFrom } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Computed, Expression, SortKey, WindowCall } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { rewriteKeys, rewriteValues, rewriteWindowCall } from "../typed/rewrite.js";
import { analytic, filter, sort, struct, unresolved } from "./build.js";
import { isLoose } from "./coercion.js";
import { distinct, Grouping } from "./grouping.js";
import { entriesOf, firstRepeated, NO_NAMES, tableOf, type Entry, type Table } from "./names.js";
import { project } from "./output.js";
import { Aggregates, type Scope, type Windows } from "./scope.js";
import { aliasesOf, resolveSelectList, type SelectList } from "./select-list.js";
import { resolveSortKeys } from "./sorting.js";
import { precompute, substitution, type Substitute } from "./substitution.js";

/** What follows FROM and WHERE, first as written in terms of their columns, and then of each later step's. */
interface Clauses {
  readonly items: readonly Entry[];
  readonly expanded: readonly Expression[];
  readonly having?: Expression;
  readonly windows: readonly Computed<WindowCall>[];
  readonly qualify?: Expression;
  readonly orderWindows: readonly Computed<WindowCall>[];
  readonly order: readonly SortKey[];
}

interface Progress {
  readonly relation: Relation;
  readonly clauses: Clauses;
}

interface Surroundings {
  readonly orderBy?: readonly syntax.OrderItem[];
  /** The rows that a pipe hands on, in place of FROM. */
  readonly piped?: Table;
}

export function resolveSelect(node: syntax.Select, outer: Scope, { orderBy = [], piped }: Surroundings): Table {
  if (node.privacy) outer.refuse(`SELECT WITH ${node.privacy.name.toUpperCase()}`, node.privacy);
  const source = piped ?? resolveSource(node, outer);
  const scope = outer.inner(source.names, "WHERE");
  const input = filter(source.relation, node.where && scope.condition(node.where));

  const aggregates = new Aggregates();
  const windows = windowsFor(node.windows, scope);
  const unknownCalls = outer.analysis.calls.unknown;
  const clause = piped ? { name: "a pipe's SELECT", windows } : { name: "SELECT", aggregates, windows };
  const list = resolveSelectList(node.items, scope.with({ clause }));
  const positions = { entries: list.items, isUncertain: list.undescribed !== undefined };
  const grouping = new Grouping(scope.with({ clause: { name: "GROUP BY" } }), positions);
  if (node.groupBy) {
    grouping.allowAliases();
    grouping.addAll(node.groupBy, input);
  }

  const hasLaterClauses = node.having ?? node.qualify ?? orderBy[0];
  const later = hasLaterClauses ? withAliases(list, scope) : scope;
  const having = node.having && later.with({ clause: { name: "HAVING", aggregates } }).condition(node.having);
  const isAggregated = node.groupBy !== undefined || aggregates.uses > 0;
  // A function that we don't know may be an aggregate.
  const mayBeAggregated = isAggregated || outer.analysis.calls.unknown > unknownCalls;
  if (node.having && !mayBeAggregated) {
    scope.error("invalid-query", "HAVING needs GROUP BY or an aggregate.", node.having);
  }

  const allowed = mayBeAggregated ? aggregates : undefined;
  const qualify =
    node.qualify && later.with({ clause: { name: "QUALIFY", aggregates: allowed, windows } }).condition(node.qualify);
  if (node.qualify && windows.calls.length === 0 && outer.analysis.calls.unknown === unknownCalls) {
    scope.error("invalid-query", "QUALIFY needs a window function, in itself or in the select list.", node.qualify);
  }
  const orderWindows: Windows = { calls: [], definitions: node.windows };
  const orderClause = { name: "ORDER BY", aggregates: allowed, windows: orderWindows };
  const order = resolveSortKeys(orderBy, later.with({ clause: orderClause }), positions);

  if (!node.from && !piped) {
    checkSelectWithoutFrom(node, { calls: aggregates.uses + windows.calls.length > 0, order: order.length > 0 }, scope);
  }

  const { items, expanded } = list;
  const clauses = { items, expanded, having, windows: windows.calls, qualify, orderWindows: orderWindows.calls, order };
  let progress: Progress = { relation: input, clauses };
  if (isAggregated) progress = advance(progress, grouping.finish(input, aggregates));
  progress = filterAndAnalyse(progress, list, scope);
  return finish(node, node.distinct ? makeDistinct(progress, scope) : progress, list, scope);
}

function withAliases({ items, undescribed }: SelectList, scope: Scope): Scope {
  const aliases = aliasesOf(items, scope);
  // Any name may be one of the columns that a `*` stood for, and so hide a known one.
  return undescribed
    ? scope.inner({ entries: aliases, variables: [], undescribed }, scope.layer.clause)
    : scope.with({ aliases });
}

export function windowsFor(definitions: readonly syntax.NamedWindow[], scope: Scope): Windows {
  const repeated = firstRepeated(definitions.map(({ name }) => name));
  if (repeated) scope.error("invalid-query", `There are two windows named ${repeated.name}.`, repeated);
  return { calls: [], definitions };
}

function resolveSource(node: syntax.Select, scope: Scope): Table {
  if (node.from) return scope.from(node.from);
  const needsRows = node.where ?? node.groupBy ?? node.having ?? node.qualify;
  if (needsRows) {
    scope.error("invalid-query", "A query without FROM can't have WHERE, GROUP BY, HAVING or QUALIFY.", needsRows);
  }
  return { relation: { kind: "singleRow", columns: [], range: node.range }, names: NO_NAMES };
}

/** Moves on to a relation, whose columns the remaining clauses must now read. */
function advance({ clauses }: Progress, [relation, substitute]: [Relation, Substitute]): Progress {
  const inCall = (call: WindowCall): WindowCall => rewriteWindowCall(call, substitute);
  return {
    relation,
    clauses: {
      items: clauses.items.map(({ name, value }) => ({ name, value: substitute(value) })),
      expanded: clauses.expanded.map(substitute),
      having: clauses.having && substitute(clauses.having),
      windows: rewriteValues(clauses.windows, inCall),
      qualify: clauses.qualify && substitute(clauses.qualify),
      orderWindows: rewriteValues(clauses.orderWindows, inCall),
      order: rewriteKeys(clauses.order, substitute),
    },
  };
}

/** Applies HAVING, the window functions and QUALIFY. A random item is computed before any of them can read it. */
function filterAndAnalyse(start: Progress, list: SelectList, scope: Scope): Progress {
  let progress = start;
  const share = (relation: Relation, values: readonly Expression[]): Relation => {
    if (values.length === 0) return relation;
    progress = advance(progress, precompute(relation, values, scope));
    return progress.relation;
  };
  const randomItems = (hasWindow: boolean): Expression[] =>
    progress.clauses.items
      .filter((_, index) => list.items[index]?.isRandom && (list.items[index].holds === "window") === hasWindow)
      .map(({ value }) => value);

  let relation = share(progress.relation, randomItems(false));
  relation = analytic(filter(relation, progress.clauses.having), progress.clauses.windows);
  relation = share(relation, randomItems(true));
  relation = share(filter(relation, progress.clauses.qualify), progress.clauses.expanded);
  const { items, orderWindows, order } = progress.clauses;
  return { relation, clauses: { items, expanded: [], windows: [], orderWindows, order } };
}

function makeDistinct({ relation: input, clauses }: Progress, scope: Scope): Progress {
  const relation = distinct(input, clauses.items, scope);
  const substitute = substitution(relation.keys, scope, {
    columns: input.columns,
    onRead(read) {
      const name = read.column.name || "this value";
      scope.error(
        "ungrouped-column",
        `After SELECT DISTINCT, ORDER BY can only use what is selected, and ${name} is not.`,
        read,
      );
    },
  });
  const progress = advance({ relation, clauses: { ...clauses, items: [] } }, [relation, substitute]);
  return { relation, clauses: { ...progress.clauses, items: entriesOf(relation.columns, relation.range) } };
}

function sortRows(progress: Progress, scope: Scope): Progress {
  const { relation, clauses } = progress;
  if (clauses.order.length === 0) return progress;
  // Sorting by an item reads the item's own value, rather than computing it again.
  const { fingerprints } = scope.analysis;
  const sorted = new Set(clauses.order.map(({ value }) => fingerprints.of(value)));
  const shared = clauses.items
    .map(({ value }) => value)
    .filter((value) => value.kind !== "column" && value.kind !== "literal" && sorted.has(fingerprints.of(value)));
  const next = advance(progress, precompute(relation, shared, scope));
  const keys = next.clauses.order.filter(({ value }) => value.kind !== "literal");
  return { ...next, relation: sort(analytic(next.relation, next.clauses.orderWindows), keys) };
}

function finish(node: syntax.Select, progress: Progress, list: SelectList, scope: Scope): Table {
  const { relation: input, clauses } = sortRows(progress, scope);
  const { undescribed } = list;
  if (node.as === "value" && clauses.items.length > 1) {
    scope.error("invalid-query", "SELECT AS VALUE must have one column.", node);
  }

  let entries = clauses.items;
  if (node.as && (undescribed || (node.as === "value" && entries.length !== 1))) {
    entries = [
      {
        name: "",
        value: unresolved(
          node.range,
          entries.map(({ value }) => value),
        ),
      },
    ];
  } else if (node.as === "struct") {
    entries = [{ name: "", value: struct(entries, node.range) }];
  }
  const written = entries.map(({ value }, index) => {
    const original = node.as === "struct" ? undefined : list.items[index]?.value;
    return original && isLoose(original) ? original : { ...value, range: original?.range ?? value.range };
  });
  const relation = { ...project(input, entries, scope), range: node.range };
  return tableOf({ relation, isValue: node.as !== undefined, undescribed: node.as ? undefined : undescribed, written });
}
