import type { DiagnosticCode } from "./catalogue.js";
import type { Place } from "./source.js";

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
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "error";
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
