import { DECIMALS, divideRounding } from "../../../base/decimal.js";
import { FLOAT64 } from "../../../base/types.js";
import { ValueError } from "../../../base/values.js";
import type { FormContext, Operand } from "../form.js";
import { asNumeric, nonZeroDivisor, unless } from "../math/guards.js";
import { decimalRoutine } from "../routines.js";

/** Below this, a NUMERIC with nine more decimal places still fits in 128 bits. */
const ROOMY = "10000000000000000000";
const UNITS_IN_ONE = DECIMALS.NUMERIC.one;

export function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw new ValueError("division by zero");
  return divisor;
}

export const ADD = decimalRoutine("decimal_add", (_kind, x: bigint, y: bigint) => x + y);
export const SUBTRACT = decimalRoutine("decimal_subtract", (_kind, x: bigint, y: bigint) => x - y);
export const NEGATE = decimalRoutine("decimal_negate", (_kind, x: bigint) => -x);

export const MULTIPLY = decimalRoutine("decimal_multiply", (kind, x: bigint, y: bigint) =>
  divideRounding(x * y, DECIMALS[kind].one),
);

export const DIVIDE = decimalRoutine("decimal_divide", (kind, x: bigint, y: bigint) =>
  divideRounding(x * DECIMALS[kind].one, nonZero(y)),
);

/** The operand as a BIGINT, if it is known to be whole. */
function wholeNumber({ integer, constant }: Operand): string | undefined {
  if (typeof constant !== "bigint") return integer?.sql;
  const whole = constant / UNITS_IN_ONE;
  return constant % UNITS_IN_ONE === 0n && Number.isSafeInteger(Number(whole)) ? `CAST(${whole} AS BIGINT)` : undefined;
}

// DuckDB divides decimals as floats, and takes long to drop the places of a product. So a result is first estimated as a
// float, in units of 10^-9. The estimate's nearest whole number is the exact result unless it is too close to a half.

/** Two casts and two operations lose less than this share of a float. */
const ESTIMATE_ERROR = 1e-15;

const asFloat = ({ sql, integer }: Operand): string => `CAST(${integer?.sql ?? sql} AS DOUBLE)`;
const ofUnits = (units: string): string => asNumeric(`CAST(${units} AS BIGINT) * 0.000000001`);
const offWhole = (sql: string): string => `abs(${sql} - round(${sql}))`;

function fromEstimate(context: FormContext, estimate: string, whenInDoubt: (estimate: string) => string): string {
  return context.bind(`${estimate} * 1e9`, FLOAT64, ({ sql }) =>
    unless(`${offWhole(sql)} + abs(${sql}) * ${ESTIMATE_ERROR} >= 0.5`, whenInDoubt(sql), ofUnits(sql)),
  );
}

export function multiplyNumeric(context: FormContext, x: Operand, y: Operand): string {
  // A whole factor adds no decimal places.
  const wholeX = wholeNumber(x);
  if (wholeX) return `${y.sql} * ${wholeX}`;
  const wholeY = wholeNumber(y);
  if (wholeY) return `${x.sql} * ${wholeY}`;
  return fromEstimate(context, `${asFloat(x)} * ${asFloat(y)}`, (estimate) =>
    unless(`abs(${estimate}) >= ${ROOMY}e9`, context.compute(MULTIPLY, [x, y]), asNumeric(`${x.sql} * ${y.sql}`)),
  );
}

/** The quotient, where `y` is not zero. An estimate in doubt is corrected by a second, that of its exact remainder. */
export function numericQuotient(context: FormContext, x: Operand, y: Operand): string {
  return fromEstimate(context, `${asFloat(x)} / ${asFloat(y)}`, (estimate) => {
    const exact = context.compute(DIVIDE, [x, y]);
    const correction = `(CAST(${x.sql} - ${ofUnits(estimate)} * ${y.sql} AS DOUBLE) / ${asFloat(y)} * 1e9)`;
    return `CASE WHEN abs(${estimate}) >= 9e18 OR abs(${x.sql}) >= ${ROOMY} THEN ${exact}
      WHEN ${offWhole(correction)} < 0.499999 THEN ${ofUnits(estimate)} + ${ofUnits(correction)} ELSE ${exact} END`;
  });
}

export function divideNumeric(context: FormContext, x: Operand, y: Operand): string {
  return nonZeroDivisor(context, [x, y], numericQuotient(context, x, y));
}
