import type { Aggregate } from "../../googlesql/typed/relation.js";
import { checkFixedArguments } from "../aggregates/calls.js";
import { aggregateOfRows, type RowSet } from "../aggregates/over-rows.js";
import { placeSubqueries } from "../expressions/marks.js";
import { columnName } from "../translation.js";
import type { Translator } from "../translator.js";
import { opened, projected, unordered, type Block } from "./block.js";
import { Layers } from "./layers.js";

export function aggregateBlock(translator: Translator, aggregate: Aggregate): Block {
  const { groupingSets } = aggregate;
  const source = translator.relation(aggregate.input);
  const layers = new Layers(translator, unordered(source));
  // Two keys of grouping sets must be two columns, even if they have one value.
  const keys = aggregate.keys.map(({ value }) => {
    const operand = translator.expression(value);
    return groupingSets ? layers.add(placeSubqueries(translator, operand.sql)) : layers.columnOf(operand);
  });

  const grouped = new Map<string, string>();
  const results = new Map<string, string>();
  const output = (name: string, sql: string): void => {
    grouped.set(name, sql);
    results.set(name, name);
  };
  const inSomeSet = new Set(groupingSets?.flat() ?? keys.keys());
  for (const [index, { column }] of aggregate.keys.entries()) {
    output(columnName(column), inSomeSet.has(index) ? `${keys[index]}` : `first(${keys[index]}) FILTER (WHERE false)`);
  }
  for (const { column, value } of aggregate.groupings) {
    const flag = groupingSets ? (inSomeSet.has(value) ? `grouping(${keys[value]})` : "1") : "0";
    output(columnName(column), `CAST(${flag} AS BIGINT)`);
  }

  const rows: RowSet = {
    operandOf: (expression) => layers.operandOf(expression),
    run(call) {
      const name = translator.fresh("a");
      grouped.set(name, call);
      return name;
    },
  };
  for (const { column, value } of aggregate.aggregates) {
    checkFixedArguments(translator, value, aggregate.input);
    results.set(columnName(column), placeSubqueries(translator, aggregateOfRows(translator, value, rows)));
  }
  // With no GROUP BY, it is only its aggregates that make a query aggregate.
  if (inSomeSet.size === 0 && aggregate.aggregates.length === 0) rows.run("count(*)");

  const block: Block = { ...opened(layers.block()), outputs: grouped, groupBy: groupBySql(aggregate, keys) };
  const [position, ...further] = source.naturalOrder ?? [];
  if (!position || further.length > 0 || keys.length === 0 || groupingSets) {
    return projected(withEmptySetsRepeated(block, aggregate), results);
  }
  // The groups of an array's elements come in the order of their first elements.
  const naturalOrder = [{ ...position, sql: rows.run(`min(${position.sql})`) }];
  return projected({ ...opened(block), naturalOrder }, results);
}

function groupBySql({ groupingSets }: Aggregate, keys: readonly string[]): string {
  if (!groupingSets) return keys.join(", ");
  if (groupingSets.every((set) => set.length === 0)) return "";
  return `GROUPING SETS (${groupingSets.map((set) => `(${set.map((index) => keys[index]).join(", ")})`).join(", ")})`;
}

/** DuckDB takes `GROUPING SETS ((), ())` for a single group. */
function withEmptySetsRepeated(block: Block, { groupingSets = [] }: Aggregate): Block {
  if (block.groupBy !== "" || groupingSets.length <= 1) return block;
  const single = opened(block);
  return { ...single, from: `${single.from} CROSS JOIN range(${groupingSets.length})` };
}
