import { INT64 } from "../../base/types.js";
import type { Expression } from "../../googlesql/typed/expression.js";
import type { Unnest } from "../../googlesql/typed/relation.js";
import { contextOf, siteOf } from "../expressions/calls.js";
import { rowsWhere } from "../expressions/conditions.js";
import { needsJoin } from "../expressions/list-queries.js";
import { clauseSql, isCheap, placeSubqueries } from "../expressions/marks.js";
import { filterList, mapList } from "../lists.js";
import { somewhere } from "../traits.js";
import { columnName } from "../translation.js";
import type { Translator } from "../translator.js";
import { castableField } from "../types.js";
import { blockOf, extended, opened, sourceSql, wrapped, type Block } from "./block.js";

const hasJoinedSubquery = somewhere((node) => node.kind === "subquery" && needsJoin(node));

/** `unnest()` in the SELECT list does what a lateral join would, ten times as fast. */
export function unnestBlock(translator: Translator, unnest: Unnest): Block {
  const { condition, outer } = unnest;
  let rows = unnest.input ? translator.relation(unnest.input) : blockOf("", []);
  let array = clauseSql(translator, unnest.array);
  // In a subquery, the elements' positions are kept in case it is an ARRAY subquery.
  const keepsOrder = translator.nested === true && (!unnest.input || rows.naturalOrder !== undefined);
  const position = unnest.offset ? columnName(unnest.offset) : keepsOrder ? translator.fresh("k") : undefined;
  if (!isCheap(array) && (position || outer)) {
    const name = translator.fresh("a");
    rows = extended(rows, new Map([[name, array]]));
    array = name;
  }
  if (outer && condition) return outerJoined(translator, opened(rows), array, { ...unnest, condition });

  const elements = expanded(rows, elementColumns(unnest, outer ? orOneNull(array) : array, array, position));
  const key = position && { sql: position, type: INT64, descending: false, nullsFirst: true };
  const ordered = { ...elements, naturalOrder: keepsOrder && key ? [...(rows.naturalOrder ?? []), key] : undefined };
  return condition ? rowsWhere(translator, ordered, condition, false) : ordered;
}

const orOneNull = (list: string): string => `CASE WHEN len(${list}) > 0 THEN ${list} ELSE [NULL] END`;

function elementColumns({ element }: Unnest, elements: string, array: string, position?: string): Map<string, string> {
  const columns = new Map([[columnName(element), `unnest(${elements})`]]);
  return position ? columns.set(position, `unnest(range(len(${array})))`) : columns;
}

function expanded(rows: Block, columns: ReadonlyMap<string, string>): Block {
  return wrapped({ ...extended(rows, columns), order: [] });
}

/** A LEFT JOIN with a condition: the matching elements, or one NULL if there are none. */
function outerJoined(
  translator: Translator,
  rows: Block,
  array: string,
  unnest: Unnest & { condition: Expression },
): Block {
  const { element, offset, condition } = unnest;
  if (hasJoinedSubquery(condition)) {
    const elements = expanded(blockOf("", []), elementColumns(unnest, array, array, offset && columnName(offset)));
    const matches = sourceSql(rowsWhere(translator, elements, condition, true));
    return blockOf(`${sourceSql(rows)} LEFT JOIN LATERAL ${matches} ON true`, unnest.columns.map(columnName));
  }
  const context = contextOf(siteOf(translator, unnest.array));
  const pairs = mapList(context, array, (value, at) => `{element: ${value}, position: ${at} - 1}`);
  const matches = filterList(context, pairs, (pair) => {
    translator.aliases.set(element.id, { sql: `${pair}['element']`, type: element.type });
    if (offset) translator.aliases.set(offset.id, { sql: `${pair}['position']`, type: INT64 });
    return translator.expression(condition).sql;
  });
  translator.aliases.delete(element.id);
  if (offset) translator.aliases.delete(offset.id);

  const [list, pair] = [translator.fresh("a"), translator.fresh("a")];
  const listed = extended(rows, new Map([[list, placeSubqueries(translator, matches)]]));
  const paired = expanded({ ...listed, naturalOrder: undefined }, new Map([[pair, `unnest(${orOneNull(list)})`]]));
  const columns = new Map([[columnName(element), castableField(pair, 0, element.type)]]);
  return extended(paired, offset ? columns.set(columnName(offset), `${pair}['position']`) : columns);
}
