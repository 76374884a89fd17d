// BigQuery's own table functions on series of times. Each is written as a query in GoogleSQL, which is analysed like the
// body of a user's table function, so that translation and lineage need to know nothing of it.
import type { SqlType } from "../../../base/types.js";
import type { Value } from "../../../base/values.js";
import type { FunctionDefinition } from "../../functions/definition.js";
import { signaturesOf } from "../../functions/signature.js";
import { parseQuery } from "../../syntax/index.js";
import type * as syntax from "../../syntax/tree/index.js";
import type { Expression } from "../../typed/expression.js";
import { resolveArguments } from "../arguments.js";
import { reference } from "../build.js";
import { apply } from "../built-in.js";
import { expand, parseAt } from "../expansion.js";
import { columnOf } from "../lookup.js";
import { named, visible, type Output, type Table } from "../names.js";
import { project, readableOf } from "../output.js";
import type { Scope } from "../scope.js";
import { holdsUnknown, zip } from "../type-rules.js";
import { within } from "../with.js";

export interface InputColumn {
  readonly name: string;
  readonly type: SqlType;
  /** What the query calls it. */
  readonly sql: string;
}

/** What a function has to write its query with. The query reads the table `input`, and each argument by its name. */
export interface SeriesCall {
  readonly columns: readonly InputColumn[];
  argument(name: string): Expression | undefined;
  /** The value of an argument that must be a literal. */
  literal(name: string): NonNullable<Value>;
  /** The column that an argument names. */
  column(name: Value, argument: string): InputColumn;
  /** The columns that an argument lists, which must be fit to partition by. */
  partitioning(argument: string): InputColumn[];
  reject(message: string, argument: string): never;
}

export interface SeriesFunction {
  readonly name: string;
  /** Of the arguments after the table. */
  readonly definition: FunctionDefinition;
  /** The query, and the names of its columns. */
  write(call: SeriesCall): { readonly sql: string; readonly names: readonly string[] };
}

/** Stops the writing of a query whose fault has been reported. */
class Abandoned extends Error {}

function literalValue(value: Expression): Value | undefined {
  if (value.kind === "literal") return value.value;
  if (value.kind !== "array" && value.kind !== "struct") return undefined;
  const items = value.items.map(literalValue);
  return items.every((item) => item !== undefined) ? items : undefined;
}

interface ResolvedCall {
  readonly name: string;
  readonly node: syntax.TableFunctionItem;
  /** The arguments after the table, by their parameters' names. */
  readonly entries: readonly { readonly name: string; readonly value: Expression }[];
  readonly columns: readonly InputColumn[];
  /** The same columns, as the caller's scope has them. */
  readonly own: ReturnType<typeof visible>;
}

function seriesCall({ name, node, entries, columns, own }: ResolvedCall, scope: Scope): SeriesCall {
  const placeOf = (argument: string): syntax.Node => call.argument(argument) ?? node;
  const call: SeriesCall = {
    columns,
    argument: (wanted) => named(entries, wanted)[0]?.value,
    literal(argument) {
      const value = call.argument(argument);
      return (value && literalValue(value)) ?? call.reject(`${argument} must be a literal, and not NULL.`, argument);
    },
    column(wanted, argument) {
      const [column, other] = named(columns, String(wanted));
      if (column && !other) return column;
      columnOf(
        { name: "the function's table", names: { entries: own, variables: [] } },
        { ...placeOf(argument), name: String(wanted) },
        scope,
      );
      throw new Abandoned();
    },
    partitioning(argument) {
      const keys = (call.literal(argument) as readonly Value[]).map((key) => call.column(key, argument));
      for (const { type } of keys) {
        if (type.kind === "FLOAT64") call.reject(`${name} can't partition by a FLOAT64.`, argument);
        scope.require({ type, range: placeOf(argument).range }, "grouping", name);
      }
      return keys;
    },
    reject(message, argument) {
      scope.error("invalid-call", message, placeOf(argument));
      throw new Abandoned();
    },
  };
  return call;
}

export function callSeriesFunction(
  { name, definition, write }: SeriesFunction,
  { node, input, isPiped }: { node: syntax.TableFunctionItem; input: Table; isPiped: boolean },
  scope: Scope,
): Output | undefined {
  const { range } = node;
  const caller = scope.with({ clause: { name: "the arguments of a table function" } });
  const given = resolveArguments(definition, node.args.slice(isPiped ? 0 : 1), caller);
  const args = apply(definition, { name, args: given, range }, caller)?.args;
  const own = visible(input.names);
  if (
    !args ||
    input.names.undescribed ||
    [...args, ...own.map(({ value }) => value)].some(({ type }) => holdsUnknown(type))
  ) {
    return undefined;
  }
  const parameters = signaturesOf(definition)[0]?.parameters ?? [];
  const entries = zip(parameters, args).map(([parameter, value]) => ({ name: parameter.name, value }));
  const columns = own.map((entry, index) => ({ name: entry.name, type: entry.value.type, sql: `column_${index}` }));

  let query: ReturnType<SeriesFunction["write"]>;
  try {
    query = write(seriesCall({ name, node, entries, columns, own }, scope));
  } catch (error) {
    if (error instanceof Abandoned) return undefined;
    throw error;
  }
  const id = scope.analysis.newId();
  const renamed = zip(columns, own).map(([{ sql }, { value }]) => ({ name: sql, value }));
  const rows = project(input.relation, renamed, scope);
  const byName = new Map([
    [
      "input",
      { name: { name: "input", range }, readable: readableOf(id, { relation: rows, isValue: false }), reads: 0 },
    ],
  ]);
  return expand(`the function ${name}`, scope, (isolated) => {
    const inner = isolated.inner({ entries, variables: [] }, "a function's body").with({ queries: { byName } });
    const { relation } = inner.query(parseAt(query.sql, parseQuery, range).tree);
    const results = zip(query.names, relation.columns).map(([title, column]) => ({
      name: title,
      value: reference(column, range),
    }));
    return {
      relation: within([{ id, name: "input", query: rows, recursive: false }], project(relation, results, scope)),
      isValue: false,
    };
  });
}

/** `PARTITION BY` and the keys, or nothing if there are none. */
export function partitionBy(keys: readonly string[]): string {
  return keys.length > 0 ? `PARTITION BY ${keys.join(", ")}` : "";
}
