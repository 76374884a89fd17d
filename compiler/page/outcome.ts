// What a page says of how an action last ended. A page may be shared with people who may not read the tables, so by
// default it has only those messages that are known to be made of names, counts and the project's own text.

import type { DiagnosticCode } from "../base/catalogue.js";
import { tokenize } from "../googlesql/syntax/index.js";
import { renderAction } from "../lower/index.js";
import type { Action } from "../model/action.js";
import { recordedFingerprint, type RecordedAction } from "../run/last-run.js";
import type { PageOutcome } from "./page-data.js";

/** These are found in SQL before it runs. */
const ABOUT_SQL: readonly DiagnosticCode[] = [
  "sql-syntax",
  "sql-too-deep",
  "unknown-table",
  "unknown-column",
  "ambiguous-column",
  "ambiguous-table",
  "unknown-type",
  "unknown-variable",
  "unknown-procedure",
  "ungrouped-column",
  "type-mismatch",
  "mismatched-union",
  "invalid-call",
  "invalid-literal",
  "invalid-query",
  "invalid-script",
  "not-found",
  "already-exists",
  "wildcard-view",
];

const ABOUT_FILES_AND_TABLES: readonly DiagnosticCode[] = [
  "no-files",
  "unsupported-file",
  "mixed-formats",
  "empty-file",
  "missing-column",
  "duplicate-column",
  "bad-field-type",
  "unknown-sheet",
  "changed-file",
  "sample-data",
  "audit-failed",
  "no-output",
  "hosted-action",
  "missing-ancestors",
  "schema-change",
  "cannot-append",
  "too-many-errors",
  "cannot-set-aside",
  "rows-unaccounted",
  "job-uses-itself",
  "needs-migration",
  "not-a-table",
  "cannot-stage",
  "changed-meanwhile",
  "interrupted",
  "out-of-memory",
  "disk-full",
];

const WITHOUT_CELLS: ReadonlySet<string> = new Set([...ABOUT_SQL, ...ABOUT_FILES_AND_TABLES]);

export const quotesNoCell = (code: string): boolean => WITHOUT_CELLS.has(code);

/** Such SQL can be made of cells, and so can any error in it. */
function mayRunTextAsSql(action: Action): boolean {
  return tokenize(renderAction(action)?.text ?? "").some(({ key }) => key === "IMMEDIATE" || key === "CALL");
}

export function pageOutcome(
  action: Action,
  recorded: RecordedAction,
  showValues: boolean,
): Omit<PageOutcome, "blockedBy"> {
  const { status, startedAt, milliseconds, failingRows, error, fingerprint } = recorded;
  const isTold = error && (showValues || (quotesNoCell(error.code) && !mayRunTextAsSql(action)));
  return {
    status,
    startedAt,
    milliseconds,
    failingRows,
    error: error && { code: error.code, line: error.line, ...(isTold && { message: error.message, hint: error.hint }) },
    isEdited: (fingerprint !== undefined && fingerprint !== recordedFingerprint(action)) || undefined,
  };
}
