// Renaming a table. BigQuery makes it anew under the new name, with two catches: it refuses a table that has a primary
// key, and it counts the dataset's default expiry from the day on which the old table was created.

import { UserError } from "../../base/diagnostic.js";
import { quoteName, quoteTable, shortName } from "../../base/table-name.js";
import { HOUR_MS } from "../../base/temporal/calendar.js";
import type { Provenance } from "../provenance.js";
import { storedTableOf, versionOf } from "./describe.js";
import { unlessUnbilled } from "./errors.js";
import { allowingForUpkeep } from "./partitions.js";
import type { FullName, Table } from "./resources.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";
import type { State } from "./state.js";
import { patchFor } from "./table-settings.js";

/** How long a renamed table must be sure to last, for it to be given its own expiry back. */
const LEAST_LIFE_MS = HOUR_MS;

/** The record goes first, so that a run which is cut short never leaves the table without it. */
export async function renameTable(
  { service, state }: { service: Service; state: State },
  from: FullName,
  { name, provenance }: { name: string; provenance: Provenance | undefined },
): Promise<void> {
  const { tables } = service;
  const to = { ...from, name };
  const [table = {}, stored] = await Promise.all([tables.get(from), state.get(from)]);
  await refuseIfItWouldExpire(service, from, table);
  const record = stored && (await allowingForUpkeep(service, { name: from, table, record: stored }));
  const { version, publishedVersion } = storedTableOf(from, table, record);
  const isAsPublished = version !== undefined && version === publishedVersion;
  state.put(to, { provenance });
  await state.write();

  const tableConstraints = table.tableConstraints?.primaryKey && table.tableConstraints;
  try {
    if (tableConstraints) await tables.patch(from, { tableConstraints: null });
    const statement = `ALTER TABLE ${quoteTable(from)} RENAME TO ${quoteName(name)}`;
    await new BigQuerySession(service).perform(statement, { mustFinish: true });
  } catch (error) {
    await service.tryTo(`${shortName(from)} may have lost its declared keys.`, async () => {
      const restored = tableConstraints && (await tables.patch(from, { tableConstraints }));
      if (restored && isAsPublished) state.put(from, { ...record, stamp: versionOf(restored), knownAs: version });
    });
    throw error;
  }
  let moved = await tables.get(to);
  for (const settings of [{ expirationTime: table.expirationTime ?? null }, { tableConstraints }]) {
    const patch = moved ? patchFor(moved, { settings, notes: [] }) : {};
    if (Object.keys(patch).length > 0) moved = (await tables.patch(to, patch).catch(unlessUnbilled)) ?? moved;
  }
  if (moved && isAsPublished) state.put(to, { provenance, stamp: versionOf(moved), partitions: record?.partitions });
  state.put(from, {});
}

async function refuseIfItWouldExpire(service: Service, name: FullName, { creationTime }: Table): Promise<void> {
  const { defaultTableExpirationMs } = await service.datasets.ensure(name);
  const expiresAt = Number(creationTime) + Number(defaultTableExpirationMs);
  if (!defaultTableExpirationMs || !creationTime || expiresAt > Date.now() + LEAST_LIFE_MS) return;
  throw new UserError({
    code: "cannot-rename",
    message: `${shortName(name)} is older than its dataset's default table expiry, so BigQuery might delete it on renaming.`,
    hint: `The table is as it was. Take the default expiry off ${name.dataset}, run, and put it back.`,
  });
}
