// What a run does to the columns of an incremental table, and what it says about that. `plan` works from the SQL alone.
// A run does too where that shows no difference, and otherwise asks the engine, whose word on types is final.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { analyseIncrement, scriptUpToNewRows, storedTableIsBehind } from "../lower/increment-columns.js";
import { renderColumnProbe, unseenPreOperation } from "../lower/probes.js";
import {
  changeColumns,
  columnsCalled,
  fullRefreshHint,
  leftOutWarnings,
  needsRewrite,
  type ColumnChange,
  type Columns,
} from "../lower/schema-change.js";
import type { IncrementalAction } from "../model/action.js";
import { diffColumns, diffSchemas } from "../model/schema-diff.js";
import { schemaFrom, type StoredSchema } from "../model/schema.js";
import { WarehouseCatalog } from "./catalog.js";
import type { Build, StepContext } from "./context.js";

/** Undefined if the query's columns cannot be told before its pre-operations have run. */
export async function findColumnChange(
  action: IncrementalAction,
  stored: readonly Field[],
  build: Build,
): Promise<ColumnChange | undefined> {
  // The SQL that sorts new rows out is ours, and says nothing of which columns the user named.
  const written = build.step.action.kind === "incremental" ? build.step.action : action;
  const analysed = await analyseColumns(action, stored, new WarehouseCatalog(build));
  const isProbeBlind = unseenPreOperation(action.incrementalBody, action.target) !== undefined;
  const isUsual = action.onSchemaChange === "IGNORE" && analysed && !haveOtherFields(analysed);
  if (analysed && (isUsual || isProbeBlind)) return decideColumns(written, analysed, build);

  const probe = build.warehouse.sessionFor(action).execute(renderColumnProbe(action));
  const probed = await probe.catch((error: unknown) => {
    if (error instanceof UserError && isProbeBlind && action.onSchemaChange === "IGNORE") return undefined;
    throw error;
  });
  return probed && decideColumns(written, { stored: analysed?.stored ?? stored, queried: probed.columns }, build);
}

/** As `findColumnChange`, but it runs no SQL. Undefined if the SQL does not show all of its columns. */
export async function predictColumnChange(
  action: IncrementalAction,
  stored: readonly Field[],
  { catalog, context }: { readonly catalog: WarehouseCatalog; readonly context: StepContext },
): Promise<ColumnChange | undefined> {
  const analysed = await analyseColumns(action, stored, catalog);
  return analysed && decideColumns(action, analysed, context);
}

const haveOtherFields = ({ stored, queried }: Columns): boolean => diffColumns(stored, queried).length > 0;

async function analyseColumns(
  action: IncrementalAction,
  stored: readonly Field[],
  warehouse: WarehouseCatalog,
): Promise<Columns | undefined> {
  const catalog = await warehouse.catalogFor(scriptUpToNewRows(action), action);
  const { columns, errors } = analyseIncrement(action, stored, catalog);
  const rebuilt = errors.length > 0 && (await warehouse.columnsOfBuild(action));
  if (rebuilt && analyseIncrement(action, rebuilt, catalog).errors.length === 0)
    throw storedTableIsBehind(action, errors);
  return columns;
}

async function decideColumns(
  action: IncrementalAction,
  columns: Columns,
  { warehouse }: StepContext,
): Promise<ColumnChange> {
  const unguarded = changeColumns(action, columns);
  if (unguarded.added.length + unguarded.dropped.length === 0) return unguarded;
  const shape = await warehouse.describeSchema(action.target);
  const change = changeColumns(action, { ...columns, isGuarded: shape?.hasRowPolicies || shape?.hasPolicyTags });
  return shape && needsRewrite(change) ? asRewrite(action, change, shape) : change;
}

/** A rewrite must let no stored partition expire, and lift no policy. */
function asRewrite(action: IncrementalAction, change: ColumnChange, shape: StoredSchema): ColumnChange {
  const differences = diffSchemas(shape, schemaFrom(shape.columns, action.storage));
  const isRepartitioned = differences.some(({ kind }) => kind === "partitioning");
  if (shape.hasRowPolicies || isRepartitioned) {
    const [obstacle, remedy] = shape.hasRowPolicies
      ? ["lift its row access policies", "Drop the policies, run, and create them again."]
      : ["also change its partitioning", `Give the config the stored table's partitionBy. ${fullRefreshHint(action)}`];
    const fields = columnsCalled([...change.added, ...change.dropped]);
    const message = `To change the ${fields}, ${shortName(action.target)} must be rewritten, which would ${obstacle}.`;
    throw new UserError({ code: "schema-change", message, hint: remedy });
  }
  const options = Object.entries(action.storage.additionalOptions ?? {});
  const additionalOptions = Object.fromEntries(options.filter(([name]) => name !== "partition_expiration_days"));
  const { partitionExpirationDays } = shape;
  return { ...change, storage: { ...action.storage, additionalOptions, partitionExpirationDays } };
}

/** Names the columns that are added, and those that are left out. */
export function columnNotes(action: IncrementalAction, change: ColumnChange): Diagnostic[] {
  const message = `${shortName(action.target)} gains the ${columnsCalled(change.added)}. Stored rows have NULL there.`;
  const added: Diagnostic[] = change.added.length > 0 ? [{ code: "column-added", severity: "note", message }] : [];
  return [...added, ...leftOutWarnings(action, change)];
}

export function uncomparedWarning({ target }: IncrementalAction): Diagnostic {
  return {
    code: "columns-not-compared",
    severity: "warning",
    message: `The columns of the query of ${shortName(target)} are known only after its pre-operations, so a new one would be left out, and the fields of structs are matched by position.`,
    hint: "Move what the query depends on to an operation of its own, which runs first.",
  };
}
