import { UserError } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { originalOf } from "../../model/quarantine.js";
import type { DraftPurpose } from "../warehouse.js";
import { checkDescriptions } from "./limits.js";
import { guardsIn, keptProperties, keyOf, type ColumnGuard, type Properties } from "./properties.js";
import type { FullName, Table } from "./resources.js";
import { hasRowPolicies } from "./row-policies.js";
import type { Subject } from "./script-outline.js";
import type { Service } from "./service.js";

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
  if (purpose) checkDescriptions(purpose.action);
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
