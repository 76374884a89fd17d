import { isError, UserError } from "../base/diagnostic.js";
import type { RunReport } from "../commands/run/json.js";
import { compileProject, type CompileOptions } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { environmentInShell } from "../dataform/project/shell.js";
import type { TimeRange } from "../lower/periods.js";
import type { Selection } from "../model/select.js";
import type { GraphToRun } from "../run/synthetic.js";
import type { EngineOptions } from "../warehouse/engine.js";

export interface RunOptions extends CompileOptions, Omit<Selection, "only">, EngineOptions, TimeRange {
  /** Narrows the selection to what differs from this branch, tag or commit. */
  readonly changedSince?: string;
  /** Runs the selection even where nothing has changed. */
  readonly force?: boolean;
  /** Runs the selected keyless incremental tables, and appends their rows even if the last run stored the same. */
  readonly appendAgain?: boolean;
  /** Rebuilds incremental tables from nothing, unless they are protected. */
  readonly fullRefresh?: boolean;
  /** The incremental tables that may lose rows to a restatement, or to a merge that deletes. */
  readonly allowDataLoss?: readonly string[];
  /** Publishes each table before its assertions run, as Dataform does. */
  readonly publishFirst?: boolean;
  /** How many actions may run at once. */
  readonly concurrency?: number;
  /** How many more times to try an action that ends in an error, if running it twice can do no harm. */
  readonly actionRetryLimit?: number;
  /** Reports the values of failing rows from BigQuery too, and not only their number. */
  readonly showFailingRows?: boolean;
  /** Stops the run. What is published by then stays. */
  readonly signal?: AbortSignal;
}

/**
 * Compiles and runs the project in `folder`. An action that fails is in the report. What keeps the run from starting,
 * such as a compile error, rejects with a `UserError`.
 */
export async function run(folder = ".", options: RunOptions = {}): Promise<RunReport> {
  const compileOptions = { ...options, env: options.env ?? environmentInShell() };
  const files = diskFiles(folder);
  const { graph, settings, diagnostics } = compileProject(files, compileOptions);
  if (diagnostics.some(isError)) throw new UserError(diagnostics);
  const changed =
    options.changedSince === undefined
      ? undefined
      : await (
          await import("../commands/changed-since.js")
        ).changedSince(files.root, options.changedSince, compileOptions);
  // Loaded here, so that programs that only compile never load the SQL parser.
  const { withWarehouse } = await import("../warehouse/index.js");
  const { planRun } = await import("../run/plan.js");
  const { runPlan } = await import("../run/index.js");
  const { keepRecords } = await import("../commands/history/log.js");
  const { runReport } = await import("../commands/run/json.js");
  const request = { ...options, only: changed?.names, settings, projectFolder: files.root, recovers: true };
  const toRun: GraphToRun = options.synthetic
    ? await (await import("../run/synthetic.js")).prepareSynthetic(graph, request)
    : { graph };
  return withWarehouse({ ...request, graph }, async (warehouse) => {
    const plan = await planRun(toRun.graph, warehouse, { ...request, madeUp: toRun.madeUp });
    return runReport(await keepRecords(await runPlan(plan, warehouse, options), warehouse, request));
  });
}
