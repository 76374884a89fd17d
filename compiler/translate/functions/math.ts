import { DECIMALS, magnitudeOf, parseDecimal } from "../../base/decimal.js";
import { ValueError, type Value } from "../../base/values.js";
import { sortList } from "../lists.js";
import { nonZero } from "./arithmetic/decimal.js";
import type { Form, FormContext, FormTable, Operand } from "./form.js";
import { asNumeric, countWhere, nonZeroDivisor, unless } from "./math/guards.js";
import { POWER_FORMS } from "./math/powers.js";
import { ROUNDING_FORMS } from "./math/rounding.js";
import { byResultType, computed, decimalRoutine, plainRoutine } from "./routines.js";

/** Magnitudes, or for a sparse vector, pairs of a dimension and a magnitude. */
type Vector = readonly Value[];

function magnitudesByDimension(vector: Vector): Map<Value, number> {
  const magnitudes = new Map<Value, number>();
  vector.forEach((element, index) => {
    const [dimension = null, magnitude] = Array.isArray(element) ? (element as Vector) : [index, element];
    if (dimension === null || typeof magnitude !== "number") throw new ValueError("A vector cannot hold NULL.");
    if (magnitudes.has(dimension)) throw new ValueError(`A vector has the dimension ${String(dimension)} twice.`);
    magnitudes.set(dimension, magnitude);
  });
  return magnitudes;
}

/** Adds up a term over the dimensions of both vectors. */
function summer(a: Vector, b: Vector): (term: (x: number, y: number) => number) => number {
  const isDense = typeof (a[0] ?? b[0]) === "number";
  if (isDense && a.length !== b.length) throw new ValueError(`Array length mismatch: ${a.length} and ${b.length}`);
  const [inA, inB] = [magnitudesByDimension(a), magnitudesByDimension(b)];
  const pairs = [...new Set([...inA.keys(), ...inB.keys()])].map(
    (key) => [inA.get(key) ?? 0, inB.get(key) ?? 0] as const,
  );
  return (term) => {
    const sum = pairs.reduce((total, [x, y]) => total + term(x, y), 0);
    if (!Number.isFinite(sum) && pairs.flat().every(Number.isFinite)) throw new ValueError("double overflow");
    return sum;
  };
}

function cosineDistance(a: Vector, b: Vector): number {
  const sum = summer(a, b);
  const [squaredA, squaredB] = [sum((x) => x * x), sum((_, y) => y * y)];
  if (squaredA === 0 || squaredB === 0) throw new ValueError("Cannot compute cosine distance against zero vector.");
  return 1 - sum((x, y) => x * y) / (Math.sqrt(squaredA) * Math.sqrt(squaredB));
}

function euclideanDistance(a: Vector, b: Vector): number {
  return Math.sqrt(summer(a, b)((x, y) => (x - y) * (x - y)));
}

const LENIENT_NUMBER = /^(?:([+-])\s*)?((?:,*\d[\d,]*)?)(\.\d*)?(e[+-]?\d+)?(?:\s*([+-]))?$/i;

const ABS = decimalRoutine("decimal_abs", (_kind, x: bigint) => magnitudeOf(x));
const SIGN = decimalRoutine("decimal_sign", (kind, x: bigint) => BigInt(Math.sign(Number(x))) * DECIMALS[kind].one);
const DIV = decimalRoutine("decimal_div", (kind, x: bigint, y: bigint) => (x / nonZero(y)) * DECIMALS[kind].one);
const MOD = decimalRoutine("decimal_mod", (_kind, x: bigint, y: bigint) => x % nonZero(y));

const PARSE = decimalRoutine("decimal_parse", (kind, text: string) => {
  const match = LENIENT_NUMBER.exec(text.trim());
  const [, before = "", whole = "", fraction = "", exponent = "", after = ""] = match ?? [];
  if (!match || (before && after)) throw new ValueError(`Invalid input to PARSE_${kind}: "${text}"`);
  return parseDecimal(before + after + whole.replaceAll(",", "") + fraction + exponent, kind);
});

const remainder: Form = (context, x, y) => {
  // DuckDB overflows on the least INT64 modulo -1, which is 0 as it is modulo 1.
  const mayOverflow = y.type.kind === "INT64" && (y.constant ?? -1n) === -1n;
  return nonZeroDivisor(context, [x, y], `${x.sql} % ${mayOverflow ? unless(`${y.sql} = -1`, "1", y.sql) : y.sql}`);
};

type Extreme = "greatest" | "least";

function extremeValue(context: FormContext, name: Extreme, args: readonly Operand[]): string {
  const { type } = context;
  const sqls = args.map(({ sql }) => sql);
  if (type.kind === "RANGE") {
    const sorted = sortList(context, `[${sqls.join(", ")}]`, (sql) => [
      { sql, type, descending: name === "greatest", nullsFirst: true },
    ]);
    return `list_extract(${sorted}, 1)`;
  }
  const [greatest, value] = [`greatest(${sqls.join(", ")})`, `${name}(${sqls.join(", ")})`];
  return type.kind === "FLOAT64" && name === "least" ? unless(`isnan(${greatest})`, greatest, value) : value;
}

/** DuckDB's own functions skip NULLs, and take NaN for the greatest float. */
function extreme(name: Extreme): Form {
  return (context, ...args) => {
    const value = extremeValue(context, name, args);
    const nullable = args.filter(({ constant }) => (constant ?? null) === null);
    if (nullable.length === 0) return value;
    return unless(nullable.map(({ sql }) => `${sql} IS NULL`).join(" OR "), "NULL", value);
  };
}

const rangeBucket: Form = (context, point, boundaries) => {
  if (point.type.kind === "RANGE") context.refuse("RANGE_BUCKET with ranges");
  const isMissing = ({ sql, type }: Operand): string =>
    `${sql} IS NULL${type.kind === "FLOAT64" ? ` OR isnan(${sql})` : ""}`;
  const isUnsorted = `${boundaries.sql} <> list_sort(${boundaries.sql}, 'ASC')`;
  return `CASE WHEN ${isMissing(point)} THEN NULL
    WHEN ${countWhere(context, boundaries, isMissing)} > 0 THEN ${context.fail("RANGE_BUCKET's array holds NULL or NaN.")}
    WHEN ${isUnsorted} THEN ${context.fail("RANGE_BUCKET's array must be sorted.")}
    ELSE ${countWhere(context, boundaries, ({ sql }) => `${sql} <= ${point.sql}`)} END`;
};

export const MATH_FORMS: FormTable = {
  ABS: byResultType({ BIGNUMERIC: computed(ABS) }, (_, x) => `abs(${x.sql})`),
  SIGN: byResultType(
    {
      FLOAT64: (_, x) => unless(`isnan(${x.sql})`, x.sql, `CAST(sign(${x.sql}) AS DOUBLE)`),
      NUMERIC: (_, x) => asNumeric(`CAST(sign(${x.sql}) AS DECIMAL(18,9))`),
      BIGNUMERIC: computed(SIGN),
    },
    (_, x) => `CAST(sign(${x.sql}) AS BIGINT)`,
  ),
  IS_INF: (_, x) => `isinf(${x.sql})`,
  IS_NAN: (_, x) => `isnan(${x.sql})`,
  IEEE_DIVIDE: (_, x, y) => `${x.sql} / ${y.sql}`,
  DIV: byResultType(
    { INT64: (context, x, y) => nonZeroDivisor(context, [x, y], `${x.sql} // ${y.sql}`) },
    computed(DIV),
  ),
  MOD: byResultType({ BIGNUMERIC: computed(MOD) }, remainder),
  RAND: () => "random()",
  GREATEST: extreme("greatest"),
  LEAST: extreme("least"),
  RANGE_BUCKET: rangeBucket,
  PARSE_NUMERIC: computed(PARSE),
  PARSE_BIGNUMERIC: computed(PARSE),
  COSINE_DISTANCE: computed(plainRoutine("cosine_distance", cosineDistance)),
  EUCLIDEAN_DISTANCE: computed(plainRoutine("euclidean_distance", euclideanDistance)),
  ...ROUNDING_FORMS,
  ...POWER_FORMS,
};
