import type { AggregateCall, Expression } from "../../googlesql/typed/expression.js";
import type { Relation } from "../../googlesql/typed/relation.js";
import { descendantsOf } from "../../googlesql/typed/rewrite.js";
import { applyForm, siteOf } from "../expressions/calls.js";
import { AGGREGATE_FORMS } from "../functions/aggregate.js";
import type { AggregateContext } from "../functions/aggregate/form.js";
import type { Operand } from "../functions/form.js";
import { countSql } from "../relations/layers.js";
import { refuse, reject, type Translator } from "../translator.js";

type Spelling = (call: AggregateCall) => AggregateCall;

function valueAt(extreme: "max" | "min"): Spelling {
  return (call) => {
    const [value, key] = call.args;
    return value && key ? { ...call, name: "ANY_VALUE", args: [value], having: { extreme, value: key } } : call;
  };
}

/** Functions that are only another spelling of a call of some other. */
export const SHORTHANDS: ReadonlyMap<string, Spelling> = new Map([
  ["APPROX_COUNT_DISTINCT", (call: AggregateCall) => ({ ...call, name: "COUNT", distinct: true })],
  ["MAX_BY", valueAt("max")],
  ["MIN_BY", valueAt("min")],
]);

export const plainCall: Spelling = (call) => SHORTHANDS.get(call.name)?.(call) ?? call;

/** The SQL for an aggregate's result, given the means to aggregate and collect its rows. */
export function aggregateSql(
  translator: Translator,
  call: AggregateCall,
  args: readonly Operand[],
  means: Pick<AggregateContext, "aggregate" | "collect">,
): string {
  const form = AGGREGATE_FORMS.get(call.name) ?? refuse(translator, `the function ${call.name}`, call.range);
  const more = { ...means, nulls: call.nulls, reject: (message: string) => reject(translator, message, call.range) };
  const site = { ...siteOf(translator, call), ...(call.safe && { failure: "null" as const }) };
  return applyForm(site, (context) => form({ ...context, ...more }, ...args), [], "plain").sql;
}

/** The list, cut to the call's LIMIT. */
export function limited(translator: Translator, { limit }: AggregateCall, list: string): string {
  return limit ? `list_slice(${list}, 1, ${countSql(translator, limit, "LIMIT")})` : list;
}

/** The first argument that must be the same for every row, counted from 0; so must those after it. */
const FIXED_FROM: Readonly<Record<string, number>> = {
  LAG: 1,
  LEAD: 1,
  NTH_VALUE: 1,
  STRING_AGG: 1,
  NTILE: 0,
  IS_FIRST: 0,
  IS_LAST: 0,
};

/** Such an argument may read the columns of an enclosing query, but not those of the call's own rows. */
export function checkFixedArguments(translator: Translator, { name, args }: AggregateCall, rows: Relation): void {
  const isOwn = (node: Expression): boolean =>
    node.kind === "column" && rows.columns.some(({ id }) => id === node.column.id);
  for (const [index, arg] of args.entries()) {
    if (index >= (FIXED_FROM[name] ?? Infinity) && descendantsOf({ expressions: [arg] }).expressions.some(isOwn)) {
      reject(translator, `Argument ${index + 1} of ${name} must be a constant.`, arg.range);
    }
  }
}
