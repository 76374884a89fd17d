import { formatGrid } from "../../../terminal/grid.js";
import { colours, printable } from "../../../terminal/text.js";
import type { Block } from "./document.js";

/** The lines for a terminal or a log. */
export function formatBlocks(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block, index) => [...(index > 0 ? [""] : []), ...linesOf(block)]).map(defused);
}

function linesOf(block: Block): readonly string[] {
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
