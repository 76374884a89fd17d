import { call, connect, literal } from "../../googlesql/analysis/build.js";
import type { Computed, Expression } from "../../googlesql/typed/expression.js";
import type {
  Join,
  Limit,
  NamedQuery,
  Project,
  Relation,
  SetOperation,
  Sort,
  TableScan,
  With,
} from "../../googlesql/typed/relation.js";
import { descendantsOf } from "../../googlesql/typed/rewrite.js";
import {
  drawsRandomValues,
  isEqualityOfColumns,
  joinConditionSql,
  pinned,
  rowsWhere,
  termsOf,
} from "../expressions/conditions.js";
import { clauseSql } from "../expressions/marks.js";
import { failureSql } from "../failures.js";
import { canFailOnSomeRows, hasAtMostOneRow, isNeverTrue, somewhere } from "../traits.js";
import { columnName, duckName } from "../translation.js";
import type { Translator } from "../translator.js";
import { aggregateBlock } from "./aggregate.js";
import { analyticBlock } from "./analytic.js";
import { blockOf, extended, filtered, opened, projected, resultSql, sourceSql, wrapped, type Block } from "./block.js";
import { rowCount } from "./layers.js";
import { setBlock } from "./set.js";
import { unnestBlock } from "./unnest.js";

const excludesRows = somewhere(({ kind }) => kind === "filter" || kind === "join" || kind === "named");

export function relationBlock(translator: Translator, relation: Relation): Block {
  const block = ungatedBlock(translator, relation);
  return translator.gate && isSourceOfRows(relation) ? filtered(block, translator.gate) : block;
}

function isSourceOfRows(relation: Relation): boolean {
  if (relation.kind === "aggregate") return hasAtMostOneRow(relation);
  return relation.kind === "unnest" ? !relation.input : ["singleRow", "table", "named"].includes(relation.kind);
}

function ungatedBlock(translator: Translator, relation: Relation): Block {
  switch (relation.kind) {
    case "singleRow":
      return blockOf("", []);
    case "table":
      return tableBlock(translator, relation);
    case "named": {
      const names = relation.columns.map(columnName);
      return blockOf(`${namedQueryName(relation)} AS ${translator.fresh("t")}(${names.join(", ")})`, names);
    }
    case "unnest":
      return unnestBlock(translator, relation);
    case "join":
      return joinBlock(translator, relation);
    case "filter": {
      const joins = translator.nested === true || ["join", "unnest"].includes(relation.input.kind);
      return rowsWhere(translator, translator.relation(relation.input), relation.condition, joins);
    }
    case "project":
      return projectBlock(translator, relation);
    case "aggregate":
      return aggregateBlock(translator, relation);
    case "analytic":
      return analyticBlock(translator, relation);
    case "set":
      return setBlock(translator, relation);
    case "sort":
      return sortBlock(translator, relation);
    case "limit":
      return limitBlock(translator, relation);
    case "with":
      return withBlock(translator, relation);
  }
}

function tableBlock(translator: Translator, scan: TableScan): Block {
  translator.read.rows += translator.surroundings.rowCount?.(scan) ?? 0;
  const alias = translator.fresh("t");
  const outputs = new Map(scan.columns.map((column) => [columnName(column), `${alias}.${duckName(column.name)}`]));
  // Wrapped at once, so that no clause of ours can see the table's own names.
  return wrapped({ from: `${translator.surroundings.table(scan)} AS ${alias}`, outputs, order: [] });
}

function joinBlock(translator: Translator, join: Join): Block {
  const left = translator.relation(join.left);
  const right = (join.lateral ? translator.at({ nested: true, correlated: true }) : translator).relation(join.right);
  const names = [...join.left.columns, ...join.right.columns].map(columnName);
  if (join.form === "full" && join.condition && isNeverTrue(join.condition)) {
    // A common way to stack two tables, for which DuckDB would compare every pair of rows.
    return blockOf(`(${sourceSql(left)} UNION ALL BY NAME ${sourceSql(right)})`, names);
  }
  const leftRows = opened(left);
  const leftSql = leftRows.where || !leftRows.from ? sourceSql(leftRows) : leftRows.from;
  const guarded = join.condition && withGuardedKeys(withGuardedKeys(join.condition, join.left), join.right);
  const condition = guarded ? joinConditionSql(translator, guarded) : "true";
  const operator = `${join.form.toUpperCase()} JOIN${join.lateral ? " LATERAL" : ""}`;
  return blockOf(`${leftSql} ${operator} ${sourceSql(right)} ON ${condition}`, names);
}

function projectBlock(translator: Translator, { input, computed, columns }: Project): Block {
  const rows = translator.relation(input);
  const values = new Map<number, Computed["value"]>(computed.map(({ column, value }) => [column.id, value]));
  const outputs = new Map<string, string>();
  for (const column of columns) {
    const value = values.get(column.id);
    const sql = value ? clauseSql(translator, value) : columnName(column);
    const needsPin = value && !translator.correlated && canFailOnSomeRows(value) && excludesRows(input);
    outputs.set(columnName(column), needsPin ? pinned(sql) : sql);
  }
  return projected(rows, outputs);
}

function sortBlock(translator: Translator, { input, keys }: Sort): Block {
  const rows = translator.relation(input);
  const hidden = new Map<string, string>();
  const order = keys.map(({ value, ...direction }) => {
    const sql = clauseSql(translator, value);
    const name = rows.outputs.has(sql) ? sql : translator.fresh("k");
    if (name !== sql) hidden.set(name, sql);
    return { ...direction, sql: name, type: value.type };
  });
  return { ...opened(extended(rows, hidden)), order, naturalOrder: undefined };
}

function limitBlock(translator: Translator, limit: Limit): Block {
  const input = translator.relation(limit.input);
  const rows = input.limit ? wrapped(input) : input;
  const { count, skip } = rowCount(translator, limit);
  const order = rows.order.length === 0 && rows.naturalOrder ? rows.naturalOrder : rows.order;
  return { ...rows, order, limit: ` LIMIT ${count}${limit.skip ? ` OFFSET ${skip}` : ""}` };
}

/** BigQuery's limit, which also ends a recursion that would never end. */
const MOST_ITERATIONS = 500;

const namedQueryName = ({ id }: { readonly id: number }): string => `q${id}`;

function withBlock(translator: Translator, { queries, body }: With): Block {
  const definitions = queries.map((named) => {
    const { query } = named;
    if (named.recursive && query.kind === "set") return recursiveDefinition(translator, named, query);
    return `${namedQueryName(named)} AS (${resultSql(translator.relation(query), query.columns)})`;
  });
  const block = translator.relation(body);
  if (definitions.length === 0) return block;
  const keyword = queries.some(({ recursive }) => recursive) ? "WITH RECURSIVE" : "WITH";
  return { ...(block.with ? wrapped(block) : block), with: `${keyword} ${definitions.join(", ")}` };
}

/** A last column counts the iterations. Readers name only the columns before it. */
function recursiveDefinition(translator: Translator, named: NamedQuery, union: SetOperation): string {
  const name = namedQueryName(named);
  const columns = union.columns.map((_, index) => `p${index}`).join(", ");
  const parts = union.inputs.map((input) => `(${resultSql(translator.relation(input), input.columns)})`);
  const [start, step] = [parts.slice(0, -1).join(" UNION ALL "), parts.at(-1)];
  const newRows = union.distinct ? `(${step} EXCEPT SELECT ${columns} FROM recurring.${name})` : step;
  const tooMany = failureSql(
    translator,
    [`A recursive CTE has reached the maximum number of iterations: ${MOST_ITERATIONS}`],
    union.range,
  );
  const iteration = `CASE WHEN previous >= ${MOST_ITERATIONS} THEN ${tooMany} ELSE previous + 1 END`;
  return (
    `${name}(${columns}, iteration)${union.distinct ? ` USING KEY (${columns})` : ""} AS (` +
    `SELECT ${union.distinct ? "DISTINCT " : ""}${columns}, 0 FROM (${start}) UNION ALL ` +
    `SELECT ${columns}, ${iteration} FROM ${newRows}, (SELECT max(iteration) AS previous FROM ${name}))`
  );
}

/**
 * DuckDB computes a join's key for every row of its side. In `a.kind = 'id' AND CAST(a.text AS INT64) = b.id` that
 * would fail on the other kinds, so such a key is NULL wherever a term about the same side does not hold.
 */
function withGuardedKeys(condition: Expression, side: Relation): Expression {
  const terms = termsOf(condition);
  if (terms.length === 1 || !canFailOnSomeRows(condition)) return condition;
  const ids = new Set(side.columns.map(({ id }) => id));
  const isOfSide = (value: Expression): boolean =>
    descendantsOf({ expressions: [value] }).expressions.every(
      (node) => node.kind !== "subquery" && (node.kind !== "column" || ids.has(node.column.id)),
    );
  const guards = terms.filter((term) => isOfSide(term) && !drawsRandomValues(term));
  if (guards.length === 0) return condition;

  const guarded = (key: Expression): Expression => {
    if (!canFailOnSomeRows(key) || !isOfSide(key)) return key;
    const { type, range } = key;
    return call("IF", [connect("$and", guards, range), key, literal(null, type, range)], type, range);
  };
  const rewritten = terms.map((term) =>
    isEqualityOfColumns(term) && !isOfSide(term) ? { ...term, args: term.args.map(guarded) } : term,
  );
  return connect("$and", rewritten, condition.range);
}
