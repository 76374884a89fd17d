import { INT64, structOf, type ArrayType, type SqlType, type StructType } from "../../../base/types.js";
import { filterList, groupList, mapList, sortList, withList } from "../../lists.js";
import { isPlainlyOrdered } from "../../ordering.js";
import { duckField, duckStruct, duckType } from "../../types.js";
import { NAN } from "../comparison.js";
import type { Operand } from "../form.js";
import { unless } from "../math/guards.js";
import { fixedValue, type AggregateContext, type AggregateForm } from "./form.js";

// BigQuery's estimates are exact for small inputs. Ours are exact for all.

const MOST_RESULTS = 100_000n;

function resultCount(context: AggregateContext, number: Operand, name: string): bigint {
  const subject = `The number given to ${name}`;
  const count = fixedValue(context, number, subject) as bigint;
  return count >= 1n && count <= MOST_RESULTS ? count : context.reject(`${subject} must be from 1 to ${MOST_RESULTS}.`);
}

/** The list in ascending order, with NULL and then NaN first. DuckDB sorts bare values sooner than those with a key. */
function ascending(context: AggregateContext, list: string, type: SqlType): string {
  const plain = `list_sort(${list}, 'ASC', 'NULLS FIRST')`;
  if (isPlainlyOrdered(type)) return plain;
  const byKey = sortList(context, list, (sql) => [{ sql, type, descending: false, nullsFirst: true }]);
  return type.kind === "FLOAT64" ? unless(`list_contains(${list}, ${NAN})`, byKey, plain) : byKey;
}

const quantiles: AggregateForm = (context, value, number) => {
  const count = resultCount(context, number, "APPROX_QUANTILES");
  const values = context.collect(value, context.nulls ?? "ignore");
  return withList(context, ascending(context, values, value.type), (sorted) => {
    const boundary = (step: string): string => `greatest(1, (${step} * len(${sorted}) + ${count - 1n}) // ${count})`;
    return `list_select(${sorted}, ${mapList(context, `range(${count + 1n})`, boundary)})`;
  });
};

/** `groups` is a list of lists of entries, and `describe` gives a group's value and its total. */
function top(context: AggregateContext, groups: string, count: bigint, describe: (group: string) => string[]): string {
  const entry = (context.type as ArrayType).element as StructType;
  const entries = mapList(context, groups, (group) => duckStruct(entry, describe(group)));
  const type = entry.fields[1]?.type ?? INT64;
  const ranked = sortList(context, entries, (sql) => [
    { sql: duckField(sql, 1), type, descending: true, nullsFirst: false },
  ]);
  return `list_slice(${ranked}, 1, ${count})`;
}

/** Each contender's first place is searched for, so more than these are better found by sorting the values. */
const MOST_CONTENDERS = 1024;

/** Among so many first values, enough of those that tie for the last places usually turn up. */
const EARLY_VALUES = 256;

/** The values that may be among the `count` commonest, as a list of `key` and `value`, which is how often it occurs. */
function contenders(context: AggregateContext, value: Operand, values: string, count: bigint): string {
  const nulls = `len(${values}) - list_count(${values})`;
  const ofNull = `CASE WHEN ${nulls} > 0 THEN [{key: NULL, value: ${nulls}}] END`;
  const others = withList(context, `map_entries(${context.aggregate("histogram", value.sql)})`, (counted) => {
    const counts = mapList(context, counted, (entry) => `${entry}['value']`);
    return context.bind(`list_reverse_sort(${counts})[least(${count}, len(${counted}))]`, INT64, ({ sql: cut }) => {
      const having = (test: string): string =>
        filterList(context, counted, (entry) => `${entry}['value'] ${test} ${cut}`);
      const tied = mapList(context, having("="), (entry) => `${entry}['key']`);
      const kept = withList(
        context,
        `list_intersect(${tied}, list_slice(${values}, 1, ${EARLY_VALUES}))`,
        (early) => `CASE WHEN len(${early}) >= ${count} THEN ${early} ELSE ${tied} END`,
      );
      return `list_concat(${having(">")}, ${mapList(context, kept, (key) => `{key: ${key}, value: ${cut}}`)})`;
    });
  });
  return `list_concat(${others}, ${ofNull})`;
}

/** Of values that are equally common, the one that occurs first comes first. */
const topCount: AggregateForm = (context, value, number) => {
  const count = resultCount(context, number, "APPROX_TOP_COUNT");
  const values = context.collect(value, "respect");
  const groups = groupList(context, values, (element) => element);
  const bySorting = top(context, groups, count, (group) => [`${group}[1]`, `len(${group})`]);
  if (!isPlainlyOrdered(value.type)) return bySorting;
  const byCounting = withList(context, contenders(context, value, values, count), (entries) => {
    const ranks = mapList(
      context,
      entries,
      (entry) => `{negated: -CAST(${entry}['value'] AS BIGINT), place: list_position(${values}, ${entry}['key'])}`,
    );
    const best = mapList(context, `list_slice(list_sort(${ranks}), 1, ${count})`, (rank) =>
      duckStruct((context.type as ArrayType).element as StructType, [
        `${values}[${rank}['place']]`,
        `-${rank}['negated']`,
      ]),
    );
    return `CASE WHEN len(${entries}) BETWEEN 1 AND ${MOST_CONTENDERS} THEN ${best} END`;
  });
  return `COALESCE(${byCounting}, ${bySorting})`;
};

const topSum: AggregateForm = (context, value, weight, number) => {
  const zero = context.literal(weight.type.kind === "FLOAT64" ? 0 : 0n, weight.type).sql;
  const invalid = `${weight.sql} < ${zero}${weight.type.kind === "FLOAT64" ? ` OR isnan(${weight.sql})` : ""}`;
  const checked = `CASE WHEN ${invalid} THEN ${context.fail("APPROX_TOP_SUM does not support negative or NaN weights")} ELSE ${weight.sql} END`;
  const type = structOf([
    { name: "value", type: value.type },
    { name: "weight", type: weight.type },
  ]);
  const pairs = context.collect({ sql: duckStruct(type, [value.sql, checked]), type }, "respect");
  const groups = groupList(context, pairs, (pair) => duckField(pair, 0));
  return top(context, groups, resultCount(context, number, "APPROX_TOP_SUM"), (group) => [
    duckField(`${group}[1]`, 0),
    `CAST(list_sum(${mapList(context, group, (pair) => duckField(pair, 1))}) AS ${duckType(weight.type)})`,
  ]);
};

export const APPROXIMATE_FORMS: Readonly<Record<string, AggregateForm>> = {
  APPROX_QUANTILES: quantiles,
  APPROX_TOP_COUNT: topCount,
  APPROX_TOP_SUM: topSum,
};
