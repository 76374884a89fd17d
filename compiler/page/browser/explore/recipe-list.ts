import { counted, grouped } from "../../../base/wording.js";
import type { Assertion, Count, Recipe, RunLine, Step, View } from "../../explore/api.js";
import { coloured } from "../code.js";
import { button, html, svg, type Child } from "../dom.js";
import { note, problemBanner, stateLabel, stateMark } from "../parts.js";

const TITLES: Readonly<Record<string, string>> = {
  WHERE: "Filter rows",
  DISTINCT: "Remove duplicate rows",
  DROP: "Drop columns",
  RENAME: "Rename",
  SET: "Change a column",
  EXTEND: "Add a column",
  SELECT: "Choose columns",
  AGGREGATE: "Summarise",
  ORDER: "Sort",
  LIMIT: "Keep the first rows",
};

const ICONS = { edit: "M3 13l.7-3 7-7 2.3 2.3-7 7zM9.5 4.2l2.3 2.3", remove: "M4 4l8 8M12 4l-8 8" };

export interface RecipeActions {
  /** Shows the rows after so many steps. */
  goTo(applied: number): void;
  edit(index: number): void;
  change(recipe: Recipe): void;
  addStep(): void;
}

function iconButton(icon: keyof typeof ICONS, label: string, onClick: () => void): HTMLElement {
  const drawing = svg(
    "svg",
    { viewBox: "0 0 16 16", width: 14, height: 14, "aria-hidden": "true" },
    svg("path", { d: ICONS[icon] }),
  );
  return button({ class: "icon", "aria-label": label, title: label }, drawing, onClick);
}

/** A comment above a step is its title. */
function titleOf({ sql, comment }: Step): string {
  const written = comment?.replace(/^\s*(?:--|#|\/\*)|\*\/\s*$/gm, "").trim();
  return written || (TITLES[/^\w*/.exec(sql)?.[0].toUpperCase() ?? ""] ?? "Step");
}

function describe(assertion: Assertion): Child {
  if (assertion.kind === "rowCondition") return html("code", {}, coloured(assertion.condition));
  if (assertion.kind === "nonNull") return [html("code", {}, assertion.column), " is never NULL"];
  return [html("code", {}, assertion.columns.join(", ")), " is unique"];
}

const rowsIn = (count: Count | undefined): number | undefined => (count && "rows" in count ? count.rows : undefined);

const troubleIn = (count: Count | undefined): Child => count && "problem" in count && problemBanner(count.problem);

/** The steps with the rows left after each, and the assertions. `view` is absent while they are being counted. */
export function recipeList(source: string, recipe: Recipe, view: View | undefined, actions: RecipeActions): Child {
  const { steps, assertions } = recipe;
  const left = [view?.sourceRows, ...steps.map((_, index) => rowsIn(view?.steps[index]))];
  const entry = (applied: number, title: string, sql: Child, ...more: Child[]): HTMLElement => {
    const [rows, before] = [left[applied], left[applied - 1]];
    const change = rows !== undefined && before !== undefined && rows - before;
    const words = [
      html("span", "badge", applied > 0 && String(applied)),
      html("span", "name strong", title),
      html(
        "span",
        "left number",
        change ? html("small", "soft", `${change < 0 ? "−" : "+"}${grouped(Math.abs(change))}`) : "",
        rows !== undefined && html("b", {}, grouped(rows)),
      ),
      sql,
    ];
    const attributes = {
      class: "go",
      "aria-current": applied === view?.applied && "step",
      title: "Show the rows at this point",
    };
    const isAhead = view !== undefined && applied > view.applied;
    return html(
      "li",
      { class: isAhead && "ahead" },
      button(attributes, words, () => actions.goTo(applied)),
      more,
    );
  };
  const stepEntries = steps.map((step, index) =>
    entry(
      index + 1,
      titleOf(step),
      html("code", "sql", coloured(step.sql.replace(/\s*\n\s*/g, " "))),
      html(
        "div",
        "tools",
        iconButton("edit", `Edit step ${index + 1}`, () => actions.edit(index)),
        iconButton("remove", `Remove step ${index + 1}`, () =>
          actions.change({ assertions, steps: steps.toSpliced(index, 1) }),
        ),
      ),
      troubleIn(view?.steps[index]),
    ),
  );
  return [
    html("header", {}, html("h2", {}, "Recipe"), html("small", "soft", "Rows left")),
    html("ol", "steps", entry(0, source, undefined), stepEntries),
    steps.length === 0 && note("Click a bar, a cell or a column's name to see what can be done with it."),
    button({ class: "add" }, "Add a step", () => actions.addStep()),
    assertions.length > 0 && [
      html("header", {}, html("h2", {}, "Assertions")),
      html("ul", "assertions", assertionEntries(recipe, view, actions)),
    ],
  ];
}

function assertionEntries({ steps, assertions }: Recipe, view: View | undefined, actions: RecipeActions): Child {
  return assertions.map((assertion, index) => {
    const count = view?.assertions[index];
    const failing = rowsIn(count);
    return html(
      "li",
      {},
      stateMark(!count ? "not checked" : failing === 0 ? "passed" : "failed"),
      html(
        "span",
        {},
        describe(assertion),
        Boolean(failing) && html("small", "failing", `${grouped(failing ?? 0)} failing`),
      ),
      iconButton("remove", `Remove assertion ${index + 1}`, () =>
        actions.change({ steps, assertions: assertions.toSpliced(index, 1) }),
      ),
      troubleIn(count),
    );
  });
}

export function runResult(ok: boolean, lines: readonly RunLine[]): Child {
  const entries = lines.map(({ name, status, detail, problems }) =>
    html(
      "li",
      {},
      stateMark(status),
      html("span", { class: "name", title: name }, name),
      html("small", "soft", detail ?? status),
      problems.map((problem) => problemBanner(problem)),
    ),
  );
  const outcome = ok ? stateLabel("built", "Published") : stateLabel("failed", "Not published");
  return [
    html("header", {}, html("h2", {}, `Run of ${counted(lines.length, "action")}`), outcome),
    html("ul", "assertions", entries),
  ];
}
