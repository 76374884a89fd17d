import { counted } from "../../base/counts.js";
import { printable } from "../../terminal/text.js";
import type { Pulled } from "./pull.js";

export function formatPulled({ name, status, columns = 0, rows }: Pulled): string {
  const details = {
    pulled: `: ${counted(columns, "column")}${rows === undefined ? "" : `, ${counted(rows, "row")}`}`,
    kept: ": it has a fixture of your own",
    failed: "",
  };
  return `${status.padEnd("pulled".length)} ${printable(name)}${details[status]}`;
}
