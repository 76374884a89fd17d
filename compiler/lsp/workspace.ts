import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { TextDocuments, type Connection, type Location, type TextEdit } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Site } from "../base/diagnostic.js";
import type { CompileOptions } from "../dataform/compile.js";
import { SETTINGS_FILES } from "../dataform/project/layout.js";
import { pathIn } from "../dataform/project/watch.js";
import { DiagnosticPublisher } from "./diagnostics.js";
import type { Fix } from "./fixes.js";
import { Project } from "./project.js";
import type { Snapshot } from "./snapshot.js";
import { lineRangeOf } from "./text.js";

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

  /** Every project that is being served, as it now is. */
  snapshots(): Promise<Snapshot[]> {
    return Promise.all([...this.byRoot.values()].map(({ project }) => project.current()));
  }

  uriOf(root: string, path: string): string {
    const location = resolve(root, path);
    return this.urisByLocation.get(location) ?? pathToFileURL(location).href;
  }

  locationsOf({ files }: Snapshot, sites: readonly Site[]): Location[] {
    return sites.map((site) => ({ uri: this.uriOf(files.root, site.file.path), range: lineRangeOf(site) }));
  }

  /** The edits as the editor takes them, by URI. */
  changesOf({ files }: Snapshot, edits: Fix["edits"]): Record<string, TextEdit[]> {
    const changes: Record<string, TextEdit[]> = {};
    for (const edit of edits) {
      (changes[this.uriOf(files.root, edit.file.path)] ??= []).push({ range: lineRangeOf(edit), newText: edit.text });
    }
    return changes;
  }

  private setBuffer(uri: string, text: string | undefined): void {
    const location = locationOf(uri);
    if (!location) return;
    this.urisByLocation.set(location, uri);
    const owner = this.ownerOf(location);
    if (!owner) return;
    const path = pathIn(owner.project.root, location);
    owner.publisher.noteEdit(path, text !== undefined);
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
