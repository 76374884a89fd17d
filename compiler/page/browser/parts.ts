// The parts that the project's page and the workbench share. None of them knows of a project.

import { grouped } from "../../base/wording.js";
import { button, html, type Child } from "./dom.js";

/** Each state has a sign of its own, so that none is told by colour alone. */
const SIGNS: Readonly<Record<string, string>> = {
  built: "✓",
  passed: "✓",
  unchanged: "=",
  substituted: "≈",
  warned: "!",
  failed: "✕",
  blocked: "–",
  "rolled back": "↺",
};

export const stateMark = (state: string): HTMLElement =>
  html("span", { class: "mark", "data-state": state, "data-sign": SIGNS[state], role: "img", "aria-label": state });

export function stateLabel(state: string, text = state): HTMLElement {
  const mark = stateMark(state);
  mark.ariaHidden = "true";
  return html("span", "state", mark, text);
}

export const heading = (title: string, ...below: Child[]): HTMLElement =>
  html("header", "heading", html("h1", { tabindex: -1 }, title), below);

export const card = (title: Child, aside: Child, ...body: Child[]): HTMLElement =>
  html("section", "card", html("header", {}, html("h2", {}, title), aside), body);

export const note = (...text: Child[]): HTMLElement => html("p", "note", text);

export const banner = (state: string, ...text: Child[]): HTMLElement =>
  html("p", { class: "banner", "data-state": state }, text);

export const problemBanner = ({ message, hint }: { message: Child; hint?: string }, ...more: Child[]): HTMLElement =>
  banner(
    "failed",
    message,
    hint && html("span", "hint", hint),
    more.map((line) => line && html("span", "further", line)),
  );

export const meter = (share: number): HTMLElement => html("span", { class: "meter", "--share": share });

export interface GridColumn {
  readonly title: string;
  readonly isNumber?: boolean;
}

/** A table that scrolls sideways within its place. */
export function grid(columns: readonly GridColumn[], rows: readonly (readonly Child[])[]): HTMLElement {
  const classAt = (index: number): string | undefined => (columns[index]?.isNumber ? "number" : undefined);
  const titles = columns.map(({ title }, index) => html("th", { scope: "col", class: classAt(index) }, title));
  const rowOf = (cells: readonly Child[]): HTMLElement =>
    html("tr", {}, ...cells.map((cell, index) => html("td", { class: classAt(index) }, cell)));
  const table = html("table", {}, html("thead", {}, html("tr", {}, titles)), html("tbody", {}, rows.map(rowOf)));
  return html("div", "grid", table);
}

const BATCH = 200;

/** Draws only the first items, with a button for more, so that thousands cost nothing until they are wanted. */
export function longList<Item>(items: readonly Item[], draw: (item: Item, index: number) => Node[]): HTMLElement {
  const list = html("div", "list");
  const addFrom = (start: number): void => {
    const end = start + BATCH;
    list.append(...items.slice(start, end).flatMap((item, index) => draw(item, start + index)));
    if (end >= items.length) return;
    const more = button({ class: "more" }, `Show more (${grouped(items.length - end)} left)`, () => {
      const before = list.querySelectorAll("a").length;
      more.remove();
      addFrom(end);
      list.querySelectorAll("a")[before]?.focus();
    });
    list.append(more);
  };
  addFrom(0);
  return list;
}
