// A table with an error table sets bad rows aside, where others would fail. Its new rows are first computed or read into
// a table of their own (incoming.ts), each with the reason why it is set aside, if it is. They are counted there
// (tally.ts), and the table and its error table are then both written from those same rows, so every row that came in
// is accounted for. A load that appends takes the same way, even with no error table.
import type { Diagnostic, UserError } from "../../base/diagnostic.js";
import { quoteName } from "../../base/table-name.js";
import { STRING, TIMESTAMP, type Field } from "../../base/types.js";
import { isIncrement, planOf, withWrite, type WritePlan } from "../../lower/build-plan.js";
import { lowerAddition } from "../../lower/load.js";
import { fromConfig, wholeTable } from "../../lower/script.js";
import { replaceTable } from "../../lower/table.js";
import type { Action, LoadAction, QuarantiningAction } from "../../model/action.js";
import {
  CAUGHT_COLUMN,
  errorTableOf,
  hasErrorTable,
  keptRows,
  originalOf,
  REASON_COLUMN,
  setAsideRows,
} from "../../model/quarantine.js";
import { findColumn } from "../../model/schema.js";
import type { Provenance } from "../../warehouse/provenance.js";
import { usingDraft, type LoadedFile, type StoredTable } from "../../warehouse/warehouse.js";
import type { Build, StepContext } from "../context.js";
import { appendsFiles, historyOf, keepsEarlierRows } from "../kept-rows.js";
import { chooseFiles, type NewFiles } from "../new-files.js";
import type { SkipDecision } from "../skipping/index.js";
import { dropIncoming, receive, type Incoming } from "./incoming.js";
import { overTolerance, takeTally } from "./tally.js";

/** New rows that have been read and sorted out, and wait to be written. */
export interface Quarantine {
  /** Writes the rows that are kept. */
  readonly plan: WritePlan;
  /** What a load read, and what its user should know of that. */
  readonly files?: readonly LoadedFile[];
  readonly diagnostics: readonly Diagnostic[];
  /** A bad row then counts, and is recorded, even if the error table has an equal one. Fails if there are too many. */
  takeAllAsNew(): Promise<void>;
  /** Publishes the error table. That comes before the table itself, so that a run which is cut short loses no row. */
  publishErrors(): Promise<Pick<Provenance, "tally" | "rules">>;
}

/** Runs `work`, and lends it a quarantine if the table appends files or has an error table. */
export async function withQuarantine<T>(
  { addsNothing }: SkipDecision,
  build: Build,
  work: (quarantine?: Quarantine) => Promise<T>,
): Promise<T> {
  const { action } = build.step;
  if (!hasErrorTable(action) && !appendsFiles(action)) return work();
  const batch = action.kind === "load" ? await chooseFiles(action, build) : undefined;
  build.warn?.(action, batch?.losses ?? []);
  const incoming = await receive(batch, addsNothing, build);
  const sorting = hasErrorTable(action) ? action : undefined;
  let refusal: UserError | undefined;
  try {
    const tallied = sorting && (await takeTally(sorting, incoming, build));
    let areAllNew = false;
    const checkTolerance = async (): Promise<void> => {
      refusal = sorting && tallied && (await overTolerance(sorting, tallied.tally, { incoming, build, areAllNew }));
      if (refusal) throw refusal;
    };
    await checkTolerance();
    return await work({
      plan: action.kind === "load" ? keptOfFiles(action, incoming, batch) : keptOfQuery(action, incoming, build),
      files: batch?.files,
      diagnostics: [...(batch?.notes ?? []), ...incoming.warnings],
      takeAllAsNew() {
        areAllNew = true;
        return checkTolerance();
      },
      async publishErrors() {
        if (!sorting || !tallied) return {};
        const { version } = await publishErrors(sorting, { incoming, batch, areAllNew }, build);
        return { rules: tallied.rules, tally: { ...tallied.tally, errorsStamp: version } };
      },
    });
  } finally {
    // The refusal tells the user to look at these rows.
    if (!refusal && !incoming.isEmpty) await dropIncoming(incoming.table, build);
  }
}

function keptOfQuery(action: QuarantiningAction, incoming: Incoming, { lowered }: Build): WritePlan {
  const query = keptRows(fromConfig(action, incoming.rows), action.rules ?? [], action.errors.originals);
  return withWrite<WritePlan>(lowered, { query });
}

function keptOfFiles(action: LoadAction, incoming: Incoming, batch: NewFiles | undefined): WritePlan {
  if (incoming.isEmpty) return planOf(action, { kind: "script", scripts: [] });
  const originals = incoming.dataColumns
    .map(({ name }) => originalOf(name))
    .filter((name) => findColumn(incoming.columns, name));
  const rows = fromConfig(action, incoming.rows);
  const query = action.errors ? keptRows(rows, action.rules ?? [], originals) : rows;
  if (!batch?.joins) return replaceTable(action, { table: action.target, storage: action.storage, query });
  const columns = action.errors ? incoming.dataColumns : incoming.columns;
  const { joins, replaced } = batch;
  return lowerAddition(action, { query, heldIn: incoming.table, columns, stored: joins.columns, replaced });
}

const OWN_COLUMNS: readonly Field[] = [
  { name: REASON_COLUMN, type: STRING },
  { name: CAUGHT_COLUMN, type: TIMESTAMP },
];

/** The error table grows when its table does, and is otherwise replaced. */
async function publishErrors(
  action: QuarantiningAction,
  {
    incoming,
    batch,
    areAllNew,
  }: { readonly incoming: Incoming; readonly batch?: NewFiles; readonly areAllNew: boolean },
  build: Build,
): Promise<StoredTable> {
  const { warehouse, plan, step, state } = build;
  const errors: Action = step.errors ?? action;
  const table = errorTableOf(action.target);
  const stored = await warehouse.describe(table);
  if (stored && incoming.isEmpty) return stored;
  const grows = batch?.joins !== undefined || isIncrement(build.lowered);
  const values = valuesOf(incoming.isEmpty ? (build.stored?.columns ?? []) : incoming.dataColumns, action, incoming);
  const rows = incoming.isEmpty
    ? `SELECT *, '' AS ${REASON_COLUMN} FROM ${wholeTable(action.target, action.storage)} LIMIT 0`
    : incoming.rows;
  const query = setAsideRows(rows, values.map(({ sql, name }) => `${sql} AS ${quoteName(name)}`).join(", "));
  const columns = [...OWN_COLUMNS, ...values];
  const writing =
    stored && grows
      ? lowerAddition(errors, {
          query,
          heldIn: incoming.table,
          columns,
          stored: stored.columns,
          replaced: batch?.replaced ?? [],
          onceBut: areAllNew ? undefined : CAUGHT_COLUMN,
        })
      : replaceTable(errors, { table, storage: {}, query });

  return usingDraft(
    warehouse.draft(table, { action: errors, audited: true, guardedLike: action.target, runId: build.runId }),
    async (draft) => {
      await draft.write(writing);
      const provenance = { ...plan.dataFiles.behind(action), ...historyOf(action, undefined, plan) };
      const published = await draft.publish({ provenance, description: errors.description, columns: errors.columns });
      state.update(table, published);
      return published;
    },
  );
}

/** A load's values are given as the file's text. A nested one keeps its column too, whose fields may be protected apart. */
function valuesOf(columns: readonly Field[], action: Action, incoming: Incoming): (Field & { sql: string })[] {
  return columns.flatMap((column) => {
    const { name, type } = column;
    const typed = { ...column, sql: quoteName(name) };
    if (action.kind !== "load" || type.kind === "STRING") return [typed];
    const text = { type: STRING, sql: incoming.isEmpty ? "CAST(NULL AS STRING)" : quoteName(originalOf(name)) };
    const isNested = type.kind === "STRUCT" || type.kind === "ARRAY";
    return isNested ? [typed, { ...text, name: originalOf(name) }] : [{ ...text, name }];
  });
}

/** Whether the action's error table, if it has one, is other than it was published with the stored table. */
export async function lacksItsErrors(action: Action, stored: StoredTable, { state }: StepContext): Promise<boolean> {
  if (!hasErrorTable(action) || !stored.provenance?.tally) return false;
  const errors = await state.describe(errorTableOf(action.target));
  // Running again would not restore what someone cleared from one that grows.
  return !errors || (!keepsEarlierRows(action) && errors.version !== stored.provenance.tally.errorsStamp);
}
