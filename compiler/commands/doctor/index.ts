// `sqlxc doctor` tries sqlxc on the user's own warehouse. The engine lends a space that it removes afterwards, and brings
// the checks that only it can make (warehouse/checkup.ts). The trials, which publish in each way, are the same on all.
//
// A refusal is a finding, and never ends the checkup. Every text in the report passes through the engine's `redact`.

import pLimit from "p-limit";
import { UserError } from "../../base/diagnostic.js";
import { SQLXC_VERSION } from "../../base/package.js";
import { nearestName } from "../../base/wording.js";
import type { Check, Checkup, CheckupSpace, Finding } from "../../warehouse/checkup.js";
import { asOutcome, runTrials, type TrialContext } from "./run-trials.js";
import { trials } from "./trials.js";

const CHECKS_AT_ONCE = 6;
export const SECTIONS: readonly Check["section"][] = ["access", "publishing", "questions"];

export type CheckResult = Check & Finding;

/** What `--json` prints. */
export interface DoctorReport {
  /** No check failed, and none was cut short. */
  readonly ok: boolean;
  readonly version: string;
  readonly checks: readonly CheckResult[];
  readonly bytesBilled: number;
  readonly notices: readonly string[];
}

export interface DoctorOptions {
  readonly signal?: AbortSignal;
  readonly onResult?: (result: CheckResult) => void;
}

/** The checks in the order of the report. Whatever `only` names, the first of the engine's is among them. */
export function chooseChecks(checkup: Checkup, only?: readonly string[]): Check[] {
  const published = trials().map(({ id, title }): Check => ({ id, section: "publishing", title }));
  const all = SECTIONS.flatMap((section) => [...published, ...checkup.checks].filter((one) => one.section === section));
  const ids = all.map(({ id }) => id);
  for (const name of only ?? []) {
    if ([...ids, ...SECTIONS].includes(name)) continue;
    const nearest = nearestName(name, [...ids, ...SECTIONS]);
    const hint = nearest ? `Did you mean ${nearest}?` : "To list the checks, add --dry-run and leave out --only.";
    throw new UserError({ code: "unknown-check", message: `There is no check called "${name}".`, hint });
  }
  return all.filter(
    (check) => !only || check === checkup.checks[0] || only.includes(check.id) || only.includes(check.section),
  );
}

export async function examine(
  checkup: Checkup,
  checks: readonly Check[],
  options: DoctorOptions = {},
): Promise<DoctorReport> {
  const { signal } = options;
  const results = new Map<string, CheckResult>();
  const notices = new Set<string>();
  let bytesBilled = 0;

  function conclude({ id }: Pick<Check, "id">, outcome: Finding | UserError): void {
    const check = checks.find((one) => one.id === id);
    // What ends after Ctrl-C may have failed because of it.
    if (!check || signal?.aborted) return;
    const finding = outcome instanceof UserError ? findingOf(outcome, check, checkup) : outcome;
    const result = { ...check, ...finding, detail: finding.detail && checkup.redact(finding.detail) };
    results.set(id, result);
    options.onResult?.(result);
  }

  const onSettled: TrialContext["onSettled"] = (settlement) => {
    bytesBilled += settlement.bytesBilled ?? 0;
    for (const notice of settlement.notices) notices.add(notice);
  };

  async function makeChecks(space: CheckupSpace): Promise<void> {
    const limit = pLimit(CHECKS_AT_ONCE);
    const probe = async (check: Check): Promise<void> =>
      conclude(check, await space.examine(check.id).catch(asOutcome));
    const [first, ...others] = checks.filter((check) => checkup.checks.includes(check));
    if (first) await probe(first);
    if (signal?.aborted || (first && results.get(first.id)?.status !== "ok")) return;
    const chosen = trials().filter((trial) => checks.some(({ id }) => id === trial.id));
    // Nothing may still be writing when the space is removed, so even a bug waits for the rest.
    const ends = await Promise.allSettled([
      runTrials(chosen, { ...space, signal, conclude, onSettled }),
      ...others.map((check) => limit(() => probe(check))),
    ]);
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  const refusal = await checkup
    .withSpace(async (space) => {
      const interrupt = (): void => space.warehouse.interrupt();
      signal?.addEventListener("abort", interrupt);
      await makeChecks(space).finally(() => signal?.removeEventListener("abort", interrupt));
      onSettled(await space.warehouse.settle());
      bytesBilled += space.takeBytesBilled();
    }, notices)
    .catch(asOutcome);
  if (refusal && checks[0]) conclude(checks[0], refusal);

  const all = checks.map((check): CheckResult => results.get(check.id) ?? { ...check, status: "not tried" });
  return {
    ok: !signal?.aborted && all.every(({ status }) => status !== "failed"),
    version: SQLXC_VERSION,
    checks: all,
    bytesBilled,
    notices: [...notices].map(checkup.redact),
  };
}

function findingOf({ diagnostics }: UserError, { section }: Check, checkup: Checkup): Finding {
  if (diagnostics.some(checkup.needsBilling)) return { status: "needs billing" };
  const { message, hint } = diagnostics[0] ?? {};
  return { status: section === "questions" ? "unknown" : "failed", detail: [message, hint].filter(Boolean).join(" ") };
}
