// `sqlxc migrate` gives stored tables the schema that the project declares, and keeps their rows. It is for the tables
// whose rows no run could make again: sources, and incremental tables with `fields`.
//
// `planMigration` compares the warehouse with the project and changes nothing; `applyMigration` then makes the changes.
// If a change would lose data of a table that the user has not named, nothing at all is applied. A table is altered in
// place where BigQuery can do that, and is otherwise rewritten through a draft (table-change.ts).

import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { sqlFromText } from "../../base/sql.js";
import { fullName, quoteTable, shortName, type TableName } from "../../base/table-name.js";
import { didYouMean } from "../../base/validate.js";
import { counted } from "../../base/wording.js";
import type { Compilation } from "../../dataform/compile.js";
import { fromConfig } from "../../lower/script.js";
import { createDatasetSql } from "../../lower/source.js";
import { buildsTable, isGrowing, type Action } from "../../model/action.js";
import { selectActions, type Selection } from "../../model/select.js";
import { findLeftovers, type ProjectCopy } from "../../run/leftovers.js";
import {
  applyRenaming,
  asRenamed,
  columnStatement,
  describeRenaming,
  findRenamings,
  formerTablesOf,
  type Renaming,
} from "../../run/renames.js";
import { annotateSource, describeDatasets, missingDatasets, type NewDataset } from "../../run/source.js";
import { usingDraft, type Warehouse } from "../../warehouse/warehouse.js";
import { planChange, planCreation, type MigratableAction, type TableChange } from "./table-change.js";

export interface MigrationOptions extends Selection, Pick<ProjectCopy, "overrides"> {
  /** The tables that may lose rows or columns. */
  readonly allowDataLoss?: readonly string[];
  /** The tables to drop, of those that the project does not define. */
  readonly drop?: readonly string[];
}

/** A table that the project does not define, and that `--drop` names. */
export interface Drop {
  readonly table: TableName;
  /** Rows that no run could make again, completing "This loses ...". */
  readonly losses: readonly string[];
  readonly isProtected: boolean;
}

export interface Migration {
  readonly datasets: readonly NewDataset[];
  readonly tables: readonly TableChange[];
  readonly drops: readonly Drop[];
  /** Tables that the project does not define, and that stay. */
  readonly leftovers: readonly TableName[];
  /** Missing tables that a run must build. If they were created empty, their readers would get wrong answers. */
  readonly unbuilt: readonly Action[];
  /** With any of these, nothing may be applied. */
  readonly refusals: readonly Diagnostic[];
}

/** Compares the warehouse with what the project declares, and changes nothing. */
export async function planMigration(
  { graph, settings }: Compilation,
  warehouse: Warehouse,
  options: MigrationOptions,
): Promise<Migration> {
  const chosen = new Set(selectActions(graph, options).filter(({ disabled }) => !disabled));
  const datasets = await describeDatasets(graph.actions, warehouse);
  const used = datasets.filter(({ actions }) => actions.some((action) => chosen.has(action)));
  const newDatasets = missingDatasets(used, settings.defaultLocation);
  const leftovers = await findLeftovers({ graph, settings, overrides: options.overrides }, datasets, warehouse);
  const named = tablesNamed(
    options.drop,
    leftovers,
    "--drop takes only a table that the project does not define, of those that migrate lists",
  );
  const drops = await Promise.all(named.map((table) => planDrop(table, warehouse)));
  const migratable = graph.actions.filter(isMigratable).map(({ target }) => target);
  const mayLose = tablesNamed(
    options.allowDataLoss,
    [...migratable, ...named],
    "--allow-data-loss takes a source, an incremental table with fields, or a table that --drop names",
  );

  const tables: TableChange[] = [];
  const renamings = await findRenamings([...chosen].filter(isMigratable), graph, warehouse);
  for (const action of [...chosen].filter(isMigratable)) {
    const renaming = renamings.get(fullName(action.target));
    const change = await changeFor(action, asRenamed(warehouse, renamings));
    if (renaming) tables.push(afterRenaming(renaming, change ?? { action, ...NO_CHANGE }));
    else if (change) tables.push(change);
  }
  const existing = new Set(
    datasets.flatMap(({ name: dataset, stored }) => stored?.tables.map((name) => fullName({ ...dataset, name })) ?? []),
  );
  return {
    datasets: newDatasets,
    tables,
    drops,
    leftovers: leftovers.filter((table) => !named.includes(table)),
    unbuilt: [...chosen].filter(
      (action) =>
        buildsTable(action) &&
        action.kind !== "source" &&
        !existing.has(fullName(action.target)) &&
        !renamings.has(fullName(action.target)),
    ),
    refusals: [
      ...tables
        .filter(({ action, losses }) => losses.length > 0 && !mayLose.includes(action.target))
        .map(changeRefusal),
      ...drops.filter(({ table, isProtected }) => isProtected && !mayLose.includes(table)).map(dropRefusal),
    ],
  };
}

const NO_CHANGE = { method: "alter", changes: [], losses: [], statements: [] } as const;

function afterRenaming(renaming: Renaming, change: TableChange): TableChange {
  // This refuses a rename that cannot be made, before anything else is.
  columnStatement(renaming);
  return { ...change, renaming, changes: [...describeRenaming(renaming), ...change.changes] };
}

async function planDrop(table: TableName, warehouse: Warehouse): Promise<Drop> {
  const { provenance, rowCount = 0 } = (await warehouse.describe(table)) ?? {};
  if (!provenance?.incremental) return { table, losses: [], isProtected: false };
  // Release 0.1.0 did not record whether a table that it built was protected.
  const isProtected = provenance.protected ?? provenance.build !== undefined;
  return { table, losses: [`${counted(rowCount, "row")} that no run can make again`], isProtected };
}

function dropRefusal({ table, losses }: Drop): Diagnostic {
  return {
    code: "would-lose-data",
    severity: "error",
    message: `${shortName(table)} counts as protected, and dropping it would lose ${losses.join(", and ")}.`,
    hint: `To drop it all the same, add --allow-data-loss ${shortName(table)}.`,
  };
}

function isMigratable(action: Action): action is MigratableAction {
  return action.kind === "source" || (isGrowing(action) && Boolean(action.fields?.length));
}

async function changeFor(action: MigratableAction, warehouse: Warehouse): Promise<TableChange | undefined> {
  const stored = await warehouse.describeSchema(action.target);
  if (stored?.kind === "table") return planChange(action, stored, warehouse);
  if (action.kind !== "source" || stored?.kind === "fixture") return undefined;
  if (!stored) return planCreation(action);
  throw new UserError({
    code: "not-a-table",
    message: `${shortName(action.target)} is declared as a source, but the warehouse has a ${stored.kind} of that name.`,
    hint: `Drop the ${stored.kind}, or give the source another name.`,
    place: action.place,
  });
}

/** The candidates that a flag names. It takes no patterns, because consent to lose data is given table by table. */
function tablesNamed(names: readonly string[] = [], candidates: readonly TableName[], rule: string): TableName[] {
  const spellings = candidates.flatMap((one) => [one.name, shortName(one)]);
  return [...new Set(names.map(tableNamed))];

  function tableNamed(name: string): TableName {
    const [table, other] = candidates.filter((one) => [one.name, shortName(one), fullName(one)].includes(name));
    if (table && other) {
      const message = `"${name}" could mean ${fullName(table)} or ${fullName(other)}.`;
      throw new UserError({ code: "ambiguous-table", message, hint: "Give more of the name." });
    }
    if (table) return table;
    const hint = didYouMean(name, spellings);
    throw new UserError({ code: "unknown-table", message: `${rule}, and "${name}" is none.`, hint });
  }
}

function changeRefusal({ action, losses }: TableChange): Diagnostic {
  return {
    code: "would-lose-data",
    severity: "error",
    message: `Migrating ${shortName(action.target)} would lose ${losses.join(", and ")}.`,
    hint: `Undo the change, or accept the loss with --allow-data-loss ${shortName(action.target)}.`,
    place: action.place,
  };
}

/**
 * Calls `work` with a migration whose tables are locked against runs. Only a plan says which tables to lock, and a run
 * may change them before the locks are taken, so the plan is made again under the locks.
 */
export async function withHeldMigration(
  plan: () => Promise<Migration>,
  warehouse: Warehouse,
  work: (migration: Migration) => Promise<void>,
): Promise<void> {
  const tablesOf = ({ tables, drops }: Migration): TableName[] => [
    ...tables.flatMap(({ action }) => [action.target, ...formerTablesOf(action)]),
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
  for (let change of migration.tables) {
    if (change.renaming) {
      await applyRenaming(change.renaming, warehouse);
      change = { ...change, version: (await warehouse.describe(change.action.target))?.version };
    }
    if (change.method === "rewrite") await rewrite(change, warehouse);
    else for (const statement of change.statements) await warehouse.execute(fromConfig(change.action, statement));
    if (change.action.kind === "source") await annotateSource(change.action, warehouse);
  }
  for (const { table } of migration.drops) await drop(table, warehouse);
}

/** Copies the rows into the new schema through a draft, so that readers see the table wholly old or wholly new. */
async function rewrite({ action, statements, version }: TableChange, warehouse: Warehouse): Promise<void> {
  const refuseIfWrittenTo = async (): Promise<void> => {
    if (version !== undefined && (await warehouse.describe(action.target))?.version === version) return;
    throw new UserError({
      code: "table-in-use",
      message: `${shortName(action.target)} is being written to, and rewriting it now could lose the new rows. It is unchanged.`,
      hint: "Pause what fills the table, wait until its streamed rows are stored, and migrate again.",
      place: action.place,
    });
  };
  await refuseIfWrittenTo();
  // With its record, the next run still knows which rows an incremental table has already taken.
  const provenance = { ...(await warehouse.recall(action.target)), incremental: true };
  await usingDraft(warehouse.draft(action.target, { action, audited: true }), async (draft) => {
    draft.recordIntent(provenance);
    for (const statement of statements) await draft.execute(fromConfig(action, statement));
    await refuseIfWrittenTo();
    const { description, columns } = action;
    await draft.publish({ provenance, description, columns });
  });
}

async function drop(table: TableName, warehouse: Warehouse): Promise<void> {
  const stored = await warehouse.describeSchema(table);
  if (stored) await warehouse.execute(sqlFromText(`DROP ${stored.kind.toUpperCase()} ${quoteTable(table)}`));
}
