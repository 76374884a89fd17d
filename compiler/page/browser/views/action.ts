import type { PageAction } from "../../page-data.js";
import { chartCards } from "../charts/chart.js";
import { html, type Child } from "../dom.js";
import { counted, duration, moment, whole } from "../format.js";
import { actionLink, card, grid, heading, note, stateLabel, summaryOf } from "../parts.js";
import {
  actionAt,
  assertionsOf,
  dependenciesOf,
  dependentsOf,
  isAssertion,
  needsAttention,
  project,
  stateOf,
} from "../project.js";
import { actionAddress, graphAddress } from "../routes.js";
import { columnsTab } from "./columns.js";
import { lineageTab } from "./lineage.js";
import { rulesOf, rulesTab } from "./rules.js";
import { codeBlock, sqlTab } from "./sql.js";

const NEIGHBOURS_SHOWN = 12;

interface Tab {
  readonly key: string;
  readonly title: string;
  readonly count?: number;
  readonly draw: (action: PageAction, detail?: string) => Child;
}

function tabsOf(action: PageAction): Tab[] {
  const sql = { key: "sql", title: "SQL", draw: sqlTab };
  if (!action.makesTable) return [sql];
  const charts = project.charts.filter((chart) => actionAt(chart.action) === action);
  return [
    { key: "columns", title: "Columns", count: action.columns.length, draw: columnsTab },
    { key: "lineage", title: "Lineage", draw: lineageTab },
    sql,
    { key: "assertions", title: "Assertions", count: assertionsOf(action).length, draw: assertionsTab },
    { key: "rules", title: "Rules", count: rulesOf(action).length, draw: rulesTab },
    ...(charts.length > 0 ? [{ key: "charts", title: "Charts", draw: () => chartCards(charts) }] : []),
  ];
}

export function actionView(action: PageAction | undefined, [key, detail]: readonly string[]): Child {
  if (!action) return [heading("Not found"), note("The project has no action of that name. Try the search.")];
  const tabs = tabsOf(action);
  const current = tabs.find((tab) => tab.key === key) ?? tabs[0];
  const links = tabs.map((tab) =>
    html(
      "a",
      { href: actionAddress(action, tab.key), "aria-current": tab === current && "page" },
      tab.title,
      Boolean(tab.count) && html("span", "count", String(tab.count)),
    ),
  );
  return [
    html("p", "above", action.id.slice(0, -action.name.length - 1)),
    heading(action.name, factsOf(action), action.description && html("p", "description", action.description)),
    troubleBanners(action),
    neighbours(action),
    isAssertion(action) && failingRows(action),
    tabs.length > 1 && html("nav", { class: "tabs", "aria-label": "Parts of this table" }, links),
    current?.draw(action, detail),
  ];
}

function factsOf(action: PageAction): HTMLElement {
  const { outcome, tags, sample } = action;
  return html(
    "div",
    "facts",
    stateLabel(stateOf(action)),
    html("span", {}, summaryOf(action)),
    outcome && html("span", {}, `${moment(outcome.startedAt)}, in ${duration(outcome.milliseconds)}`),
    tags.map((tag) => html("span", "chip", tag)),
    sample && html("span", { class: "chip", "data-state": "warned" }, "synthetic"),
    html("a", { href: graphAddress(action), class: "end" }, "Show in the graph"),
  );
}

function neighbours(action: PageAction): HTMLElement {
  const row = (title: string, actions: readonly PageAction[]): Child => {
    const rest = actions.length - NEIGHBOURS_SHOWN;
    const links = actions.slice(0, NEIGHBOURS_SHOWN).map((one) => actionLink(one));
    const more = rest > 0 && html("a", { href: graphAddress(action) }, `and ${rest} more`);
    return actions.length > 0 && [html("dt", {}, title), html("dd", {}, links, more)];
  };
  const readers = dependentsOf(action).filter((dependent) => !isAssertion(dependent));
  return html("dl", "pairs", row("Depends on", dependenciesOf(action)), row("Used by", readers), tallyRow(action));
}

function tallyRow({ tally }: PageAction): Child {
  if (!tally) return undefined;
  const { rowsIn, setAside, duplicates } = tally;
  const text = `${counted(rowsIn, "row")} in, ${whole(setAside)} set aside, ${counted(duplicates, "duplicate")}`;
  return [html("dt", {}, "Last build"), html("dd", {}, text)];
}

const LONGEST_QUOTE = 200;

/** Why the action did not run or failed, and what is wrong with its SQL. */
function troubleBanners(action: PageAction): Child {
  const troubles = [blockage(action), failure(action), ...action.problems].filter(Boolean);
  return troubles.map((text) => html("p", { class: "banner", "data-state": "failed" }, text));
}

function blockage({ outcome }: PageAction): Child {
  const blocker = actionAt(outcome?.blockedBy);
  if (!blocker) return undefined;
  // A table that was skipped blocks its readers when one of its assertions fails.
  const failedAssertion = assertionsOf(blocker).find((assertion) => stateOf(assertion) === "failed");
  const cause = stateOf(blocker) === "failed" ? blocker : (failedAssertion ?? blocker);
  return ["It was blocked by the failure of ", actionLink(cause), "."];
}

/** The record of a run has no message, as that may quote a cell. The line of the file is in the page anyway. */
function failure({ outcome, file, rowCount }: PageAction): Child {
  const error = outcome?.error;
  if (!error) return undefined;
  const source = project.files[file];
  const place = [source?.path, error.line].filter(Boolean).join(":");
  const line = error.line && source?.text.split(/\r\n?|\n/)[error.line - 1]?.trim();
  return [
    `It last failed with the error ${error.code}, at ${place}. The run's output has the message.`,
    rowCount !== undefined && " The figures here are of the rows that were last published.",
    line ? [html("br", {}), "That line now reads: ", html("code", {}, line.slice(0, LONGEST_QUOTE))] : undefined,
  ];
}

function assertionsTab(table: PageAction): Child {
  const assertions = assertionsOf(table).toSorted((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)));
  if (assertions.length === 0) return note("No assertion reads this table.");
  return assertions.map((assertion) =>
    card(
      actionLink(assertion),
      stateLabel(stateOf(assertion)),
      assertion.description && html("p", "description", assertion.description),
      failingRows(assertion),
      assertion.sql && html("details", {}, html("summary", {}, "SQL"), codeBlock(assertion.sql)),
    ),
  );
}

export function failingRows({ outcome, failingRows: reading }: PageAction): Child {
  const count = outcome?.failingRows;
  if (!count) return undefined;
  const found = `It found ${counted(count, "failing row")}${outcome.status === "passed" ? ", which it tolerates" : ""}. `;
  if (!reading) return note(found, "Failing rows are left out of this page; --show-values adds them.");
  if ("absence" in reading) return note(found, reading.absence);
  const { columns, rows } = reading.found;
  const titles = columns.map((title) => ({ title }));
  const cells = rows.map((row) => row.map((cell) => html("code", { class: cell === null && "soft" }, cell ?? "NULL")));
  return [note(found, rows.length < count && `These are ${rows.length} of them.`), grid(titles, cells)];
}
