// Plans the statements that give one stored table its declared schema, and names the data that they would lose.

import { UserError } from "../../base/diagnostic.js";
import { quoteName, quoteTable, shortName, type TableName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import { convertColumns } from "../../lower/schema-change.js";
import { everyPartition, fromConfig } from "../../lower/script.js";
import { createSourceSql, tableDefinition } from "../../lower/source.js";
import { violationsOf } from "../../lower/violations.js";
import type { GrowingAction, SourceAction } from "../../model/action.js";
import { declaredColumns, withoutRules } from "../../model/contract.js";
import {
  demandsValue,
  describeColumn,
  describeDifference,
  diffSchemas,
  isWidening,
  type SchemaDifference,
} from "../../model/schema-diff.js";
import {
  columnDefinition,
  findColumn,
  schemaFrom,
  schemaType,
  type Schema,
  type StoredSchema,
} from "../../model/schema.js";
import type { Renaming } from "../../run/renames.js";
import type { Warehouse } from "../../warehouse/warehouse.js";

/** A table whose rows no run could make again, so that a new schema must keep them. */
export type MigratableAction = SourceAction | GrowingAction;

export interface TableChange {
  readonly action: MigratableAction;
  /** `rewrite` copies the rows to a table of the new schema, where ALTER TABLE cannot make the change. */
  readonly method: "create" | "alter" | "rewrite";
  /** For people, each as a clause. */
  readonly changes: readonly string[];
  /** What stored data the change costs, each completing "This loses ...". */
  readonly losses: readonly string[];
  readonly statements: readonly string[];
  /** For a rewrite, the table's version before its rows were counted. */
  readonly version?: string;
  /** This is carried out first. The statements are for the table as it is afterwards. */
  readonly renaming?: Renaming;
}

const [STORED_ROW, NEW_ROW] = ["sqlxc_stored", "sqlxc_new"];

export function planCreation(source: SourceAction): TableChange {
  const wanted = schemaFrom(declaredColumns(source), source.storage);
  const layout = diffSchemas(schemaFrom(wanted.columns, {}), wanted).map(describeDifference);
  const changes = [...wanted.columns.map(describeColumn), ...layout];
  return { action: source, method: "create", changes, losses: [], statements: [createSourceSql(source)] };
}

/** How to give a stored table its declared schema. Undefined if it has it. */
export async function planChange(
  action: MigratableAction,
  found: StoredSchema,
  warehouse: Warehouse,
): Promise<TableChange | undefined> {
  // A query makes an incremental table, so its schema has no NOT NULL and no lengths. Its contract checks those.
  const comparable = (schema: Schema): Schema =>
    action.kind === "source" ? schema : { ...schema, columns: schema.columns.map(withoutRules) };
  const [stored, wanted] = [comparable(found), comparable(schemaFrom(declaredColumns(action), action.storage))];
  const differences = diffSchemas(stored, wanted);
  if (differences.length === 0) return undefined;

  const version = (await warehouse.describe(action.target))?.version;
  const count = async (from: string): Promise<number> =>
    Number((await warehouse.execute(fromConfig(action, `SELECT COUNT(*) FROM ${from}`))).rows[0]?.[0]);
  const filter = stored.partitioning ? ` WHERE ${everyPartition(quoteName(stored.partitioning.column))}` : "";
  const storedRows = `${quoteTable(action.target)} AS ${STORED_ROW}${filter}`;
  const hasRows = found.hasRowPolicies || (await count(storedRows)) > 0;
  const changes = differences.map(describeDifference);
  const losses = differences.flatMap((difference) => lossFrom(difference, hasRows) ?? []);
  const statements = alterStatements(action.target, stored, differences);
  if (statements) return { action, method: "alter", changes, losses, statements };
  if (found.hasRowPolicies) throw cannotRewrite(action, changes);

  // With no rows there is nothing to convert, so any type may follow any other.
  const selectList = convertColumns(hasRows ? stored.columns : [], wanted.columns, STORED_ROW);
  const newRows = `(SELECT ${selectList} FROM ${storedRows}) AS ${NEW_ROW}`;
  const isIncomplete = hasRows && differences.some(demandsValue) ? lacksRequiredValue(wanted) : undefined;
  const incomplete = isIncomplete ? await count(`${newRows} WHERE ${isIncomplete}`) : 0;
  if (incomplete > 0) losses.push(`${counted(incomplete, "row")} with no value for a required column`);
  const definition = tableDefinition(wanted.columns, action.storage);
  const query = `SELECT * FROM ${newRows}${incomplete > 0 ? ` WHERE NOT (${isIncomplete})` : ""}`;
  const rewrite = `CREATE OR REPLACE TABLE ${quoteTable(action.target)} ${definition} AS\n${query}`;
  return { action, method: "rewrite", changes, losses, statements: [rewrite], version };
}

function cannotRewrite({ target, place }: MigratableAction, changes: readonly string[]): UserError {
  return new UserError({
    code: "row-policies",
    message: `To ${changes.join(" and ")}, ${shortName(target)} must be rewritten, which would lift its row access policies.`,
    hint: "Drop the policies, migrate, and create them again.",
    place,
  });
}

function lacksRequiredValue({ columns }: Schema): string {
  const violations = columns.flatMap((column) => violationsOf(column, `${NEW_ROW}.${quoteName(column.name)}`));
  return violations.flatMap(({ kind, condition }) => (kind === "missing" ? condition : [])).join(" OR ");
}

function lossFrom(difference: SchemaDifference, hasRows: boolean): string | undefined {
  if (difference.kind === "drop") return `the column ${difference.path.join(".")}`;
  if (!hasRows) return undefined;
  if (difference.kind === "retype") {
    return isWidening(difference.before, difference.after)
      ? undefined
      : `the exact values of ${difference.path.join(".")}`;
  }
  if (difference.kind !== "expiration" && difference.kind !== "partitioning") return undefined;
  const days = difference.after.partitionExpirationDays ?? Infinity;
  const daysSoFar = difference.kind === "expiration" ? difference.before.partitionExpirationDays : undefined;
  return days < (daysSoFar ?? Infinity) ? "the rows of partitions that then expire" : undefined;
}

interface AlterClause {
  readonly kind: (typeof ALTER_ORDER)[number];
  readonly sql: string;
}

/** BigQuery takes one kind of clause a statement. Drops come last, as a table must always have a column. */
const ALTER_ORDER = ["add", "relax", "retype", "option", "drop"] as const;

/** Undefined for a change that BigQuery's ALTER TABLE cannot make. */
function alterClause(difference: SchemaDifference, table: Schema): AlterClause | undefined {
  const option = (name: string, value: number | string): AlterClause => ({ kind: "option", sql: `${name} = ${value}` });
  if (difference.kind === "expiration")
    return option("partition_expiration_days", difference.after.partitionExpirationDays ?? "NULL");
  if (difference.kind === "partitionFilter")
    return option("require_partition_filter", difference.after.requirePartitionFilter ? "TRUE" : "FALSE");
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
function alterStatements(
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
