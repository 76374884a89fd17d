import { setImmediate } from "node:timers/promises";
import { DiagnosticSeverity, type Diagnostic as EditorDiagnostic } from "vscode-languageserver";
import type { Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { SETTINGS_FILES } from "../dataform/project/layout.js";
import type { Snapshot } from "./snapshot.js";
import { lineRangeOfPlace } from "./text.js";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  note: DiagnosticSeverity.Information,
};

/** How long checking goes on before the editor's messages get a turn. */
const SLICE_MS = 10;

/** Keeps the editor's diagnostics for one project up to date: an edited file's first, and then those that it reaches. */
export class DiagnosticPublisher {
  /** What the editor has, by path, as JSON. */
  private readonly sent = new Map<string, string>();
  private readonly edited = new Set<string>();
  private readonly open = new Set<string>();
  /** The files that had a warning about the whole project in the last round. */
  private warned = new Set<string | undefined>();
  private latestRound = 0;

  constructor(
    private readonly current: () => Promise<Snapshot>,
    private readonly send: (path: string, diagnostics: EditorDiagnostic[]) => void,
  ) {}

  /** The file gets an answer in the next round, even if that is the same as before. */
  noteEdit(path: string, isOpen: boolean): void {
    if (isOpen) this.open.add(path);
    else this.open.delete(path);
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
    // Such a warning would otherwise vanish and come back at each keystroke.
    if ([...this.edited].some((path) => this.warned.has(path))) snapshot.warnOfProject();
    const early = byFile(
      snapshot,
      [...this.edited].filter((path) => this.open.has(path)),
    );
    for (const path of this.edited) this.show(path, early.get(path) ?? []);
    this.edited.clear();

    do if (!(await isStillWanted())) return;
    while (checkSlice(snapshot));
    this.warned = new Set(snapshot.warnOfProject().map(({ place }) => place?.file));
    const all = byFile(snapshot, [...this.open]);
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
  while (snapshot.advance()) if (performance.now() > end) return true;
  return false;
}

/** Says that a file was checked only in part, and why, since it may then have mistakes that show no error. */
function coverageNotes(snapshot: Snapshot, path: string): Diagnostic[] {
  const checks = snapshot.actionsIn(path).flatMap((action) => snapshot.checkOf(action) ?? []);
  const partial = checks.find(({ status }) => status === "partial");
  if (!partial) return [];
  const tables = partial.undescribed.map(shortName).join(", ");
  const [note] = partial.diagnostics.filter(({ severity }) => severity === "note");
  const cause = tables
    ? `The columns of ${tables} are only inferred from the SQL that reads them, so a wrong name is no error.`
    : (note?.message ?? "Some of the columns that it reads are not known, or only inferred.");
  const hint = tables ? "Add a fixture, or get one with sqlxc pull." : undefined;
  return [
    {
      code: "checked-in-part",
      severity: "note",
      message: `This file was checked only in part. ${cause}`,
      hint,
      place: partial.action.place,
    },
  ];
}

/** As `check` prints them, and for each of the `open` files how far it could be checked. */
function byFile(snapshot: Snapshot, open: readonly string[]): Map<string, EditorDiagnostic[]> {
  const settingsFile = SETTINGS_FILES.find((path) => snapshot.source(path)) ?? "";
  const shown = new Map<string, EditorDiagnostic[]>();
  const notes = open.flatMap((path) => coverageNotes(snapshot, path));
  for (const diagnostic of [...snapshot.diagnostics.filter(({ severity }) => severity !== "note"), ...notes]) {
    const path = diagnostic.place?.file ?? settingsFile;
    const inFile = shown.get(path) ?? [];
    inFile.push(toEditorDiagnostic(diagnostic));
    shown.set(path, inFile);
  }
  return shown;
}

export function toEditorDiagnostic({ code, severity, message, hint, place }: Diagnostic): EditorDiagnostic {
  return {
    range: lineRangeOfPlace(place ?? {}),
    severity: SEVERITIES[severity],
    code,
    source: "sqlxc",
    message: hint ? `${message}\n${hint}` : message,
  };
}
