import { UserError } from "../../base/diagnostic.js";
import { unplacedSql, type Sql } from "../../base/sql.js";
import { quoteTable, shortName } from "../../base/table-name.js";
import { everyPartition } from "../../lower/script.js";
import { originalOf } from "../../model/quarantine.js";
import type { DraftPurpose } from "../warehouse.js";
import { failedFor, STATUS, unless } from "./errors.js";
import { guardsIn, keptProperties, keyOf, type ColumnGuard, type Properties } from "./properties.js";
import { partitionColumnOf, type FullName, type Table } from "./resources.js";
import { outlineScript, setsRowPolicies, type Subject } from "./script-outline.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";

/** The table that a draft is for, as it was when the draft began. */
export interface Target extends Subject {
  readonly service: Service;
  readonly published?: Table;
  readonly hasRowPolicies: boolean;
  /** The guards that the table's columns have, then the policy tags that its action asks for. */
  readonly guards: readonly ColumnGuard[];
  /** Its resource tags and unknown properties, any of which may keep readers out. */
  readonly properties: Properties;
  /** Its customer-managed key, unless a new table would get that from the dataset anyway. */
  readonly key?: string;
}

/** Some who may read the table's dataset may not see all of the table, for all that we can tell. */
export function isProtected({ hasRowPolicies, guards, properties }: Target): boolean {
  return hasRowPolicies || guards.length > 0 || Object.keys(properties).length > 0;
}

export async function inspectTarget(
  service: Service,
  table: FullName,
  purpose: DraftPurpose | undefined,
): Promise<Target> {
  const guard = purpose?.guardedLike && service.qualify(purpose.guardedLike);
  const [published, dataset] = await Promise.all([service.tables.getRecent(table), service.datasets.ensure(table)]);
  const isFiltered = await hasRowPolicies(service, table, published);
  const model = guard && (await modelFor(service, guard, table));
  const key = keyOf(model) ?? keyOf(published);
  const guards = [
    ...guardsIn(published?.schema?.fields),
    ...guardsIn(model?.schema?.fields),
    ...(purpose?.action.columns ?? []).flatMap(({ path, policyTags }) =>
      policyTags?.length ? [{ path, policyTags }] : [],
    ),
  ];
  return {
    service,
    table,
    defaultProject: service.options.defaultProject,
    published,
    hasRowPolicies: isFiltered,
    guards: guard ? guards.flatMap(withOriginalText) : guards,
    properties: { ...keptProperties(published), ...keptProperties(model) },
    key: key === dataset.defaultEncryptionConfiguration?.kmsKeyName ? undefined : key,
  };
}

/** The text that a load read a value from is as private as the value. */
function withOriginalText(note: ColumnGuard): ColumnGuard[] {
  return [note, { ...note, path: [originalOf(note.path[0] ?? "")] }];
}

/** The table whose protection another is to get. Row access policies cannot be passed on, as they may be about columns that the other table lacks. */
async function modelFor(service: Service, guard: FullName, other: FullName): Promise<Table | undefined> {
  const table = await service.tables.getRecent(guard);
  if (!(await hasRowPolicies(service, guard, table))) return table;
  throw new UserError({
    code: "would-leak-rows",
    message: `${shortName(guard)} has row access policies, and ${shortName(other)} would show its rows without them.`,
    hint: "Use assertions for this table, which copy no rows.",
  });
}

/** `change` completes "This run would ...". */
export function wouldLoseRowPolicies({ table }: Target, change: string): UserError {
  return new UserError({
    code: "would-lose-policies",
    message: `This run would ${change} ${shortName(table)}, and BigQuery would delete its row access policies.`,
    hint: "Make that change to the table yourself, or drop the policies, run, and create them again.",
  });
}

/**
 * Listing policies takes more rights than writing the table does. Failing that, a query of no columns says whether
 * rows were filtered, and hides its size if they were. Only a plain no counts as none.
 */
export async function hasRowPolicies(service: Service, name: FullName, table: Table | undefined): Promise<boolean> {
  if (table?.type !== "TABLE") return false;
  const listed = await service.tables.listsRowPolicies(name).catch(unless(STATUS.forbidden));
  return listed ?? queryShowsRowPolicies(service, name, table);
}

export async function queryShowsRowPolicies(service: Service, name: FullName, table: Table): Promise<boolean> {
  const column = table.requirePartitionFilter && partitionColumnOf(table);
  const text = `SELECT 1 FROM ${quoteTable(name)}${column ? ` WHERE ${column} IS NULL` : ""} LIMIT 1`;
  try {
    const { statistics } = await new BigQuerySession(service).start(unplacedSql(text), { isAtomic: true });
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
  const before = unplacedSql(`CREATE ROW ACCESS POLICY IF NOT EXISTS ${guard} FILTER USING (FALSE)`);
  const after = unplacedSql(`DROP ROW ACCESS POLICY IF EXISTS ${guard}`);
  return statements.flatMap((statement) => (statement === policies[0] ? [before, statement, after] : [statement]));
}

/** What follows FROM to read a whole table, also if it requires a partition filter. */
export function allRowsOf(name: FullName, table: Table): string {
  const column = table.requirePartitionFilter && partitionColumnOf(table);
  return column ? `${quoteTable(name)} WHERE ${everyPartition(column)}` : quoteTable(name);
}
