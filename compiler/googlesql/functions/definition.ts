import type { SqlType } from "../../base/types.js";
import type { Expression } from "../typed/expression.js";

/**
 * One function or operator; an operator's key starts with `$`.
 *
 * A signature reads `(value STRING, position INT64, length? INT64) -> STRING`. A parameter is one of:
 *
 * - `name TYPE`, which is required, or `name? TYPE`, which may be left off the end;
 * - `name TYPE = 'literal'`, which is filled in when left out;
 * - `name => TYPE = 'literal'`, likewise, and which a call may give by name;
 * - `...name TYPE`, any number of times.
 *
 * Besides BigQuery's types there are:
 *
 * - `T`, the supertype of all that is passed as `T`, also inside `ARRAY<T>` and `RANGE<T>`;
 * - `ANY`, which takes any type as it is;
 * - `KEYWORD`, a bare word such as `MONTH`, `WEEK(MONDAY)` or `NFKC`, passed on as an upper-case STRING literal;
 * - `STEP`, written `INTERVAL n PART`, passed on as two arguments: an INT64 and a keyword.
 *
 * The signature that needs the least coercion wins, and of equals the first.
 */
export interface FunctionDefinition {
  /** An aggregate may also be called with OVER; a window function must be. */
  readonly kind: "scalar" | "aggregate" | "window";
  readonly signatures: readonly string[];
  /** One sentence, for the manual and the editor. */
  readonly summary: string;
  /** What `T` must allow. */
  readonly requires?: "equality" | "grouping" | "ordering";
  /** The optional clauses that an aggregate or window function takes. */
  readonly clauses?: readonly ("distinct" | "nulls" | "having" | "orderBy" | "limit" | "frame")[];
  /** Whether a window function needs ORDER BY in its window, or allows none. */
  readonly windowOrder?: "required" | "forbidden";
  /** Set when the same arguments can give another result. */
  readonly varies?: "clock" | "random";
  /** Says what is wrong with arguments that fit a signature, such as a date part that the type lacks. */
  readonly check?: (args: readonly Expression[]) => string | undefined;
  /** For a result type that a signature cannot spell, and gives as `ANY`. */
  readonly resultType?: (args: readonly Expression[]) => SqlType;
}

/** One family of functions, by upper-case name. */
export type FunctionTable = Readonly<Record<string, FunctionDefinition>>;

export const DECIMAL_TYPES = ["NUMERIC", "BIGNUMERIC"];
export const EXACT_TYPES = ["INT64", ...DECIMAL_TYPES];
export const FRACTIONAL_TYPES = ["FLOAT64", ...DECIMAL_TYPES];
export const NUMBER_TYPES = ["INT64", ...FRACTIONAL_TYPES];

/** One signature for each type, which stands where the template has `#`. */
export function overloads(template: string, types: readonly string[]): string[] {
  return types.map((type) => template.replaceAll("#", type));
}

export function scalar(summary: string, ...signatures: readonly (string | readonly string[])[]): FunctionDefinition {
  return { kind: "scalar", summary, signatures: signatures.flat() };
}

/** A scalar function whose `T` must allow comparing of this kind. */
export function requiring(
  requires: FunctionDefinition["requires"],
  summary: string,
  signature: string,
): FunctionDefinition {
  return { ...scalar(summary, signature), requires };
}

/** The signature once with STRING and once with BYTES in the place of `TEXT`. */
export function onText(signature: string): string[] {
  return ["STRING", "BYTES"].map((type) => signature.replaceAll("TEXT", type));
}

export function isNullLiteral(argument: Expression | undefined): boolean {
  return argument?.kind === "literal" && argument.value === null;
}
