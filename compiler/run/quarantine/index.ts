import { quoteName } from "../../base/quote.js";
import { joinSql, type Sql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { STRING, TIMESTAMP, type Field } from "../../base/types.js";
import { renderAppend } from "../../lower/load.js";
import { fromConfig, wholeTable } from "../../lower/script.js";
import type { QueryAction } from "../../lower/table.js";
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
import { usingDraft } from "../../warehouse/using-draft.js";
import type { Draft, StoredTable } from "../../warehouse/warehouse.js";
import type { Build, Intake, StepContext, Written } from "../context.js";
import { addsRows, appendsFiles, historyOf, keepsEarlierRows } from "../history.js";
import { chooseBatch, type Batch } from "../new-files.js";
import { write } from "../table.js";
import { Incoming } from "./incoming.js";
import { overTolerance, takeTally, type Tallied } from "./tally.js";

/** Lends `work` the build, with an intake if the table appends files or has an error table. */
export async function withIntake<T>(build: Build, work: (build: Build) => Promise<T>): Promise<T> {
  const { action } = build.step;
  if (!hasErrorTable(action) && !appendsFiles(action)) return work(build);
  const batch = action.kind === "load" ? await chooseBatch(action, build) : undefined;
  build.warn?.(action, batch?.losses ?? []);
  const incoming = await Incoming.receive(action, batch, build);
  const screened = hasErrorTable(action) ? action : undefined;
  let isKept = false;
  try {
    const tallied: Tallied | undefined = screened && (await takeTally(screened, incoming, build));
    const refusal = screened && tallied && (await overTolerance(screened, tallied.tally, { incoming, build }));
    isKept = refusal !== undefined;
    if (refusal) throw refusal;
    const intake: Intake = {
      kept: action.kind === "load" ? undefined : withKeptRows(action, incoming),
      write: (draft) => writeKept(action, { draft, incoming, batch }, build),
      async publishErrors() {
        if (!screened || !tallied) return {};
        const { stamp } = await publishErrors(screened, { incoming, batch }, build);
        return { rules: tallied.rules, tally: { ...tallied.tally, errorsStamp: stamp } };
      },
    };
    return await work({ ...build, intake });
  } finally {
    if (!isKept) await incoming.drop();
  }
}

function withKeptRows(action: Exclude<QuarantiningAction, LoadAction>, incoming: Incoming): QueryAction {
  const query = keptRows(fromConfig(action, incoming.rows), action.rules ?? [], action.errors.originals);
  const body = { ...action.body, query };
  if (action.kind === "table") return { ...action, body };
  return { ...action, body, incrementalBody: { ...action.incrementalBody, query } };
}

interface Keeping {
  readonly draft: Draft;
  readonly incoming: Incoming;
  readonly batch: Batch | undefined;
}

async function writeKept(action: QuarantiningAction | LoadAction, keeping: Keeping, build: Build): Promise<Written> {
  const { draft, incoming, batch } = keeping;
  if (action.kind !== "load") return write(withKeptRows(action, incoming), draft, build);
  const { files, notes = [], joins, replaced = [] } = batch ?? {};
  const diagnostics = [...notes, ...incoming.warnings];
  if (files?.length === 0) return { files, diagnostics };
  const originals = incoming.converted.map(({ name }) => originalOf(name));
  const rows: Sql = fromConfig(action, incoming.rows);
  const query = action.errors ? keptRows(rows, action.rules ?? [], originals) : rows;
  if (joins) {
    await draft.execute(
      renderAppend(action, {
        query,
        columns: action.errors ? incoming.dataColumns : incoming.columns,
        stored: joins.columns,
        replaced,
      }),
    );
  } else {
    await write({ ...action, kind: "table", body: { preOperations: [], query, postOperations: [] } }, draft, build);
  }
  return { files, diagnostics };
}

const OWN_COLUMNS: readonly Field[] = [
  { name: REASON_COLUMN, type: STRING },
  { name: CAUGHT_COLUMN, type: TIMESTAMP },
];

/** The error table grows when its table does, and is otherwise replaced. */
export async function publishErrors(
  action: QuarantiningAction,
  { incoming, batch }: { readonly incoming: Incoming; readonly batch: Batch | undefined },
  build: Build,
): Promise<StoredTable> {
  const { warehouse, plan, step, state } = build;
  const errors: Action = step.errors ?? action;
  const table = errorTableOf(action.target);
  const stored = await warehouse.describe(table);
  if (stored && incoming.isEmpty) return stored;
  const grows = batch?.joins !== undefined || (action.kind === "incremental" && addsRows(action, build.stored, plan));
  const values = valuesOf(incoming.isEmpty ? (build.stored?.columns ?? []) : incoming.dataColumns, action, incoming);
  const rows = incoming.isEmpty
    ? `SELECT *, '' AS ${REASON_COLUMN} FROM ${wholeTable(action.target, action.storage)} LIMIT 0`
    : incoming.rows;
  const query = setAsideRows(rows, values.map(({ sql, name }) => `${sql} AS ${quoteName(name)}`).join(", "));
  const columns = [...OWN_COLUMNS, ...values];
  const script =
    stored && grows
      ? renderAppend(errors, {
          query,
          columns,
          stored: stored.columns,
          replaced: batch?.replaced ?? [],
          onceBut: CAUGHT_COLUMN,
        })
      : joinSql([fromConfig(errors, `CREATE OR REPLACE TABLE ${quoteTable(table)} AS\n`), query]);

  return usingDraft(
    warehouse.draft(table, { action: errors, audited: true, guardedLike: action.target }),
    async (draft) => {
      await draft.execute(script);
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
  return !errors || (!keepsEarlierRows(action) && errors.stamp !== stored.provenance.tally.errorsStamp);
}
