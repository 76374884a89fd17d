// What a run does to the columns of an incremental table, and what it says about that. `plan` works from the SQL alone.
// A run does too where that shows no difference, and otherwise asks the engine, whose word on types is final.

import { analyseIncrement, scriptUpToNewRows, storedTableIsBehind } from "../analysis/increment.js";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { formatType, type Field } from "../base/types.js";
import { bodyOf, isIncrement, withWrite, type IncrementPlan } from "../lower/build-plan.js";
import { laterPlan } from "../lower/index.js";
import { renderColumnProbe, unseenPreOperation } from "../lower/probes.js";
import {
  changeColumns,
  columnsCalled,
  droppedWarnings,
  fullRefreshHint,
  keepColumns,
  leftOutWarnings,
  needsRewrite,
  type ColumnChange,
  type Columns,
} from "../lower/schema-change.js";
import type { Action } from "../model/action.js";
import { diffColumns, diffSchemas } from "../model/schema-diff.js";
import { schemaFrom, type StoredSchema } from "../model/schema.js";
import { WarehouseCatalog } from "./catalog.js";
import type { Build, StepContext } from "./context.js";
import { addsRows, appendsFiles, startsAnew } from "./kept-rows.js";

/** Gives the plan the change that the stored columns call for, and warns at once of any that it drops. */
export async function fitToStoredColumns(
  plan: IncrementPlan,
  build: Build,
): Promise<{ plan: IncrementPlan; notes: Diagnostic[] }> {
  const stored = build.stored?.columns ?? [];
  const found = await findColumnChange(plan, stored, build);
  const change = found ?? keepColumns(stored);
  build.warn?.(plan.action, droppedWarnings(plan.schemaPolicy, change));
  return {
    plan: withWrite(plan, { change }),
    notes: found ? columnNotes(plan, found) : [uncomparedWarning(plan.action)],
  };
}

/** Undefined if the query's columns cannot be told before its pre-operations have run. */
export async function findColumnChange(
  plan: IncrementPlan,
  stored: readonly Field[],
  context: StepContext,
): Promise<ColumnChange | undefined> {
  const { action, schemaPolicy } = plan;
  const isLenient = schemaPolicy.onSchemaChange === "IGNORE";
  const analysed = await analyseColumns(plan, stored, new WarehouseCatalog(context));
  const isProbeBlind = unseenPreOperation(bodyOf(plan), action.target) !== undefined;
  const isUsual = isLenient && analysed && !haveOtherFields(analysed);
  if (analysed && (isUsual || isProbeBlind)) return decideColumns(plan, analysed, context);

  const probe = context.warehouse.sessionFor(action).execute(renderColumnProbe(plan));
  const probed = await probe.catch((error: unknown) => {
    if (error instanceof UserError && isProbeBlind && isLenient) return undefined;
    throw error;
  });
  return probed && decideColumns(plan, { stored: analysed?.stored ?? stored, queried: probed.columns }, context);
}

const haveOtherFields = ({ stored, queried }: Columns): boolean => diffColumns(stored, queried).length > 0;

async function analyseColumns(
  plan: IncrementPlan,
  stored: readonly Field[],
  warehouse: WarehouseCatalog,
): Promise<Columns | undefined> {
  const catalog = await warehouse.catalogFor(scriptUpToNewRows(plan), plan.action);
  const { columns, errors } = analyseIncrement(plan, stored, catalog);
  const rebuilt = errors.length > 0 && (await warehouse.columnsOfBuild(plan.action));
  if (rebuilt && analyseIncrement(plan, rebuilt, catalog).errors.length === 0) throw storedTableIsBehind(plan, errors);
  return columns;
}

async function decideColumns(plan: IncrementPlan, columns: Columns, { warehouse }: StepContext): Promise<ColumnChange> {
  const unguarded = changeColumns(plan.schemaPolicy, columns);
  if (unguarded.added.length + unguarded.dropped.length === 0) return unguarded;
  const schema = await warehouse.describeSchema(plan.write.table);
  const change = changeColumns(plan.schemaPolicy, {
    ...columns,
    isGuarded: schema?.hasRowPolicies || schema?.hasPolicyTags,
  });
  return schema && needsRewrite(change) ? asRewrite(plan, change, schema) : change;
}

/** A rewrite must let no stored partition expire, and lift no policy. */
function asRewrite({ write, schemaPolicy }: IncrementPlan, change: ColumnChange, schema: StoredSchema): ColumnChange {
  const differences = diffSchemas(schema, schemaFrom(schema.columns, write.storage));
  const isRepartitioned = differences.some(({ kind }) => kind === "partitioning");
  if (schema.hasRowPolicies || isRepartitioned) {
    const [obstacle, remedy] = schema.hasRowPolicies
      ? ["lift its row access policies", "Drop the policies, run, and create them again."]
      : [
          "also change its partitioning",
          `Give the config the stored table's partitionBy. ${fullRefreshHint(schemaPolicy)}`,
        ];
    const fields = columnsCalled([...change.added, ...change.dropped]);
    const message = `To change the ${fields}, ${shortName(write.table)} must be rewritten, which would ${obstacle}.`;
    throw new UserError({ code: "schema-change", message, hint: remedy });
  }
  const options = Object.entries(write.storage.additionalOptions ?? {});
  const additionalOptions = Object.fromEntries(options.filter(([name]) => name !== "partition_expiration_days"));
  const { partitionExpirationDays } = schema;
  return { ...change, storage: { ...write.storage, additionalOptions, partitionExpirationDays } };
}

/** Names the columns that are added, and those that are left out. */
function columnNotes({ schemaPolicy }: IncrementPlan, change: ColumnChange): Diagnostic[] {
  const message = `${shortName(schemaPolicy.target)} gains the ${columnsCalled(change.added)}. Stored rows have NULL there.`;
  const added: Diagnostic[] = change.added.length > 0 ? [{ code: "column-added", severity: "note", message }] : [];
  return [...added, ...leftOutWarnings(schemaPolicy, change)];
}

function uncomparedWarning({ target }: Action): Diagnostic {
  return {
    code: "columns-not-compared",
    severity: "warning",
    message: `The columns of the query of ${shortName(target)} are known only after its pre-operations, so a new one would be left out, and the fields of structs are matched by position.`,
    hint: "Move what the query depends on to an operation of its own, which runs first.",
  };
}

/** A column that is new has no `before`, and one that goes has no `after`. */
export interface ColumnOutlook {
  /** `address.city` for a struct's field. */
  readonly name: string;
  /** BigQuery types. */
  readonly before?: string;
  readonly after?: string;
}

/** Works out the columns that a table will have after a run, and tells the catalog. It must be asked in run order. */
export async function comingColumns(
  action: Action,
  catalog: WarehouseCatalog,
  context: StepContext,
): Promise<{ columns?: ColumnOutlook[]; warnings: Diagnostic[] }> {
  const { plan, state } = context;
  const stored = await state.describe(action.target);
  let coming: readonly Field[] | undefined;
  let warnings: Diagnostic[] = [];
  const later = laterPlan(action);
  if (isIncrement(later) && addsRows(action, stored, plan)) {
    const analysed = await analyseColumns(later, stored.columns, catalog);
    const change = analysed && (await decideColumns(later, analysed, context));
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
