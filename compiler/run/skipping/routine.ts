import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { scriptOf } from "../../lower/script.js";
import type { RoutineAction } from "../../model/action.js";
import type { StoredRoutine } from "../../warehouse/warehouse.js";
import type { Inquiry } from "../inquiry.js";
import { isForced } from "../plan.js";
import { isSameTable, readSql } from "./reading.js";
import { fingerprintsOf } from "./recipe.js";
import { RECORD_VERSION, recordIn, SQLXC_VERSION, type BuildRecord } from "./record.js";
import { inputsOf, type Input } from "./snapshot.js";
import type { Reason } from "./verdict.js";

/** What a routine was defined by. */
interface RoutineRecord extends BuildRecord {
  /** The routine's stamp just after that. */
  readonly definition?: string;
}

export interface RoutineVerdict {
  /** Absent if the action can be skipped. */
  readonly reason?: Reason;
  readonly stored?: StoredRoutine;
  /** The record to store once the action has run. */
  readonly after: BuildRecord;
  /** The tables and functions that its body names. */
  readonly reached: readonly Input[];
}

/** Like a view, a function holds no rows, so it depends only on the columns of what it reads. */
export async function judgeRoutine(action: RoutineAction, inquiry: Inquiry): Promise<RoutineVerdict> {
  const { plan, snapshot, warehouse } = inquiry;
  const stored = await warehouse.describeRoutine(action.target, action.routine);
  const { stamps, reached } = await snapshot.statesOf(inputsOfBody(action), "columns");
  const { sql, config, notes } = fingerprintsOf(action);
  const after: BuildRecord = { version: RECORD_VERSION, sqlxc: SQLXC_VERSION, sql, config, notes, inputs: stamps };
  const before: RoutineRecord | undefined = recordIn(stored?.provenance);

  function reasonToRun(): Reason | undefined {
    if (!stored) return { code: "missing" };
    if (!onlyDefines(action)) return { code: "operation" };
    if (isForced(action, plan)) return { code: "forced" };
    if (!before) return { code: "unrecorded" };
    if (before.definition !== stored.stamp) return { code: "altered" };
    if (before.isInvalidated) return { code: "invalidated" };
    if (before.sql !== sql) return { code: "sql" };
    if (before.config !== config) return { code: "config" };
    const changed = Object.keys(stamps).find((name) => before.inputs[name] !== stamps[name]);
    if (changed !== undefined) return { code: "input", name: changed };
    if (before.sqlxc !== after.sqlxc) return { code: "sqlxc" };
    // To lose its description, a routine is defined anew.
    return before.notes === notes ? undefined : { code: action.description ? "notes" : "config" };
  }
  return { reason: reasonToRun(), stored, after, reached };
}

/** A procedure's body finds its tables only when it is called, and may well make them itself. */
function inputsOfBody({ routine, queries, target }: RoutineAction): Input[] {
  if (routine === "procedure") return [];
  return inputsOf(readSql(scriptOf(queries))).filter(({ name }) => !isSameTable(name, target));
}

/** Whether the operation does nothing but define its routine. Any other statement has to run every time. */
export function onlyDefines({ queries, target }: RoutineAction): boolean {
  const { tree, diagnostics } = parseScript(scriptOf(queries));
  const isAboutRoutine = (node: Statement): boolean =>
    (node.kind === "createFunction" || node.kind === "createProcedure" || node.kind === "drop") &&
    isSameTable(tableNameOf(partsOf(node.name)), target);
  return diagnostics.length === 0 && tree.every(isAboutRoutine);
}
