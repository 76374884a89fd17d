import type { Sql } from "../../base/sql.js";
import { quoteTable, type TableName } from "../../base/table-name.js";
import type { Body, TestAction, TestInput, TestSubject } from "../../model/action.js";
import { GROWING } from "../config/config-keys.js";
import { spell, type Reference } from "../config/reference.js";
import { OperationBuilder, TableBuilder, type TestBuilder } from "./builders.js";
import { contextFor, testContext } from "./context.js";
import { hasCode, statementFrom, statementsFrom, type Context, type Contextable } from "./contextable.js";
import { keptRowsQuery } from "./error-table.js";
import type { Names } from "./names.js";
import { routineKindOf } from "./routine-kind.js";
import { exampleQueries, type ExampleOptions } from "./test-examples.js";

/** A bare name means the default dataset's table, if there is one. */
export function findTested(test: TestBuilder, names: Names): TableBuilder | undefined {
  if (!test.tested) {
    test.report({ code: "missing-key", message: "A test needs dataset: the table or view that it tests." });
    return undefined;
  }
  const [inDefault] = names.findAll({ ...test.proto.target, name: test.tested.name }).filter((found) => found !== test);
  const found = inDefault ?? names.find(test.tested, (problem) => test.report(problem, ["dataset"]));
  if (found instanceof TableBuilder && !["load", "source"].includes((found.errorsOf ?? found).kind)) return found;
  if (found) test.report({ code: "untestable", message: `"${spell(test.tested)}" has no query to test.` }, ["dataset"]);
  return undefined;
}

type TestQueries = Pick<TestAction, "query" | "expected" | "subject">;

export function testQueries(test: TestBuilder, tested: TableBuilder, names: Names): TestQueries {
  const render = (contextable: unknown): Sql => statementFrom(contextable, {}, test.site);
  const given: GivenInputs = {
    find(reference) {
      const input = inputFor(reference, test, names);
      return input && render(input.query);
    },
    routineName(reference) {
      const [meant] = names.findAll(reference);
      return meant instanceof OperationBuilder && definesRoutine(meant, names)
        ? quoteTable(names.targetOf(meant))
        : undefined;
    },
    reportMissing(reference) {
      const labels = [reference.database, reference.schema, reference.name].filter(Boolean).join('", "');
      const message = `The test has no input for "${spell(reference)}", which ${tested.proto.target.name} reads.`;
      test.report({ code: "missing-input", message, hint: `Add input "${labels}" { ... }.` });
    },
  };
  const standIn = (reference: Reference): string => {
    const text = given.find(reference)?.text;
    if (text === undefined) {
      const routine = given.routineName(reference);
      if (!routine) given.reportMissing(reference);
      return routine ?? "";
    }
    // A comment on the input's last line must not swallow the bracket.
    return /--|#/.test(text.slice(text.lastIndexOf("\n") + 1)) ? `(${text}\n)` : `(${text})`;
  };
  const query = keptRowsQuery(tested, testContext(standIn));
  const expected = render(test.contextableQuery);
  if (expected.text.trim() === "")
    test.report({ code: "empty-test", message: "The test has no query for the rows that it expects." });
  const inputsByTable = test.inputs.flatMap((input) => {
    const [meant, other] = names.findAll(input.reference);
    const table = meant && !other ? names.targetOf(meant) : undefined;
    return table ? [{ placeholder: table, table, query: render(input.query) }] : [];
  });
  return { query, expected, subject: { ...subjectOf(tested, given, names), inputsByTable, partition: test.partition } };
}

/** A test may have its turn before the operation, so the operation's SQL is worked out here, with no effects. */
function definesRoutine(operation: OperationBuilder, names: Names): boolean {
  const target = names.targetOf(operation);
  const { self, name, schema, database } = contextFor(operation, names);
  const context = { ...testContext(() => "ref"), self, name, schema, database, hasOutput: () => "" };
  return routineKindOf(statementsFrom(operation.contextableQueries, context, operation.site), target) !== undefined;
}

export function expressionTestQueries(test: TestBuilder, options: ExampleOptions): TestQueries | undefined {
  const { text } = statementFrom(test.contextableQuery, {}, test.site);
  if (test.tested || test.inputs.length > 0 || hasCode(text)) {
    const message = "A test of an expression takes its examples from its config, so it has no dataset, input or query.";
    test.report({ code: "conflicting-keys", message }, ["expression"]);
  }
  return exampleQueries(test, options);
}

/** The input that is spelled like the ref, or else one that names the same action. */
function inputFor(
  reference: Reference,
  { inputs }: TestBuilder,
  names: Names,
): TestBuilder["inputs"][number] | undefined {
  const [meant] = names.findAll(reference);
  const namesOnlyMeant = (other: Reference): boolean => {
    const found = names.findAll(other);
    return found.length === 1 && found[0] === meant;
  };
  return (
    inputs.findLast((input) => spell(input.reference) === spell(reference)) ??
    inputs.findLast((input) => namesOnlyMeant(input.reference))
  );
}

/** What `self()` gives in a test: a temporary table, so that a test changes nothing on any engine. */
export const TESTED_TABLE: TableName = { dataset: "_SESSION", name: "sqlxc_tested" };

export interface GivenInputs {
  /** The query that stands in for a ref, if the test has one. */
  find(reference: Reference): Sql | undefined;
  /** What stands for a ref that has no input: a routine's own name, or else nothing. */
  routineName(reference: Reference): string | undefined;
  reportMissing(reference: Reference): void;
}

/** The tested table's SQL with a placeholder for each input, so that a run of the test can complete the inputs. */
export function subjectOf(tested: TableBuilder, given: GivenInputs, names: Names): Omit<TestSubject, "inputsByTable"> {
  const { name, schema, database } = contextFor(tested, names);
  const stored = GROWING.some((kind) => kind === tested.kind) ? given.find(tested.proto.target) : undefined;
  const inputs: TestInput[] = [];

  // A missing input is an error in a query only, since the operations around it may have no part in the test.
  const standIn = (reference: Reference, isNeeded: boolean): string => {
    const [meant] = names.findAll(reference);
    if (stored && meant === tested) return quoteTable(TESTED_TABLE);
    const table = meant && names.targetOf(meant);
    const query = given.find(reference);
    if (!query) {
      if (isNeeded && !given.routineName(reference)) given.reportMissing(reference);
      return table ? quoteTable(table) : "";
    }
    const placeholder = { ...TESTED_TABLE, name: `sqlxc_input_${inputs.length}` };
    inputs.push({ placeholder, table, query });
    return quoteTable(placeholder);
  };
  const contextOf = (run: { isSecond: boolean; needsInputs: boolean }): Context => ({
    ...testContext((reference) => standIn(reference, run.needsInputs)),
    name,
    schema,
    database,
    self: () => quoteTable(TESTED_TABLE),
    incremental: () => run.isSecond && tested.kind === "incremental",
  });
  const bodyOf = (query: Sql, isSecond: boolean): Body => {
    const context = contextOf({ isSecond, needsInputs: false });
    const statements = (blocks: readonly Contextable[]): Sql[] =>
      blocks.flatMap((block) => statementsFrom(block, context, tested.site));
    return {
      preOperations: statements((tested.errorsOf ?? tested).contextablePreOps),
      query,
      postOperations: isSecond ? statements(tested.contextablePostOps) : [],
    };
  };

  const firstContext = testContext((reference) => standIn(reference, false));
  const body = bodyOf(keptRowsQuery(tested, firstContext), false);
  if (!stored) return { inputs, body };
  const context = contextOf({ isSecond: true, needsInputs: true });
  const query = keptRowsQuery(tested, context);
  const where = statementFrom(tested.contextableWhere, context, tested.site);
  return { inputs, body, secondRun: { stored, body: bodyOf(query, true), where } };
}
