import { isAbsolute, posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { shortName } from "../../../base/table-name.js";
import type { Review } from "../result.js";
import { formatBlocks } from "./document.js";
import { leftOutText } from "./index.js";
import { problemsIn, type Problem } from "./problems.js";
import { details, differs } from "./tables.js";

const LEVELS = { error: "error", warning: "warning", note: "notice" } as const;

/** GitHub's workflow commands, which put each problem and each changed table on its line of the pull request. */
export function annotationsOf(review: Review): string[] {
  const leftOut = review.leftOut.map((one): Problem => ({
    code: "left-out",
    severity: "warning",
    message: leftOutText(one),
    place: one.place,
    evidence: [],
  }));
  // A removed table has no file to annotate.
  const changed = review.tables
    .filter((change) => change.presence === "kept" && differs(change))
    .map((change): Problem => ({
      code: "table-differs",
      severity: "note",
      message: `${shortName(change.table)} differs from the base.`,
      place: change.action.place,
      evidence: details([change]).filter(({ kind }) => kind !== "heading"),
    }));
  return [...problemsIn(review), ...leftOut, ...changed].map((problem) => commandFor(problem, review.projectPath));
}

/** A problem's cause, hint and evidence, as plain lines. */
export function textOf({ message, hint, evidence }: Problem): string {
  const lines = [message, ...(hint ? [hint] : []), ...formatBlocks(evidence).map(stripVTControlCharacters)];
  return lines.join("\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** GitHub and test viewers look for files from the top of the repository. */
export const pathInRepository = (file: string, projectPath: string): string =>
  isAbsolute(file) ? file : posix.join(projectPath, file);

function commandFor(problem: Problem, projectPath: string): string {
  const { place, code, severity } = problem;
  const properties = {
    file: place && pathInRepository(place.file, projectPath),
    line: place?.line,
    col: place?.column,
    title: `sqlxc ${code}`,
  };
  const given = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${LEVELS[severity]} ${given.join(",")}::${textOf(problem).replace(/[%\r\n]/g, encodeURIComponent)}`;
}
