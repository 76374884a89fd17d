import { BOOL } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { WantedValue } from "./statement.js";

export function conditionOf(node: syntax.Expression): WantedValue {
  return { node, type: BOOL, subject: "The condition" };
}

/** For a CASE statement with an operand: the index of the branch to take, or NULL. */
export function branchChoice({ branches, range }: syntax.Conditional, operand: syntax.Expression): WantedValue {
  const numbered = branches.map(({ when }, index) => {
    const then: syntax.Literal = { kind: "literal", type: "INT64", value: BigInt(index), range: when.range };
    return { when, then };
  });
  return { node: { kind: "case", operand, branches: numbered, range } };
}
