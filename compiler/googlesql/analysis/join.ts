import { checkJoin } from "../restrictions/joins.js";
import { checkFromItem } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Computed, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { descendantsOf } from "../typed/rewrite.js";
import { connect, extend, reference } from "./build.js";
import { callBuiltIn } from "./built-in.js";
import { columnOf } from "./lookup.js";
import { firstRepeated, FROM_ANYWHERE, named, type Entry, type Names, type Table } from "./names.js";
import type { Scope } from "./scope.js";
import { asUnnest, resolveUnnest } from "./unnest.js";

interface Match {
  readonly names: Names;
  readonly condition?: Expression;
  /** The columns of USING in a FULL JOIN, which come from whichever side has the row. */
  readonly merged: readonly Computed[];
}

export function resolveJoinStep(left: Table, step: syntax.JoinStep, scope: Scope): Table {
  const form = step.form === "comma" || step.form === "cross" ? "inner" : step.form;
  const beside = scope.inner(left.names, "FROM");
  const unnestNode = asUnnest(step.right, beside);
  if (unnestNode) checkFromItem(unnestNode, scope);
  const unnest = unnestNode && resolveUnnest(unnestNode, beside);
  const isLateral = step.right.kind === "subquery" && step.right.lateral;
  const right = unnest ?? (isLateral ? beside : scope).from(step.right);

  const lateral = (unnest !== undefined || isLateral) && reads(right.relation, left.relation);
  const keepsRight = form === "right" || form === "full";
  if (lateral && keepsRight) {
    scope.error(
      "invalid-query",
      `The right side of a ${form.toUpperCase()} JOIN can't read columns of its left side.`,
      step.right,
    );
  }
  if (step.form === form && !step.on && !step.using && (keepsRight || !(unnest ?? isLateral))) {
    scope.error(
      "invalid-query",
      `${form.toUpperCase()} JOIN needs ON or USING.`,
      step,
      "For every pair of rows, use CROSS JOIN.",
    );
  }

  const { names, condition, merged } = match(left.names, right.names, step, scope);
  if (!lateral || !keepsRight) checkJoin(step, { left: left.relation, right: right.relation, condition }, scope);
  const rows = { columns: [...left.relation.columns, ...right.relation.columns], range: step.range, condition };
  const relation: Relation =
    unnest && !keepsRight
      ? { ...unnest.relation, ...rows, input: left.relation, outer: form === "left" }
      : { kind: "join", form, left: left.relation, right: right.relation, lateral, ...rows };
  return { relation: extend(relation, merged), names };
}

function reads(reader: Relation, source: Relation): boolean {
  const columns = new Set(source.columns);
  return descendantsOf({ relations: [reader] }).expressions.some(
    (node) => node.kind === "column" && columns.has(node.column),
  );
}

function match(left: Names, right: Names, step: syntax.JoinStep, scope: Scope): Match {
  const repeated = right.variables.find(({ name }) => named(left.variables, name).length > 0);
  if (repeated) {
    scope.error(
      "invalid-query",
      `Two tables in FROM are called ${repeated.name}.`,
      repeated,
      "Give one an alias with AS.",
    );
  }
  const names: Names = {
    entries: [...left.entries, ...right.entries],
    variables: [...left.variables, ...right.variables],
    undescribed: left.undescribed && right.undescribed ? FROM_ANYWHERE : (left.undescribed ?? right.undescribed),
  };
  if (!step.using) return { names, condition: step.on && scope.inner(names, "ON").condition(step.on), merged: [] };

  const { using } = step;
  const twice = firstRepeated(using);
  if (twice) scope.error("invalid-query", `USING names ${twice.name} twice.`, twice);
  const merged: Computed[] = [];
  const conditions: Expression[] = [];
  const shared = using.map((identifier): Entry => {
    const { name, range } = identifier;
    const sides = [sideValue(left, "left", identifier, scope), sideValue(right, "right", identifier, scope)] as const;
    const condition = callBuiltIn("$equal", sides, range, scope);
    conditions.push(condition);
    if (step.form !== "full" || condition.kind !== "call") return { name, value: sides[step.form === "right" ? 1 : 0] };
    const value = callBuiltIn("COALESCE", sides, range, scope);
    const column = scope.analysis.column(name, value.type);
    merged.push({ column, value });
    return { name, value: reference(column, range) };
  });
  const others = names.entries.filter(({ name }) => named(using, name).length === 0);
  const variables = names.variables.filter(({ name, names: own }) => !own.value || named(using, name).length === 0);
  return {
    names: { ...names, entries: [...shared, ...others], variables },
    condition: connect("$and", conditions, step.range),
    merged,
  };
}

function sideValue(names: Names, side: string, column: syntax.Identifier, scope: Scope): Expression {
  const element = named(names.variables, column.name)[0]?.names.value;
  if (element && named(names.entries, column.name).length === 0) return element;
  return columnOf({ name: `the ${side} side of the join`, names }, column, scope);
}
