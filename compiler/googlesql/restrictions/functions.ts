// Which functions BigQuery has. GoogleSQL's own reference lists more than BigQuery's does, and some of those work on
// BigQuery all the same, so only the ones that it is known to lack are errors.
import { nearestName } from "../../base/wording.js";
import type { Scope } from "../analysis/scope.js";
import { supplyHint } from "../analysis/user-functions.js";
import { FUNCTIONS } from "../functions/index.js";
import { wordSet } from "../syntax/lexer.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Column, Expression } from "../typed/expression.js";
import { descendantsOf } from "../typed/rewrite.js";

/** In BigQuery's reference, though the function tables need not have them. */
const DOCUMENTED =
  wordSet(`AEAD.DECRYPT_BYTES AEAD.DECRYPT_STRING AEAD.ENCRYPT AGG BAG_OF_WORDS DETERMINISTIC_DECRYPT_BYTES
  DETERMINISTIC_DECRYPT_STRING DETERMINISTIC_ENCRYPT DLP_DETERMINISTIC_DECRYPT DLP_DETERMINISTIC_ENCRYPT DLP_KEY_CHAIN
  GROUPING KEYS.ADD_KEY_FROM_RAW_BYTES KEYS.KEYSET_CHAIN KEYS.KEYSET_FROM_JSON KEYS.KEYSET_LENGTH KEYS.KEYSET_TO_JSON
  KEYS.NEW_KEYSET KEYS.NEW_WRAPPED_KEYSET KEYS.REWRAP_KEYSET KEYS.ROTATE_KEYSET KEYS.ROTATE_WRAPPED_KEYSET
  S2_CELLIDFROMPOINT S2_COVERINGCELLIDS SEARCH SESSION_USER TEXT_ANALYZE TF_IDF TYPEOF
  ST_ANGLE ST_AREA ST_ASBINARY ST_ASGEOJSON ST_ASTEXT ST_AZIMUTH ST_BOUNDARY ST_BOUNDINGBOX ST_BUFFER
  ST_BUFFERWITHTOLERANCE ST_CENTROID ST_CENTROID_AGG ST_CLOSESTPOINT ST_CLUSTERDBSCAN ST_CONTAINS ST_CONVEXHULL
  ST_COVEREDBY ST_COVERS ST_DIFFERENCE ST_DIMENSION ST_DISJOINT ST_DISTANCE ST_DUMP ST_DWITHIN ST_ENDPOINT
  ST_EQUALS ST_EXTENT ST_EXTERIORRING ST_GEOGFROM ST_GEOGFROMGEOJSON ST_GEOGFROMTEXT ST_GEOGFROMWKB ST_GEOGPOINT
  ST_GEOGPOINTFROMGEOHASH ST_GEOHASH ST_GEOMETRYTYPE ST_HAUSDORFFDISTANCE ST_HAUSDORFFDWITHIN ST_INTERIORRINGS
  ST_INTERSECTION ST_INTERSECTS ST_INTERSECTSBOX ST_ISCLOSED ST_ISCOLLECTION ST_ISEMPTY ST_ISRING ST_LENGTH
  ST_LINEINTERPOLATEPOINT ST_LINELOCATEPOINT ST_LINESUBSTRING ST_MAKELINE ST_MAKEPOLYGON ST_MAKEPOLYGONORIENTED
  ST_MAXDISTANCE ST_NPOINTS ST_NUMGEOMETRIES ST_NUMPOINTS ST_PERIMETER ST_POINTN ST_REGIONSTATS ST_SIMPLIFY
  ST_SNAPTOGRID ST_STARTPOINT ST_TOUCHES ST_UNION ST_UNION_AGG ST_WITHIN ST_X ST_Y`);

/** In GoogleSQL's reference and not in BigQuery's. By name: what to write instead, where that is short. */
const UNDOCUMENTED: ReadonlyMap<string, string> = new Map([
  ...each("ARRAY_INCLUDES", "Write value IN UNNEST(array)."),
  ...each(
    `ARRAY_INCLUDES_ANY ARRAY_INCLUDES_ALL ARRAY_IS_DISTINCT ARRAY_AVG ARRAY_MAX ARRAY_MIN ARRAY_SUM ARRAY_FILTER
     ARRAY_TRANSFORM ARRAY_FIND ARRAY_FIND_ALL ARRAY_OFFSET ARRAY_OFFSETS ARRAY_FIRST_N ARRAY_LAST_N ARRAY_ZIP
     ARRAY_REMOVE_FIRST_N ARRAY_REMOVE_LAST_N FLATTEN`,
    "Write a subquery that selects from UNNEST(array).",
  ),
  ...each("NULLIFZERO", "Write NULLIF(x, 0)."),
  ...each("ZEROIFNULL", "Write IFNULL(x, 0)."),
  ...each(
    "IFERROR ISERROR NULLIFERROR",
    "Use SAFE_CAST, SAFE_DIVIDE or the SAFE. prefix, which give NULL on an error.",
  ),
  ...each(
    "TIMESTAMP_FROM_UNIX_SECONDS TIMESTAMP_FROM_UNIX_MILLIS TIMESTAMP_FROM_UNIX_MICROS",
    "Use TIMESTAMP_SECONDS, TIMESTAMP_MILLIS or TIMESTAMP_MICROS.",
  ),
  ...each(
    "LAX_BOOL_ARRAY LAX_INT64_ARRAY LAX_FLOAT64_ARRAY LAX_STRING_ARRAY",
    "Convert each element, as in ARRAY(SELECT LAX_INT64(e) FROM UNNEST(JSON_QUERY_ARRAY(json)) AS e).",
  ),
  ...each("JSON_CONTAINS", "Compare the results of JSON_VALUE."),
  ...each("SPLIT_SUBSTR", "Write SPLIT(text, delimiter)[SAFE_ORDINAL(n)]."),
  ...each("PI PI_NUMERIC PI_BIGNUMERIC RADIANS DEGREES", "ACOS(-1) is pi."),
  ...each("DOT_PRODUCT MANHATTAN_DISTANCE L1_NORM L2_NORM", "Write a subquery that sums over UNNEST(array)."),
  ...each("REGEXP_EXTRACT_GROUPS", "Call REGEXP_EXTRACT for each group."),
  ...each("NEW_UUID", "Use GENERATE_UUID."),
  ...each("LCASE UCASE", "Use LOWER or UPPER."),
]);

/** Functions of GoogleSQL and of other databases that BigQuery lacks. By name: what to write instead. */
const MISSING: ReadonlyMap<string, string> = new Map([
  ...each("ADD_MONTHS DATEADD", "Write DATE_ADD(date, INTERVAL n MONTH), or with another unit."),
  ...each("MONTHS_BETWEEN DATEDIFF", "Write DATE_DIFF(later, earlier, MONTH), or with another unit."),
  ...each("NEXT_DAY", "For the next Monday, write DATE_TRUNC(date, WEEK(MONDAY)) + 7."),
  ...each("IS_FIRST IS_LAST", "Write ROW_NUMBER() OVER (...) <= n, in descending order for the last rows."),
  ...each(
    "BOOL_ARRAY INT64_ARRAY FLOAT64_ARRAY STRING_ARRAY",
    "Convert each element, as in ARRAY(SELECT INT64(e) FROM UNNEST(JSON_QUERY_ARRAY(json)) AS e).",
  ),
  ...each(
    "REGEXP_MATCH REGEXP_LIKE",
    "Use REGEXP_CONTAINS, with ^ and $ around a pattern that must match the whole text.",
  ),
  ...each("NVL ISNULL", "Use IFNULL."),
  ...each("NOW GETDATE", "Use CURRENT_TIMESTAMP."),
  ...each("LEN", "Use LENGTH."),
  ...each("LISTAGG GROUP_CONCAT", "Use STRING_AGG."),
  ...each("YEAR MONTH DAY DATE_PART", "Write EXTRACT(YEAR FROM date), or with another part."),
]);

/** A dataset may bear one of these names too, so an unknown function under one is wrong only if it looks like a slip. */
const NAMESPACES = wordSet("AEAD HLL_COUNT KEYS NET");

const TABLE_FUNCTIONS = wordSet(
  "APPENDS CHANGES EXTERNAL_OBJECT_TRANSFORM EXTERNAL_QUERY GAP_FILL GRAPH_EXPAND GRAPH_TABLE RANGE_SESSIONIZE VECTOR_SEARCH",
);

/** By function: the positions, from 0, of the arguments that must be the same for every row. */
const CONSTANT_ARGUMENTS: Readonly<Record<string, readonly number[]>> = {
  APPROX_QUANTILES: [1],
  APPROX_TOP_COUNT: [1],
  APPROX_TOP_SUM: [2],
  CONTAINS_SUBSTR: [1],
  LAG: [1, 2],
  LEAD: [1, 2],
  NTH_VALUE: [1],
  NTILE: [0],
  PERCENTILE_CONT: [1],
  PERCENTILE_DISC: [1],
  STRING_AGG: [1],
};

const SUGGESTIONS = [...new Set([...FUNCTIONS.keys(), ...DOCUMENTED])].filter(isDocumented);

function each(names: string, hint: string): [string, string][] {
  return [...wordSet(names)].map((name) => [name, hint]);
}

/** Whether BigQuery's reference has a function of this name, which is in upper case. */
export function isDocumented(name: string): boolean {
  if (name.startsWith("$") || UNDOCUMENTED.has(name) || MISSING.has(name)) return false;
  return FUNCTIONS.has(name) || DOCUMENTED.has(name);
}

/** A view that an earlier release stored may call such a function, so the function tables keep it. */
export const isMissing = (name: string): boolean => MISSING.has(name);

/** Reports a call of a built-in function that BigQuery lacks, or may lack. */
export function checkAvailable(name: string, node: syntax.Node, scope: Scope): void {
  const [instead, safer] = [MISSING.get(name), UNDOCUMENTED.get(name)];
  if (instead) scope.reject(`BigQuery has no function ${name}.`, node, instead);
  if (safer) scope.doubt(`BigQuery does not document the function ${name}, and may reject it.`, node, safer);
}

function columnsIn(values: readonly Expression[]): Column[] {
  const { expressions } = descendantsOf({ expressions: [...values] });
  return expressions.flatMap((part) => (part.kind === "column" ? part.column : []));
}

/** A function's parameter counts as a constant, and so does a column of an enclosing query. */
export function checkConstantArguments(name: string, args: readonly Expression[], scope: Scope): void {
  for (const position of CONSTANT_ARGUMENTS[name] ?? []) {
    const argument = args[position];
    const read = columnsIn(argument ? [argument] : []).filter((column) => !scope.analysis.parameters.has(column));
    if (!argument || read.length === 0) continue;
    const own = columnsIn(scope.layer.names.entries.map(({ value }) => value));
    if (!read.some((column) => own.includes(column))) continue;
    const isDefault = position === 2 && (name === "LAG" || name === "LEAD");
    const other =
      name === "CONTAINS_SUBSTR"
        ? "To search for a column's text, write STRPOS(LOWER(a), LOWER(b)) > 0."
        : "Write a literal.";
    const hint = isDefault ? `Write IFNULL(${name}(x) OVER (...), fallback).` : other;
    scope.reject(`BigQuery takes only a constant as argument ${position + 1} of ${name}.`, argument, hint);
  }
}

export function reportUnknownTableFunction(written: string, node: syntax.Path, scope: Scope): void {
  const isBuiltIn = TABLE_FUNCTIONS.has(written.toUpperCase());
  const hint = isBuiltIn || node.parts.length > 1 ? undefined : scope.suggest(written, TABLE_FUNCTIONS);
  if (hint) scope.error("unknown-function", `Table function not found: ${written}.`, node, hint);
  else scope.refuse(`The table function ${written}`, node, supplyHint(node));
}

/** Reports a call of a function that neither the function tables nor the catalog have. */
export function reportUnknownFunction(written: string, node: syntax.Path, scope: Scope): void {
  const name = written.toUpperCase();
  const [first = "", second] = name.split(".");
  const isBare = second === undefined;
  const exists = DOCUMENTED.has(name) || UNDOCUMENTED.has(name);
  const mayBeSlip = !exists && (isBare || NAMESPACES.has(first));
  const hint = MISSING.get(name) ?? (mayBeSlip ? suggestion(name, scope) : undefined);
  if (mayBeSlip && (isBare ? !scope.analysis.catalog.mayHaveOtherFunctions : hint)) {
    const advice =
      "A function of your own needs its dataset before its name, or CREATE TEMP FUNCTION earlier in the script.";
    scope.error("unknown-function", `Function not found: ${written}.`, node, hint ?? advice);
    return;
  }
  if (exists) checkAvailable(name, node, scope);
  scope.refuse(`The function ${written}`, node, hint ?? supplyHint(node));
}

/** The namespace is left out of the comparison, as it would make any two short names look alike. */
function suggestion(name: string, scope: Scope): string | undefined {
  const prefix = name.slice(0, name.indexOf(".") + 1);
  const candidates = SUGGESTIONS.filter((known) => known.startsWith(prefix)).map((known) => known.slice(prefix.length));
  const nearest = nearestName(name.slice(prefix.length), scope.analysis.isFull ? [] : candidates);
  return nearest && `Did you mean ${prefix}${nearest}?`;
}
