import { grouped } from "../../../base/wording.js";
import { formatGrid } from "../../../terminal/grid.js";
import { colours, printable } from "../../../terminal/text.js";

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

/** The lines for a terminal or a log. */
export function formatBlocks(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block, index) => [...(index > 0 ? [""] : []), ...terminalLines(block)]).map(defused);
}

function terminalLines(block: Block): readonly string[] {
  switch (block.kind) {
    case "heading":
      return [colours.bold(`${"#".repeat(block.level)} ${printable(block.text)}`)];
    case "paragraph":
      return [printable(block.text)];
    case "list":
      return block.items.map((item) => `- ${printable(item)}`);
    case "verbatim":
      return block.lines;
    case "grid":
      return formatGrid(block.columns, block.rows);
  }
}

/** CI systems obey a log's line that starts with `::`, or that holds `##[` or `##vso[`. */
export function defused(line: string): string {
  return line.replace(/^(\s*):(?=:)/, "$1\\:").replace(/##(\w*)\[/g, "##$1\\[");
}

/** GitHub drops a summary of more than 1 MiB altogether. */
const MOST_BYTES = 1_000_000;
const CUT_SHORT = "The rest does not fit here. The log has it.\n";

/** Whatever could begin markup. Within a word, an underscore can't. */
const MARKUP = /[&<>[\]\\`*~|$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
/** Words that GitHub turns into mentions, links or emoji even when they are escaped, except in code. */
const LINKED_WORD = /@|#\d|:\S|www\.|gh-\d/i;
/** What would make a line a heading, a list or a rule. */
const BLOCK_START = /^[\s#+=-]|(?<=^\d+)[.)]/;

const entity = (character: string): string => `&#${character.codePointAt(0)};`;

function inline(text: string): string {
  return printable(text).replace(/\S+/g, (word) => {
    const escaped = word.replace(MARKUP, entity);
    return LINKED_WORD.test(word) ? `<code>${escaped.replace(/@|:(?=\/)|(?<=www)\./gi, entity)}</code>` : escaped;
  });
}

const line = (text: string): string => inline(text).replace(BLOCK_START, entity);
const row = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;

export function markdownOf(blocks: readonly Block[]): string {
  const parts: string[] = [];
  let room = MOST_BYTES;
  for (const block of blocks) {
    const part = `${markdownLines(block).join("\n")}\n`;
    room -= Buffer.byteLength(part) + 1;
    parts.push(room < 0 ? CUT_SHORT : part);
    if (room < 0) break;
  }
  return parts.join("\n");
}

function markdownLines(block: Block): string[] {
  switch (block.kind) {
    case "heading":
      return [`${"#".repeat(block.level + 1)} ${inline(block.text)}`];
    case "paragraph":
      return [line(block.text)];
    case "list":
      return block.items.map((item) => `- ${line(item)}`);
    case "verbatim": {
      // Only a run of backticks as long as the fence could close it.
      const longest = (block.lines.join("\n").match(/`+/g) ?? []).reduce(
        (most, run) => (run.length > most.length ? run : most),
        "``",
      );
      return [`${longest}\`text`, ...block.lines, `${longest}\``];
    }
    case "grid":
      return [
        row(block.columns.map(({ title }) => inline(title))),
        row(block.columns.map(({ alignRight }) => (alignRight ? "---:" : "---"))),
        ...block.rows.map((cells) => row(cells.map(inline))),
      ];
  }
}
