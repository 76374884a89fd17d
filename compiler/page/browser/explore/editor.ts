// Holds the recipe that is being worked on, and joins the grid, the suggestions and the list of steps. Each change makes
// a new recipe, so to undo is to go back to an earlier one.

import { counted, grouped } from "../../../base/wording.js";
import type { Cell, Column, Opened, Part, Preview, Recipe, Step, View } from "../../explore/api.js";
import { hasValue, literalSql, nameSql } from "../../explore/sql-text.js";
import { button, fill, html } from "../dom.js";
import { problemBanner } from "../parts.js";
import { ask, Latest } from "./client.js";
import { rowsOf } from "./column-head.js";
import { DataGrid } from "./data-grid.js";
import { recipeList } from "./recipe-list.js";
import { StepPicker, type Offer } from "./step-picker.js";
import {
  editStep,
  suggestForColumn,
  suggestForParts,
  suggestForTable,
  type Change,
  type Target,
} from "./suggestions.js";
import { Summaries } from "./summaries.js";

const ROWS = { first: 100, most: 1000 };

export class Editor {
  recipe: Recipe;
  private readonly past: Recipe[] = [];
  private readonly future: Recipe[] = [];
  /** The grid shows the rows after so many steps, and a new step goes there. */
  private applied: number;
  /** The step at `applied` is being edited. */
  private isEditing = false;
  private limit = ROWS.first;
  private view?: View;
  private summaries?: Summaries;
  /** Of the columns that the previewed step makes. */
  private previewSummaries?: Summaries;
  private isPreviewing = false;
  private chosen?: { readonly column: string; readonly parts: readonly Part[] };
  private readonly views = new Latest();
  private readonly clicks = new Latest();

  readonly status = html("div", { class: "status", role: "status" });
  readonly list = html("section", { class: "recipe", "aria-label": "Recipe", tabindex: -1 });
  readonly grid = new DataGrid({
    summaryOf: async ({ name, mark }) =>
      mark === "added" ? this.previewSummaries?.of(name) : this.isInView(name) ? this.summaries?.of(name) : undefined,
    chooseColumn: (column) => void this.chooseColumn(column),
    choosePart: (column, part, adds) => void this.choosePart(column, part, adds),
    chooseCell: (column, cell) => void this.chooseCell(column, cell),
  });
  readonly picker = new StepPicker({
    preview: (change, signal) => {
      const request =
        "step" in change
          ? { steps: [...this.stepsShown(), { sql: change.step }] }
          : { steps: this.recipe.steps, ...change };
      this.previewSummaries?.abandon();
      this.previewSummaries = new Summaries(this.opened.id, request.steps);
      return ask("preview", { id: this.opened.id, ...request }, signal);
    },
    show: (preview) => this.showPreview(preview),
    add: (change) => this.add(change),
    cancel: () => this.cancel(),
  });

  constructor(
    private readonly opened: Opened,
    private readonly onChange: () => void,
  ) {
    this.recipe = opened.recipe;
    this.applied = opened.recipe.steps.length;
    void this.refresh();
  }

  canUndo = (): boolean => this.past.length > 0;
  canRedo = (): boolean => this.future.length > 0;
  undo = (): void => this.travel(this.past, this.future);
  redo = (): void => this.travel(this.future, this.past);

  cancel(): void {
    if (this.picker.element.hidden) return;
    const { isEditing } = this;
    this.closePicker();
    if (isEditing) void this.goTo(this.recipe.steps.length);
    else this.showPreview(undefined);
    this.grid.focus();
  }

  /** Counts the recipe and reads its rows again. */
  async refresh(): Promise<void> {
    const { recipe, applied, limit, opened } = this;
    const signal = this.views.next();
    this.summaries?.abandon();
    this.view = undefined;
    this.grid.element.ariaBusy = "true";
    this.drawList();
    const { answer, problem } = await ask("view", { id: opened.id, recipe, applied, limit }, signal);
    if (signal.aborted) return;
    this.grid.element.ariaBusy = "false";
    if (problem) return fill(this.grid.element, problemBanner(problem));
    [this.view, this.applied] = [answer, answer.applied];
    this.summaries = new Summaries(opened.id, this.stepsShown());
    this.drawList();
    this.drawRows(answer);
  }

  private travel(from: Recipe[], to: Recipe[]): void {
    const recipe = from.pop();
    if (!recipe) return;
    to.push(this.recipe);
    this.moveTo(recipe, recipe.steps.length);
  }

  private change(recipe: Recipe, applied = recipe.steps.length): void {
    this.past.push(this.recipe);
    this.future.length = 0;
    this.moveTo(recipe, applied);
  }

  private moveTo(recipe: Recipe, applied: number): void {
    this.recipe = recipe;
    void this.goTo(applied);
    this.onChange();
  }

  private goTo(applied: number): Promise<void> {
    this.closePicker();
    this.applied = applied;
    return this.refresh();
  }

  private add(change: Change): void {
    const { steps, assertions } = this.recipe;
    const { applied, isEditing } = this;
    if ("assertion" in change) {
      const others = assertions.filter((one) => JSON.stringify(one) !== JSON.stringify(change.assertion));
      this.change({ steps, assertions: [...others, change.assertion] });
    } else if (isEditing)
      this.change({ assertions, steps: steps.with(applied, { ...steps[applied], sql: change.step }) });
    else this.change({ assertions, steps: steps.toSpliced(applied, 0, { sql: change.step }) }, applied + 1);
    this.grid.focus();
  }

  private async edit(index: number): Promise<void> {
    const sql = this.recipe.steps[index]?.sql;
    await this.goTo(index);
    // After a step that fails there are no rows to try this one on.
    if (this.view?.applied !== index) return;
    this.offer({ title: `Step ${index + 1}`, suggestions: [editStep(sql)], opensFirst: true, isEdit: true });
  }

  private stepsShown(): readonly Step[] {
    return this.recipe.steps.slice(0, this.applied);
  }

  private isInView(name: string): boolean {
    return this.view?.columns.some((column) => column.name === name) ?? false;
  }

  private offer(offer: Offer, chosen?: typeof this.chosen, takesFocus = true): void {
    [this.chosen, this.isEditing] = [chosen, offer.isEdit ?? false];
    this.grid.choose(
      chosen?.column,
      chosen?.parts.map(({ condition }) => condition),
    );
    this.picker.open(offer, takesFocus);
  }

  private closePicker(): void {
    [this.chosen, this.isEditing] = [undefined, false];
    this.clicks.next();
    this.grid.choose();
    this.picker.close();
  }

  /** Undefined for a column that only a preview has, or if something else has been clicked meanwhile. */
  private async targetOf({ name, mark }: Column): Promise<Target | undefined> {
    const { view } = this;
    const column = view?.columns.find((one) => one.name === name);
    if (!view || !column || mark === "added") return undefined;
    const signal = this.clicks.next();
    // Until the summary comes, the suggestions for another column must not be taken for this one's.
    if (this.chosen?.column !== name)
      this.offer({ title: name, subtitle: "Counting…", suggestions: [] }, { column: name, parts: [] });
    const summary = await this.summaries?.of(name);
    return signal.aborted
      ? undefined
      : { column, columns: view.columns, summary: summary && "rows" in summary ? summary : undefined };
  }

  private async chooseColumn(column: Column): Promise<void> {
    const target = await this.targetOf(column);
    if (!target) return;
    const { summary } = target;
    const facts =
      summary && ` · ${counted(summary.distinct, "distinct value")} · ${grouped(summary.missing.count)} missing`;
    const offer = {
      title: column.name,
      subtitle: [column.type, facts],
      notes: summary?.findings,
      suggestions: suggestForColumn(target),
    };
    this.offer(offer, { column: column.name, parts: [] });
  }

  private async choosePart(column: Column, part: Part, adds: boolean): Promise<void> {
    const target = await this.targetOf(column);
    if (!target?.summary) return;
    const before = adds && this.chosen?.column === column.name ? this.chosen.parts : [];
    const others = before.filter(({ condition }) => condition !== part.condition);
    const parts = others.length < before.length ? others : [...others, part];
    if (parts.length === 0) return this.cancel();
    const count = parts.length === 1 && ` · ${rowsOf(parts[0] ?? part, target.summary.rows)}`;
    const subtitle = [html("b", {}, parts.map(({ label }) => label).join(", ")), count];
    const offer = { title: column.name, subtitle, suggestions: suggestForParts(target, parts), opensFirst: true };
    this.offer(offer, { column: column.name, parts }, !adds);
  }

  private async chooseCell(column: Column, cell: Cell): Promise<void> {
    const literal = typeof cell === "string" ? literalSql(cell, column.type) : undefined;
    if (cell !== null && literal === undefined) return this.chooseColumn(column);
    const target = await this.targetOf(column);
    if (!target) return;
    const name = nameSql(column.name);
    const isNull = { condition: `${name} IS NULL`, opposite: `${name} IS NOT NULL` };
    const part = {
      label: String(cell ?? "NULL"),
      count: 0,
      ...(literal === undefined ? isNull : hasValue(column.name, literal)),
    };
    const offer = {
      title: column.name,
      subtitle: html("b", {}, part.label),
      suggestions: suggestForParts(target, [part]),
    };
    this.offer(offer, { column: column.name, parts: [part] });
  }

  private showPreview(preview: Preview | undefined): void {
    if (!preview) return this.view && this.isPreviewing ? this.drawRows(this.view) : undefined;
    this.isPreviewing = true;
    this.status.dataset.state = preview.isAlarming ? "warned" : "preview";
    fill(this.status, html("span", "chip", "Preview"), html("span", "strong", preview.effect));
    this.grid.show(preview);
  }

  private drawRows(view: View): void {
    const { applied, columns, groups, steps, sourceRows } = view;
    const count = steps[applied - 1];
    const [rows, shown] = [count && "rows" in count ? count.rows : sourceRows, groups[0]?.rows.length ?? 0];
    const isEarlier = applied < this.recipe.steps.length;
    this.isPreviewing = false;
    delete this.status.dataset.state;
    fill(
      this.status,
      html("span", "strong", counted(rows, "row")),
      html("span", "soft", counted(columns.length, "column")),
      isEarlier && html("span", "chip", applied === 0 ? "Before the first step" : `After step ${applied}`),
    );
    const more =
      shown < ROWS.most &&
      button({}, `Show ${grouped(Math.min(rows, ROWS.most))}`, () => {
        this.limit = ROWS.most;
        void this.goTo(applied);
      });
    const end =
      rows === 0
        ? "There are no rows."
        : shown < rows && [`The first ${grouped(shown)} rows. The bars count them all.`, more];
    this.grid.show(view, end && html("p", "end", end));
  }

  private drawList(): void {
    const buttons = (): HTMLElement[] => [...this.list.querySelectorAll("button")];
    const focused = buttons().findIndex((one) => one === document.activeElement);
    const list = recipeList(this.opened.source, this.recipe, this.view, {
      goTo: (applied) => void this.goTo(applied),
      edit: (index) => void this.edit(index),
      change: (recipe) => this.change(recipe),
      addStep: () => this.view && this.offer({ title: "Add a step", suggestions: suggestForTable(this.view.columns) }),
    });
    fill(this.list, list);
    if (focused >= 0) (buttons()[focused] ?? buttons().at(-1))?.focus();
  }
}
