import { Guesses } from "../../analysis/guesses.js";
import { Checker, readSources } from "../../analysis/index.js";
import type { Sql } from "../../base/sql.js";
import { fullName, quoteName, quoteTable, type TableName } from "../../base/table-name.js";
import { sameType, STRING, typeSql, type Field, type SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { Compilation } from "../../dataform/compile.js";
import { PSEUDO_COLUMNS } from "../../googlesql/analysis/pseudo-columns.js";
import { holdsUnknown } from "../../googlesql/analysis/type-rules.js";
import { TABLE_SUFFIX } from "../../googlesql/analysis/wildcard.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import type { TestInput } from "../../model/action.js";
import { indexOfColumn } from "../../model/schema.js";
import type { Rows, Session } from "../../warehouse/warehouse.js";
import type { Inputs } from "./scripts.js";

export type ColumnsOf = (table: TableName) => Promise<readonly Field[]>;

/** The columns of the project's tables. Working them out may read data files, so it waits until one is asked for. */
export function projectColumns(compilation: Compilation, projectFolder: string): ColumnsOf {
  const work = async (): Promise<Map<string, readonly Field[]>> => {
    const sources = await readSources(compilation.graph, projectFolder);
    const [checker, guesses] = [new Checker(compilation, sources), new Guesses(compilation, sources)];
    const checks = compilation.graph.actions.map((action) => guesses.complete(checker.check(action)));
    return new Map(checks.map(({ action, columns }) => [fullName(action.target), columns]));
  };
  let columns: ReturnType<typeof work> | undefined;
  return async (table) => (await (columns ??= work())).get(fullName(table)) ?? [];
}

export function inputsAsWritten(inputs: readonly TestInput[]): Inputs {
  return new Map(inputs.map(({ placeholder, query }) => [quoteTable(placeholder), query]));
}

/** The inputs, each with a NULL for every column of its table, and every field of a struct, that it leaves out. */
export async function completedInputs(
  inputs: readonly TestInput[],
  session: Pick<Session, "execute">,
  columnsOf: ColumnsOf,
): Promise<Inputs> {
  const completed = new Map<string, Sql>();
  for (const { placeholder, table, query } of inputs) {
    const given = await session.execute(query);
    completed.set(quoteTable(placeholder), complete(query, given, table ? await columnsOf(table) : []));
  }
  return completed;
}

function complete(query: Sql, given: Rows, known: readonly Field[]): Sql {
  const values = completedFields("given_rows", given.columns, known, given.rows);
  return values ? wrapQuery(`SELECT ${values.join(", ")} FROM (\n`, query, "\n) AS given_rows") : query;
}

/**
 * SQL for each known column or field, from those that `parent` has. `rows` are the values of the given ones. There is
 * none if one of them is not known: it may be a misspelt one, which a NULL would hide.
 */
function completedFields(
  parent: string,
  given: readonly Field[],
  known: readonly Field[],
  rows: readonly (readonly Value[])[],
): string[] | undefined {
  const pseudo = given.filter(({ name }) => isPseudoColumn(name) && indexOfColumn(known, name) === -1);
  const wanted = [...known, ...pseudo];
  if (given.some(({ name }) => indexOfColumn(wanted, name) === -1)) return undefined;
  return wanted.flatMap(({ name, type }) => {
    const index = indexOfColumn(given, name);
    const values = rows.map((row) => row[index] ?? null).filter((value) => value !== null);
    const givenType = given[index]?.type;
    // A bare NULL leaves its query as an INT64.
    if (!givenType || (givenType.kind === "INT64" && values.length === 0 && !holdsUnknown(type))) {
      return holdsUnknown(type) ? [] : [`CAST(NULL AS ${typeSql(type)}) AS ${quoteName(name)}`];
    }
    return [`${completedValue(`${parent}.${quoteName(name)}`, givenType, type, values)} AS ${quoteName(name)}`];
  });
}

const isPseudoColumn = (name: string): boolean =>
  indexOfColumn([...PSEUDO_COLUMNS, { name: TABLE_SUFFIX, type: STRING }], name) !== -1;

/** The value, with a NULL for every field that its structs leave out. `values` are those of it that are not NULL. */
export function completedValue(sql: string, given: SqlType, known: SqlType, values: readonly Value[]): string {
  if (sameType(given, known)) return sql;
  const lists = values as readonly (readonly Value[])[];
  if (given.kind === "STRUCT" && known.kind === "STRUCT") {
    const fields = completedFields(sql, given.fields, known.fields, lists);
    return fields ? `IF(${sql} IS NULL, NULL, STRUCT(${fields.join(", ")}))` : sql;
  }
  if (given.kind !== "ARRAY" || known.kind !== "ARRAY" || known.element.kind !== "STRUCT") return sql;
  const elements = lists.flat().filter((value) => value !== null);
  if (elements.length === 0 && given.element.kind === "INT64" && !holdsUnknown(known)) {
    return `IF(${sql} IS NULL, NULL, ${typeSql(known)}[])`;
  }
  const element = completedValue("given_element", given.element, known.element, elements);
  const from = `UNNEST(${sql}) AS given_element WITH OFFSET AS given_offset`;
  return `IF(${sql} IS NULL, NULL, ARRAY(SELECT ${element} FROM ${from} ORDER BY given_offset))`;
}
