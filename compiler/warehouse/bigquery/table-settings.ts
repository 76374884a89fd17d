import { UserError } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { DAY_MS } from "../../base/temporal/calendar.js";
import { isRecord } from "../../base/validate.js";
import { unlessUnbilled } from "./errors.js";
import {
  annotate,
  keptProperties,
  keyOf,
  missingGuards,
  missingProperties,
  PLAIN_SETTINGS,
  type ColumnGuard,
} from "./properties.js";
import { partitionColumnOf, type Dataset, type Table, type TablePatch } from "./resources.js";
import type { Staging } from "./stage.js";
import type { Target } from "./target.js";

interface Wanted {
  readonly settings: TablePatch;
  readonly notes: readonly ColumnGuard[];
  /** An expiry that the table must not have got from its stage. */
  readonly stageExpiry?: number;
}

/** Rows that are copied over a table leave its other settings as they were, so these must follow them. */
export function settingsOf(staged: Table, published: Table | undefined): TablePatch {
  const oldLabels = Object.keys(published?.labels ?? {}).map((key): [string, null] => [key, null]);
  const { timePartitioning } = staged;
  return {
    ...keptProperties(published),
    ...keptProperties(staged),
    ...Object.fromEntries(PLAIN_SETTINGS.map((key) => [key, staged[key] ?? null])),
    labels: { ...Object.fromEntries(oldLabels), ...staged.labels },
    ...(partitionColumnOf(staged) && { requirePartitionFilter: staged.requirePartitionFilter ?? false }),
    ...(timePartitioning && {
      timePartitioning: { expirationMs: null, ...timePartitioning } as Table["timePartitioning"],
    }),
  };
}

/** Gives a table that has its new rows its settings, and makes sure that it has lost nothing that it should keep. */
export async function applySettings(target: Target, table: Table, wanted: Wanted): Promise<Table> {
  const { service, published } = target;
  const name = shortName(target.table);
  const isNew = table.creationTime !== published?.creationTime;
  const settings = { ...(isNew && missingProperties(keptProperties(published), table)), ...wanted.settings };
  const send = async (patch: TablePatch): Promise<Table> =>
    Object.keys(patch).length > 0 ? service.tables.patch(target.table, patch) : table;
  const patch = patchFor(table, { ...wanted, settings });
  const { expirationTime, ...others } = patch;
  // The sandbox may not let a table live longer than it was first given.
  const patched = (expirationTime !== undefined && (await send(patch).catch(unlessUnbilled))) || (await send(others));

  if (table.type === "MATERIALIZED_VIEW" && wanted.notes.some(({ description }) => description)) {
    service.notices.add(`BigQuery takes no descriptions for the columns of a materialized view, such as ${name}.`);
  }
  if (table.timePartitioning && hasSandboxPartitions(patched, await service.datasets.ensure(target.table))) {
    const cause = "as in any dataset of BigQuery's free sandbox. Enable billing and remove that default to keep them";
    service.notices.add(`Rows of ${name} that are dated over 60 days ago expire at once, ${cause}.`);
  }
  const lost = [
    ...Object.keys(missingProperties(keptProperties(settings as Table), patched)),
    ...(patched.type === "TABLE" ? missingGuards(patched, wanted.notes) : []),
    ...(patched.type === "TABLE" && target.key && !keyOf(patched) ? ["encryption key"] : []),
  ];
  if (lost.length === 0) return patched;
  const message = `${name} has its new rows, but BigQuery did not keep its ${lost.join(", ")}.`;
  throw new UserError({ code: "lost-property", message, hint: "Put that back on the table now." });
}

/** One patch, of only what would change, since a table takes five updates in ten seconds. */
export function patchFor(table: Table, { settings, notes, stageExpiry }: Wanted): TablePatch {
  // A view's columns cannot have guards. Those of the tables that it reads hold for it.
  const fitting = table.type === "TABLE" ? notes : notes.map(({ path, description }) => ({ path, description }));
  const hasStageExpiry = stageExpiry !== undefined && table.expirationTime === String(stageExpiry);
  const takesSchema = table.schema && table.type !== "MATERIALIZED_VIEW";
  const patch: TablePatch = {
    ...settings,
    ...(hasStageExpiry && { expirationTime: settings.expirationTime ?? null }),
    schema: takesSchema ? { fields: annotate(table.schema?.fields, fitting) } : undefined,
  };
  const current: Readonly<Record<string, unknown>> = table;
  return Object.fromEntries(Object.entries(patch).filter(([key, wanted]) => !isMet(wanted, current[key])));
}

function isMet(wanted: unknown, current: unknown): boolean {
  if (wanted === undefined) return true;
  if (wanted === null || wanted === false) return !current;
  if (!isRecord(wanted)) return JSON.stringify(wanted) === JSON.stringify(current);
  return Object.entries(wanted).every(([key, value]) => isMet(value, isRecord(current) ? current[key] : undefined));
}

/** How long the free sandbox keeps a table or a partition. It makes this the default of every dataset. */
const SANDBOX_LIFETIME_MS = String(60 * DAY_MS);

/**
 * Patches the stage for its copy. An expiry might travel with a copy, so the stage trades its own for the one that the
 * table is to have, which this gives.
 */
export async function giveFinalExpiry(staging: Staging, staged: Table, patch: TablePatch): Promise<string | null> {
  const { service, table } = staging.target;
  const dataset = await service.datasets.ensure(table);
  const give = (expirationTime: string | null): Promise<Table> =>
    service.tables.patch(staging.stage.table, { ...patch, expirationTime });
  const wanted = await finalExpiry(staging, staged);
  if (wanted !== null || !dataset.defaultTableExpirationMs) return (await give(wanted)).expirationTime ?? null;
  // The sandbox refuses, or ignores, a patch that takes an expiry away.
  const patched = await give(null).catch(unlessUnbilled);
  if (patched && !patched.expirationTime) return null;
  return (await give(defaultExpiry(staged, dataset))).expirationTime ?? null;
}

/** The expiry that the table would have if the script had run on it. One that someone took away stays away. */
export async function finalExpiry({ target, stage }: Staging, staged: Table): Promise<string | null> {
  const { service, table, published } = target;
  if (staged.expirationTime !== String(stage.expiresAt)) return staged.expirationTime ?? null;
  if (stage.isCopy || (published && !published.expirationTime)) return published?.expirationTime ?? null;
  const dataset = await service.datasets.ensure(table);
  // A default for partitions takes the place of the default for tables.
  return staged.timePartitioning && dataset.defaultPartitionExpirationMs ? null : defaultExpiry(staged, dataset);
}

function defaultExpiry({ creationTime }: Table, { defaultTableExpirationMs }: Dataset): string | null {
  return defaultTableExpirationMs ? String(Number(creationTime) + Number(defaultTableExpirationMs)) : null;
}

export function partitionLifetime({ timePartitioning }: Table): number {
  return Number(timePartitioning?.expirationMs ?? Infinity);
}

/** Whether the table's partitions expire because its dataset has the defaults that the sandbox imposes. */
function hasSandboxPartitions({ timePartitioning }: Table, dataset: Dataset): boolean {
  const lifetimes = [
    timePartitioning?.expirationMs,
    dataset.defaultPartitionExpirationMs,
    dataset.defaultTableExpirationMs,
  ];
  return lifetimes.every((lifetime) => lifetime === SANDBOX_LIFETIME_MS);
}
