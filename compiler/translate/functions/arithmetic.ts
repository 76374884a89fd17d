import { INT64_MIN } from "../../base/decimal.js";
import { BIT_FORMS } from "./arithmetic/bits.js";
import { ADD, DIVIDE, divideNumeric, MULTIPLY, multiplyNumeric, NEGATE, SUBTRACT } from "./arithmetic/decimal.js";
import { isTemporal, TEMPORAL_OPERATORS } from "./date-time/operators.js";
import type { Form, FormTable, Operand } from "./form.js";
import { finiteResult, nonZeroDivisor } from "./math/guards.js";
import { byResultType, computed } from "./routines.js";

/** Adding less than this to the greatest float leaves it unchanged. */
const HARMLESS_TERM = 1e290;

const sizeOf = ({ constant }: Operand): number => (typeof constant === "number" ? Math.abs(constant) : NaN);

/**
 * DuckDB itself fails when an integer or a decimal overflows. It is called by name because its optimiser knows only the
 * signs: it would turn `x + 1 > 0` into `x > -1`, which never fails.
 */
function exact(name: "add" | "subtract" | "multiply"): Form {
  return (_, x, y) => `${name}(${x.sql}, ${y.sql})`;
}

function float(operator: string, cannotOverflow: (x: Operand, y: Operand) => boolean): Form {
  return (context, x, y) => {
    const sql = `${x.sql} ${operator} ${y.sql}`;
    if (cannotOverflow(x, y)) return sql;
    return finiteResult(sql, [x, y], context.fail("double overflow: ", x, ` ${operator} `, y));
  };
}

const isHarmless = (term: Operand): boolean => term.integer !== undefined || sizeOf(term) < HARMLESS_TERM;
const hasHarmlessTerm = (x: Operand, y: Operand): boolean => isHarmless(x) || isHarmless(y);
const hasShrinkingFactor = (x: Operand, y: Operand): boolean => sizeOf(x) <= 1 || sizeOf(y) <= 1;
const floatQuotient = float("/", (_, y) => y.integer !== undefined || sizeOf(y) >= 1);

const add = byResultType({ FLOAT64: float("+", hasHarmlessTerm), BIGNUMERIC: computed(ADD) }, exact("add"));
const subtract = byResultType(
  { FLOAT64: float("-", hasHarmlessTerm), BIGNUMERIC: computed(SUBTRACT) },
  exact("subtract"),
);
const negate = byResultType({ BIGNUMERIC: computed(NEGATE) }, (_, x) => `- ${x.sql}`);

const multiply = byResultType(
  { FLOAT64: float("*", hasShrinkingFactor), NUMERIC: multiplyNumeric, BIGNUMERIC: computed(MULTIPLY) },
  exact("multiply"),
);

const divide = byResultType({ NUMERIC: divideNumeric, BIGNUMERIC: computed(DIVIDE) }, (context, x, y) =>
  nonZeroDivisor(context, [x, y], floatQuotient(context, x, y)),
);

function orTemporal(temporal: Form, numeric: Form): Form {
  return (context, ...args) => (args.some(({ type }) => isTemporal(type)) ? temporal : numeric)(context, ...args);
}

/** DuckDB's arithmetic on floats never fails, so there only our own failures need to become NULL. */
function safe(form: Form): Form {
  return (context, ...args) =>
    context.type.kind === "FLOAT64"
      ? form({ ...context, fail: () => "NULL" }, ...args)
      : context.safely((safeContext) => form(safeContext, ...args));
}

const FLOAT_OPERATORS: Readonly<Record<string, (x: number, y: number) => number>> = {
  $add: (x, y) => x + y,
  $subtract: (x, y) => x - y,
  $multiply: (x, y) => x * y,
  $divide: (x, y) => x / y,
};

/** The value of arithmetic on two constant floats, such as `1 - 0.05`. What is done with a constant needs fewer guards. */
export function foldFloats(name: string, [x, y]: readonly Operand[]): number | undefined {
  if (x?.type.kind !== "FLOAT64" || typeof x.constant !== "number" || typeof y?.constant !== "number") return undefined;
  const result = FLOAT_OPERATORS[name]?.(x.constant, y.constant);
  return Number.isFinite(result) ? result : undefined;
}

export const ARITHMETIC_FORMS: FormTable = {
  $add: orTemporal(TEMPORAL_OPERATORS.$add, add),
  $subtract: orTemporal(TEMPORAL_OPERATORS.$subtract, subtract),
  $multiply: orTemporal(TEMPORAL_OPERATORS.$multiply, multiply),
  $divide: orTemporal(TEMPORAL_OPERATORS.$divide, divide),
  $negate: orTemporal(TEMPORAL_OPERATORS.$negate, negate),
  SAFE_ADD: safe(add),
  SAFE_SUBTRACT: safe(subtract),
  SAFE_MULTIPLY: safe(multiply),
  SAFE_DIVIDE: safe(divide),
  // DuckDB negates a constant before the query runs, where no TRY catches the overflow.
  SAFE_NEGATE: (context, x) =>
    x.constant === INT64_MIN && x.type.kind === "INT64" ? "NULL" : safe(negate)(context, x),
  ...BIT_FORMS,
};
