import { counted, grouped } from "../../base/counts.js";
import type { Status } from "../../run/result.js";
import { colours } from "../../terminal/colours.js";
import { printable } from "../../terminal/text.js";
import type { Tally } from "../../warehouse/provenance.js";

const REASONS_SHOWN = 10;

/** Where every row went, then how many were set aside for each reason. */
export function formatTally({ rowsIn, kept, setAside, duplicates, reasons }: Tally, status: Status): string[] {
  const aside = `${grouped(setAside)} set aside`;
  const parts = [
    `${grouped(kept)} kept`,
    setAside > 0 ? colours.yellow(aside) : aside,
    `${counted(duplicates, "duplicate")} removed`,
  ];
  const width = grouped(reasons[0]?.rows ?? 0).length;
  const unshown = reasons.length - REASONS_SHOWN;
  return [
    `${status === "unchanged" ? "when last built, " : ""}${counted(rowsIn, "row")} in = ${parts.join(" + ")}`,
    ...reasons
      .slice(0, REASONS_SHOWN)
      .map(({ reason, rows }) => `  ${grouped(rows).padStart(width)}  ${printable(reason)}`),
    ...(unshown > 0 ? [`  and ${counted(unshown, "more reason")}`] : []),
  ];
}

/** Without what is stored alongside. */
export function tallyReport({ rowsIn, kept, setAside, duplicates, reasons }: Tally): Tally {
  return { rowsIn, kept, setAside, duplicates, reasons };
}
