import { BOOL, UNKNOWN, type SqlType } from "../../base/types.js";
import type { Subquery } from "../../googlesql/typed/expression.js";
import { equality, hasPlainEquality } from "../functions/comparison.js";
import type { Operand } from "../functions/form.js";
import { orderBySql } from "../ordering.js";
import { opened, resultSql, selectSql, type Block } from "../relations/block.js";
import { canFail, hasAtMostOneRow, isCorrelated } from "../traits.js";
import { columnName } from "../translation.js";
import type { Translator } from "../translator.js";
import { duckType } from "../types.js";
import { contextOf, siteOf } from "./calls.js";
import { isHashable, keyEquality, leavesOf } from "./conditions.js";
import { listSubquerySql, needsJoin, TOO_MANY_ROWS } from "./list-queries.js";
import { bindAll, markSubquery, mayBeRepeated, placeSubqueries } from "./marks.js";

export function subquerySql(translator: Translator, subquery: Subquery): string {
  if (!needsJoin(subquery)) return listSubquerySql(translator, subquery);
  // DuckDB runs a subquery for every row, so in a branch of CASE it is made to read nothing for the rows of the others.
  const { reached } = translator;
  const gate = reached !== undefined && canFail(subquery.query) ? translator.fresh("g") : undefined;
  const correlated = translator.correlated === true || gate !== undefined || isCorrelated(subquery.query);
  const position = { nested: true, correlated, catching: false, reached: undefined, gate: gate ?? translator.gate };
  const inner = translator.at(position);
  const mark = (sql: string): string => {
    if (reached === undefined || gate === undefined) return markSubquery(translator, sql);
    return markSubquery(translator, `(SELECT ${sql} FROM (SELECT ${placeSubqueries(translator, reached)} AS ${gate}))`);
  };

  const { query } = subquery;
  const block = inner.relation(query);
  const [column] = query.columns;
  if (subquery.form === "exists" || !column)
    return mark(`(EXISTS (${resultSql({ ...block, order: block.limit ? block.order : [] }, [])}))`);
  const value: Operand = { sql: columnName(column), type: column.type };
  if (subquery.form === "array") return mark(arraySql(block, value, subquery.type));
  if (subquery.form === "in") {
    const operand = translator.at({ catching: false }).expression(subquery.operand);
    const sql = reached === undefined ? operand.sql : `(CASE WHEN ${reached} THEN ${operand.sql} END)`;
    const sought = { sql: placeSubqueries(translator, sql), type: operand.type };
    return mark(inSql(inner, subquery, sought, resultSql(block, [column])));
  }
  if (hasAtMostOneRow(query)) return mark(`(${resultSql(block, [column])})`);

  // The rows are counted here and judged outside, so that a row which never needs the value can't fail.
  const counted = mark(`(${selectSql(opened(block), `{rows: count(*), value: first(${value.sql})}`)})`);
  const context = contextOf(siteOf(translator, subquery));
  return context.bind(
    counted,
    UNKNOWN,
    ({ sql }) => `CASE WHEN ${sql}['rows'] > 1 THEN ${context.fail(TOO_MANY_ROWS)} ELSE ${sql}['value'] END`,
  );
}

function arraySql(block: Block, value: Operand, type: SqlType): string {
  const rows = opened(block);
  const elements = `list(${value.sql}${orderBySql(rows.order.length > 0 ? rows.order : (rows.naturalOrder ?? []))})`;
  return `(${selectSql(rows, `COALESCE(${elements}, CAST([] AS ${duckType(type)}))`)})`;
}

/** Where the subquery is correlated, DuckDB can give NULL for FALSE, so only its TRUE is trusted. */
function correlatedInSql(translator: Translator, sought: Operand, rows: string): string {
  const [found, isNull, counts] = [translator.fresh("b"), translator.fresh("b"), translator.fresh("b")];
  const facts = new Map([
    [found, `(${sought.sql} IN (${rows}))`],
    [isNull, `(${sought.sql} IS NULL)`],
    [counts, `(SELECT {rows: count(*), known: count(p0)} FROM (${rows}))`],
  ]);
  const unknown = `${counts}['rows'] > CASE WHEN ${isNull} THEN 0 ELSE ${counts}['known'] END`;
  return bindAll(facts, `CASE WHEN ${found} THEN true WHEN ${unknown} THEN NULL ELSE false END`);
}

/** `sought IN (rows)` in three-valued logic, where `rows` is a query whose column is `p0`. */
export function inSql(translator: Translator, { range }: Subquery, sought: Operand, rows: string): string {
  if (hasPlainEquality(sought.type)) {
    if (!translator.correlated) return `(${sought.sql} IN (${rows}))`;
    if (mayBeRepeated(sought.sql) && mayBeRepeated(rows)) return correlatedInSql(translator, sought, rows);
  }
  const [name, table] = [translator.fresh("x"), translator.fresh("t")];
  const left: Operand = { sql: name, type: sought.type };
  const right: Operand = { sql: "p0", type: sought.type };
  const equal = `(${equality(contextOf(siteOf(translator, { type: BOOL, range })), left, right)})`;
  // A correlated CTE would be worked out again for each value that is sought.
  const isShared = !translator.correlated || !mayBeRepeated(rows);
  const exists = (condition: string): string =>
    `EXISTS (SELECT 1 FROM ${isShared ? table : `(${rows})`} WHERE ${condition})`;
  const hasNull = (operand: Operand): string =>
    `(${leavesOf(operand)
      .map(({ sql }) => `${sql} IS NULL`)
      .join(" OR ")})`;
  // Only a match is sought among all the rows, and that by hashing. An unknown answer takes a NULL on one side.
  const [found, unknown] = isHashable(sought)
    ? [
        exists(keyEquality(leavesOf(left), leavesOf(right))),
        [left, right].map((side) => exists(`${hasNull(side)} AND ${equal} IS NULL`)).join(" OR "),
      ]
    : [exists(equal), exists(`${equal} IS NULL`)];
  const answer = `CASE WHEN ${found} THEN true WHEN ${unknown} THEN NULL ELSE false END`;
  return `(${isShared ? `WITH ${table} AS (${rows}) ` : ""}SELECT ${answer} FROM (SELECT ${sought.sql} AS ${name}))`;
}
