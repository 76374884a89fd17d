import { Decimal } from "decimal.js";
import { DECIMALS, MOST_DIGITS, parseDecimal } from "../../../base/decimal.js";
import { ValueError } from "../../../base/values.js";
import { NAN } from "../comparison.js";
import type { Form, FormContext, FormTable, Operand } from "../form.js";
import { byResultType, computed, decimalRoutine } from "../routines.js";
import { finiteResult, unless } from "./guards.js";

const GUARD_DIGITS = 20;
const EXPONENT_LIMIT = 200;
const Precise = Decimal.clone({ precision: MOST_DIGITS + GUARD_DIGITS });

function floatError(context: FormContext, name: string, args: readonly Operand[]): string {
  const listed = args.flatMap((arg, index) => (index === 0 ? [arg] : [", ", arg]));
  return context.fail(`Floating point error in function: ${name}(`, ...listed, ")");
}

/** A float function that fails outside its domain and on overflow. */
function checked(name: string, toSql: (...args: string[]) => string): Form {
  return (context, ...args) =>
    finiteResult(toSql(...args.map(({ sql }) => sql)), args, floatError(context, name, args));
}

/** Adds the NUMERIC and BIGNUMERIC forms, worked out with digits to spare, to that for floats. */
function withDecimals(name: string, ofFloat: Form, run: (...args: Decimal[]) => Decimal): Form {
  const routine = decimalRoutine(`decimal_${name.toLowerCase()}`, (kind, ...units: bigint[]) => {
    const args = units.map((value) => new Precise(`${value}e-${DECIMALS[kind].scale}`));
    const result = run(...args);
    if (!result.isFinite() || result.e > MOST_DIGITS) {
      throw new ValueError(`${name}(${args.join(", ")}) is undefined, or out of the range of ${kind}.`);
    }
    return parseDecimal(result.toString(), kind);
  });
  return byResultType({ FLOAT64: ofFloat }, computed(routine));
}

const floatPow = checked("POW", (x, y) => `pow(${x}, ${y})`);
const floatExp = checked("EXP", (x) => `exp(${x})`);
const floatLog10 = checked("LOG10", (x) => `log10(${x})`);
const floatLn = checked("LN", (x) => `ln(${x})`);

const floatSqrt: Form = (context, x) =>
  unless(`${x.sql} < 0`, context.fail("Argument to SQRT cannot be negative: ", x), `sqrt(${x.sql})`);

const floatLog: Form = (context, x, base?: Operand) => {
  if (!base) return floatLn(context, x);
  return `CASE WHEN ${x.sql} IS NULL OR ${base.sql} IS NULL THEN NULL
    WHEN (isinf(${x.sql}) AND ${x.sql} < 0) OR NOT isfinite(${base.sql}) OR isnan(${x.sql}) THEN ${NAN}
    WHEN ${x.sql} <= 0 OR ${base.sql} <= 0 OR ${base.sql} = 1 THEN ${floatError(context, "LOG", [x, base])}
    ELSE ln(${x.sql}) / ln(${base.sql}) END`;
};

function decimalLog(x: Decimal, base?: Decimal): Decimal {
  if (!base) return x.ln();
  return base.isZero() ? new Precise(NaN) : x.ln().div(base.ln());
}

const pow = withDecimals("POW", floatPow, (x, y) => x.pow(y));

export const POWER_FORMS: FormTable = {
  SQRT: withDecimals("SQRT", floatSqrt, (x) => x.sqrt()),
  CBRT: withDecimals(
    "CBRT",
    (_, x) => `cbrt(${x.sql})`,
    (x) => x.cbrt(),
  ),
  POW: pow,
  POWER: pow,
  // The library takes very long over a huge exponent, whose result is out of range or zero either way.
  EXP: withDecimals("EXP", floatExp, (x) => x.clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT).exp()),
  LN: withDecimals("LN", floatLn, (x) => x.ln()),
  LOG: withDecimals("LOG", floatLog, decimalLog),
  LOG10: withDecimals("LOG10", floatLog10, (x) => x.log()),

  SIN: (_, x) => `sin(${x.sql})`,
  COS: (_, x) => `cos(${x.sql})`,
  TAN: (_, x) => `tan(${x.sql})`,
  CSC: checked("CSC", (x) => `1 / sin(${x})`),
  SEC: (_, x) => `1 / cos(${x.sql})`,
  COT: checked("COT", (x) => `1 / tan(${x})`),
  ASIN: checked("ASIN", (x) => `asin(${x})`),
  ACOS: checked("ACOS", (x) => `acos(${x})`),
  ATAN: (_, x) => `atan(${x.sql})`,
  ATAN2: (_, x, y) => `atan2(${x.sql}, ${y.sql})`,
  SINH: checked("SINH", (x) => `sinh(${x})`),
  COSH: checked("COSH", (x) => `cosh(${x})`),
  TANH: (_, x) => `tanh(${x.sql})`,
  CSCH: checked("CSCH", (x) => `1 / sinh(${x})`),
  SECH: (_, x) => `1 / cosh(${x.sql})`,
  COTH: checked("COTH", (x) => `1 / tanh(${x})`),
  ASINH: (_, x) => `asinh(${x.sql})`,
  ACOSH: checked("ACOSH", (x) => `acosh(${x})`),
  ATANH: checked("ATANH", (x) => `atanh(${x})`),
};
