import { fold } from "../../googlesql/analysis/names.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { compare } from "./conditions.js";
import type { Walk } from "./scope.js";
import { findColumn, isColumn, isOpening, type Column, type Item, type Relation, type Term } from "./term.js";

/** The columns of a UNION, an INTERSECT or an EXCEPT. Its first input is the one that rows are made to get through. */
export function unite(inputs: readonly Relation[], { operator, byName }: syntax.SetOperator, walk: Walk): Relation {
  const { terms } = walk;
  const [first = { items: [], tests: [] }] = inputs;
  if (first.value) {
    const value = terms.either(inputs.flatMap((input) => input.value ?? []));
    return { items: terms.fieldsOf(value), tests: first.tests, value };
  }
  const combine = (alternatives: readonly Term[]): Term => {
    const [own, other] = alternatives;
    if (operator === "intersect" && own && other) compare(own, "=", other, walk);
    return terms.either(alternatives);
  };
  if (byName) {
    const all = inputs.flatMap(({ items }) => items.filter(isColumn));
    const columns = all
      .filter((column) => findColumn(all, column.name) === column)
      .map(({ name }) => ({ name, term: combine(inputs.flatMap(({ items }) => terms.column(items, name) ?? [])) }));
    const openings = inputs.flatMap(({ items }) => items.find(isOpening) ?? []);
    const except = [...(openings[0]?.except ?? []), ...columns.map(({ name }) => fold(name))];
    const rest = openings.length > 0 ? [{ of: terms.either(openings.map(({ of }) => of)), except }] : [];
    return { items: [...columns, ...rest], tests: first.tests };
  }

  const spelledOut = inputs.find(({ items }) => items.every(isColumn))?.items.filter(isColumn);
  const lists = inputs.map(({ items }) => (spelledOut ? fitTo(spelledOut, items, walk) : items));
  const items = (lists[0] ?? []).map((item, position): Item => {
    const peers = lists.flatMap((list) => list[position] ?? []);
    if (isColumn(item)) return { name: item.name, term: combine(peers.filter(isColumn).map(({ term }) => term)) };
    // Tables whose `*` line up have the same columns.
    const twins = peers.filter(isOpening).filter(({ except }) => except.join() === item.except.join());
    return { ...item, of: terms.either(twins.map(({ of }) => of)) };
  });
  return { items, tests: first.tests };
}

/** Spells out a `*` of unknown columns that has to line up with `wanted`, whose names it borrows. */
export function fitTo(wanted: readonly Column[], items: readonly Item[], { terms }: Walk): readonly Item[] {
  const [opening, another] = items.filter(isOpening);
  if (!opening || another) return items;
  const start = items.indexOf(opening);
  const { type } = opening.of;
  const covered = wanted.slice(start, start + Math.max(0, wanted.length - items.length + 1));
  const known = type.fields.map(({ name }) => name).filter((name) => !opening.except.includes(name.toLowerCase()));
  // A column that is known by another name takes the place of one that is not known.
  const spare = known.filter((name) => !findColumn(covered, name));
  const names = type.group.isComplete
    ? known
    : covered.map(({ name }, position) =>
        type.hasField(name) ? name : (spare.shift() ?? (name || `column_${position + 1}`)),
      );
  const columns = names.map((name) => ({ name, term: terms.field(opening.of, name) }));
  type.arrange(names);
  return items.toSpliced(start, 1, ...columns);
}
