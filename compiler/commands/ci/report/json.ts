import { shortName } from "../../../base/table-name.js";
import type { Value } from "../../../base/values.js";
import type { Action } from "../../../model/action.js";
import { rowObjects } from "../../../terminal/rows.js";
import { actionReport } from "../../run/json.js";
import { testsReport } from "../../test/report.js";
import type { DataChange } from "../compare/data.js";
import type { TableChange } from "../compare/index.js";
import type { RowChanges } from "../compare/rows.js";
import { hasPassed, type Review } from "../result.js";
import { differs } from "./tables.js";

const identify = ({ target, kind, place }: Action): object => ({
  name: shortName(target),
  type: kind,
  file: place.file,
});

/** What `ci --json` prints. */
export function reviewReport(review: Review): object {
  const { base, engine, notes, diagnostics, changedFixtures, bytesBilled } = review;
  return {
    ok: hasPassed(review),
    base,
    engine,
    notes,
    diagnostics,
    tests: testsReport(review.tests).tests,
    changed: review.changes.map(({ action, cause }) => ({ ...identify(action), change: cause })),
    changedFixtures,
    madeUp: review.madeUp ?? [],
    downstream: review.downstream.map(identify),
    actions: review.results.map((result) => ({ ...actionReport(result), file: result.action.place.file })),
    leftOut: review.leftOut.map(({ action, ...rest }) => ({ name: shortName(action.target), ...rest })),
    tables: review.tables.map(tableReport),
    bytesBilled,
  };
}

function tableReport(change: TableChange): object {
  const { table, formerName, presence, columns, obstacle, data, increment } = change;
  return {
    name: shortName(table),
    renamedFrom: formerName && shortName(formerName),
    presence,
    differs: differs(change),
    notCompared: obstacle,
    columns,
    ...(data && dataReport(data)),
    increment: increment && dataReport(increment),
  };
}

const dataReport = (data: DataChange): object => ({ ...data, rows: data.rows && rowsReport(data.rows) });

function rowsReport({ examples, ...counts }: RowChanges): object {
  const objectOf = (row: readonly Value[] | undefined): object | undefined =>
    row && examples && rowObjects({ columns: examples.columns, rows: [row] })[0];
  return {
    ...counts,
    examples: examples?.rows.map(({ kind, before, after }) => ({
      kind,
      before: objectOf(before),
      after: objectOf(after),
    })),
  };
}
