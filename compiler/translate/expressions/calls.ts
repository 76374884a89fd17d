import { hash } from "node:crypto";
import { DECIMALS } from "../../base/decimal.js";
import { unlessThrown } from "../../base/diagnostic.js";
import type { Range } from "../../base/source.js";
import { BOOL, formatType, sameType, type SqlType } from "../../base/types.js";
import { ValueError, type Value } from "../../base/values.js";
import { castForm } from "../casts/index.js";
import { catchable, CAUGHT_FAILURE, failureSql, isFailure, PROBE_FAILURE } from "../failures.js";
import { foldFloats } from "../functions/arithmetic.js";
import { LAZY_FORMS } from "../functions/conditional.js";
import type { Form, FormContext, JavaScriptRoutine, Operand, Routine } from "../functions/form.js";
import { formOf } from "../functions/index.js";
import { duckLiteral } from "../literals.js";
import { mayRaise } from "../traits.js";
import { refuse, type Statement, type Translator } from "../translator.js";
import { duckType } from "../types.js";
import {
  bindAll,
  CHEAP_NESTED_LAMBDAS,
  hasEnclosedMark,
  isCheap,
  isRandom,
  lambdaDepth,
  markOf,
  marksIn,
  mayBeRepeated,
  replaceMarks,
} from "./marks.js";

/** One call in the user's SQL. */
export interface Site {
  readonly translator: Translator;
  readonly type: SqlType;
  readonly range: Range;
  /** What a form's `fail` does: stop the query, give NULL, or fail in a way that an enclosing `TRY` catches. */
  readonly failure: "raise" | "null" | "caught";
}

const CAST_THAT_CANNOT_FAIL = /^TRY_CAST\([\w\0]+ AS \w+\)$/;

export function siteOf(translator: Translator, { type, range }: { type: SqlType; range: Range }): Site {
  return { translator, type, range, failure: translator.catching ? "caught" : "raise" };
}

export function callFunction(site: Site, name: string, args: readonly Operand[], safe = false): Operand {
  const form = formOf(name) ?? refuse(site.translator, `the function ${name}`, site.range);
  const folded = foldFloats(name, args);
  if (folded !== undefined) return literalOperand(folded, site.type);
  const manner = safe ? "safe" : LAZY_FORMS.has(name) ? "lazy" : "plain";
  return applyForm(site, manner === "plain" && mayRaise(name) ? probed(site, form) : form, args, manner);
}

/** `args` holds the operand, then the format and the time zone if there are any. */
export function callCast(site: Site, args: readonly [Operand, ...Operand[]], safe = false): Operand {
  const [operand] = args;
  if (args.length === 1) {
    if (sameType(operand.type, site.type)) return operand;
    if (operand.constant === null) return literalOperand(null, site.type);
    const isWidened = operand.type.kind === "INT64" && ["NUMERIC", "FLOAT64"].includes(site.type.kind);
    if (isWidened) return widened(operand, site.type);
  }
  return safe ? applyForm(site, castForm, args, "safe") : applyForm(site, probed(site, castForm), args, "plain");
}

/** When a failure is being looked for, the form is tried first. A list of its result is NULL only if it fails. */
function probed(site: Site, form: Form): Form {
  if (!site.translator.surroundings.probes || site.failure !== "raise") return form;
  return (context, ...args) => {
    const tried = writeForm(contextOf({ ...site, failure: "caught" }), form, args);
    if (isRandom(tried)) return form(context, ...args);
    const fails = `TRY(${catchable(`list_value(${tried})`, site.translator.fresh("u"))}) IS NULL`;
    return `CASE WHEN ${fails} THEN ${context.fail(PROBE_FAILURE)} ELSE ${writeForm(context, form, args)} END`;
  };
}

export function literalOperand(value: Value, type: SqlType): Operand {
  return { sql: duckLiteral(value, type), type, constant: value };
}

/** An INT64 as a NUMERIC or a FLOAT64. */
function widened(integer: Operand, type: SqlType): Operand {
  const widen = (whole: bigint): Value => (type.kind === "NUMERIC" ? whole * DECIMALS.NUMERIC.one : Number(whole));
  const constant = typeof integer.constant === "bigint" ? widen(integer.constant) : undefined;
  return { sql: `CAST(${integer.sql} AS ${duckType(type)})`, type, integer, constant };
}

/**
 * Calls the form with a mark for each argument that is not cheap. If the form repeats one, or may have put one in a
 * lambda or a `TRY`, they are bound around the result; otherwise each takes its mark's place. A lazy form's arguments
 * after the first always stay where it put them.
 */
export function applyForm(
  site: Site,
  form: Form,
  args: readonly Operand[],
  manner: "plain" | "safe" | "lazy",
): Operand {
  const held = new Map<string, string>();
  const hold = (arg: Operand): Operand => {
    if (arg.constant !== undefined || isCheap(arg.sql)) return arg;
    if (arg.integer) return widened(hold(arg.integer), arg.type);
    const name = site.translator.fresh("v");
    held.set(name, arg.sql);
    return { sql: markOf(name), type: arg.type };
  };
  const marked = args.map(hold);
  const write = (context: FormContext): string => writeForm(context, form, marked);
  const body = manner === "safe" ? writeSafely(site, write) : write(contextOf(site));

  const seen = new Set<string>();
  const repeated = new Set<string>();
  for (const name of marksIn(body)) if (held.has(name)) (seen.has(name) ? repeated : seen).add(name);
  if (manner === "lazy" && isBetterRepeated(held, repeated)) repeated.clear();
  const bindsAll = manner !== "lazy" && (repeated.size > 0 || hasEnclosedMark(body));
  const bindings = new Map([...held].filter(([name]) => (bindsAll ? seen : repeated).has(name)));
  const filled = replaceMarks(body, (name) => (bindings.has(name) ? name : held.get(name)));
  return {
    sql: bindings.size > 0 ? bindAll(bindings, filled) : isCheap(body) ? filled : `(${filled})`,
    type: site.type,
  };
}

/** Binding a lazy form's first argument puts the others in a lambda, so where they are deep in lambdas already, it is not. */
function isBetterRepeated(held: ReadonlyMap<string, string>, repeated: ReadonlySet<string>): boolean {
  const [name = ""] = repeated;
  const sql = held.get(name);
  if (sql === undefined || !mayBeRepeated(sql) || marksIn(sql).length > 0) return false;
  return [...held].some(([other, text]) => other !== name && lambdaDepth(text) >= CHEAP_NESTED_LAMBDAS);
}

function writeForm(context: FormContext, form: Form, args: readonly Operand[]): string {
  const sql = form(context, ...args);
  // A bare failure has no type of its own.
  const untyped = sql === "NULL" || isFailure(sql);
  return untyped ? `CAST(${sql} AS ${duckType(context.type)})` : sql;
}

function writeSafely(site: Site, write: (context: FormContext) => string): string {
  const sql = write(contextOf({ ...site, failure: "null" }));
  return isRandom(sql) || CAST_THAT_CANNOT_FAIL.test(sql) ? sql : `TRY(${catchable(sql, site.translator.fresh("u"))})`;
}

export function contextOf(site: Site): FormContext {
  const { translator, type, range, failure } = site;
  // A NULL in place of one element or field would not make the whole NULL.
  const nested = failure === "null" && (type.kind === "ARRAY" || type.kind === "STRUCT") ? "caught" : failure;
  const inner = (innerType: SqlType): Site => ({ ...site, type: innerType, failure: nested });
  return {
    type,
    now: translator.surroundings.now,
    fail(...message) {
      if (failure === "raise") return failureSql(translator, message, range);
      return failure === "caught" ? CAUGHT_FAILURE : "NULL";
    },
    refuse: (construct) => refuse(translator, construct, range),
    compute: (routine, args, resultType = type) =>
      routineCall(translator, failure === "null" ? orNull(routine) : routine, args, resultType),
    call: (name, args, resultType) => callFunction(inner(resultType), name, args),
    cast: (operand, target) => callCast(inner(target), [operand]),
    literal: literalOperand,
    safely: (body) => writeSafely(site, body),
    bind(sql, valueType, body) {
      if (isCheap(sql)) return `(${body({ sql, type: valueType })})`;
      const name = translator.fresh("b");
      return bindAll(new Map([[name, sql]]), body({ sql: name, type: valueType }));
    },
    lambda(body) {
      const [element, position] = [translator.fresh("e"), translator.fresh("i")];
      const sql = body(element, position);
      return `lambda ${sql.includes(position) ? `${element}, ${position}` : element}: ${sql}`;
    },
  };
}

const DIGEST_LENGTH = 12;

/** DuckDB can't register a function of no arguments. */
const UNUSED_ARGUMENT: Operand = { sql: "true", type: BOOL };

/** SQL that calls the routine, which is noted for the warehouse to register. */
export function routineCall(
  statement: Statement,
  routine: Routine | JavaScriptRoutine,
  given: readonly Operand[],
  resultType: SqlType,
): string {
  const args = given.length > 0 ? given : [UNUSED_ARGUMENT];
  const argumentTypes = args.map(({ type }) => type);
  const signature = [...argumentTypes, resultType].map(formatType).join(";");
  const digest = hash("sha256", signature).slice(0, DIGEST_LENGTH);
  const name = `${routine.volatile ? "volatile" : "routine"}_${routine.name}_${digest}`;
  statement.routines.set(name, { name, routine, argumentTypes, resultType });
  return `${name}(${args.map(({ sql }) => sql).join(", ")})`;
}

/** The routine, giving NULL where it would fail. `TRY` could see to that, but a thousand times more slowly. */
export function orNull(routine: Routine): Routine {
  return {
    ...routine,
    name: `${routine.name}_or_null`,
    prepare(argumentTypes, resultType) {
      const run = routine.prepare(argumentTypes, resultType);
      return (args) => unlessThrown(ValueError, () => run(args)) ?? null;
    },
  };
}
