import { mapList, withList } from "../lists.js";
import { orderable } from "../ordering.js";
import { APPROXIMATE_FORMS } from "./aggregate/approximate.js";
import { fixedValue, type AggregateForm } from "./aggregate/form.js";
import { LIST_FORMS } from "./aggregate/of-lists.js";
import { STATISTICAL_FORMS } from "./aggregate/statistics.js";
import { average, sum } from "./aggregate/sums.js";

const native =
  (name: string): AggregateForm =>
  (context, value) =>
    context.aggregate(name, value.sql);

function extreme(name: "min" | "max"): AggregateForm {
  return (context, { sql, type }) => {
    // DuckDB has NaN above every number, so its max() is right and its min() is not.
    if (type.kind === "FLOAT64")
      return name === "max" ? context.aggregate("max", sql) : `-${context.aggregate("max", `-${sql}`)}`;
    const key = orderable(sql, type);
    if (key === sql) return context.aggregate(name, sql);
    return `${context.aggregate(name, `CASE WHEN ${sql} IS NOT NULL THEN {k: ${key}, v: ${sql}} END`)}['v']`;
  };
}

const joinStrings: AggregateForm = (context, value, ...[given]) => {
  const inBytes = value.type.kind === "BYTES";
  const delimiter = given ?? context.literal(inBytes ? Buffer.from(",") : ",", value.type);
  const asText = (sql: string): string => (inBytes ? `hex(${sql})` : sql);
  const joined = withList(context, context.collect(value, "ignore"), (values) => {
    const texts = inBytes ? mapList(context, values, asText) : values;
    if (delimiter.constant !== undefined) {
      fixedValue(context, delimiter, "The delimiter of STRING_AGG");
      return `list_aggr(${texts}, 'string_agg', ${asText(delimiter.sql)})`;
    }
    // DuckDB takes only a constant, so each value but the first brings its own delimiter.
    const checked = `COALESCE(${asText(delimiter.sql)}, ${context.fail("The delimiter of STRING_AGG must not be NULL.")})`;
    const separator = context.aggregate("first", checked);
    const pieces = mapList(
      context,
      texts,
      (text, at) => `CASE WHEN ${at} = 1 THEN ${text} ELSE ${separator} || ${text} END`,
    );
    return `list_aggr(${pieces}, 'string_agg', '')`;
  });
  return inBytes ? `unhex(${joined})` : joined;
};

const count: AggregateForm = (context, ...args) => context.aggregate("count", args[0]?.sql ?? "*");

/** MAX_BY, MIN_BY and APPROX_COUNT_DISTINCT are other spellings of these: see `SHORTHANDS`. */
export const AGGREGATE_FORMS: ReadonlyMap<string, AggregateForm> = new Map(
  Object.entries<AggregateForm>({
    ...APPROXIMATE_FORMS,
    ...LIST_FORMS,
    ...STATISTICAL_FORMS,
    ANY_VALUE: native("any_value"),
    ARRAY_AGG: (context, value) => context.collect(value, context.nulls ?? "respect"),
    ARRAY_CONCAT_AGG: (context, value) => `flatten(${context.collect(value, "ignore")})`,
    AVG: average,
    BIT_AND: native("bit_and"),
    BIT_OR: native("bit_or"),
    BIT_XOR: native("bit_xor"),
    COUNT: count,
    COUNTIF: (context, condition) => context.aggregate("count", `CASE WHEN ${condition.sql} THEN true END`),
    LOGICAL_AND: native("bool_and"),
    LOGICAL_OR: native("bool_or"),
    MAX: extreme("max"),
    MIN: extreme("min"),
    STRING_AGG: joinStrings,
    SUM: sum,
  }),
);
