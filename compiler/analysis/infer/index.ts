// Works out the columns of tables that nobody described, from all that the project's SQL does with them.
//
// One walk over every script gives each expression a `Term`: a type that is narrowed by each use (type-variable.ts),
// and the places in outside tables that its value comes from (facts.ts). An outside table is a struct whose fields
// come to exist by being named, so a name reaches it through any number of views and stars. If a name could belong to
// several tables, a second walk settles that with all that the first one learnt.
//
// It reads the syntax tree and not the typed one, since the analyser needs the very columns that are sought here. All
// that it finds is a guess: it reports no error, and broken SQL only tells it less.

import type { Diagnostic } from "../../base/diagnostic.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { TIMESTAMP, type Field, type SqlType } from "../../base/types.js";
import { isPseudoColumn } from "../../googlesql/analysis/pseudo-columns.js";
import type { Action } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { snakeCase } from "./column-names.js";
import { HOUR } from "./constants.js";
import type { Facts, Slot } from "./facts.js";
import { addGa4Facts, describeGa4Export, isGa4Export } from "./ga4.js";
import { nearTwins } from "./near-twins.js";
import { ProjectWalk, type NamesUsed, type WalkOptions } from "./project-walk.js";
import type { ExternalFunction, Source } from "./tables.js";
import type { Opening } from "./term.js";
import type { TypeVariable } from "./type-variable.js";

export interface InferredTable {
  /** A wildcard's name ends in `*`. */
  readonly table: TableName;
  readonly columns: readonly Field[];
  /** Where the columns come from. */
  readonly basis: "uses" | "ga4" | "described";
  /** The project builds it, but reads it before that. */
  readonly isReadEarly: boolean;
  /** The project creates it with no rows, for others to fill. */
  readonly isCreatedEmpty: boolean;
  readonly row: Slot;
}

/** A function that the project calls and does not define. */
export interface OutsideFunction {
  readonly name: TableName;
  readonly parameterCount: number;
  readonly returns: SqlType;
}

export interface Inference {
  /** Every table that is read and whose rows the project does not work out, in order of name. */
  readonly tables: readonly InferredTable[];
  readonly functions: readonly OutsideFunction[];
  readonly externalFunctions: readonly ExternalFunction[];
  /** Those whose INFORMATION_SCHEMA is read. */
  readonly datasets: readonly string[];
  readonly facts: Facts;
  /** What the facts take the clock to show. */
  readonly now: Date;
  readonly namesUsed: ReadonlyMap<Action, NamesUsed>;
  /** Only ever warnings. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface InferOptions {
  /** The columns of a table that a fixture, a load or its `fields` describe. */
  readonly described?: (table: TableName) => readonly Field[] | undefined;
  /** Another version of the project, whose uses count too. */
  readonly alongside?: Graph;
  readonly now?: Date;
}

/** A table needs a column, so one of which none is named gets one whose name starts so. */
const PLACEHOLDER = "made_up_";

/** The columns that the table is known to have, as opposed to a placeholder or a pseudo-column. */
export function namedColumns({ columns, row }: InferredTable): Field[] {
  return columns.filter(
    ({ name }) => !isPseudoColumn(name) && (!name.startsWith(PLACEHOLDER) || row.field(name).isRead),
  );
}

export function inferSources(
  graph: Graph,
  { described = () => undefined, alongside, now = new Date() }: InferOptions = {},
): Inference {
  const graphs = alongside ? [graph, alongside] : [graph];
  const options: WalkOptions = { graphs, described, now: new Date(Math.floor(now.getTime() / HOUR) * HOUR) };

  const first = new ProjectWalk(options).run();
  const exports = new Set([...first.tables.sources].filter(([, source]) => isGa4Export(source)).map(([name]) => name));
  const isGa4 = ({ table }: Source): boolean => exports.has(shortName(table));
  const prepare: WalkOptions["prepare"] = (source, types) => {
    if (isGa4(source)) describeGa4Export(source, types);
    else if (!source.isDescribed) copyNames(first.tables.sources.get(shortName(source.table))?.type, source.type);
  };
  const walk = first.terms.hasDoubts || exports.size > 0 ? new ProjectWalk({ ...options, prepare }).run() : first;

  const sources = [...walk.tables.sources].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, source]) => source);
  const diagnostics = sources.filter((source) => !isGa4(source)).flatMap(nearTwins);
  for (const source of sources.filter(isGa4)) addGa4Facts(source, walk.facts);
  shareWithShards(sources);
  const stars = sources.map(({ type, slot }): Opening => ({ of: { type, slots: [slot] }, except: [] }));
  for (const { of, except } of [...stars, ...walk.terms.partialStars]) {
    const isEmpty = of.type.fields.every(({ name }) => except.includes(name.toLowerCase()));
    if (isEmpty) of.type.field(`${PLACEHOLDER}${snakeCase(of.slots[0]?.name ?? "column")}`);
  }
  // What the SQL shows is settled before what only a name suggests.
  for (const { type } of sources.flatMap((source) => source.type.fields)) if (type.hasVotes) type.settle();
  return {
    tables: sources.map((source) => ({
      table: source.table,
      columns: columnsOf(source),
      basis: source.isDescribed ? "described" : isGa4(source) ? "ga4" : "uses",
      isReadEarly: walk.readEarly.has(source),
      isCreatedEmpty: source.isCreatedEmpty,
      row: source.slot,
    })),
    functions: [...walk.tables.outsideCalls.values()].map((call) => ({ ...call, returns: call.returns.settle() })),
    externalFunctions: [...walk.tables.externalCalls.values()],
    datasets: [...walk.tables.datasets],
    facts: walk.facts,
    now: options.now,
    namesUsed: walk.namesUsed,
    diagnostics,
  };
}

/** Deeper than this, an unqualified name is hardly ever in doubt. */
const DEEPEST_COPY = 4;

function copyNames(from: TypeVariable | undefined, to: TypeVariable, depth = 0): void {
  if (!from || depth > DEEPEST_COPY) return;
  for (const { name, type } of from.fields) copyNames(type, to.field(name), depth + 1);
  if (from.group.element?.fields.length) copyNames(from.group.element, to.element(), depth + 1);
}

/** A wildcard reads every table that it matches, so all of those have its columns. */
function shareWithShards(sources: readonly Source[]): void {
  for (const wildcard of sources.filter(({ table }) => table.name.endsWith("*"))) {
    const prefix = shortName(wildcard.table).slice(0, -1);
    for (const { table, type } of sources) if (shortName(table).startsWith(prefix)) type.meet(wildcard.type);
  }
}

/** A fixture gives the time of ingestion as a column of its own. */
function columnsOf({ type, slot }: Source): Field[] {
  const columns = type.fields.map(({ name, type }) => ({ name, type: type.settle() }));
  const pseudoColumns = [...slot.fields.values()].filter(({ name }) => isPseudoColumn(name) && !type.hasField(name));
  return [
    ...columns,
    ...pseudoColumns.map(({ name }) => ({
      name,
      type: name === "_FILE_NAME" ? { kind: "STRING" as const } : TIMESTAMP,
    })),
  ];
}
