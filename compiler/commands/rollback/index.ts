// A rollback undoes all that the last run to publish a table did to it. The engine keeps the previous table and puts it
// back (`LastPublishing`). This file decides whether it may, and works out what follows for the rest of the project.
//
// The table gets back its record and its version with its rows. So the next run sees it as it was then: it takes the same
// increment again, and skips each dependent that never saw the rows that were taken back. It is also marked, so that
// only a run that selects it builds it again (run/rolled-back.ts).

import { randomUUID } from "node:crypto";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { suggest } from "../../base/suggest.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import type { TimeRange } from "../../lower/periods.js";
import { buildsTable, fullNamesOf, hasOutput, type Action } from "../../model/action.js";
import { downstreamOf, type Graph } from "../../model/graph.js";
import { errorTableOf } from "../../model/quarantine.js";
import { selectOne } from "../../model/select.js";
import { decideAll, type DryRun } from "../../run/dry-run/index.js";
import { keepsEarlierRows } from "../../run/kept-rows.js";
import { planRun, type RunPlan } from "../../run/plan.js";
import { fingerprintsOf, recordIn } from "../../run/skipping/fingerprint.js";
import { formatMoment } from "../../terminal/text.js";
import type { WarehouseRequest } from "../../warehouse/index.js";
import type { Provenance } from "../../warehouse/provenance.js";
import { isTooOldToUndo, ROLLBACK_DAYS, type LastPublishing, type Warehouse } from "../../warehouse/warehouse.js";
import { addToHistory, type PastAction } from "../history/log.js";

export interface Restored {
  readonly action: Action;
  /** Both are absent for a view. */
  readonly rowCount?: number;
  readonly rowCountBefore?: number;
}

export interface Rollback {
  /** The table, and then its error table if the same run published that. */
  readonly restored: readonly [Restored, ...Restored[]];
  /** When the publishing that was undone took place, in milliseconds since 1970. */
  readonly publishedAt: number;
  /** The range that it restated, if it did. */
  readonly range?: TimeRange;
  /** The dependents that hold rows made from those that were taken back. A run does not mend one that `keepsRows`. */
  readonly stale: readonly { readonly action: Action; readonly keepsRows: boolean }[];
  /** What the next run of the whole project does with the table and its dependents. */
  readonly next: DryRun;
  readonly warnings: readonly Diagnostic[];
  readonly notices: readonly string[];
}

export async function rollBack(
  name: string,
  { graph, warehouse }: { graph: Graph; warehouse: Warehouse },
  request: WarehouseRequest,
): Promise<Rollback> {
  const action = selectOne(graph, name);
  refuseOtherName(name, action);
  if (!hasOutput(action) || action.kind === "source") {
    const message = `No run publishes rows as ${shortName(action.target)}, so there is nothing to roll back.`;
    throw new UserError({ code: "cannot-roll-back", message });
  }
  const errors = graph.find(errorTableOf(action.target));
  const startedAt = Date.now();
  const tables = (errors ? [action, errors] : [action]).map(({ target }) => target);
  const { last, undone, restored } = await warehouse.hold(tables, () => restoreWithErrors(action, errors, warehouse));
  const { notices, bytesBilled } = await warehouse.settle();

  const { publishedAt } = last;
  const milliseconds = Date.now() - startedAt;
  const reason = `the publishing of ${formatMoment(publishedAt)} was undone`;
  const actions = restored.map(({ action: { target, kind }, rowCount }): PastAction => {
    return { name: shortName(target), type: kind, status: "rolled back", startedAt, milliseconds, reason, rowCount };
  });
  const entry = { runId: randomUUID(), startedAt, milliseconds, ok: true, bytesBilled, unchanged: 0, actions };
  const range = undone?.restated && { from: undone.restated.from, to: undone.restated.to };
  const past = { ...entry, command: "rollback", rangeFrom: range?.from, rangeTo: range?.to } as const;
  const unlogged = await addToHistory(past, warehouse, request.settings);

  const affected = downstreamOf(graph, [action]);
  const { plan, next, problems } = await planNextRun([...affected], { graph, warehouse }, request);
  return {
    restored,
    publishedAt,
    range,
    stale: await staleAmong(
      [...affected].filter((one) => one !== action && one !== errors),
      { last, next, warehouse },
    ),
    next,
    warnings: [...repeatWarnings(action, { undone, earlier: last.previous?.provenance }, plan), ...problems],
    notices: [...notices, ...unlogged],
  };
}

/** Whoever types `analytics.orders` may well mean production's, and a rollback of another table cannot be undone. */
function refuseOtherName(name: string, { target, canonicalTarget }: Action): void {
  const isNameOf = (table: TableName): boolean => [shortName(table), fullName(table)].includes(name);
  if (!isNameOf(canonicalTarget) || isNameOf(target)) return;
  throw new UserError({
    code: "cannot-roll-back",
    message: `With these settings the table is ${shortName(target)}, not ${name}, so nothing was rolled back.`,
    hint: `If you mean ${shortName(target)}, name that. Otherwise choose its environment with --env.`,
  });
}

/** The table comes first. Should we be cut short after it, its error table only has rows that it would get again. */
async function restoreWithErrors(
  action: Action,
  errors: Action | undefined,
  warehouse: Warehouse,
): Promise<Pick<Rollback, "restored"> & { last: LastPublishing; undone?: Provenance }> {
  const last = await warehouse.lastPublishing(action.target);
  if (!last) throw (await warehouse.describe(action.target)) ? nothingKept(action) : notBuilt(action);
  await requireUndoable(action, last);
  const ofErrors = errors && (await warehouse.lastPublishing(errors.target));
  const takesErrors = errors && ofErrors?.runId === last.runId && ofErrors.previous && !(await ofErrors.isOvertaken());
  const undone = await warehouse.recall(action.target);
  const restored = await restore(action, last, warehouse, { isRolledBack: true });
  return { last, undone, restored: takesErrors ? [restored, await restore(errors, ofErrors, warehouse)] : [restored] };
}

function notBuilt({ target }: Action): UserError {
  return new UserError({
    code: "cannot-roll-back",
    message: `${shortName(target)} is not built, so there is nothing to roll back.`,
    hint: "If you mean another environment's table, choose that with --env.",
  });
}

function nothingKept({ target }: Action): UserError {
  return new UserError({
    code: "cannot-roll-back",
    message: `Nothing is kept of an earlier ${shortName(target)}, so it cannot be rolled back.`,
    hint: `Only a table's last publishing can be undone, and only once. To see what happened to it: ${suggest("history", target.name)}`,
  });
}

async function requireUndoable({ target }: Action, last: LastPublishing): Promise<void> {
  const [name, when] = [shortName(target), `${formatMoment(last.publishedAt)} UTC`];
  const refusal = (message: string): UserError =>
    new UserError({ code: "cannot-roll-back", message, hint: "Mend the project, and run." });
  if (!last.previous)
    throw refusal(`${name} did not exist before its publishing of ${when}, so it has no earlier rows.`);
  if (isTooOldToUndo(last.publishedAt))
    throw refusal(
      `${name} was last published on ${when}, and what that replaced is kept for only ${ROLLBACK_DAYS} days.`,
    );
  if (!(await last.isOvertaken())) return;
  throw new UserError({
    code: "written-since",
    message: `${name} has been written to since its publishing of ${when}, and a rollback would lose that. It is unchanged.`,
    hint: `Mend its rows with ${suggest("query")}, or mend the project and run.`,
  });
}

async function restore(
  action: Action,
  last: LastPublishing,
  warehouse: Warehouse,
  mark?: Provenance,
): Promise<Restored> {
  const before = await warehouse.describe(action.target);
  const { rowCount } = await last.undo({
    ...provenanceAfter(before?.provenance, last.previous?.provenance, action),
    ...mark,
  });
  return { action, rowCount, rowCountBefore: before?.rowCount };
}

/** The earlier provenance, with today's protection. */
function provenanceAfter(today: Provenance | undefined, earlier: Provenance | undefined, action: Action): Provenance {
  // A table that others built has no provenance, and is guarded only as long as it has none.
  const kept = earlier ?? { incremental: today?.incremental === true || keepsEarlierRows(action) };
  const record = recordIn(earlier);
  // An engine may keep some of today's descriptions, so the next run sets them again.
  const build = record && record.notes !== recordIn(today)?.notes ? { ...record, notes: "" } : kept.build;
  // The table keeps its new name.
  const { renamedFrom } = today ?? {};
  return { ...kept, build, renamedFrom, ...(today?.protected && { incremental: true, protected: true }) };
}

/** The rollback is done by now, so whatever keeps the next run from being planned is only a warning. */
async function planNextRun(
  affected: readonly Action[],
  { graph, warehouse }: { graph: Graph; warehouse: Warehouse },
  { projectFolder, settings }: WarehouseRequest,
): Promise<{ plan?: RunPlan; next: DryRun; problems: Diagnostic[] }> {
  const asWarning = (problem: Diagnostic): Diagnostic => ({ ...problem, severity: "warning" });
  const names = fullNamesOf(affected);
  try {
    const plan = await planRun(graph, warehouse, { projectFolder, settings, actions: [...names], includeDeps: true });
    const results = await decideAll(plan, warehouse);
    const next = new Map(
      plan.graph.actions.flatMap((action) => {
        const result = names.has(fullName(action.target)) && action.kind !== "assertion" && results.get(action);
        return result ? [[action, result] as const] : [];
      }),
    );
    return { plan, next, problems: [...next.values()].flatMap(({ diagnostics = [] }) => diagnostics.map(asWarning)) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { next: new Map(), problems: error.diagnostics.map(asWarning) };
  }
}

async function staleAmong(
  dependents: readonly Action[],
  { last, next, warehouse }: { last: LastPublishing; next: DryRun; warehouse: Warehouse },
): Promise<Rollback["stale"]> {
  const outdated = [...next].flatMap(([{ target }, { reason }]) => (reason?.code === "input" ? fullName(target) : []));
  const tables = dependents.filter((action) => buildsTable(action) && action.kind !== "view");
  const published = await Promise.all(tables.map(({ target }) => warehouse.lastPublishing(target)));
  return tables.flatMap((action, index) => {
    const own = published[index];
    const isStale = own ? own.publishedAt >= last.publishedAt : outdated.includes(fullName(action.target));
    return isStale ? [{ action, keepsRows: keepsEarlierRows(action) }] : [];
  });
}

/** Warns if what was new in the publishing that was undone is still in the project. */
function repeatWarnings(
  action: Action,
  { undone = {}, earlier = {} }: { undone?: Provenance; earlier?: Provenance },
  plan: RunPlan | undefined,
): Diagnostic[] {
  const warning = (message: string, hint = "Mend or revert it first."): Diagnostic[] => [
    { code: "notice", severity: "warning", message, hint, place: action.place },
  ];
  const name = shortName(action.target);
  const [now, taken, before] = [fingerprintsOf(action), recordIn(undone), recordIn(earlier)];
  // A restatement leaves the record as it was, and may have brought older rows up to SQL that a run had already used.
  if (undone.restated) {
    if (undone.restated.sql !== now.sql || (before?.sql === now.sql && !earlier.hasOlderRows)) return [];
    return warning(`The project still has the SQL that restated ${name}, and later runs would add new rows from it.`);
  }
  const sequel = `and the next run that selects ${name} would publish`;
  for (const [part, word] of [
    ["sql", "SQL"],
    ["config", "config"],
  ] as const) {
    if (taken?.[part] === before?.[part]) continue;
    if (taken?.[part] !== now[part]) return [];
    return warning(`The project still has the ${word} that was rolled back, ${sequel} from it again.`);
  }
  const planned = plan?.graph.find(action.target);
  const isFromTodaysFiles = (rows: Provenance): boolean =>
    planned !== undefined && !plan?.dataFiles.comesFromOtherFiles(planned, rows);
  if (action.kind === "view" || !isFromTodaysFiles(undone) || isFromTodaysFiles(earlier)) return [];
  const message = `The project still has the data files whose rows were rolled back, ${sequel} them again.`;
  return warning(message, "If they are wrong, mend or replace them first.");
}
