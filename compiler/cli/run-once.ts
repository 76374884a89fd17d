import { resolve } from "node:path";
import { keepRecords } from "../commands/history/log.js";
import { runReport, withoutCells, type RunReport } from "../commands/run/json.js";
import { formatPlan, planReport, problemsIn } from "../commands/run/plan.js";
import { Progress } from "../commands/run/progress.js";
import { formatPreview, formatSummary, previewTables } from "../commands/run/text.js";
import type { Compilation } from "../dataform/compile.js";
import { selectActions } from "../model/select.js";
import { dryRun } from "../run/dry-run/index.js";
import { runPlan } from "../run/index.js";
import { planRun, type PlanOptions, type RunPlan } from "../run/plan.js";
import type { GraphToRun } from "../run/synthetic.js";
import { printDiagnostics } from "../terminal/diagnostics.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { withWarehouse, type WarehouseRequest } from "../warehouse/index.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { untilInterrupted } from "./interrupt.js";
import { reportFailure, type FailureFlags } from "./on-failure.js";
import { EXIT_FAILURE, printJson, printLines, setOutputStakes } from "./output.js";
import { compileOptionsOf, type ProjectFlags } from "./project-flags.js";

export interface RunFlags
  extends ProjectFlags, EngineOptions, FailureFlags, Omit<PlanOptions, "projectFolder" | "settings"> {
  readonly runTests?: boolean;
  readonly show?: readonly string[];
  readonly concurrency?: number;
  readonly actionRetryLimit?: number;
  readonly executionTimeout?: number;
  readonly verbose?: boolean;
}

export async function runOnce(compilation: Compilation, folder: string, flags: RunFlags): Promise<void> {
  if (flags.runTests && !(await (await import("./tests-first.js")).passesTests(compilation, folder, flags))) return;
  const { settings } = compilation;
  const showFailingRows = flags.showFailingRows ?? (process.stdout.isTTY && !flags.json);
  const options = { ...flags, settings, showFailingRows, projectFolder: resolve(folder) };
  const { graph, madeUp }: GraphToRun = flags.synthetic
    ? await (await import("../run/synthetic.js")).prepareSynthetic(compilation.graph, { ...options, settings })
    : compilation;
  const request = { ...options, graph: compilation.graph, readOnly: flags.dryRun, recovers: !flags.dryRun };
  await untilInterrupted(async (interrupted) => {
    const failure = await withWarehouse(request, async (warehouse) => {
      const plan = await planRun(graph, warehouse, {
        ...options,
        madeUp,
        overrides: compileOptionsOf(flags).overrides,
      });
      if (flags.dryRun) return void (await reportDryRun(plan, warehouse, flags));
      const report = await runAndReport(plan, warehouse, { ...options, interrupted });
      if (report.ok) return undefined;
      // A terminal is shown private rows unasked, but the command may pass them on to anyone.
      return warehouse.capabilities.rowsArePrivate && !flags.showFailingRows ? withoutCells(report) : report;
    });
    // The warehouse is closed by now, so the command may use it.
    if (failure) await reportFailure(flags, failure);
  });
}

async function reportDryRun(plan: RunPlan, warehouse: Warehouse, { json }: RunFlags): Promise<void> {
  const planned = { plan, results: await dryRun(plan, warehouse) };
  const problems = problemsIn(planned);
  process.exitCode = problems.length > 0 ? EXIT_FAILURE : 0;
  if (json) return printJson(planReport(planned));
  printLines(formatPlan(planned));
  printDiagnostics(problems);
}

async function runAndReport(
  plan: RunPlan,
  warehouse: Warehouse,
  flags: RunFlags & WarehouseRequest & { interrupted: AbortSignal },
): Promise<RunReport> {
  const { actionRetryLimit, concurrency, executionTimeout, interrupted, json, show } = flags;
  const shown = show && !json ? selectActions(plan.graph, { actions: show }) : [];
  const signal = executionTimeout ? AbortSignal.any([interrupted, AbortSignal.timeout(executionTimeout)]) : interrupted;
  const progress = json ? undefined : new Progress(plan, process.stdout, flags.verbose);
  const onSql = flags.verbose ? progress?.onSql : undefined;
  const ran = await runPlan(plan, warehouse, {
    actionRetryLimit,
    concurrency,
    signal,
    listener: progress,
    onSql,
  }).finally(() => progress?.end());
  setOutputStakes({ advice: "The run itself went on to its end, and what it published stays." });
  const result = await keepRecords(ran, warehouse, flags);
  const report = runReport(result);
  process.exitCode = report.ok ? 0 : EXIT_FAILURE;
  if (json) printJson(report);
  else printLines(formatSummary(result));
  if (!signal.aborted) printLines((await previewTables(shown, result, warehouse)).flatMap(formatPreview));
  return report;
}
