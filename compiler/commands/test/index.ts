// A unit test runs a table's SQL with the test's inputs in place of its refs (inputs.ts, scripts.ts), and compares the rows
// with the expected ones (compare.ts). An incremental table can be tested on a later run too (second-run.ts). A test
// publishes nothing, and runs in memory unless the command names an engine.

import { unlessThrown, UserError, withPlace, type Diagnostic } from "../../base/diagnostic.js";
import { fullName, quoteTable } from "../../base/table-name.js";
import { parseValue } from "../../base/value-text.js";
import { ValueError, type Value } from "../../base/values.js";
import type { Compilation } from "../../dataform/compile.js";
import { isPartitionedJob, lowerJob, partitionQueries } from "../../lower/partitions.js";
import { periodsIn } from "../../lower/periods.js";
import { renderQueryAlone } from "../../lower/probes.js";
import { isGrowing, type Action, type Body, type TestAction, type TestSubject } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { selectActions, type Selection } from "../../model/select.js";
import type { EngineOptions } from "../../warehouse/engine.js";
import { withWarehouse } from "../../warehouse/index.js";
import type { Rows, Session, Warehouse } from "../../warehouse/warehouse.js";
import { withClockStopped } from "./clock.js";
import { compareRows, ranksOf, type Comparison } from "./compare.js";
import { ProjectFunctions } from "./functions.js";
import { completedInputs, inputsAsWritten, projectColumns, type ColumnsOf } from "./inputs.js";
import { testedBody, type Inputs } from "./scripts.js";
import { asFirstStored, runSecondTime } from "./second-run.js";

export type { Comparison, NumberedRow, RowDifference } from "./compare.js";

export interface TestResult {
  readonly test: TestAction;
  readonly status: "passed" | "failed";
  readonly milliseconds: number;
  /** Absent if a query failed. */
  readonly comparison?: Comparison;
  /** Why it failed. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface TestOptions extends Omit<EngineOptions, "warehouse"> {
  readonly projectFolder: string;
  /** Without it, all of the project's. */
  readonly tests?: readonly TestAction[];
  /** Gives the session that the tests run in, such as one that refuses to write. */
  readonly within?: (warehouse: Warehouse) => Session;
}

interface TestContext {
  readonly graph: Graph;
  readonly session: Pick<Session, "execute">;
  readonly columnsOf: ColumnsOf;
  readonly functions: ProjectFunctions;
}

/** Runs unit tests in a local warehouse that is only in memory, unless the options name another engine. */
export async function runUnitTests(compilation: Compilation, options: TestOptions): Promise<TestResult[]> {
  const { graph } = compilation;
  // A test reads no environment's tables, so it defers to none.
  const settings = { ...compilation.settings, environment: undefined };
  const { tests = graph.tests, engine = "local", projectFolder } = options;
  if (tests.length === 0) return [];
  const columnsOf = projectColumns(compilation, projectFolder);
  const functions = new ProjectFunctions(compilation);
  return withWarehouse({ ...options, engine, settings, warehouse: ":memory:", synthetic: false }, async (warehouse) => {
    const session = options.within?.(warehouse) ?? warehouse;
    const results: TestResult[] = [];
    for (const test of tests) results.push(await runTest(test, { graph, session, columnsOf, functions }));
    return results;
  });
}

async function runTest(test: TestAction, context: TestContext): Promise<TestResult> {
  const startedAt = Date.now();
  const outcome = await compare(test, context).then(
    (comparison) => {
      const failure = { code: "test-failed", severity: "error", place: test.place } as const;
      return { comparison, diagnostics: comparison.problems.map((message) => ({ ...failure, message })) };
    },
    (error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return { diagnostics: withPlace(error.diagnostics, test.place) };
    },
  );
  const status = outcome.diagnostics.length > 0 ? "failed" : "passed";
  return { test, status, milliseconds: Date.now() - startedAt, ...outcome };
}

async function compare(test: TestAction, shared: TestContext): Promise<Comparison> {
  const context = test.now === undefined ? shared : { ...shared, session: withClockStopped(shared.session, test.now) };
  const actual = await actualRows(test, context);
  const expected = await sessionWith(new Map(), context).execute(test.expected);
  if (!test.subject) return compareRows(withResultsLike(actual, expected), actual);
  const query = asFirstStored(test.query, test.tested && context.graph.find(test.tested));
  return compareRows(expected, actual, test.subject.secondRun ? undefined : ranksOf(query, actual));
}

/** Runs scripts with the project's functions, which read `inputs` in place of the tables that those are for. */
function sessionWith(inputs: Inputs, { session, functions }: TestContext): Pick<Session, "execute"> {
  return { execute: (script) => session.execute(functions.within(script, (table) => inputs.get(quoteTable(table)))) };
}

/** A test runs first just as it is written, as in Dataform. Only if that fails is it given what it leaves out. */
async function actualRows({ query, subject, tested }: TestAction, context: TestContext): Promise<Rows> {
  const { graph, columnsOf } = context;
  const plain = sessionWith(inputsAsWritten(subject?.inputsByTable ?? []), context);
  if (!subject) return plain.execute(query);
  const table = tested && graph.find(tested);
  const { secondRun, partition } = subject;
  const written = bodyForPartition(subject, table);
  const body = { ...written, query: asFirstStored(written.query, table) };
  const runWith = (inputs: Inputs, session: Pick<Session, "execute">): Promise<Rows> =>
    secondRun && table && isGrowing(table)
      ? runSecondTime({ table, subject: { body, secondRun }, inputs }, session)
      : session.execute(renderQueryAlone(testedBody(body, inputs)));
  try {
    return await (secondRun || partition
      ? runWith(inputsAsWritten(subject.inputs), plain)
      : plain.execute(asFirstStored(query, table)));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const completed = await completedInputs([...subject.inputs, ...subject.inputsByTable], plain, columnsOf);
    const own = subject.inputs.map(({ placeholder }) => quoteTable(placeholder));
    return runWith(new Map([...completed].filter(([name]) => own.includes(name))), sessionWith(completed, context));
  }
}

/** A config can write a date or an exact number only as text, so such results are read as the expression's type. */
function withResultsLike(actual: Rows, expected: Rows): Rows {
  const result = actual.columns.at(-1);
  if (!result || expected.columns.at(-1)?.type.kind !== "STRING") return expected;
  const parsed = (text: Value | undefined): Value => (typeof text === "string" ? parseValue(text, result.type) : null);
  const rows = unlessThrown(ValueError, () => expected.rows.map((row) => row.with(-1, parsed(row.at(-1)))));
  return rows ? { columns: expected.columns.with(-1, result), rows } : expected;
}

/** The tests that are selected themselves, and those of the selected tables. */
export function selectTests(graph: Graph, selection: Selection): TestAction[] {
  const withTests = { ...graph, actions: [...graph.actions, ...graph.tests] };
  const selected = new Set<Action | undefined>(selectActions(withTests, selection));
  return graph.tests.filter((test) => selected.has(test) || (test.tested && selected.has(graph.find(test.tested))));
}

/** The subject's body, or that for one partition of a job: its bounds filled in, and its inputs cut to their windows. */
function bodyForPartition({ body, inputs, partition }: TestSubject, table: Action | undefined): Body {
  if (partition === undefined) return body;
  if (!table || !isPartitionedJob(table)) {
    throw new UserError({ code: "misplaced-key", message: "partition is for a test of a table with partitionInputs." });
  }
  const { partitioning } = table;
  const periods = periodsIn(partition, partitioning.grain);
  if (!periods || periods.first !== periods.last) {
    const message = `partition must name one ${partitioning.grain}, which "${partition}" does not.`;
    throw new UserError({ code: "wrong-value", message, hint: "Write it like 2024-12-13, 2024-12 or 2024-12-13T05." });
  }
  const windows = partitioning.inputs.flatMap((window) =>
    inputs
      .filter((input) => input.table && fullName(input.table) === fullName(window.table))
      .map(({ placeholder }) => ({ ...window, table: placeholder })),
  );
  const queryFor = partitionQueries(
    lowerJob({ ...table, body, partitioning: { ...partitioning, inputs: windows } }).write,
  );
  return { ...body, query: queryFor(periods.first) };
}
