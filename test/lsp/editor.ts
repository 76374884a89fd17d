import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll } from "@jest/globals";
import {
  createMessageConnection,
  DiagnosticSeverity,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { COMMAND } from "../support/command.js";

/** Marks the cursor in a test's text. */
export const CURSOR = "‸";
const PATIENCE_MS = 30_000;

const capabilities = { workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ["rename"] } } };
const servers = [];
afterAll(() => servers.forEach((server) => server.kill()));

function positionAt(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}

/** Starts the real `sqlxc lsp --stdio` on `folder`, and plays the editor's part. Paths start at that folder. */
export async function startEditor(folder, flags = []) {
  const server = spawn(process.execPath, [COMMAND, "lsp", "--stdio", ...flags], { stdio: "pipe" });
  servers.push(server);
  const connection = createMessageConnection(
    new StreamMessageReader(server.stdout),
    new StreamMessageWriter(server.stdin),
  );
  const uriOf = (path) => pathToFileURL(join(folder, path)).href;
  const pathOf = (uri) => relative(folder, fileURLToPath(uri));
  const buffers = new Map();
  const published = new Map();
  const heard = { stderr: "", messages: [] };
  let version = 0;
  let onPublish = () => undefined;

  server.stderr.on("data", (chunk) => (heard.stderr += chunk));
  connection.onError(([error]) => heard.messages.push(error.message));
  for (const method of ["window/logMessage", "window/showMessage", "window/showMessageRequest"]) {
    connection.onNotification(method, ({ message }) => void heard.messages.push(message));
    connection.onRequest(method, ({ message }) => void heard.messages.push(message));
  }
  connection.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) => {
    published.set(pathOf(uri), diagnostics);
    onPublish();
  });
  connection.listen();
  await connection.sendRequest("initialize", { processId: process.pid, rootUri: uriOf("."), capabilities });
  await connection.sendNotification("initialized", {});

  const textOf = (path) => buffers.get(path) ?? readFileSync(join(folder, path), "utf8");
  const request = (method, path, more = {}) =>
    connection.sendRequest(method, { textDocument: { uri: uriOf(path) }, ...more });

  /** Opens the file with this text, or changes it by sending only the part after what stays the same. */
  function type(path, text) {
    const before = buffers.get(path);
    const textDocument = { uri: uriOf(path), version: ++version };
    buffers.set(path, text);
    if (before === undefined) {
      const opened = { ...textDocument, languageId: "sqlx", text };
      return connection.sendNotification("textDocument/didOpen", { textDocument: opened });
    }
    const kept = before.startsWith(text.slice(0, text.lastIndexOf(" ") + 1)) ? text.lastIndexOf(" ") + 1 : 0;
    const range = { start: positionAt(before, kept), end: positionAt(before, before.length) };
    const contentChanges = [{ range, text: text.slice(kept) }];
    return connection.sendNotification("textDocument/didChange", { textDocument, contentChanges });
  }

  /** `path:line:column text`, counted from 1. */
  function spell(path, { start, end }) {
    const lines = textOf(path).split(/\r\n?|\n/);
    const text = lines[start.line].slice(start.character, end.character);
    return `${path}:${start.line + 1}:${start.character + 1} ${text}`.trimEnd();
  }

  const problems = () =>
    [...published.keys()].sort().flatMap((path) =>
      published
        .get(path)
        .filter(({ severity }) => severity <= DiagnosticSeverity.Warning)
        .map(({ range: { start }, code }) => `${path}:${start.line + 1}:${start.character + 1} ${code}`),
    );

  return {
    heard,
    published,
    type,
    request,
    textOf,
    spell: ({ uri, range }) => spell(pathOf(uri), range),

    symbols: (query) => connection.sendRequest("workspace/symbol", { query }),

    /** The text of each file that a workspace edit changes, afterwards. */
    edited({ changes = {}, documentChanges = [] }) {
      const byUri = [
        ...Object.entries(changes),
        ...documentChanges.filter(({ edits }) => edits).map(({ textDocument, edits }) => [textDocument.uri, edits]),
      ];
      const apply = (uri, edits) =>
        TextDocument.applyEdits(TextDocument.create(uri, "", 0, textOf(pathOf(uri))), edits);
      return Object.fromEntries(byUri.map(([uri, edits]) => [pathOf(uri), apply(uri, edits)]));
    },

    close(path) {
      buffers.delete(path);
      return connection.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
    },

    /** Types the marked text, and asks at its cursor. */
    async ask(method, path, marked, more = {}) {
      await type(path, marked.replace(CURSOR, ""));
      const position = positionAt(marked, marked.indexOf(CURSOR));
      return request(`textDocument/${method}`, path, { position, range: { start: position, end: position }, ...more });
    },

    /** Every error and warning as `path:line:column code`, once they are `expected` or it is clear that they never will be. */
    problemsWhen(expected) {
      return new Promise((resolve) => {
        const timer = setTimeout(() => resolve(problems()), PATIENCE_MS);
        onPublish = () => {
          if (problems().join() !== expected.join()) return;
          clearTimeout(timer);
          resolve(problems());
        };
        onPublish();
      });
    },

    /** Gives the exit code. */
    async quit() {
      await connection.sendRequest("shutdown");
      const exited = once(server, "exit");
      await connection.sendNotification("exit");
      return (await exited)[0];
    },
  };
}
