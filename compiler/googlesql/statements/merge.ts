import type { Range } from "../../base/source.js";
import { BOOL, INT64, type SqlType } from "../../base/types.js";
import { call, connect, extend, filter, literal, not, reference } from "../analysis/build.js";
import { visible, type Names } from "../analysis/names.js";
import type { Scope } from "../analysis/scope.js";
import { checkJoinCondition, checkMergeValues } from "../restrictions/joins.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Join } from "../typed/relation.js";
import { isNull } from "./column-rules.js";
import type { Context } from "./context.js";
import { NO_EFFECT, type Effect } from "./effect.js";
import { filledColumns, fitValues, valuesOfRow, wholeRow } from "./insert.js";
import { readStoredRows, resolveTarget, type StoredRows, type Target } from "./target.js";
import { changeRows, joinOf, namesOfBoth, updatedRow } from "./update.js";

/** For each kind of WHEN: which joined rows it is about, and which names it sees. */
type Sides = Readonly<Record<syntax.MergeClause["when"], { readonly test: Expression; readonly names: Names }>>;

/** Marks each row of the source, and is no stored row's number. */
const NO_ROW_NUMBER = -1n;

interface Clause {
  readonly applies: Expression;
  /** The row to store; absent for DELETE. */
  readonly row?: readonly Expression[];
}

function insertedRow(target: Target, clause: syntax.MergeClause, source: Names, scope: Scope): Expression[] {
  const { action, range } = clause;
  if (action.kind !== "insert" || (!action.row && source.undescribed)) return [];
  const filled = filledColumns(target, action.columns, scope);
  const values = action.row
    ? valuesOfRow(filled, action.row, scope)
    : fitValues(
        filled,
        visible(source).map(({ value }) => value),
        clause,
        scope,
      );
  return wholeRow(target, { filled, values, range }, scope);
}

function resolveClause(
  node: syntax.MergeClause,
  merge: { target: Target; stored: StoredRows; sides: Sides },
  scope: Scope,
): Clause {
  const { action, range } = node;
  const { test, names } = merge.sides[node.when];
  const inner = scope.inner(names, "WHEN");
  // Not AND: the condition must not be tried on the NULLs of a side that is missing.
  const applies = node.condition
    ? call("IF", [test, inner.condition(node.condition), literal(false, BOOL, range)], BOOL, range)
    : test;
  if (action.kind === "delete") return { applies };
  if (action.kind === "update") return { applies, row: updatedRow(merge.target, merge.stored, action.items, inner) };
  return { applies, row: insertedRow(merge.target, node, names, inner) };
}

/** The value of the first pair whose condition holds, or else NULL. */
function firstOf(pairs: readonly (readonly [Expression, Expression])[], type: SqlType, range: Range): Expression {
  return call("$case", [...pairs.flat(), literal(null, type, range)], type, range);
}

/** The column that every clause stores, if there is one. Arrays are checked as they are stored, so they must wait. */
function sharedColumn([first, ...others]: readonly Expression[]): Expression | undefined {
  if (first?.kind !== "column" || first.type.kind === "ARRAY" || first.type.kind === "STRUCT") return undefined;
  return others.every((other) => other.kind === "column" && other.column.id === first.column.id) ? first : undefined;
}

function joinForm(clauses: readonly syntax.MergeClause[]): Join["form"] {
  const keepsSource = clauses.some(({ when }) => when === "notMatchedByTarget");
  const keepsStored = clauses.some(({ when }) => when === "notMatchedBySource");
  if (keepsStored) return keepsSource ? "full" : "left";
  return keepsSource ? "right" : "inner";
}

function checkReachable(clauses: readonly syntax.MergeClause[], scope: Scope): void {
  const exhausted = new Set<string>();
  for (const clause of clauses) {
    if (exhausted.has(clause.when)) {
      scope.error(
        "invalid-query",
        "This WHEN can never apply, as an earlier one of its kind has no condition.",
        clause,
      );
    }
    if (!clause.condition) exhausted.add(clause.when);
  }
}

/** Joins the two sides, numbers each joined row with the first WHEN that applies, and lets that one give its values. */
export function analyseMerge(node: syntax.Merge, context: Context): Effect {
  const { scope } = context;
  const { range } = node;
  const target = resolveTarget(node.target, context);
  if (!target) return NO_EFFECT;
  checkReachable(node.clauses, scope);
  const stored = readStoredRows(target, node, scope);
  const source = scope.from(node.source);
  const both = namesOfBoth(stored.names, source.names, scope);
  const marker = scope.analysis.column("", INT64);
  const marked = extend(source.relation, [{ column: marker, value: literal(NO_ROW_NUMBER, INT64, range) }]);
  const on = scope.inner(both, "ON").condition(node.on);
  checkJoinCondition(on, scope);
  // ON FALSE is the usual way to replace rows. As an equality it is quick: the engine need not try every pair.
  const never = call("$equal", [stored.rowNumber, reference(marker, range)], BOOL, range);
  const joined = joinOf(joinForm(node.clauses), stored.scan, marked, on.kind === "literal" && !on.value ? never : on);

  const [noStored, noSource] = [isNull(stored.rowNumber), isNull(reference(marker, range))];
  const sides: Sides = {
    matched: { test: connect("$and", [not(noStored), not(noSource)], range), names: both },
    notMatchedByTarget: { test: noStored, names: source.names },
    notMatchedBySource: { test: noSource, names: stored.names },
  };
  const clauses = node.clauses.map((clause) => resolveClause(clause, { target, stored, sides }, scope));
  for (const { applies, row = [] } of clauses) checkMergeValues([applies, ...row], scope);
  const numberOf = (index: number): Expression => literal(BigInt(index), INT64, range);
  const chosen = scope.analysis.column("", INT64);
  const choice = firstOf(
    clauses.map(({ applies }, index) => [applies, numberOf(index)]),
    INT64,
    range,
  );
  const acted = filter(extend(joined, [{ column: chosen, value: choice }]), not(isNull(reference(chosen, range))));

  // As columns, the tests are made once, and not once for each of the table's columns.
  const storing = clauses.flatMap(({ row }, index) => {
    const value = call("$equal", [reference(chosen, range), numberOf(index)], BOOL, range);
    return row ? [{ row, column: scope.analysis.column("", BOOL), value }] : [];
  });
  const tested = extend(
    acted,
    storing.map(({ column, value }) => ({ column, value })),
  );
  const columns = storing.length > 0 ? target.columns : [];
  const row = columns.map(({ type }, index) => {
    const pairs = storing.map(
      (clause) => [reference(clause.column, range), clause.row[index] ?? literal(null, type, range)] as const,
    );
    return sharedColumn(pairs.map(([, value]) => value)) ?? firstOf(pairs, type, range);
  });
  const tests = storing.map(({ column }) => reference(column, range));
  const stores = connect("$or", [literal(false, BOOL, range), ...tests], range);
  return {
    kind: "change",
    table: target.table,
    columns,
    query: changeRows(tested, [stored.rowNumber, stores, ...row], scope),
    scan: stored.scan,
    matchesOnce: node.clauses.some(({ when, action }) => when === "matched" && action.kind === "update"),
  };
}
