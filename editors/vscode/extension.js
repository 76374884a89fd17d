const spawn = require("cross-spawn");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { registerPreview } = require("./preview.js");
const { registerRows } = require("./rows.js");

const DOCUMENTS = [
  { scheme: "file", language: "sqlx" },
  { scheme: "file", pattern: "**/{definitions,assertions,includes}/**/*.{js,ts,json,sql,yaml,yml}" },
  { scheme: "file", pattern: "**/{workflow_settings.yaml,sqlxc.yaml,dataform.json}" },
];

let client;

/** npm installs a command on Windows as a .cmd file, which Node's own spawn refuses to run. */
function startServer() {
  const settings = vscode.workspace.getConfiguration("sqlxc");
  const [program, ...before] = settings.get("command");
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const server = spawn(program, [...before, "lsp", "--stdio", ...settings.get("flags")], { cwd });
  return new Promise((resolve, reject) => {
    server.once("spawn", () => resolve(server));
    server.once("error", ({ code }) =>
      reject(new Error(`${program} could not be started (${code}). Install sqlxc, or set sqlxc.command.`)),
    );
  });
}

const stopClient = () => (client?.isRunning() ? client.stop() : undefined);

/** A client that has failed to start gives that failure ever after, so each start has a new one. */
async function replaceClient(outputChannel) {
  try {
    await stopClient();
  } finally {
    client = new LanguageClient("sqlxc", "sqlxc", startServer, { documentSelector: DOCUMENTS, outputChannel });
    await client.start();
  }
}

async function activate(context) {
  const log = vscode.window.createOutputChannel("sqlxc", { log: true });
  let lastStart = Promise.resolve();
  // One at a time, as a client that is still starting cannot be stopped. It shows the user its own failure.
  const restart = () => (lastStart = lastStart.then(() => replaceClient(log)).catch((error) => log.error(error)));
  const askServer = (method, parameters) => lastStart.then(() => client.sendRequest(method, parameters));
  context.subscriptions.push(
    log,
    ...registerPreview(askServer),
    ...registerRows(askServer),
    vscode.commands.registerCommand("sqlxc.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("sqlxc") && restart()),
  );
  await restart();
}

module.exports = { activate, deactivate: stopClient };
