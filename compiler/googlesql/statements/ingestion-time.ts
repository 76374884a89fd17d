// A table that is partitioned by ingestion time stores `_PARTITIONTIME` as one more column, which `*` leaves out.
import { TIMESTAMP } from "../../base/types.js";
import { named } from "../analysis/names.js";
import { PARTITION_DATE, PARTITION_TIME } from "../analysis/pseudo-columns.js";
import type * as syntax from "../syntax/tree/index.js";
import type { TargetColumn } from "./target.js";

const UNITS = ["HOUR", "DAY", "MONTH", "YEAR"];

function wordOf(node: syntax.Expression | undefined): string | undefined {
  return node?.kind === "name" && node.parts.length === 1 ? node.parts[0]?.name.toUpperCase() : undefined;
}

/** The length of a partition, if the expression of PARTITION BY is one of those that mean ingestion time. */
export function ingestionUnit(node: syntax.Expression | undefined): string | undefined {
  if (wordOf(node) === PARTITION_DATE) return "DAY";
  if (node?.kind !== "call") return undefined;
  const [column, unit, ...others] = node.args.map(({ value }) => wordOf(value) ?? "");
  const name = node.name.parts[0]?.name.toUpperCase();
  if (column !== PARTITION_TIME || others.length > 0) return undefined;
  if (name === "DATE" && unit === undefined) return "DAY";
  return name === "TIMESTAMP_TRUNC" ? UNITS.find((known) => known === unit) : undefined;
}

export function partitionTimeColumn(unit: string): TargetColumn {
  const rules = { default: `TIMESTAMP_TRUNC(CURRENT_TIMESTAMP(), ${unit})`, startOf: unit };
  return { name: PARTITION_TIME, type: TIMESTAMP, rules };
}

export const hasPartitionTime = (columns: readonly TargetColumn[]): boolean =>
  named(columns, PARTITION_TIME)[0]?.rules?.startOf !== undefined;
