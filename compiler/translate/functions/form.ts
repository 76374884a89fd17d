import type { SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";

/** DuckDB SQL that can stand anywhere without brackets, and whose DuckDB type is exactly the one for `type`. */
export interface Operand {
  readonly sql: string;
  readonly type: SqlType;
  /** Present when the value is known before the query runs. */
  readonly constant?: Value;
  /** Present when the value is an INT64 cast to NUMERIC or FLOAT64: that INT64, which needs less work and fewer guards. */
  readonly integer?: Operand;
}

/** A function of our own, for what DuckDB has no exact form of. It throws `ValueError` where BigQuery fails. */
export interface Routine {
  /** Unique among routines, in snake case. */
  readonly name: string;
  /** Without this, a NULL argument gives NULL and `run` is not called. */
  readonly takesNull?: boolean;
  /** Set when the same arguments can give another result. */
  readonly volatile?: boolean;
  /** Called once for each set of argument types; what it returns is called once a row. */
  readonly prepare: (argumentTypes: readonly SqlType[], resultType: SqlType) => (args: readonly Value[]) => Value;
}

export interface JavaScriptCode {
  readonly parameters: readonly string[];
  readonly body: string;
  readonly libraryCode: readonly string[];
  /** A row that fails gives NULL. */
  readonly safe: boolean;
}

/** A function of the user's, which the engine runs apart from our own code. It takes NULLs too. */
export interface JavaScriptRoutine extends Pick<Routine, "name" | "volatile"> {
  readonly code: JavaScriptCode;
}

/** What a form has to work with. */
export interface FormContext {
  /** The type that the call must yield. */
  readonly type: SqlType;
  /** The statement's one instant, in microseconds since 1970. */
  now(): bigint;
  /** SQL that fails the query with this message, or that is NULL under `SAFE.`. Operands are spliced in as text. */
  fail(...message: readonly (string | Operand)[]): string;
  /** Gives up on a call that has no exact form, naming what is missing: "FORMAT with a %p". */
  refuse(construct: string): never;
  /** SQL that calls a routine. Its result has the call's type, unless another is given. */
  compute(routine: Routine, args: readonly Operand[], type?: SqlType): string;
  /** The form of another function or operator. */
  call(name: string, args: readonly Operand[], type: SqlType): Operand;
  cast(operand: Operand, type: SqlType): Operand;
  literal(value: Value, type: SqlType): Operand;
  /** What `body` gives, or NULL where that would fail, as if under `SAFE.`. */
  safely(body: (context: FormContext) => string): string;
  /** Names an intermediate result, so that `body` can use it often and it is computed once. */
  bind(sql: string, type: SqlType, body: (value: Operand) => string): string;
  /** A lambda, for DuckDB's list functions, of an element and its position from 1. */
  lambda(body: (element: string, position: string) => string): string;
}

/**
 * The DuckDB SQL for one call. A form may repeat an argument freely, also inside a lambda: the translator sees to it
 * that each is evaluated once. It also brackets the result, and turns DuckDB's own errors into NULL under `SAFE.`.
 */
export type Form = (context: FormContext, ...args: Operand[]) => string;

/** One family's forms, under the keys of its signatures. */
export type FormTable = Readonly<Record<string, Form>>;
