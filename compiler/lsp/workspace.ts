import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  DiagnosticSeverity,
  TextDocuments,
  type Connection,
  type Diagnostic as EditorDiagnostic,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Diagnostic } from "../base/diagnostic.js";
import type { CompileOptions } from "../dataform/compile.js";
import { SETTINGS_FILES } from "../dataform/project/layout.js";
import { pathIn } from "../dataform/project/watch.js";
import { Project } from "./project.js";
import type { Snapshot } from "./snapshot.js";
import { lineRangeOfPlace } from "./text.js";

interface Served {
  readonly project: Project;
  readonly publisher: DiagnosticPublisher;
}

/** The editor's open documents, and the projects that they belong to. */
export class Workspace {
  readonly documents = new TextDocuments(TextDocument);
  private readonly byRoot = new Map<string, Served>();
  /** Editors differ in what they escape in a URI, and know a document only by their own spelling. */
  private readonly urisByLocation = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly options: CompileOptions,
  ) {
    this.documents.onDidChangeContent(({ document }) => this.setBuffer(document.uri, document.getText()));
    this.documents.onDidClose(({ document }) => this.setBuffer(document.uri, undefined));
    this.documents.listen(connection);
  }

  /** Reports on a folder that is a project, before any of its files is opened. */
  addFolder(uri: string): void {
    const folder = locationOf(uri);
    if (folder && isProject(folder)) this.publish(this.serve(folder));
  }

  /** The document's project as it now is, if it has one. */
  async find(uri: string): Promise<{ snapshot: Snapshot; path: string } | undefined> {
    const location = locationOf(uri);
    const project = location && this.ownerOf(location)?.project;
    return project ? { snapshot: await project.current(), path: pathIn(project.root, location) } : undefined;
  }

  uriOf(root: string, path: string): string {
    const location = resolve(root, path);
    return this.urisByLocation.get(location) ?? pathToFileURL(location).href;
  }

  private setBuffer(uri: string, text: string | undefined): void {
    const location = locationOf(uri);
    if (!location) return;
    this.urisByLocation.set(location, uri);
    const owner = this.ownerOf(location);
    if (!owner) return;
    const path = pathIn(owner.project.root, location);
    owner.publisher.noteEdit(path);
    owner.project.setBuffer(path, text);
  }

  /** The nearest project around a file. */
  private ownerOf(location: string): Served | undefined {
    const folder = dirname(location);
    if (folder === location) return undefined;
    return this.byRoot.has(folder) || isProject(folder) ? this.serve(folder) : this.ownerOf(folder);
  }

  private serve(root: string): Served {
    const known = this.byRoot.get(root);
    if (known) return known;
    const project = new Project(root, this.options, {
      changed: () => this.publish(served),
      warn: ({ message }) => this.connection.console.warn(message),
    });
    const publisher = new DiagnosticPublisher(
      () => project.current(),
      (path, diagnostics) => {
        const uri = this.uriOf(root, path);
        void this.connection.sendDiagnostics({ uri, version: this.documents.get(uri)?.version, diagnostics });
      },
    );
    const served = { project, publisher };
    this.byRoot.set(root, served);
    return served;
  }

  private publish({ publisher }: Served): void {
    // A bug that one text sets off should not end the session: the next keystroke may well be past it.
    publisher.publish().catch((error: Error) => this.connection.console.error(error.stack ?? String(error)));
  }
}

const isProject = (folder: string): boolean => SETTINGS_FILES.some((name) => existsSync(join(folder, name)));

/** Undefined for a document that is no file, such as an untitled one. */
const locationOf = (uri: string): string | undefined =>
  uri.startsWith("file:") ? resolve(fileURLToPath(uri)) : undefined;

/** How long checking goes on before the editor's messages get a turn. */
const SLICE_MS = 10;

/** Keeps the editor's diagnostics for one project up to date: an edited file's first, and then those that it reaches. */
class DiagnosticPublisher {
  /** What the editor has, by path, as JSON. */
  private readonly sent = new Map<string, string>();
  private readonly edited = new Set<string>();
  private latestRound = 0;

  constructor(
    private readonly current: () => Promise<Snapshot>,
    private readonly send: (path: string, diagnostics: EditorDiagnostic[]) => void,
  ) {}

  /** The file gets an answer in the next round, even if that is the same as before. */
  noteEdit(path: string): void {
    this.edited.add(path);
  }

  /** Gives way as soon as it is called again. */
  async publish(): Promise<void> {
    const round = ++this.latestRound;
    const isStillWanted = async (): Promise<boolean> => {
      await setImmediate();
      return round === this.latestRound;
    };
    if (!(await isStillWanted())) return;
    const snapshot = await this.current();
    if (round !== this.latestRound) return;

    for (const path of this.edited) for (const action of snapshot.actionsIn(path)) snapshot.checkOf(action);
    const early = byFile(snapshot);
    for (const path of this.edited) this.show(path, early.get(path) ?? []);
    this.edited.clear();

    do if (!(await isStillWanted())) return;
    while (checkSlice(snapshot));
    const all = byFile(snapshot);
    for (const path of new Set([...this.sent.keys(), ...all.keys()])) {
      const diagnostics = all.get(path) ?? [];
      if (JSON.stringify(diagnostics) !== this.sent.get(path)) this.show(path, diagnostics);
    }
  }

  private show(path: string, diagnostics: EditorDiagnostic[]): void {
    if (diagnostics.length > 0) this.sent.set(path, JSON.stringify(diagnostics));
    else this.sent.delete(path);
    this.send(path, diagnostics);
  }
}

/** True if there is more to check. */
function checkSlice(snapshot: Snapshot): boolean {
  const end = performance.now() + SLICE_MS;
  while (snapshot.checkNext()) if (performance.now() > end) return true;
  return false;
}

/** As `check` prints them: without the notes on what could not be checked. */
function byFile(snapshot: Snapshot): Map<string, EditorDiagnostic[]> {
  const settingsFile = SETTINGS_FILES.find((path) => snapshot.source(path)) ?? "";
  const shown = new Map<string, EditorDiagnostic[]>();
  for (const diagnostic of snapshot.diagnostics.filter(({ severity }) => severity !== "note")) {
    const path = diagnostic.place?.file ?? settingsFile;
    const inFile = shown.get(path) ?? [];
    inFile.push(toEditorDiagnostic(diagnostic));
    shown.set(path, inFile);
  }
  return shown;
}

function toEditorDiagnostic({ code, severity, message, hint, place }: Diagnostic): EditorDiagnostic {
  return {
    range: lineRangeOfPlace(place ?? {}),
    severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    code,
    source: "sqlxc",
    message: hint ? `${message}\n${hint}` : message,
  };
}
