import type { Preview } from "../../explore/api.js";
import { coloured } from "../code.js";
import { button, fill, html, type Child } from "../dom.js";
import { banner, note, problemBanner } from "../parts.js";
import { Latest, type Reply } from "./client.js";
import { answersIn, fieldFor } from "./form.js";
import type { Change, Suggestion } from "./suggestions.js";

const TYPING_PAUSE_MS = 250;

export interface Offer {
  readonly title: string;
  readonly subtitle?: Child;
  readonly notes?: readonly string[];
  readonly suggestions: readonly Suggestion[];
  /** The first suggestion is previewed at once. */
  readonly opensFirst?: boolean;
  /** It replaces a step, and adds none. */
  readonly isEdit?: boolean;
}

interface PickerActions {
  preview(change: Change, signal: AbortSignal): Promise<Reply<"preview">>;
  /** Without a preview, the grid shows the recipe's own rows again. */
  show(preview: Preview | undefined): void;
  add(change: Change): void;
  cancel(): void;
}

/** The suggestions for what was clicked. A step can be added only while the grid shows its preview. */
export class StepPicker {
  readonly element = html("section", { class: "picker", "aria-label": "Suggestions", hidden: "" });
  private readonly previews = new Latest();

  constructor(private readonly actions: PickerActions) {}

  open({ title, subtitle, notes = [], suggestions, opensFirst, isEdit = false }: Offer, takesFocus: boolean): void {
    this.close();
    const entries = suggestions.map((suggestion) => {
      const holder = html("div");
      const heading = button({ "aria-expanded": "false" }, suggestion.title, () => expand(suggestion, true));
      return { suggestion, heading, holder, element: html("li", {}, heading, holder) };
    });
    const expand = (chosen: Suggestion, movesFocus: boolean): void => {
      for (const { suggestion, heading, holder, element } of entries) {
        heading.ariaExpanded = String(suggestion === chosen);
        fill(holder, suggestion === chosen && this.formFor(suggestion, isEdit));
        if (suggestion !== chosen) continue;
        if (movesFocus)
          holder.querySelector<HTMLElement>(":is(input, textarea, select, button):not([tabindex='-1'])")?.focus();
        element.scrollIntoView({ block: "nearest" });
      }
    };
    const list = html(
      "ul",
      "suggestions",
      entries.map(({ element }) => element),
    );
    list.addEventListener("keydown", (event) => {
      const here = entries.findIndex(({ heading }) => heading === event.target);
      const next = here >= 0 && entries[here + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN)];
      if (!next) return;
      event.preventDefault();
      next.heading.focus();
    });
    const close = button({ class: "icon", "aria-label": "Close", title: "Close (Esc)" }, "✕", () =>
      this.actions.cancel(),
    );
    const words = html("div", {}, html("h2", { class: "name", title }, title), subtitle && note(subtitle));
    fill(
      this.element,
      html("header", {}, words, close),
      notes.map((text) => banner("warned", text)),
      list,
    );
    this.element.hidden = false;
    const [first] = entries;
    if (first && opensFirst) expand(first.suggestion, isEdit);
    else this.actions.show(undefined);
    if (takesFocus && !isEdit) first?.heading.focus();
  }

  close(): void {
    this.previews.next();
    this.element.hidden = true;
    fill(this.element);
  }

  private formFor(suggestion: Suggestion, isEdit: boolean): HTMLElement {
    const [sql, trouble] = [html("code", "sql"), html("div", { role: "alert" })];
    const add = html("button", { class: "primary" });
    const cancel = button({}, "Cancel", () => this.actions.cancel());
    const form = html("form", {}, suggestion.fields?.map(fieldFor), sql, trouble, html("div", "buttons", add, cancel));
    let previewed: Change | undefined;

    const refresh = async (pause: number): Promise<void> => {
      const signal = this.previews.next();
      const change = suggestion.change(answersIn(form));
      previewed = undefined;
      add.ariaDisabled = "true";
      fill(add, isEdit ? "Update step" : change && "assertion" in change ? "Add assertion" : "Add step");
      fill(sql, !isEdit && change && "step" in change && coloured(`|> ${change.step}`));
      form.ariaBusy = String(change !== undefined);
      if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
      const reply = change && !signal.aborted ? await this.actions.preview(change, signal) : undefined;
      if (signal.aborted) return;
      form.ariaBusy = "false";
      fill(trouble, reply?.problem && problemBanner(reply.problem));
      this.actions.show(reply?.answer);
      previewed = reply?.answer && change;
      add.ariaDisabled = String(!previewed);
    };
    form.addEventListener("input", ({ target }) => {
      const isTyped =
        target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
      void refresh(isTyped ? TYPING_PAUSE_MS : 0);
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (previewed) this.actions.add(previewed);
    });
    void refresh(0);
    return form;
  }
}
