import { suggest } from "../../base/suggest.js";
import { shortName } from "../../base/table-name.js";
import { counted, grouped } from "../../base/wording.js";
import { formatRange } from "../../lower/periods.js";
import { formatMoment, printable } from "../../terminal/text.js";
import { explain } from "../run/reasons.js";
import { nameOf } from "../run/text.js";
import type { Restored, Rollback } from "./index.js";

const VERBS = { run: "builds", maybe: "may build", skip: "skips", substituted: "substitutes" };

function rowsOf({ rowCount, rowCountBefore }: Restored): string {
  if (rowCount === undefined) return "";
  return ` It has ${counted(rowCount, "row")}${rowCountBefore === undefined ? "" : `, and had ${grouped(rowCountBefore)}`}.`;
}

export function formatRollback({
  restored: [table, ...others],
  publishedAt,
  range,
  stale,
  next,
  notices,
}: Rollback): string[] {
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  const staleLines = stale.map(({ action, keepsRows }) =>
    keepsRows
      ? `${nameOf(action)}, which keeps its rows, so a run may not mend it: ${printable(suggest("rollback", action.target.name))}`
      : nameOf(action),
  );
  const nextLines = [...next].map(
    ([action, { outlook, reason }]) =>
      `${VERBS[outlook]} ${nameOf(action)}${reason ? `, as ${printable(explain(reason))}` : ""}`,
  );
  return [
    `Rolled back ${nameOf(table.action)} to before its publishing of ${formatMoment(publishedAt)} UTC.${rowsOf(table)}`,
    ...others.map((errors) => `Rolled back ${nameOf(errors.action)} with it.${rowsOf(errors)}`),
    ...(range
      ? [`That publishing restated the range ${formatRange(range)}. No run does so again unless you ask.`]
      : []),
    ...notices.map(printable),
    ...section("These were built from the rows that were taken back, and are now stale:", staleLines),
    ...section("The next run of the whole project:", nextLines),
    "",
    `A run that does not select ${nameOf(table.action)} leaves it as it is now.`,
  ];
}

/** What `rollback --json` prints. */
export function rollbackReport({ restored, publishedAt, range, stale, next, warnings, notices }: Rollback): object {
  return {
    ok: true,
    publishedAt: new Date(publishedAt).toISOString(),
    range,
    restored: restored.map(({ action, rowCount, rowCountBefore }) => ({
      name: shortName(action.target),
      rows: rowCount,
      rowsBefore: rowCountBefore,
    })),
    stale: stale.map(({ action, keepsRows }) => ({ name: shortName(action.target), keepsRows })),
    nextRun: [...next].map(([action, { outlook, reason }]) => ({
      name: shortName(action.target),
      outlook,
      reason: reason && explain(reason),
    })),
    notices,
    diagnostics: warnings,
  };
}
