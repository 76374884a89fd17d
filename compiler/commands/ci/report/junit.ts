import Handlebars from "handlebars";
import { isError } from "../../../base/diagnostic.js";
import { formatPlace, type Place } from "../../../base/source.js";
import { shortName } from "../../../base/table-name.js";
import type { ActionResult } from "../../../run/result.js";
import { testName } from "../../test/report.js";
import type { Review } from "../result.js";
import { pathInRepository, textOf } from "./annotations.js";
import { problemsOfAction, problemsOfTest, type Problem } from "./problems.js";

interface Case {
  readonly name: string;
  readonly place?: Place;
  readonly milliseconds: number;
  readonly problems: readonly Problem[];
  /** Why it did not run. */
  readonly skipped?: string;
}

const TEMPLATE = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sqlxc ci" tests="{{tests}}" failures="{{failures}}">
{{#each suites}}
  <testsuite name="{{name}}" tests="{{tests}}" failures="{{failures}}" errors="0" skipped="{{skipped}}">
  {{#each cases}}
    <testcase classname="{{../name}}" name="{{name}}" time="{{time}}"{{#if file}} file="{{file}}" line="{{line}}"{{/if}}>
    {{#if failure}}
      <failure type="{{failure.code}}" message="{{failure.message}}">{{text}}</failure>
    {{else if skipped}}
      <skipped message="{{skipped}}"/>
    {{else if text}}
      <system-out>{{text}}</system-out>
    {{/if}}
    </testcase>
  {{/each}}
  </testsuite>
{{/each}}
</testsuites>
`;

/** XML 1.0 has no way to write these, not even escaped. */
const NOT_IN_XML = /[^\P{Cc}\n\t]|[\p{Cs}\uFFFE\uFFFF]/gu;

/** A case for the check, and one for each unit test, action and assertion. */
export function junitOf(review: Review): string {
  const suites = Object.entries(casesOf(review))
    .filter(([, cases]) => cases.length > 0)
    .map(([name, cases]) => ({
      name,
      ...countsOf(cases),
      cases: cases.map(({ place, problems, milliseconds, ...rest }) => ({
        ...rest,
        time: milliseconds / 1000,
        file: place && pathInRepository(place.file, review.projectPath),
        line: place?.line ?? 1,
        failure: problems.find(isError),
        text: problems.map((one) => (one.place ? `${formatPlace(one.place)}: ` : "") + textOf(one)).join("\n\n"),
      })),
    }));
  const totals = countsOf(Object.values(casesOf(review)).flat());
  return Handlebars.compile(TEMPLATE)({ suites, ...totals }).replace(NOT_IN_XML, "\uFFFD");
}

function countsOf(cases: readonly Case[]): Record<"tests" | "failures" | "skipped", number> {
  return {
    tests: cases.length,
    failures: cases.filter(({ problems }) => problems.some(isError)).length,
    skipped: cases.filter(({ skipped }) => skipped).length,
  };
}

function casesOf({ diagnostics, tests, results, leftOut }: Review): Record<string, Case[]> {
  const isAssertion = ({ action }: ActionResult): boolean => action.kind === "assertion";
  const problems = diagnostics.map((diagnostic) => ({ ...diagnostic, evidence: [] }));
  return {
    check: [{ name: "compile and check", place: problems.find(isError)?.place, milliseconds: 0, problems }],
    "unit tests": tests.map((result) => ({
      name: testName(result),
      place: result.test.place,
      milliseconds: result.milliseconds,
      problems: problemsOfTest(result),
    })),
    builds: results.filter((result) => !isAssertion(result)).map(caseOf),
    assertions: results.filter(isAssertion).map(caseOf),
    "left out": leftOut.map(({ action, statement, place, reason }) => ({
      name: [shortName(action.target), statement].filter(Boolean).join(": "),
      place,
      milliseconds: 0,
      problems: [],
      skipped: reason,
    })),
  };
}

function caseOf(result: ActionResult): Case {
  const { action, status, milliseconds, blockedBy } = result;
  const skipped = status === "blocked" ? `blocked by ${blockedBy ? shortName(blockedBy.target) : "a stop"}` : undefined;
  return {
    name: shortName(action.target),
    place: action.place,
    milliseconds,
    problems: problemsOfAction(result),
    skipped: status === "substituted" ? "substituted, as it cannot run on this engine" : skipped,
  };
}
