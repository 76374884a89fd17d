import { BOOL, INT64 } from "../../base/types.js";
import type { Column, Computed, Expression, Subquery } from "../../googlesql/typed/expression.js";
import type { Aggregate, Relation, Unnest } from "../../googlesql/typed/relation.js";
import { checkFixedArguments } from "../aggregates/calls.js";
import { aggregateOfList, worksOnLists, type EachRow } from "../aggregates/over-list.js";
import { equality } from "../functions/comparison.js";
import type { Form, FormContext } from "../functions/form.js";
import { anyTrue, distinctList, filterList, mapList, sortList, withList } from "../lists.js";
import type { OrderKey } from "../ordering.js";
import { rowCount } from "../relations/layers.js";
import { hasAtMostOneRow, mayBeLongAndFixed, nestedSubqueries, readsColumn, somewhere } from "../traits.js";
import { columnName } from "../translation.js";
import type { Translator } from "../translator.js";
import { duckType } from "../types.js";
import { applyForm, contextOf, siteOf } from "./calls.js";

// A subquery that reads only arrays becomes an expression on lists. That is many times quicker than the join that
// DuckDB would make of it, keeps the elements' order, and is evaluated only where it is needed.

export const TOO_MANY_ROWS = "Scalar subquery produced more than one element";

/** A list with an element a row, or NULL for no rows. The element is the only column's value, or a struct of all. */
interface Rows {
  readonly list: string;
  readonly columns: readonly Column[];
}

interface Scope {
  readonly translator: Translator;
  readonly context: FormContext;
}

const isBeyondLists = somewhere((node) => {
  switch (node.kind) {
    case "table":
    case "named":
    case "join":
    case "analytic":
    case "with":
      return true;
    case "unnest":
      // A list expression would go through all of it again for each row.
      return node.outer || mayBeLongAndFixed(node.array);
    case "subquery":
      return needsJoin(node);
    case "set":
      return node.operator !== "union" || node.distinct;
    case "aggregate":
      if (node.groupingSets || node.groupings.length > 0) return true;
      return node.aggregates.some(({ value }) => node.keys.length > 0 || !worksOnLists(value));
    default:
      return false;
  }
});

/** Each level is a few lambdas deeper, and those are slow to plan. */
const MOST_NESTED_SUBQUERIES = 3;

const unnestsColumn = somewhere((node) => node.kind === "unnest" && readsColumn(node.array));

/** Whether the subquery must stay one. A fixed array may be long, so IN is left to look it up by hashing. */
export function needsJoin(subquery: Subquery): boolean {
  const { form, query } = subquery;
  if (isBeyondLists(query) || nestedSubqueries(query) >= MOST_NESTED_SUBQUERIES) return true;
  return form === "in" && !unnestsColumn(query) && !hasAtMostOneRow(query);
}

export function listSubquerySql(translator: Translator, subquery: Subquery): string {
  const { query, type } = subquery;
  const site = siteOf(translator, subquery);
  const context = contextOf(site);
  const scope = { translator, context };
  const { list } =
    subquery.form === "exists"
      ? rowsOf(scope, withoutSelectList(query))
      : projected(scope, rowsOf(scope, query), query.columns, []);
  switch (subquery.form) {
    case "exists":
      return `(COALESCE(len(${list}), 0) > 0)`;
    case "array":
      return `COALESCE(${list}, CAST([] AS ${duckType(type)}))`;
    case "scalar":
      if (hasAtMostOneRow(query)) return `list_extract(${list}, 1)`;
      return withList(
        context,
        list,
        (rows) => `CASE WHEN len(${rows}) > 1 THEN ${context.fail(TOO_MANY_ROWS)} ELSE ${rows}[1] END`,
      );
    case "in": {
      const isIn: Form = (_, value) =>
        anyTrue(
          context,
          mapList(context, list, (sql) => equality(context, value, { sql, type: value.type })),
        );
      return applyForm({ ...site, type: BOOL }, isIn, [translator.expression(subquery.operand)], "plain").sql;
    }
  }
}

/** EXISTS asks only whether there are rows, so what they would hold must not fail it. */
function withoutSelectList(query: Relation): Relation {
  return query.kind === "project" || query.kind === "sort" ? withoutSelectList(query.input) : query;
}

function rowsOf(scope: Scope, relation: Relation): Rows {
  const { translator, context } = scope;
  switch (relation.kind) {
    case "unnest":
      return unnested(scope, relation);
    case "filter":
      return filtered(scope, rowsOf(scope, relation.input), relation.condition);
    case "project":
      return projected(scope, rowsOf(scope, relation.input), relation.columns, relation.computed);
    case "aggregate":
      return aggregated(scope, relation);
    case "sort": {
      const rows = rowsOf(scope, relation.input);
      const keys = (): OrderKey[] =>
        relation.keys.map((key) => ({ ...key, sql: translator.expression(key.value).sql, type: key.value.type }));
      const list = sortList(context, rows.list, onRow(scope, rows, keys));
      return { ...rows, list };
    }
    case "limit": {
      const rows = rowsOf(scope, relation.input);
      const { count, skip } = rowCount(translator, relation);
      return { ...rows, list: `list_slice(list_slice(${rows.list}, ${skip} + 1, -1), 1, ${count})` };
    }
    case "set": {
      const lists = relation.inputs.map((input) =>
        mapRows(scope, rowsOf(scope, input), () => rowOf(scope, input.columns)),
      );
      return { list: `list_concat(${lists.join(", ")})`, columns: relation.columns };
    }
    default:
      return { list: "list_value(true)", columns: [] };
  }
}

/** The body of a lambda over the rows. While `write` runs, the columns mean those of the lambda's row. */
function onRow<T>({ translator }: Scope, { columns }: Rows, write: () => T): (row: string) => T {
  return (row) => {
    for (const [index, { id, type }] of columns.entries()) {
      translator.aliases.set(id, { sql: columns.length === 1 ? row : `struct_extract_at(${row}, ${index + 1})`, type });
    }
    return write();
  };
}

const mapRows = (scope: Scope, rows: Rows, write: () => string): string =>
  mapList(scope.context, rows.list, onRow(scope, rows, write));

const rowOf = (scope: Scope, columns: readonly Column[]): string =>
  pack(columns.map((column) => valueOf(scope, column)));

function valueOf({ translator }: Scope, column: Column): string {
  return translator.aliases.get(column.id)?.sql ?? columnName(column);
}

function pack(values: readonly string[]): string {
  if (values.length <= 1) return values[0] ?? "true";
  return `struct_pack(${values.map((value, index) => `f${index} := ${value}`).join(", ")})`;
}

function filtered(scope: Scope, rows: Rows, condition: Expression): Rows {
  const holds = onRow(scope, rows, () => scope.translator.expression(condition).sql);
  return { ...rows, list: filterList(scope.context, rows.list, holds) };
}

function projected(scope: Scope, rows: Rows, columns: readonly Column[], computed: readonly Computed[]): Rows {
  const isSame = columns.length === rows.columns.length && columns.every(({ id }, at) => id === rows.columns[at]?.id);
  if (isSame || columns.length === 0) return { list: rows.list, columns: isSame ? columns : [] };
  const values = new Map(computed.map(({ column, value }) => [column.id, value]));
  const sqlOf = (column: Column): string => {
    const value = values.get(column.id);
    return value ? scope.translator.expression(value).sql : valueOf(scope, column);
  };
  return { list: mapRows(scope, rows, () => pack(columns.map(sqlOf))), columns };
}

function unnested(scope: Scope, unnest: Unnest): Rows {
  const { translator, context } = scope;
  const { element, offset, condition } = unnest;
  const input = unnest.input && rowsOf(scope, unnest.input);
  const columns = [...(input?.columns ?? []), element, ...(offset ? [offset] : [])];
  const elements = (): string => {
    const array = translator.expression(unnest.array).sql;
    if (columns.length === 1) return array;
    return mapList(context, array, (sql, position) => {
      translator.aliases.set(element.id, { sql, type: element.type });
      if (offset) translator.aliases.set(offset.id, { sql: `(${position} - 1)`, type: INT64 });
      return rowOf(scope, columns);
    });
  };
  const rows = { list: input ? `flatten(${mapRows(scope, input, elements)})` : elements(), columns };
  return condition ? filtered(scope, rows, condition) : rows;
}

function aggregated(scope: Scope, { input, keys, aggregates }: Aggregate): Rows {
  const { translator, context } = scope;
  const rows = rowsOf(scope, input);
  if (keys.length > 0) {
    const keyColumns = keys.map(({ column }) => column);
    const values = projected(scope, rows, keyColumns, keys);
    return { ...values, list: distinctList(context, values.list, (row) => row) };
  }
  for (const { value } of aggregates) checkFixedArguments(translator, value, input);
  const columns = aggregates.map(({ column }) => column);
  const result = withList(context, rows.list, (list) => {
    const each: EachRow = (element) =>
      mapRows(scope, { ...rows, list }, () => element((expression) => translator.expression(expression)));
    return pack(aggregates.map(({ value }) => aggregateOfList(translator, value, each)));
  });
  return { list: `list_value(${result})`, columns };
}
