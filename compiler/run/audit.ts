import { shortName } from "../base/table-name.js";
import type { Draft } from "../warehouse/warehouse.js";
import { checkDraft } from "./assertion.js";
import type { Build } from "./build.js";
import { enforceContract } from "./contract.js";
import { isFailure, type Outcome } from "./result.js";

/** Throws if the draft breaks the contract of its fields, on which the audits may rely. */
export async function passesAudits(draft: Draft, build: Build): Promise<boolean> {
  const { step, audits } = build;
  audits.length = 0;
  await enforceContract(step.action, draft);
  for (const audit of step.audits) audits.push({ ...(await checkDraft(audit, draft, build)), audited: step.action });
  return !audits.some(isFailure);
}

export function notPublished({ step, audits, stored }: Build): Outcome {
  const names = audits.filter(isFailure).map(({ action }) => action.target.name);
  const consequence = stored ? ` The old ${stored.kind} stays.` : "";
  const message = `${shortName(step.action.target)} was not published, as it failed ${names.join(" and ")}.${consequence}`;
  return { status: "failed", diagnostics: [{ code: "audit-failed", severity: "error", message }] };
}
