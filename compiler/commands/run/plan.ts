import { isWarning, warningsAsErrors, type Diagnostic } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import { renderAction } from "../../lower/index.js";
import type { Action } from "../../model/action.js";
import type { ColumnOutlook } from "../../run/columns.js";
import type { DryRun, DryRunResult } from "../../run/dry-run/index.js";
import type { Validation } from "../../run/dry-run/validate.js";
import { actionsOf, type RunPlan, type Step } from "../../run/plan.js";
import { colours, printable } from "../../terminal/text.js";
import { environmentReport } from "./json.js";
import { explain, formatPartitions } from "./reasons.js";
import { diagnosticLines, formatEnvironment, formatNeeds, nameOf, nameWidthOf } from "./text.js";
import { bytesOf, formatValidation, formatValidationTotal, problemsOf, validationReport } from "./validations.js";

/** All that is known of a run before it starts. */
export interface PlannedRun {
  readonly plan: RunPlan;
  readonly results: DryRun;
}

const COLOURS = { run: colours.green, maybe: colours.yellow, skip: colours.dim, substituted: colours.yellow };
const OUTLOOK_WIDTH = "maybe".length;
const KIND_WIDTH = "incremental".length;
const DETAIL_INDENT = " ".repeat(OUTLOOK_WIDTH + KIND_WIDTH + 4);

const resultOf = (action: Action, { results }: PlannedRun): DryRunResult => results.get(action) ?? { outlook: "run" };

const validationsIn = ({ results }: PlannedRun): Validation[] =>
  [...results.values()].flatMap(({ validation }) => validation ?? []);

/** What is already sure to fail. */
export function problemsIn(planned: PlannedRun): Diagnostic[] {
  const warnings = [...planned.results.values()].flatMap((result) => result.warnings?.filter(isWarning) ?? []);
  return [
    ...(planned.plan.failsOnWarnings ? warningsAsErrors(warnings) : []),
    ...[...planned.results.values()].flatMap(({ diagnostics = [] }) => diagnostics),
    ...problemsOf(validationsIn(planned)),
  ];
}

export function formatPlan(planned: PlannedRun): string[] {
  const { plan } = planned;
  const nameWidth = nameWidthOf(plan);
  const isWide = [...planned.results.values()].some(({ outlook }) => outlook === "substituted");
  const outlookWidth = isWide ? "substituted".length : OUTLOOK_WIDTH;
  const lines = plan.steps.flatMap((step) =>
    actionsOf(step).flatMap((action) => {
      const { outlook, reason, columns = [], partitions, warnings = [], validation } = resultOf(action, planned);
      const kind = (action === step.action ? action.kind : action.kind === "assertion" ? "  audit" : "  errors").padEnd(
        KIND_WIDTH,
      );
      const why = reason ? `  ${printable(explain(reason))}` : "";
      const head = `${COLOURS[outlook](outlook.padEnd(outlookWidth))} ${kind} ${nameOf(action).padEnd(nameWidth)}`;
      const details = [...(partitions ? [formatPartitions(partitions)] : []), ...columns.map(formatDifference)];
      return [
        `${head}${why}${formatValidation(validation)}`.trimEnd(),
        ...[...details.map(printable), ...diagnosticLines(warnings)].map((line) => (DETAIL_INDENT + line).trimEnd()),
      ];
    }),
  );
  return [
    ...formatEnvironment(plan),
    ...formatNeeds(plan),
    ...lines,
    "",
    ...plan.notices.map(printable),
    ...formatValidationTotal(validationsIn(planned)),
    formatTotals(planned),
  ];
}

function formatDifference({ name, before, after }: ColumnOutlook): string {
  if (before === undefined) return `+ ${name} ${after}`;
  return after === undefined ? `- ${name} ${before}` : `~ ${name} ${before} -> ${after}`;
}

function formatTotals({ results }: PlannedRun): string {
  const count = (wanted: DryRunResult["outlook"]): number =>
    [...results.values()].filter(({ outlook }) => outlook === wanted).length;
  const perhaps = count("maybe") > 0 ? `, and perhaps ${count("maybe")} more,` : "";
  const standIns = count("substituted") > 0 ? ` It would substitute ${count("substituted")}.` : "";
  return `A run would take ${counted(count("run"), "action")}${perhaps} and skip ${count("skip")}.${standIns} Nothing was changed.`;
}

/** What `plan --json` and `run --dry-run --json` print. */
export function planReport(planned: PlannedRun): object {
  const { plan } = planned;
  const diagnostics = problemsIn(planned);
  const validations = validationsIn(planned);
  return {
    ok: diagnostics.length === 0,
    ...environmentReport(plan),
    estimatedBytes: validations.length > 0 ? bytesOf(validations) : undefined,
    notices: plan.notices,
    synthetic: plan.madeUp && { madeUp: plan.madeUp },
    actions: plan.steps.flatMap((step) => actionsOf(step).map((action) => actionReport(action, step, planned))),
    diagnostics,
  };
}

function actionReport(action: Action, step: Step, planned: PlannedRun): object {
  const { outlook, reason, columns, partitions, warnings, validation } = resultOf(action, planned);
  const isAudit = action !== step.action && action.kind === "assertion";
  return {
    name: shortName(action.target),
    type: action.kind,
    outlook,
    reason: reason && explain(reason),
    columnChanges: columns,
    partitions,
    warnings: warnings?.length ? warnings : undefined,
    ...(isAudit && { audited: shortName(step.action.target) }),
    ...(action === step.action && { neededBecause: step.need }),
    ...(action === step.action &&
      action.kind !== "assertion" && {
        audits: step.audits.map(({ target }) => shortName(target)),
      }),
    sql: renderAction(action)?.text,
    ...validationReport(validation),
  };
}
