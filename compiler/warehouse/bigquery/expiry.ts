import { unlessUnbilled } from "./errors.js";
import type { Dataset, Table, TablePatch } from "./resources.js";
import type { Staging } from "./stage.js";

/** How long the free sandbox keeps a table or a partition. It makes this the default of every dataset. */
const SANDBOX_LIFETIME_MS = String(60 * 24 * 3_600_000);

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
export function hasSandboxPartitions({ timePartitioning }: Table, dataset: Dataset): boolean {
  const lifetimes = [
    timePartitioning?.expirationMs,
    dataset.defaultPartitionExpirationMs,
    dataset.defaultTableExpirationMs,
  ];
  return lifetimes.every((lifetime) => lifetime === SANDBOX_LIFETIME_MS);
}
