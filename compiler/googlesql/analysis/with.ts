import { checkWith } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { NamedQuery, Relation } from "../typed/relation.js";
import { inDependencyOrder, tablePaths } from "./expansion.js";
import { fold, type Output } from "./names.js";
import { readableOf } from "./output.js";
import { resolveRecursive, type Self } from "./recursion.js";
import type { QueryDefinition, Scope } from "./scope.js";

/** The entries of a WITH clause, and the scope in which they can be read. */
export function defineQueries(clause: syntax.WithClause, outer: Scope): { scope: Scope; queries: NamedQuery[] } {
  checkWith(clause, outer);
  const byName = new Map<string, QueryDefinition>();
  const scope = outer.with({ queries: { byName, outer: outer.layer.queries } });
  const declare = ({ name }: syntax.NamedQuery): QueryDefinition => {
    if (byName.has(fold(name.name))) scope.error("invalid-query", `WITH defines ${name.name} twice.`, name);
    const definition = { name, reads: 0 };
    byName.set(fold(name.name), definition);
    return definition;
  };

  // Under RECURSIVE every entry sees all the others; otherwise it sees only those before it.
  const declared = new Map(clause.recursive ? clause.queries.map((entry) => [entry, declare(entry)]) : []);
  const queries: NamedQuery[] = [];
  const resolveDeclared = (query: syntax.Query, self: Self): Output => {
    if (!query.with) return resolveRecursive(query, self, scope);
    // A recursive query must be a bare union, so its own WITH entries go before it.
    const inner = defineQueries(query.with, scope);
    for (const hoisted of inner.queries) queries.push(hoisted);
    return resolveRecursive({ ...query, with: undefined }, self, inner.scope);
  };
  for (const entry of clause.recursive ? inReadingOrder(clause.queries) : clause.queries) {
    const id = outer.analysis.newId();
    const early = declared.get(entry);
    const output = early ? resolveDeclared(entry.query, { id, definition: early }) : scope.query(entry.query);
    const definition = early ?? declare(entry);
    definition.readable = readableOf(id, output);
    outer.analysis.namedQueries.set(id, output.relation);
    queries.push({ id, name: entry.name.name, query: output.relation, recursive: definition.reads > 0 });
  }
  return { scope, queries };
}

function inReadingOrder(entries: readonly syntax.NamedQuery[]): syntax.NamedQuery[] {
  const byName = new Map(entries.map((entry) => [fold(entry.name.name), entry]));
  return inDependencyOrder(entries, ({ query }) =>
    tablePaths(query).flatMap(({ parts: [first, second] }) => (first && !second && byName.get(fold(first.name))) || []),
  );
}

export function within(queries: readonly NamedQuery[], body: Relation): Relation {
  return queries.length === 0 ? body : { kind: "with", queries, body, columns: body.columns, range: body.range };
}
