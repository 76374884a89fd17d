import { UserError } from "../../base/diagnostic.js";
import { joinSql, placeInSql, type Sql } from "../../base/sql.js";
import { quoteName, quoteTable } from "../../base/table-name.js";
import { typeSql, type Field } from "../../base/types.js";
import { TESTED_TABLE } from "../../dataform/actions/unit-test.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import { hasQuery, isIncrement, withWrite } from "../../lower/build-plan.js";
import { lower } from "../../lower/index.js";
import { renderColumnProbe, renderQueryAlone, unseenPreOperation } from "../../lower/probes.js";
import { renderPlan } from "../../lower/render.js";
import { changeColumns, keepColumns } from "../../lower/schema-change.js";
import { fromConfig, scriptOf } from "../../lower/script.js";
import { isGrowing, type Action, type GrowingAction, type TestSubject } from "../../model/action.js";
import { indexOfColumn } from "../../model/schema.js";
import type { Rows, Session } from "../../warehouse/warehouse.js";
import { completedValue } from "./inputs.js";
import { testedBody, withInputs, type Inputs } from "./scripts.js";

export interface SecondRun {
  readonly table: GrowingAction;
  readonly subject: Required<Pick<TestSubject, "body" | "secondRun">>;
  readonly inputs: Inputs;
}

/** The rows that the table's first run makes of those that `query` gives. Most kinds store them as they are. */
export function asFirstStored(query: Sql, table: Action | undefined): Sql {
  const plan = table && isGrowing(table) && lower({ ...table, body: { ...table.body, query } });
  return plan && hasQuery(plan) ? plan.write.query : query;
}

/** Puts the stored rows in a temporary table, adds to it with the script of a real run, and gives all that it holds. */
export async function runSecondTime(
  { table, subject, inputs }: SecondRun,
  session: Pick<Session, "execute">,
): Promise<Rows> {
  const { stored, body, where } = subject.secondRun;
  const { columns } = await session.execute(renderQueryAlone(testedBody(subject.body, inputs)));
  const rows = storedRows({ ...(await session.execute(stored)), query: stored }, columns);
  const create = joinSql([fromConfig(table, `CREATE TEMP TABLE ${TESTED_TABLE.name} AS\n`), rows]);
  const incrementalBody = testedBody(body, inputs);
  const sql = { body: incrementalBody, incrementalBody, where: withInputs(where, inputs) };
  const plan = lower({ ...table, ...sql, target: TESTED_TABLE }, { adds: true });
  if (!isIncrement(plan)) throw new Error("A table that grows has no plan for a later run.");
  const readAll = fromConfig(table, `SELECT * FROM ${quoteTable(TESTED_TABLE)}`);
  // In a block, the pre-operations may still begin by declaring variables.
  const onStoredRows = (script: Sql): Sql[] => [create, joinSql(["BEGIN\n", script, "END"])];
  const probe = unseenPreOperation(incrementalBody, TESTED_TABLE) ? undefined : onStoredRows(renderColumnProbe(plan));
  const queried = probe && (await session.execute(scriptOf(probe))).columns;
  const change = queried ? changeColumns(plan.schemaPolicy, { stored: columns, queried }) : keepColumns(columns);
  return session.execute(scriptOf([...onStoredRows(renderPlan(withWrite(plan, { change }))), readAll]));
}

/** The given rows with the table's columns and types. Columns that they leave out are NULL. */
function storedRows(given: Rows & { readonly query: Sql }, columns: readonly Field[]): Sql {
  const stray = given.columns.find(({ name }) => indexOfColumn(columns, name) === -1);
  if (stray) {
    throw new UserError({
      code: "unknown-column",
      message: `The tested table has no column ${stray.name}.`,
      hint: `Its columns are ${columns.map(({ name }) => name).join(", ")}.`,
      place: placeInSql(given.query, { start: 0, end: 0 }),
    });
  }
  const values = columns.map(({ name, type }) => {
    const index = indexOfColumn(given.columns, name);
    // A bare NULL leaves its query as an INT64, which not every type can be cast from.
    const values = given.rows.map((row) => row[index] ?? null).filter((value) => value !== null);
    const givenType = given.columns[index]?.type ?? type;
    const value =
      values.length > 0 ? completedValue(`stored_rows.${quoteName(name)}`, givenType, type, values) : "NULL";
    return `CAST(${value} AS ${typeSql(type)}) AS ${quoteName(name)}`;
  });
  return wrapQuery(`SELECT ${values.join(", ")} FROM (\n`, given.query, "\n) AS stored_rows");
}
