import type { Diagnostic } from "../../base/diagnostic.js";
import { formatType, type Field } from "../../base/types.js";
import { isIncrement } from "../../lower/build-plan.js";
import { laterPlan } from "../../lower/index.js";
import { droppedWarnings } from "../../lower/schema-change.js";
import type { Action } from "../../model/action.js";
import { diffColumns } from "../../model/schema-diff.js";
import type { WarehouseCatalog } from "../catalog.js";
import { columnNotes, predictColumnChange } from "../columns.js";
import type { StepContext } from "../context.js";
import { addsRows, appendsFiles, startsAnew } from "../history.js";

/** A column that is new has no `before`, and one that goes has no `after`. */
export interface ColumnOutlook {
  /** `address.city` for a struct's field. */
  readonly name: string;
  /** BigQuery types. */
  readonly before?: string;
  readonly after?: string;
}

interface ComingColumns {
  /** Absent if the table is new, or its columns are not known. */
  readonly columns?: readonly ColumnOutlook[];
  readonly warnings: readonly Diagnostic[];
}

/** Works out the columns that a table will have after a run, and tells the catalog. It must be asked in run order. */
export async function comingColumns(
  action: Action,
  catalog: WarehouseCatalog,
  context: StepContext,
): Promise<ComingColumns> {
  const { plan, state } = context;
  const stored = await state.describe(action.target);
  let coming: readonly Field[] | undefined;
  let warnings: Diagnostic[] = [];
  const later = laterPlan(action);
  if (isIncrement(later) && addsRows(action, stored, plan)) {
    const change = await predictColumnChange(later, stored.columns, { catalog, context });
    coming = change?.columns ?? (later.schemaPolicy.onSchemaChange === "FAIL" ? stored.columns : undefined);
    warnings = change ? [...droppedWarnings(later.schemaPolicy, change), ...columnNotes(later, change)] : [];
  } else {
    coming = await catalog.columnsOfBuild(action);
    // Appending keeps the stored columns, and their types.
    if (stored && coming && appendsFiles(action) && !startsAnew(action, plan)) {
      const added = diffColumns(stored.columns, coming).filter(({ path }) => path.length === 1);
      coming = [...stored.columns, ...added.flatMap((one) => (one.kind === "add" ? one.after : []))];
    }
  }
  catalog.expect(action.target, coming);
  return { columns: stored && coming && outlooksOf(stored.columns, coming), warnings };
}

function outlooksOf(stored: readonly Field[], coming: readonly Field[]): ColumnOutlook[] {
  return diffColumns(stored, coming).map((difference) => ({
    name: difference.path.join("."),
    before: "before" in difference ? formatType(difference.before.type) : undefined,
    after: "after" in difference ? formatType(difference.after.type) : undefined,
  }));
}
