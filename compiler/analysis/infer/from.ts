import { fold } from "../../googlesql/analysis/names.js";
import { partsOf } from "../../googlesql/statements/names.js";
import { implicitName } from "../../googlesql/syntax/nodes.js";
import { nodesIn, ownAlias } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { callTableRoutine } from "./calls.js";
import { asCondition, compare } from "./conditions.js";
import { findRange, isKnown, resolveName, within, type From, type Scope } from "./scope.js";
import { allTests, findColumn, isColumn, mentionOf, type Column, type Item, type Relation, type Term } from "./term.js";

export const NO_FROM: From = { items: [], tests: [], ranges: new Map() };

export function named(relation: Relation, alias: string | undefined): From {
  return { ...relation, ranges: new Map(alias ? [[fold(alias), relation]] : []) };
}

/** The items, less the columns of these names. */
export function without(items: readonly Item[], names: readonly string[]): Item[] {
  const keys = names.map(fold);
  return items.flatMap((item): Item[] => {
    if (isColumn(item)) return keys.includes(fold(item.name)) ? [] : [item];
    return [{ ...item, except: [...item.except, ...keys] }];
  });
}

/** `where` is the condition of the query that has this FROM clause. */
export function inferFrom(node: syntax.FromItem, scope: Scope, where?: syntax.Expression): From {
  const { walk } = scope;
  switch (node.kind) {
    case "table":
      return inferTable(node, scope, where);
    case "unnest":
      return inferUnnest(walk.expression(node.array, scope), node, scope, where);
    case "subquery":
      return named(asTable(walk.query(node.query, scope), scope), node.alias?.name);
    case "tableFunction":
      return named(inferTableFunction(node, scope), node.alias?.name);
    case "join":
      return node.steps.reduce((left, step) => inferJoin(left, step, scope, where), inferFrom(node.first, scope));
    case "operated":
      return applyOperator(inferFrom(node.input, scope), node.operator, scope);
    case "invalid":
      return named(walk.tables.unknownRows(), undefined);
  }
}

/** Once a literal is a table's column, it is text for good. */
export function asTable(relation: Relation, { walk }: Scope): Relation {
  const items = relation.items.map((item) =>
    isColumn(item) && item.term.isLiteral
      ? { ...item, term: walk.terms.of("STRING", { constants: item.term.constants }) }
      : item,
  );
  return { ...relation, items };
}

function inferTable(node: syntax.TableItem, scope: Scope, where?: syntax.Expression): From {
  const { parts } = node.path;
  const [first, second] = parts;
  const alias = node.alias?.name ?? ownAlias(node.path);
  const query = first && !second ? scope.namedQueries.get(fold(first.name)) : undefined;
  if (query) return named(query, alias);
  const isArrayPath =
    first &&
    second &&
    !second.sharesQuotes &&
    (findRange(first.name, scope) ?? findColumn(scope.from?.items ?? [], first.name));
  if (isArrayPath)
    return inferUnnest(
      resolveName({ parts }, scope),
      { ...node, alias: node.alias ?? parts.at(-1) },
      scope,
      where,
      !node.alias,
    );
  return named(scope.walk.tables.read(partsOf(node.path)), alias);
}

function inferUnnest(
  array: Term,
  { alias, offset }: Pick<syntax.UnnestItem, "alias" | "offset">,
  scope: Scope,
  where: syntax.Expression | undefined,
  isAliasImplied = false,
): From {
  const { terms } = scope.walk;
  const any = terms.element(array);
  const picked = keyPickedBy(where, alias?.name, scope);
  const arrays = any.slots.flatMap(({ isElement, parent }) => (isElement && parent ? parent : []));
  const value =
    picked && arrays.length > 0 ? { ...any, slots: arrays.map((slot) => slot.elementWith(...picked)) } : any;
  const items = terms.fieldsOf(value, alias !== undefined && !isAliasImplied);
  const position = offset ? [{ name: offset.alias?.name ?? "offset", term: terms.of("INT64") }] : [];
  const isPlain = !value.row && !value.type.may("STRUCT");
  const from = named({ items, tests: [], value }, alias?.name);
  return {
    ...from,
    value: undefined,
    items: [...(isPlain ? [{ name: alias?.name ?? "", term: value }] : items), ...position],
  };
}

/** The field and the key in `WHERE key = 'page_title'`, by which a query picks one element of an array. */
function keyPickedBy(
  where: syntax.Expression | undefined,
  alias: string | undefined,
  scope: Scope,
): [string, string] | undefined {
  const conditions = where?.kind === "logical" && where.operator === "AND" ? where.operands : [where];
  for (const condition of conditions) {
    if (condition?.kind !== "comparison" || condition.operator !== "=") continue;
    const { left, right } = condition;
    const [first = "", field, deeper] = pathIn(left);
    const isOwn = field
      ? !deeper && fold(first) === fold(alias ?? "")
      : fold(first) === "key" && !(alias && isKnown(first, scope));
    const variable = right.kind === "name" ? scope.variables.get(fold(implicitName(right)))?.constants?.[0] : undefined;
    const key = right.kind === "literal" ? right.value : variable;
    if (isOwn && typeof key === "string") return [field ?? first, key];
  }
  return undefined;
}

/** The names in `p.key`, and in `JSON_VALUE(p, '$.key')` too. */
function pathIn(node: syntax.Expression): string[] {
  if (node.kind === "name") return node.parts.map(({ name }) => name);
  if (node.kind !== "call" || !/^JSON_(VALUE|EXTRACT_SCALAR)$/i.test(partsOf(node.name).join())) return [];
  const [document, path] = node.args.map(({ value }) => value);
  const steps = path?.kind === "literal" && path.type === "STRING" ? path.value.split(".").slice(1) : [];
  return document ? [...pathIn(document), ...steps] : [];
}

export function inferJoin(left: From, step: syntax.JoinStep, scope: Scope, where?: syntax.Expression): From {
  const { walk } = scope;
  const isCorrelated = step.right.kind !== "subquery" || step.right.lateral;
  const right = inferFrom(step.right, isCorrelated ? within(scope, left) : scope, step.on ?? where);
  const ranges = new Map([...left.ranges, ...right.ranges]);
  const tests = allTests(left.tests, right.tests);
  if (step.using) {
    const keys = step.using.map((identifier): Column => {
      const sideOf = ({ items }: From): Term =>
        walk.terms.column(items, identifier.name, mentionOf(scope.sql, identifier)) ?? walk.terms.unknown();
      const [ours, theirs] = [sideOf(left), sideOf(right)];
      walk.facts.branches.push(compare(ours, "=", theirs, walk).holds ?? []);
      return { name: identifier.name, term: ours };
    });
    const others = without(
      [...left.items, ...right.items],
      keys.map(({ name }) => name),
    );
    return { items: [...keys, ...others], ranges, tests };
  }
  const joined = { items: [...left.items, ...right.items], ranges, tests };
  if (!step.on) return joined;
  const { holds } = asCondition(walk.expression(step.on, within(scope, joined)), walk);
  return { ...joined, tests: allTests(tests, holds) };
}

/** What a function that we can't see gives is unknown, but models and the like pass on the columns of their input. */
function inferTableFunction(node: syntax.TableFunctionItem, scope: Scope): Relation {
  const { walk } = scope;
  const inputs: Relation[] = [];
  const args = node.args.map(({ value }) => {
    if (value.kind === "subquery") inputs.push(walk.query(value.query, scope));
    else if (value.kind !== "object") return walk.expression(value, scope);
    else if (value.object === "TABLE") inputs.push(inferTable({ ...value, kind: "table" }, scope));
    return walk.terms.unknown();
  });
  const routine = walk.tables.routine(partsOf(node.name));
  const own = routine && callTableRoutine(routine, args, scope);
  if (own) return asTable(own, scope);
  const passedOn = inputs.flatMap(({ items }) => items);
  if (partsOf(node.name).join(".").toUpperCase() === "GAP_FILL") return { items: passedOn, tests: [] };
  return { items: [...passedOn.filter(isColumn), ...walk.tables.unknownRows().items], tests: [] };
}

export function applyOperator(input: From, operator: syntax.TableOperator, outer: Scope): From {
  const scope = within(outer, input);
  switch (operator.kind) {
    case "sample":
      return input;
    case "matchRecognize":
      return named(outer.walk.tables.unknownRows(), operator.alias?.name);
    case "pivot":
      return named(inferPivot(input, operator, scope), operator.alias?.name);
    case "unpivot":
      return named(inferUnpivot(input, operator, scope), operator.alias?.name);
  }
}

const namesIn = (nodes: readonly syntax.Node[]): string[] =>
  nodesIn(nodes).flatMap((node) => (node.kind === "name" ? implicitName(node) : []));

function inferPivot(input: From, pivot: syntax.Pivot, scope: Scope): Relation {
  const { walk } = scope;
  const key = walk.expression(pivot.for, scope);
  const aggregates = pivot.aggregates.map(({ value, alias }) => ({
    prefix: alias?.name,
    term: walk.expression(value, scope),
  }));
  const columns = pivot.values.flatMap(({ value, alias }) => {
    const label = walk.expression(value, scope);
    compare(key, "=", label, walk);
    const [constant = "NULL"] = label.constants ?? [];
    return aggregates.map(({ prefix, term }) => {
      const suffix = alias?.name ?? String(constant);
      return { name: prefix ? `${prefix}_${suffix}` : suffix.replace(/^\d/, "_$&"), term };
    });
  });
  return {
    items: [...without(input.items, namesIn([pivot.for, ...pivot.aggregates])), ...columns],
    tests: input.tests,
  };
}

function inferUnpivot(input: From, unpivot: syntax.Unpivot, scope: Scope): Relation {
  const { terms } = scope.walk;
  const groups = unpivot.groups.map(({ columns }) => columns.map((column) => scope.walk.expression(column, scope)));
  const values = unpivot.valueColumns.map(({ name }, position) => {
    const columns = groups.flatMap((group) => group[position] ?? []);
    const term = terms.either(columns);
    // UNPIVOT widens nothing: its columns have the very same type.
    for (const { type } of columns) term.type.flowInto(type);
    return { name, term };
  });
  const labels = unpivot.groups.map(({ label, columns }) =>
    label
      ? scope.walk.expression(label, scope)
      : terms.of("STRING", { constants: [columns.map(implicitName).join("_")] }),
  );
  const kept = without(input.items, namesIn(unpivot.groups));
  return {
    items: [...kept, ...values, { name: unpivot.nameColumn.name, term: terms.either(labels) }],
    tests: input.tests,
  };
}
