import { UserError } from "../../base/diagnostic.js";
import { unplacedSql, type Sql } from "../../base/sql.js";
import { quoteName, quoteTable, shortName } from "../../base/table-name.js";
import { formatType } from "../../base/types.js";
import { everyPartition } from "../../lower/script.js";
import { partitioningIn } from "./describe.js";
import { failedFor, withHint } from "./errors.js";
import { annotate, keyOf, missingProperties, wouldLose, type ColumnGuard } from "./properties.js";
import { replayScript } from "./replay.js";
import {
  columnsOf,
  partitionColumnOf,
  referenceTo,
  type FullName,
  type JobConfiguration,
  type JobReference,
  type Table,
  type TablePatch,
} from "./resources.js";
import type { Staging } from "./stage.js";
import { finalExpiry, giveFinalExpiry, partitionLifetime, patchFor, settingsOf } from "./table-settings.js";
import { allRowsOf, wouldLoseRowPolicies } from "./target.js";

export interface Publishing extends Staging {
  /** The stage, as BigQuery has it now. */
  readonly staged: Table;
  readonly notes: readonly ColumnGuard[];
  /** What was done to the stage, if doing it again to the table gives the same rows. */
  readonly changes?: readonly Sql[];
  /** Records the job that is about to publish, and the stage if that is to hold the only copy of the rows. */
  readonly announce: (job: JobReference, replacement?: FullName) => Promise<void>;
}

/** Puts the staged rows in the place of the published ones, in one step. Gives the settings that should follow them. */
export async function publishRows(publishing: Publishing): Promise<TablePatch> {
  const { target, stage, staged, notes, changes, session, announce } = publishing;
  if (changes) {
    await refuseIfOvertaken(publishing);
    await session.start(replayScript(changes), { isAtomic: false, announce });
    return {};
  }
  const { published } = target;
  const settings = settingsOf(staged, published);
  // A clone comes with what BigQuery gives it, and is asked only now to take the rest.
  const isGuarded = stage.isCopy && Object.keys(target.properties).length > 0 && (await stage.guard(stage.table));
  const guarded = (isGuarded && (await target.service.tables.get(stage.table))) || staged;
  const unsettable = Object.keys(missingProperties(target.properties, guarded));
  if (target.hasRowPolicies || (published && unsettable.length > 0)) {
    if (columnsAndPartitioning(published ?? {}) !== columnsAndPartitioning(staged)) {
      throw target.hasRowPolicies
        ? wouldLoseRowPolicies(target, "change the columns or partitioning of")
        : wouldLose(target.table, unsettable);
    }
    await mergeOver(publishing);
    if (keyOf(staged) && keyOf(staged) !== keyOf(published)) {
      target.service.notices.add(
        `${shortName(target.table)} keeps its old encryption, as only replacing it could change that.`,
      );
    }
    return { ...settings, expirationTime: await finalExpiry(publishing, staged) };
  }
  const isInPlace = published !== undefined && canBecome(published, staged);
  // A copy takes its schema from the stage. A shorter life for partitions waits until the table has its new rows.
  const isShorter = isInPlace && partitionLifetime(staged) < partitionLifetime(published);
  const expirationTime = await giveFinalExpiry(publishing, staged, {
    schema: { fields: annotate(staged.schema?.fields, notes) },
    ...(isShorter && { timePartitioning: settingsOf(published, undefined).timePartitioning }),
  });
  const configuration = { labels: session.labels, ...copyJob(stage.table, target.table, keyOf(staged) ?? target.key) };
  await (published && !isInPlace ? dropAndCopy(publishing, configuration) : copyOver(publishing, configuration));
  stage.copiedAt = Date.now();
  return { ...settings, expirationTime };
}

/** A copy that names no key takes the table back to the dataset's encryption. */
export function copyJob(from: FullName, to: FullName, kmsKeyName: string | undefined): JobConfiguration {
  const tables = { sourceTable: referenceTo(from), destinationTable: referenceTo(to) };
  const encryption = kmsKeyName && { destinationEncryptionConfiguration: { kmsKeyName } };
  return { copy: { ...tables, ...encryption, writeDisposition: "WRITE_TRUNCATE" } };
}

async function copyOver(publishing: Publishing, configuration: JobConfiguration): Promise<void> {
  const { target, stage, staged } = publishing;
  const { clustering, requirePartitionFilter } = settingsOf(staged, undefined);
  const lastSeen = await makeReady(publishing, { clustering, requirePartitionFilter });
  const request = { owner: target.table, isAtomic: true, announce: withLastLook(publishing, lastSeen) };
  try {
    await target.service.jobs.run({ ...request, configuration });
  } catch (error) {
    if (!stage.isCopy || !failedFor(error, "invalid")) throw error;
    const copy = { ...configuration.copy, sourceTable: referenceTo(await rewriteStage(publishing)) };
    await target.service.jobs.run({ ...request, configuration: { ...configuration, copy } });
  }
}

/** BigQuery may refuse to copy a table from which a column was dropped. It does copy a new table with the same rows. */
async function rewriteStage({ target, stage, staged, session }: Publishing): Promise<FullName> {
  const { tables } = target.service;
  const ready = (await tables.get(stage.table)) ?? staged;
  const { schema, timePartitioning, rangePartitioning, clustering, requirePartitionFilter, tableConstraints } = ready;
  const rewritten = stage.addCompanion();
  const layout = { timePartitioning, rangePartitioning, clustering, requirePartitionFilter, tableConstraints };
  await stage.createEmpty(rewritten, schema?.fields ?? [], layout);
  await stage.guard(rewritten);
  const arrival = timePartitioning && !timePartitioning.field ? ["_PARTITIONTIME"] : [];
  const names = [...arrival, ...columnsOf(schema?.fields).map(({ name }) => quoteName(name))].join(", ");
  await session.perform(
    `INSERT INTO ${quoteTable(rewritten)} (${names}) SELECT ${names} FROM ${allRowsOf(stage.table, ready)}`,
  );
  // A copy may carry its source's expiry along.
  await tables.patch(rewritten, { expirationTime: ready.expirationTime ?? null });
  return rewritten;
}

/**
 * Gives the table the settings that it must have before its new rows come, and returns it. Rows that are older than
 * the life of its partitions would expire on arrival, so a longer life is always among them.
 */
async function makeReady(publishing: Publishing, settings: TablePatch): Promise<Table | undefined> {
  const { service, table, published } = publishing.target;
  if (!published) return undefined;
  const { staged } = publishing;
  const isLonger = partitionLifetime(staged) > partitionLifetime(published);
  const timePartitioning = isLonger ? settingsOf(staged, undefined).timePartitioning : undefined;
  const patch = patchFor(published, { settings: { ...settings, timePartitioning }, notes: [] });
  if (Object.keys(patch).length === 0) return published;
  await refuseIfOvertaken(publishing);
  return service.tables.patch(table, patch);
}

/** Recording a job takes seconds, so changes by others are looked for only after that. */
function withLastLook(publishing: Publishing, lastSeen: Table | undefined): Publishing["announce"] {
  return async (job) => {
    await publishing.announce(job);
    await refuseIfOvertaken(publishing, lastSeen);
  };
}

/** A table's clustering can be changed as it stands, but only to columns that it has. */
export function canBecome(published: Table, staged: Table): boolean {
  const columns = new Set(published.schema?.fields?.map(({ name }) => name));
  const canCluster = (staged.clustering?.fields ?? []).every((name) => columns.has(name));
  return published.type === "TABLE" && partitioningOf(published) === partitioningOf(staged) && canCluster;
}

/** BigQuery has no single step that changes a table's type or partitioning. If we are cut short, the next run goes on. */
async function dropAndCopy(publishing: Publishing, configuration: JobConfiguration): Promise<void> {
  const { target, stage } = publishing;
  const { tables, jobs } = target.service;
  const grants = await tables.grantsOn(target.table);
  // This also fails while the table is still there, if we may not give its grants back.
  if (grants.length > 0) await tables.setGrants(stage.table, grants);
  jobs.stopIfInterrupted();
  const recordAndDrop = async (job: JobReference): Promise<void> => {
    await publishing.announce(job, stage.table);
    if (!stage.isKept) await refuseIfOvertaken(publishing);
    stage.isKept = true;
    await tables.delete(target.table);
  };
  try {
    await jobs.run({ configuration, owner: target.table, isAtomic: true, mustFinish: true, announce: recordAndDrop });
    await tables.restoreGrants(target.table, grants);
  } catch (error) {
    const hint = `The new rows are safe in ${shortName(stage.table)}. If the table is missing, the next run restores it.`;
    throw stage.isKept ? withHint(error, hint) : error;
  }
  stage.isKept = false;
}

/** A copy would delete row access policies, and might delete what the stage lacks. DML keeps them, but cannot change the table's shape. */
async function mergeOver(publishing: Publishing): Promise<void> {
  const { target, stage, staged, session } = publishing;
  const lastSeen = await makeReady(publishing, {});
  const names = columnsOf(staged.schema?.fields).map(({ name }) => quoteName(name));
  const column = partitionColumnOf(staged);
  const [isStored, isNew] = ["stored.", ""].map((prefix) => (column ? everyPartition(prefix + column) : "TRUE"));
  const text = `MERGE ${quoteTable(target.table)} AS stored
USING (SELECT * FROM ${quoteTable(stage.table)} WHERE ${isNew}) AS staged
ON FALSE
WHEN NOT MATCHED BY SOURCE AND ${isStored} THEN DELETE
WHEN NOT MATCHED THEN INSERT (${names.join(", ")}) VALUES (${names.map((name) => `staged.${name}`).join(", ")})`;
  await session.start(unplacedSql(text), { isAtomic: true, announce: withLastLook(publishing, lastSeen) });
}

/** A stage that builds on the table lacks what others have written since, which publishing it would undo. */
async function refuseIfOvertaken({ target, stage }: Publishing, lastSeen = target.published): Promise<void> {
  if (!stage.buildsOnTable) return;
  const now = await target.service.tables.get(target.table);
  if (now?.lastModifiedTime === lastSeen?.lastModifiedTime && !now?.streamingBuffer) return;
  throw new UserError({
    code: "changed-meanwhile",
    message: `${shortName(target.table)} was changed by someone else while its new rows were staged, so they were not published.`,
    hint: "Run again.",
  });
}

const partitioningOf = (table: Table): string => JSON.stringify(partitioningIn(table) ?? null);

function columnsAndPartitioning(table: Table): string {
  const columns = columnsOf(table.schema?.fields).map(({ name, type }) => `${name} ${formatType(type)}`.toLowerCase());
  return JSON.stringify([columns.toSorted(), partitioningOf(table)]);
}
