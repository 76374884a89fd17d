import { counted, grouped } from "../../base/wording.js";
import type { PageAction } from "../page-data.js";
import { html, type Child } from "./dom.js";
import { stateLabel } from "./parts.js";
import { addTo, stateOf } from "./project.js";
import { actionAddress } from "./routes.js";

/** "12 built", "1 failed" and so on. */
export function stateCounts(actions: readonly PageAction[]): HTMLElement {
  const byState = new Map<string, PageAction[]>();
  for (const action of actions) addTo(byState, stateOf(action), action);
  const counts = [...byState].map(([state, { length }]) => stateLabel(state, `${grouped(length)} ${state}`));
  return html("div", "facts", counts);
}

export const actionLink = (action: PageAction, ...tab: string[]): HTMLElement =>
  html("a", { href: actionAddress(action, ...tab), title: action.id }, action.name);

/** "table · 1,024 rows". */
export function summaryOf({ kind, rowCount, outcome }: PageAction): string {
  if (outcome?.failingRows) return `${kind} · ${counted(outcome.failingRows, "failing row")}`;
  return rowCount === undefined ? kind : `${kind} · ${counted(rowCount, "row")}`;
}

/** What a reader must know before trusting the table's figures. */
export function caveats({ sample, outdated, outcome }: PageAction): Child {
  const chip = (state: string, text: string, title?: string): HTMLElement =>
    html("span", { class: "chip", "data-state": state, title }, text);
  return [
    sample && chip("warned", "synthetic"),
    outdated && chip("failed", "out of date", outdated),
    outcome?.isEdited && chip("warned", "edited since the run"),
  ];
}
