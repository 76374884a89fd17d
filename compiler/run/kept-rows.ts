// Some tables hold rows that building them again might not give: incremental tables, sources, loads that append, and
// the error tables of these. Their provenance says so, and outlasts their config. Only `--full-refresh` lets a run make
// such a table anew, and not while it is `protected`.
//
// Before anything is written, `plan` and `run` both ask `lossesOf` for the rows and columns of such tables that an action
// is about to remove. The columns that `onSchemaChange` drops are named in columns.ts, and the rows of a load's files in
// new-files.ts.

import { unlessUserError, UserError, type Diagnostic } from "../base/diagnostic.js";
import { suggestFullRefresh } from "../base/suggest.js";
import { fullName, isSameTable, shortName, type TableName } from "../base/table-name.js";
import { counted } from "../base/wording.js";
import { effectsOf, runsHiddenSql, type Change } from "../googlesql/statements/script-effects.js";
import { isIncrement, operationsOf } from "../lower/build-plan.js";
import { growsByQuery, keepsHistory, laterPlan, possiblePlans } from "../lower/index.js";
import { columnsCalled, fullRefreshHint } from "../lower/schema-change.js";
import { scriptOf } from "../lower/script.js";
import { columnRenamesOf, DIGEST_COLUMN, type Action, type LoadAction } from "../model/action.js";
import { errorTableOf, hasErrorTable } from "../model/quarantine.js";
import { diffColumns } from "../model/schema-diff.js";
import { findColumn } from "../model/schema.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { StoredTable } from "../warehouse/warehouse.js";
import { WarehouseCatalog } from "./catalog.js";
import type { StepContext } from "./context.js";
import { isRefreshed, type RunPlan } from "./plan.js";
import { isRestated } from "./restate.js";
import { fingerprintsOf, firstRunFingerprint, recordIn } from "./skipping/fingerprint.js";

export const appendsFiles = (action: Action): action is LoadAction =>
  action.kind === "load" && Boolean(action.source.append);

export const keepsEarlierRows = (action: Action): boolean => growsByQuery(action) || appendsFiles(action);

export const isProtected = (action: Action): boolean =>
  keepsHistory(action) || ("protected" in action && action.protected === true);

/** Whether the run may discard the rows that the action's table has gathered. */
export const startsAnew = (action: Action, plan: RunPlan): boolean => isRefreshed(action, plan) && !isProtected(action);

/** Whether the run adds the rows of the action's query to the stored table, rather than making it anew. */
export function addsRows(action: Action, stored: StoredTable | undefined, plan: RunPlan): stored is StoredTable {
  return growsByQuery(action) && stored?.kind === "table" && !startsAnew(action, plan);
}

type History = Pick<Provenance, "incremental" | "protected" | "hasOlderRows">;

/** What the table's provenance says of its rows once the action has run. */
export function historyOf(action: Action, stored: StoredTable | undefined, plan: RunPlan): History {
  if (keepsEarlierRows(action)) {
    const hasOlderRows = keepsOlderRows(action, stored, plan);
    return { incremental: true, protected: isProtected(action), ...(hasOlderRows && { hasOlderRows }) };
  }
  // An operation that took over such a table was let run only because it keeps the rows.
  const inherits = action.kind === "operations" && stored?.provenance?.incremental && !isRefreshed(action, plan);
  return inherits ? { incremental: true, protected: stored.provenance?.protected } : { incremental: false };
}

function keepsOlderRows(action: Action, stored: StoredTable | undefined, plan: RunPlan): boolean {
  if (!addsRows(action, stored, plan) || stored.rowCount === 0 || keepsHistory(action)) return false;
  const { provenance } = stored;
  const record = recordIn(provenance);
  if (provenance?.hasOlderRows || !record) return provenance?.hasOlderRows === true;
  if (plan.onlyRenamed.has(fullName(action.target))) return false;
  // A plain table that becomes incremental was built by what is now the first run's SQL.
  return record.sql !== (provenance?.incremental ? fingerprintsOf(action).sql : firstRunFingerprint(action));
}

/** What the user should know of the stored rows that the run keeps. */
export function keptRowsNotes(action: Action, stored: StoredTable | undefined, plan: RunPlan): Diagnostic[] {
  const name = shortName(action.target);
  const notes: Diagnostic[] = [];
  if (stored?.kind === "table" && isProtected(action) && isRefreshed(action, plan)) {
    const why = keepsHistory(action) ? `a ${action.kind}` : "protected";
    const message = `${name} is ${why}, so --full-refresh keeps its rows and only adds new ones.`;
    notes.push({ code: "not-refreshed", severity: "note", message });
  }
  const later = laterPlan(action);
  if (isIncrement(later) && !isRestated(action, plan) && keepsOlderRows(action, stored, plan)) {
    const message = `${name} keeps rows that came from older SQL. The current SQL applies only to new rows.`;
    const ofRename =
      columnRenamesOf(action).length > 0 ? "If the change only renamed columns, nothing needs doing. " : "";
    notes.push({ code: "older-sql", severity: "note", message, hint: ofRename + fullRefreshHint(later.schemaPolicy) });
  }
  return notes;
}

/** What a statement of the user's takes from a table. */
interface Removal {
  readonly table: TableName;
  /** Absent if all of its rows go. */
  readonly columns?: readonly string[];
}

/** Gives a warning for each loss. Throws if the action would replace its own table's history unasked. */
export async function lossesOf(
  action: Action,
  context: StepContext,
  catalog = new WarehouseCatalog(context),
): Promise<Diagnostic[]> {
  const effects = possiblePlans(action)
    .flatMap(operationsOf)
    .map((operations) => effectsOf(scriptOf(operations)));
  const changes = effects.flatMap((one) => one.changes);
  const removals = changes.flatMap(removalBy);
  for (const { statement, object, table } of changes) {
    if (object !== "SCHEMA" || statement.kind !== "drop" || !statement.cascade) continue;
    const dataset = { ...(table.project && { project: table.project }), dataset: table.dataset };
    const { tables = [] } = (await unlessUserError(context.warehouse.describeDataset(dataset))) ?? {};
    removals.push(...tables.map((name) => ({ table: { ...dataset, name } })));
  }
  const isOwn = ({ table, columns }: Removal): boolean => isSameTable(table, action.target) && !columns;
  const mayReplace =
    action.kind !== "operations" || removals.some(isOwn) || (action.hasOutput && effects.some(runsHiddenSql));
  // A table's own operations clear rows on every run, for its query to give them again.
  const others = removals.filter((removal) => !isOwn(removal));
  return [...(mayReplace ? await ownLosses(action, context, catalog) : []), ...(await namedLosses(others, context))];
}

export async function announceLosses(action: Action, context: StepContext): Promise<void> {
  const losses = await lossesOf(action, context);
  context.warn?.(action, losses);
}

async function ownLosses(action: Action, context: StepContext, catalog: WarehouseCatalog): Promise<Diagnostic[]> {
  const { plan, state } = context;
  const stored = await state.describe(action.target);
  if (stored?.kind !== "table" || !hasHistory(stored, action)) return [];
  if (!startsAnew(action, plan)) {
    if (keepsEarlierRows(action)) return [];
    throw wouldLoseRows(action, stored);
  }
  if (stored.rowCount === 0) return [];

  const errors = hasErrorTable(action) ? await state.describe(errorTableOf(action.target)) : undefined;
  const setAside = errors?.rowCount ? [rowLoss(errors, "Only those that are set aside again come back.")] : [];
  // Such a load can tell, file by file, which rows it will read again.
  if (appendsFiles(action) && showsItsFiles(action, stored)) return setAside;
  const columns = "body" in action ? await catalog.columnsOfBuild(action) : undefined;
  const dropped = diffColumns(stored.columns, columns ?? stored.columns).filter(({ kind }) => kind === "drop");
  const rest = dropped.length > 0 ? `, without the ${columnsCalled(dropped)}` : "";
  return [rowLoss(stored, `It is built again from what its inputs hold now${rest}.`), ...setAside];
}

/** A table that has no provenance was built by others, such as Dataform, and only its config says what it holds. */
function hasHistory({ provenance }: StoredTable, maker: Action | undefined): boolean {
  if (provenance) return provenance.incremental === true;
  return maker !== undefined && (keepsEarlierRows(maker) || maker.kind === "source");
}

function rowLoss({ table, rowCount = 0 }: StoredTable, sequel: string): Diagnostic {
  const message = `--full-refresh discards the ${counted(rowCount, "row")} that ${shortName(table)} has gathered. ${sequel}`;
  return { code: "loses-rows", severity: "warning", message };
}

function wouldLoseRows({ target }: Action, { rowCount = 0 }: StoredTable): UserError {
  return new UserError({
    code: "would-lose-rows",
    message: `${shortName(target)} was built as an incremental table, a snapshot, a source or a load that appends, and replacing it may lose rows for good. It has ${counted(rowCount, "row")}.`,
    hint: `To replace it all the same, use ${suggestFullRefresh(target)}.`,
  });
}

async function namedLosses(removals: readonly Removal[], { plan, state }: StepContext): Promise<Diagnostic[]> {
  const warnings = new Map<string, Diagnostic>();
  for (const { table, columns } of removals) {
    const stored = await unlessUserError(state.describe(table));
    if (!stored?.rowCount || !hasHistory(stored, plan.graph.find(table))) continue;
    const paths = columns?.flatMap((name) => (findColumn(stored.columns, name) ? { path: [name] } : []));
    if (paths?.length === 0) continue;
    const lost = paths ? columnsCalled(paths) : counted(stored.rowCount, "row");
    const message = `Its SQL removes the ${lost} of ${shortName(table)}, which a run may not be able to make again.`;
    warnings.set(`${fullName(table)} ${lost}`, {
      code: paths ? "loses-columns" : "loses-rows",
      severity: "warning",
      message,
    });
  }
  return [...warnings.values()];
}

/** An operation that has replaced a table with a history leaves an ordinary one. */
export async function forgetHistory(action: Action, { plan, warehouse }: StepContext): Promise<void> {
  if (isRefreshed(action, plan) && (await warehouse.recall(action.target))?.incremental)
    await warehouse.remember(action.target, {});
}

function removalBy({ statement, object, table }: Change): Removal[] {
  switch (statement.kind) {
    case "createTable":
    case "createView":
      return statement.ifExists === "replace" ? [{ table }] : [];
    case "drop":
    case "truncate":
      return object === "TABLE" ? [{ table }] : [];
    case "delete":
      return statement.where.kind === "literal" && statement.where.value === true ? [{ table }] : [];
    case "alter": {
      const columns = statement.actions.flatMap((one) =>
        one.kind === "column" && one.change.kind === "drop" ? one.name.name : [],
      );
      return columns.length > 0 ? [{ table, columns }] : [];
    }
    default:
      return [];
  }
}

/** The columns in which a load that appends notes each row's file. */
export const fileColumnsOf = ({ source }: LoadAction): string[] => [source.sourceFileColumn ?? "", DIGEST_COLUMN];

export function showsItsFiles(action: LoadAction, { columns }: StoredTable): boolean {
  return fileColumnsOf(action).every((name) => columns.some((column) => column.name === name));
}
