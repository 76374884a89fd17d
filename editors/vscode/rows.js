const vscode = require("vscode");

const SCHEME = "sqlxc-rows";

/**
 * A read-only document beside a file, which holds the rows of a model or a CTE. Reading rows may be billed, so only the
 * command asks for them, and never an edit or a restored window. Gives what to dispose of.
 */
function registerRows(askServer) {
  const changed = new vscode.EventEmitter();
  const texts = new Map();

  /** A code lens passes a request. From a menu or the palette, the open file's model is meant. */
  async function show(argument) {
    const source = vscode.window.activeTextEditor?.document.uri;
    if (!argument?.textDocument && source?.scheme !== "file") return;
    const request = argument?.textDocument ? argument : { textDocument: { uri: source.toString() } };
    const title = request.cte ?? request.action ?? source.path.split("/").at(-1);
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title} (rows)`, query: request.textDocument.uri });
    const progress = { location: vscode.ProgressLocation.Window, title: "sqlxc: reading rows" };
    const { text } = await vscode.window.withProgress(progress, () => askServer("sqlxc/rows", request));
    texts.set(uri.query + uri.path, text);
    changed.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  return [
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => texts.get(uri.query + uri.path) ?? "Choose Show Rows again.",
    }),
    vscode.commands.registerCommand("sqlxc.showRows", show),
  ];
}

module.exports = { registerRows };
