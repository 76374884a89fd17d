import { fold } from "../googlesql/analysis/names.js";
import { shownType } from "../lower/declared-columns.js";
import type { Column, Partitioning, Shape } from "../lower/stored-schema.js";
import { diffColumns, type ColumnDifference } from "../model/schema-diff.js";

/** One way in which a stored table differs from its declaration. */
export type Difference =
  | ColumnDifference
  | {
      readonly kind: "partitioning" | "clustering" | "expiration" | "partitionFilter";
      readonly before: Shape;
      readonly after: Shape;
    };

export function differencesBetween(stored: Shape, wanted: Shape): Difference[] {
  const differs = {
    partitioning: fold(partitioningText(stored.partitioning)) !== fold(partitioningText(wanted.partitioning)),
    clustering: fold(stored.clusterBy.join()) !== fold(wanted.clusterBy.join()),
    expiration: stored.partitionExpirationDays !== wanted.partitionExpirationDays,
    partitionFilter: stored.requirePartitionFilter !== wanted.requirePartitionFilter,
  };
  const kinds = (Object.keys(differs) as (keyof typeof differs)[]).filter((kind) => differs[kind]);
  return [
    ...diffColumns(stored.columns, wanted.columns),
    ...kinds.map((kind) => ({ kind, before: stored, after: wanted })),
  ];
}

function partitioningText(partitioning: Partitioning | undefined): string {
  return partitioning ? `${partitioning.column} (${partitioning.unit.toLowerCase()})` : "nothing";
}

/** The change that would end the difference, as a clause. */
export function describeDifference(difference: Difference): string {
  const name = "path" in difference ? difference.path.join(".") : "";
  switch (difference.kind) {
    case "add":
      return `add column ${describeColumn({ ...difference.after, name })}`;
    case "drop":
      return `drop column ${name}`;
    case "retype":
      return `change ${name} from ${shownType(difference.before)} to ${shownType(difference.after)}`;
    case "require":
      return `make ${name} required`;
    case "relax":
      return `make ${name} optional`;
    case "reorder":
      return `reorder the fields of ${name}`;
    case "partitioning": {
      const { partitioning } = difference.after;
      return partitioning ? `partition by ${partitioningText(partitioning)}` : "stop partitioning";
    }
    case "clustering": {
      const { clusterBy } = difference.after;
      return clusterBy.length > 0 ? `cluster by ${clusterBy.join(", ")}` : "stop clustering";
    }
    case "expiration": {
      const days = difference.after.partitionExpirationDays;
      return days ? `keep partitions for ${days} ${days === 1 ? "day" : "days"}` : "keep partitions for ever";
    }
    case "partitionFilter":
      return `${difference.after.requirePartitionFilter ? "require a" : "require no"} partition filter`;
  }
}

export function describeColumn(column: Column): string {
  return `${column.name} ${shownType(column)}${column.rules?.required ? ", required" : ""}`;
}

/** True for a change after which rows need a value that they may lack. */
export function demandsValue(difference: Difference): boolean {
  return difference.kind === "require" || (difference.kind === "add" && difference.after.rules?.required === true);
}
