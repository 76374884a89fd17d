import { counted, grouped } from "../../../base/wording.js";
import type { Column, ColumnSummary, Part, Problem } from "../../explore/api.js";
import { button, fill, html, type Child } from "../dom.js";
import { percent } from "../format.js";

/** The lines of a column's head that the arrow keys move between. The rows of cells come after them. */
export const LEVELS = { name: 0, quality: 1, bars: 2, cells: 3 };

const MARK_WORDS = { added: "new", dropped: "dropped", replaced: "old" };

export type Summarised = ColumnSummary | { readonly problem: Problem };

export function nameButton({ name, type, mark }: Column, onClick: () => void): HTMLElement {
  const attributes = {
    class: "column-name",
    "data-level": LEVELS.name,
    tabindex: -1,
    "aria-label": name,
    title: `${name} · ${type}`,
  };
  const words = [
    html("span", "name", name),
    html("span", "kind", html("code", "name", type), mark && html("span", "chip", MARK_WORDS[mark])),
  ];
  return button(attributes, words, onClick);
}

export const rowsOf = ({ count }: Pick<Part, "count">, all: number): string =>
  `${counted(count, "row")} (${percent(count, all)})`;

/** The bar of valid, mismatched and missing values, and below it the histogram. */
export function summaryParts(summary: Summarised, choose: (part: Part, adds: boolean) => void): Child {
  if ("problem" in summary)
    return html("p", { class: "caption", title: summary.problem.message }, summary.problem.message);
  const { rows, valid, mismatched, missing, bars, range, distinct } = summary;
  const resting = (): Child =>
    range && distinct > 1 ? range.map((end) => html("span", "name", end)) : counted(distinct, "distinct value");
  const caption = html("p", "caption", resting());
  const partButton = (part: Part, level: number, attributes: Record<string, string | number>): HTMLElement => {
    const label = `${part.label}: ${rowsOf(part, rows)}`;
    const made = html("button", {
      type: "button",
      tabindex: -1,
      "data-level": level,
      "aria-label": label,
      title: label,
      ...attributes,
    });
    made.dataset.condition = part.condition;
    made.addEventListener("click", (event) => choose(part, event.shiftKey || event.ctrlKey || event.metaKey));
    for (const type of ["pointerenter", "focus"]) {
      made.addEventListener(type, () =>
        fill(caption, html("span", "name", part.label), html("b", {}, grouped(part.count))),
      );
    }
    for (const type of ["pointerleave", "blur"]) made.addEventListener(type, () => fill(caption, resting()));
    return made;
  };
  const qualities = [valid, mismatched, missing].filter(({ count }) => count > 0);
  const highest = Math.max(1, ...bars.map(({ count }) => count));
  const shares = qualities.map(({ label, count }) =>
    html("span", { "data-quality": label, title: label }, percent(count, rows), qualities.length === 1 && ` ${label}`),
  );
  return [
    html(
      "div",
      "quality",
      qualities.map((part) =>
        partButton(part, LEVELS.quality, { "data-quality": part.label, "--share": part.count / rows }),
      ),
    ),
    html("p", { class: "shares", "aria-hidden": "true" }, shares),
    html(
      "div",
      "bars",
      bars.map((part) =>
        part.count > 0 ? partButton(part, LEVELS.bars, { "--share": part.count / highest }) : html("span"),
      ),
    ),
    caption,
  ];
}
