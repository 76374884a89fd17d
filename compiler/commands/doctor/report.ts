import { colours, formatBytes, printable } from "../../terminal/text.js";
import type { Check, Finding } from "../../warehouse/checkup.js";
import { SECTIONS, type CheckResult, type DoctorReport } from "./index.js";

const HEADINGS: Readonly<Record<Check["section"], string>> = {
  access: "Credentials and roles",
  publishing: "Ways of publishing",
  questions: "What the documentation leaves open",
};

const COLOURS: Readonly<Record<Finding["status"], (text: string) => string>> = {
  ok: colours.green,
  warning: colours.yellow,
  failed: colours.red,
  "needs billing": colours.yellow,
  unknown: colours.yellow,
  "not tried": colours.dim,
};
const STATUS_WIDTH = Math.max(...Object.keys(COLOURS).map((status) => status.length));

function bySection<T extends Check>(checks: readonly T[], linesOf: (check: T) => string[]): string[] {
  return SECTIONS.flatMap((section) => {
    const own = checks.filter((check) => check.section === section);
    return own.length === 0 ? [] : ["", colours.bold(HEADINGS[section]), ...own.flatMap(linesOf)];
  });
}

/** What `--dry-run` prints. */
export function formatChecks(checks: readonly Check[]): string[] {
  const width = Math.max(...checks.map(({ id }) => id.length));
  return bySection(checks, ({ id, title }) => [`  ${id.padEnd(width)}  ${title}`]);
}

function formatResult({ id, title, status, answer, detail }: CheckResult): string[] {
  const line = `  ${COLOURS[status](status.padEnd(STATUS_WIDTH))}  ${id}: ${title}${answer ? ` ${answer === "yes" ? "Yes" : "No"}.` : ""}`;
  return detail ? [line, `  ${" ".repeat(STATUS_WIDTH)}    ${printable(detail)}`] : [line];
}

export function formatReport({ version, checks, bytesBilled, notices }: DoctorReport): string[] {
  const counts = Object.keys(COLOURS).flatMap((status) => {
    const count = checks.filter((check) => check.status === status).length;
    return count > 0 ? `${status}: ${count}` : [];
  });
  return [
    `sqlxc ${version}`,
    ...bySection(checks, formatResult),
    "",
    ...notices.map((notice) => `note: ${printable(notice)}`),
    `Checks: ${counts.join(", ")}.${bytesBilled > 0 ? ` ${formatBytes(bytesBilled)} billed.` : ""}`,
  ];
}
