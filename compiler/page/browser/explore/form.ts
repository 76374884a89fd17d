import { grouped } from "../../../base/wording.js";
import { html, type Child } from "../dom.js";
import type { Answers, Field } from "./suggestions.js";

const PLAIN_TYPING = { autocomplete: "off", spellcheck: "false" };

export function answersIn(form: HTMLFormElement): Answers {
  const data = new FormData(form);
  return { text: (key) => String(data.get(key) ?? ""), list: (key) => data.getAll(key).map(String) };
}

export function fieldFor(field: Field): HTMLElement {
  const { key: name, label } = field;
  const labelled = (control: Child): HTMLElement => html("label", "field", html("span", {}, label), control);
  switch (field.kind) {
    case "text":
      return labelled(html("input", { name, value: field.value, placeholder: field.placeholder, ...PLAIN_TYPING }));
    case "sql":
      return labelled(sqlBox(name, field.value, field.placeholder));
    case "case":
      return html(
        "label",
        "case",
        html("span", { class: "name", title: label }, label),
        html("small", { class: "soft", "aria-hidden": "true" }, grouped(field.count)),
        html("input", { name, "aria-label": `${label} becomes`, placeholder: "becomes", ...PLAIN_TYPING }),
      );
    case "choice": {
      const options = field.options.map(([value, title]) =>
        html("option", { value, selected: value === field.value && "" }, title),
      );
      return labelled(html("select", { name }, options));
    }
    case "columns":
      return columnList(field);
  }
}

/** Enter adds the step, as in the other fields, and Shift+Enter starts a new line. */
function sqlBox(name: string, value = "", placeholder?: string): HTMLElement {
  const box = html("textarea", { name, placeholder, rows: 2, ...PLAIN_TYPING }, value);
  box.setSelectionRange(value.length, value.length);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form?.requestSubmit();
  });
  return box;
}

/** It is one stop for Tab, and the arrow keys move within it. */
function columnList({ key, label, options, chosen }: Field & { kind: "columns" }): HTMLElement {
  const first = chosen[0] ?? options[0];
  const boxes = options.map((value) =>
    html("input", {
      type: "checkbox",
      name: key,
      value,
      checked: chosen.includes(value) && "",
      tabindex: value === first ? 0 : -1,
    }),
  );
  const list = html("div", "ticks", ...boxes.map((box) => html("label", {}, box, html("span", "name", box.value))));
  list.addEventListener("keydown", (event) => {
    const next =
      boxes[boxes.findIndex((box) => box === event.target) + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN)];
    if (!next) return;
    event.preventDefault();
    for (const box of boxes) box.tabIndex = box === next ? 0 : -1;
    next.focus();
  });
  return html("fieldset", "field", html("legend", {}, label), list);
}
