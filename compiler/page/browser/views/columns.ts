import { counted, grouped } from "../../../base/wording.js";
import type { PageAction, PageColumn, PageColumnProfile, PageProfile } from "../../page-data.js";
import { html, type Child } from "../dom.js";
import { percent } from "../format.js";
import { card, grid, note } from "../parts.js";
import { project } from "../project.js";
import { actionAddress } from "../routes.js";

const PLAIN = [{ title: "Column" }, { title: "Type" }];
const PROFILED = [{ title: "Missing", isNumber: true }, { title: "Distinct", isNumber: true }, { title: "Spread" }];

export function columnsTab(action: PageAction, sought?: string): Child {
  const { columns, profile: reading } = action;
  const profile = reading && "found" in reading ? reading.found : undefined;
  const absence = reading && "absence" in reading && note(reading.absence);
  if (columns.length === 0) return [note("Its columns are not known."), absence];
  const profiles = new Map(profile?.columns.map((column) => [column.name.toLowerCase(), column]));
  const rows = columns.map((column) => [
    nameCell(action, column, column.name === sought),
    html("code", "soft", column.type, column.isInferred && " (inferred)"),
    ...(profile ? profileCells(profiles.get(column.name.toLowerCase()), profile.rows) : []),
  ]);
  const titles = profile
    ? [...PLAIN, ...PROFILED, ...(project.showsValues ? [{ title: "Most frequent" }] : [])]
    : PLAIN;
  return [
    html("section", "card flush", grid(titles, rows)),
    absence,
    profile && findings(profile),
    profile &&
      note(
        `Profiled over all ${counted(profile.rows, "row")}. `,
        !project.showsValues && "Ranges and top values are left out of this page; --show-values adds them.",
      ),
  ];
}

function nameCell(action: PageAction, { name, description }: PageColumn, isSought: boolean): Child {
  const link = html(
    "a",
    {
      href: actionAddress(action, "lineage", name),
      class: "strong",
      title: "Show its lineage",
      "aria-current": isSought && "true",
    },
    name,
  );
  return html("div", "described", link, description && html("p", "soft", description));
}

function profileCells(column: PageColumnProfile | undefined, rows: number): Child[] {
  if (!column) return Array.from({ length: PROFILED.length + Number(project.showsValues) });
  const { missing, distinct, range, topValues } = column;
  const frequent = topValues?.map(({ value, count }) =>
    html("div", {}, html("code", { title: value }, value), html("span", "soft", grouped(count))),
  );
  return [
    html("span", { class: missing === 0 && "soft", title: counted(missing, "row") }, percent(missing, rows)),
    grouped(distinct),
    [histogram(column), range && html("small", "soft range", `${range[0]} to ${range[1]}`)],
    ...(frequent ? [html("div", "frequent", frequent)] : []),
  ];
}

function histogram({ histogram: shape }: PageColumnProfile): Child {
  if (!shape) return undefined;
  const highest = Math.max(1, ...shape.bins.map(({ count }) => count));
  const labels = shape.bins.map(({ count, bounds }) =>
    [bounds?.join(" to "), counted(count, "row")].filter(Boolean).join(": "),
  );
  const bars = shape.bins.map(({ count }, index) =>
    html("span", { "--share": count / highest, title: labels[index], class: count === 0 && "empty" }),
  );
  const label = `Histogram of ${shape.of}: ${labels.join("; ")}`;
  const drawn = html("div", { class: "histogram", role: "img", "aria-label": label, "data-of": shape.of }, bars);
  return html("div", "spread", drawn, shape.of === "lengths" && html("small", "soft", "by length"));
}

function findings({ findings: found }: PageProfile): Child {
  const entries = found.map(({ message, examples = [] }) =>
    html("li", {}, message, ...examples.map((example) => html("code", "chip", example))),
  );
  return found.length > 0 && card("Worth a look", undefined, html("ul", "findings", entries));
}
