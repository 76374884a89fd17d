import { checkedDecimal, DECIMALS, divideRounding, rescale, type Decimal } from "../../../base/decimal.js";
import { FLOAT64, type SqlType } from "../../../base/types.js";
import { ValueError } from "../../../base/values.js";
import type { FormContext, Operand, Routine } from "../form.js";
import { asNumeric, nonZeroDivisor, unless } from "../math/guards.js";
import { decimalRoutine } from "../routines.js";

/** Below this, a NUMERIC with nine more decimal places still fits in 128 bits. */
const ROOMY = "10000000000000000000";
const UNITS_IN_ONE = DECIMALS.NUMERIC.one;

export function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw new ValueError("division by zero");
  return divisor;
}

/** `run` gives the result's units at the given scale. Its operands may be of narrower types than the result. */
function operator(name: string, run: (x: Decimal, y: Decimal, scale: number) => bigint): Routine {
  return {
    name,
    prepare(types, result) {
      const [first = 0, second = 0] = types.map(scaleOf);
      const kind = result.kind === "NUMERIC" ? "NUMERIC" : "BIGNUMERIC";
      return ([x, y]) => {
        const units = run({ units: x as bigint, scale: first }, { units: y as bigint, scale: second }, scaleOf(result));
        return checkedDecimal(units, kind);
      };
    },
  };
}

export const scaleOf = ({ kind }: SqlType): number =>
  kind === "NUMERIC" || kind === "BIGNUMERIC" ? DECIMALS[kind].scale : 0;

export const ADD = operator("decimal_add", (x, y, scale) => rescale(x, scale) + rescale(y, scale));
export const SUBTRACT = operator("decimal_subtract", (x, y, scale) => rescale(x, scale) - rescale(y, scale));
export const NEGATE = decimalRoutine("decimal_negate", (_kind, x: bigint) => -x);

export const MULTIPLY = operator("decimal_multiply", (x, y, scale) =>
  rescale({ units: x.units * y.units, scale: x.scale + y.scale }, scale),
);

export const DIVIDE = operator("decimal_divide", (x, y, scale) =>
  divideRounding(rescale(x, scale + y.scale), nonZero(y.units)),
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
