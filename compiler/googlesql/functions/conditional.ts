import { EXACT_TYPES, overloads, requiring, scalar, type FunctionTable } from "./definition.js";

const ANY_NUMBER = overloads("(value #) -> #", [...EXACT_TYPES, "FLOAT64"]);

/** CASE has no entry, since no signature can spell its pairs: the analyser types `$case` and `$case_value` itself. */
export const CONDITIONAL_FUNCTIONS: FunctionTable = {
  IF: scalar(
    "The second argument if the condition is TRUE, and otherwise the third.",
    "(condition BOOL, true_result T, else_result T) -> T",
  ),
  IFNULL: scalar("The first argument, or the second if the first is NULL.", "(value T, null_result T) -> T"),
  NULLIF: requiring(
    "equality",
    "NULL if the arguments are equal, and otherwise the first.",
    "(value T, value_to_match T) -> T",
  ),
  COALESCE: scalar("The first argument that is not NULL.", "(value T, ...others T) -> T"),
  NULLIFZERO: scalar("NULL if the number is zero, and otherwise the number.", ANY_NUMBER),
  ZEROIFNULL: scalar("Zero if the number is NULL, and otherwise the number.", ANY_NUMBER),
  ERROR: scalar(
    "Fails the query with a message. Like NULL, it fits where a value of any type is expected.",
    "(message STRING) -> INT64",
  ),
  IFERROR: scalar("The first argument, or the second if the first fails.", "(attempt T, fallback T) -> T"),
  ISERROR: scalar("Whether the argument fails.", "(attempt ANY) -> BOOL"),
  NULLIFERROR: scalar("The argument, or NULL if it fails.", "(attempt T) -> T"),
};
