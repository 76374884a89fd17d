import { quoteName } from "../../base/quote.js";
import { quoteTable, type TableName } from "../../base/table-name.js";
import { demandsValue, isWidening, type SchemaDifference } from "../../model/schema-diff.js";
import { columnDefinition, findColumn, schemaType, type Schema } from "../../model/schema.js";

interface AlterClause {
  readonly kind: (typeof ALTER_ORDER)[number];
  readonly sql: string;
}

/** BigQuery takes one kind of clause a statement. Drops come last, as a table must always have a column. */
const ALTER_ORDER = ["add", "relax", "retype", "option", "drop"] as const;

/** Undefined for a change that BigQuery's ALTER TABLE cannot make. */
function alterClause(difference: SchemaDifference, table: Schema): AlterClause | undefined {
  if (difference.kind === "expiration") {
    return {
      kind: "option",
      sql: `partition_expiration_days = ${difference.after.partitionExpirationDays ?? "NULL"}`,
    };
  }
  if (difference.kind === "partitionFilter") {
    return {
      kind: "option",
      sql: `require_partition_filter = ${difference.after.requirePartitionFilter ? "TRUE" : "FALSE"}`,
    };
  }
  if (!("path" in difference) || difference.path.length > 1 || demandsValue(difference)) return undefined;
  const [name = ""] = difference.path;
  const column = quoteName(name);
  switch (difference.kind) {
    case "add":
      return { kind: "add", sql: `ADD COLUMN ${columnDefinition(difference.after)}` };
    case "drop":
      return { kind: "drop", sql: `DROP COLUMN ${column}` };
    case "relax":
      return { kind: "relax", sql: `ALTER COLUMN ${column} DROP NOT NULL` };
    case "retype": {
      const { before: stored, after: wanted } = difference;
      const keys = [table.partitioning?.column ?? "", ...table.clusterBy].map((key) => ({ name: key }));
      const narrowsKind = stored.type.kind === "BIGNUMERIC" && wanted.type.kind === "NUMERIC";
      const gainsParameters = !stored.rules?.parameters && wanted.rules?.parameters;
      if (
        !isWidening(stored, wanted) ||
        wanted.type.kind === "ARRAY" ||
        narrowsKind ||
        gainsParameters ||
        findColumn(keys, name)
      )
        return undefined;
      return { kind: "retype", sql: `ALTER COLUMN ${column} SET DATA TYPE ${schemaType(wanted)}` };
    }
    default:
      return undefined;
  }
}

/** The statements that end the differences in place. Undefined if one of them needs the table rewritten. */
export function alterStatements(
  target: TableName,
  stored: Schema,
  differences: readonly SchemaDifference[],
): string[] | undefined {
  const clauses = differences.map((difference) => alterClause(difference, stored));
  if (!clauses.every((clause) => clause !== undefined)) return undefined;
  return ALTER_ORDER.flatMap((kind) => {
    const list = clauses.flatMap((clause) => (clause.kind === kind ? clause.sql : [])).join(", ");
    return list ? `ALTER TABLE ${quoteTable(target)} ${kind === "option" ? `SET OPTIONS (${list})` : list}` : [];
  });
}
