import { requiring, scalar, type FunctionTable } from "./definition.js";

const PAIR = "(left T, right T) -> BOOL";
const CONDITION = "(value BOOL) -> BOOL";
const CONDITIONS = "(first BOOL, ...others BOOL) -> BOOL";

export const COMPARISON_FUNCTIONS: FunctionTable = {
  $equal: requiring("equality", "Whether two values are equal.", PAIR),
  $not_equal: requiring("equality", "Whether two values differ.", PAIR),
  $less: requiring("ordering", "Whether the first value is less than the second.", PAIR),
  $less_or_equal: requiring("ordering", "Whether the first value is at most the second.", PAIR),
  $greater: requiring("ordering", "Whether the first value is greater than the second.", PAIR),
  $greater_or_equal: requiring("ordering", "Whether the first value is at least the second.", PAIR),
  $between: requiring(
    "ordering",
    "Whether a value lies between two others, both included.",
    "(value T, low T, high T) -> BOOL",
  ),
  $is_distinct: requiring("grouping", "Whether two values differ, taking NULL and NaN as equal to themselves.", PAIR),
  $is_null: scalar("Whether a value is NULL.", "(value ANY) -> BOOL"),
  $is_true: scalar("Whether a value is TRUE; never NULL.", CONDITION),
  $is_false: scalar("Whether a value is FALSE; never NULL.", CONDITION),
  $not: scalar("The opposite of a condition.", CONDITION),
  $and: scalar("Whether all conditions hold.", CONDITIONS),
  $or: scalar("Whether any condition holds.", CONDITIONS),
  $in: requiring("equality", "Whether a value equals any item of a list.", "(value T, ...items T) -> BOOL"),
  $in_array: requiring(
    "equality",
    "Whether a value equals any element of an array.",
    "(value T, items ARRAY<T>) -> BOOL",
  ),
};
