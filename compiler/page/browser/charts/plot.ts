import type { ChartData, PageChart } from "../../page-data.js";
import { fill, html, svg, textWidth, type Child } from "../dom.js";
import { barOf, briefly, numberIn, numberWriter, scaleOf, type Scale } from "./numbers.js";

const LABEL_PIXELS = { gap: 7, widest: 120 };
/** As in charts.css. */
const LABEL_FONT = "11px";
const READOUT_GAP = 8;
const MONTH_NAME = /\b(January|February|March|April|June|July|August|September|October|November|December)\b/g;
const MONTH_LETTERS = 3;

const axisLabel = (label: string): string => label.replace(MONTH_NAME, (month) => month.slice(0, MONTH_LETTERS));

export const swatch = (series: number): HTMLElement => html("span", { class: "swatch", "data-series": series });

/** Upright bars or lines, with a slot for each row. CSS sizes it, so it fits any width. */
export function plot(chart: PageChart, data: ChartData): HTMLElement {
  const { rows } = data;
  const scale = scaleOf(rows.flatMap(({ cells }) => cells));
  const [unit = { label: "" }] = chart.series;
  const rules = scale.ticks.map((tick) =>
    html("div", { class: "tick", "--from": scale.shareOf(tick) }, html("span", {}, briefly(tick, unit))),
  );
  const area = html(
    "div",
    { class: "area", tabindex: 0, role: "group", "aria-label": `${chart.title}. The arrow keys read its values.` },
    rules,
    chart.type === "line" ? lines(chart, data, scale) : columns(data, scale),
  );
  addReadout(area, chart, data);
  return html("div", { class: "plot", "--slots": rows.length }, area, axis(rows.map(({ label }) => axisLabel(label))));
}

/** Labels as many slots as there is room to label in full, and again whenever its width changes. */
function axis(labels: readonly string[]): HTMLElement {
  const made = html("div", { class: "labels", "aria-hidden": "true" });
  new ResizeObserver(() => {
    const slotWidth = made.clientWidth / labels.length;
    if (slotWidth === 0) return;
    const widest = Math.max(...labels.map((label) => textWidth(label, LABEL_FONT)));
    const room = Math.min(widest, LABEL_PIXELS.widest) + LABEL_PIXELS.gap;
    const every = Math.ceil(room / slotWidth);
    // The last label must end within the chart.
    const isLabelled = (slot: number): boolean =>
      slot % every === 0 &&
      (every === 1 || slot === 0 || (labels.length - slot - 0.5) * slotWidth >= room / 2 - LABEL_PIXELS.gap);
    made.style.setProperty("--every", String(every));
    fill(
      made,
      labels.map((label, slot) => isLabelled(slot) && html("span", { "--slot": slot, title: label }, label)),
    );
  }).observe(made);
  return made;
}

function columns({ rows }: ChartData, scale: Scale): HTMLElement {
  const slots = rows.map(({ cells }) =>
    html("div", {}, ...cells.map((cell, series) => html("span", { "data-series": series, ...barOf(cell, scale) }))),
  );
  return html("div", "columns", slots);
}

function lines({ series }: PageChart, { rows }: ChartData, { shareOf }: Scale): SVGElement {
  const paths = series.map((_, index) => {
    const steps = rows.map(({ cells }, slot) => {
      const value = numberIn(cells[index]);
      if (value === undefined) return "";
      const point = `${slot + 0.5},${1 - shareOf(value)}`;
      // A missing value breaks the line, and a point on its own is drawn as a dot.
      return numberIn(rows[slot - 1]?.cells[index]) === undefined ? `M${point}h0` : `L${point}`;
    });
    return svg("path", { d: steps.join(""), "data-series": index });
  });
  return svg("svg", { viewBox: `0 0 ${rows.length} 1`, preserveAspectRatio: "none" }, paths.toReversed());
}

/** Shows one row's values, under the pointer or by the arrow keys. */
function addReadout(area: HTMLElement, { series }: PageChart, data: ChartData): void {
  const { rows } = data;
  const writers = series.map((one, index) => numberWriter(one, data, index));
  const readout = html("div", { class: "readout", role: "status" });
  const cursor = html("div", "cursor", readout);
  let slot = 0;
  const moveTo = (wanted: number): void => {
    slot = Math.max(0, Math.min(rows.length - 1, wanted));
    const { label, cells } = rows[slot] ?? { label: "", cells: [] };
    const values = series.map((one, index): Child =>
      html("div", {}, swatch(index), one.label, html("b", {}, writers[index]?.(cells[index]))),
    );
    cursor.style.setProperty("--slot", String(slot));
    fill(readout, html("strong", {}, label), values);
    // It lies beside the cursor, on the side with more room, and always within the window.
    const [at, width] = [cursor.getBoundingClientRect().left, readout.offsetWidth];
    const beside = slot < rows.length / 2 ? at + READOUT_GAP : at - READOUT_GAP - width;
    const left = Math.max(READOUT_GAP, Math.min(beside, document.documentElement.clientWidth - READOUT_GAP - width));
    readout.style.left = `${left - at}px`;
  };
  area.append(cursor);
  area.addEventListener("focus", () => moveTo(slot));
  // A finger that taps does not move.
  for (const type of ["pointerdown", "pointermove"] as const) {
    area.addEventListener(type, ({ clientX }) => {
      const { left, width } = area.getBoundingClientRect();
      moveTo(Math.floor(((clientX - left) / width) * rows.length));
    });
  }
  area.addEventListener("keydown", (event) => {
    const wanted = { ArrowLeft: slot - 1, ArrowRight: slot + 1, Home: 0, End: rows.length }[event.key];
    if (wanted === undefined || event.altKey) return;
    event.preventDefault();
    moveTo(wanted);
  });
}
