import { grouped } from "../../../base/wording.js";
import type { Cell, Column, Grid, Part, RowGroup } from "../../explore/api.js";
import { button, fill, html, textWidth, type Child } from "../dom.js";
import { LEVELS, nameButton, summaryParts, type Summarised } from "./column-head.js";

const NUMBER_TYPES: ReadonlySet<string> = new Set(["INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC"]);
const PAGE_ROWS = 10;
const CUT_ROWS = 8;
const WIDTH = { least: 172, most: 320, padding: 36 };
/** As in sheet.css. */
const NAME_FONT = "600 13px";

interface GridActions {
  /** Asked only for the columns that come into view. Undefined for one that has no summary. */
  summaryOf(column: Column): Promise<Summarised | undefined>;
  chooseColumn(column: Column): void;
  choosePart(column: Column, part: Part, adds: boolean): void;
  chooseCell(column: Column, cell: Cell): void;
}

/** The rows, under heads that stay in view. It is one stop for Tab, and the arrow keys move within it. */
export class DataGrid {
  readonly element = html("div", { class: "sheet", tabindex: -1 });
  private columns: readonly Column[] = [];
  private groups: readonly RowGroup[] = [];
  private chosen?: { readonly column: string; readonly conditions: readonly string[] };
  /** Where the focus is, or comes back to. */
  private place = { column: 0, level: LEVELS.name };
  private readonly inView = new IntersectionObserver((entries) => this.summarise(entries), {
    root: this.element,
    rootMargin: "0px 200px",
  });

  constructor(private readonly actions: GridActions) {
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.element.addEventListener("focusin", ({ target }) => this.settleOn(target as HTMLElement));
    this.element.addEventListener("click", ({ target }) => {
      const cell = (target as HTMLElement).closest<HTMLElement>("td[data-level]");
      // A drag that selects a cell's text is no click on it.
      if (cell && getSelection()?.isCollapsed !== false) this.chooseCell(cell);
    });
  }

  /** Unless `showsAll`, a group that has another below it is cut short, so that both are seen. */
  show(grid: Grid, below?: Child, showsAll = false): void {
    const { columns } = grid;
    const isCut = (index: number): boolean =>
      !showsAll && index < grid.groups.length - 1 && (grid.groups[index]?.rows.length ?? 0) > CUT_ROWS;
    const groups = grid.groups.map((group, index) =>
      isCut(index) ? { ...group, rows: group.rows.slice(0, CUT_ROWS) } : group,
    );
    const hadFocus = this.element.contains(document.activeElement);
    [this.columns, this.groups] = [columns, groups];
    const heads = columns.map((column) =>
      html(
        "th",
        { scope: "col", "data-mark": column.mark, "--width": `${widthOf(column)}px` },
        nameButton(column, () => this.actions.chooseColumn(column)),
        html("div", { class: "summary", "aria-busy": "true" }),
      ),
    );
    let row = 0;
    const bodies = groups.map(({ title, mark, rows }, index) => {
      const more = isCut(index) && button({}, "Show more", () => this.show(grid, below, true));
      const heading =
        title &&
        html(
          "tr",
          "group",
          html("th", { colspan: columns.length + 1, scope: "rowgroup" }, html("span", {}, title, more)),
        );
      return html(
        "tbody",
        { "data-mark": mark },
        heading,
        rows.map((cells) => this.rowOf(cells, row++, !title)),
      );
    });
    const width = columns.reduce((sum, column) => sum + widthOf(column), 0);
    const head = html("thead", {}, html("tr", {}, html("td", "gutter"), heads));
    fill(
      this.element,
      html("table", { role: "grid", "aria-label": "Rows", "--width": `${width}px` }, head, bodies),
      below,
    );
    this.inView.disconnect();
    for (const one of heads) this.inView.observe(one);
    this.markChosen();
    const stop =
      this.stopAt(this.place) ?? this.stopAt({ ...this.place, level: LEVELS.name }) ?? this.stopsAt(LEVELS.name).at(-1);
    if (stop) stop.tabIndex = 0;
    if (hadFocus) stop?.focus({ preventScroll: true });
    heads
      .find(({ dataset }) => dataset.mark === "added" || dataset.mark === "dropped")
      ?.scrollIntoView({ inline: "nearest", block: "nearest" });
    if (groups.some(({ title }) => title)) this.element.scrollTop = 0;
  }

  /** Lights a column, and those of its bars that have these conditions. */
  choose(column?: string, conditions: readonly string[] = []): void {
    this.chosen = column === undefined ? undefined : { column, conditions };
    this.markChosen();
  }

  focus(): void {
    this.element.querySelector<HTMLElement>("[tabindex='0']")?.focus({ preventScroll: true });
  }

  /** Brings the column whose name best matches into view, and makes it the place that Tab leads to. */
  find(text: string): void {
    const [wanted, names] = [text.toLowerCase(), this.columns.map(({ name }) => name.toLowerCase())];
    const column = names.includes(wanted) ? names.indexOf(wanted) : names.findIndex((name) => name.includes(wanted));
    const stop = this.stopAt({ column, level: LEVELS.name });
    if (!stop || wanted === "") return;
    this.settleOn(stop);
    stop.scrollIntoView({ inline: "center", block: "nearest" });
    stop.closest("th")?.animate({ backgroundColor: ["var(--tint)", "var(--surface)"] }, { duration: 1200 });
  }

  private rowOf(cells: readonly Cell[], row: number, isNumbered: boolean): HTMLElement {
    const drawn = cells.map((cell, index) => {
      const { type = "", mark } = this.columns[index] ?? {};
      const text = cell === null ? "NULL" : typeof cell === "string" ? cell : `${cell.start}…`;
      const kinds = [cell === null && "null", NUMBER_TYPES.has(type) && "number", /^\s|\s$/.test(text) && "padded"];
      const attributes = {
        class: kinds.filter(Boolean).join(" "),
        "data-mark": mark,
        "data-level": LEVELS.cells + row,
      };
      return html("td", { ...attributes, tabindex: -1, title: text }, html("span", {}, text));
    });
    return html("tr", {}, html("td", "gutter", isNumbered && grouped(row + 1)), drawn);
  }

  private summarise(entries: readonly IntersectionObserverEntry[]): void {
    for (const { target: head } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      const [column, holder] = [this.columns[columnOf(head)], head.querySelector<HTMLElement>(".summary")];
      if (!column || !holder || !head.isConnected) continue;
      this.inView.unobserve(head);
      void this.actions.summaryOf(column).then((summary) => {
        fill(holder, summary && summaryParts(summary, (part, adds) => this.actions.choosePart(column, part, adds)));
        holder.ariaBusy = "false";
        holder.inert = column.mark === "added";
        this.markChosen();
      });
    }
  }

  private markChosen(): void {
    for (const head of this.element.querySelectorAll("thead th")) {
      const { name, mark } = this.columns[columnOf(head)] ?? {};
      const isChosen = name === this.chosen?.column && mark !== "added";
      head.classList.toggle("chosen", isChosen);
      for (const bar of head.querySelectorAll<HTMLElement>("[data-condition]")) {
        bar.ariaPressed = String(isChosen && this.chosen?.conditions.includes(bar.dataset.condition ?? ""));
      }
    }
  }

  private chooseCell(element: HTMLElement): void {
    const [column, row] = [columnOf(element), Number(element.dataset.level) - LEVELS.cells];
    const [chosen, cell] = [this.columns[column], this.groups.flatMap(({ rows }) => rows)[row]?.[column]];
    if (chosen && cell !== undefined) this.actions.chooseCell(chosen, cell);
  }

  private stopsAt(level: number): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>(`[data-level="${level}"]`)];
  }

  private stopAt({ column, level }: typeof this.place): HTMLElement | undefined {
    return this.stopsAt(level).find((stop) => columnOf(stop) === column);
  }

  private settleOn(stop: HTMLElement): void {
    if (stop.dataset.level === undefined) return;
    for (const other of this.element.querySelectorAll<HTMLElement>("[tabindex='0']")) other.tabIndex = -1;
    stop.tabIndex = 0;
    this.place = { column: columnOf(stop), level: Number(stop.dataset.level) };
  }

  private onKey(event: KeyboardEvent): void {
    const here = event.target as HTMLElement;
    if (here.dataset.level === undefined || event.altKey) return;
    const { column, level } = this.place;
    const beside = this.stopsAt(level);
    // A column may lack a level, as an empty one has no bars.
    const nearest = (levels: number[]): HTMLElement | undefined =>
      levels.flatMap((steps) => this.stopAt({ column, level: level + steps }) ?? [])[0];
    const countdown = Array.from({ length: PAGE_ROWS }, (_, index) => PAGE_ROWS - index);
    const moves: Record<string, () => HTMLElement | undefined> = {
      ArrowLeft: () => beside[beside.indexOf(here) - 1],
      ArrowRight: () => beside[beside.indexOf(here) + 1],
      ArrowUp: () => nearest([-1, -2, -3]),
      ArrowDown: () => nearest([1, 2, 3]),
      PageUp: () => nearest(countdown.map((steps) => -steps)),
      PageDown: () => nearest(countdown),
      Home: () => beside[0],
      End: () => beside.at(-1),
    };
    const move = moves[event.key];
    if (move) move()?.focus();
    else if (here.tagName === "TD" && (event.key === "Enter" || event.key === " ")) this.chooseCell(here);
    else return;
    event.preventDefault();
  }
}

/** The first cell of each row is its number. */
const columnOf = (element: Element): number => (element.closest<HTMLTableCellElement>("td, th")?.cellIndex ?? 0) - 1;

const widthOf = ({ name }: Column): number =>
  Math.min(WIDTH.most, Math.max(WIDTH.least, textWidth(name, NAME_FONT) + WIDTH.padding));
