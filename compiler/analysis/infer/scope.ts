import type { Sql } from "../../base/sql.js";
import { fold } from "../../googlesql/analysis/names.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import type { Facts } from "./facts.js";
import type { Tables } from "./tables.js";
import {
  findColumn,
  mentionOf,
  openingsFor,
  type Column,
  type Item,
  type Opening,
  type Relation,
  type Term,
  type Terms,
} from "./term.js";

/** One reading of a whole project. */
export interface Walk {
  readonly terms: Terms;
  readonly facts: Facts;
  readonly tables: Tables;
  /** The start of the current hour, which stands for the clock. */
  readonly now: Date;
  /** How many calls of aggregate functions have been read so far. */
  aggregateCount: number;
  /** Expressions and queries hold each other, so each reaches the other through here. */
  expression(node: syntax.Expression, scope: Scope): Term;
  query(node: syntax.Query, scope: Scope): Relation;
}

/** What names mean at one place in a script. All keys are folded. */
export interface Scope {
  readonly walk: Walk;
  readonly sql: Sql;
  /** The script's variables, or the parameters of a function. */
  readonly variables: Map<string, Term>;
  readonly namedQueries: ReadonlyMap<string, Relation>;
  /** The rows that a query gives here are wrong ones, so its filters say what rows should not be. */
  readonly isAssertion: boolean;
  /** How many bodies of functions lie around this place. */
  readonly depth: number;
  readonly from?: From;
  /** The select list, in the clauses that can see it. */
  readonly aliases?: readonly Column[];
  readonly outer?: Scope;
}

/** What a FROM clause gives. */
export interface From extends Relation {
  readonly ranges: ReadonlyMap<string, Relation>;
}

export const within = (outer: Scope, from: From): Scope => ({ ...outer, from, aliases: undefined, outer });

export function findRange(name: string, scope: Scope | undefined): Relation | undefined {
  return scope && (scope.from?.ranges.get(fold(name)) ?? findRange(name, scope.outer));
}

/** Whether a table of this scope, or of one around it, is known to have the column. */
export function isKnown(name: string, scope: Scope | undefined): boolean {
  return scope !== undefined && (hasColumn(scope.from?.items, name) || isKnown(name, scope.outer));
}

const hasColumn = (items: readonly Item[] | undefined, name: string): boolean =>
  findColumn(items, name) !== undefined || openingsFor(items, name).some(({ of }) => of.type.hasField(name));

/** The scopes of the two sides of `a = b`. In a subquery, one of two bare names is likely the outer query's. */
export function scopesOfSides({ left, right }: syntax.Comparison, scope: Scope): [Scope, Scope] {
  const [a, b] = [left, right].map((side) =>
    side.kind === "name" && side.parts.length === 1 ? side.parts[0]?.name : undefined,
  );
  const { outer } = scope;
  if (!a || !b || fold(a) === fold(b) || !outer) return [scope, scope];
  const isOuter = (name: string): boolean => !hasColumn(scope.from?.items, name) && isKnown(name, outer);
  return isOuter(b) ? [scope, outer] : [isOuter(a) ? outer : scope, scope];
}

export function resolveName({ parts }: Pick<syntax.Name, "parts">, scope: Scope): Term {
  const { terms } = scope.walk;
  const [first, second] = parts;
  if (!first?.name) return terms.unknown();
  const fields = (start: Term, rest: readonly syntax.Identifier[]): Term =>
    rest.reduce((term, part) => (part.name ? terms.field(term, part.name, mentionOf(scope.sql, part)) : term), start);

  const alias = findColumn(scope.aliases, first.name);
  const range = alias && !second ? undefined : findRange(first.name, scope);
  const isShadowed = range && !scope.from?.ranges.has(fold(first.name)) && findColumn(scope.from?.items, first.name);
  if (!range || isShadowed) return fields(alias?.term ?? resolveColumn(first, scope), parts.slice(1));
  if (range.value || !second?.name) return fields(terms.struct(range), parts.slice(1));
  const column = terms.column(range.items, second.name, mentionOf(scope.sql, second));
  return fields(column ?? terms.unknown(), parts.slice(2));
}

/** A name with no table before it. What is known to have it wins, and otherwise the nearest table that might. */
function resolveColumn(identifier: syntax.Identifier, scope: Scope): Term {
  const { terms } = scope.walk;
  const { name } = identifier;
  const mention = mentionOf(scope.sql, identifier);
  const variable = scope.variables.get(fold(name));
  const candidates: Opening[] = [];
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    const items = level.from?.items;
    const column = findColumn(items, name);
    if (column) return column.term;
    const openings = openingsFor(items, name);
    const known = openings.find(({ of }) => of.type.hasField(name));
    if (known) return terms.field(known.of, name, mention);
    const incomplete = openings.filter(({ of }) => !of.type.group.isComplete || of.slots.some(({ parent }) => !parent));
    candidates.push(
      ...incomplete.filter(({ isDoubtful }) => !isDoubtful),
      ...incomplete.filter(({ isDoubtful }) => isDoubtful),
    );
    if (incomplete.some(({ isDoubtful }) => !isDoubtful)) break;
  }
  const isLikely = ({ of, isDoubtful }: Opening): boolean => !isDoubtful || of.type.group.fields !== undefined;
  const ranked = [...candidates.filter(isLikely), ...candidates.filter((opening) => !isLikely(opening))];
  return variable ?? terms.claim(ranked, name, mention) ?? terms.unknown();
}
