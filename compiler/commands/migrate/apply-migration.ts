import { UserError } from "../../base/diagnostic.js";
import { sqlFromText } from "../../base/sql.js";
import { fullName, quoteTable, shortName, type TableName } from "../../base/table-name.js";
import { fromConfig } from "../../lower/script.js";
import { createDatasetSql } from "../../lower/source.js";
import { annotateSource } from "../../run/source.js";
import { usingDraft } from "../../warehouse/using-draft.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import type { Migration } from "./plan-migration.js";
import type { TableChange } from "./table-change.js";

/**
 * Lends `work` a migration whose tables no run can change meanwhile. Which tables those are is known only from a plan,
 * and a run may have changed them by the time that they are held, so the plan is made again.
 */
export async function withHeldMigration(
  plan: () => Promise<Migration>,
  warehouse: Warehouse,
  work: (migration: Migration) => Promise<void>,
): Promise<void> {
  const tablesOf = ({ tables, drops }: Migration): TableName[] => [
    ...tables.map(({ action }) => action.target),
    ...drops.map(({ table }) => table),
  ];
  let migration = await plan();
  if (!warehouse.capabilities.isShared || migration.refusals.length > 0 || tablesOf(migration).length === 0)
    return work(migration);
  for (let isDone = false; !isDone;) {
    const held = tablesOf(migration);
    isDone = await warehouse.hold(held, async () => {
      migration = await plan();
      const isCovered = tablesOf(migration).every((table) => held.some((one) => fullName(one) === fullName(table)));
      if (isCovered) await work(migration);
      return isCovered;
    });
  }
}

/** Stops at the first failure. What is done by then stays, and a new plan holds the rest. */
export async function applyMigration(migration: Migration, warehouse: Warehouse): Promise<void> {
  if (migration.refusals.length > 0) throw new UserError(migration.refusals);
  for (const { name, location } of migration.datasets) {
    await warehouse.execute(sqlFromText(createDatasetSql(name, location)));
  }
  for (const change of migration.tables) {
    if (change.method === "rewrite") await rewrite(change, warehouse);
    else for (const statement of change.statements) await warehouse.execute(fromConfig(change.action, statement));
    if (change.action.kind === "source") await annotateSource(change.action, warehouse);
  }
  for (const { table } of migration.drops) await drop(table, warehouse);
}

/** Through a draft, so that the table is wholly old or wholly new. */
async function rewrite({ action, statements, stamp }: TableChange, warehouse: Warehouse): Promise<void> {
  const requireQuiet = async (): Promise<void> => {
    if (stamp !== undefined && (await warehouse.describe(action.target))?.stamp === stamp) return;
    throw new UserError({
      code: "table-in-use",
      message: `${shortName(action.target)} is being written to, and rewriting it now could lose the new rows. It is unchanged.`,
      hint: "Pause what fills the table, wait until its streamed rows are stored, and migrate again.",
      place: action.place,
    });
  };
  await requireQuiet();
  // With its record, the next run still knows which rows an incremental table has already taken.
  const provenance = { ...(await warehouse.recall(action.target)), incremental: true };
  await usingDraft(warehouse.draft(action.target, { action, audited: true }), async (draft) => {
    draft.recordIntent(provenance);
    for (const statement of statements) await draft.execute(fromConfig(action, statement));
    await requireQuiet();
    const { description, columns } = action;
    await draft.publish({ provenance, description, columns });
  });
}

async function drop(table: TableName, warehouse: Warehouse): Promise<void> {
  const stored = await warehouse.describeSchema(table);
  if (stored) await warehouse.execute(sqlFromText(`DROP ${stored.kind.toUpperCase()} ${quoteTable(table)}`));
}
