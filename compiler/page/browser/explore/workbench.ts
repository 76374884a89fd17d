// All around the editor: the table's name, saving and running, and word of what has changed outside the page.

import type { Opened } from "../../explore/api.js";
import { codeBlock } from "../code.js";
import { button, fill, html, type Child } from "../dom.js";
import { banner, note, problemBanner } from "../parts.js";
import { themeButton } from "../theme.js";
import { addressFor, ask } from "./client.js";
import { Editor } from "./editor.js";
import { runResult } from "./recipe-list.js";

const POLL_MS = 2000;

export class Workbench {
  private readonly editor: Editor;
  /** The recipe as it was opened or last saved. */
  private savedRecipe: string;
  private isBusy = false;

  private readonly name = html("input", { class: "table-name", "aria-label": "The table's name", spellcheck: "false" });
  private readonly fileState = html("span", { class: "file-state soft name", role: "status" });
  private readonly undo = button({ class: "quiet", title: "Undo (Ctrl+Z)" }, "Undo", () => this.editor.undo());
  private readonly redo = button({ class: "quiet", title: "Redo (Ctrl+Shift+Z)" }, "Redo", () => this.editor.redo());
  private readonly saveButton = button({ title: "Save (Ctrl+S)" }, "Save", () => void this.work(() => this.save()));
  private readonly runButton = button(
    { class: "primary", title: "Save, and build the table" },
    "Run",
    () => void this.work(() => this.run()),
  );
  private readonly finder = html("input", {
    type: "search",
    placeholder: "Find a column",
    "aria-label": "Find a column",
    "aria-keyshortcuts": "/",
  });
  private readonly trouble = html("div", { role: "alert" });
  private readonly news = html("div", { role: "alert" });
  private readonly lastRun = html("section", { class: "last-run", "aria-label": "Run", "aria-live": "polite" });
  private readonly dialog = html("dialog", { "aria-label": "The recipe's file" });

  constructor(
    private opened: Opened,
    private readonly projectTitle: string,
  ) {
    this.savedRecipe = JSON.stringify(opened.recipe);
    this.editor = new Editor(opened, () => {
      fill(this.lastRun);
      this.drawState();
    });
    this.name.value = opened.name;
    this.name.addEventListener("input", () => this.drawState());
    this.finder.addEventListener("input", () => this.editor.grid.find(this.finder.value));
    this.finder.addEventListener("keyup", ({ key }) => key === "Enter" && this.editor.grid.focus());
    document.addEventListener("keydown", (event) => this.onKey(event));
    window.addEventListener("beforeunload", (event) => this.hasChanges() && event.preventDefault());
    this.drawState();
    void this.followServer();
  }

  elements(): Child {
    const { status, grid, picker, list } = this.editor;
    const sql = button({ class: "quiet", title: "Show the file" }, "SQL", () => void this.showText());
    const home = html(
      "a",
      { href: addressFor(""), class: "home name", title: "Open another table or file" },
      this.projectTitle,
    );
    const notices = this.opened.notices.map((notice) => banner("warned", notice));
    return [
      html(
        "header",
        "top",
        home,
        this.name,
        this.fileState,
        html("div", "buttons", this.undo, this.redo, sql, this.saveButton, this.runButton, themeButton()),
      ),
      html("div", "banners", notices, this.news, this.trouble),
      html("main", {}, html("div", "toolbar", status, this.finder), grid.element),
      html("aside", {}, picker.element, html("div", "rest", list, this.lastRun)),
      this.dialog,
    ];
  }

  private hasChanges(): boolean {
    return JSON.stringify(this.editor.recipe) !== this.savedRecipe;
  }

  private isSaved(): boolean {
    return this.opened.saved !== undefined && !this.hasChanges() && this.name.value === this.opened.name;
  }

  private drawState(): void {
    const { saved } = this.opened;
    fill(
      this.fileState,
      this.isSaved() ? `Saved in ${saved?.path}` : saved ? "Changes are not saved" : "Not saved yet",
    );
    this.undo.ariaDisabled = String(!this.editor.canUndo());
    this.redo.ariaDisabled = String(!this.editor.canRedo());
    for (const control of [this.saveButton, this.runButton]) control.ariaDisabled = String(this.isBusy);
    document.title = `${this.name.value} · sqlxc explore`;
  }

  private async work(task: () => Promise<unknown>): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    fill(this.trouble);
    this.drawState();
    await task();
    this.isBusy = false;
    this.drawState();
  }

  private async save(): Promise<boolean> {
    const { recipe } = this.editor;
    const { answer, problem } = await ask("save", { id: this.opened.id, recipe, name: this.name.value });
    fill(this.trouble, problem && problemBanner(problem));
    if (problem) return false;
    [this.opened, this.savedRecipe] = [answer, JSON.stringify(recipe)];
    history.replaceState(null, "", addressFor(answer.saved?.subject ?? ""));
    return true;
  }

  private async run(): Promise<void> {
    if (!this.isSaved() && !(await this.save())) return;
    fill(this.lastRun, note("Running…"));
    const { answer, problem } = await ask("run", { id: this.opened.id });
    fill(this.lastRun, problem ? problemBanner(problem) : runResult(answer.ok, answer.lines));
    this.lastRun.scrollIntoView({ block: "nearest" });
  }

  private async showText(): Promise<void> {
    const { answer, problem } = await ask("text", { id: this.opened.id, recipe: this.editor.recipe });
    const title = html("h2", {}, this.opened.saved?.path ?? `definitions/${this.name.value}.sqlx`);
    const close = button({}, "Close", () => this.dialog.close());
    fill(this.dialog, html("header", {}, title, close), problem ? problemBanner(problem) : codeBlock(answer));
    this.dialog.showModal();
  }

  private onKey(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    const isCommand = event.ctrlKey || event.metaKey;
    const isTyping = (event.target as Element).matches("input:not([type=checkbox]), textarea, select");
    if (this.dialog.open) return;
    if (isCommand && key === "s") this.saveButton.click();
    else if (isCommand && key === "z" && !isTyping) (event.shiftKey ? this.redo : this.undo).click();
    else if (key === "escape" && event.target !== this.finder) this.editor.cancel();
    else if (key === "/" && !isCommand && !isTyping) this.finder.select();
    else return;
    event.preventDefault();
  }

  /** Follows edits by hand and runs elsewhere, wherever that costs the user nothing that is on the page. */
  private async followServer(): Promise<void> {
    let [data, told]: (string | undefined)[] = [];
    for (;;) {
      const reply = document.hidden || this.isBusy ? undefined : await ask("status", { id: this.opened.id });
      const isIdle = this.editor.picker.element.hidden && !this.isBusy;
      if (reply?.answer?.isFileChanged && isIdle && !this.hasChanges()) return location.reload();
      if (reply?.answer && isIdle) {
        if (data !== undefined && data !== reply.answer.data) void this.editor.refresh();
        data = reply.answer.data;
      }
      const changed = {
        message: `${this.opened.saved?.path} has been changed elsewhere.`,
        hint: "Save under another name, or reload to see it.",
      };
      const news = reply?.problem ?? (reply?.answer?.isFileChanged && !this.isBusy ? changed : undefined);
      if (reply && news?.message !== told) {
        fill(this.news, news && problemBanner(news));
        told = news?.message;
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }
}
