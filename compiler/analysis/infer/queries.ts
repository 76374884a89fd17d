import { fold } from "../../googlesql/analysis/names.js";
import { implicitName } from "../../googlesql/syntax/nodes.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { inferWindow } from "./calls.js";
import { KEY_NAME, snakeCase } from "./column-names.js";
import { asCondition } from "./conditions.js";
import type { Test } from "./facts.js";
import { applyOperator, asTable, inferFrom, inferJoin, named, NO_FROM, without } from "./from.js";
import { findRange, within, type From, type Scope } from "./scope.js";
import { unite } from "./set-operations.js";
import {
  allTests,
  isColumn,
  isHidden,
  isOpening,
  mentionOf,
  partsIn,
  type Column,
  type Item,
  type Relation,
  type Term,
} from "./term.js";

/** BigQuery's limit. Stars over joins could otherwise double the columns at every step. */
const MOST_COLUMNS = 10_000;

export function inferQuery(node: syntax.Query, outer: Scope): Relation {
  let scope = node.with ? withQueries(node.with, outer) : outer;
  let rows = inferBody(node.body, scope, node.orderBy);
  for (const pipe of node.pipes) {
    if (pipe.kind === "with") scope = withQueries(pipe.with, scope);
    else rows = inferPipe(rows, pipe, scope);
  }
  return {
    items: rows.items.filter((item) => !isHidden(item)),
    tests: rows.tests,
    value: rows.value,
    rowsOf: node.limit || node.pipes.length > 0 ? undefined : rows.rowsOf,
    isFiltered: rows.isFiltered,
  };
}

function withQueries({ queries, recursive }: syntax.WithClause, outer: Scope): Scope {
  const namedQueries = new Map(outer.namedQueries);
  const scope = { ...outer, namedQueries };
  for (const { name, query } of queries) {
    const [start] = recursive && query.body.kind === "set" ? query.body.inputs : [];
    if (start) namedQueries.set(fold(name.name), inferQuery({ ...query, body: start, orderBy: [], pipes: [] }, scope));
    namedQueries.set(fold(name.name), asTable(inferQuery(query, scope), scope));
  }
  return scope;
}

function inferBody(node: syntax.QueryBody, scope: Scope, orderBy: readonly syntax.OrderItem[] = []): From {
  const sorted = (rows: From): From => {
    for (const { value } of orderBy) scope.walk.expression(value, within(scope, rows));
    return rows;
  };
  switch (node.kind) {
    case "select":
      return inferSelect(node, node.from ? inferFrom(node.from, scope, node.where) : NO_FROM, scope, orderBy);
    case "query":
      return sorted(named(inferQuery(node, scope), undefined));
    case "set":
      return sorted(
        named(
          unite(
            node.inputs.map((input) => inferBody(input, scope)),
            node.operator,
            scope.walk,
          ),
          undefined,
        ),
      );
    case "from":
      return sorted(inferFrom(node.from, scope));
    case "invalid":
      return named(scope.walk.tables.unknownRows(), undefined);
  }
}

/** Notes what a row needs to pass the conditions, on top of what it has passed before. */
export function filter(
  before: readonly Test[],
  conditions: readonly Term[],
  { walk, isAssertion }: Scope,
): readonly Test[] {
  const own = conditions.map((term) => asCondition(term, walk));
  if (isAssertion) {
    walk.facts.invariants.push(...own.flatMap(({ fails = [] }) => fails).filter(({ is }) => is !== "null"));
    return before;
  }
  const tests = allTests(...own.map(({ holds }) => holds), before);
  if (tests.length > 0) walk.facts.filters.push(tests);
  return tests;
}

function inferSelect(node: syntax.Select, from: From, outer: Scope, orderBy: readonly syntax.OrderItem[] = []): From {
  const { walk } = outer;
  const scope = within(outer, from);
  const { aggregateCount } = walk;
  const items = node.items.flatMap((item) => inferItem(item, scope)).slice(0, MOST_COLUMNS);
  const isRowForRow = walk.aggregateCount === aggregateCount && !node.groupBy && !node.qualify;
  const later = { ...scope, aliases: items.filter(isColumn) };
  const keys = groupingKeys(node.groupBy?.items ?? []).map(({ value }) => {
    const ordinal =
      value.kind === "literal" && value.type === "INT64" ? later.aliases[Number(value.value) - 1] : undefined;
    return { name: implicitName(value), term: ordinal?.term ?? walk.expression(value, later) };
  });
  for (const { window } of node.windows) inferWindow(window, scope);
  for (const { value } of orderBy) walk.expression(value, later);
  if (outer.isAssertion && node.having) markUnique(keys);
  const conditions = [
    ...(node.where ? [walk.expression(node.where, scope)] : []),
    ...[node.having, node.qualify].flatMap((condition) => (condition ? walk.expression(condition, later) : [])),
  ];
  const tests = filter(from.tests, conditions, outer);
  const groupSize = outer.isAssertion ? 0 : Math.max(0, ...conditions.map(({ leastCount }) => leastCount || 0));
  for (const slot of keys.flatMap(({ term }) => term.slots)) slot.groupSize = Math.max(slot.groupSize, groupSize);
  walk.facts.leastRows = Math.max(walk.facts.leastRows, groupSize);
  if (!node.as)
    return named(
      {
        items,
        tests,
        rowsOf: isRowForRow ? from.rowsOf : undefined,
        isFiltered: from.isFiltered || node.where !== undefined,
      },
      undefined,
    );
  const value =
    node.as === "struct" ? walk.terms.struct({ items, tests }) : (later.aliases[0]?.term ?? walk.terms.unknown());
  return named({ items: walk.terms.fieldsOf(value), tests, value }, undefined);
}

/** One part that differs in every row makes a whole key unique. */
export function markUnique(key: readonly Column[]): void {
  const parts = key.flatMap(({ name, term }) =>
    term.slots.length > 0
      ? { name, term }
      : (partsIn(term) ?? []).map((part) => ({ name: part.slots[0]?.name ?? "", term: part })),
  );
  const traced = parts.filter(({ term }) => term.slots.length > 0);
  const part = traced.find(({ name }) => KEY_NAME.test(snakeCase(name))) ?? traced[0];
  part?.term.slots.forEach((slot, position) =>
    Object.assign(slot, { isUnique: true, series: slot.series || position }),
  );
}

function groupingKeys(items: readonly syntax.GroupingItem[]): syntax.GroupingKey[] {
  return items.flatMap((item) => (item.kind === "key" ? item : groupingKeys(item.items)));
}

function inferItem(item: syntax.SelectItem, scope: Scope): readonly Item[] {
  const { walk } = scope;
  if (item.kind === "expression") {
    return [{ name: item.alias?.name ?? implicitName(item.value), term: walk.expression(item.value, scope) }];
  }
  const { operand } = item;
  const range =
    operand?.kind === "name" && operand.parts.length === 1 ? findRange(implicitName(operand), scope) : undefined;
  const all =
    range?.items ?? (operand ? walk.terms.fieldsOf(walk.expression(operand, scope)) : (scope.from?.items ?? []));
  return replaced(
    dropped(
      all.filter((one) => !isHidden(one)),
      item.except,
      scope,
    ),
    item.replace,
    scope,
  );
}

/** Dropping a column shows that it is there. */
function dropped(items: readonly Item[], names: readonly syntax.Identifier[], { walk, sql }: Scope): readonly Item[] {
  for (const identifier of names) walk.terms.column(items, identifier.name, mentionOf(sql, identifier));
  if (names.length === 0) return items;
  const left = without(
    items,
    names.map(({ name }) => name),
  );
  if (left.every(isOpening)) walk.terms.partialStars.push(...left.slice(0, 1));
  return left;
}

function replaced(items: readonly Item[], assignments: readonly syntax.Assignment[], scope: Scope): readonly Item[] {
  return assignments.reduce((before, { name, value }) => {
    const column = { name: name.name, term: scope.walk.expression(value, scope) };
    const position = before.findIndex((item) => isColumn(item) && fold(item.name) === fold(name.name));
    return position >= 0 ? before.with(position, column) : [...dropped(before, [name], scope), column];
  }, items);
}

function inferPipe(rows: From, pipe: Exclude<syntax.PipeOperator, { kind: "with" }>, outer: Scope): From {
  const { walk } = outer;
  const scope = within(outer, rows);
  const withItems = (items: readonly Item[]): From => ({ ...rows, items, value: undefined });
  switch (pipe.kind) {
    case "select":
      return inferSelect(pipe, rows, outer);
    case "extend":
      return withItems([...rows.items, ...pipe.items.flatMap((item) => inferItem(item, scope))]);
    case "assign":
      return withItems(replaced(rows.items, pipe.assignments, scope));
    case "drop":
      return withItems(dropped(rows.items, pipe.columns, scope));
    case "rename": {
      const renamed = pipe.renames.map(({ from, to }) => ({
        name: to.name,
        term: walk.terms.column(rows.items, from.name, mentionOf(scope.sql, from)) ?? walk.terms.unknown(),
      }));
      return withItems([
        ...without(
          rows.items,
          pipe.renames.map(({ from }) => from.name),
        ),
        ...renamed,
      ]);
    }
    case "as":
      return named(rows, pipe.alias.name);
    case "where":
      return { ...rows, tests: filter(rows.tests, [walk.expression(pipe.condition, scope)], outer) };
    case "aggregate": {
      const keys = groupingKeys(pipe.groupBy?.items ?? []).map((key) => ({ ...key, kind: "expression" as const }));
      return named(
        { items: [...keys, ...pipe.items].flatMap((item) => inferItem(item, scope)), tests: rows.tests },
        undefined,
      );
    }
    case "orderBy":
      for (const { value } of pipe.items) walk.expression(value, scope);
      return rows;
    case "assert":
      walk.facts.invariants.push(...(asCondition(walk.expression(pipe.condition, scope), walk).holds ?? []));
      return rows;
    case "join":
      return inferJoin(rows, pipe.step, outer);
    case "set": {
      const first = { ...rows, items: rows.items.filter((item) => !isHidden(item)) };
      return named(
        unite([first, ...pipe.inputs.map((input) => inferQuery(input, outer))], pipe.operator, walk),
        undefined,
      );
    }
    case "pivot":
    case "unpivot":
    case "sample":
    case "matchRecognize":
      return applyOperator(rows, pipe, outer);
    case "call":
      return withItems([...rows.items.filter(isColumn), ...walk.tables.unknownRows().items]);
    case "distinct":
    case "limit":
    case "invalid":
      return rows;
  }
}
