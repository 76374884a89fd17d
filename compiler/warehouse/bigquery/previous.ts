// Undoing a publishing. BigQuery keeps a table's past by itself, so a publishing only notes a moment before its first
// job. To undo it, the table as it was then becomes a stage, which gets today's protection and is published like any
// other. So grants, row access policies, tags and keys stay as they are today.

import { UserError } from "../../base/diagnostic.js";
import { unplacedSql } from "../../base/sql.js";
import { quoteTable, shortName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import { everyPartition } from "../../lower/script.js";
import type { SelectFrom } from "../warehouse.js";
import { reportedVersion, versionOf } from "./describe.js";
import { failedFor, withHint } from "./errors.js";
import { keyOf, wouldLose } from "./properties.js";
import { canBecome, copyJob } from "./publish-rows.js";
import { stageOptions } from "./redirect.js";
import { partitionColumnOf, type FullName, type Table } from "./resources.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";
import type { Staging } from "./stage.js";
import type { TableRecord, Undo } from "./state.js";

interface Change {
  readonly runId: string;
  /** The table and its record before the publishing, and the table after it. */
  readonly before?: Table;
  readonly earlier?: TableRecord;
  readonly after: Table;
  /** When its draft began, by our clock. */
  readonly begunAt: number;
  /** When its first job on the table itself was created, by BigQuery's. */
  readonly changedAt?: number;
}

/** Undefined if what was there cannot be had back, such as a table with streamed rows, which a clone would lack. */
export function undoOf({ runId, before, earlier, after, begunAt, changedAt }: Change): Omit<Undo, "stamp"> | undefined {
  const publishedMs = Date.now();
  if (!before) return { runId, publishedMs };
  const version = reportedVersion(before, earlier);
  if (version === undefined) return undefined;
  const wasDropped = after.type !== "TABLE" || !canBecome(before, after);
  // The later batches of a run go on from its first, so that they are undone together.
  if (earlier?.undo?.runId === runId && earlier.undo.stamp === version) return earlier.undo;
  // A table is dropped before any job is sent, and one that is as it was has had none.
  const hasNoJob = wasDropped || versionOf(before) === versionOf(after);
  const asOf = hasNoJob ? Math.max(begunAt, Number(before.lastModifiedTime)) : changedAt;
  if (before.type === "TABLE" ? asOf === undefined : before.type !== "VIEW") return undefined;
  const previous = {
    provenance: earlier?.provenance,
    version,
    isAsPublished: versionOf(before) === earlier?.stamp,
    query: before.view?.query,
    asOf,
    rowCount: Number(before.numRows ?? 0),
    isPartitioned: partitionColumnOf(before) !== undefined,
  };
  return { runId, publishedMs, previous, wasDropped };
}

/** BigQuery also marks a table as modified when it gets a label or a policy tag, so then the rows themselves are asked. */
export async function isOvertaken(
  service: Service,
  name: FullName,
  table: Table,
  record: TableRecord,
): Promise<boolean> {
  const version = versionOf(table);
  if (version === undefined || (record.knownAs ?? record.stamp) !== record.undo?.stamp) return true;
  if (version === record.stamp) return false;
  const [created, modified, rowCount] = record.stamp?.split("/") ?? [];
  if (table.type !== "TABLE" || created !== table.creationTime || rowCount !== table.numRows) return true;
  const column = table.requirePartitionFilter && partitionColumnOf(table);
  const hashOf = async (when: string): Promise<string> => {
    const from = `${quoteTable(name)} AS sqlxc_row ${when}${column ? ` WHERE ${everyPartition(column)}` : ""}`;
    const select: SelectFrom = (list) => unplacedSql(`SELECT ${list} FROM ${from}`);
    return [...(await new BigQuerySession(service).digests.ofGroups(select, "0")).values()].join();
  };
  return (await hashOf("")) !== (await hashOf(asOf(Number(modified))));
}

const asOf = (milliseconds: number): string => `FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${milliseconds})`;

/** Fills the stage with the table as it was, and protects it as the table is protected now. */
export async function stagePast({ target, stage, session }: Staging, undo: Undo): Promise<Table | undefined> {
  const { service, table, key } = target;
  const { asOf: moment = 0, rowCount = 0, isPartitioned } = undo.previous ?? {};
  const past = { ...table, name: `${table.name}@${moment}` };
  // A clone has the key that its table had.
  const expiry = stageOptions({ expiresAt: stage.expiresAt }).join();
  stage.isMade = stage.buildsOnTable = true;
  const filling = undo.wasDropped
    ? service.jobs.run({ configuration: copyJob(past, stage.table, key), owner: table, isAtomic: true })
    : session.perform(
        `CREATE TABLE ${quoteTable(stage.table)} CLONE ${quoteTable(table)} ${asOf(moment)} OPTIONS (${expiry})`,
      );
  await filling.catch((error: unknown) => {
    const hint =
      "The dataset's time travel window may be shorter than seven days. A table that has or had row access policies takes the role BigQuery Admin.";
    throw failedFor(error, "invalid", "invalidQuery", "accessDenied", "notFound") ? withHint(error, hint) : error;
  });
  await stage.protect(session);
  const staged = await service.tables.get(stage.table);
  if (key && (keyOf(staged) ?? key) !== key) throw wouldLose(table, ["encryption key"]);
  if (Number(staged?.numRows) !== rowCount && undo.wasDropped) {
    const message = `BigQuery's copy of the earlier ${shortName(table)} does not have the ${counted(rowCount, "row")} that it had.`;
    throw new UserError({
      code: "cannot-roll-back",
      message,
      hint: "The table is as it was. Mend the project, and run.",
    });
  }
  if (!isPartitioned || (staged && partitionColumnOf(staged))) return staged;
  throw new UserError({
    code: "cannot-roll-back",
    message: `The last run changed how ${shortName(table)} is stored, and BigQuery gives back its earlier rows without their partitioning.`,
    hint: `The table is as it was. For those rows, run: bq cp ${table.project}:${shortName(past)} ${shortName(table)}_restored`,
  });
}
