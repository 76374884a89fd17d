// BigQuery runs joins and subqueries of tables as hash joins, and rejects those that it can't turn into one. Its
// reference does not say exactly which those are. The forms that it is known to reject are errors here, and the forms
// that it rejects only at times are warnings. Rows that come from arrays and literals are free of most of these rules.
import { fullName, type TableName } from "../../base/table-name.js";
import type { Analysis } from "../analysis/analysis.js";
import type { Scope } from "../analysis/scope.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Column, Expression, Subquery } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { descendantsOf } from "../typed/rewrite.js";

/** Which of two sets of rows an expression reads. A column of a table that nobody described may be of either. */
type Side = "neither" | "first" | "second" | "both" | "unknown";
type SideOf = (value: Expression) => Side;

const partsOf = (value: Expression): Expression[] => descendantsOf({ expressions: [value] }).expressions;

function sidesBetween(first: Iterable<Column>, second: Iterable<Column>): SideOf {
  const [firsts, seconds] = [new Set(first), new Set(second)];
  return (value) => {
    const parts = partsOf(value);
    if (parts.some(({ kind }) => kind === "unresolved")) return "unknown";
    const reads = (side: Set<Column>): boolean => parts.some((part) => part.kind === "column" && side.has(part.column));
    if (reads(firsts)) return reads(seconds) ? "both" : "first";
    return reads(seconds) ? "second" : "neither";
  };
}

function operandsOf(operator: "$and" | "$or", value: Expression): Expression[] {
  return value.kind === "call" && value.name === operator
    ? value.args.flatMap((arg) => operandsOf(operator, arg))
    : [value];
}

const isCall = (value: Expression, name: string): boolean => value.kind === "call" && value.name === name;

/** Whether a condition holds only where a value of one side equals a value of the other, which a join can hash. */
function hasKey(condition: Expression, sideOf: SideOf, { analysis: { fingerprints } }: Scope): boolean {
  const isKey = (term: Expression): boolean => {
    if (term.kind !== "call") return term.kind === "unresolved";
    if (term.name !== "$equal" && !(term.name === "$in" && term.args.length === 2)) return false;
    const sides = term.args.map(sideOf);
    return sides.includes("unknown") || (sides.includes("first") && sides.includes("second"));
  };
  const isKeyInEachBranch = (term: Expression): boolean => {
    // BigQuery knows `a = b OR (a IS NULL AND b IS NULL)` as a key.
    const branches = operandsOf("$or", term)
      .map((branch) => operandsOf("$and", branch))
      .filter((terms) => terms.length === 1 || !terms.every((one) => isCall(one, "$is_null")));
    const [keys = [], ...others] = branches.map((terms) => terms.filter(isKey).map((key) => fingerprints.of(key)));
    return keys.some((key) => others.every((branch) => branch.includes(key)));
  };
  return operandsOf("$and", condition).some(isKeyInEachBranch);
}

/** Stands for the tables behind a view or a function's table argument. */
const UNSEEN_TABLES = "";

/** Kept for each statement, or a long chain of WITH queries would be walked again for every subquery. */
const tablesOfNamedQueries = new WeakMap<Analysis, Map<number, ReadonlySet<string>>>();

/** The full names of the tables that the rows come from, also by way of the statement's WITH queries. */
function tablesIn(rows: Relation, { analysis }: Scope): ReadonlySet<string> {
  const { namedQueries } = analysis;
  const known = tablesOfNamedQueries.get(analysis) ?? new Map<number, ReadonlySet<string>>();
  tablesOfNamedQueries.set(analysis, known);
  const namesOf = (scan: Relation): string[] => {
    if (scan.kind === "named") return namedQueries.has(scan.id) ? [...(known.get(scan.id) ?? [])] : [UNSEEN_TABLES];
    return scan.kind === "table" ? [fullName(scan.table)] : [];
  };
  const collect = (query: Relation): Set<string> =>
    new Set(descendantsOf({ relations: [query] }).relations.flatMap(namesOf));
  // Each WITH query is listed after those that it reads.
  if (known.size < namedQueries.size) {
    for (const [id, query] of namedQueries) if (!known.has(id)) known.set(id, collect(query));
  }
  return collect(rows);
}

const readsTable = (rows: Relation, scope: Scope): boolean => tablesIn(rows, scope).size > 0;

/** The columns that a query takes from the rows of the queries around it. */
function outerColumns(query: Relation, { analysis }: Scope): Set<Column> {
  const { relations, expressions } = descendantsOf({ relations: [query] });
  const own = new Set([
    ...relations.flatMap(({ columns }) => columns),
    ...expressions.flatMap((value) => (value.kind === "let" ? value.bindings.map(({ column }) => column) : [])),
  ]);
  const read = expressions.flatMap((value) => (value.kind === "column" ? value.column : []));
  return new Set(read.filter((column) => !own.has(column) && !analysis.parameters.has(column)));
}

const subqueriesIn = (value: Expression): Subquery[] => partsOf(value).filter((part) => part.kind === "subquery");

/** Makes a test of whether a part of `query` reads both a table and a row of the queries around `query`. */
function correlationIn(query: Relation, scope: Scope): (part: Relation) => boolean {
  const outer = outerColumns(query, scope);
  const own = tablesIn(query, scope);
  // A column of a table that nobody described is an outer one if the query has no such table of its own.
  const isOwn = (table: TableName): boolean => own.has(UNSEEN_TABLES) || own.has(fullName(table));
  const isOuter = (value: Expression): boolean => {
    if (value.kind === "column") return outer.has(value.column);
    const tables = (value.kind === "unresolved" && value.assumed?.tables) || [];
    return tables.length > 0 && !tables.some(isOwn);
  };
  return (part) => descendantsOf({ relations: [part] }).expressions.some(isOuter) && readsTable(part, scope);
}

export function checkSubquery(subquery: Subquery, scope: Scope): void {
  const { query, form } = subquery;
  if (!readsTable(query, scope)) return;
  const isCorrelated = correlationIn(query, scope);
  if (!isCorrelated(query)) return;

  const { relations } = descendantsOf({ relations: [query] });
  const has = (kind: Relation["kind"]): boolean => relations.some((part) => part.kind === kind && isCorrelated(part));
  const problem = "a correlated subquery of a table";
  if (has("limit")) {
    if (form === "exists")
      return scope.doubt(`BigQuery may reject LIMIT in ${problem}.`, subquery, "Leave it out: EXISTS needs none.");
    const hint =
      "Aggregate instead, as in ANY_VALUE(x HAVING MAX y), or join and pick rows with QUALIFY ROW_NUMBER() OVER (...).";
    return scope.reject(`BigQuery does not allow LIMIT in ${problem}.`, subquery, hint);
  }
  if (has("sort")) {
    return scope.doubt(
      `BigQuery may reject ORDER BY in ${problem}.`,
      subquery,
      "Join the table, and use ARRAY_AGG(x ORDER BY y).",
    );
  }

  const filters = relations.filter((relation) => relation.kind === "filter");
  // Only where the outer row is read in WHERE alone is it plain what the join's condition would be.
  const unkeyed = filters.filter(({ input, condition }) => {
    const sideOf = sidesBetween(outerColumns(query, scope), input.columns);
    const isPlain = sideOf(condition) === "both" && !isCorrelated(input) && readsTable(input, scope);
    return isPlain && !hasKey(condition, sideOf, scope);
  });
  if (unkeyed.length === 0) return;
  const lack = "has no equality between its own columns and the outer query's";
  const hint = "Add one with AND, or join the table and aggregate.";
  if (form === "exists" && filters.length === 1)
    scope.reject(`BigQuery does not allow EXISTS on a table if it ${lack}.`, subquery, hint);
  else scope.doubt(`BigQuery may reject ${problem} that ${lack}.`, subquery, hint);
}

/** For the ON of a join or of a MERGE. */
export function checkJoinCondition(condition: Expression, scope: Scope): void {
  for (const subquery of subqueriesIn(condition)) {
    if (readsTable(subquery.query, scope)) {
      const hint =
        "Compute it in a subquery or a WITH query of its own, and join that. For an inner join, WHERE may hold it.";
      return scope.reject("BigQuery does not allow a subquery of a table in ON.", subquery, hint);
    }
    if (subquery.form === "exists" || subquery.form === "in") {
      const hint = "Write value IN UNNEST(array). For an inner join, WHERE may hold the subquery.";
      scope.doubt(`BigQuery may reject an ${subquery.form.toUpperCase()} subquery in ON.`, subquery, hint);
    }
  }
}

/** For what a WHEN of a MERGE tests and stores. */
export function checkMergeValues(values: readonly Expression[], scope: Scope): void {
  for (const subquery of values.flatMap(subqueriesIn)) {
    if (!correlationIn(subquery.query, scope)(subquery.query)) continue;
    const hint = "Join that table in the query after USING.";
    scope.reject("BigQuery does not allow a correlated subquery of a table in a WHEN of MERGE.", subquery, hint);
  }
}

interface JoinedRows {
  readonly left: Relation;
  readonly right: Relation;
  readonly condition?: Expression;
}

export function checkJoin(step: syntax.JoinStep, { left, right, condition }: JoinedRows, scope: Scope): void {
  const form = step.form.toUpperCase();
  if (condition && step.on) checkJoinCondition(condition, scope);
  if ((step.form === "full" || step.form === "right") && step.right.kind === "unnest") {
    const hint = "Put the UNNEST in a subquery: (SELECT * FROM UNNEST(array) AS x).";
    return scope.reject(`BigQuery does not allow UNNEST on the right of a ${form} JOIN.`, step.right, hint);
  }
  if (step.form !== "full" || !step.on || !condition) return;
  const sideOf = sidesBetween(left.columns, right.columns);
  if (!["both", "unknown"].includes(sideOf(condition)) || hasKey(condition, sideOf, scope)) return;
  const isOfTables = readsTable(left, scope) && readsTable(right, scope);
  // What becomes of the joined rows decides, and that is known only at the end of the statement.
  if (isOfTables && scope.analysis.expanding.length === 0) scope.analysis.unkeyedJoins.add(condition);
}

/** Whether each term of a filter lets some NULL through, as one that looks for the unmatched rows does. */
function keepsNulls(condition: Expression): boolean {
  return operandsOf("$and", condition).every((term) => operandsOf("$or", term).some((one) => isCall(one, "$is_null")));
}

/** The conditions of the joins whose unmatched rows reach the result, with nothing on the way that may drop them. */
function unfilteredJoins(result: Relation, { analysis }: Scope): Set<Expression | undefined> {
  const reached = new Set([result]);
  for (const rows of reached) {
    if (rows.kind === "named") reached.add(analysis.namedQueries.get(rows.id) ?? rows);
    else if (rows.kind === "with") reached.add(rows.body);
    else if (rows.kind === "set") rows.inputs.forEach((input) => reached.add(input));
    else if (rows.kind === "join") reached.add(rows.form === "full" || rows.form === "left" ? rows.left : rows);
    else if (rows.kind === "filter") reached.add(keepsNulls(rows.condition) ? rows.input : rows);
    else if ("input" in rows && rows.input) reached.add(rows.input);
  }
  return new Set([...reached].map((rows) => (rows.kind === "join" ? rows.condition : undefined)));
}

/** Where a later step drops the unmatched rows of a side, BigQuery runs a one-sided join, which needs no equality. */
export function checkFullJoins(result: Relation | undefined, scope: Scope): void {
  const { unkeyedJoins } = scope.analysis;
  if (!result || unkeyedJoins.size === 0) return;
  const unfiltered = unfilteredJoins(result, scope);
  const message =
    "BigQuery does not allow a FULL JOIN of tables whose condition has no equality between its two sides.";
  const hint =
    "Add one with AND. To match NULLs too, write a = b OR (a IS NULL AND b IS NULL). Otherwise use a LEFT JOIN, and add the unmatched rows with UNION ALL.";
  for (const condition of unkeyedJoins) if (unfiltered.has(condition)) scope.reject(message, condition, hint);
}
