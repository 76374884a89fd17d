import type { InferredCheck } from "../analysis/guesses.js";
import type { ActionCheck, CheckedColumn, ProjectCheck } from "../analysis/index.js";
import { isError, type Diagnostic } from "../base/diagnostic.js";
import { formatPlace } from "../base/source.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { formatType } from "../base/types.js";
import { counted } from "../base/wording.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { UNDESCRIBED_TABLE } from "../googlesql/analysis/index.js";
import { buildsTable } from "../model/action.js";
import { printable } from "../terminal/text.js";

/** Longer lists are for `--json`. */
const MOST_LISTED = 20;

export interface CheckJson {
  readonly actions: readonly {
    readonly name: string;
    readonly table: string;
    readonly type: string;
    readonly file: string;
    readonly status: ActionCheck["status"];
    readonly columns?: readonly ColumnJson[];
    readonly hasMoreColumns?: boolean;
  }[];
  readonly diagnostics: readonly (Omit<Diagnostic, "place"> & { file?: string; line?: number; column?: number })[];
}

interface ColumnJson {
  readonly name: string;
  readonly type: string;
  readonly sources: readonly { readonly table: string; readonly column: string }[];
  readonly inferred?: true;
}

export function checkJson({ actions, diagnostics }: ProjectCheck): CheckJson {
  return {
    actions: actions.map(({ action, status, columns, hasMoreColumns }) => ({
      name: shortName(action.target),
      table: fullName(action.target),
      type: action.kind,
      file: action.place.file,
      status,
      ...(makesTable(action) && { columns: columns.map(columnJson), hasMoreColumns }),
    })),
    diagnostics: diagnostics.map(({ code, severity, message, hint, place }) => {
      return { code, severity, message, hint, file: place?.file, line: place?.line, column: place?.column };
    }),
  };
}

function makesTable(action: ActionCheck["action"]): boolean {
  return buildsTable(action) || action.kind === "declaration";
}

function columnJson({ name, type, sources = [], isInferred }: CheckedColumn): ColumnJson {
  return {
    name,
    type: formatType(type),
    sources: sources.map(({ table, path }) => ({ table: fullName(table), column: path.join(".") })),
    ...(isInferred && { inferred: true }),
  };
}

/** What could not be checked, and then the totals. The errors themselves are printed apart. */
export function checkSummary(check: InferredCheck): string {
  const paragraphs = [undescribedTables(check), uncheckedConstructs(check), totals(check)];
  return `${paragraphs.filter((text) => text !== "").join("\n\n")}\n`;
}

function undescribedTables({ actions, inferred }: InferredCheck): string {
  // A table of the project's own is unknown only because of a problem that is reported elsewhere.
  const own = new Set(
    actions.filter(({ status }) => status !== "skipped").map(({ action }) => fullName(action.target)),
  );
  const tables = actions.flatMap(({ undescribed }) => undescribed).filter((table) => !own.has(fullName(table)));
  const names = [...new Set(tables.map(shortName))].sort();
  const example = tables.find(({ dataset }) => dataset.toUpperCase() !== "INFORMATION_SCHEMA");
  const hint = example
    ? `\nTo check that too, run sqlxc fixtures and correct the columns that it writes, or add rows in a file such as ${fixturePath(example)}.`
    : "";
  const lines = names.map((name) =>
    inferred.get(name) ? `${name} (${counted(inferred.get(name) ?? 0, "column")} inferred)` : name,
  );
  return names.length === 0
    ? ""
    : `The columns of these tables are not known, so what uses them was not checked:\n${list(lines)}${hint}`;
}

function fixturePath({ dataset, name }: TableName): string {
  return `${FIXTURES_FOLDER}/${dataset}/${name.replace(/\*$/, "<suffix>")}.csv`;
}

function uncheckedConstructs({ diagnostics }: ProjectCheck): string {
  const firstByMessage = new Map<string, Diagnostic>();
  for (const note of diagnostics) {
    const isListed = note.severity === "note" && note.code !== UNDESCRIBED_TABLE;
    if (isListed && !firstByMessage.has(note.message)) firstByMessage.set(note.message, note);
  }
  const lines = [...firstByMessage.values()].map(({ place, message, hint }) =>
    [place && `${formatPlace(place)}:`, message, hint].filter(Boolean).join(" "),
  );
  return lines.length === 0 ? "" : `Not checked:\n${list(lines)}`;
}

function list(lines: readonly string[]): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more, which --json lists`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `  ${printable(line)}`).join("\n");
}

function totals({ actions, diagnostics }: ProjectCheck): string {
  const checked = actions.filter(({ status }) => status !== "skipped").length;
  const partial = actions.filter(({ status }) => status === "partial").length;
  const errors = diagnostics.filter(isError).length;
  const inPart = partial > 0 ? ` (${partial} only in part)` : "";
  const warnings = diagnostics.filter(({ severity }) => severity === "warning").length;
  const found = [
    errors === 0 ? "no errors" : counted(errors, "error"),
    ...(warnings > 0 ? [counted(warnings, "warning")] : []),
  ];
  return `Checked ${counted(checked, "action")}${inPart}: ${found.join(", ")}.`;
}
