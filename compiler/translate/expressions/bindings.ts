import type { Let } from "../../googlesql/typed/expression.js";
import type { Operand } from "../functions/form.js";
import { columnName } from "../translation.js";
import { refuse, type Translator } from "../translator.js";
import { duckField } from "../types.js";
import { bindAll, isCheap, marksIn, markSubquery, placeSubqueries } from "./marks.js";

interface Binding {
  readonly name: string;
  readonly sql: string;
}

const COLUMN_NAME = /\bc\d+\b/g;

const namesIn = (sql: string): Set<string> => new Set(sql.match(COLUMN_NAME));

export function letSql(translator: Translator, { bindings, body, type, range }: Let): Operand {
  const bound: Binding[] = [];
  for (const { column, value } of bindings) {
    const operand = translator.expression(value);
    if (operand.constant !== undefined || isCheap(operand.sql)) {
      translator.aliases.set(column.id, operand);
    } else {
      translator.aliases.delete(column.id);
      bound.push({ name: columnName(column), sql: operand.sql });
    }
  }
  const result = translator.expression(body);
  if (bound.length === 0) return result;

  const marks = marksIn([result, ...bound].map(({ sql }) => sql).join());
  const readBySubqueries = namesIn(marks.map((name) => translator.subqueries.get(name)).join());
  if (!bound.some(({ name }) => readBySubqueries.has(name)))
    return { sql: asVariables(translator, bound, result.sql), type };
  if (translator.catching) refuse(translator, "catching errors around a subquery that reads a variable", range);
  return { sql: asColumns(translator, bound, result.sql), type };
}

/** A subquery can't read a lambda's variable, so where one needs a value, the values become columns instead. */
function asColumns(translator: Translator, bindings: readonly Binding[], body: string): string {
  const rows = bindings.reduce((earlier, { name, sql }) => {
    const column = `${placeSubqueries(translator, sql)} AS ${name}`;
    return earlier ? `(SELECT *, ${column} FROM ${earlier})` : `(SELECT ${column})`;
  }, "");
  return markSubquery(translator, `(SELECT ${placeSubqueries(translator, body)} FROM ${rows})`);
}

/**
 * Each lambda in another's body doubles DuckDB's time to plan it, so these are nested as arguments instead: each step
 * takes the values so far, and hands on those that are still needed.
 */
function asVariables(translator: Translator, bindings: readonly Binding[], body: string): string {
  const lastReader = new Map<string, number>();
  for (const [index, sql] of [...bindings.map((binding) => binding.sql), body].entries()) {
    for (const name of namesIn(sql)) lastReader.set(name, index);
  }
  let live: Binding[] = [];
  const given = (sql: string): string => bindAll(new Map(live.map((value) => [value.name, value.sql])), sql);
  let carried: Binding | undefined;
  const step = (sql: string): string =>
    carried ? bindAll(new Map([[carried.name, carried.sql]]), given(sql)) : given(sql);

  for (const [index, binding] of bindings.entries()) {
    const kept = live.filter(({ name }) => (lastReader.get(name) ?? 0) > index);
    const read = namesIn(binding.sql);
    if (!live.some(({ name }) => read.has(name))) {
      live = [...kept, binding];
    } else if (kept.length === 0) {
      live = [{ name: binding.name, sql: step(binding.sql) }];
      carried = undefined;
    } else {
      const values = translator.fresh("b");
      carried = { name: values, sql: step(`row(${[...kept.map(({ name }) => name), binding.sql].join(", ")})`) };
      live = [...kept, binding].map(({ name }, position) => ({ name, sql: duckField(values, position) }));
    }
  }
  return step(body);
}
