import { checkFromItem } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import { resolveJoinStep } from "./join.js";
import { MOST_STEPS } from "./limits.js";
import { aliased, tableOf, type Table } from "./names.js";
import { unknownOutput } from "./output.js";
import { applyTableOperator } from "./pivot.js";
import type { Scope } from "./scope.js";
import { callTableFunction } from "./table-functions.js";
import { resolveTable } from "./tables.js";
import { asUnnest, resolveUnnest } from "./unnest.js";

export function resolveFrom(node: syntax.FromItem, scope: Scope): Table {
  checkFromItem(node, scope);
  switch (node.kind) {
    case "table": {
      const unnest = asUnnest(node, scope);
      return unnest ? resolveUnnest(unnest, scope) : resolveTable(node, scope);
    }
    case "unnest":
      return resolveUnnest(node, scope);
    case "subquery": {
      const { relation, names } = tableOf(scope.query(node.query));
      return { relation, names: aliased(names, node.alias) };
    }
    case "tableFunction":
      return callTableFunction(node, scope);
    case "join":
      if (node.steps.length > MOST_STEPS) {
        return tableOf(unknownOutput(scope.refuse(`A FROM clause with more than ${MOST_STEPS} joins`, node).range));
      }
      return node.steps.reduce((left, step) => resolveJoinStep(left, step, scope), resolveFrom(node.first, scope));
    case "operated":
      return applyTableOperator(resolveFrom(node.input, scope), node.operator, scope);
    case "invalid":
      return tableOf(unknownOutput(node.range));
  }
}
