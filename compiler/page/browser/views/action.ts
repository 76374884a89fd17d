import { counted, formatDuration, grouped } from "../../../base/wording.js";
import type { PageAction } from "../../page-data.js";
import { actionLink, caveats, summaryOf } from "../action-parts.js";
import { chartCards } from "../charts/chart.js";
import { codeBlock } from "../code.js";
import { html, type Child } from "../dom.js";
import { moment } from "../format.js";
import { card, grid, heading, note, stateLabel } from "../parts.js";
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
import { historyOf, pastOf } from "./history.js";
import { lineageTab } from "./lineage.js";
import { rulesOf, rulesTab } from "./rules.js";
import { sqlTab } from "./sql.js";
import { troubleBanners } from "./troubles.js";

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
  const past = pastOf(action);
  return [
    { key: "columns", title: "Columns", count: action.columns.length, draw: columnsTab },
    { key: "lineage", title: "Lineage", draw: lineageTab },
    sql,
    { key: "assertions", title: "Assertions", count: assertionsOf(action).length, draw: assertionsTab },
    { key: "rules", title: "Rules", count: rulesOf(action).length, draw: rulesTab },
    ...(charts.length > 0 ? [{ key: "charts", title: "Charts", draw: () => chartCards(charts) }] : []),
    ...(past.length > 0 ? [{ key: "history", title: "History", count: past.length, draw: () => historyOf(past) }] : []),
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
  const { outcome, tags } = action;
  return html(
    "div",
    "facts",
    stateLabel(stateOf(action)),
    html("span", {}, summaryOf(action)),
    outcome && html("span", {}, `${moment(outcome.startedAt)}, in ${formatDuration(outcome.milliseconds)}`),
    tags.map((tag) => html("span", "chip", tag)),
    caveats(action),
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
  const text = `${counted(rowsIn, "row")} in, ${grouped(setAside)} set aside, ${counted(duplicates, "duplicate")}`;
  return [html("dt", {}, "Last build"), html("dd", {}, text)];
}

export function assertionsTab(table: PageAction): Child {
  const assertions = assertionsOf(table).toSorted((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)));
  if (assertions.length === 0) return note("No assertion reads this table.");
  return assertions.map((assertion) =>
    card(
      actionLink(assertion),
      stateLabel(stateOf(assertion)),
      assertion.description && html("p", "description", assertion.description),
      troubleBanners(assertion),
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
