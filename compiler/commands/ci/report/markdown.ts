import { printable } from "../../../terminal/text.js";
import type { Block } from "./document.js";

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
    const part = `${linesOf(block).join("\n")}\n`;
    room -= Buffer.byteLength(part) + 1;
    parts.push(room < 0 ? CUT_SHORT : part);
    if (room < 0) break;
  }
  return parts.join("\n");
}

function linesOf(block: Block): string[] {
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
