import { counted, formatDuration } from "../../../base/wording.js";
import type { PageAction, PageRun } from "../../page-data.js";
import { actionLink, stateCounts } from "../action-parts.js";
import { html, type Child } from "../dom.js";
import { moment } from "../format.js";
import { heading, longList, note, stateMark } from "../parts.js";
import { actionAt, project } from "../project.js";
import { historyOf } from "./history.js";

const BYTES_PER_GIB = 2 ** 30;
const AXIS_SHARES = [0, 0.5, 1];

export function runView(): Child {
  const { run } = project;
  const past = project.history?.runs ?? [];
  const history = past.length > 0 && historyOf(past);
  if (!run) return [heading("Last run"), note("There is no record of a run. sqlxc run leaves one."), history];
  const actions = run.actions.flatMap((position) => actionAt(position) ?? []);
  const inOrder = actions.toSorted((a, b) => (a.outcome?.startedAt ?? 0) - (b.outcome?.startedAt ?? 0));
  const billed = run.bytesBilled === undefined ? "" : ` · ${(run.bytesBilled / BYTES_PER_GIB).toFixed(2)} GiB billed`;
  const earlier =
    project.actions.filter(({ outcome }) => outcome).length - actions.filter(({ outcome }) => outcome).length;
  const marks = AXIS_SHARES.map((share) => html("span", {}, formatDuration(share * run.milliseconds)));
  return [
    heading(
      "Last run",
      html(
        "div",
        "facts",
        `${moment(run.startedAt)} · ${formatDuration(run.milliseconds)}${billed}`,
        stateCounts(actions),
      ),
    ),
    html(
      "section",
      "card timeline",
      html("div", { class: "step", "aria-hidden": "true" }, html("span"), html("div", "axis", marks)),
      longList(inOrder, (action) => stepOf(action, run)),
    ),
    earlier > 0 && note(`This run left out ${counted(earlier, "action")}, whose statuses are from earlier runs.`),
    history,
  ];
}

function stepOf(action: PageAction, run: PageRun): HTMLElement[] {
  if (!action.outcome) return [];
  const { status, startedAt, milliseconds } = action.outcome;
  const length = Math.max(1, run.milliseconds);
  const span = { "--from": (startedAt - run.startedAt) / length, "--share": milliseconds / length };
  const step = html(
    "div",
    "step",
    html("span", "entry", stateMark(status), actionLink(action)),
    html("span", { class: "meter", "data-state": status, ...span }),
    html("span", "number soft", status === "blocked" ? status : formatDuration(milliseconds)),
  );
  return [step];
}
