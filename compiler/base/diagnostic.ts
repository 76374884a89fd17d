import type { DiagnosticCode } from "./catalogue.js";
import { formatPlace, placeOf, type Place, type Range, type SourceFile } from "./source.js";
import type { Problem } from "./validate.js";

/** A problem in the user's project, data or query. */
export interface Diagnostic {
  /** Stable, in kebab case, for programs to branch on: `unknown-ref`. */
  readonly code: DiagnosticCode;
  readonly severity: "error" | "warning" | "note";
  /** The cause, as a sentence. */
  readonly message: string;
  /** What to do about it. */
  readonly hint?: string;
  readonly place?: Place;
  /** Set if there is one right answer. Each edit replaces `place.length` characters, and may replace none. */
  readonly fix?: {
    readonly title: string;
    readonly edits: readonly { readonly place: Place; readonly text: string }[];
  };
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "error";
}

export function isWarning(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "warning";
}

export function warningsAsErrors(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map((diagnostic) => (isWarning(diagnostic) ? { ...diagnostic, severity: "error" } : diagnostic));
}

export function sortDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted(({ place: a }, { place: b }) => {
    const [fileA, fileB] = [a?.file ?? "", b?.file ?? ""];
    if (fileA !== fileB) return fileA < fileB ? -1 : 1;
    return (a?.line ?? 0) - (b?.line ?? 0) || (a?.column ?? 0) - (b?.column ?? 0);
  });
}

/** Carries diagnostics out of work that cannot go on, such as a query or a load. It is shown with no stack trace. */
export class UserError extends Error {
  override readonly name = "UserError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(problems: Omit<Diagnostic, "severity"> | readonly Diagnostic[]) {
    const diagnostics = "code" in problems ? [{ ...problems, severity: "error" as const }] : problems;
    super(diagnostics.map(({ message }) => message).join("\n"));
    this.diagnostics = diagnostics;
  }
}

/** What `work` gives, or undefined if it throws an error of this class. Any other error passes through. */
export function unlessThrown<T>(errorClass: new (...args: never[]) => Error, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof errorClass) return undefined;
    throw error;
  }
}

/** What `work` gives, or undefined if it fails for a reason of the user's. */
export function unlessUserError<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
}

/** A refusal by the operating system, such as a full disk, which is no bug of ours. */
export const isSystemError = (error: unknown): error is Error =>
  typeof error === "object" && error !== null && "syscall" in error;

/** Gives the place to each diagnostic that has none of its own. */
export function withPlace(diagnostics: readonly Diagnostic[], place: Place): Diagnostic[] {
  return diagnostics.map((diagnostic) => ({ ...diagnostic, place: diagnostic.place ?? place }));
}

/** A stretch of a file. Unlike a `Place`, it costs nothing until its line is asked for. */
export interface Site {
  readonly file: SourceFile;
  readonly range: Range;
}

export const startOf = (file: SourceFile): Site => ({ file, range: { start: 0, end: 0 } });

const WORD_CHARACTER = /[\w$]/;
const AFTER_KEY = /["']?\s*:/y;

function indexOfKey(text: string, key: string, from: number): number {
  for (let at = key ? text.indexOf(key, from) : -1; at >= 0; at = text.indexOf(key, at + 1)) {
    AFTER_KEY.lastIndex = at + key.length;
    if (AFTER_KEY.test(text) && !WORD_CHARACTER.test(text.charAt(at - 1))) return at;
  }
  return -1;
}

/** Where the nested key `path` is next written in JavaScript, JSON or YAML; as near to that as can be found. */
export function siteOfKey(from: Site, path: readonly string[]): Site {
  let range = from.range;
  for (const key of path) {
    const start = indexOfKey(from.file.text, key, range.start);
    if (start >= 0) range = { start, end: start + key.length };
  }
  return { file: from.file, range };
}

export function diagnosticAt({ file, range }: Site, problem: Problem): Diagnostic {
  return { severity: "error", ...problem, place: placeOf(file, range) };
}

/** Each message once for each place. The same text is often analysed twice, as for a first and a later run. */
export function distinctDiagnostics<D extends Diagnostic>(diagnostics: readonly D[]): D[] {
  const keyOf = ({ place, message }: D): string => `${place && formatPlace(place)} ${message}`;
  return [...new Map(diagnostics.map((diagnostic) => [keyOf(diagnostic), diagnostic])).values()];
}
