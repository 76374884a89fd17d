import type { AstPath, Doc, ParserOptions, Plugin } from "prettier";
import { utils } from "prettier/doc";
import { parsers } from "prettier/plugins/babel";
import * as estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";
import type { Range, SourceFile } from "../base/source.js";
import type { FormatSettings } from "../dataform/project/sqlxc-settings.js";
import type { JavaScriptBlock } from "../dataform/sqlx/split.js";
import { leaveAlone } from "./left-alone.js";

const WIDTH = 120;

interface SyntaxNode {
  readonly type?: string;
  readonly extra?: { readonly raw?: string };
  readonly comments?: unknown;
  /** Those of a property. */
  readonly computed?: boolean;
  readonly value?: SyntaxNode;
}

const LITERALS = ["StringLiteral", "DirectiveLiteral", "NumericLiteral", "BigIntLiteral", "RegExpLiteral"];

const isTextProperty = ({ type, computed, value }: SyntaxNode): boolean =>
  type === "ObjectProperty" && !computed && value?.type === "StringLiteral" && !value.comments;

/** Prettier would choose its own quotes and spelling of numbers, and would put a long description below its key. */
const KEEPING_LITERALS: Plugin = {
  ...estree,
  parsers,
  printers: {
    estree: {
      ...estree.printers.estree,
      print(path: AstPath<SyntaxNode>, options, print, ...rest): Doc {
        const printChild = print as unknown as (name: string) => Doc;
        if (isTextProperty(path.node)) return [printChild("key"), ": ", printChild("value")];
        const { type = "", extra } = path.node;
        const isKept = LITERALS.includes(type) && extra?.raw !== undefined;
        return isKept ? utils.replaceEndOfLine(extra.raw) : estree.printers.estree.print(path, options, print, ...rest);
      },
    },
  },
};

/** What makes a block's braces a whole program. Each is as wide as the block's own opening. */
const PREFIXES = { config: "conf = ", js: "" } as const;

export function formatScript(file: SourceFile, settings: FormatSettings): Promise<string> {
  return formatCode(file.text, file, 0, settings);
}

export async function formatJavaScriptBlock(
  file: SourceFile,
  block: JavaScriptBlock,
  settings: FormatSettings,
): Promise<string> {
  const prefix = PREFIXES[block.kind];
  const formatted = await formatCode(codeOf(file, block), file, block.inner.start - 1 - prefix.length, settings);
  return `${block.kind} ${formatted.slice(formatted.indexOf("{"), formatted.lastIndexOf("}") + 1)}`;
}

export function codeOf({ text }: SourceFile, { kind, inner }: JavaScriptBlock): string {
  return `${PREFIXES[kind]}{${text.slice(inner.start, inner.end)}}`;
}

const parserFor = ({ path }: SourceFile): "babel" | "babel-ts" => (path.endsWith(".ts") ? "babel-ts" : "babel");

/** `offset` is where the code would start in the file. */
async function formatCode(
  code: string,
  file: SourceFile,
  offset: number,
  { width = WIDTH }: FormatSettings,
): Promise<string> {
  try {
    return await format(code, {
      parser: parserFor(file),
      plugins: [KEEPING_LITERALS],
      printWidth: width,
      quoteProps: "preserve",
      embeddedLanguageFormatting: "off",
    });
  } catch (error) {
    const { message, cause } = error as { message: string; cause?: { pos?: number } };
    const start = Math.max(0, offset + (cause?.pos ?? 0));
    const range: Range = { start, end: start + 1 };
    return leaveAlone(file, `its JavaScript cannot be read: ${message.replace(/\.? \(\d+:\d+\)[^]*/, "")}`, range);
  }
}

/** Where things stand, and how they are punctuated. */
const LAYOUT_KEYS = new Set(
  "start end loc range extra tokens errors leadingComments trailingComments innerComments trailingComma __contentEnd".split(
    " ",
  ),
);

/** The syntax tree and the comments as text, in which layout, optional semicolons, commas and brackets play no part. */
export async function meaningOfCode(code: string, file: SourceFile): Promise<string> {
  const tree: unknown = await parsers[parserFor(file)].parse(code, { originalText: code } as ParserOptions);
  return JSON.stringify(tree, (key, value: unknown) => {
    if (LAYOUT_KEYS.has(key)) return undefined;
    if (key === "comments") return (value as { value: string }[]).map((one) => one.value.replace(/\s+/g, "")).sort();
    if (Array.isArray(value)) return (value as (SyntaxNode | null)[]).filter((node) => node?.type !== "EmptyStatement");
    return typeof value === "bigint" ? String(value) : value;
  });
}
