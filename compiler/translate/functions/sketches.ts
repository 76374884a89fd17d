// The HLL_COUNT functions.
import type { ArrayType, SqlType } from "../../base/types.js";
import { ValueError } from "../../base/values.js";
import type { FormTable, Routine } from "./form.js";
import { computed, plainRoutine } from "./routines.js";
import { fingerprint2011 } from "./sketches/fingerprint.js";
import { estimate, merge, PRECISIONS, readSketch, sketchOf, writeSketch } from "./sketches/sketch.js";

type Input = bigint | string | Uint8Array;

/**
 * The codes by which a sketch names its type. How BigQuery names and hashes decimals is not published, so those have
 * codes of our own, and merging such a sketch with one of BigQuery's fails instead of counting values twice.
 */
const VALUE_TYPES: Partial<Record<SqlType["kind"], number>> = {
  INT64: 8,
  STRING: 11,
  BYTES: 11,
  NUMERIC: 73_001,
  BIGNUMERIC: 73_002,
};

function bytesOf(value: Input, { kind }: SqlType): Buffer {
  if (typeof value !== "bigint") return Buffer.from(value);
  if (kind !== "INT64") return Buffer.from(String(value));
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigInt64LE(value);
  return bytes;
}

const INIT: Routine = {
  name: "hll_init",
  takesNull: true,
  prepare([listType]) {
    const { element: type } = listType as ArrayType;
    function* hashesOf(values: readonly Input[]): Iterable<bigint> {
      for (const value of values) yield fingerprint2011(bytesOf(value, type));
    }
    return ([list, given = BigInt(PRECISIONS.usual)]) => {
      const [values, precision] = [list as readonly Input[] | null, Number(given)];
      if (precision < PRECISIONS.least || precision > PRECISIONS.most) {
        throw new ValueError(`The precision of HLL_COUNT.INIT must be from ${PRECISIONS.least} to ${PRECISIONS.most}.`);
      }
      if (!values) return null;
      const about = { valueType: VALUE_TYPES[type.kind] ?? 0, valueCount: values.length, precision };
      return writeSketch(sketchOf(hashesOf(values), about));
    };
  },
};

/** Where a sketch is NULL, or a group has none, the count is 0. */
function counting(name: string, sketchesOf: (argument: never) => readonly Uint8Array[]): Routine {
  return {
    name,
    takesNull: true,
    prepare:
      () =>
      ([argument]) =>
        argument === null ? 0n : BigInt(estimate(merge(sketchesOf(argument as never).map(readSketch)))),
  };
}

export const SKETCH_FORMS: FormTable = {
  "HLL_COUNT.EXTRACT": computed(counting("hll_extract", (sketch: Uint8Array) => [sketch])),
};

/** Each takes the list of a group's values. */
export const SKETCH_LIST_FORMS: FormTable = {
  "HLL_COUNT.INIT": computed(INIT),
  "HLL_COUNT.MERGE": computed(counting("hll_merge", (sketches: readonly Uint8Array[]) => sketches)),
  "HLL_COUNT.MERGE_PARTIAL": computed(
    plainRoutine("hll_merge_partial", (sketches: readonly Uint8Array[]) =>
      writeSketch(merge(sketches.map(readSketch))),
    ),
  ),
};
