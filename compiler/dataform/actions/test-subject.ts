import type { Sql } from "../../base/sql.js";
import { quoteTable, type TableName } from "../../base/table-name.js";
import type { Body, TestInput, TestSubject } from "../../model/action.js";
import type { Reference } from "../config/reference.js";
import type { TableBuilder } from "./builders.js";
import { contextFor, testContext } from "./context.js";
import { statementFrom, statementsFrom, type Context, type Contextable } from "./contextable.js";
import { screenedQuery } from "./error-table.js";
import type { Names } from "./names.js";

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
  const stored = tested.kind === "incremental" ? given.find(tested.proto.target) : undefined;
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
    incremental: () => run.isSecond,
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
  const body = bodyOf(screenedQuery(tested, firstContext), false);
  if (!stored) return { inputs, body };
  const context = contextOf({ isSecond: true, needsInputs: true });
  const query = screenedQuery(tested, context);
  const where = statementFrom(tested.contextableWhere, context, tested.site);
  return { inputs, body, secondRun: { stored, body: bodyOf(query, true), where } };
}
