import { builders, printer } from "prettier/doc";
import type { SourceFile } from "../base/source.js";
import type { FormatSettings } from "../dataform/project/sqlxc-settings.js";
import {
  splitSqlx,
  type Hole,
  type JavaScriptBlock,
  type Separator,
  type SqlBlock,
  type SqlxNode,
  type Text,
} from "../dataform/sqlx/split.js";
import { formatJavaScriptBlock } from "./javascript.js";
import { leaveAlone } from "./left-alone.js";
import { foldBrackets } from "./sql/clauses.js";
import { isLineComment, piecesOf } from "./sql/pieces.js";
import { layOutStatements } from "./sql/statements.js";
import { tokensOf, type SqlToken } from "./sql/tokens.js";

const SQL_WIDTH = 100;
const INDENT = "  ";

export type Section =
  { readonly kind: "sql"; readonly tokens: readonly SqlToken[] } | Separator | JavaScriptBlock | SqlBlock;

export function sectionsOfFile(file: SourceFile): Section[] {
  const { nodes, diagnostics } = splitSqlx(file);
  if (diagnostics[0]) leaveAlone(file, "a block or a ${} in it is never closed, or is nested too deep", nodes.at(-1));
  return sectionsOf(file, nodes);
}

/** The blocks and separators, and the stretches of SQL between them that are not blank. */
export function sectionsOf(file: SourceFile, nodes: readonly SqlxNode[]): Section[] {
  const sections: Section[] = [];
  let parts: (Text | Hole)[] = [];
  for (const node of [...nodes, undefined]) {
    if (node?.kind === "text" || node?.kind === "hole") {
      parts.push(node);
      continue;
    }
    const tokens = tokensOf(file, parts);
    const last = tokens.at(-1);
    parts = [];
    if (last) sections.push({ kind: "sql", tokens });
    if (!node) break;
    if (last?.end === node.start && node.kind !== "separator" && (last.kind !== "comment" || isLineComment(last))) {
      leaveAlone(file, "this block starts in the middle of a word or a comment", node);
    }
    sections.push(node);
  }
  return sections;
}

export async function formatSqlx(file: SourceFile, settings: FormatSettings): Promise<string> {
  const text = await formatSections(file, sectionsOfFile(file), settings);
  return text && `${text}\n`;
}

async function formatSections(
  file: SourceFile,
  sections: readonly Section[],
  settings: FormatSettings,
  block?: SqlBlock,
): Promise<string> {
  const margin = block ? INDENT : "";
  let text = "";
  // SQL runs on across the blocks that interrupt it.
  let startsStatement = block?.kind !== "incremental_where";
  for (const [index, section] of sections.entries()) {
    text += spaceBetween(file, sections[index - 1], section, block);
    if (section.kind === "sql") {
      text += margin + formatSql(file, section.tokens, settings, { startsStatement, isIndented: Boolean(block) });
      const last = section.tokens.findLast(({ kind }) => kind !== "comment");
      if (last) startsStatement = last.key === ";";
    } else if (section.kind === "separator") {
      text += `${margin}---`;
      startsStatement = true;
    } else {
      text += await ("nodes" in section
        ? formatSqlBlock(file, section, settings)
        : formatJavaScriptBlock(file, section, settings));
    }
  }
  return text;
}

/** A blank line, except inside a block, and after a comment that stood right above what follows. */
function spaceBetween(
  file: SourceFile,
  previous: Section | undefined,
  next: Section,
  block: SqlBlock | undefined,
): string {
  if (!previous) return "";
  const last = previous.kind === "sql" ? previous.tokens.at(-1) : undefined;
  const isCaption =
    last?.kind === "comment" && next.kind !== "sql" && !/\n\s*\n/.test(file.text.slice(last.end, next.start));
  return block || isCaption ? "\n" : "\n\n";
}

async function formatSqlBlock(file: SourceFile, block: SqlBlock, settings: FormatSettings): Promise<string> {
  const labels = block.labels.map((label) => `"${label}"`).join(", ");
  const contents = await formatSections(file, sectionsOf(file, block.nodes), settings, block);
  return `${block.kind} ${labels && `${labels} `}{${contents && `\n${contents}\n`}}`;
}

function formatSql(
  file: SourceFile,
  tokens: readonly SqlToken[],
  settings: FormatSettings,
  { startsStatement, isIndented }: { startsStatement: boolean; isIndented: boolean },
): string {
  const doc = layOutStatements(foldBrackets(piecesOf(tokens, file.text, settings), file), startsStatement);
  const options = { printWidth: settings.width ?? SQL_WIDTH, tabWidth: INDENT.length, useTabs: false };
  return printer.printDocToString(isIndented ? builders.indent(doc) : doc, options).formatted.trim();
}
