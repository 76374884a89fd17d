// The trials share one project and go forward together, a step a round. So their tables are built side by side, and
// each round pays once for what a run records. A trial that has failed or finished is left out of later rounds.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isError, UserError, type Diagnostic } from "../../base/diagnostic.js";
import { withTemporaryFolder } from "../../base/files.js";
import { sqlFromText } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { compileProject } from "../../dataform/compile.js";
import { diskFiles } from "../../dataform/project/disk.js";
import { SETTINGS_FILE } from "../../dataform/project/layout.js";
import { runPlan } from "../../run/index.js";
import { planRun } from "../../run/plan.js";
import type { ActionResult } from "../../run/result.js";
import type { CheckupSpace, Finding } from "../../warehouse/checkup.js";
import { keepRecords } from "../history/log.js";
import { rollBack } from "../rollback/index.js";
import { tableOf, type Trial, type TrialStep } from "./trials.js";

export interface TrialContext extends Pick<CheckupSpace, "warehouse" | "dataset"> {
  readonly signal?: AbortSignal;
  /** Hears how a trial ended: with a finding, or with the problems that stopped it. */
  conclude(trial: Trial, outcome: Finding | UserError): void;
  onSettled(settlement: { readonly bytesBilled?: number; readonly notices: readonly string[] }): void;
}

interface Turn {
  readonly trial: Trial;
  readonly step: TrialStep;
}

export function runTrials(trials: readonly Trial[], context: TrialContext): Promise<void> {
  const { project, dataset } = context.dataset;
  return withTemporaryFolder("doctor", async (folder) => {
    mkdirSync(join(folder, "definitions"));
    const settings = { defaultProject: project, defaultDataset: dataset, defaultAssertionDataset: dataset };
    writeFileSync(join(folder, SETTINGS_FILE), JSON.stringify(settings));
    let going = trials;
    for (let round = 0; going.length > 0 && !context.signal?.aborted; round++) {
      const turns = going.flatMap((trial) => trial.steps.slice(round, round + 1).map((step) => ({ trial, step })));
      const outcomes = await playRound(turns, folder, context);
      if (context.signal?.aborted) return;
      going = going.filter((trial, index) => {
        const outcome = outcomes[index] ?? (round === trial.steps.length - 1 ? { status: "ok" as const } : undefined);
        if (outcome) context.conclude(trial, outcome);
        return !outcome;
      });
    }
  });
}

/** Gives what went wrong in each turn, or undefined. */
async function playRound(
  turns: readonly Turn[],
  projectFolder: string,
  context: TrialContext,
): Promise<(Finding | UserError | undefined)[]> {
  const { warehouse, signal } = context;
  for (const [name, text] of turns.flatMap(({ step }) => Object.entries(step.files ?? {}))) {
    writeFileSync(join(projectFolder, name.includes(".") ? name : `definitions/${name}.sqlx`), text);
  }
  const { graph, settings, diagnostics } = compileProject(diskFiles(projectFolder));
  if (diagnostics.some(isError)) throw new Error(`A trial does not compile: ${diagnostics.find(isError)?.message}`);
  const request = { projectFolder, settings };
  const fileOf = (trial: Trial): string => `definitions/${tableOf(trial)}.sqlx`;

  async function run(): Promise<readonly ActionResult[]> {
    const actions = turns.flatMap(({ trial, step }) => (step.rollsBack ? [] : fileOf(trial)));
    if (actions.length === 0) return [];
    const plan = await planRun(graph, warehouse, { ...request, actions, includeDeps: true });
    const result = await keepRecords(await runPlan(plan, warehouse, { signal }), warehouse, request);
    context.onSettled({ ...result, notices: result.notices.filter((notice) => !plan.notices.includes(notice)) });
    return result.actions;
  }

  async function judge({ trial, step }: Turn, results: readonly ActionResult[]): Promise<Finding | undefined> {
    const name = tableOf(trial);
    if (step.rollsBack) context.onSettled(await rollBack(name, { graph, warehouse }, request));
    else {
      const own = results.find(({ action }) => action.place.file === fileOf(trial) && action.kind !== "assertion");
      const audits = results.filter(({ audited }) => audited && audited === own?.action);
      const statuses = step.status ? [step.status] : ["built", "unchanged"];
      const hasFailingRows = audits.some(({ failingRows }) => failingRows?.count);
      const isAsMeant = own && statuses.includes(own.status) && hasFailingRows === (own.status === "failed");
      if (!isAsMeant) {
        const causes = [...audits, ...results.filter(({ action }) => action === own?.blockedBy), own];
        const problems = causes.flatMap((result): Diagnostic[] => result?.diagnostics.filter(isError) ?? []);
        if (problems.length > 0) throw new UserError(problems);
        return { status: "failed", detail: `The table should have been ${statuses[0]}, and was ${own?.status}.` };
      }
    }
    if (!step.numbers) return undefined;
    const query = `SELECT n FROM ${quoteTable({ ...context.dataset, name })} ORDER BY n`;
    const { rows } = await warehouse.execute(sqlFromText(query));
    if (rows.join() === step.numbers.join()) return undefined;
    return { status: "failed", detail: "The table does not have the rows that it should." };
  }

  const results = await run().catch(asOutcome);
  if (results instanceof UserError) return turns.map(() => results);
  const outcomes = new Map<Turn, Finding | UserError | undefined>();
  const finish = async (turn: Turn): Promise<unknown> =>
    outcomes.set(turn, await judge(turn, results).catch(asOutcome));
  await Promise.all(turns.filter(({ step }) => !step.rollsBack).map(finish));
  // A rollback is a command of its own, and expects to have the warehouse to itself.
  for (const turn of turns.filter(({ step }) => step.rollsBack)) await finish(turn);
  return turns.map((turn) => outcomes.get(turn));
}

/** For a `catch`: a refusal is a result here. Any other exception is a bug of ours. */
export function asOutcome(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}
