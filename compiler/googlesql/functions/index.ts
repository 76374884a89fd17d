// The signatures of BigQuery's functions and operators, in one table for each family. They say what a call takes and
// gives, and nothing of how it is computed: translate/functions/ has that, under the same keys.

import type { FunctionDefinition, FunctionTable } from "./definition.js";
import { AGGREGATE_FUNCTIONS } from "./aggregate.js";
import { ARITHMETIC_FUNCTIONS } from "./arithmetic.js";
import { ARRAY_FUNCTIONS } from "./array.js";
import { COMPARISON_FUNCTIONS } from "./comparison.js";
import { CONDITIONAL_FUNCTIONS } from "./conditional.js";
import { DATE_TIME_FUNCTIONS } from "./date-time.js";
import { FORMAT_FUNCTIONS } from "./format.js";
import { GEOGRAPHY_FUNCTIONS } from "./geography.js";
import { HASH_FUNCTIONS } from "./hash.js";
import { JSON_FUNCTIONS } from "./json.js";
import { MATH_FUNCTIONS } from "./math.js";
import { NET_FUNCTIONS } from "./net.js";
import { RANGE_FUNCTIONS } from "./range.js";
import { REGEXP_FUNCTIONS } from "./regexp.js";
import { STRING_FUNCTIONS } from "./string.js";
import { WINDOW_FUNCTIONS } from "./window.js";

export const FAMILIES: Readonly<Record<string, FunctionTable>> = {
  aggregate: AGGREGATE_FUNCTIONS,
  arithmetic: ARITHMETIC_FUNCTIONS,
  array: ARRAY_FUNCTIONS,
  comparison: COMPARISON_FUNCTIONS,
  conditional: CONDITIONAL_FUNCTIONS,
  "date-time": DATE_TIME_FUNCTIONS,
  format: FORMAT_FUNCTIONS,
  geography: GEOGRAPHY_FUNCTIONS,
  hash: HASH_FUNCTIONS,
  json: JSON_FUNCTIONS,
  math: MATH_FUNCTIONS,
  net: NET_FUNCTIONS,
  range: RANGE_FUNCTIONS,
  regexp: REGEXP_FUNCTIONS,
  string: STRING_FUNCTIONS,
  window: WINDOW_FUNCTIONS,
};

export const FUNCTIONS: ReadonlyMap<string, FunctionDefinition> = new Map(
  Object.values(FAMILIES).flatMap((family) => Object.entries(family)),
);
