import { UserError, type Diagnostic } from "../base/diagnostic.js";

type Problem = Omit<Diagnostic, "severity">;

export const MEMORY_LIMIT_VARIABLE = "SQLXC_MEMORY_LIMIT";

export const INTERRUPTED: Problem = { code: "interrupted", message: "The work was interrupted." };

/** A statement failed in DuckDB. The diagnostic is in BigQuery's terms, and has no place yet. */
export class EngineError extends UserError {
  /** DuckDB's own words, which are not for users. */
  readonly original: string;

  constructor(original: string) {
    super(explain(original));
    this.original = original;
  }
}

/** For housekeeping, whose failure in DuckDB does no harm. */
export function unlessEngineFailed(error: unknown): void {
  if (!(error instanceof EngineError)) throw error;
}

const failure = (message: string): Problem => ({ code: "query-failed", message });

const TYPE_NAMES: readonly (readonly [RegExp, string])[] = [
  [/\bDECIMAL(\(\d+(, ?\d+)?\))?/g, "NUMERIC"],
  [/\b(U?BIGINT|U?HUGEINT|INTEGER|U?INT(8|16|32|128))\b/g, "INT64"],
  [/\bDOUBLE\b/g, "FLOAT64"],
  [/\bVARCHAR\b/g, "STRING"],
  [/\bBLOB\b/g, "BYTES"],
  [/\bBIGNUM\b/g, "BIGNUMERIC"],
  [/\bBOOLEAN\b/g, "BOOL"],
  [/\bTIMESTAMP WITH TIME ZONE\b/g, "TIMESTAMP"],
];

function inBigQueryTerms(text: string): string {
  const [sentence = ""] = text.split(/\n| when casting from source column/);
  return TYPE_NAMES.reduce((renamed, [pattern, name]) => renamed.replace(pattern, name), sentence);
}

/** The first pattern that DuckDB's message matches explains it. */
const EXPLANATIONS: readonly (readonly [RegExp, (...groups: string[]) => Problem])[] = [
  [/^INTERRUPT Error/i, () => INTERRUPTED],
  [
    /^Invalid Input Error: More than one row returned by a subquery/,
    () => failure("Scalar subquery produced more than one element"),
  ],
  // What our own functions and `error()` raise.
  [/^Invalid Input Error: ([^]*?)(?:\n\nLINE \d+:[^]*)?$/, (message) => failure(message)],
  [/^[\w ]+ Error: Division by zero/i, () => failure("division by zero")],
  [/^Out of Range Error: Overflow in \w+ of INT64 \((.*)\)/, (sum) => failure(`Integer overflow: ${sum}`)],
  [/^Out of Range Error: Overflow in \w+ of DECIMAL/, () => failure("NUMERIC overflow")],
  [/^Conversion Error: Type INT128 with value (\S+) .* INT64/, (value) => failure(`Integer overflow: ${value}`)],
  [/^(?:Out of Range|Conversion|Decimal|Divide by Zero) Error: (.*)/, (cause) => failure(inBigQueryTerms(cause))],
  [
    /^Out of Memory Error/,
    () => ({
      code: "out-of-memory",
      message: "The query needs more memory than the local engine may use.",
      hint: `Raise the limit, as in ${MEMORY_LIMIT_VARIABLE}=4GB, and see that the disk has room.`,
    }),
  ],
  [
    /No space left on device|Disk quota exceeded|File too large/i,
    () => ({ code: "disk-full", message: "The disk is full.", hint: "Free some space and run again." }),
  ],
  [
    /^TransactionContext Error: .*conflict/i,
    () => ({
      code: "concurrent-update",
      message: "Another statement changed the same table at the same time.",
      hint: "Make one of the two actions depend on the other.",
    }),
  ],
  [
    /^TransactionContext Error: Current transaction is aborted/,
    () => failure("An earlier error has undone the changes that this statement builds on."),
  ],
  [
    /^Constraint Error: NOT NULL constraint failed: .*\.(.*)/,
    (name) => failure(`Required field ${name} cannot be null`),
  ],
  [/^(?:IO|Permission) Error: (.*)/, (cause) => ({ code: "file-error", message: cause })],
];

function explain(original: string): Problem {
  for (const [pattern, problem] of EXPLANATIONS) {
    const match = pattern.exec(original);
    if (match) return problem(...match.slice(1));
  }
  return {
    code: "unsupported",
    message: `The local engine cannot run this statement: ${inBigQueryTerms(original.replace(/^[\w ]+ Error: /, ""))}`,
    hint: "This is a limit of sqlxc, not a fault in the SQL. Please report it, with the statement.",
  };
}

/** Not `instanceof Error`, which fails for errors that native code made when we run inside a `vm` context. */
export const messageOf = (error: unknown): string => String((error as Partial<Error> | undefined)?.message ?? error);
