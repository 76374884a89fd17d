import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { expect, test } from "@jest/globals";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { COMMAND, scratchFolder, SETTINGS } from "../support/command.js";
import { REPOSITORY } from "../support/shared.js";

/** Stands in for vscode-languageclient's. As there, a second start gives the outcome of the first. */
class LanguageClient {
  startServer;
  started;
  server;
  connection;

  constructor(_id, _name, startServer) {
    this.startServer = startServer;
  }

  start = () => (this.started ??= this.connect());
  isRunning = () => this.connection !== undefined;
  sendRequest = (method, parameters) => this.connection.sendRequest(method, parameters);

  async connect() {
    this.server = await this.startServer();
    const { stdout, stdin } = this.server;
    this.connection = createMessageConnection(new StreamMessageReader(stdout), new StreamMessageWriter(stdin));
    this.connection.listen();
    await this.sendRequest("initialize", { processId: process.pid, capabilities: {} });
  }

  stop() {
    this.server.kill();
    return once(this.server, "exit");
  }
}

/** Stands in for the part of VS Code that the extension calls, with one file open. */
function editorWith(path, settings) {
  const seen = { errors: [] as string[], shown: [] as string[] };
  const handlers = new Map();
  const ignore = () => undefined;
  const uri = { scheme: "file", path, toString: () => pathToFileURL(path).href };
  const vscode = {
    EventEmitter: class {
      fire = ignore;
    },
    ProgressLocation: {},
    Uri: { from: (parts) => parts },
    ViewColumn: {},
    commands: { registerCommand: (name, handler) => handlers.set(name, handler) },
    workspace: {
      getConfiguration: () => settings,
      onDidChangeConfiguration: (handler) => handlers.set("settings", handler),
      onDidChangeTextDocument: ignore,
      registerTextDocumentContentProvider: (scheme, provider) => handlers.set(scheme, provider),
    },
    window: {
      activeTextEditor: { document: { uri } },
      createOutputChannel: () => ({ error: ({ message }) => seen.errors.push(message) }),
      onDidChangeWindowState: ignore,
      withProgress: (_, work) => work(),
      showTextDocument: async (shown) =>
        seen.shown.push(await handlers.get(shown.scheme).provideTextDocumentContent(shown)),
    },
  };
  return { vscode, handlers, seen };
}

function load(name, packages) {
  const module = { exports: {} as Record<string, (context?) => Promise<void>> };
  const source = readFileSync(join(REPOSITORY, "editors/vscode", name), "utf8");
  compileFunction(source, ["module", "require"])(module, (wanted) => packages[wanted] ?? load(wanted, packages));
  return module.exports;
}

test("the extension starts the server once a wrong command is mended, and shows the preview", async () => {
  const folder = scratchFolder({
    "workflow_settings.yaml": SETTINGS,
    "definitions/día 1/sums.sqlx": 'config { type: "view" }\nSELECT ${1 + 1} AS two',
  });
  const settings = new Map([
    ["command", [join(folder, "missing")]],
    ["flags", []],
  ]);
  const { vscode, handlers, seen } = editorWith(join(folder, "definitions/día 1/sums.sqlx"), settings);
  const extension = load("extension.js", {
    vscode,
    "cross-spawn": spawn,
    "vscode-languageclient/node": { LanguageClient },
  });

  await extension.activate({ subscriptions: [] });
  settings.set("command", [process.execPath, COMMAND]);
  handlers.get("settings")({ affectsConfiguration: () => true });
  await handlers.get("sqlxc.showCompiledSql")().then(handlers.get("sqlxc.showRows")).finally(extension.deactivate);

  expect(seen).toEqual({
    errors: [expect.stringContaining("could not be started (ENOENT). Install sqlxc, or set sqlxc.command.")],
    shown: [expect.stringContaining("SELECT 2 AS two"), expect.stringMatching(/two[^]*2[^]*1 row/)],
  });
});
