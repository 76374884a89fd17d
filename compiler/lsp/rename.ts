// Finds what the cursor would rename, and gives the edits of `sqlxc rename` in the form that an editor takes.

import { LSPErrorCodes, ResponseError, type Range as LineRange, type WorkspaceEdit } from "vscode-languageserver/node";
import { UserError, type Site } from "../base/diagnostic.js";
import type { Range } from "../base/source.js";
import type { Renamed } from "../commands/rename/index.js";
import type { CompileOptions } from "../dataform/compile.js";
import { fold, named } from "../googlesql/analysis/names.js";
import { writtenName, type Action } from "../model/action.js";
import { symbolAt } from "./navigation.js";
import { indexesOf, type ColumnOrigin, type Occurrence } from "./occurrences.js";
import type { Snapshot } from "./snapshot.js";
import { diagnosticText, lineRangeOf, textAt, wordAt, type Cursor } from "./text.js";
import type { Workspace } from "./workspace.js";

interface RenameTarget {
  readonly renamed: Renamed;
  readonly name: string;
  /** The word at the cursor. */
  readonly range: Range;
}

interface RenameContext {
  readonly workspace: Workspace;
  readonly options: CompileOptions;
  /** The editor can rename a file when the server asks. */
  readonly movesFiles: boolean;
}

const NOTHING_TO_RENAME = "Only a model, a column that the project names, or a WITH query can be renamed.";

/** Ends a request with a message for the user. */
function fail(message: string): never {
  throw new ResponseError(LSPErrorCodes.RequestFailed, message);
}

export function prepareRename(snapshot: Snapshot, cursor: Cursor): { range: LineRange; placeholder: string } {
  const { name, range } = renameTargetAt(snapshot, cursor) ?? fail(NOTHING_TO_RENAME);
  return { range: lineRangeOf({ file: cursor.file, range }), placeholder: name };
}

export async function rename(
  snapshot: Snapshot,
  cursor: Cursor,
  to: string,
  { workspace, options, movesFiles }: RenameContext,
): Promise<WorkspaceEdit> {
  const { renamed } = renameTargetAt(snapshot, cursor) ?? fail(NOTHING_TO_RENAME);
  const { editsByPath, openProject, planRename } = await import("../commands/rename/index.js");
  try {
    const project = await openProject(snapshot.files, options);
    const action = project.compilation.graph.find(renamed.action.target) ?? fail(NOTHING_TO_RENAME);
    const { edits, move } = await planRename(project, { ...renamed, action }, to);
    const changes = workspace.changesOf(snapshot, [...editsByPath(edits).values()].flat());
    if (!move) return { changes };
    if (!movesFiles) fail("This editor cannot rename a file for the server. Run sqlxc rename instead.");
    const uriOf = (path: string): string => workspace.uriOf(snapshot.files.root, path);
    const edited = Object.entries(changes).map(([uri, own]) => ({ textDocument: { uri, version: null }, edits: own }));
    return { documentChanges: [...edited, { kind: "rename", oldUri: uriOf(move.from), newUri: uriOf(move.to) }] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return fail(error.diagnostics.map(diagnosticText).join("\n"));
  }
}

const unquoted = (site: Site): string => textAt(site).replaceAll("`", "");

function renameTargetAt(snapshot: Snapshot, cursor: Cursor): RenameTarget | undefined {
  const { file } = cursor;
  const symbol = symbolAt(snapshot, cursor);
  const word = wordAt(cursor);
  if (symbol?.kind === "action")
    return { renamed: { kind: "model", action: symbol.action }, name: writtenName(symbol.action), range: word };
  if (symbol && (symbol.kind !== "sql" || !symbol.occurrence.verbatim)) return undefined;
  const range = symbol?.range ?? word;
  const name = unquoted({ file, range });
  const kind = symbol?.occurrence.meaning.kind ?? "value";
  if (kind !== "value" && kind !== "namedQuery") return undefined;
  // Elsewhere, as in the config or for a column of an unknown table, the word can only be a column of this file's table.
  const owner = snapshot
    .actionsIn(file.path)
    .find((action) => named(snapshot.checkOf(action)?.columns ?? [], name).length > 0);
  const own = owner && ({ kind: "column", action: owner, name } as const);
  const renamed = (symbol && renamedBy(snapshot, symbol.occurrence, name)) ?? own;
  return renamed && { renamed, name, range };
}

function renamedBy(snapshot: Snapshot, occurrence: Occurrence, name: string): Renamed | undefined {
  const { meaning, scriptIndex } = occurrence;
  const { action } = scriptIndex;
  if (meaning.kind === "namedQuery")
    return { kind: "cte", action, name, site: scriptIndex.locate(meaning.definition)?.site };
  const origin = scriptIndex.originOf(occurrence);
  if (origin?.kind === "stored") {
    const producer = firstProducer(snapshot, origin, name);
    return producer && { kind: "column", action: producer, name };
  }
  const isAlias = origin?.path.length === 0 && fold(unquoted(origin.site)) === fold(name);
  return isAlias ? { kind: "alias", action, name, site: origin.site } : undefined;
}

/** The first table on the column's way that has it under this name, and whose SQL or config can give it another. */
function firstProducer(snapshot: Snapshot, origin: ColumnOrigin | undefined, name: string): Action | undefined {
  const producers = new Set<Action>();
  while (origin?.kind === "stored" && fold(origin.path.join(".")) === fold(name)) {
    const action = snapshot.compilation.graph.find(origin.table);
    if (!action || action.kind === "declaration" || producers.has(action)) break;
    // A loaded or declared column is renamed only when it is read directly.
    if (producers.size > 0 && !("body" in action)) break;
    producers.add(action);
    origin = indexesOf(snapshot, [action])[0]?.outputColumn(name)?.origin;
  }
  return [...producers].at(-1);
}
