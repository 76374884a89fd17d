// Makes up rows for the tables that a project reads and does not have, so that its SQL can run with no data at all.
//
// The rows are built to get through that SQL: what is joined matches (pools.ts), each filter has a row that passes it
// (plan.ts), and the rest looks right for its name (plausible.ts). They follow from the project and the date alone, and
// they are never real data: whoever shows them must say so.

import type { Constant, Slot } from "../analysis/infer/facts.js";
import type { Inference, InferredTable } from "../analysis/infer/index.js";
import { getOrAdd } from "../base/maps.js";
import { shortName, type TableName } from "../base/table-name.js";
import { STRING, type Field } from "../base/types.js";
import { TABLE_SUFFIX } from "../googlesql/analysis/wildcard.js";
import { RowMaker, type Row } from "./rows.js";

export type { Row };

export interface MadeUpTable {
  /** Never a wildcard: that has a table for each of its suffixes. */
  readonly table: TableName;
  readonly columns: readonly Field[];
  readonly rows: readonly Row[];
  /** What it was made for. */
  readonly source: InferredTable;
}

export interface MakeUpOptions {
  /** Which of the inferred tables get rows. */
  readonly wanted?: (source: InferredTable) => boolean;
  /** How many rows each has. Without it, as many as the project's filters need. */
  readonly rowCount?: number;
  /** The values of real columns, for the made-up ones that are joined to them. */
  readonly borrowed?: ReadonlyMap<Slot, readonly Constant[]>;
}

export function makeUpTables(
  inference: Inference,
  { wanted = () => true, rowCount, borrowed }: MakeUpOptions = {},
): MadeUpTable[] {
  const sources = inference.tables.filter(wanted);
  const laps = lapsOf(sources);
  const maker = new RowMaker(inference, { count: rowCount, laps: Math.max(0, ...laps.values()) + 1 }, borrowed);
  const rowsOf = (source: InferredTable, columns: readonly Field[]): Row[] =>
    maker.rowsOf(source.row, columns, laps.get(source) ?? (rowCount === undefined ? undefined : 0));
  const tables = sources.flatMap((source): MadeUpTable[] => {
    const { table, columns, isReadEarly } = source;
    if (!table.name.endsWith("*"))
      return [{ table, columns, source, rows: isReadEarly ? [] : rowsOf(source, columns) }];
    const shards = new Map<string, Row[]>();
    for (const { [TABLE_SUFFIX]: suffix, ...cells } of rowsOf(source, [
      ...columns,
      { name: TABLE_SUFFIX, type: STRING },
    ])) {
      const name = table.name.slice(0, -1) + String(suffix ?? "").replace(/[^\w-]/g, "_");
      getOrAdd(shards, name, () => []).push(cells);
    }
    return [...shards].map(([name, rows]) => ({ table: { ...table, name }, columns, source, rows }));
  });
  // A table that a wildcard matches may be read by its own name too.
  return [...new Map(tables.map((made) => [shortName(made.table), made])).values()];
}

const MOST_LAPS = 4;

/** A wildcard also reads the sources that it matches, so each of those gets other rows than the wildcard's own. */
function lapsOf(sources: readonly InferredTable[]): Map<InferredTable, number> {
  const laps = new Map<InferredTable, number>();
  for (const wildcard of sources.filter((source) => source.table.name.endsWith("*"))) {
    const prefix = shortName(wildcard.table).slice(0, -1);
    const matched = sources.filter((source) => source !== wildcard && shortName(source.table).startsWith(prefix));
    if (matched.length === 0 || laps.has(wildcard)) continue;
    [wildcard, ...matched].forEach((source, lap) => laps.set(source, lap % MOST_LAPS));
  }
  return laps;
}
