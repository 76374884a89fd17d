import type { SqlType } from "../../base/types.js";

export type Kind = Exclude<SqlType["kind"], "UNKNOWN">;

/** Where nothing speaks for one kind over another, the earlier one is taken. */
export const KINDS: readonly Kind[] = [
  "STRING",
  "INT64",
  "FLOAT64",
  "NUMERIC",
  "BIGNUMERIC",
  "DATE",
  "TIMESTAMP",
  "DATETIME",
  "TIME",
  "BOOL",
  "STRUCT",
  "JSON",
  "ARRAY",
  "BYTES",
  "INTERVAL",
  "RANGE",
  "GEOGRAPHY",
];

/** A set of kinds, with one bit for each. */
export type Kinds = number;

const BITS = Object.fromEntries(KINDS.map((kind, index) => [kind, 1 << index])) as Record<Kind, Kinds>;

export const kindsOf = (...kinds: readonly Kind[]): Kinds => kinds.reduce((set, kind) => set | BITS[kind], 0);
export const includes = (kinds: Kinds, kind: Kind): boolean => (kinds & BITS[kind]) !== 0;
export const listKinds = (kinds: Kinds): Kind[] => KINDS.filter((kind) => includes(kinds, kind));
export const isSettled = (kinds: Kinds): boolean => (kinds & (kinds - 1)) === 0;

export const ANY_KIND = kindsOf(...KINDS);
export const NUMBERS = kindsOf("INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64");
export const MOMENTS = kindsOf("DATE", "DATETIME", "TIMESTAMP");

/** In each list, BigQuery turns a kind into any later one without being asked. */
const WIDENINGS: readonly (readonly Kinds[])[] = [
  [BITS.INT64, BITS.NUMERIC, BITS.BIGNUMERIC, BITS.FLOAT64],
  [BITS.DATE, BITS.DATETIME],
];
const NARROWINGS = WIDENINGS.map((steps) => steps.toReversed());

function onwards(kinds: Kinds, lists: typeof WIDENINGS): Kinds {
  let reached = kinds;
  for (const steps of lists) {
    let isReached = false;
    for (const step of steps) if ((isReached ||= (kinds & step) !== 0)) reached |= step;
  }
  return reached;
}

/** What values of these kinds may be used as. */
export const widened = (kinds: Kinds): Kinds => onwards(kinds, WIDENINGS);

/** What may be used where one of these kinds is wanted. */
export const accepted = (kinds: Kinds): Kinds => onwards(kinds, NARROWINGS);

/** What may be compared with these kinds. */
export const comparable = (kinds: Kinds): Kinds => accepted(widened(kinds));
