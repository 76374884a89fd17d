import type { MarkupContent } from "vscode-languageserver";
import { shortName } from "../base/table-name.js";
import { formatType, type Field } from "../base/types.js";
import type { Key } from "../base/validate.js";
import { fold } from "../googlesql/analysis/names.js";
import type { FunctionDefinition } from "../googlesql/functions/definition.js";
import type { Action } from "../model/action.js";
import type { Snapshot } from "./snapshot.js";

/** Past this, a hover is no longer read. */
const MOST_CHARACTERS = 8000;

/** Text that no Markdown reader takes for a link, an image, HTML or anything else. */
export function plain(text: string): string {
  return text
    .trim()
    .replace(/[\\`*_[\]<>#|~&!$@=+]|:(?=\/\/)|(?<=www|^\s*\d+)[.)]|(?<=^\s*)-/gim, "\\$&")
    .replace(/\s*[\r\n]\s*/g, "  \n");
}

/** A block whose fence is longer than any that the text holds. */
export function code(text: string, language = "sql"): string {
  const shown = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}\n...` : text;
  const longest = Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}

export function markdown(...paragraphs: readonly (string | false | undefined)[]): MarkupContent {
  return { kind: "markdown", value: paragraphs.filter(Boolean).join("\n\n") };
}

export const formatField = ({ name, type }: Field): string =>
  type.kind === "UNKNOWN" ? name : `${name} ${formatType(type)}`;

/** What the action's config says of a column, or of a field in one. */
export function noteOn(action: Action | undefined, path: readonly string[]): string | undefined {
  return action?.columns.find((note) => fold(note.path.join(".")) === fold(path.join(".")))?.description;
}

export function describeTable(snapshot: Snapshot, action: Action): MarkupContent {
  const { hasMoreColumns = true } = snapshot.checkOf(action) ?? {};
  const lines = snapshot.columnsOf(action).map((column) => {
    const note = [column.isInferred && "(inferred)", noteOn(action, [column.name])].filter(Boolean).join(" ");
    return note ? `${formatField(column)}  -- ${note.replace(/\s+/g, " ")}` : formatField(column);
  });
  return markdown(
    `**${plain(shortName(action.target))}** (${action.kind})`,
    action.description && plain(action.description),
    lines.length > 0 && code(lines.join("\n")),
    hasMoreColumns && (lines.length > 0 ? "It may have further columns." : "Its columns are not known."),
  );
}

export function describeFunction(name: string, { signatures, summary }: FunctionDefinition): MarkupContent {
  return markdown(code(signatures.map((signature) => name + signature).join("\n")), summary);
}

export function describeKey({ about, shape }: Key): MarkupContent {
  return markdown(plain(about), plain(`It takes ${shape.expected}.`));
}
