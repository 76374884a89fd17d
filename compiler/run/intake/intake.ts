import type { Sql } from "../../base/sql.js";
import { hasErrorTable } from "../../dataform/actions/error-table.js";
import { renderAppend } from "../../lower/append.js";
import type { QueryAction } from "../../lower/create.js";
import { fromConfig } from "../../lower/script.js";
import type { LoadAction, ScreenedAction } from "../../model/action.js";
import { keptRows, originalOf } from "../../model/quarantine.js";
import type { Draft } from "../../warehouse/warehouse.js";
import type { Build, Intake, Written } from "../build.js";
import { appendsFiles } from "../history.js";
import { write } from "../write.js";
import { chooseBatch, type Batch } from "./batch.js";
import { publishErrors } from "./error-rows.js";
import { Incoming } from "./incoming.js";
import { takeTally, type Tallied } from "./tally.js";
import { overTolerance } from "./tolerance.js";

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

function withKeptRows(action: Exclude<ScreenedAction, LoadAction>, incoming: Incoming): QueryAction {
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

async function writeKept(action: ScreenedAction | LoadAction, keeping: Keeping, build: Build): Promise<Written> {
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
