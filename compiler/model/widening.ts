import type { SqlType } from "../base/types.js";
import type { Column } from "../lower/stored-schema.js";
import { elementOf } from "./schema-diff.js";

/** The most digits that each exact type holds before and after its point. */
const DIGITS: Partial<Record<SqlType["kind"], readonly [number, number]>> = {
  INT64: [19, 0],
  NUMERIC: [29, 9],
  BIGNUMERIC: [38, 38],
};

function digitsOf({ type, rules }: Column): readonly [number, number] | undefined {
  const [precision, scale = 0] = rules?.parameters ?? [];
  return DIGITS[type.kind] && precision !== undefined ? [precision - scale, scale] : DIGITS[type.kind];
}

/** True if every value of the stored type is the same value in the wanted one. INT64 to FLOAT64 is not so. */
export function isWidening(stored: Column, wanted: Column): boolean {
  if (stored.type.kind === "ARRAY" && wanted.type.kind === "ARRAY")
    return isWidening(elementOf(stored), elementOf(wanted));
  const [from, to] = [digitsOf(stored), digitsOf(wanted)];
  if (from && to) return wanted.type.kind !== "INT64" && to[0] >= from[0] && to[1] >= from[1];
  const lengthOf = ({ rules }: Column): number => rules?.parameters?.[0] ?? Infinity;
  const isText = stored.type.kind === "STRING" || stored.type.kind === "BYTES";
  return isText && stored.type.kind === wanted.type.kind && lengthOf(wanted) >= lengthOf(stored);
}
