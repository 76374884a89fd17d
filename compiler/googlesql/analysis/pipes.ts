import { BOOL, STRING } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { NamedQuery } from "../typed/relation.js";
import { analytic, call, filter, literal, narrow } from "./build.js";
import { cast } from "./coercion.js";
import { resolveJoinStep } from "./join.js";
import { MOST_STEPS } from "./limits.js";
import { aliased, tableOf, type Table } from "./names.js";
import { outputOf, unknownOutput } from "./output.js";
import {
  aggregateRows,
  assignColumns,
  distinctRows,
  dropColumns,
  extendColumns,
  renameColumns,
} from "./pipe-operators.js";
import { applyTableOperator } from "./pivot.js";
import { limitRows, orderRows } from "./query.js";
import type { Scope, Windows } from "./scope.js";
import { resolveSelect } from "./select.js";
import { combine } from "./set-operation.js";
import { callTableFunction } from "./table-functions.js";
import { defineQueries, within } from "./with.js";

export function applyPipes(start: Table, operators: readonly syntax.PipeOperator[], outer: Scope): Table {
  if (operators.length === 0) return start;
  const excess = operators[MOST_STEPS];
  if (excess) return tableOf(unknownOutput(outer.refuse(`A pipe of more than ${MOST_STEPS} operators`, excess).range));
  const queries: NamedQuery[] = [];
  let [table, scope] = [start, outer];
  for (const operator of operators) {
    if (operator.kind === "with") {
      const defined = defineQueries(operator.with, scope);
      queries.push(...defined.queries);
      scope = defined.scope;
    } else {
      table = applyPipe({ relation: table.relation, names: table.names }, operator, scope);
    }
  }
  return { ...table, relation: within(queries, table.relation) };
}

function applyPipe(table: Table, operator: Exclude<syntax.PipeOperator, { kind: "with" }>, scope: Scope): Table {
  switch (operator.kind) {
    case "select":
      return resolveSelect(operator, scope, { piped: table });
    case "extend":
      return extendColumns(table, operator, scope);
    case "assign":
      return assignColumns(table, operator.assignments, scope);
    case "drop":
      return dropColumns(table, operator.columns, scope);
    case "rename":
      return renameColumns(table, operator.renames, scope);
    case "as":
      return { ...table, names: aliased(table.names, operator.alias) };
    case "where":
      return filterRows(table, operator.condition, scope);
    case "aggregate":
      return aggregateRows(table, operator, scope);
    case "distinct":
      return distinctRows(table, scope);
    case "orderBy":
      return orderRows(table, operator.items, scope);
    case "limit":
      return limitRows(table, operator.limit, scope);
    case "join":
      return resolveJoinStep(table, operator.step, scope);
    case "set":
      return tableOf(
        combine(
          operator.operator,
          [outputOf(table, scope), ...operator.inputs.map((input) => scope.query(input))],
          scope,
        ),
      );
    case "call":
      return callTableFunction(operator.call, scope, table);
    case "assert":
      scope.doubt(
        "BigQuery does not document the pipe operator ASSERT, and may reject it.",
        operator,
        "Write WHERE IF(condition, TRUE, ERROR('...')).",
      );
      return { ...table, relation: filter(table.relation, assertion(operator, scope.inner(table.names, "ASSERT"))) };
    case "invalid":
      return tableOf(unknownOutput(operator.range));
    default:
      return applyTableOperator(table, operator, scope);
  }
}

function filterRows({ relation, names }: Table, node: syntax.Expression, scope: Scope): Table {
  const windows: Windows = { calls: [], definitions: [] };
  const condition = scope.inner(names, { name: "WHERE", windows }).condition(node);
  return { relation: narrow(filter(analytic(relation, windows.calls), condition), relation.columns), names };
}

/** TRUE, or else a failure that shows the messages. */
function assertion({ condition, messages, range }: syntax.PipeOperator & { kind: "assert" }, scope: Scope): Expression {
  const text = (value: string): Expression => literal(value, STRING, range);
  const parts = messages.flatMap((message) => [
    text(" "),
    call("IFNULL", [cast(scope.expression(message), STRING), text("NULL")], STRING, range),
  ]);
  const error = call("ERROR", [call("CONCAT", [text("Assert failed:"), ...parts], STRING, range)], BOOL, range);
  return call("IF", [scope.condition(condition), literal(true, BOOL, range), error], BOOL, range);
}
