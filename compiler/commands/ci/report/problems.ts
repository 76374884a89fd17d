import { stripVTControlCharacters } from "node:util";
import { distinctDiagnostics, type Diagnostic } from "../../../base/diagnostic.js";
import { shortName } from "../../../base/table-name.js";
import { counted } from "../../../base/wording.js";
import type { ActionResult } from "../../../run/result.js";
import { quotedCell } from "../../../terminal/rows.js";
import type { TestResult } from "../../test/index.js";
import { formatFailure, testName } from "../../test/report.js";
import type { Review } from "../result.js";
import { grid, paragraph, textColumns, type Block } from "./document.js";

/** Something that failed or warned, with what shows it. */
export interface Problem extends Diagnostic {
  readonly evidence: readonly Block[];
}

const plain = (diagnostic: Diagnostic): Problem => ({ ...diagnostic, evidence: [] });

/** A mistake in SQL is found by the check and again by the build, and is given once. */
export function problemsIn({ diagnostics, tests, results }: Review): Problem[] {
  const problems = [...diagnostics.map(plain), ...tests.flatMap(problemsOfTest), ...results.flatMap(problemsOfAction)];
  return distinctDiagnostics(problems);
}

export function problemsOfTest(result: TestResult): Problem[] {
  const { test, status, comparison, diagnostics } = result;
  if (status === "passed") return [];
  const failed = `The test ${testName(result)} failed.`;
  if (!comparison)
    return diagnostics.map((diagnostic) => plain({ ...diagnostic, message: `${failed} ${diagnostic.message}` }));
  const [, ...lines] = formatFailure(result).filter(Boolean).map(stripVTControlCharacters);
  const message = [failed, ...comparison.problems].join(" ");
  const evidence: Block[] = lines.length > 0 ? [{ kind: "verbatim", lines }] : [];
  return [{ code: "test-failed", severity: "error", message, place: { ...test.place, lineText: undefined }, evidence }];
}

export function problemsOfAction({ action, status, failingRows, diagnostics }: ActionResult): Problem[] {
  const own = distinctDiagnostics(diagnostics.filter(({ severity }) => severity !== "note").map(plain));
  if (!failingRows || status === "passed") return own;
  const { columns, rows, count } = failingRows;
  const cells = rows.map((row) => columns.map(({ type }, index) => quotedCell(row[index] ?? null, type)));
  const unseen = count - rows.length;
  const rest = rows.length === 0 ? "To see the rows, pass --show-rows." : `And ${counted(unseen, "more row")}.`;
  const found: Problem = {
    code: "assertion-failed",
    severity: status === "warned" ? "warning" : "error",
    message: `The assertion ${shortName(action.target)} found ${counted(count, "row")}.`,
    hint: action.description,
    place: { ...action.place, lineText: undefined },
    evidence: [
      ...grid(textColumns(...columns.map(({ name }) => name)), cells),
      ...(unseen > 0 ? [paragraph(rest)] : []),
    ],
  };
  return [found, ...own];
}
