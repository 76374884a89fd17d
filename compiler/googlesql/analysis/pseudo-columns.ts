import { DATE, STRING, TIMESTAMP, type Field } from "../../base/types.js";
import { callBuiltIn } from "./built-in.js";
import { named, type Entry } from "./names.js";
import type { Scope } from "./scope.js";

export const PARTITION_TIME = "_PARTITIONTIME";
export const PARTITION_DATE = "_PARTITIONDATE";

/** What BigQuery adds to a table that is partitioned by ingestion time, or external. No real column has such a name. */
export const PSEUDO_COLUMNS: readonly Field[] = [
  { name: PARTITION_TIME, type: TIMESTAMP },
  { name: PARTITION_DATE, type: DATE },
  { name: "_FILE_NAME", type: STRING },
];

export const isPseudoColumn = (name: string): boolean => named(PSEUDO_COLUMNS, name).length > 0;

/**
 * A fixture gives a pseudo-column as a column of its own. It is no part of `*`, and a time brings its date along if the
 * partitions are days.
 */
export function withPseudoColumns(entries: readonly Entry[], scope: Scope, unit = "DAY"): readonly Entry[] {
  const marked = entries.map((entry) => (isPseudoColumn(entry.name) ? { ...entry, hidden: true } : entry));
  const time = named(entries, PARTITION_TIME)[0]?.value;
  if (unit !== "DAY" || time?.type.kind !== "TIMESTAMP" || named(entries, PARTITION_DATE).length > 0) return marked;
  return [...marked, { name: PARTITION_DATE, value: callBuiltIn("DATE", [time], time.range, scope), hidden: true }];
}
