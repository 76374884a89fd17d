import { isError, UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { Catalog, CatalogTable, Listener } from "../googlesql/analysis/index.js";
import { analyseScript, type ScriptAnalysis } from "../googlesql/statements/script.js";
import { withWrite, type IncrementPlan } from "../lower/build-plan.js";
import { analyseIncrement, storedTableIsBehind } from "../lower/increment-columns.js";
import { renderPlan } from "../lower/render.js";
import { changeColumns, droppedWarnings, keepColumns, leftOutWarnings } from "../lower/schema-change.js";
import { NEW_ROWS, scriptOf } from "../lower/script.js";
import type { Action } from "../model/action.js";
import { diffColumns } from "../model/schema-diff.js";

interface Setting {
  readonly catalog: Catalog;
  readonly listenTo?: (script: Sql) => Listener | undefined;
}

interface IncrementCheck {
  readonly scripts: readonly ScriptAnalysis[];
  readonly problems: readonly Diagnostic[];
}

const SAME_COLUMNS = "Give the same columns, of the same types, whether or not incremental() is true.";

/** Later runs of an incremental table find it as the first one made it. */
export function checkIncrement(
  plan: IncrementPlan,
  { built, isSound }: { readonly built?: CatalogTable; readonly isSound: boolean },
  { catalog: earlier, listenTo }: Setting,
): IncrementCheck {
  const catalog: Catalog = {
    ...earlier,
    table(path) {
      const found = earlier.table(path);
      return built && found?.kind === "table" && fullName(found.table) === fullName(built.table) ? built : found;
    },
  };
  const analyse = (script: Sql): ScriptAnalysis => analyseScript(script, catalog, listenTo?.(script));
  // After an error in the first run, the statements that store new rows would only echo it.
  const stored = isSound && !built?.incomplete ? built?.columns : undefined;
  // Nearly always the new rows have the stored columns, and nothing is wrong.
  const usual = stored && analyse(renderPlan(withWrite(plan, { change: keepColumns(stored) })));
  if (usual && !usual.diagnostics.some(isError) && diffColumns(stored, batchColumnsIn(usual) ?? stored).length === 0) {
    return { scripts: [usual], problems: [] };
  }

  const plain = (): ScriptAnalysis => analyse(scriptOf([...plan.before, plan.write.query, ...plan.after]));
  const columns = stored && analyseIncrement(plan, stored, catalog).columns;
  if (!columns) return { scripts: [plain()], problems: [] };
  try {
    // With all columns known, the statements that store the new rows can be checked too.
    const change = changeColumns(plan.schemaPolicy, columns);
    const problems = [...droppedWarnings(plan.schemaPolicy, change), ...leftOutWarnings(plan.schemaPolicy, change)];
    return { scripts: [analyse(renderPlan(withWrite(plan, { change })))], problems: placedAt(plan.action, problems) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { scripts: [plain()], problems: error.diagnostics.map((problem) => ({ ...problem, hint: SAME_COLUMNS })) };
  }
}

function batchColumnsIn({ steps }: ScriptAnalysis): readonly Field[] | undefined {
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
  const { columns, errors } = analyseIncrement(plan, stored, catalog);
  if (errors.length > 0) return storedTableIsBehind(plan, errors).diagnostics;
  try {
    const change = columns && changeColumns(plan.schemaPolicy, columns);
    return change
      ? placedAt(plan.action, [
          ...droppedWarnings(plan.schemaPolicy, change),
          ...leftOutWarnings(plan.schemaPolicy, change),
        ])
      : [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.diagnostics;
  }
}

const placedAt = ({ place }: Action, problems: readonly Diagnostic[]): Diagnostic[] =>
  problems.map((problem) => ({ ...problem, place }));
