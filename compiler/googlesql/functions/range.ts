import { overloads, scalar, type FunctionDefinition, type FunctionTable } from "./definition.js";

const ELEMENT_TYPES = ["DATE", "DATETIME", "TIMESTAMP"];

/** Each signature is repeated with every type of element in the place of `#`. */
function overRanges(summary: string, ...signatures: string[]): FunctionDefinition {
  return scalar(summary, ...signatures.map((signature) => overloads(signature, ELEMENT_TYPES)));
}

export const RANGE_FUNCTIONS: FunctionTable = {
  RANGE: overRanges("Builds a range; a NULL leaves that end open.", "(start #, end #) -> RANGE<#>"),
  RANGE_START: overRanges("A range's lower bound, or NULL if it has none.", "(range RANGE<#>) -> #"),
  RANGE_END: overRanges("A range's upper bound, or NULL if it has none.", "(range RANGE<#>) -> #"),
  RANGE_CONTAINS: overRanges(
    "Whether a range holds a value, or all of another range.",
    "(outer RANGE<#>, inner RANGE<#>) -> BOOL",
    "(range RANGE<#>, value #) -> BOOL",
  ),
  RANGE_OVERLAPS: overRanges("Whether two ranges share a value.", "(first RANGE<#>, second RANGE<#>) -> BOOL"),
  RANGE_INTERSECT: overRanges("The range that two ranges share.", "(first RANGE<#>, second RANGE<#>) -> RANGE<#>"),
  GENERATE_RANGE_ARRAY: overRanges(
    "Splits a range into pieces of one length.",
    "(range RANGE<#>, step INTERVAL, include_last_partial_range BOOL = TRUE) -> ARRAY<RANGE<#>>",
  ),
};
