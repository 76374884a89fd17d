// Publishing makes a draft's rows the table's, in one step, together with their provenance. So the record that lets a
// later run skip a table never describes rows that the table does not have.
import { isDeepStrictEqual } from "node:util";
import { isSameName } from "../base/table-name.js";
import type { TableKey } from "../model/action.js";
import { hasContract } from "../model/contract.js";
import { removesRows } from "../model/quarantine.js";
import type { Provenance } from "../warehouse/provenance.js";
import { usingDraft, type Draft, type StoredTable } from "../warehouse/warehouse.js";
import { checkPublished, countRules, rememberPass, waitsForRules } from "./audits.js";
import type { Build } from "./context.js";
import { historyOf } from "./kept-rows.js";
import type { Quarantine } from "./quarantine/index.js";
import { restates } from "./restate.js";
import { isFailure, type Outcome } from "./result.js";
import { fingerprintsOf, type BuildRecord } from "./skipping/fingerprint.js";

/** Lends `work` a draft of the table. */
export function withDraft<T>(build: Build, work: (draft: Draft) => Promise<T>): Promise<T> {
  const { step, lowered, warehouse, runId } = build;
  const { action } = step;
  const audited =
    lowered.audits.length > 0 || restates(build) || hasContract(action) || waitsForRules(action, warehouse);
  return usingDraft(warehouse.draft(action.target, { action, audited, runId }), work);
}

/** Tells the draft what its rows will have been built from. Descriptions come last, so they count as still to do. */
export function recordIntent(draft: Draft, record: BuildRecord, build: Build): void {
  const { description, columns, keys } = build.step.action;
  const isDescribed = Boolean(description || keys) || columns.length > 0;
  draft.recordIntent(provenanceOf(build, isDescribed ? { ...record, notes: "" } : record));
}

/** Publishes the draft's new rows, with the record of what they were built from. */
export async function publishRows(
  draft: Draft,
  record: BuildRecord | undefined,
  build: Build & { readonly quarantine?: Quarantine },
): Promise<StoredTable> {
  const { action } = build.step;
  const onKeptRows = action.rules?.filter((rule) => !removesRows(rule));
  const counted = await countRules({ ...action, rules: onKeptRows }, draft, build.plan.graph);
  const { tally, rules: ofRemovedRows } = (await build.quarantine?.publishErrors()) ?? {};
  const rules = ofRemovedRows ? [...ofRemovedRows, ...(counted ?? [])] : counted;
  const restated = restates(build) ? { ...build.plan.range, sql: fingerprintsOf(action).sql } : undefined;
  return publish(draft, { ...provenanceOf(build, record), rules, tally, restated }, build);
}

async function publish(draft: Draft, provenance: Provenance, build: Build): Promise<StoredTable> {
  const { target, description, columns } = build.step.action;
  const published = await draft.publish({ provenance, description, columns, keys: provedKeys(build) });
  build.state.update(target, published);
  if (published.changes) build.changes.push(published.changes);
  for (const { action, status } of build.audits) {
    if (action.kind === "assertion" && status === "passed") await rememberPass(action, build);
  }
  return published;
}

/** BigQuery gives wrong answers from a key that does not hold, so only those whose audits have just passed are declared. */
function provedKeys({ step, stored, audits }: Build): TableKey[] | undefined {
  const { keys = stored?.provenance?.hasKeys ? [] : undefined } = step.action;
  const passed = audits.filter(({ status }) => status === "passed" || status === "unchanged");
  return keys?.filter(({ audit }) => passed.some(({ action }) => isSameName(action.target, audit)));
}

function provenanceOf({ step: { action }, stored, plan }: Build, record: BuildRecord | undefined): Provenance {
  return {
    ...plan.dataFiles.behind(action),
    ...historyOf(action, stored, plan),
    renamedFrom: action.renamedFrom,
    hasKeys: action.keys && true,
    isRolledBack: undefined,
    build: record,
  };
}

/** Leaves the table's rows as they are, and brings the rest up to date: its record, its descriptions, its audits. */
export async function keepRows(build: Build, before: BuildRecord, after: BuildRecord): Promise<Outcome> {
  const { step, stored, warehouse, audits } = build;
  for (const audit of build.lowered.audits) audits.push(await checkPublished(audit, build));
  const hasNewNotes = before.notes !== after.notes;
  // A key that has failed its audit is still to be declared once the rows are mended.
  const awaitsKeys = hasNewNotes && step.action.keys && audits.some(isFailure);
  const provenance = { ...stored?.provenance, ...provenanceOf(build, awaitsKeys ? { ...after, notes: "" } : after) };
  // New descriptions are no publishing to undo, so the one before them still can be.
  if (hasNewNotes) await withDraft({ ...build, runId: undefined }, (draft) => publish(draft, provenance, build));
  else if (!isSameJson(provenance, stored?.provenance)) await warehouse.remember(step.action.target, provenance);
  const outcome: Outcome = hasNewNotes ? { status: "built", reason: { code: "notes" } } : { status: "unchanged" };
  return { ...outcome, rowCount: stored?.rowCount, tally: provenance.tally };
}

function isSameJson(a: object, b: object = {}): boolean {
  const [one, other] = [JSON.stringify(a), JSON.stringify(b)];
  return one === other || isDeepStrictEqual(JSON.parse(one), JSON.parse(other));
}
