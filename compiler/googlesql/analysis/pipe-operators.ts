import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { analytic, extend, reference, sort } from "./build.js";
import { distinct, Grouping } from "./grouping.js";
import { columnOf } from "./lookup.js";
import { firstRepeated, named, tableOf, visible, type Entry, type Names, type Table } from "./names.js";
import { project } from "./output.js";
import { Aggregates, type Scope, type Windows } from "./scope.js";
import { resolveItem, resolveSelectList } from "./select-list.js";
import { windowsFor } from "./select.js";
import { sortKey } from "./sorting.js";
import { precompute, substitution } from "./substitution.js";
import { zip } from "./type-rules.js";

// These operators change the columns, and leave each table's alias standing for the table as it was.

export function extendColumns(table: Table, node: syntax.PipeOperator & { kind: "extend" }, scope: Scope): Table {
  const windows = windowsFor(node.windows, scope);
  const list = resolveSelectList(node.items, scope.inner(table.names, { name: "EXTEND", windows }));
  const [input, substitute] = precompute(analytic(table.relation, windows.calls), list.expanded, scope);
  const { relation, added } = addColumns(
    input,
    list.items.map(({ name, value }) => ({ name, value: substitute(value) })),
    scope,
  );
  const names = withEntries(table.names, [...table.names.entries, ...added], added);
  return { relation, names: { ...names, undescribed: names.undescribed ?? list.undescribed } };
}

export function assignColumns(table: Table, assignments: readonly syntax.Assignment[], scope: Scope): Table {
  const targets = assignments.map(({ name }) => name);
  checkTargets(table.names, targets, "SET", scope);
  const windows: Windows = { calls: [], definitions: [] };
  const inner = scope.inner(table.names, { name: "SET", windows });
  const items = assignments.map(({ name, value }) => resolveItem(name.name, value, inner));
  const { relation, added } = addColumns(analytic(table.relation, windows.calls), items, scope);
  const replaced = table.names.entries.map((entry) => named(added, entry.name)[0] ?? entry);
  const unseen = added.filter(({ name }) => named(table.names.entries, name).length === 0);
  return { relation, names: withEntries(table.names, [...replaced, ...unseen], targets) };
}

export function dropColumns(table: Table, columns: readonly syntax.Identifier[], scope: Scope): Table {
  const once = columns.filter(({ name }) => named(table.names.entries, name).length <= 1);
  checkTargets(table.names, once, "DROP", scope);
  const names = withEntries(
    table.names,
    table.names.entries.filter(({ name }) => named(columns, name).length === 0),
    columns,
  );
  const [first] = columns;
  if (first && visible(names).length === 0 && !names.undescribed) {
    scope.error("invalid-query", "DROP leaves no columns.", first);
  }
  return { ...table, names };
}

export function renameColumns(
  table: Table,
  renames: readonly { from: syntax.Identifier; to: syntax.Identifier }[],
  scope: Scope,
): Table {
  const sources = renames.map(({ from, to }) => ({ ...from, to: to.name }));
  const values = checkTargets(table.names, sources, "RENAME", scope);
  const renamed = table.names.entries.map((entry) => ({
    ...entry,
    name: named(sources, entry.name)[0]?.to ?? entry.name,
  }));
  const unseen = values.filter(({ name }) => named(table.names.entries, name).length === 0);
  const added = unseen.map(({ name, value }) => ({ name: named(sources, name)[0]?.to ?? name, value }));
  return {
    ...table,
    names: withEntries(
      table.names,
      [...renamed, ...added],
      renames.map(({ to }) => to),
    ),
  };
}

function addColumns(input: Relation, items: readonly Entry[], scope: Scope): { relation: Relation; added: Entry[] } {
  const computed = items.map(({ name, value }) => ({ column: scope.analysis.column(name, value.type), value }));
  const added = computed.map(({ column, value }) => ({ name: column.name, value: reference(column, value.range) }));
  return { relation: extend(input, computed), added };
}

/** The column that each target names. */
function checkTargets(names: Names, targets: readonly syntax.Identifier[], operator: string, scope: Scope): Entry[] {
  const repeated = firstRepeated(targets);
  if (repeated) scope.error("invalid-query", `${operator} names ${repeated.name} twice.`, repeated);
  return targets.map((target) => ({
    name: target.name,
    value: columnOf({ name: `the input of ${operator}`, names }, target, scope),
  }));
}

/** A table's alias would hide a column of the same name, so it gives way to those that are `changed`. */
function withEntries(names: Names, entries: readonly Entry[], changed: readonly { name: string }[]): Names {
  const variables = names.variables.filter(({ name }) => named(changed, name).length === 0);
  return { entries, variables, undescribed: names.undescribed };
}

interface Produced extends Entry, Pick<syntax.OrderItem, "direction" | "nulls"> {
  readonly isSorted: boolean;
}

/** The keys, and then the aggregates. */
export function aggregateRows(table: Table, node: syntax.PipeOperator & { kind: "aggregate" }, outer: Scope): Table {
  const { groupBy } = node;
  const scope = outer.inner(table.names, "GROUP BY");
  const grouping = new Grouping(scope, {
    entries: visible(table.names),
    isUncertain: table.names.undescribed !== undefined,
  });
  if (groupBy?.all) scope.error("invalid-query", "A pipe's AGGREGATE can't have GROUP BY ALL.", groupBy);
  else if (groupBy) grouping.addAll(groupBy, table.relation);

  const aggregates = new Aggregates();
  const itemScope = scope.with({ clause: { name: "AGGREGATE", aggregates } });
  const lists = node.items.map((item) => resolveSelectList([item], itemScope));
  const [grouped, substitute] = grouping.finish(table.relation, aggregates);

  const keys = grouping.mentions
    .filter(({ key }, index, all) => !grouping.hasSets || all.findIndex((other) => other.key === key) === index)
    .map(({ node: { direction, nulls, range }, name, key }): Produced => {
      const isSorted = direction !== undefined || groupBy?.ordered === true;
      return { name, value: reference(key.column, range), direction, nulls, isSorted };
    });
  const items = zip(node.items, lists).flatMap(([{ direction, nulls }, list]) =>
    list.items.map(({ name, value, holds }): Produced => {
      if (!holds && value.type.kind !== "UNKNOWN") {
        scope.error("invalid-query", "Each item of AGGREGATE needs an aggregate function.", value);
      }
      return { name, value: substitute(value), direction, nulls, isSorted: direction !== undefined };
    }),
  );
  const produced = [...keys, ...items];
  const undescribed = lists.find((list) => list.undescribed)?.undescribed;
  if (produced.length === 0 && !undescribed && !table.names.undescribed) {
    scope.error("invalid-query", "AGGREGATE needs an aggregate or a key.", node);
  }

  const relation = project(grouped, produced, scope);
  const order = zip(produced, relation.columns)
    .filter(([{ isSorted }]) => isSorted)
    .map(([item, column]) => sortKey(reference(column, item.value.range), item));
  for (const { value } of order) scope.require(value, "ordering", "ORDER BY");
  return tableOf({ relation: sort(relation, order), isValue: false, undescribed });
}

/** Unlike SELECT DISTINCT *, it keeps the tables' aliases, as far as their columns remain. */
export function distinctRows({ relation: input, names }: Table, scope: Scope): Table {
  const relation = distinct(input, names.value ? [{ name: "", value: names.value }] : visible(names), scope);
  let goneReads = 0;
  const substitute = substitution(relation.keys, scope, { columns: input.columns, onRead: () => goneReads++ });
  const remap = (value: Expression): Expression | undefined => {
    const before = goneReads;
    const result = substitute({ ...value });
    return goneReads === before ? result : undefined;
  };
  const remapNames = (own: Names): Names => ({
    entries: own.entries.flatMap((entry) => {
      const value = remap(entry.value);
      return value ? [{ ...entry, value }] : [];
    }),
    variables: own.variables.map((variable) => ({ ...variable, names: remapNames(variable.names) })),
    value: own.value && remap(own.value),
    undescribed: own.undescribed,
  });
  return { relation, names: remapNames(names) };
}
