import { button, fill, html } from "./dom.js";
import { moment } from "./format.js";
import { banner } from "./parts.js";
import { project } from "./project.js";
import { addressOf } from "./routes.js";
import { themeButton } from "./theme.js";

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

const stopped = html("div", { role: "alert" });

export function markStopped(isStopped: boolean): void {
  if (isStopped === stopped.hasChildNodes()) return;
  const text = `This page shows the project as of ${moment(project.writtenAt)}, and follows it no longer.`;
  fill(stopped, isStopped && banner("failed", html("strong", {}, "The server has stopped. "), text));
}

/** What a reader must know whichever view is shown. */
export function banners(): HTMLElement {
  // A view has no count of rows, but may be of made-up ones all the same.
  const built = project.actions.filter(({ rowCount, sample }) => rowCount !== undefined || sample);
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
  return html("div", "banners", stopped, problems, built.some(({ sample }) => sample) && sample);
}

export function footer(): HTMLElement {
  return html("footer", {}, `Written by sqlxc on ${moment(project.writtenAt)}, from ${project.warehouse}.`);
}
