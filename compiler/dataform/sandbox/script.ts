import { Script } from "node:vm";
import { diagnosticAt, startOf, UserError, type Diagnostic, type Site } from "../../base/diagnostic.js";
import { lastIndexUpTo, type Range, type SourceFile } from "../../base/source.js";

/** JavaScript put together from stretches of one file and glue of ours, which knows its way back to the file. */
export class GeneratedCode {
  text = "";
  private readonly copies: { readonly offset: number; readonly range: Range }[] = [];

  constructor(readonly file: SourceFile) {}

  glue(text: string): this {
    this.text += text;
    return this;
  }

  copy(range: Range): this {
    this.copies.push({ offset: this.text.length, range });
    return this.glue(this.file.text.slice(range.start, range.end));
  }

  /** Adds a translation of the whole file that keeps each line where it was. */
  translation(text: string): this {
    let start = 0;
    const lines = text.split("\n");
    this.file.text.split("\n").forEach((line, index) => {
      this.copies.push({ offset: this.text.length, range: { start, end: start + line.length } });
      this.glue(`${lines[index] ?? ""}\n`);
      start += line.length + 1;
    });
    return this.glue(lines.slice(this.copies.length).join("\n"));
  }

  private lineStarts?: readonly number[];

  /** The word in the file that lies at a line and column (both from 1) of the code. */
  siteAt(line: number, column: number): Site {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/[\n\u2028\u2029]/g), ({ index }) => index + 1)];
    const offset = (this.lineStarts[line - 1] ?? this.text.length) + column - 1;
    const copy = this.copies[lastIndexUpTo(this.copies, offset, (copy) => copy.offset)];
    const start = copy ? Math.min(copy.range.start + Math.max(0, offset - copy.offset), copy.range.end) : 0;
    WORD.lastIndex = start;
    return { file: this.file, range: { start, end: start + (WORD.exec(this.file.text)?.[0].length ?? 1) } };
  }
}

const WORD = /[\w$]+/y;

/** A file's code, compiled once and fit to run in any number of sandboxes. */
export interface Compiled {
  readonly code: GeneratedCode;
  readonly script: Script;
}

/** Marks the project's files in a stack trace. */
export const FILE_MARK = "project:";

/** Throws a `UserError` if the code is not JavaScript. */
export function compileScript(code: GeneratedCode): Compiled {
  try {
    return { code, script: new Script(code.text, { filename: FILE_MARK + code.file.path }) };
  } catch (error) {
    throw new UserError([syntaxError(code, error as Error)]);
  }
}

function syntaxError(code: GeneratedCode, { name, message, stack = "" }: Error): Diagnostic {
  if (name === "RangeError") {
    return diagnosticAt(startOf(code.file), {
      code: "nested-too-deep",
      message: "The JavaScript in this file is nested too deep to be read.",
    });
  }
  // Node starts the stack with "file:line", then that line, then marks under the fault.
  const [, line = "1", indent = ""] = /^.*:(\d+)\n.*\n([ \t]*)/.exec(stack) ?? [];
  const site = code.siteAt(Number(line), indent.length + 1);
  // Past the file's end, the token that V8 names is one of ours.
  const end = code.file.text.trimEnd().length;
  const isPastEnd = site.range.start >= end;
  const cause = isPastEnd ? "its brackets or quotes do not pair up" : message;
  return diagnosticAt(isPastEnd ? { ...site, range: { start: end - 1, end } } : site, {
    code: "javascript-syntax",
    message: `This is not valid JavaScript: ${cause}.`,
  });
}
