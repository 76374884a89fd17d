import { isDeepStrictEqual } from "node:util";
import { removesRows } from "../model/quarantine.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { Draft, StoredTable } from "../warehouse/warehouse.js";
import { checkPublished, countRules, rememberPass } from "./audits.js";
import { withDraft, type Build } from "./context.js";
import { historyOf } from "./history.js";
import type { Outcome } from "./result.js";
import type { BuildRecord } from "./skipping/record.js";

/** Tells the draft what its rows will have been built from. Descriptions come last, so they count as still to do. */
export function foresee(draft: Draft, record: BuildRecord, build: Build): void {
  const { description, columns } = build.step.action;
  const isDescribed = Boolean(description) || columns.length > 0;
  draft.recordIntent(provenanceOf(build, isDescribed ? { ...record, notes: "" } : record));
}

/** Publishes the draft's new rows, with the record of what they were built from. */
export async function publishRows(draft: Draft, record: BuildRecord | undefined, build: Build): Promise<StoredTable> {
  const { action } = build.step;
  const onKeptRows = action.rules?.filter((rule) => !removesRows(rule));
  const counted = await countRules({ ...action, rules: onKeptRows }, draft, build.plan.graph);
  const { tally, rules: screened } = (await build.intake?.publishErrors()) ?? {};
  const rules = screened ? [...screened, ...(counted ?? [])] : counted;
  return publish(draft, { ...provenanceOf(build, record), rules, tally }, build);
}

async function publish(draft: Draft, provenance: Provenance, build: Build): Promise<StoredTable> {
  const { target, description, columns } = build.step.action;
  const published = await draft.publish({ provenance, description, columns });
  build.state.update(target, published);
  for (const { action, status } of build.audits) {
    if (action.kind === "assertion" && status === "passed") await rememberPass(action, build);
  }
  return published;
}

function provenanceOf({ step: { action }, stored, plan }: Build, record: BuildRecord | undefined): Provenance {
  return { ...plan.dataFiles.behind(action), ...historyOf(action, stored, plan), build: record };
}

/** Leaves the table's rows as they are, and brings the rest up to date: its record, its descriptions, its audits. */
export async function keepRows(build: Build, before: BuildRecord, after: BuildRecord): Promise<Outcome> {
  const { step, stored, warehouse, audits } = build;
  const provenance = { ...stored?.provenance, ...provenanceOf(build, after) };
  const hasNewNotes = before.notes !== after.notes;
  if (hasNewNotes) await withDraft(build, (draft) => publish(draft, provenance, build));
  else if (!isSameJson(provenance, stored?.provenance)) await warehouse.remember(step.action.target, provenance);
  for (const audit of step.audits) audits.push(await checkPublished(audit, build));
  const outcome: Outcome = hasNewNotes ? { status: "built", reason: { code: "notes" } } : { status: "unchanged" };
  return { ...outcome, rowCount: stored?.rowCount, tally: provenance.tally };
}

function isSameJson(a: object, b: object = {}): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}
