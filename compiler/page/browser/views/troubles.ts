import { counted } from "../../../base/wording.js";
import type { PageAction } from "../../page-data.js";
import { actionLink } from "../action-parts.js";
import { html, type Child } from "../dom.js";
import { banner, problemBanner } from "../parts.js";
import { actionAt, assertionsOf, failedAuditsOf, project, stateOf } from "../project.js";

const LONGEST_QUOTE = 200;

/** Why the action did not run or failed, why its rows may be old, and what is wrong with its SQL. */
export function troubleBanners(action: PageAction): Child {
  const { outcome, problems, outdated } = action;
  const failures = [
    blockage(action),
    ...failedAuditsOf(action).map((audit) => rejection(action, audit)),
    failure(action),
  ];
  const unseen = problems.filter(({ message }) => message !== outcome?.error?.message);
  return [
    failures,
    outdated && !failures.some(Boolean) && banner("failed", outdated),
    outcome?.isEdited &&
      banner("warned", "Its SQL or its config has changed since it last ran. Run it to see the effect."),
    unseen.map(({ place, message, hint }) => problemBanner({ message: [place && `${place}: `, message], hint })),
  ];
}

function blockage({ outcome }: PageAction): Child {
  const blocker = actionAt(outcome?.blockedBy);
  if (!blocker) return undefined;
  // A table that was skipped blocks its readers when one of its assertions fails.
  const failedAssertion = assertionsOf(blocker).find((assertion) => stateOf(assertion) === "failed");
  const cause = blocker.outcome?.status === "failed" ? blocker : (failedAssertion ?? blocker);
  return banner("failed", "It was blocked by the failure of ", actionLink(cause), ".");
}

const keptRows = ({ rowCount }: PageAction): Child =>
  rowCount !== undefined && "The figures here are of the rows that were last published.";

function rejection(table: PageAction, audit: PageAction): Child {
  const { failingRows, error } = audit.outcome ?? {};
  const isHeldBack = table.outcome?.error?.code === "audit-failed";
  const message = [
    isHeldBack ? "Its new rows were not published, as they failed " : "Its published rows failed ",
    actionLink(audit),
    failingRows ? `, with ${counted(failingRows, "failing row")}.` : ".",
    error?.message && ` ${error.message}`,
  ];
  return problemBanner({ message, hint: error?.hint }, isHeldBack && keptRows(table));
}

function failure(action: PageAction): Child {
  const error = action.outcome?.error;
  if (!error || (error.code === "audit-failed" && failedAuditsOf(action).length > 0)) return undefined;
  const source = project.files[action.file];
  const place = [source?.path, error.line].filter(Boolean).join(":");
  const line = error.line && source?.text.split(/\r\n?|\n/)[error.line - 1]?.trim();
  const withheld = !project.showsValues && " Its message may quote a cell, so it is shown only with --show-values.";
  const message = error.message
    ? `${place}: ${error.message}`
    : [`It last failed with the error ${error.code}, at ${place}.`, withheld];
  const quote = line ? ["That line now reads: ", html("code", {}, line.slice(0, LONGEST_QUOTE))] : undefined;
  return problemBanner({ message, hint: error.hint }, quote, keptRows(action));
}
