// What cannot run here stops only itself. That is an action for Google's service, such as a notebook, or one whose SQL
// the engine refuses, such as a call of a model. If a fixture has the name of its table, the action is `substituted`:
// its audits and its readers go on, and read the fixture. Nothing is stored, so an edit to the fixture is seen at once.
//
// A fixture never hides a mistake: an action that has any other error still fails. An engine that holds real tables
// reads no fixtures, so there nothing is ever substituted.

import { isError, isSystemError, unlessUserError, UserError, type Diagnostic } from "../base/diagnostic.js";
import { quoteTable, shortName } from "../base/table-name.js";
import { effectsOf, runsHiddenSql, type ScriptEffects } from "../googlesql/statements/script-effects.js";
import { fromConfig } from "../lower/script.js";
import { buildsTable, isHosted, type Action } from "../model/action.js";
import type { StoredTable } from "../warehouse/warehouse.js";
import { auditInPlace } from "./audits.js";
import type { StepContext } from "./context.js";
import { keepsEarlierRows } from "./kept-rows.js";
import { actionsOf, type Step } from "./plan.js";
import { attempt, blocked, notice, type ActionResult, type Outcome } from "./result.js";
import { WarehouseState } from "./skipping/inputs.js";

export const hostedError = ({ target }: Action): UserError =>
  new UserError({ code: "hosted-action", message: `Only Google's Dataform service can run ${shortName(target)}.` });

/** Gives what `run` gives, unless the step cannot run here and something stands in for it. */
export async function runOrSubstitute(
  step: Step,
  context: StepContext,
  run: () => Promise<ActionResult[]>,
): Promise<ActionResult[]> {
  const { action, errors, audits } = step;
  const { warehouse } = context;
  const { readsFixtures } = warehouse.capabilities;
  const before = readsFixtures ? await unlessUserError(warehouse.describe(action.target)) : undefined;
  const hosted = actionsOf(step).find(isHosted);
  const results = await (hosted ? failHosted(step, hosted) : run());
  const [own, ...others] = readsFixtures ? results.map(explainExternal) : results;
  const refusal = own && refusalIn(own);
  if (!refusal) return results;
  if (!(await hasStandIn(action, context))) return [withAdvice(own, refusal, context), ...others];

  const result = await attempt(action, () => substitute(action, { refusal, before }, context));
  const ofErrors = errors ? [{ ...blocked(errors, undefined), status: result.status }] : [];
  // The step's own state may have seen the table that the fixture has replaced.
  const now = { ...context, state: new WarehouseState(warehouse) };
  return [result, ...ofErrors, ...(await auditInPlace(audits, result, now))];
}

/** If it is one of the audits, the table is not built either, as nothing could clear its rows. */
async function failHosted(step: Step, hosted: Action): Promise<ActionResult[]> {
  const failure = await attempt(hosted, () => Promise.reject(hostedError(hosted)));
  return actionsOf(step).map((action) => (action === hosted ? failure : blocked(action, hosted)));
}

/** Whether the run could go on without the action, should it turn out not to run here. */
export async function hasStandIn(action: Action, context: StepContext): Promise<boolean> {
  const { plan, warehouse } = context;
  if (!warehouse.capabilities.readsFixtures || action.kind === "assertion") return false;
  if (await hasFixture(action, context)) return true;
  // Neither of these need have a table. What is made up, or stands in for a model's readers, takes its place.
  if (action.kind === "notebook") return plan.madeUp !== undefined;
  if (plan.madeUp && ["CREATE MODEL", "LOAD DATA"].some((construct) => runsStatement(action, construct))) return true;
  if (!onlyTrainsModel(action)) return false;
  const readers = await Promise.all(plan.graph.dependentsOf(action).map((reader) => hasFixture(reader, context)));
  return readers.includes(true);
}

/** A fixture that cannot be looked up is an error of whatever reads it. */
async function hasFixture({ target }: Action, { warehouse }: StepContext): Promise<boolean> {
  try {
    return (await warehouse.standInVersion(target)) !== undefined;
  } catch (error) {
    if (error instanceof UserError || isSystemError(error)) return true;
    throw error;
  }
}

const effectsIn = (action: Action): ScriptEffects[] =>
  action.kind === "operations" ? action.queries.map((query) => effectsOf(query)) : [];

function runsStatement(action: Action, construct: string): boolean {
  return effectsIn(action).some(({ opaque }) =>
    opaque.some((statement) => statement.kind === "service" && statement.construct === construct),
  );
}

function onlyTrainsModel(action: Action): boolean {
  const changesNoTable = effectsIn(action).every((effects) => effects.changes.length === 0 && !runsHiddenSql(effects));
  return changesNoTable && runsStatement(action, "CREATE MODEL");
}

/** The local engine passes over CREATE EXTERNAL TABLE, which shows only as a table that was not created. */
function explainExternal(result: ActionResult): ActionResult {
  const diagnostics = result.diagnostics.map((problem): Diagnostic => {
    if (problem.code !== "no-output" || !runsStatement(result.action, "CREATE EXTERNAL TABLE")) return problem;
    const message = "An external table is not supported by the local engine.";
    return { ...problem, code: "unsupported", message, hint: undefined };
  });
  return { ...result, diagnostics };
}

/** The first error, if the action failed only because it cannot run here. */
function refusalIn({ status, diagnostics }: ActionResult): Diagnostic | undefined {
  const errors = status === "failed" ? diagnostics.filter(isError) : [];
  return errors.every(({ code }) => code === "unsupported" || code === "hosted-action") ? errors[0] : undefined;
}

/** Says how to get past the refusal, if it holds anything up. */
function withAdvice(result: ActionResult, refusal: Diagnostic, context: StepContext): ActionResult {
  const { action } = result;
  const { dataset, name } = action.target;
  const isRead = context.warehouse.capabilities.readsFixtures && context.plan.graph.dependentsOf(action).length > 0;
  const advice = [
    refusal.hint,
    isHosted(action) && "To leave it out, select the other actions with --tags or --actions, or disable it.",
    isRead &&
      (onlyTrainsModel(action)
        ? "To go on without the model, add a fixture for each table that uses it."
        : (buildsTable(action) || isHosted(action)) &&
          `To build what depends on it, put sample rows in fixtures/${dataset}/${name}.csv.`),
  ];
  const hint = advice.filter(Boolean).join(" ") || undefined;
  return { ...result, diagnostics: result.diagnostics.map((one) => (one === refusal ? { ...one, hint } : one)) };
}

interface Refused {
  readonly refusal: Diagnostic;
  /** The table as the step found it. */
  readonly before: StoredTable | undefined;
}

async function substitute(action: Action, { refusal, before }: Refused, context: StepContext): Promise<Outcome> {
  const { warehouse } = context;
  const noted = (sentence: string): Diagnostic[] => [notice(`${refusal.message} ${sentence}`)];
  if (!(await hasFixture(action, context))) {
    return { status: "substituted", diagnostics: noted("What depends on it goes on without it.") };
  }
  await dropStoredTable(action, { refusal, before }, context);
  const { rows } = await warehouse.execute(fromConfig(action, `SELECT COUNT(*) FROM ${quoteTable(action.target)}`));
  const rowCount = Number(rows[0]?.[0]);
  return { status: "substituted", rowCount, diagnostics: noted("A fixture stands in for its table.") };
}

/** A stored table would hide the fixture. It goes only if a build would have replaced it, or this step just made it. */
async function dropStoredTable(
  action: Action,
  { refusal, before }: Refused,
  { warehouse }: StepContext,
): Promise<void> {
  const stored = await warehouse.describe(action.target);
  if (!stored || (stored.isFixtureCopy && stored.version === before?.version)) return;
  const isReplaceable = (action.kind === "table" || action.kind === "view") && !keepsEarlierRows(action);
  if (before && !isReplaceable) {
    const name = shortName(action.target);
    const hint = `${name} has a fixture, but also stored rows that no run could bring back. To use the fixture, drop the table.`;
    throw new UserError({ ...refusal, hint });
  }
  const isMaterialized = (await warehouse.describeSchema(action.target))?.kind === "materialized view";
  const object = isMaterialized ? "MATERIALIZED VIEW" : stored.kind.toUpperCase();
  await warehouse.execute(fromConfig(action, `DROP ${object} ${quoteTable(action.target)}`));
}
