import { grouped } from "../../../base/wording.js";
import type { ChartData, PageChart } from "../../page-data.js";
import { actionLink, caveats } from "../action-parts.js";
import { html, type Child } from "../dom.js";
import { card, note } from "../parts.js";
import { actionAt } from "../project.js";
import { barOf, numberWriter, tightScaleOf } from "./numbers.js";
import { plot, swatch } from "./plot.js";

export function chartCards(charts: readonly PageChart[]): Child {
  return charts.length > 0 && html("div", "charts", charts.map(chartCard));
}

function chartCard(chart: PageChart): HTMLElement {
  const table = actionAt(chart.action);
  const title = [chart.title, table && caveats(table)];
  const body = "found" in chart.data ? drawing(chart, chart.data.found) : note(chart.data.absence);
  const made = card(title, table && actionLink(table), body, chart.description && note(chart.description));
  made.classList.add(chart.type === "figure" ? "wide" : chart.type);
  return made;
}

export function drawing(chart: PageChart, data: ChartData): Child {
  if (chart.type === "figure") return figures(chart, data);
  const { rows, total } = data;
  const keys = chart.series.map(({ label }, index) => html("span", {}, swatch(index), label));
  const part = chart.type === "line" ? "last" : chart.ranked ? "largest" : "first";
  const cut = total > rows.length && html("span", {}, `The ${part} ${grouped(rows.length)} of ${grouped(total)}`);
  const legend = (keys.length > 1 || cut) && html("p", "legend", keys.length > 1 && keys, cut);
  return [chart.ranked ? ranking(chart, data) : plot(chart, data), legend];
}

function figures({ series }: PageChart, data: ChartData): HTMLElement {
  const { rows, numeric } = data;
  const entries = series.map((one, index) => {
    const cell = rows[0]?.cells[index];
    const text = numeric[index] ? numberWriter(one, data, index)(cell) : (cell ?? "NULL");
    return html("div", {}, html("dt", {}, one.label), html("dd", {}, text));
  });
  return html("dl", "figures", entries);
}

function ranking({ series }: PageChart, data: ChartData): HTMLElement {
  const { rows } = data;
  const writers = series.map((one, index) => numberWriter(one, data, index));
  const scale = tightScaleOf(rows.flatMap(({ cells }) => cells));
  const entries = rows.map(({ label, cells }) => [
    html("dt", { title: label, "--bars": series.length }, label),
    writers.map((write, index) =>
      html(
        "dd",
        {},
        html("span", { class: "meter", "data-series": index, ...barOf(cells[index], scale) }),
        html("span", "number", write(cells[index])),
      ),
    ),
  ]);
  return html("dl", "ranking", entries);
}
