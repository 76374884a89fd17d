import { diagnosticAt, type Diagnostic } from "../../base/diagnostic.js";
import type { Range, SourceFile } from "../../base/source.js";
import { endOfLine, findClosingBrace, MAX_NESTING, nextMatch } from "./javascript.js";

const SQL_MARKS = /\$\{|--|\/\*|'''|"""|['"`]/.source;
const BLOCK_OPENERS =
  /(?:config|js|pre_operations|post_operations|incremental_where|input "[^"\r\n]+"(?:,\s*"[^"\r\n]+"){0,2}) \{/.source;
const MARKS_IN_FILE = new RegExp(`${SQL_MARKS}|${BLOCK_OPENERS}`, "g");
const MARKS_IN_BLOCK = new RegExp(`${SQL_MARKS}|\\}`, "g");
const SEPARATOR = /---[^\S\r\n]*(?![^\r\n])/y;
const BLANK = /[^\S\r\n]/;

// Only a triple-quoted string can span lines. So a stray quote, as in "# don't", hides nothing beyond its line.
const MARKS_IN_QUOTES: Readonly<Record<string, RegExp>> = {
  "'": /\\[\\']|\$\{|['\n]/g,
  '"': /\\[\\"]|\$\{|["\n]/g,
  "`": /\\[\\`]|\$\{|[`\n]/g,
  "'''": /\\[\\']|\$\{|'''/g,
  '"""': /\\[\\"]|\$\{|"""/g,
};

/** Splits any text, however broken, into blocks, holes and SQL. */
export function splitSqlx(source: SourceFile): SqlxFile {
  const splitter = new Splitter(source);
  const nodes = splitter.readSql(MARKS_IN_FILE);
  return { source, nodes, diagnostics: splitter.diagnostics };
}

class Splitter {
  readonly diagnostics: Diagnostic[] = [];
  private readonly text: string;
  private at = 0;
  /** Where the text that is in no node yet begins. */
  private textStart = 0;
  private commentsCanClose = true;

  constructor(private readonly file: SourceFile) {
    this.text = file.text;
  }

  /** Reads up to the end of the file or, if `marks` include it, a closing brace. */
  readSql(marks: RegExp): SqlxNode[] {
    const nodes: SqlxNode[] = [];
    for (;;) {
      const match = nextMatch(marks, this.text, this.at);
      if (!match || match[0] === "}") {
        this.at = match?.index ?? this.text.length;
        this.endText(nodes, this.at);
        return nodes;
      }
      const mark = match[0];
      const start = match.index;
      this.at = start + mark.length;
      if (mark === "${") this.readHole(nodes, start);
      else if (mark === "--") this.readDashes(nodes, start);
      else if (mark === "/*") this.skipComment();
      else if (mark.endsWith("{")) this.readBlock(nodes, start);
      else this.readQuoted(nodes, MARKS_IN_QUOTES[mark] as RegExp);
    }
  }

  private endText(nodes: SqlxNode[], end: number): void {
    if (end > this.textStart) nodes.push({ kind: "text", start: this.textStart, end });
    this.textStart = end;
  }

  private add(nodes: SqlxNode[], node: Hole | Separator | JavaScriptBlock | SqlBlock): void {
    nodes.push(node);
    this.at = this.textStart = node.end;
  }

  private readHole(nodes: SqlxNode[], start: number): void {
    this.endText(nodes, start);
    const inner = this.readJavaScript(start);
    this.add(nodes, { kind: "hole", start, end: this.afterBrace(inner), inner });
  }

  private readDashes(nodes: SqlxNode[], dashes: number): void {
    const separator = nextMatch(SEPARATOR, this.text, dashes);
    if (!separator) {
      this.at = endOfLine(this.text, dashes);
      return;
    }
    let start = dashes;
    while (start > this.textStart && BLANK.test(this.text.charAt(start - 1))) start--;
    this.endText(nodes, start);
    this.add(nodes, { kind: "separator", start, end: dashes + separator[0].length });
  }

  private skipComment(): void {
    const close = this.commentsCanClose ? this.text.indexOf("*/", this.at) : -1;
    if (close >= 0) this.at = close + "*/".length;
    else this.commentsCanClose = false;
  }

  private readQuoted(nodes: SqlxNode[], marks: RegExp): void {
    for (;;) {
      const match = nextMatch(marks, this.text, this.at);
      this.at = match ? match.index + match[0].length : this.text.length;
      if (match?.[0] === "${") this.readHole(nodes, match.index);
      else if (!match?.[0].startsWith("\\")) return;
    }
  }

  private readBlock(nodes: SqlxNode[], start: number): void {
    this.endText(nodes, start);
    const opener = this.text.slice(start, this.at);
    const kind = opener.slice(0, opener.indexOf(" ")) as (JavaScriptBlock | SqlBlock)["kind"];
    if (kind === "config" || kind === "js") {
      const inner = this.readJavaScript(start);
      this.add(nodes, { kind, start, end: this.afterBrace(inner), inner });
      return;
    }
    const innerStart = (this.textStart = this.at);
    const children = this.readSql(MARKS_IN_BLOCK) as SqlNode[];
    const inner = { start: innerStart, end: this.at };
    if (this.at === this.text.length) this.reportUnclosed({ start, end: innerStart });
    const labels = Array.from(opener.matchAll(/"([^"]+)"/g), ([, label = ""]) => label);
    this.add(nodes, { kind, start, end: this.afterBrace(inner), inner, labels, nodes: children });
  }

  private readJavaScript(openerStart: number): Range {
    const opener = { start: openerStart, end: this.at };
    const close = findClosingBrace(this.text, this.at);
    if (close === "unclosed") this.reportUnclosed(opener);
    if (close === "too-deep") {
      const message = `The JavaScript here is nested more than ${MAX_NESTING} levels deep.`;
      this.diagnostics.push(diagnosticAt({ file: this.file, range: opener }, { code: "nested-too-deep", message }));
    }
    return { start: this.at, end: typeof close === "number" ? close : this.text.length };
  }

  private afterBrace(inner: Range): number {
    return Math.min(inner.end + 1, this.text.length);
  }

  private reportUnclosed(opener: Range): void {
    // An unclosed hole leaves the block around it unclosed too.
    if (this.diagnostics.length > 0) return;
    const message = `This ${this.text.slice(opener.start, opener.end)} is never closed.`;
    const hint = "Add the missing }, or close a quote, bracket or comment after it that was left open.";
    this.diagnostics.push(diagnosticAt({ file: this.file, range: opener }, { code: "unclosed-brace", message, hint }));
  }
}

/** SQL that comes out as written, with its strings and comments. */
export interface Text extends Range {
  readonly kind: "text";
}

/** `${...}` */
export interface Hole extends Range {
  readonly kind: "hole";
  /** What the braces hold. */
  readonly inner: Range;
}

/** `---`, with the blanks around it. */
export interface Separator extends Range {
  readonly kind: "separator";
}

export type SqlNode = Text | Hole | Separator;

export interface JavaScriptBlock extends Range {
  readonly kind: "config" | "js";
  readonly inner: Range;
}

export interface SqlBlock extends Range {
  readonly kind: "pre_operations" | "post_operations" | "incremental_where" | "input";
  readonly inner: Range;
  /** The parts of the name that an `input` stands in for. */
  readonly labels: readonly string[];
  /** They cover `inner`, in order, with no gap. */
  readonly nodes: readonly SqlNode[];
}

export type SqlxNode = SqlNode | JavaScriptBlock | SqlBlock;

export interface SqlxFile {
  readonly source: SourceFile;
  /** They cover the file, in order, with no gap. A block or hole that is never closed runs to the end. */
  readonly nodes: readonly SqlxNode[];
  readonly diagnostics: readonly Diagnostic[];
}

export type Statement = readonly (Text | Hole)[];

/** The SQL among `nodes`, cut at each separator. There is always at least one statement. */
export function statementsOf(nodes: readonly SqlxNode[]): Statement[] {
  let current: (Text | Hole)[] = [];
  const statements = [current];
  for (const node of nodes) {
    if (node.kind === "separator") statements.push((current = []));
    else if (node.kind === "text" || node.kind === "hole") current.push(node);
  }
  return statements;
}
