import { checkedCount, type WindowContext, type WindowForm } from "./aggregate/form.js";
import { continuousPercentile, discretePercentile } from "./aggregate/percentiles.js";

const nullsClause = ({ nulls }: WindowContext): string => (nulls === "ignore" ? " IGNORE NULLS" : "");

const numbering =
  (name: string): WindowForm =>
  (context) =>
    context.over(`${name}()`);

const atEdge =
  (name: string): WindowForm =>
  (context, value) =>
    context.over(`${name}(${value.sql}${nullsClause(context)})`);

function atOffset(name: "LAG" | "LEAD"): WindowForm {
  return (context, value, ...[offset, fallback]) => {
    const rows = offset ? checkedCount(context, offset, `The offset of ${name}`, 0n) : 1n;
    return context.over(`${name}(${value.sql}, ${rows}${fallback ? `, ${fallback.sql}` : ""})`);
  };
}

export const WINDOW_FORMS: ReadonlyMap<string, WindowForm> = new Map(
  Object.entries<WindowForm>({
    CUME_DIST: numbering("cume_dist"),
    DENSE_RANK: numbering("dense_rank"),
    FIRST_VALUE: atEdge("first_value"),
    IS_FIRST: (context, count) =>
      `${context.over("row_number()")} <= ${checkedCount(context, count, "The argument of IS_FIRST", 0n)}`,
    IS_LAST: (context, count) =>
      `${context.overPartition("count(*)")} - ${context.over("row_number()")} < ${checkedCount(context, count, "The argument of IS_LAST", 0n)}`,
    LAG: atOffset("LAG"),
    LAST_VALUE: atEdge("last_value"),
    LEAD: atOffset("LEAD"),
    NTH_VALUE: (context, value, position) => {
      const row = checkedCount(context, position, "The position given to NTH_VALUE", 1n);
      return context.over(`nth_value(${value.sql}, ${row}${nullsClause(context)})`);
    },
    NTILE: (context, buckets) =>
      context.over(`ntile(${checkedCount(context, buckets, "The number of buckets of NTILE", 1n)})`),
    PERCENT_RANK: numbering("percent_rank"),
    PERCENTILE_CONT: continuousPercentile,
    PERCENTILE_DISC: discretePercentile,
    RANK: numbering("rank"),
    ROW_NUMBER: numbering("row_number"),
  }),
);
