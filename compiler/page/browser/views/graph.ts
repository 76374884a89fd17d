import { counted, grouped } from "../../../base/wording.js";
import type { PageAction } from "../../page-data.js";
import { summaryOf } from "../action-parts.js";
import { diagram, type NodeLook } from "../diagram/diagram.js";
import { MOST_NODES, reach } from "../diagram/layout.js";
import { html, type Child } from "../dom.js";
import { heading, note, stateLabel } from "../parts.js";
import {
  addTo,
  assertionsOf,
  dependenciesOf,
  dependentsOf,
  isAssertion,
  needsAttention,
  project,
  stateOf,
} from "../project.js";
import { actionAddress, addressOf, graphAddress } from "../routes.js";
import type { Sidebar } from "../sidebar.js";

/** A dataset takes the first of these that one of its actions has. */
const STATES_BY_WEIGHT = ["failed", "blocked", "warned", "substituted", "not run", "built", "passed", "unchanged"];

let showsAssertions = false;

export function graphView(chosen: PageAction | undefined, sidebar: Sidebar): Child {
  const { matches } = sidebar;
  // An assertion that others wait for is a link in their chain.
  const isShown = (action: PageAction): boolean =>
    !isAssertion(action) ||
    showsAssertions ||
    action === chosen ||
    needsAttention(action) ||
    dependentsOf(action).length > 0;
  const shown = project.actions.filter(isShown);
  const toolbar = (text: string): HTMLElement => heading("Graph", html("div", "facts", text, assertionSwitch()));
  if (shown.length === 0) return [toolbar(""), note("The project has no tables yet.")];
  if (shown.length > MOST_NODES && !chosen) {
    return [
      toolbar(`${grouped(shown.length)} actions, by dataset. Choose one to see its neighbours.`),
      datasets(shown, sidebar),
    ];
  }
  const isPart = chosen && shown.length > MOST_NODES;
  const near = isPart ? reach(chosen, { before: dependenciesOf, after: dependentsOf }).filter(isShown) : shown;
  const lookOf = (action: PageAction): NodeLook => ({
    title: action.name,
    subtitle: action.outcome?.isEdited ? `${action.kind} · edited since the run` : summaryOf(action),
    state: stateOf(action),
    href: action === chosen ? actionAddress(action) : graphAddress(action),
    faded: matches && !matches.has(action) && action !== chosen,
  });
  const items = near.slice(0, MOST_NODES);
  const extent = isPart
    ? `The nearest ${items.length} of ${grouped(near.length)} connected actions.`
    : `${counted(items.length, "action")}.`;
  return [
    toolbar(`${extent} Arrow keys move, Enter chooses and then opens.`),
    diagram({ label: "The project's graph", items, chosen, before: dependenciesOf, lookOf }),
    chosen && chosenPanel(chosen),
  ];
}

function assertionSwitch(): HTMLElement {
  const box = html("input", { type: "checkbox", id: "shows-assertions", checked: showsAssertions && "" });
  box.addEventListener("change", () => {
    showsAssertions = box.checked;
    window.dispatchEvent(new HashChangeEvent("hashchange"));
    document.getElementById(box.id)?.focus();
  });
  return html("label", "state", box, "All assertions");
}

function chosenPanel(action: PageAction): HTMLElement {
  const assertions = assertionsOf(action);
  return html(
    "section",
    { class: "card chosen", "aria-label": "The chosen action" },
    html(
      "div",
      "facts",
      html("a", { href: actionAddress(action), class: "strong" }, action.id),
      stateLabel(stateOf(action)),
      html("span", {}, summaryOf(action)),
      assertions.length > 0 &&
        html("a", { href: actionAddress(action, "assertions") }, counted(assertions.length, "assertion")),
      html("a", { href: addressOf("graph"), class: "end" }, "Whole graph"),
    ),
    action.description && html("p", "description", action.description),
  );
}

function datasets(actions: readonly PageAction[], sidebar: Sidebar): Child {
  const members = new Map<string, PageAction[]>();
  for (const action of actions) addTo(members, action.dataset, action);
  const within = (dataset: string): PageAction[] => members.get(dataset) ?? [];
  const before = (dataset: string): string[] => [
    ...new Set(
      within(dataset)
        .flatMap(dependenciesOf)
        .map((parent) => parent.dataset),
    ),
  ];
  const lookOf = (dataset: string): NodeLook => {
    const states = new Set(within(dataset).map(stateOf));
    return {
      title: dataset,
      subtitle: counted(within(dataset).length, "action"),
      state: STATES_BY_WEIGHT.find((state) => states.has(state)) ?? "declared",
      onClick: () => sidebar.searchFor(`${dataset}.`),
      faded: sidebar.matches && !within(dataset).some((action) => sidebar.matches?.has(action)),
    };
  };
  const items = [...members.keys()].slice(0, MOST_NODES);
  return [
    diagram({ label: "The project's datasets", items, before, lookOf }),
    members.size > items.length &&
      note(`The first ${items.length} of ${grouped(members.size)} datasets. Search finds the rest.`),
  ];
}
