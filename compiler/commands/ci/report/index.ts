// Reports a review. The summary for people is built once, as blocks, which document.ts prints for a terminal or as
// Markdown. json.ts, junit.ts and annotations.ts write for programs. Names and values come from the branch under
// review, so each format escapes them.

import { isError } from "../../../base/diagnostic.js";
import { formatPlace } from "../../../base/source.js";
import { shortName } from "../../../base/table-name.js";
import { counted } from "../../../base/wording.js";
import type { LeftOut } from "../../../environment/relocation.js";
import { isFailure, type ActionResult } from "../../../run/result.js";
import { formatDiagnostics } from "../../../terminal/diagnostics.js";
import { formatBytes } from "../../../terminal/text.js";
import { hasPassed, type Review } from "../result.js";
import type { Cause } from "../scope/changes.js";
import { firstOf, grid, list, paragraph, section, textColumns, type Block } from "./document.js";
import { problemsIn, type Problem } from "./problems.js";
import { details, differs, overview } from "./tables.js";

const COMMIT_SHOWN = 8;

const CAUSES: Readonly<Record<Cause, string>> = {
  added: "new",
  removed: "removed",
  renamed: "renamed",
  sql: "SQL",
  config: "config",
  data: "data files",
  notes: "descriptions only",
};

/** The report for people: the verdict, what went wrong, and then what changes. */
export function summaryOf(review: Review): Block[] {
  const problems = problemsIn(review);
  return [
    { kind: "heading", level: 1, text: `sqlxc ci ${hasPassed(review) ? "passed" : "failed"}` },
    paragraph(outcomeOf(review, problems).join(" ")),
    ...list(review.notes),
    ...section(
      "Problems",
      firstOf(problems, (first) => first.flatMap(problemBlocks)),
    ),
    ...section("Changes", changeBlocks(review)),
    ...section("Left out", list(review.leftOut.map(leftOutText))),
    ...section("Data", [...overview(review.tables), ...details(review.tables)]),
  ];
}

function outcomeOf(review: Review, problems: readonly Problem[]): string[] {
  const { base, changes, changedFixtures, downstream, tables, tests, results, bytesBilled } = review;
  const errors = counted(problems.filter(isError).length, "error");
  if (!review.compiles) return [`The project does not compile, with ${errors}, so nothing was built.`];
  const assertions = results.filter(({ action }) => action.kind === "assertion");
  const builds = results.filter(({ action }) => action.kind !== "assertion");
  const blocked = results.filter(({ status }) => status === "blocked").length;
  const substituted = results
    .filter(({ status }) => status === "substituted")
    .map(({ action }) => shortName(action.target));
  const share = (all: readonly Pick<ActionResult, "status">[], noun: string, verb: string): string[] =>
    all.length > 0
      ? [
          `${all.filter((one) => !isFailure(one) && one.status !== "substituted").length} of ${counted(all.length, noun)} ${verb}.`,
        ]
      : [];
  const changed = [
    counted(changes.length, "action"),
    ...(changedFixtures.length > 0 ? [counted(changedFixtures.length, "fixture")] : []),
  ];
  const further = downstream.length > 0 ? `, with ${downstream.length} more downstream` : "";
  return [
    `Since ${base.ref} (${base.commit.slice(0, COMMIT_SHOWN)}), ${changed.join(" and ")} changed${further}.`,
    ...(results.length === 0 ? ["Nothing was built."] : []),
    ...share(builds, "action", "built"),
    ...share(assertions, "assertion", "passed"),
    ...share(tests, "unit test", "passed"),
    ...(substituted.length > 0
      ? [`Substituted, and so not tested, as this engine cannot run them: ${substituted.join(", ")}.`]
      : []),
    ...(blocked > 0 ? [`A failure blocked ${counted(blocked, "action")}.`] : []),
    ...(tables.length > 0 ? [`Differences were found in ${counted(tables.filter(differs).length, "table")}.`] : []),
    ...(bytesBilled === undefined ? [] : [`${formatBytes(bytesBilled)} billed.`]),
  ];
}

function problemBlocks(problem: Problem): Block[] {
  return [{ kind: "verbatim", lines: formatDiagnostics([problem]).trimEnd().split("\n") }, ...problem.evidence];
}

function changeBlocks({ changes, changedFixtures, downstream }: Review): Block[] {
  const rows = [
    ...changes.map(({ action, cause, former }) => [
      shortName(action.target),
      action.kind,
      CAUSES[cause] + (former ? ` from ${former.target.name}` : ""),
      action.place.file,
    ]),
    ...changedFixtures.map((table) => [table, "fixture", CAUSES.data, ""]),
    ...downstream.map(({ target, kind, place }) => [shortName(target), kind, "downstream", place.file]),
  ];
  return grid(textColumns("Action", "Type", "Change", "File"), rows);
}

export function leftOutText({ action, statement, reason, place }: LeftOut): string {
  const what = statement === undefined ? shortName(action.target) : `"${statement}" of ${shortName(action.target)}`;
  return `${formatPlace(place)}: ${what} was not run, as ${reason}.`;
}
