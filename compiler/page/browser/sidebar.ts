import { counted } from "../../base/wording.js";
import type { PageAction } from "../page-data.js";
import { fill, html } from "./dom.js";
import { longList, stateMark } from "./parts.js";
import { addTo, isAssertion, project, stateOf } from "./project.js";
import { actionAddress, currentRoute, graphAddress } from "./routes.js";

function byDataset(): PageAction[] {
  const datasets = new Map<string, PageAction[]>();
  for (const action of project.actions) if (!isAssertion(action)) addTo(datasets, action.dataset, action);
  return [...datasets.values()].flat();
}

/** The search field, and the list of what it finds. */
export class Sidebar {
  private readonly field = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search names, columns, tags, descriptions and statuses",
    "aria-keyshortcuts": "/",
    autocomplete: "off",
    spellcheck: "false",
  });
  private readonly count = html("p", { class: "found", role: "status" });
  private readonly results = html("nav", { "aria-label": "Actions" });
  private readonly everything = byDataset();
  private readonly linked = new WeakMap<Element, { action: PageAction; column?: string }>();
  readonly element = html(
    "aside",
    "sidebar",
    html("div", "search", this.field, html("kbd", { "aria-hidden": "true" }, "/")),
    this.count,
    this.results,
  );
  /** Absent while nothing is searched for. */
  matches?: ReadonlySet<PageAction>;

  constructor(private readonly onSearch: () => void) {
    this.field.addEventListener("input", () => this.setQuery(this.field.value));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    // The click may have been on "Show more".
    this.results.addEventListener("click", () => this.followRoute());
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.field || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.field.focus();
      this.field.select();
    });
    this.list();
  }

  searchFor(query: string): void {
    this.setQuery(query);
    this.field.focus();
  }

  get query(): string {
    return this.field.value;
  }

  setQuery(query: string): void {
    this.field.value = query;
    this.matches = query.trim() ? new Set(search(query)) : undefined;
    this.list();
    this.onSearch();
  }

  /** Marks the current action. While the graph is shown, the links lead into it. */
  followRoute(): void {
    const [view, id] = currentRoute();
    for (const link of this.links()) {
      const { action, column } = this.linked.get(link) ?? {};
      if (!action) continue;
      if (column) link.href = actionAddress(action, "columns", column);
      else link.href = view === "graph" ? graphAddress(action) : actionAddress(action);
      link.ariaCurrent = action.id === id ? "true" : null;
    }
  }

  private links(): HTMLAnchorElement[] {
    return [...this.results.querySelectorAll("a")];
  }

  private list(): void {
    const actions = this.matches ? [...this.matches] : this.everything;
    const draw = (action: PageAction, index: number): Node[] => {
      const [column, ...more] = this.matches ? matchingColumns(action, this.query) : [];
      const found = column && html("small", "name soft", column, more.length > 0 && ` and ${more.length} more`);
      const name = html("span", "result", html("span", "name", action.name), found);
      const link = html("a", { href: actionAddress(action), title: action.id }, stateMark(stateOf(action)), name);
      this.linked.set(link, { action, column });
      return action.dataset === actions[index - 1]?.dataset ? [link] : [html("h2", {}, action.dataset), link];
    };
    this.element.classList.toggle("searching", this.matches !== undefined);
    fill(this.count, this.matches && counted(actions.length, "result"));
    fill(this.results, longList(actions, draw));
    this.followRoute();
  }

  private onKey(event: KeyboardEvent): void {
    const stops = [this.field, ...this.links()];
    const here = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") stops[here + 1]?.focus();
    else if (event.key === "ArrowUp") stops[here - 1]?.focus();
    else if (event.key === "Enter" && here === 0) stops[1]?.click();
    else if (event.key === "Escape") this.searchFor("");
    else return;
    event.preventDefault();
  }
}

const searched = project.actions.map((action) => {
  const { id, kind, tags, description, columns } = action;
  const words = [id, kind, stateOf(action), description, ...tags, ...columns.map(({ name }) => name)];
  return { action, name: action.name.toLowerCase(), text: words.join("\n").toLowerCase() };
});

const wordsOf = (query: string): string[] => query.toLowerCase().trim().split(/\s+/);

/** The columns that hold the words which the action's own name lacks, the shortest and so the closest first. */
function matchingColumns({ id, columns }: PageAction, query: string): string[] {
  const words = wordsOf(query).filter((word) => !id.toLowerCase().includes(word));
  const names = columns
    .map(({ name }) => name)
    .filter((name) => words.some((word) => name.toLowerCase().includes(word)));
  return names.toSorted((a, b) => a.length - b.length);
}

/** The actions that hold every word of the query. Those with the words in their name come first. */
export function search(query: string): PageAction[] {
  const words = wordsOf(query);
  const ranked = searched
    .filter(({ text }) => words.every((word) => text.includes(word)))
    .map(({ action, name }) => {
      const demerits = [name !== words.join(" "), !words.every((word) => name.includes(word)), isAssertion(action)];
      return { action, rank: demerits.map(Number).join("") };
    });
  return ranked.toSorted((a, b) => a.rank.localeCompare(b.rank)).map(({ action }) => action);
}
