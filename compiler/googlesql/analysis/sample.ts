import { BOOL } from "../../base/types.js";
import { valueToText } from "../../base/value-text.js";
import type * as syntax from "../syntax/tree/index.js";
import { filter, literal } from "./build.js";
import type { Table } from "./names.js";
import type { Scope } from "./scope.js";

const WHOLE = 100;
const HINT = "WHERE RAND() < 0.1 samples anything, on either engine.";

/** BigQuery samples whole blocks of about a gigabyte, and at least one. A local table counts as one block. */
export function resolveSample(input: Table, node: syntax.Sample, scope: Scope): Table {
  const size = scope.expression(node.size);
  if (node.method.name.toUpperCase() !== "SYSTEM" || node.unit !== "percent") {
    scope.reject("BigQuery has no TABLESAMPLE but SYSTEM (n PERCENT).", node, HINT);
  } else if (input.relation.kind === "unnest") {
    scope.reject("BigQuery does not allow TABLESAMPLE of an array.", node, HINT);
  } else if (input.relation.kind !== "table") {
    scope.refuse("TABLESAMPLE of anything but one stored table", node, HINT);
  } else if (size.kind !== "literal" || size.value === null || size.type.kind === "STRING") {
    scope.refuse("A TABLESAMPLE whose size is not a plain number", node.size, HINT);
  } else {
    const percent = Number(valueToText(size.value, size.type));
    if (percent === 0) return { ...input, relation: filter(input.relation, literal(false, BOOL, node.range)) };
    if (!(percent > 0 && percent <= WHOLE)) {
      scope.error("invalid-query", `The size of a TABLESAMPLE must be from 0 to ${WHOLE} percent.`, node.size);
    }
  }
  return input;
}
