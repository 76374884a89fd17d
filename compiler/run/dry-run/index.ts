// A dry run says what a run would do with each action, and changes nothing. It walks the graph in run order and takes the
// same skip decision that a run takes. That decision sees the warehouse as it is now, so the walk then allows for what
// the actions upstream would have changed by then. Last, an engine that can do so validates the SQL (validate.ts).
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { isPartitionedJob } from "../../lower/partitions.js";
import { isHosted, isRoutine, type Action, type RoutineAction } from "../../model/action.js";
import { writerOf } from "../../model/audits.js";
import { declaredColumns, withoutRules } from "../../model/contract.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { WarehouseCatalog } from "../catalog.js";
import { comingColumns, type ColumnOutlook } from "../columns.js";
import type { StepContext } from "../context.js";
import { appendsFiles, keepsEarlierRows, keptRowsNotes, lossesOf } from "../kept-rows.js";
import { refuseRevertedRename, suspectedRenames } from "../leftovers.js";
import { chooseFiles } from "../new-files.js";
import { actionsOf, isLeftAlone, type RunPlan } from "../plan.js";
import { asRenamed, columnStatement, renamingNote, strandedWarnings } from "../renames.js";
import { problemsOf } from "../result.js";
import { schedule } from "../schedule.js";
import { decide, onlyDefines, readsNoRows, type Reason, type SkipDecision } from "../skipping/index.js";
import { WarehouseState } from "../skipping/inputs.js";
import { inspectSource } from "../source.js";
import { hasStandIn, hostedError } from "../substitute.js";
import { withPartitions, type Upstream } from "./partitions.js";
import { withValidations, type Validation } from "./validate.js";

/** What a run would do with an action. */
export interface DryRunResult {
  /** `maybe` depends on whether something before it turns out to change. */
  readonly outlook: "run" | "maybe" | "skip" | "substituted";
  readonly reason?: Reason;
  /** Absent unless the table exists, and its new columns can be worked out. */
  readonly columns?: readonly ColumnOutlook[];
  /** The labels of the partitions concerned, if they can be told yet. */
  readonly partitions?: readonly string[];
  /** A partitioned job is made anew, so it also loses the partitions that it should not have. */
  readonly recreates?: boolean;
  /** Why it would fail before it began. */
  readonly diagnostics?: readonly Diagnostic[];
  /** What it would remove or leave out, and what else its user should know beforehand. */
  readonly warnings?: readonly Diagnostic[];
  /** Absent if the action is skipped or has no SQL, or if the engine validates nothing. */
  readonly validation?: Validation;
}

export type DryRun = ReadonlyMap<Action, DryRunResult>;

export async function dryRun(plan: RunPlan, warehouse: Warehouse): Promise<DryRun> {
  return withValidations(await decideAll(plan, warehouse), plan, warehouse);
}

/** A dry run in which the engine validates no SQL. */
export async function decideAll(plan: RunPlan, stored: Warehouse): Promise<DryRun> {
  const warehouse = asRenamed(stored, plan.renamings);
  const walk = new DryRunWalk({ plan, warehouse, state: new WarehouseState(warehouse) });
  const planned = new Set(plan.steps.flatMap(actionsOf));
  await schedule(plan.graph, warehouse.capabilities.concurrency, (action) => walk.visit(action, planned.has(action)));
  return walk.results;
}

const SKIP: DryRunResult = { outlook: "skip" };

class DryRunWalk {
  readonly results = new Map<Action, DryRunResult>();
  private readonly catalog: WarehouseCatalog;
  /** An operation may change any table, so whatever comes after one may have to run. */
  private readonly operationAbove = new Map<Action, Action>();
  /** SQL that names a table without `ref` may leave the project out. */
  private readonly byShortName: ReadonlyMap<string, Action>;

  constructor(private readonly context: StepContext) {
    this.catalog = new WarehouseCatalog(context);
    this.byShortName = new Map(context.plan.graph.actions.map((action) => [shortName(action.target), action]));
  }

  async visit(action: Action, isPlanned: boolean): Promise<void> {
    const parents = this.context.plan.graph.dependenciesOf(action);
    const above = parents.map((parent) => this.operationAbove.get(parent)).find(Boolean);
    const mayChangeTables = action.kind === "operations" && !(isRoutine(action) && onlyDefines(action));
    const operation = isPlanned && mayChangeTables ? action : above;
    if (operation) this.operationAbove.set(action, operation);
    if (!isPlanned) return;
    const result = await this.withRenames(action).catch((error: unknown): DryRunResult => {
      if (!(error instanceof UserError)) throw error;
      const diagnostics = problemsOf(action, error);
      // Its readers should not be judged by columns that it may not keep.
      this.catalog.expect(action.target, undefined);
      return { outlook: "run", diagnostics };
    });
    this.results.set(action, result);
  }

  /** The action's result, with the renames that come before it, or that its user may have meant. */
  private async withRenames(action: Action): Promise<DryRunResult> {
    const { plan, warehouse } = this.context;
    await refuseRevertedRename(action, plan.forgotten, warehouse);
    const renaming = plan.renamings.get(fullName(action.target));
    if (renaming) columnStatement(renaming);
    const result = await this.resultOf(action);
    const { warnings = [] } = result;
    if (renaming) {
      return {
        ...result,
        outlook: "run",
        reason: { code: "renamed" },
        warnings: [renamingNote(renaming), ...warnings],
      };
    }
    const mayBeRenamed = result.reason?.code === "missing" && action.kind !== "view" && plan.forgotten.length > 0;
    const columns = !mayBeRenamed
      ? undefined
      : action.kind === "source"
        ? declaredColumns(action).map(withoutRules)
        : await this.catalog.columnsOfBuild(action);
    const more = [...suspectedRenames(action, columns, plan.forgotten), ...(await strandedWarnings(action, warehouse))];
    return more.length > 0 ? { ...result, warnings: [...warnings, ...more] } : result;
  }

  private async resultOf(action: Action): Promise<DryRunResult> {
    if ((await hasStandIn(action, this.context)) && (isHosted(action) || (await this.catalog.isRefused(action)))) {
      return { outlook: "substituted", reason: { code: "unknown", clause: "it cannot run here" } };
    }
    if (isHosted(action)) throw hostedError(action);
    const writer = writerOf(action, this.context.plan.graph);
    if (writer) {
      if (!this.changing(writer.target)) return SKIP;
      const outlook = this.isSurelyNew(writer) ? "run" : "maybe";
      return { outlook, reason: { code: "upstream", name: shortName(writer.target) } };
    }
    if (isLeftAlone(action, this.context.plan)) return SKIP;
    if (isRoutine(action)) return this.ofRoutine(action);
    const { warehouse } = this.context;
    if (action.kind === "assertion") {
      const replacesTable = (await warehouse.recall(action.target))?.incremental;
      const warnings = replacesTable ? await lossesOf(action, this.context, this.catalog) : [];
      return { ...this.outlookOf(action, await decide(action, this.context)), warnings };
    }
    if (action.kind === "source") {
      return (await inspectSource(action, warehouse)) ? SKIP : { outlook: "run", reason: { code: "missing" } };
    }
    if (action.kind !== "operations") return this.ofTable(action);
    return { outlook: "run", reason: { code: "operation" }, warnings: await lossesOf(action, this.context) };
  }

  private async ofTable(action: Action): Promise<DryRunResult> {
    const { context, catalog } = this;
    const stored = await context.state.describe(action.target);
    const losses = await lossesOf(action, context, catalog);
    const notes = keptRowsNotes(action, stored, context.plan);
    const decision = await decide(action, context);
    const outlook = this.outlookOf(action, decision);
    if (outlook === SKIP || outlook.reason?.code === "notes") return { ...outlook, warnings: notes };
    const batch = stored && appendsFiles(action) ? await chooseFiles(action, { ...context, stored }) : undefined;
    const { columns, warnings } = await comingColumns(action, catalog, context).catch((error: unknown) => {
      // An operation that runs first may put the columns right.
      if (!(error instanceof UserError) || !this.operationAbove.has(action)) throw error;
      catalog.expect(action.target, undefined);
      return {
        columns: undefined,
        warnings: error.diagnostics.map((one): Diagnostic => ({ ...one, severity: "warning" })),
      };
    });
    return {
      ...(isPartitionedJob(action)
        ? await withPartitions(action, { decision, outlook, upstream: this.upstream }, context)
        : outlook),
      columns,
      warnings: [...losses, ...(batch?.losses ?? []), ...warnings, ...notes],
    };
  }

  private outlookOf(action: Action, { reason, reached, after }: SkipDecision): DryRunResult {
    // An input that is missing now is unknown, though the run will have built it.
    if (reason && !["notes", "increment", "unknown"].includes(reason.code)) return { outlook: "run", reason };
    const changing = reached.flatMap(({ name }) => this.changing(name, readsNoRows(action)) ?? []);
    const certain = readsNoRows(action) ? changing.find(this.changesColumns) : changing.find(this.isSurelyNew);
    // A table that goes by the contents of its inputs may find them the same.
    if (certain && after.contents === undefined)
      return { outlook: "run", reason: { code: "upstream", name: shortName(certain.target) } };
    const cause = changing[0] ?? this.operationAbove.get(action);
    // A view needs nothing if its missing input comes back with the same columns.
    const awaitsInput = reason?.code === "unknown" && readsNoRows(action) && changing.length > 0;
    if (reason && !awaitsInput) return { outlook: "run", reason };
    return cause ? { outlook: "maybe", reason: { code: "upstream", name: shortName(cause.target) } } : SKIP;
  }

  /** The action that may give the table other rows in this run or, if only those matter, other columns. */
  private changing(table: TableName, onlyColumns = false): Action | undefined {
    const action = table.project ? this.context.plan.graph.find(table) : this.byShortName.get(shortName(table));
    const { outlook = "skip", reason, columns } = (action && this.results.get(action)) ?? {};
    if (outlook === "substituted") return undefined;
    if (outlook === "skip" || reason?.code === "notes" || (onlyColumns && columns?.length === 0)) return undefined;
    return action;
  }

  private readonly changesColumns = (action: Action): boolean => Boolean(this.results.get(action)?.columns?.length);

  /** A table that grows, or an operation, may leave every row as it was. */
  private readonly isSurelyNew = (action: Action): boolean => {
    const { outlook, reason } = this.results.get(action) ?? SKIP;
    return (
      outlook === "run" && (reason?.code === "missing" || !(keepsEarlierRows(action) || action.kind === "operations"))
    );
  };

  private async ofRoutine(action: RoutineAction): Promise<DryRunResult> {
    const { reason, reached } = await decide(action, this.context);
    if (reason) return { outlook: "run", reason };
    const cause = reached.map(({ name }) => this.changing(name, true)).find(Boolean) ?? this.operationAbove.get(action);
    return cause ? { outlook: "maybe", reason: { code: "upstream", name: shortName(cause.target) } } : SKIP;
  }

  private readonly upstream = (table: TableName): Upstream | undefined => {
    const action = this.changing(table);
    return action && { action, result: this.results.get(action) ?? SKIP };
  };
}
