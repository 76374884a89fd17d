import { castable } from "../../googlesql/analysis/type-rules.js";
import { fold } from "../../googlesql/analysis/names.js";
import type { SqlType } from "../../base/types.js";
import { implicitName } from "../../googlesql/syntax/nodes.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { callBuiltIn, inferCall, keywordOf } from "./calls.js";
import { addBranch, allOf, anyOf, asCondition, compare, isNull, matches, negated } from "./conditions.js";
import { formatOfText, ISO_DATE, ISO_DATETIME, toMoment } from "./constants.js";
import { encode, formatOfModel } from "./encodings.js";
import {
  concatenated,
  forbidNull,
  forbidZero,
  numberOf,
  passed,
  shifted,
  textOf,
  toTemporal,
} from "./function-values.js";
import type { Slot } from "./facts.js";
import { includes, KINDS, kindsOf, listKinds, MOMENTS, NUMBERS, type Kind } from "./kinds.js";
import { likeExample } from "./pattern-example.js";
import { resolveName, scopesOfSides, type Scope, type Walk } from "./scope.js";
import { isColumn, mentionOf, type Relation, type Term } from "./term.js";
import { STRONG_VOTE } from "./type-variable.js";
import { typeOfNode } from "./written-types.js";

const CLOCKS = /^CURRENT_(DATE|TIME|DATETIME|TIMESTAMP)$/i;

const OPERATORS: Readonly<Record<syntax.ChainOperator, string>> = {
  "+": "$add",
  "-": "$subtract",
  "*": "$multiply",
  "/": "$divide",
  "||": "$concat",
  "&": "$bit_and",
  "|": "$bit_or",
  "^": "$bit_xor",
  "<<": "$shift_left",
  ">>": "$shift_right",
};

const SCALARS = KINDS.filter((kind) => !["ARRAY", "STRUCT", "RANGE"].includes(kind));

export function inferExpression(node: syntax.Expression, scope: Scope): Term {
  const { walk } = scope;
  const { terms } = walk;
  const infer = (inner: syntax.Expression): Term => inferExpression(inner, scope);
  switch (node.kind) {
    case "literal":
      return inferLiteral(node, walk);
    case "typedLiteral":
      return inferCast(terms.of("STRING", { constants: [node.text] }), { ...node, safe: false }, walk);
    case "name": {
      const name = node.parts[0]?.name ?? "";
      return CLOCKS.test(name) ? callBuiltIn(name.toUpperCase(), [], scope) : resolveName(node, scope);
    }
    case "field":
      return terms.field(infer(node.operand), node.field.name, mentionOf(scope.sql, node.field));
    case "subscript":
      return inferSubscript(node, scope);
    case "unary":
      if (node.operator === "NOT") return negated(infer(node.operand), walk);
      return callBuiltIn(node.operator === "~" ? "$bit_not" : "$negate", [{ term: infer(node.operand) }], scope);
    case "chain":
      return node.rest.reduce((left, link) => inferOperation(left, link, scope), infer(node.first));
    case "logical":
      return (node.operator === "AND" ? allOf : anyOf)(node.operands.map(infer), walk);
    case "comparison": {
      const [left, right] = scopesOfSides(node, scope);
      return compare(inferExpression(node.left, left), node.operator, inferExpression(node.right, right), walk);
    }
    case "is": {
      const operand = infer(node.operand);
      if (node.test === "NULL" || node.test === "UNKNOWN") return negated(isNull(operand, walk), walk, node.negated);
      return negated(operand, walk, node.negated === (node.test === "TRUE"));
    }
    case "isDistinct":
      return compare(infer(node.operand), node.negated ? "=" : "!=", infer(node.other), walk);
    case "between": {
      const operand = infer(node.operand);
      const bounds = [compare(operand, ">=", infer(node.low), walk), compare(operand, "<=", infer(node.high), walk)];
      return negated(allOf(bounds, walk), walk, node.negated);
    }
    case "in":
      return inferMembership(infer(node.operand), node, scope);
    case "like":
      return negated(inferLike(infer(node.operand), infer(node.pattern), walk), walk, node.negated);
    case "quantified": {
      const [operand, { value }] = [infer(node.operand), inferCandidates(node.candidates, scope)];
      const found =
        node.operator === "LIKE" ? inferLike(operand, value, walk) : compare(operand, node.operator, value, walk);
      return negated(found, walk, node.negated);
    }
    case "case":
      return inferCase(node, scope);
    case "cast":
      return inferCast(infer(node.operand), node, walk, node.format && textOf(infer(node.format)));
    case "extract":
      return inferExtract(node, scope);
    case "interval": {
      const count = infer(node.value);
      if (!node.toPart) count.type.restrict(kindsOf("INT64"));
      return terms.of("INTERVAL", { constants: count.constants });
    }
    case "array": {
      const items = node.items.map(infer);
      if (node.elementType) items.unshift({ type: typeOfNode(node.elementType, terms.types), slots: [] });
      for (const item of items) forbidNull(item, walk);
      return terms.array(terms.either(items));
    }
    case "struct":
      return inferStruct(node, scope);
    case "subquery": {
      const joinCount = walk.facts.equal.length;
      const rows = walk.query(node.query, scope);
      if (node.form === "exists") return terms.of("BOOL", { holds: rows.tests, fails: [] });
      if (node.form === "array") return terms.array(valueOf(rows, walk));
      keepToOneRow(rows, walk.facts.equal.slice(joinCount).flat());
      return valueOf(rows, walk);
    }
    case "with": {
      const inner = { ...scope, variables: new Map(scope.variables) };
      for (const { name, value } of node.bindings) inner.variables.set(fold(name.name), inferExpression(value, inner));
      return inferExpression(node.body, inner);
    }
    case "lambda": {
      const parameters = node.parameters.map(({ name }) => [fold(name), terms.unknown()] as const);
      inferExpression(node.body, { ...scope, variables: new Map([...scope.variables, ...parameters]) });
      return terms.unknown();
    }
    case "call":
      return inferCall(node, scope);
    case "parameter":
    case "systemVariable":
    case "object":
    case "default":
    case "invalid":
      return terms.unknown();
  }
}

function inferLiteral(node: syntax.Literal, { terms }: Walk): Term {
  switch (node.type) {
    case "NULL":
      return terms.unknown();
    case "BYTES":
      return terms.of("BYTES");
    case "BOOL":
      return terms.of("BOOL", { constants: [node.value] });
    case "INT64":
      return terms.of("INT64", {
        constants: [Number.isSafeInteger(Number(node.value)) ? Number(node.value) : `${node.value}`],
      });
    case "FLOAT64": {
      const type = terms.types.fresh(NUMBERS & ~kindsOf("INT64"));
      type.vote("FLOAT64", 2);
      return { type, slots: [], constants: [node.value] };
    }
    case "STRING": {
      const format = formatOfText(node.value);
      const isTime = /^\d\d?:\d\d:\d\d/.test(node.value);
      const others = format === ISO_DATE || format === ISO_DATETIME ? MOMENTS : isTime ? kindsOf("TIME") : 0;
      const type = terms.types.fresh(kindsOf("STRING") | others);
      if (others === MOMENTS)
        type.vote(format === ISO_DATE ? "DATE" : "TIMESTAMP", format === ISO_DATE ? 2 : STRONG_VOTE);
      return { type, slots: [], constants: [node.value], isLiteral: true };
    }
  }
}

/** A scalar subquery fails on a second row, so only one may pass its filter. With no filter, the table has only one. */
function keepToOneRow({ rowsOf, isFiltered, tests }: Relation, joined: readonly Slot[]): void {
  const keys = [...joined, ...tests.filter(({ is }) => is === "in").map(({ slot }) => slot)];
  const slot = rowsOf && (isFiltered ? keys.find(({ parent }) => parent === rowsOf) : rowsOf);
  if (slot) slot.isUnique = true;
}

/** The one column of a subquery. */
export function valueOf(rows: Relation, { terms }: Walk): Term {
  const [first] = rows.items;
  if (rows.value || !first) return rows.value ?? terms.unknown();
  if (isColumn(first)) return { ...first.term, isLiteral: false };
  return terms.field(first.of, first.of.type.fields[0]?.name ?? "value");
}

function inferOperation(left: Term, { operator, operand }: syntax.ChainLink, scope: Scope): Term {
  const right = inferExpression(operand, scope);
  const result = callBuiltIn(OPERATORS[operator], [{ term: left }, { term: right }], scope);
  const [a, b] = [numberOf(left), numberOf(right)];
  if (operator === "/") forbidZero(right, scope.walk);
  if (operator === "||") return { ...result, ...concatenated([left, right]) };
  if (b === undefined) return result;
  if (operator === "*" || operator === "/") {
    return a === undefined || b === 0 ? result : { ...result, constants: [operator === "*" ? a * b : a / b] };
  }
  if (operator !== "+" && operator !== "-") return result;
  const step = operator === "+" ? b : -b;
  if (a !== undefined) return { ...result, constants: [a + step] };
  return left.constants
    ? { ...result, ...shifted(left, step, operand.kind === "interval" ? operand.part : "DAY") }
    : result;
}

function inferSubscript({ operand, index, mode }: syntax.Subscript, scope: Scope): Term {
  const { terms } = scope.walk;
  const [container, position] = [inferExpression(operand, scope), inferExpression(index, scope)];
  const key = textOf(position);
  if (key !== undefined) {
    container.type.restrict(kindsOf("JSON"));
    return terms.field(container, key);
  }
  if (container.row) return container.row.items.filter(isColumn)[numberOf(position) ?? 0]?.term ?? terms.unknown();
  position.type.restrict(kindsOf("INT64"));
  const length = (numberOf(position) ?? 0) + (mode?.endsWith("ORDINAL") ? 0 : 1);
  const element = terms.element(container);
  for (const { parent } of element.slots) if (parent) parent.leastLength = Math.max(parent.leastLength, length);
  return element;
}

function inferCandidates(candidates: syntax.Candidates, scope: Scope): { value: Term; rows?: Relation } {
  const { walk } = scope;
  switch (candidates.kind) {
    case "list": {
      const items = candidates.items.map((item) => inferExpression(item, scope));
      // The literals of a list may still be dates, so they do not settle each other's type.
      return { value: walk.terms.either(items.map((item) => ({ ...item, isLiteral: false }))) };
    }
    case "unnest":
      return { value: walk.terms.element(inferExpression(candidates.array, scope)) };
    case "query": {
      const rows = walk.query(candidates.query, scope);
      return { value: valueOf(rows, walk), rows };
    }
  }
}

function inferMembership(operand: Term, node: syntax.In, scope: Scope): Term {
  const { value, rows } = inferCandidates(node.candidates, scope);
  if (node.negated && !value.constants && !operand.constants) {
    // Keys that matched would leave no row, and one NULL among them would too.
    operand.type.meet(value.type);
    forbidNull(value, scope.walk);
    return scope.walk.terms.of("BOOL", { holds: [], fails: [] });
  }
  const found = compare(operand, "=", value, scope.walk);
  return negated({ ...found, holds: [...(found.holds ?? []), ...(rows?.tests ?? [])] }, scope.walk, node.negated);
}

function inferLike(text: Term, pattern: Term, walk: Walk): Term {
  for (const { type } of [text, pattern]) type.restrict(kindsOf("STRING"));
  return matches(
    text,
    (pattern.constants ?? []).map((value) => likeExample(String(value))),
    walk,
  );
}

function inferCase(node: syntax.Case, scope: Scope): Term {
  const { walk } = scope;
  const operand = node.operand && inferExpression(node.operand, scope);
  const branches = node.branches.map(({ when, then }) => {
    const given = inferExpression(when, scope);
    const { holds = [], fails = [] } = operand ? compare(operand, "=", given, walk) : asCondition(given, walk);
    addBranch(holds, walk);
    return { tests: holds, fails, term: inferExpression(then, scope) };
  });
  if (node.else) {
    branches.push({
      tests: branches.flatMap(({ fails }) => fails),
      fails: [],
      term: inferExpression(node.else, scope),
    });
  }
  const cases = branches.flatMap(({ tests, term }) => (term.constants ?? []).map((value) => ({ value, tests })));
  return { ...walk.terms.either(branches.map(({ term }) => term)), cases, holds: undefined, fails: undefined };
}

function inferCast(operand: Term, node: Pick<syntax.Cast, "type" | "safe">, { terms }: Walk, model?: string): Term {
  const type = typeOfNode(node.type, terms.types);
  const [kind = "STRING"] = listKinds(type.kinds);
  if (!SCALARS.includes(kind)) {
    operand.type.meet(type);
    return { ...operand, type, isLiteral: false };
  }
  const from = SCALARS.filter((one) => castable({ kind: one } as SqlType, { kind } as SqlType));
  operand.type.restrict(model && kind !== "STRING" ? kindsOf("STRING") : kindsOf(...from));
  // People cast what has another type, and safely what is text. Neither says more than a name does.
  if (kind !== "STRING") operand.type.vote(node.safe ? "STRING" : kind, node.safe ? 2 : 1);
  return { slots: [], ...converted(operand, kind, model && formatOfModel(model)), type };
}

function converted(operand: Term, kind: Kind, format: string | undefined): Partial<Term> {
  if (includes(MOMENTS, kind)) return toTemporal(operand, kind, format);
  if (includes(NUMBERS, kind)) encode(operand, { as: kind === "INT64" ? "integer" : "fraction" });
  if (kind === "BOOL" || kind === "TIME") encode(operand, { as: kind === "BOOL" ? "bool" : "time" });
  const isDateAsText = kind === "STRING" && (operand.type.is("DATE") || format?.includes("%") === true);
  return { ...passed(operand), ...(isDateAsText && { format: format ?? ISO_DATE }) };
}

function inferExtract(node: syntax.Extract, scope: Scope): Term {
  const { terms } = scope.walk;
  const keyword = keywordOf(node.part);
  const operand = inferExpression(node.operand, scope);
  const zone = node.timeZone ? [{ term: inferExpression(node.timeZone, scope) }] : [];
  operand.type.restrict(MOMENTS | kindsOf("TIME", "INTERVAL"));
  callBuiltIn("$extract", [{ term: terms.unknown(), keyword }, { term: operand }, ...zone], scope);
  if (keyword === "DATE" || keyword === "DATETIME") return terms.of(keyword, toTemporal(operand, keyword));
  if (keyword !== "YEAR") return terms.of(keyword === "TIME" ? "TIME" : "INT64");
  const years = operand.constants?.flatMap((value) => toMoment(value)?.getUTCFullYear() ?? []);
  return terms.of(
    "INT64",
    years?.length ? { constants: years } : { slots: operand.slots, isYear: true, grain: "YEAR" },
  );
}

function inferStruct(node: syntax.StructConstructor, scope: Scope): Term {
  const { terms } = scope.walk;
  const declared = node.type && typeOfNode(node.type, terms.types).fields;
  const items = node.fields.map(({ value, alias }, position) => {
    const [term, field] = [inferExpression(value, scope), declared?.[position]];
    if (field) term.type.flowInto(field.type);
    return {
      name: field?.name ?? alias?.name ?? implicitName(value),
      term: { ...term, type: field?.type ?? term.type },
    };
  });
  return terms.struct({ items, tests: [] });
}
