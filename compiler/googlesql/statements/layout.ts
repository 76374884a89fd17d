import { formatType, type Field } from "../../base/types.js";
import { entriesOf, FROM_ANYWHERE, named } from "../analysis/names.js";
import { PARTITION_TIME } from "../analysis/pseudo-columns.js";
import type { Scope } from "../analysis/scope.js";
import type * as syntax from "../syntax/tree/index.js";
import { textOf } from "./context.js";
import type { TableDetails } from "./definitions.js";
import { ingestionUnit } from "./ingestion-time.js";

const PARTITION_FUNCTIONS = ["DATE", "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC", "RANGE_BUCKET"];
const MOST_CLUSTER_COLUMNS = 4;
const NOT_FOR_CLUSTERING = ["FLOAT64", "BYTES", "TIME", "INTERVAL", "JSON", "ARRAY", "STRUCT"];

function plainName(node: syntax.Expression | undefined): string | undefined {
  return node?.kind === "name" && node.parts.length === 1 ? node.parts[0]?.name : undefined;
}

function readPartition(node: syntax.Expression, scope: Scope): TableDetails["partition"] {
  const isAllowedCall =
    node.kind === "call" && PARTITION_FUNCTIONS.includes(node.name.parts[0]?.name.toUpperCase() ?? "");
  const column = plainName(isAllowedCall ? node.args[0]?.value : node);
  if (ingestionUnit(node)) return { expression: textOf(node, scope), column: PARTITION_TIME };
  const { kind } = scope.expression(node).type;
  if (column && (isAllowedCall || kind === "DATE" || kind === "UNKNOWN"))
    return { expression: textOf(node, scope), column };
  const hint = `Partition by a DATE column, or by one of ${PARTITION_FUNCTIONS.join(", ")} of a column.`;
  scope.error("invalid-query", "A table cannot be partitioned by this expression.", node, hint);
  return undefined;
}

function readClusterColumn(node: syntax.Expression, index: number, scope: Scope): string {
  const { type } = scope.expression(node);
  const name = plainName(node);
  if (!name) scope.error("invalid-query", "CLUSTER BY takes only the names of columns.", node);
  else if (NOT_FOR_CLUSTERING.includes(type.kind)) {
    scope.error("type-mismatch", `A table cannot be clustered by ${name}, which is ${formatType(type)}.`, node);
  } else if (index === MOST_CLUSTER_COLUMNS) {
    scope.error("invalid-query", `A table can be clustered by at most ${MOST_CLUSTER_COLUMNS} columns.`, node);
  }
  return name ?? "";
}

/** Checks PARTITION BY and CLUSTER BY against a new table's columns, of which there may be more if it `isOpen`. */
export function readLayout(
  node: syntax.Layout & syntax.Node,
  { columns, isOpen }: { readonly columns: readonly Field[]; readonly isOpen: boolean },
  scope: Scope,
): Pick<TableDetails, "partition" | "clusterBy"> {
  if (!node.partitionBy && node.clusterBy.length === 0) return {};
  const entries = entriesOf(
    columns.map(({ name, type }) => scope.analysis.column(name, type)),
    node.range,
  );
  const inner = scope.inner(
    { entries, variables: [], undescribed: isOpen ? FROM_ANYWHERE : undefined },
    "a table's layout",
  );
  const asStored = (name: string): string => named(columns, name)[0]?.name ?? name;
  const partition = node.partitionBy && readPartition(node.partitionBy, inner);
  const clusterBy = node.clusterBy.map((key, index) => asStored(readClusterColumn(key, index, inner)));
  return {
    ...(partition && { partition: { ...partition, column: asStored(partition.column) } }),
    ...(clusterBy.length > 0 && { clusterBy }),
  };
}

function finalOrder({ orderBy, limit, pipes, body }: syntax.Query): syntax.OrderItem | undefined {
  if (limit || pipes.length > 0) return undefined;
  return orderBy[0] ?? (body.kind === "query" ? finalOrder(body) : undefined);
}

export function checkUnordered({ query, partitionBy, clusterBy }: syntax.CreateTable, scope: Scope): void {
  const order = query && (partitionBy ?? clusterBy[0]) && finalOrder(query);
  if (!order) return;
  const message = `The result of an ORDER BY query cannot be ${partitionBy ? "partitioned" : "clustered"}.`;
  scope.error("invalid-query", message, order, "Remove the ORDER BY: a table's rows have no order.");
}
