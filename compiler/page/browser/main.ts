import { fill, html, type Child } from "./dom.js";
import { findAction, project } from "./project.js";
import { currentRoute } from "./routes.js";
import { banners, footer, markSection, markStopped, topBar } from "./shell.js";
import { Sidebar } from "./sidebar.js";
import { actionView } from "./views/action.js";
import { graphView } from "./views/graph.js";
import { overview } from "./views/overview.js";
import { rulesView } from "./views/rules.js";
import { runView } from "./views/run.js";

const POLL_MS = 1000;
const REMEMBER_MS = 120;

const main = html("main");
const sidebar = new Sidebar(() => {
  if (main.dataset.view === "graph") draw();
  rememberSoon();
});

/** What each entry of the history keeps, for Back and for a reload. */
interface Place {
  readonly query: string;
  readonly scroll: number;
}

const placeLeft = (): Place | null => history.state as Place | null;

let drawnHash = location.hash;

function remember(): void {
  // The address changes a moment before its view is drawn.
  if (location.hash === drawnHash) history.replaceState({ query: sidebar.query, scroll: scrollY } satisfies Place, "");
}

let rememberTimer: number | undefined;

/** Browsers limit how often the history may be written. */
function rememberSoon(): void {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(remember, REMEMBER_MS);
}

function viewOf([view, id, ...rest]: readonly string[]): Child {
  if (view === "action") return actionView(findAction(id), rest);
  if (view === "graph") return graphView(findAction(id), sidebar);
  if (view === "rules") return rulesView();
  return view === "run" ? runView() : overview();
}

function draw(): void {
  const route = currentRoute();
  const [view] = route;
  [main.dataset.view, drawnHash] = [view, location.hash];
  fill(main, viewOf(route));
  markSection(view);
  sidebar.followRoute();
  document.title = `${main.querySelector("h1")?.textContent} · ${project.title}`;
}

const soughtColumn = (): HTMLElement | null => main.querySelector(".described [aria-current]");

/** The focus goes to the node or the column that is chosen, or else to the heading. */
function focusContent(): void {
  const target = main.querySelector<HTMLElement>(".node[aria-current]") ?? soughtColumn() ?? main.querySelector("h1");
  target?.focus({ preventScroll: true });
}

window.addEventListener("hashchange", () => {
  const wasOnTab = main.querySelector(".tabs:focus-within") !== null;
  const wasInPlace = wasOnTab || main.querySelector(".lineage:focus-within") !== null;
  draw();
  if (wasOnTab) main.querySelector<HTMLElement>(".tabs [aria-current]")?.focus();
  else focusContent();
  if (placeLeft() || !wasInPlace) scrollToPlace();
  remember();
});

function scrollToPlace(): void {
  const place = placeLeft();
  window.scrollTo(0, place?.scroll ?? 0);
  if (!place) soughtColumn()?.scrollIntoView({ block: "center" });
}

history.scrollRestoration = "manual";
window.addEventListener("scroll", rememberSoon);
// A click may leave this entry before the timer fires.
window.addEventListener("click", remember, { capture: true });

document.body.append(topBar(focusContent), sidebar.element, html("div", "content", banners(), main, footer()));
sidebar.setQuery(placeLeft()?.query ?? "");
draw();
scrollToPlace();
if (project.live) void followServer(project.live.version);

/** Reloads the page once its server has another version. A hidden tab asks for nothing. */
async function followServer(version: string): Promise<void> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    // The server may have been stopped, and may come back.
    const response = await fetch("/version").catch(() => undefined);
    markStopped(response === undefined);
    if (response?.ok && (await response.text()) !== version) return location.reload();
  }
}
