import { isError, UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { Catalog, CatalogTable, Listener } from "../googlesql/analysis/index.js";
import { analyseScript, type ScriptAnalysis } from "../googlesql/statements/script.js";
import { analyseIncrement, storedTableIsBehind } from "../lower/increment-columns.js";
import { BATCH, newRowsQuery, renderIncrement } from "../lower/incremental.js";
import { changeColumns, droppedWarnings, keepColumns, leftOutWarnings } from "../lower/schema-change.js";
import { scriptOf } from "../lower/script.js";
import type { IncrementalAction } from "../model/action.js";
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
  action: IncrementalAction,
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
  const usual = stored && analyse(renderIncrement(action, keepColumns(stored)));
  if (usual && !usual.diagnostics.some(isError) && diffColumns(stored, batchColumnsIn(usual) ?? stored).length === 0) {
    return { scripts: [usual], problems: [] };
  }

  const { preOperations, postOperations } = action.incrementalBody;
  const plain = (): ScriptAnalysis => analyse(scriptOf([...preOperations, newRowsQuery(action), ...postOperations]));
  const columns = stored && analyseIncrement(action, stored, catalog).columns;
  if (!columns) return { scripts: [plain()], problems: [] };
  try {
    // With all columns known, the statements that store the new rows can be checked too.
    const change = changeColumns(action, columns);
    const problems = [...droppedWarnings(action, change), ...leftOutWarnings(action, change)];
    return { scripts: [analyse(renderIncrement(action, change))], problems: placedAt(action, problems) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { scripts: [plain()], problems: error.diagnostics.map((problem) => ({ ...problem, hint: SAME_COLUMNS })) };
  }
}

function batchColumnsIn({ steps }: ScriptAnalysis): readonly Field[] | undefined {
  const creations = steps.flatMap(({ effect }) => (effect.kind === "createTable" ? effect : []));
  const batch = creations.find(({ table }) => table.name === BATCH);
  return batch?.undescribed ? undefined : batch?.shape.columns;
}

/** What the next run would meet in a table that earlier SQL built. The action's SQL must be sound in itself. */
export function checkAgainstStored(
  action: IncrementalAction,
  stored: readonly Field[],
  catalog: Catalog,
): readonly Diagnostic[] {
  const { columns, errors } = analyseIncrement(action, stored, catalog);
  if (errors.length > 0) return storedTableIsBehind(action, errors).diagnostics;
  try {
    const change = columns && changeColumns(action, columns);
    return change ? placedAt(action, [...droppedWarnings(action, change), ...leftOutWarnings(action, change)]) : [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.diagnostics;
  }
}

const placedAt = ({ place }: IncrementalAction, problems: readonly Diagnostic[]): Diagnostic[] =>
  problems.map((problem) => ({ ...problem, place }));
