import picocolors from "picocolors";
import type { Diagnostic } from "../base/diagnostic.js";
import { formatPlace, type Place } from "../base/source.js";
import { takesColour } from "./text.js";

type Colours = ReturnType<typeof picocolors.createColors>;

const COLOUR_BY_SEVERITY = { error: "red", warning: "yellow", note: "cyan" } as const;
const FRAME_WIDTH = 140;
const CUT = "...";

/** Each with its place, cause, code frame and hint, and a blank line between them. */
export function formatDiagnostics(diagnostics: readonly Diagnostic[], { colour = false } = {}): string {
  const colours = picocolors.createColors(colour);
  return diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, colours)).join("\n");
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  process.stderr.write(formatDiagnostics(diagnostics, { colour: takesColour(process.stderr) }));
}

function formatDiagnostic({ severity, message, hint, place }: Diagnostic, colours: Colours): string {
  const paint = colours[COLOUR_BY_SEVERITY[severity]];
  const where = place ? `${colours.bold(printable(formatPlace(place)))}: ` : "";
  const lines = [`${where}${colours.bold(paint(severity))}: ${printable(message)}`];
  if (place) lines.push(...codeFrame(place, paint, colours.dim));
  if (hint) lines.push(`  ${printable(hint)}`);
  return `${lines.join("\n")}\n`;
}

/** A file's control characters must not reach the terminal as commands. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

function codeFrame(
  { line, column, length = 1, lineText }: Place,
  paint: Colours["red"],
  dim: Colours["dim"],
): string[] {
  if (line === undefined || !lineText) return [];
  const start = (column ?? 1) - 1;
  const from = lineText.length > FRAME_WIDTH ? Math.max(0, start - FRAME_WIDTH / 2) : 0;
  const to = from + FRAME_WIDTH;
  const before = (from > 0 ? CUT : "") + lineText.slice(from, start);
  const shown = before + lineText.slice(start, to) + (to < lineText.length ? CUT : "");
  const source = `${dim(`  ${line} |`)} ${printable(shown)}`;
  if (column === undefined) return [source];
  const marks = "^".repeat(Math.max(1, Math.min(length, to - start)));
  return [source, `${dim(`  ${" ".repeat(String(line).length)} |`)} ${blanksUnder(before)}${paint(marks)}`];
}

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303F\u30FC\uFF01-\uFF60]/u;

/** As wide as `text` on a terminal, whatever its tab stops. */
function blanksUnder(text: string): string {
  return text.replace(/\p{M}/gu, "").replace(/[^\t]/gu, (character) => (WIDE.test(character) ? "  " : " "));
}
