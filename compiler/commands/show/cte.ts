import { UserError } from "../../base/diagnostic.js";
import { encloses } from "../../base/source.js";
import { excerpt, joinSql, type Sql } from "../../base/sql.js";
import { quoteName, shortName } from "../../base/table-name.js";
import { didYouMean } from "../../base/validate.js";
import { fold } from "../../googlesql/analysis/names.js";
import { parseQuery } from "../../googlesql/syntax/index.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type { NamedQuery, Query, WithClause } from "../../googlesql/syntax/tree/index.js";
import type { Action } from "../../model/action.js";

/** A WITH query, with its clause and the query that the clause opens. */
export interface Cte {
  readonly entry: NamedQuery;
  readonly clause: WithClause;
  readonly query: Query;
}

/** At any depth, outer ones first. */
export function ctesIn(sql: Sql): Cte[] {
  return nodesIn(parseQuery(sql).tree).flatMap((node) => {
    const query = node as Query;
    const clause = node.kind === "query" ? query.with : undefined;
    return clause?.queries.map((entry) => ({ entry, clause, query })) ?? [];
  });
}

/** A query of one CTE's rows, under the entries of each WITH clause that the CTE can see. */
export function cteQuery(sql: Sql, name: string, action: Action): Sql {
  const all = ctesIn(sql);
  const wanted = all.find(({ entry }) => fold(entry.name.name) === fold(name));
  if (!wanted) {
    const names = [...new Set(all.map(({ entry }) => entry.name.name))];
    throw new UserError({
      code: "unknown-cte",
      message: `${shortName(action.target)} has no CTE named "${name}".`,
      hint: didYouMean(name, names) ?? (names.length > 0 ? `Its CTEs are ${names.join(", ")}.` : "Leave out --cte."),
    });
  }
  const visible = all.filter(
    ({ entry, clause, query }) =>
      entry === wanted.entry ||
      (encloses(query.range, wanted.entry.range) &&
        (entry.range.end <= wanted.entry.range.start ||
          (clause.recursive && !encloses(entry.range, wanted.entry.range)))),
  );
  const clauses = [...new Set(visible.map(({ clause }) => clause))];
  const openings = clauses.flatMap((clause) => {
    const last = visible.findLast((one) => one.clause === clause)?.entry ?? clause;
    return [excerpt(sql, { start: clause.range.start, end: last.range.end }), "\n("];
  });
  return joinSql([...openings, `SELECT * FROM ${quoteName(wanted.entry.name.name)}`, ")".repeat(clauses.length)]);
}
