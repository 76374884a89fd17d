// A first build never runs the SQL for later ones, which is all that production will run. So once the two sides are
// compared, each incremental table of the head is put through three trials:
//
// 1. It runs again on its own table, which must work, and should change nothing.
// 2. It runs on the table that the base built, as it will after the merge, which must work.
// 3. If it has changed itself, rows are taken out of the base's table, each side adds them back, and the two are compared.
//
// The trials spoil a table, so they start from the end of the run order, while each table's inputs are still as built.

import { sqlOf } from "../../analysis/order/action-sql.js";
import { UserError } from "../../base/diagnostic.js";
import { fullName, quoteName, quoteTable, shortName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { fold } from "../../googlesql/analysis/names.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScriptOrExpression } from "../../googlesql/statements/script-effects.js";
import { nodesIn, tableMentions } from "../../googlesql/syntax/table-mentions.js";
import type { Node, Select } from "../../googlesql/syntax/tree/index.js";
import { growsByQuery } from "../../lower/index.js";
import { fromConfig, wholeTable } from "../../lower/script.js";
import { storageClauses } from "../../lower/table.js";
import type { Action, Storage } from "../../model/action.js";
import { isFailure, type ActionResult } from "../../run/result.js";
import { fingerprintsOf } from "../../run/skipping/fingerprint.js";
import { compareData, type DataChange } from "./compare/data.js";
import { keysOf, nameInBase, underNewNames, type Builds, type TableChange } from "./compare/index.js";
import { countOf } from "./compare/rows.js";
import type { BuiltTable, SideEnvironment } from "./environment.js";
import type { Findings } from "./result.js";
import { messageOf } from "./privacy.js";

type Tried = Pick<Findings, "results" | "tables" | "notes">;

interface Trial {
  readonly failure?: ActionResult;
  readonly increment?: DataChange;
  readonly notes: readonly string[];
}

/** An incremental table of the head, and the action that builds that table in the base. */
interface Pairing {
  readonly action: Action;
  readonly old: Action & { readonly storage: Storage };
  /** As the base built it. */
  readonly stored: BuiltTable;
}

/** The head's results and the compared tables, with what later runs show of them. */
export async function tryIncrements(builds: Builds, compared: readonly TableChange[]): Promise<Tried> {
  const trials = new Map<Action, Trial>();
  for (const first of builds.head.results.toReversed()) {
    const { action } = first;
    if (!growsByQuery(action) || isFailure(first) || builds.signal?.aborted) continue;
    const change = compared.find(({ table }) => builds.head.side.version.graph.find(table) === action);
    trials.set(action, await tryOne(action, { first, data: change?.data }, builds));
  }
  const trialOf = ({ table }: TableChange): Trial | undefined => {
    const action = builds.head.side.version.graph.find(table);
    return action && trials.get(action);
  };
  return {
    results: builds.head.results.map((first) => trials.get(first.action)?.failure ?? first),
    tables: compared.map((change) => ({ ...change, increment: trialOf(change)?.increment })),
    notes: [...trials.values()].toReversed().flatMap(({ notes }) => notes),
  };
}

async function tryOne(
  action: Action,
  { first, data }: { first: ActionResult; data?: DataChange },
  builds: Builds,
): Promise<Trial> {
  const name = shortName(action.target);
  const second = await runOne(action, builds.head);
  if (second?.status === "failed") {
    return { failure: second, notes: [`${name} builds from nothing, but fails on its second run.`] };
  }
  const notes =
    second && second.rowCount !== first.rowCount
      ? [`A second run on the same input takes ${name} from ${first.rowCount} to ${second.rowCount} rows.`]
      : [];
  try {
    const pairing = await pairWithBase(action, builds);
    const trial = pairing && (await tryOnBase(pairing, data, builds));
    return { ...trial, notes: [...notes, ...(trial?.notes ?? [])] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      notes: [
        ...notes,
        `The next run of ${name} could not be tried on the base's table: ${messageOf(error, builds.showRows)}`,
      ],
    };
  }
}

/** Undefined if the action did not get to run. */
async function runOne(action: Action, side: SideEnvironment): Promise<ActionResult | undefined> {
  return (await side.run([action])).find((result) => result.action === action && result.status !== "blocked");
}

async function pairWithBase(action: Action, builds: Builds): Promise<Pairing | undefined> {
  const { base } = builds;
  const name = fullName(nameInBase(action.target, builds));
  const built = base.results.find((result) => fullName(result.action.target) === name);
  const old = built && !isFailure(built) ? built.action : undefined;
  // A run replaces a view whole.
  if (!old || !("storage" in old) || old.kind === "view") return undefined;
  const stored = await base.read(old.target, old.storage);
  return stored && { action, old, stored };
}

async function tryOnBase(pairing: Pairing, data: DataChange | undefined, builds: Builds): Promise<Trial> {
  const { action, old, stored } = pairing;
  const { head, base, environment, showRows } = builds;
  const name = shortName(action.target);
  const failed = (failure: ActionResult): Trial => ({
    failure,
    notes: [`${name} builds from nothing, but fails on the table that the base built, as its next run would.`],
  });
  await refill(head, pairing, `SELECT * FROM ${stored.from}`);
  const next = await runOne(action, head);
  if (next?.status === "failed") return failed(next);
  const [was, is] = [fingerprintsOf(old), fingerprintsOf(action)];
  if (!next || data?.hasVaryingRows || (was.sql === is.sql && was.config === is.config)) return { notes: [] };

  const rowsAtStart = await refill(head, pairing, earliestRows(stored.from, pairing));
  const filled = await runOne(action, head);
  if (growsByQuery(old)) {
    await refill(
      base,
      { ...pairing, action: old },
      earliestRows(wholeTable(base.nameOf(old.target), old.storage), pairing),
    );
    const result = await runOne(old, base);
    if (!result || isFailure(result)) {
      return {
        notes: [`The rows that a later run adds to ${name} are not compared, as the base's own later run fails.`],
      };
    }
  }
  // Only now, since SQL that can't cope with the rows taken out would have failed on the base's side too.
  if (filled?.status === "failed") return failed(filled);
  const steady = (table: BuiltTable | undefined): BuiltTable | undefined =>
    table && { ...table, columns: table.columns.filter((column) => !data?.varyingColumns.includes(column.name)) };
  const before = steady(underNewNames(await base.read(old.target, old.storage), action.target, builds));
  const after = steady(await head.read(action.target, "storage" in action ? action.storage : {}));
  const candidateKeys = keysOf(action.target, [head, base]);
  const increment = await compareData({ before, after, candidateKeys, showRows }, environment);
  const showsNothing = filled?.rowCount === rowsAtStart && !(increment.rows && countOf(increment.rows) > 0);
  const note = `A later run adds no row to ${name} on this input, so the values that it would add are not compared.`;
  return { increment, notes: showsNothing ? [note] : [] };
}

/** Makes the side's table anew from the query, laid out as the base's is. Gives the number of its rows. */
async function refill(side: SideEnvironment, { action, old }: Pairing, query: string): Promise<number | undefined> {
  const table = side.nameOf(action.target);
  const { partitionBy, clusterBy } = old.storage;
  const [own, copy] = [quoteTable(table), quoteTable({ ...table, name: `${table.name}_sqlxc_refill` })];
  // The query may read the table, and BigQuery replaces no table with one that is partitioned otherwise.
  const statements = [
    `CREATE TABLE ${copy} AS ${query}`,
    `DROP TABLE ${own}`,
    [`CREATE TABLE ${own}`, ...storageClauses({ partitionBy, clusterBy }), `AS SELECT * FROM ${copy}`].join("\n"),
    `DROP TABLE ${copy}`,
  ];
  await side.warehouse.execute(fromConfig(action, statements.join(";\n")));
  return (await side.warehouse.describe(table))?.rowCount;
}

/**
 * The rows to leave in the table, so that a later run has the rest to add. SQL that asks for the latest stored value
 * of a column needs one to go by, and is left the earliest. Any other is left nothing.
 */
function earliestRows(from: string, { action, old, stored }: Pairing): string {
  const watermark = watermarkOf(action, stored.columns) ?? watermarkOf(old, stored.columns);
  const column = watermark && quoteName(watermark.name);
  const isKept = column ? `stored.${column} = (SELECT MIN(earliest.${column}) FROM ${from} AS earliest)` : "FALSE";
  return `SELECT * FROM ${from} AS stored WHERE ${isKept}`;
}

/** The column in `SELECT MAX(column) FROM ${self()}`. */
function watermarkOf(action: Action, columns: readonly Field[]): Field | undefined {
  const names = sqlOf(action)
    .flatMap((sql): Node[] => nodesIn(parseScriptOrExpression(sql).tree))
    .filter((node): node is Select => "kind" in node && node.kind === "select")
    .filter(({ from = [] }) =>
      tableMentions(from).some(({ path }) => shortName(tableNameOf(partsOf(path))) === shortName(action.target)),
    )
    .flatMap(({ items }) => nodesIn(items))
    .filter((node) => node.kind === "call" && "name" in node && fold(partsOf(node.name).join(".")) === fold("MAX"))
    .flatMap(nodesIn)
    .flatMap((node) => (node.kind === "name" ? partsOf(node).slice(-1) : []));
  return columns.find((column) => names.some((name) => fold(name) === fold(column.name)));
}
