import { getOrAdd } from "../../../base/maps.js";
import type { SqlType } from "../../../base/types.js";
import { ValueError, type Value } from "../../../base/values.js";
import type { Form, FormContext, Operand, Routine } from "../form.js";

type Plain = null | boolean | number | string | readonly Plain[];

/**
 * One routine for both STRING and BYTES. `run` sees bytes as a string with a character for each, so what it does to
 * characters it does to bytes. It sees an INT64 as a number, which is exact for any position in a real value.
 */
export function textRoutine<Args extends unknown[]>(name: string, run: (...args: Args) => Plain): Routine {
  return {
    name,
    prepare: (_, resultType) => (args) => fromPlain(run(...(args.map(toPlain) as Args)), resultType),
  };
}

function toPlain(value: Value): unknown {
  if (typeof value === "bigint") return Number(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString("latin1");
  return Array.isArray(value) ? value.map(toPlain) : value;
}

function fromPlain(result: Plain, type: SqlType): Value {
  if (typeof result === "number") return BigInt(result);
  if (typeof result === "string" && type.kind === "BYTES") return Buffer.from(result, "latin1");
  if (Array.isArray(result) && type.kind === "ARRAY") return result.map((item: Plain) => fromPlain(item, type.element));
  return result;
}

/** A form that is DuckDB's own for strings, where `native` gives one, and the routine otherwise. */
export function nativeForStrings(
  routine: Routine,
  native: (context: FormContext, ...args: Operand[]) => Native | undefined,
): Form {
  return (context, ...args) => {
    const form = args[0]?.type.kind === "BYTES" ? undefined : native(context, ...args);
    if (form === undefined) return context.compute(routine, args);
    if (typeof form === "string") return form;
    return `CASE WHEN ${form.unless} THEN ${context.compute(routine, args)} ELSE ${form.sql} END`;
  };
}

/** SQL that is right for every row, or for those in which a condition does not hold. */
export type Native = string | { readonly sql: string; readonly unless: string };

export function requireThat(condition: boolean, message: string): asserts condition {
  if (!condition) throw new ValueError(message);
}

/** Keeps the latest results of `make`, for arguments such as patterns, which seldom change from row to row. */
export function remembering<T>(make: (key: string) => T): (key: string) => T {
  const capacity = 1000;
  const results = new Map<string, T>();
  return (key) => {
    if (results.size === capacity && !results.has(key)) results.clear();
    return getOrAdd(results, key, () => make(key));
  };
}
