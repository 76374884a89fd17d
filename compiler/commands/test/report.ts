import type { Diagnostic } from "../../base/diagnostic.js";
import type { PlainValue } from "../../base/plain-value.js";
import { formatPlace } from "../../base/source.js";
import { shortName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { counted, formatDuration } from "../../base/wording.js";
import { formatDiagnostics } from "../../terminal/diagnostics.js";
import { formatGrid } from "../../terminal/grid.js";
import { quotedCell, rowObjects } from "../../terminal/rows.js";
import { colours, printable } from "../../terminal/text.js";
import type { Comparison, NumberedRow, RowDifference, TestResult } from "./index.js";

const DIFFERENCES_SHOWN = 20;
const INDENT = " ".repeat("passed ".length);

export interface TestReport {
  readonly name: string;
  /** `dataset.table`. Absent for a test of an expression. */
  readonly tested?: string;
  readonly file: string;
  readonly status: TestResult["status"];
  readonly milliseconds: number;
  readonly differences: readonly DifferenceReport[];
  readonly diagnostics: readonly Diagnostic[];
}

interface DifferenceReport {
  /** Its number among the expected rows, or for a row that was not expected, among the actual ones. */
  readonly row?: number;
  readonly expected?: Record<string, PlainValue>;
  readonly actual?: Record<string, PlainValue>;
  readonly changedColumns: readonly string[];
}

export const testName = ({ test }: TestResult): string => test.canonicalTarget.name;

/** What `test --json` prints. */
export function testsReport(results: readonly TestResult[]): { ok: boolean; tests: TestReport[] } {
  const tests = results.map((result) => {
    const { test, status, milliseconds, comparison, diagnostics } = result;
    const differences = comparison?.differences.map((difference) => differenceReport(difference, comparison)) ?? [];
    const tested = test.tested && shortName(test.tested);
    return { name: testName(result), tested, file: test.place.file, status, milliseconds, differences, diagnostics };
  });
  return { ok: tests.every(({ status }) => status === "passed"), tests };
}

function differenceReport({ expected, actual, changed }: RowDifference, comparison: Comparison): DifferenceReport {
  const { expectedColumns, actualColumns } = comparison;
  return {
    row: (expected ?? actual)?.number,
    expected: expected && rowObjects({ columns: expectedColumns, rows: [expected.values] })[0],
    actual: actual && rowObjects({ columns: actualColumns, rows: [actual.values] })[0],
    changedColumns: changed.flatMap((index) => expectedColumns[index]?.name ?? []),
  };
}

export function formatTests(results: readonly TestResult[]): string[] {
  const nameWidth = results.reduce((most, result) => Math.max(most, testName(result).length), 0);
  const lines = results.flatMap((result) => {
    const status = result.status === "passed" ? colours.green(result.status) : colours.red(result.status);
    const time = colours.dim(formatDuration(result.milliseconds));
    const details = formatFailure(result).map((line) => (INDENT + line).trimEnd());
    return [`${status} ${printable(testName(result)).padEnd(nameWidth)}  ${time}`, ...details];
  });
  const failed = results.filter(({ status }) => status === "failed").map(testName);
  const time = formatDuration(results.reduce((sum, { milliseconds }) => sum + milliseconds, 0));
  const total = `${results.length - failed.length} of ${counted(results.length, "test")} passed in ${time}.`;
  return [...lines, "", total, ...(failed.length > 0 ? [printable(`Failed: ${failed.join(", ")}`)] : [])];
}

/** Why a test failed, with its rows side by side. Nothing for one that passed. */
export function formatFailure({ test, status, comparison, diagnostics }: TestResult): string[] {
  if (status === "passed") return [];
  if (!comparison) return formatDiagnostics(diagnostics, { colour: colours.isColorSupported }).split("\n");
  const problems = printable(`${formatPlace(test.place)}: ${comparison.problems.join(" ")}`);
  return [problems, ...formatDifferences(comparison), ""];
}

function formatDifferences({ expectedColumns, actualColumns, differences }: Comparison): string[] {
  if (differences.length === 0) return [];
  const shown = differences.slice(0, DIFFERENCES_SHOWN);
  const cellsOf = ({ values }: NumberedRow, columns: readonly Field[]): string[] =>
    columns.map(({ type }, index) => quotedCell(values[index] ?? null, type));
  const rows = shown.flatMap(({ expected, actual, changed }) => {
    const lines = expected ? [[actual ? "- expected" : "- missing", ...cellsOf(expected, expectedColumns)]] : [];
    if (actual) {
      // Under its expected row, a row shows only the cells that differ.
      const cells = cellsOf(actual, actualColumns).map((cell, at) => (!expected || changed.includes(at) ? cell : ""));
      lines.push([expected ? "+ actual" : "+ extra", ...cells]);
    }
    return lines.map((cells, index) => [index === 0 ? String((expected ?? actual)?.number) : "", ...cells]);
  });
  const titles = ["", ...expectedColumns.map(({ name }) => name)].map((title) => ({ title }));
  const [heading = "", rule = "", ...body] = formatGrid([{ title: "row", alignRight: true }, ...titles], rows);
  const painted = body.map((line, index) => (rows[index]?.[1]?.startsWith("-") ? colours.red : colours.green)(line));
  const unseen = differences.length - shown.length;
  return [heading, rule, ...painted, ...(unseen > 0 ? [`and ${counted(unseen, "more row")}; --json gives all`] : [])];
}
