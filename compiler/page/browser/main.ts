import { fill, html, type Child } from "./dom.js";
import { findAction, project } from "./project.js";
import { currentRoute } from "./routes.js";
import { banners, footer, markSection, topBar } from "./shell.js";
import { Sidebar } from "./sidebar.js";
import { actionView } from "./views/action.js";
import { graphView } from "./views/graph.js";
import { overview } from "./views/overview.js";
import { rulesView } from "./views/rules.js";
import { runView } from "./views/run.js";

const POLL_MS = 1000;

const main = html("main");
const sidebar = new Sidebar(() => {
  if (main.dataset.view === "graph") draw();
});

function viewOf([view, id, ...rest]: readonly string[]): Child {
  if (view === "action") return actionView(findAction(id), rest);
  if (view === "graph") return graphView(findAction(id), sidebar);
  if (view === "rules") return rulesView();
  return view === "run" ? runView() : overview();
}

function draw(): void {
  const route = currentRoute();
  const [view] = route;
  main.dataset.view = view;
  fill(main, viewOf(route));
  markSection(view);
  sidebar.followRoute();
  document.title = `${main.querySelector("h1")?.textContent} · ${project.title}`;
}

/** The focus goes to the node that a diagram has chosen, or else to the heading. */
function focusContent(): void {
  const target = main.querySelector<HTMLElement>(".node[aria-current]") ?? main.querySelector("h1");
  target?.focus({ preventScroll: true });
}

window.addEventListener("hashchange", () => {
  const wasOnTab = main.querySelector(".tabs:focus-within") !== null;
  const wasInPlace = wasOnTab || main.querySelector(".lineage:focus-within") !== null;
  draw();
  if (wasOnTab) main.querySelector<HTMLElement>(".tabs [aria-current]")?.focus();
  else focusContent();
  if (!wasInPlace) window.scrollTo(0, 0);
});

document.body.append(topBar(focusContent), sidebar.element, html("div", "content", banners(), main, footer()));
draw();
if (project.live) void followServer(project.live.version);

/** Reloads the page once its server has another version. A hidden tab asks for nothing. */
async function followServer(version: string): Promise<void> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    // The server may have been stopped, and may come back.
    const response = await fetch("/version").catch(() => undefined);
    if (response?.ok && (await response.text()) !== version) return location.reload();
  }
}
