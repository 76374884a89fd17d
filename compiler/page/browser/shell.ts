import { button, html, svg } from "./dom.js";
import { moment } from "./format.js";
import { project } from "./project.js";
import { addressOf } from "./routes.js";

const SECTIONS = { overview: "Overview", graph: "Graph", rules: "Rules", run: "Last run" };

const sectionLinks = Object.entries(SECTIONS).map(([view, title]) => html("a", { href: addressOf(view) }, title));

export function markSection(view: string): void {
  for (const link of sectionLinks) link.ariaCurrent = link.hash === addressOf(view) ? "page" : null;
}

export function topBar(skipToContent: () => void): HTMLElement {
  return html(
    "header",
    "top",
    button({ class: "skip" }, "Skip to content", skipToContent),
    html("strong", "title", project.title),
    html("nav", { class: "tabs", "aria-label": "Sections" }, sectionLinks),
    project.showsValues && html("span", { class: "chip", "data-state": "warned" }, "Holds cell values"),
    themeButton(),
  );
}

/** What a reader must know whichever view is shown. */
export function banners(): HTMLElement {
  const built = project.actions.filter(({ rowCount }) => rowCount !== undefined);
  const subject = built.every(({ sample }) => sample) ? "These tables were" : "Some tables were";
  const sample = html(
    "p",
    { class: "banner", "data-state": "warned" },
    html("strong", {}, "Synthetic sample. "),
    `${subject} built from made-up data, so their figures are not real.`,
  );
  const problems = (project.live?.problems ?? []).map((problem) =>
    html("p", { class: "banner", "data-state": "failed", role: "alert" }, problem),
  );
  return html("div", "banners", problems, built.some(({ sample }) => sample) && sample);
}

export function footer(): HTMLElement {
  return html("footer", {}, `Written by sqlxc on ${moment(project.writtenAt)}, from ${project.warehouse}.`);
}

const STORAGE_KEY = "sqlxc-theme";
const root = document.documentElement;

/** A browser may deny a file its storage. The choice then lasts until the page is closed. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function switchTheme(): void {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = isDark ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage((storage) => storage.setItem(STORAGE_KEY, theme));
}

/** The page follows the system until this is pressed. */
function themeButton(): HTMLElement {
  withStorage((storage) => (root.dataset.theme = storage.getItem(STORAGE_KEY) ?? ""));
  const icon = svg(
    "svg",
    { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true" },
    svg("circle", { cx: 8, cy: 8, r: 6.5, fill: "none", stroke: "currentColor", "stroke-width": 1.4 }),
    svg("path", { d: "M8 1.5a6.5 6.5 0 0 1 0 13z", fill: "currentColor" }),
  );
  const label = "Switch between light and dark";
  return button({ class: "icon", "aria-label": label, title: label }, icon, switchTheme);
}
