import stringWidth from "string-width";
import { colours, printable } from "./text.js";

export interface GridColumn {
  readonly title: string;
  readonly alignRight?: boolean;
}

// A longer cell is shown whole, but does not widen its column for every other row.
const WIDEST_COLUMN = 100;

/** Lays cells out in columns under a ruled heading, and gives the lines. */
export function formatGrid(columns: readonly GridColumn[], rows: readonly (readonly string[])[]): string[] {
  const [titles = [], ...body] = [columns.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const widths = titles.map((title, index) =>
    body.reduce(
      (widest, row) => Math.max(widest, Math.min(stringWidth(row[index] ?? ""), WIDEST_COLUMN)),
      stringWidth(title),
    ),
  );
  const line = (cells: readonly string[]): string =>
    cells
      .map((cell, index) => {
        const padding = " ".repeat(Math.max(0, (widths[index] ?? 0) - stringWidth(cell)));
        return columns[index]?.alignRight ? padding + cell : cell + padding;
      })
      .join("  ")
      .trimEnd();
  const rule = widths.map((width) => "─".repeat(width)).join("  ");
  return [colours.bold(line(titles)), colours.dim(rule), ...body.map(line)];
}
