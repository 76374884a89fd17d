// The language server. A `Workspace` finds the `Project` of each open document, and a project turns its files and the
// editor's unsaved text into a `Snapshot`: one compile, checked only as far as an answer needs. Every request is a
// function of a snapshot and a cursor. The server has no analysis of its own, since it listens to the one that `check`
// runs, so the two never disagree. It writes no file, and reads a warehouse only when it is asked for rows.

import { setFlagsFromString } from "node:v8";
import {
  CodeActionKind,
  createConnection,
  MessageType,
  ShowMessageNotification,
  TextDocumentSyncKind,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type TextEdit,
} from "vscode-languageserver/node";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import type { CompileOptions } from "../dataform/compile.js";
import { isSqlx } from "../dataform/project/layout.js";
import { readSqlxcSettings, SQLXC_SETTINGS_FILE, type SqlxcSettings } from "../dataform/project/sqlxc-settings.js";
import { isScript } from "../dataform/sqlx/regions.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { complete } from "./completion.js";
import { toEditorDiagnostic } from "./diagnostics.js";
import { fixesAt } from "./fixes.js";
import { compiledSqlOf, hover } from "./hover.js";
import { definitionsAt, referencesAt } from "./navigation.js";
import { findSymbols, outlineOf } from "./outline.js";
import { prepareRename, rename } from "./rename.js";
import { rowLenses, rowsText, type RowsRequest } from "./rows.js";
import { signatureHelp } from "./signatures.js";
import type { Snapshot } from "./snapshot.js";
import { cursorAt, type Cursor } from "./text.js";
import { Workspace } from "./workspace.js";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
  completionProvider: { triggerCharacters: [".", '"', "'"] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentFormattingProvider: true,
  documentSymbolProvider: true,
  workspaceSymbolProvider: true,
  signatureHelpProvider: { triggerCharacters: ["(", ","] },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite] },
  codeLensProvider: {},
  renameProvider: { prepareProvider: true },
};

/** Each compile leaves a sandbox behind, and V8 would let the heap grow fourfold before collecting them. */
const COLLECT_SOONER = "--heap-growing-percent=75";

/** Speaks the Language Server Protocol on standard input and output, until the editor ends the process. */
export function serve(options: CompileOptions, engine: EngineOptions): void {
  setFlagsFromString(COLLECT_SOONER);
  const connection = createConnection(process.stdin, process.stdout);
  const workspace = new Workspace(connection, options);

  async function atCursor<T>(
    { textDocument, position }: TextDocumentPositionParams,
    answer: (snapshot: Snapshot, cursor: Cursor) => T,
  ): Promise<T | undefined> {
    const found = await workspace.find(textDocument.uri);
    const file = found?.snapshot.source(found.path);
    return found && file && answer(found.snapshot, cursorAt(file, position));
  }

  let movesFiles = false;

  connection.onInitialize(({ workspaceFolders, rootUri, capabilities }) => {
    movesFiles = capabilities.workspace?.workspaceEdit?.resourceOperations?.includes("rename") === true;
    const folders = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    connection.onInitialized(() => folders.forEach((uri) => workspace.addFolder(uri)));
    return { capabilities: CAPABILITIES, serverInfo: { name: "sqlxc" } };
  });
  connection.onCompletion((request) => atCursor(request, complete));
  connection.onHover((request) => atCursor(request, hover));
  connection.onDefinition((request) =>
    atCursor(request, (snapshot, cursor) => workspace.locationsOf(snapshot, definitionsAt(snapshot, cursor))),
  );
  connection.onReferences((request) =>
    atCursor(request, (snapshot, cursor) =>
      workspace.locationsOf(snapshot, referencesAt(snapshot, cursor, request.context)),
    ),
  );
  connection.onSignatureHelp((request) => atCursor(request, (_, cursor) => signatureHelp(cursor)));
  connection.onDocumentSymbol(({ textDocument }) =>
    atCursor({ textDocument, position: { line: 0, character: 0 } }, (snapshot, { file }) => outlineOf(snapshot, file)),
  );
  connection.onWorkspaceSymbol(async ({ query }) =>
    (await workspace.snapshots()).flatMap((snapshot) =>
      findSymbols(snapshot, query).flatMap(({ site, ...symbol }) =>
        workspace.locationsOf(snapshot, [site]).map((location) => ({ ...symbol, location })),
      ),
    ),
  );
  connection.onCodeAction(({ textDocument, range }) =>
    atCursor({ textDocument, position: range.start }, (snapshot, { file, offset }) =>
      fixesAt(snapshot, { file, range: { start: offset, end: cursorAt(file, range.end).offset } }).map(
        ({ edits, diagnostic, ...fix }) => ({
          ...fix,
          diagnostics: diagnostic && [toEditorDiagnostic(diagnostic)],
          edit: { changes: workspace.changesOf(snapshot, edits) },
        }),
      ),
    ),
  );
  connection.onPrepareRename((request) => atCursor(request, prepareRename));
  connection.onRenameRequest(async (request) =>
    atCursor(request, (snapshot, cursor) =>
      rename(snapshot, cursor, request.newName, { workspace, options, movesFiles }),
    ),
  );
  connection.onDocumentFormatting(async ({ textDocument }) => {
    const { edits, problem } = await formatDocument(textDocument.uri, workspace);
    if (problem) {
      const message = problem.place?.line ? `Line ${problem.place.line}: ${problem.message}` : problem.message;
      await connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message });
    }
    return edits;
  });
  connection.onRequest("sqlxc/compiledSql", async ({ textDocument }: { textDocument: TextDocumentIdentifier }) => {
    const found = await workspace.find(textDocument.uri);
    return { sql: found ? compiledSqlOf(found.snapshot, found.path) : "-- This file is in no project.\n" };
  });
  connection.onCodeLens(async ({ textDocument: { uri } }) => {
    const found = await workspace.find(uri);
    return found && rowLenses(found.snapshot, found.path, uri);
  });
  connection.onRequest("sqlxc/rows", async (request: RowsRequest) => {
    const found = await workspace.find(request.textDocument.uri);
    return { text: found ? await rowsText(found, request, engine) : "This file is in no project." };
  });
  connection.listen();
}

/** The edit that formats a document, or why it is left alone. It need not be in a project. */
async function formatDocument(
  uri: string,
  workspace: Workspace,
): Promise<{ edits: TextEdit[]; problem?: Pick<Diagnostic, "message" | "place"> }> {
  const document = workspace.documents.get(uri);
  if (!document || !(isSqlx(uri) || isScript(uri))) return { edits: [] };
  const before = document.getText();
  const { formatFile } = await import("../format/index.js");
  const { findAlteredSql } = await import("../format/compare.js");
  const found = await workspace.find(uri);
  let settings: SqlxcSettings;
  try {
    settings = found ? readSqlxcSettings(found.snapshot.files) : {};
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { edits: [], problem: { message: `${SQLXC_SETTINGS_FILE}: ${error.message}` } };
  }
  const { text, problem } = await formatFile({ path: uri, text: before }, settings.format);
  if (text === before) return { edits: [], problem };
  // An edit of text that has changed meanwhile would undo what was typed.
  if (document.getText() !== before) return { edits: [] };
  const [altered] = found ? findAlteredSql(found.snapshot.files, { [found.path]: text }) : [];
  const range = { start: document.positionAt(0), end: document.positionAt(before.length) };
  return altered ? { edits: [], problem: altered } : { edits: [{ range, newText: text }] };
}
