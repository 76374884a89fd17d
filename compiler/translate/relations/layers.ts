import type { Expression } from "../../googlesql/typed/expression.js";
import type { Limit } from "../../googlesql/typed/relation.js";
import { contextOf, siteOf } from "../expressions/calls.js";
import { placeSubqueries } from "../expressions/marks.js";
import { checkedCount } from "../functions/aggregate/form.js";
import type { Operand } from "../functions/form.js";
import { reject, type Translator } from "../translator.js";
import { extended, type Block } from "./block.js";

const LAYER_COLUMN = /\bw\d+\b/g;

/** Columns added to a block. One that reads another goes in a later SELECT; all others share the first. */
export class Layers {
  private readonly layers: Map<string, string>[] = [];
  private readonly depths = new Map<string, number>();

  constructor(
    private readonly translator: Translator,
    private readonly input: Block,
  ) {}

  /** Gives the new column's name. */
  add(sql: string): string {
    const name = this.translator.fresh("w");
    const read = sql.match(LAYER_COLUMN) ?? [];
    const depth = read.reduce((deepest, column) => Math.max(deepest, (this.depths.get(column) ?? -1) + 1), 0);
    this.depths.set(name, depth);
    (this.layers[depth] ??= new Map()).set(name, sql);
    return name;
  }

  /** The value as a column of the block, even if it is a constant or belongs to an enclosing query. */
  columnOf({ sql }: Operand): string {
    return this.input.outputs.has(sql) || this.depths.has(sql) ? sql : this.add(placeSubqueries(this.translator, sql));
  }

  /** The expression as a constant or as a column of the block. */
  operandOf(expression: Expression): Operand {
    const operand = this.translator.expression(expression);
    return operand.constant === undefined ? { sql: this.columnOf(operand), type: operand.type } : operand;
  }

  block(): Block {
    return this.layers.reduce(extended, this.input);
  }
}

/** SQL for a count of rows, as after LIMIT, which must be neither NULL nor negative. */
export function countSql(translator: Translator, count: Expression, name: string): string {
  const { fail } = contextOf(siteOf(translator, count));
  const context = { fail, reject: (message: string) => reject(translator, message, count.range) };
  return checkedCount(context, translator.expression(count), name, 0n);
}

export function rowCount(translator: Translator, { count, skip }: Limit): { count: string; skip: string } {
  return { count: countSql(translator, count, "LIMIT"), skip: skip ? countSql(translator, skip, "OFFSET") : "0" };
}
