import { NUMBER_TYPES, overloads, scalar, type FunctionTable, requiring } from "./definition.js";

const SUBSCRIPT = "(array ARRAY<T>, index INT64) -> T";
const SEARCH_FOR_MANY = "(array ARRAY<T>, values ARRAY<T>) -> BOOL";

export const ARRAY_FUNCTIONS: FunctionTable = {
  $offset: scalar("Gives the element at an index counted from 0.", SUBSCRIPT),
  $ordinal: scalar("Gives the element at an index counted from 1.", SUBSCRIPT),
  $safe_offset: scalar("Gives the element at an index counted from 0, or NULL if there is none.", SUBSCRIPT),
  $safe_ordinal: scalar("Gives the element at an index counted from 1, or NULL if there is none.", SUBSCRIPT),
  ARRAY_FIRST: scalar("Gives the first element, failing if there is none.", "(array ARRAY<T>) -> T"),
  ARRAY_LAST: scalar("Gives the last element, failing if there is none.", "(array ARRAY<T>) -> T"),
  ARRAY_LENGTH: scalar("Counts the elements.", "(array ARRAY<T>) -> INT64"),
  ARRAY_CONCAT: scalar("Joins arrays end to end.", "(first ARRAY<T>, ...rest ARRAY<T>) -> ARRAY<T>"),
  ARRAY_REVERSE: scalar("Puts the elements in the opposite order.", "(array ARRAY<T>) -> ARRAY<T>"),
  ARRAY_SLICE: scalar(
    "Gives the elements from one offset to another; a negative offset counts from the end.",
    "(array ARRAY<T>, start_offset INT64, end_offset INT64) -> ARRAY<T>",
  ),
  ARRAY_TO_STRING: scalar(
    "Joins the elements with a delimiter, leaving out NULLs unless given text for them.",
    overloads("(array ARRAY<#>, delimiter #, null_text? #) -> #", ["STRING", "BYTES"]),
  ),
  ARRAY_INCLUDES: requiring(
    "equality",
    "Tells whether an element equals the value.",
    "(array ARRAY<T>, value T) -> BOOL",
  ),
  ARRAY_INCLUDES_ANY: requiring("equality", "Tells whether any of the values is in the array.", SEARCH_FOR_MANY),
  ARRAY_INCLUDES_ALL: requiring("equality", "Tells whether all of the values are in the array.", SEARCH_FOR_MANY),
  ARRAY_IS_DISTINCT: requiring("grouping", "Tells whether no element is repeated.", "(array ARRAY<T>) -> BOOL"),
  GENERATE_ARRAY: scalar(
    "Counts from start to end, both included, in steps.",
    overloads("(start #, end #, step # = '1') -> ARRAY<#>", NUMBER_TYPES),
  ),
};
