import type { Diagnostic } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import type { Validation } from "../../run/dry-run/validate.js";
import { formatBytes, printable } from "../../terminal/text.js";

/** What follows an action's name in a dry run. */
export function formatValidation(validation: Validation | undefined): string {
  switch (validation?.kind) {
    case "valid":
      return validation.bytes === undefined ? "  size hidden by BigQuery" : `  ${formatBytes(validation.bytes)}`;
    case "invalid":
      return "  invalid";
    case "unchecked":
      return `  not checked until ${printable(shortName(validation.waitsFor.target))} is built`;
    default:
      return "";
  }
}

export function formatValidationTotal(validations: readonly Validation[]): string[] {
  if (validations.length === 0) return [];
  const valid = validations.filter(({ kind }) => kind === "valid").length;
  const isPartial = validations.some((one) => one.kind === "valid" && one.bytes === undefined);
  return [
    `${valid} of ${counted(validations.length, "action")} with SQL validated. They would read ${isPartial ? "at least " : ""}${formatBytes(bytesOf(validations))}.`,
  ];
}

export function bytesOf(validations: readonly Validation[]): number {
  return validations.reduce((sum, validation) => sum + (validation.kind === "valid" ? (validation.bytes ?? 0) : 0), 0);
}

export function problemsOf(validations: readonly Validation[]): Diagnostic[] {
  return validations.flatMap((validation) => (validation.kind === "invalid" ? validation.diagnostics : []));
}

/** An action's part of `run --dry-run --json`. */
export function validationReport(validation: Validation | undefined): object {
  if (validation?.kind === "valid") return { check: validation.kind, estimatedBytes: validation.bytes };
  if (validation?.kind === "invalid") return { check: validation.kind, diagnostics: validation.diagnostics };
  return validation ? { check: validation.kind, waitsFor: shortName(validation.waitsFor.target) } : {};
}
