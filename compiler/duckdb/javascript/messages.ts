import type { SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { JavaScriptCode } from "../../translate/functions/form.js";

export const TIME_LIMIT_MS = 30_000;

/** For the functions' objects. With their typed arrays, which V8 does not count, the process may hold twice as much. */
export const MEMORY_LIMIT_MIB = 512;

export interface Definition extends JavaScriptCode {
  readonly argumentTypes: readonly SqlType[];
  readonly resultType: SqlType;
}

export interface Request {
  /** The sandbox keeps each function under its number, so only a function's first request needs its definition. */
  readonly number: number;
  readonly definition?: Definition;
  readonly columns: readonly (readonly Value[])[];
}

export type Reply = { readonly values: Value[] } | { readonly failure: string };

/** What the relay hands back: a serialised `Reply`, or why the sandbox has ended. */
export type Relayed = { readonly reply: Uint8Array } | { readonly ended: string; readonly isOutOfMemory: boolean };
