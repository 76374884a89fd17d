import type { WindowCall } from "../../googlesql/typed/expression.js";
import type { Analytic } from "../../googlesql/typed/relation.js";
import { checkFixedArguments } from "../aggregates/calls.js";
import { aggregateOfRows } from "../aggregates/over-rows.js";
import { contextOf, siteOf } from "../expressions/calls.js";
import { placeSubqueries } from "../expressions/marks.js";
import type { WindowContext } from "../functions/aggregate/form.js";
import { WINDOW_FORMS } from "../functions/window.js";
import { orderBySql } from "../ordering.js";
import { columnName } from "../translation.js";
import { reject, type Translator } from "../translator.js";
import { opened, projected, unordered, type Block } from "./block.js";
import { frameSql } from "./frames.js";
import { Layers } from "./layers.js";

export function analyticBlock(translator: Translator, { input, computed }: Analytic): Block {
  const source = translator.relation(input);
  const rows = source.order.length > 0 ? unordered(source) : opened(source);
  const layers = new Layers(translator, rows);
  const results = new Map(input.columns.map((column) => [columnName(column), columnName(column)]));
  for (const { column, value } of computed) {
    checkFixedArguments(translator, value, input);
    results.set(columnName(column), placeSubqueries(translator, windowCallSql(translator, value, layers)));
  }
  return projected(layers.block(), results);
}

function windowCallSql(translator: Translator, call: WindowCall, layers: Layers): string {
  const { partitionBy, orderBy } = call.window;
  const keys = partitionBy.map((key) => layers.columnOf(translator.expression(key)));
  const partition = keys.length > 0 ? `PARTITION BY ${keys.join(", ")}` : "";
  const order = orderBy.map((key) => ({
    ...key,
    sql: layers.columnOf(translator.expression(key.value)),
    type: key.value.type,
  }));
  const frame = frameSql({ translator, call, layers, partition }, order);
  const over = (sql: string): string => layers.add(`${sql} OVER (${partition}${frame})`);

  const form = WINDOW_FORMS.get(call.name);
  if (!form) return aggregateOfRows(translator, call, { operandOf: (value) => layers.operandOf(value), run: over });
  const context: WindowContext = {
    ...contextOf(siteOf(translator, call)),
    nulls: call.nulls,
    rowsRead: translator.read.rows,
    reject: (message) => reject(translator, message, call.range),
    over,
    overPartition(sql, sorted = []) {
      const whole = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
      const varying = sorted.map((key) => ({ ...key, sql: layers.columnOf(key) }));
      return layers.add(`${sql} OVER (${partition}${orderBySql(varying)} ${whole})`);
    },
  };
  return form(context, ...call.args.map((arg) => layers.operandOf(arg)));
}
