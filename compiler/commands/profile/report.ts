import type { PlainValue } from "../../base/plain-value.js";
import { counted, grouped } from "../../base/wording.js";
import { formatGrid, type GridColumn } from "../../terminal/grid.js";
import { colours, printable } from "../../terminal/text.js";
import type { ColumnProfile, Finding, Histogram, Profile } from "./index.js";

const BARS = "▁▂▃▄▅▆▇█";
const EMPTY_BIN = "·";
const LONGEST_END = 20;
const LONGEST_TOP_VALUE = 24;
const LONGEST_EXAMPLE = 50;
const TOP_VALUES_SHOWN = 3;
const MEAN_DIGITS = 6;

const FIGURES: readonly GridColumn[] = [
  { title: "column" },
  { title: "type" },
  ...["missing", "distinct", "mismatched"].map((title) => ({ title, alignRight: true })),
  { title: "minimum" },
  { title: "maximum" },
  { title: "mean", alignRight: true },
];
const VALUES: readonly GridColumn[] = [{ title: "column" }, { title: "histogram" }, { title: "top values" }];

export function formatProfile(name: string, { rows, columns, findings }: Profile): string[] {
  const heading = `${colours.bold(printable(name))}: ${counted(rows, "row")}, ${counted(columns.length, "column")}`;
  const filled = columns.filter(({ distinct }) => distinct > 0);
  return [
    heading,
    "",
    ...formatGrid(FIGURES, columns.map(figuresOf)),
    ...(filled.length > 0 ? ["", ...formatGrid(VALUES, filled.map(valuesOf))] : []),
    "",
    ...(findings.length > 0 ? findings.flatMap(formatFinding) : ["Nothing stands out."]),
  ];
}

function figuresOf(column: ColumnProfile): string[] {
  const { name, type, looksLike, missing, distinct, mismatched, minimum, maximum, mean } = column;
  return [
    name,
    looksLike ? `${type} (${looksLike})` : shortened(type, LONGEST_TOP_VALUE),
    ...[missing, distinct, mismatched].map(grouped),
    ...[minimum, maximum].map((end) => (end === undefined ? "" : shown(end, column, LONGEST_END))),
    mean === undefined ? "" : formatMean(mean),
  ];
}

function formatMean(mean: number): string {
  return String(Math.abs(mean) >= 10 ** MEAN_DIGITS ? Math.round(mean) : Number(mean.toPrecision(MEAN_DIGITS)));
}

function valuesOf(column: ColumnProfile): string[] {
  const top = column.topValues
    .slice(0, TOP_VALUES_SHOWN)
    .map(({ value, count }) => `${shown(value, column, LONGEST_TOP_VALUE)} (${grouped(count)})`);
  return [column.name, column.histogram ? barsOf(column.histogram) : "", top.join(", ")];
}

function barsOf({ of, bins }: Histogram): string {
  const highest = Math.max(...bins.map(({ count }) => count));
  const bars = bins.map(({ count }) => BARS[Math.ceil((count / highest) * BARS.length) - 1] ?? EMPTY_BIN).join("");
  return of === "lengths" ? `${bars} by length` : bars;
}

function shown(value: PlainValue, { type }: ColumnProfile, longest: number): string {
  if (typeof value === "object") return shortened(JSON.stringify(value), longest);
  if (typeof value === "number" || type === "INT64") return String(value);
  const text = shortened(String(value), longest);
  return type === "STRING" ? JSON.stringify(text) : text;
}

function shortened(text: string, longest: number): string {
  const characters = [...text];
  return characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : text;
}

function formatFinding({ message, examples }: Finding): string[] {
  const groups = examples.map((group) => group.map((text) => JSON.stringify(shortened(text, LONGEST_EXAMPLE))));
  const lines = groups.every(({ length }) => length === 1) ? [groups.flat()] : groups;
  const details = lines.filter(({ length }) => length > 0).map((values) => `  ${printable(values.join(", "))}`);
  return [`${colours.yellow("!")} ${printable(message)}`, ...details.map(colours.dim)];
}
