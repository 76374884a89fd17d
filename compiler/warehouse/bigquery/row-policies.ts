import type { Sql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { everyPartition } from "../../lower/script.js";
import { failedFor, STATUS, unless } from "./errors.js";
import { partitionColumnOf, type FullName, type Table } from "./resources.js";
import { outlineScript, setsRowPolicies } from "./script-outline.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";
import type { Target } from "./target.js";

/**
 * Listing policies takes more rights than writing the table does. Failing that, a query of no columns says whether
 * rows were filtered, and hides its size if they were. Only a plain no counts as none.
 */
export async function hasRowPolicies(service: Service, name: FullName, table: Table | undefined): Promise<boolean> {
  if (table?.type !== "TABLE") return false;
  const listed = await service.tables.listsRowPolicies(name).catch(unless(STATUS.forbidden));
  if (listed !== undefined) return listed;
  const column = table.requirePartitionFilter && partitionColumnOf(table);
  const text = `SELECT 1 FROM ${quoteTable(name)}${column ? ` WHERE ${column} IS NULL` : ""} LIMIT 1`;
  try {
    const { statistics } = await new BigQuerySession(service).start({ text, origins: [] }, { isAtomic: true });
    const isFiltered = statistics?.rowLevelSecurityStatistics?.rowLevelSecurityApplied === true;
    return isFiltered || (statistics?.query?.totalBytesProcessed ?? statistics?.totalBytesProcessed) === undefined;
  } catch (error) {
    if (failedFor(error, "accessDenied")) return true;
    throw error;
  }
}

/** While a table's only policy is being replaced, all of its rows could be read. One that shows none fills that gap. */
export function withPolicyGuard(statements: readonly Sql[], target: Target): readonly Sql[] {
  const policies = statements.filter((statement) => setsRowPolicies(outlineScript(statement, target)));
  if (!target.hasRowPolicies || policies.length !== 1) return statements;
  const guard = `sqlxc_guard ON ${quoteTable(target.table)}`;
  const before = { text: `CREATE ROW ACCESS POLICY IF NOT EXISTS ${guard} FILTER USING (FALSE)`, origins: [] };
  const after = { text: `DROP ROW ACCESS POLICY IF EXISTS ${guard}`, origins: [] };
  return statements.flatMap((statement) => (statement === policies[0] ? [before, statement, after] : [statement]));
}

/** What follows FROM to read a whole table, also if it requires a partition filter. */
export function allRowsOf(name: FullName, table: Table): string {
  const column = table.requirePartitionFilter && partitionColumnOf(table);
  return column ? `${quoteTable(name)} WHERE ${everyPartition(column)}` : quoteTable(name);
}
