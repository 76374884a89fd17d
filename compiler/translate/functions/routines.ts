import { checkedDecimal, type DecimalKind } from "../../base/decimal.js";
import { UNKNOWN, type SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { Form, Routine } from "./form.js";

/** A routine that works the same for all types. The signatures vouch for the types of `run`'s parameters. */
export function plainRoutine<Args extends readonly (Value | undefined)[]>(
  name: string,
  run: (...args: Args) => Value,
): Routine {
  return { name, prepare: () => (args) => run(...(args as Args)) };
}

/** A routine that is also told the types of the call's first argument and of its result. */
export function typedByCall<Args extends readonly (Value | undefined)[]>(
  name: string,
  run: (first: SqlType, result: SqlType, ...args: Args) => Value,
): Routine {
  return { name, prepare: (types, result) => (args) => run(types[0] ?? UNKNOWN, result, ...(args as Args)) };
}

/** A routine that gives a NUMERIC or a BIGNUMERIC, and fails if that is out of range. */
export function decimalRoutine<Args extends readonly (Value | undefined)[]>(
  name: string,
  run: (kind: DecimalKind, ...args: Args) => bigint,
): Routine {
  return typedByCall(name, (_, result, ...args: Args) => {
    const kind = result.kind === "NUMERIC" ? "NUMERIC" : "BIGNUMERIC";
    return checkedDecimal(run(kind, ...args), kind);
  });
}

/** The form of a function that is nothing but a routine. */
export function computed(routine: Routine): Form {
  return (context, ...args) => context.compute(routine, args);
}

/** Picks a form by the type of the result. */
export function byResultType(forms: Readonly<Record<string, Form>>, otherwise: Form): Form {
  return (context, ...args) => (forms[context.type.kind] ?? otherwise)(context, ...args);
}
