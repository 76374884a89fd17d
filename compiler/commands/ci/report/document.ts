import { grouped } from "../../../base/counts.js";

// What a report says, apart from how it looks. All text in it is plain, and each format escapes it in its own way.

export interface Grid {
  readonly kind: "grid";
  readonly columns: readonly { readonly title: string; readonly alignRight?: boolean }[];
  readonly rows: readonly (readonly string[])[];
}

export type Block =
  | { readonly kind: "heading"; readonly level: 1 | 2 | 3; readonly text: string }
  | { readonly kind: "paragraph"; readonly text: string }
  | { readonly kind: "list"; readonly items: readonly string[] }
  /** Lines that are already laid out, such as a code frame. */
  | { readonly kind: "verbatim"; readonly lines: readonly string[] }
  | Grid;

/** A pull request's page takes only so much, and nobody reads further. */
const MOST_ITEMS = 50;
const LONGEST_CELL = 120;

export const paragraph = (text: string): Block => ({ kind: "paragraph", text });

/** Nothing, if there is nothing to put under the heading. */
export function section(text: string, blocks: readonly Block[], level: 2 | 3 = 2): Block[] {
  return blocks.length > 0 ? [{ kind: "heading", level, text }, ...blocks] : [];
}

/** The blocks of the first items, and word of the rest. */
export function firstOf<T>(items: readonly T[], show: (first: readonly T[]) => Block[]): Block[] {
  if (items.length === 0) return [];
  const unseen = items.length - MOST_ITEMS;
  const rest = unseen > 0 ? [paragraph(`And ${grouped(unseen)} more; --json gives all.`)] : [];
  return [...show(items.slice(0, MOST_ITEMS)), ...rest];
}

export const list = (items: readonly string[]): Block[] => firstOf(items, (first) => [{ kind: "list", items: first }]);

export function grid(columns: Grid["columns"], rows: Grid["rows"]): Block[] {
  return firstOf(rows, (first) => [{ kind: "grid", columns, rows: first.map((row) => row.map(shortened)) }]);
}

function shortened(text: string): string {
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL).replace(/\p{Cs}$/u, "")}...` : text;
}

export const textColumns = (...titles: string[]): Grid["columns"] => titles.map((title) => ({ title }));
export const numberColumns = (...titles: string[]): Grid["columns"] =>
  titles.map((title) => ({ title, alignRight: true }));
