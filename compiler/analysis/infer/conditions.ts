// Turns a condition into tests on slots. The tests are enough to make it true, or false, but need not be the only way.
// A condition on what we can't trace to a slot gives no tests, and is left to chance.

import type { ComparisonOperator } from "../../googlesql/syntax/tree/index.js";
import { addToMoment, formatOfText, isSameConstant, toMoment } from "./constants.js";
import type { Bound, Constant, Slot, Test } from "./facts.js";
import { kindsOf, MOMENTS } from "./kinds.js";
import type { Walk } from "./scope.js";
import { allTests, partsIn, type Term } from "./term.js";

/** Of a long list, only so many values are made to occur. */
const MOST_LISTED = 12;
const LONGEST = 256;

const MIRRORED = { "=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;
const OPPOSITE = { "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;

const condition = (walk: Walk, holds: readonly Test[] = [], fails: readonly Test[] = []): Term =>
  walk.terms.of("BOOL", { holds, fails });

/** Any BOOL value as a condition. */
export function asCondition(term: Term, walk: Walk): Term {
  term.type.restrict(kindsOf("BOOL"));
  if (term.holds) return term;
  return condition(walk, equalityTests(term, [true]), equalityTests(term, [false]));
}

export function negated(term: Term, walk: Walk, isNegated = true): Term {
  const { holds, fails } = asCondition(term, walk);
  return isNegated ? condition(walk, fails, holds) : condition(walk, holds, fails);
}

export function allOf(operands: readonly Term[], walk: Walk): Term {
  const conditions = operands.map((operand) => asCondition(operand, walk));
  const holds = allTests(...conditions.map((one) => one.holds));
  const leastCount = Math.max(0, ...conditions.map((one) => one.leastCount ?? 0));
  return { ...condition(walk, holds, easiest(conditions.map((one) => one.fails ?? []))), leastCount };
}

export function anyOf(operands: readonly Term[], walk: Walk): Term {
  const opposites = operands.map((operand) => negated(operand, walk));
  for (const { fails } of opposites) addBranch(fails, walk);
  return negated(allOf(opposites, walk), walk);
}

/** A NULL is the last resort, since it gets through little else. */
function easiest(ways: readonly (readonly Test[])[]): readonly Test[] {
  const known = ways.filter((tests) => tests.length > 0);
  return known.find((tests) => tests.every(({ is }) => is !== "null")) ?? known[0] ?? [];
}

export function addBranch(tests: readonly Test[] | undefined, { facts }: Walk): void {
  if (tests?.length && tests.every(({ is }) => is !== "null")) facts.branches.push(tests);
}

export function isNull({ slots }: Term, walk: Walk): Term {
  for (const slot of slots) slot.isOptional = true;
  const tests = (is: "null" | "not null"): Test[] => slots.map((slot) => ({ slot, is }));
  return condition(walk, tests("null"), tests("not null"));
}

/** The text is one of these, each an example of a pattern. */
export function matches(text: Term, examples: readonly string[], walk: Walk): Term {
  const holds = examples.length > 0 ? equalityTests(text, examples) : [];
  for (const example of examples.slice(0, MOST_LISTED)) addBranch(equalityTests(text, [example]), walk);
  return condition(
    walk,
    holds,
    text.slots.map((slot) => ({ slot, is: "not in", values: examples })),
  );
}

export function compare(left: Term, operator: ComparisonOperator, right: Term, walk: Walk): Term {
  left.type.meet(right.type);
  const [ours, theirs] = [partsIn(left), partsIn(right)];
  if (ours && ours.length === theirs?.length && operator === "=") {
    // The parts of a text keep their own types.
    const untyped = (part: Term): Term =>
      left.row ? part : { ...part, type: walk.terms.types.fresh(), hashed: undefined, pieces: undefined };
    return allOf(
      ours.map((part, index) => compare(untyped(part), "=", untyped(theirs[index] ?? part), walk)),
      walk,
    );
  }
  if (left.constants && !right.constants) return compare(right, MIRRORED[operator], left, walk);
  if (operator === "!=") return right.constants ? negated(compare(left, "=", right, walk), walk) : condition(walk);
  shareFormat(left, right, operator);
  shareFormat(right, left, operator);
  if (!right.constants) return relate(left, operator, right, walk);

  const [length] = right.constants;
  for (const slot of typeof length === "number" && length < LONGEST ? (left.lengthOf ?? []) : []) {
    if (operator === "=") slot.length ??= Number(length) || undefined;
    if (operator.startsWith(">"))
      slot.leastLength = Math.max(slot.leastLength, Number(length) + Number(operator === ">"));
  }
  if (left.isCount && operator.startsWith(">"))
    return { ...condition(walk), leastCount: Number(length) + Number(operator === ">") };
  const values = right.constants.map((value) => (left.isYear ? new Date(Date.UTC(Number(value), 0)) : value));
  if (operator !== "=") {
    const [value = 0] = values;
    return condition(walk, boundTests(left, operator, value), boundTests(left, OPPOSITE[operator], value));
  }
  for (const value of values.slice(0, MOST_LISTED)) addBranch(equalityTests(left, [value]), walk);
  if (!left.grain) for (const slot of left.slots) slot.literals.push(...values);
  const isOther = ({ value }: { value: Constant }): boolean => !values.some((one) => isSameConstant(one, value));
  const fails = left.slots.map((slot): Test => ({ slot, is: "not in", values }));
  return condition(walk, equalityTests(left, values), allTests(fails, left.cases?.find(isOther)?.tests));
}

/** A text that is compared with a written date is one too. */
function shareFormat(term: Term, other: Term, operator: ComparisonOperator): void {
  const [value] = other.constants ?? [];
  const format = other.format ?? (operator !== "=" && value !== undefined ? formatOfText(String(value)) : undefined);
  if (format && (term.type.kinds & ~MOMENTS) !== 0) {
    for (const slot of term.slots) slot.encoding ??= { as: "moment", format };
  }
}

function relate(left: Term, operator: "=" | Bound, right: Term, walk: Walk): Term {
  const { equal, ordered } = walk.facts;
  const pairs = (these: readonly Slot[], those: readonly Slot[]): [Slot, Slot][] => [
    ...these.flatMap((slot): [Slot, Slot][] => (those[0] ? [[slot, those[0]]] : [])),
    ...those.slice(1).flatMap((slot): [Slot, Slot][] => (these[0] ? [[these[0], slot]] : [])),
  ];
  if (operator !== "=") {
    ordered.push(...(operator.startsWith("<") ? pairs(left.slots, right.slots) : pairs(right.slots, left.slots)));
    return condition(walk);
  }
  if (left.isYear !== right.isYear) return condition(walk);
  // A key is a key even where we can't tell what it is joined to.
  const [these, those] = [left.slots, right.slots];
  equal.push(...pairs(these.length > 0 ? these : those.slice(0, 1), those.length > 0 ? those : these.slice(0, 1)));
  if (!right.grain) for (const slot of right.slots) slot.grain ??= left.grain;
  if (!left.grain) for (const slot of left.slots) slot.grain ??= right.grain;
  return condition(walk);
}

function equalityTests(term: Term, values: readonly Constant[]): readonly Test[] {
  const [first] = values;
  if (first === undefined) return [];
  if (term.holds && typeof first === "boolean") return (first ? term.holds : term.fails) ?? [];
  const branch = term.cases?.find(({ value }) => values.some((one) => isSameConstant(one, value)));
  if (branch) return branch.tests;
  if (term.grain && values.length === 1) return [...boundTests(term, ">=", first), ...boundTests(term, "<=", first)];
  return term.slots.map((slot) => ({ slot, is: "in", values }));
}

function boundTests({ slots, grain, format }: Term, is: Bound, value: Constant): Test[] {
  const start = grain && toMoment(value, format);
  // A day is at most the 5th until the 6th begins.
  if (start && (is === "<=" || is === ">")) {
    return slots.map((slot) => ({ slot, is: is === ">" ? ">=" : "<", value: addToMoment(start, 1, grain) }));
  }
  return slots.map((slot) => ({ slot, is, value: start ?? value }));
}
