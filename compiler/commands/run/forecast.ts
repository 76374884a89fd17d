import { counted } from "../../base/counts.js";
import type { Diagnostic } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import type { Forecast, Forecasts } from "../../run/dry-run/validate.js";
import { printable } from "../../terminal/text.js";

const UNITS = ["KiB", "MiB", "GiB", "TiB", "PiB"];
const BYTES_PER_KIB = 1024;

export function formatBytes(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => bytes >= BYTES_PER_KIB ** (index + 1)) + 1;
  return power === 0 ? counted(bytes, "byte") : `${(bytes / BYTES_PER_KIB ** power).toFixed(1)} ${UNITS[power - 1]}`;
}

/** What follows an action's name in a dry run. */
export function formatForecast(forecast: Forecast | undefined): string {
  switch (forecast?.kind) {
    case "valid":
      return forecast.bytes === undefined ? "  size hidden by BigQuery" : `  ${formatBytes(forecast.bytes)}`;
    case "invalid":
      return "  invalid";
    case "unchecked":
      return `  not checked until ${printable(shortName(forecast.waitsFor.target))} is built`;
    default:
      return "";
  }
}

export function formatForecastTotal(forecasts: Forecasts): string[] {
  if (forecasts.size === 0) return [];
  const valid = [...forecasts.values()].filter(({ kind }) => kind === "valid").length;
  const isPartial = [...forecasts.values()].some((one) => one.kind === "valid" && one.bytes === undefined);
  return [
    `${valid} of ${counted(forecasts.size, "action")} with SQL validated. They would read ${isPartial ? "at least " : ""}${formatBytes(bytesOf(forecasts))}.`,
  ];
}

export function bytesOf(forecasts: Forecasts): number {
  return [...forecasts.values()].reduce(
    (sum, forecast) => sum + (forecast.kind === "valid" ? (forecast.bytes ?? 0) : 0),
    0,
  );
}

export function problemsOf(forecasts: Forecasts): Diagnostic[] {
  return [...forecasts.values()].flatMap((forecast) => (forecast.kind === "invalid" ? forecast.diagnostics : []));
}

/** An action's part of `run --dry-run --json`. */
export function forecastReport(forecast: Forecast | undefined): object {
  if (forecast?.kind === "valid") return { check: forecast.kind, estimatedBytes: forecast.bytes };
  if (forecast?.kind === "invalid") return { check: forecast.kind, diagnostics: forecast.diagnostics };
  return forecast ? { check: forecast.kind, waitsFor: shortName(forecast.waitsFor.target) } : {};
}
