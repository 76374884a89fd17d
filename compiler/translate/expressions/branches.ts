import { BOOL } from "../../base/types.js";
import { wordSet } from "../../googlesql/syntax/lexer.js";
import type { Call, Expression } from "../../googlesql/typed/expression.js";
import { catchable } from "../failures.js";
import { equality } from "../functions/comparison.js";
import { CATCHING_FORMS } from "../functions/conditional.js";
import type { Form, Operand } from "../functions/form.js";
import { HEX_DIGESTS } from "../functions/hash.js";
import { canFail, canFailOnSomeRows, somewhere } from "../traits.js";
import { refuse, type Translator } from "../translator.js";
import { applyForm, callFunction, siteOf, type Site } from "./calls.js";
import { needsJoin } from "./list-queries.js";
import { isRandom } from "./marks.js";

/** A longer chain of AND or OR is written out twice instead, which keeps it flat. */
const MOST_NESTED_TERMS = 32;

interface Term {
  readonly operand: Operand;
  readonly fallible: boolean;
}

/** Given the arguments before one, SQL that is true when that one is evaluated. */
type Reach = (earlier: readonly string[]) => string;

const noneTrue = (conditions: readonly string[]): string =>
  `CASE ${conditions.map((condition) => `WHEN ${condition} THEN false`).join(" ")} ELSE true END`;

const reachInCase: Reach = (earlier) => {
  const conditions = earlier.filter((_, index) => index % 2 === 0);
  const isResult = earlier.length % 2 === 1;
  return noneTrue(isResult ? [...conditions.slice(0, -1), `${conditions.at(-1)} IS NOT TRUE`] : conditions);
};
const reachInCoalesce: Reach = (earlier) => `(COALESCE(${earlier.join(", ")}) IS NULL)`;

const REACH: Readonly<Record<string, Reach>> = {
  $and: (earlier) => noneTrue(earlier.map((sql) => `${sql} IS FALSE`)),
  $or: noneTrue,
  IF: reachInCase,
  $case: reachInCase,
  $case_value: reachInCase,
  IFNULL: reachInCoalesce,
  COALESCE: reachInCoalesce,
};

/** DuckDB runs such a subquery for every row, whichever branch the row takes. */
const hasEagerFailure = somewhere(
  (node) =>
    node.kind === "subquery" &&
    needsJoin(node) &&
    (canFail(node.query) || (node.form === "in" && canFail(node.operand))),
);

export function callSql(translator: Translator, call: Call): Operand {
  const site = siteOf(translator, call);
  const [inner] = call.args;
  if (call.name === "TO_HEX" && inner?.kind === "call") {
    const digest = HEX_DIGESTS.get(inner.name);
    if (digest) return applyForm(site, digest, argumentsOf(translator, inner), "plain");
  }
  const args = argumentsOf(translator, withNarrowOperands(call));
  if (REACH[call.name] === reachInCoalesce && call.args.slice(1).some(canFailOnSomeRows)) return firstKnown(site, args);
  if (call.name !== "$and" && call.name !== "$or") return callFunction(site, call.name, args, call.safe);
  const fallible = call.args.map(canFailOnSomeRows);
  const terms = args.map((operand, index) => ({ operand, fallible: fallible[index] === true }));
  return shortCircuit(site, call.name, terms);
}

const OPERATORS = wordSet("$add $subtract $multiply $divide SAFE_ADD SAFE_SUBTRACT SAFE_MULTIPLY SAFE_DIVIDE");

/** The routines of BIGNUMERIC's operators widen an INT64 or a NUMERIC themselves, which spares a routine for the cast. */
function withNarrowOperands(call: Call): Call {
  if (call.type.kind !== "BIGNUMERIC" || !OPERATORS.has(call.name)) return call;
  const narrow = (arg: Expression): Expression =>
    arg.kind === "cast" && ["INT64", "NUMERIC"].includes(arg.operand.type.kind) ? arg.operand : arg;
  return { ...call, args: call.args.map(narrow) };
}

function argumentsOf(translator: Translator, call: Call): Operand[] {
  const operands: Operand[] = [];
  for (const arg of call.args) {
    if (operands.length === 0 && CATCHING_FORMS.has(call.name)) operands.push(attempted(translator, arg));
    else operands.push(branchTranslator(translator, call, operands).expression(arg));
  }
  return operands;
}

function attempted(translator: Translator, expression: Expression): Operand {
  if (hasEagerFailure(expression)) refuse(translator, "catching errors in a subquery of a table", expression.range);
  const operand = translator.at({ catching: true }).expression(expression);
  if (isRandom(operand.sql)) refuse(translator, "catching errors around a random value", expression.range);
  return { sql: catchable(operand.sql, translator.fresh("u")), type: operand.type };
}

/** The translator for the argument that follows `earlier`, which knows the rows that reach it if that matters. */
function branchTranslator(translator: Translator, call: Call, earlier: readonly Operand[]): Translator {
  const [subject] = earlier;
  const arg = call.args[earlier.length];
  const reach = REACH[call.name];
  if (!subject || !arg || !reach || !hasEagerFailure(arg)) return translator;
  const site = siteOf(translator, { type: BOOL, range: call.range });
  const matches = (operand: Operand, index: number): string =>
    index % 2 === 0 ? applyForm(site, equality, [subject, operand], "plain").sql : operand.sql;
  const sqls = call.name === "$case_value" ? earlier.slice(1).map(matches) : earlier.map(({ sql }) => sql);
  if (sqls.length === 0) return translator;
  const here = reach(sqls);
  if (isRandom(here)) return translator;
  return translator.at({ reached: translator.reached ? `CASE WHEN ${translator.reached} THEN ${here} END` : here });
}

/** DuckDB computes a part that two COALESCEs share beforehand, for every row. It leaves the branches of CASE alone. */
function firstKnown(site: Site, args: readonly Operand[]): Operand {
  const form: Form = (_, first, ...rest) =>
    `CASE WHEN ${first.sql} IS NULL THEN COALESCE(${rest.map(({ sql }) => sql).join(", ")}) ELSE ${first.sql} END`;
  return applyForm(site, form, args, "lazy");
}

/** DuckDB evaluates the operands of AND and OR in any order, but `x != 0 AND y / x > 1` must not fail. */
function shortCircuit(site: Site, name: string, terms: readonly Term[]): Operand {
  // Each run but the first starts with a term that can fail.
  const runs: Operand[][] = [];
  for (const { operand, fallible } of terms) {
    const run = fallible ? undefined : runs.at(-1);
    if (run) run.push(operand);
    else runs.push([operand]);
  }
  const operands = runs.map((run) => callFunction(site, name, run));
  const [deciding, operator] = name === "$and" ? ["FALSE", "AND"] : ["TRUE", "OR"];
  const decided = ({ sql }: Operand): string => `WHEN ${sql} IS ${deciding} THEN ${deciding}`;
  if (operands.length <= MOST_NESTED_TERMS || operands.some(({ sql }) => isRandom(sql))) {
    const form: Form = (_, left, right) => `CASE ${decided(left)} ELSE ${left.sql} ${operator} ${right.sql} END`;
    return operands.reduce((left, right) => applyForm(site, form, [left, right], "lazy"));
  }
  const plain = callFunction(site, name, operands);
  return { sql: `(CASE ${operands.map(decided).join(" ")} ELSE ${plain.sql} END)`, type: BOOL };
}
