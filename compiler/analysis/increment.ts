// The later runs of an incremental table. Their SQL reads the table itself, so it is analysed against the columns that
// the table has by then: those of its first build for `check`, and the stored ones for `plan` and `run`.

import { isError, UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { Catalog, CatalogTable } from "../googlesql/analysis/index.js";
import { holdsUnknown } from "../googlesql/analysis/type-rules.js";
import { analyseScript, type ScriptAnalysis } from "../googlesql/statements/script.js";
import { withWrite, type IncrementPlan } from "../lower/build-plan.js";
import { dueRenames, renamedColumns } from "../lower/rename.js";
import { renderPlan } from "../lower/render.js";
import {
  changeColumns,
  droppedWarnings,
  fullRefreshHint,
  keepColumns,
  leftOutWarnings,
  type ColumnChange,
  type Columns,
} from "../lower/schema-change.js";
import { NEW_ROWS, scriptOf } from "../lower/script.js";
import { columnRenamesOf } from "../model/action.js";
import { diffColumns } from "../model/schema-diff.js";
import { findColumn, nestedColumns } from "../model/schema.js";
import type { CheckContext } from "./action.js";

interface IncrementCheck {
  readonly scripts: readonly ScriptAnalysis[];
  readonly problems: readonly Diagnostic[];
}

const SAME_COLUMNS = "Give the same columns, of the same types, whether or not incremental() is true.";

/** Later runs of an incremental table find it as the first one made it. */
export function checkIncrement(
  plan: IncrementPlan,
  { built, isSound }: { readonly built?: CatalogTable; readonly isSound: boolean },
  { catalog: earlier, listenTo }: Pick<CheckContext, "catalog" | "listenTo">,
): IncrementCheck {
  const catalog = built ? withTable(earlier, built.table, built) : earlier;
  const analyse = (script: Sql): ScriptAnalysis => analyseScript(script, catalog, listenTo?.(script));
  // After an error in the first run, the statements that store new rows would only echo it.
  const stored = isSound && !built?.incomplete ? built?.columns : undefined;
  // Nearly always the new rows have the stored columns, and nothing is wrong.
  const usual = stored && analyse(renderPlan(withWrite(plan, { change: keepColumns(stored) })));
  if (usual && !usual.diagnostics.some(isError) && diffColumns(stored, newRowColumnsIn(usual) ?? stored).length === 0) {
    return { scripts: [usual], problems: [] };
  }

  const plain = (): ScriptAnalysis => analyse(scriptOf([...plan.before, plan.write.query, ...plan.after]));
  const columns = stored && analyseIncrement(plan, stored, catalog).columns;
  if (!columns) return { scripts: [plain()], problems: [] };
  const { change, problems } = tryChange(plan, columns);
  if (!change) return { scripts: [plain()], problems: problems.map((problem) => ({ ...problem, hint: SAME_COLUMNS })) };
  // With all columns known, the statements that store the new rows can be checked too.
  return { scripts: [analyse(renderPlan(withWrite(plan, { change })))], problems };
}

function newRowColumnsIn({ steps }: ScriptAnalysis): readonly Field[] | undefined {
  const creations = steps.flatMap(({ effect }) => (effect.kind === "createTable" ? effect : []));
  const batch = creations.find(({ table }) => table.name === NEW_ROWS);
  return batch?.undescribed ? undefined : batch?.shape.columns;
}

/** What the next run would meet in a table that earlier SQL built. The action's SQL must be sound in itself. */
export function checkAgainstStored(
  plan: IncrementPlan,
  stored: readonly Field[],
  catalog: Catalog,
): readonly Diagnostic[] {
  const renamed = renamedColumns(stored, dueRenames(stored, columnRenamesOf(plan.action)));
  const { columns, errors } = analyseIncrement(plan, renamed, catalog);
  if (errors.length > 0) return storedTableIsBehind(plan, errors).diagnostics;
  return columns ? tryChange(plan, columns).problems : [];
}

/** The change that a run would make to the columns, with its warnings; or no change, and the errors that refuse it. */
function tryChange(plan: IncrementPlan, columns: Columns): { change?: ColumnChange; problems: readonly Diagnostic[] } {
  try {
    const change = changeColumns(plan.schemaPolicy, columns);
    const warnings = [...droppedWarnings(plan.schemaPolicy, change), ...leftOutWarnings(plan.schemaPolicy, change)];
    return { change, problems: warnings.map((warning) => ({ ...warning, place: plan.action.place })) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { problems: error.diagnostics };
  }
}

export interface IncrementAnalysis {
  /** The table's, as its pre-operations leave it, and the query's. Absent unless all of them are known. */
  readonly columns?: Columns;
  readonly errors: readonly Diagnostic[];
}

export function scriptUpToNewRows({ before, write }: IncrementPlan): Sql {
  return scriptOf([...before, write.query]);
}

/** The catalog, but with these members in the entry of one table. */
function withTable(catalog: Catalog, table: TableName, members: Partial<CatalogTable>): Catalog {
  return {
    ...catalog,
    table(path) {
      const found = catalog.table(path);
      return found?.kind === "table" && fullName(found.table) === fullName(table) ? { ...found, ...members } : found;
    },
  };
}

export function analyseIncrement(plan: IncrementPlan, stored: readonly Field[], catalog: Catalog): IncrementAnalysis {
  const { steps, tables, diagnostics } = analyseScript(
    scriptUpToNewRows(plan),
    withTable(catalog, plan.action.target, { columns: stored }),
  );
  const errors = diagnostics.filter(isError);
  const batch = steps.at(-1)?.effect;
  if (errors.length > 0 || batch?.kind !== "query" || batch.undescribed) return { errors };
  const altered = tables.find(({ table }) => fullName(table) === fullName(plan.action.target))?.columns ?? stored;
  // The engine itself refuses a plain value of the wrong type. A struct's fields it would match by position.
  const queried = batch.columns.map((column) => {
    const known = holdsUnknown(column.type) && findColumn(altered, column.name);
    return known && nestedColumns(known).length === 0 ? known : column;
  });
  return queried.some(({ type }) => holdsUnknown(type))
    ? { errors }
    : { columns: { stored: altered, queried }, errors };
}

/** For errors in SQL that would be sound if only the table had the columns of a new build. */
export function storedTableIsBehind({ action, schemaPolicy }: IncrementPlan, errors: readonly Diagnostic[]): UserError {
  const hint = `The SQL reads ${shortName(action.target)} as it is stored, and a run changes its columns only afterwards. Change them first, with ALTER TABLE. ${fullRefreshHint(schemaPolicy)}`;
  return new UserError(errors.map((error) => ({ ...error, hint })));
}
