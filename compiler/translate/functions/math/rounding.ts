import {
  DECIMALS,
  exactDecimal,
  MOST_DIGITS,
  rescale,
  type DecimalKind,
  type Rounding,
} from "../../../base/decimal.js";
import { FLOAT64 } from "../../../base/types.js";
import { NUMERIC_SCALE, ValueError } from "../../../base/values.js";
import { ROUNDING_MODES } from "../../../googlesql/functions/math.js";
import type { Form, FormContext, FormTable, Operand } from "../form.js";
import { asNumeric, unless } from "./guards.js";
import { decimalRoutine, plainRoutine } from "../routines.js";

/** Past this many places either side of the point, no float has a digit that matters. */
const FLOAT_PLACES = 330;
/** Up to here a power of ten has at most 24 significant bits, which `productError` relies on. */
const NATIVE_FLOAT_PLACES = 10;
/** From here on, a float has no fraction. */
const WHOLE_FLOATS = 2 ** 52;
const NARROW_DECIMALS = 100_000_000;

type NativeFunction = "round" | "trunc" | "ceil" | "floor";

const ROUNDINGS: Readonly<Record<NativeFunction, Rounding>> = {
  round: "halfAwayFromZero",
  trunc: "towardZero",
  ceil: "up",
  floor: "down",
};

const clamp = (places: bigint, limit: number): number => Math.max(-limit, Math.min(limit, Number(places)));

function roundFloat(x: number, places: bigint, rounding: Rounding): number {
  if (!Number.isFinite(x)) return x;
  const scale = clamp(places, FLOAT_PLACES);
  const rounded = Math.sign(x) * Number(`${rescale(exactDecimal(Math.abs(x)), scale, rounding)}e${-scale}`);
  if (!Number.isFinite(rounded)) throw new ValueError(`Floating point overflow in function: ROUND(${x}, ${places})`);
  return rounded;
}

function roundDecimal(kind: DecimalKind, units: bigint, places: bigint, rounding: Rounding): bigint {
  const { scale } = DECIMALS[kind];
  const kept = clamp(places, MOST_DIGITS);
  return rescale({ units: rescale({ units, scale }, kept, rounding), scale: kept }, scale);
}

const ROUND_IN_MODE = decimalRoutine("decimal_round_in_mode", (kind, x: bigint, places: bigint, mode: string) => {
  const rounding = ROUNDING_MODES.get(mode);
  if (!rounding) throw new ValueError(`Invalid rounding mode: ${mode}`);
  return roundDecimal(kind, x, places, rounding);
});

/** What the float product of `x` and `factor` lost, exactly. Each half of `x` is short enough to multiply with no loss. */
function productError(x: string, factor: string): string {
  const high = `TRY_CAST(${x} AS FLOAT)`;
  return `(${high} * ${factor} - ${x} * ${factor} + (${x} - ${high}) * ${factor})`;
}

/**
 * BigQuery rounds the float's exact value: 2.675 is a little less than it reads, and gives 2.67. Scaling it lands on
 * 267.5, so a scaled value that has grown is first moved back to the float before it.
 */
function floatToPlaces(context: FormContext, name: NativeFunction, x: Operand, places: number): string {
  const factor = context.literal(10 ** places, FLOAT64).sql;
  const scaled = `${x.sql} * ${factor}`;
  const hasGrown = `${productError(x.sql, factor)} * ${x.sql} < 0`;
  return `${name}(${unless(hasGrown, `nextafter(${scaled}, 0e0)`, scaled)}) / ${factor}`;
}

/** Rounding a decimal that fits in 64 bits is five times quicker. */
function numericToPlaces(name: NativeFunction, x: Operand, places: number): string {
  const rounded = (sql: string): string => asNumeric(places === 0 ? `${name}(${sql})` : `${name}(${sql}, ${places})`);
  if (places < 0) return rounded(x.sql);
  return unless(`abs(${x.sql}) >= ${NARROW_DECIMALS}`, rounded(x.sql), rounded(`CAST(${x.sql} AS DECIMAL(18,9))`));
}

function roundingForm(name: NativeFunction): Form {
  const rounding = ROUNDINGS[name];
  const ofFloat = plainRoutine(`float_${name}`, (x: number, places: bigint) => roundFloat(x, places, rounding));
  const ofDecimal = decimalRoutine(`decimal_${name}`, (kind, x: bigint, places: bigint = 0n) =>
    roundDecimal(kind, x, places, rounding),
  );
  return (context, x, ...rest) => {
    const args = [x, ...rest];
    if (rest.length > 1) return context.compute(ROUND_IN_MODE, args);
    const places = rest[0] ? Number(rest[0].constant ?? NaN) : 0;
    if (x.type.kind !== "FLOAT64") {
      const isNative = x.type.kind === "NUMERIC" && Math.abs(places) <= NUMERIC_SCALE;
      return isNative ? numericToPlaces(name, x, places) : context.compute(ofDecimal, args);
    }
    if (places === 0) return `${name}(${x.sql})`;
    const inFull = context.compute(ofFloat, args);
    if (!(places > 0 && places <= NATIVE_FLOAT_PLACES)) return inFull;
    const isLarge = `abs(${x.sql}) >= ${Math.floor(WHOLE_FLOATS / 10 ** places)}`;
    return unless(isLarge, inFull, floatToPlaces(context, name, x, places));
  };
}

export const ROUNDING_FORMS: FormTable = {
  ROUND: roundingForm("round"),
  TRUNC: roundingForm("trunc"),
  CEIL: roundingForm("ceil"),
  CEILING: roundingForm("ceil"),
  FLOOR: roundingForm("floor"),
};
