import type { Relation } from "../googlesql/typed/relation.js";
import { withoutCollations } from "./collation.js";
import { withHashedLookups } from "./expressions/array-lookups.js";
import { expressionSql } from "./expressions/expression.js";
import { lambdaDepth, MOST_NESTED_LAMBDAS } from "./expressions/marks.js";
import { resultSql } from "./relations/block.js";
import { relationBlock } from "./relations/relation.js";
import type { Surroundings, Translation } from "./translation.js";
import { refuse, type Position, type Statement, type Translator } from "./translator.js";

// The translator writes a typed query as DuckDB SQL that gives BigQuery's answer, or refuses. Columns are numbered, so
// no name of the user's reaches DuckDB, and each function goes through its entry in functions/. An argument that is
// costly or random is evaluated once, however often its function's SQL repeats it (expressions/marks.ts).

/** A query whose columns, `p0`, `p1` and so on, are the relation's. What has no exact form throws a `UserError`. */
export function translateQuery(query: Relation, surroundings: Surroundings): Translation {
  let names = 0;
  const statement: Statement = {
    surroundings,
    routines: new Map(),
    subqueries: new Map(),
    aliases: new Map(),
    read: { rows: 0 },
    fresh: (prefix) => `${prefix}${++names}`,
  };
  const sql = resultSql(
    translatorAt(statement, {}).relation(withHashedLookups(withoutCollations(query, statement))),
    query.columns,
  );
  if (lambdaDepth(sql) > MOST_NESTED_LAMBDAS) refuse(statement, "expressions that are nested this deeply", query.range);
  return { sql, routines: [...statement.routines.values()] };
}

function translatorAt(statement: Statement, position: Position): Translator {
  const translator: Translator = {
    ...statement,
    ...position,
    expression: (expression) => expressionSql(translator, expression),
    relation: (relation) => relationBlock(translator, relation),
    at: (change) => translatorAt(statement, { ...position, ...change }),
  };
  return translator;
}
