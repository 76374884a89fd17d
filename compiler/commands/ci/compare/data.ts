import { fold } from "../../../googlesql/analysis/names.js";
import { CAUGHT_COLUMN } from "../../../model/quarantine.js";
import type { BuiltTable, CiEnvironment } from "../environment.js";
import { leavesOf, pairsOf, type Pair } from "./leaves.js";
import { compareRows, countOf, findKey, type Matching, type RowChanges } from "./rows.js";
import { measure, totalsOf, type Measures, type Total } from "./totals.js";

/** What is left of a sum that cancels out: as a share of its column's usual size, and at most. */
const RESIDUE = { share: 1e-13, limit: 1e-9 };

export interface DataChange {
  readonly rowsBefore?: number;
  readonly rowsAfter?: number;
  readonly totals: readonly Total[];
  /** Absent unless both sides have the table, with columns in common that don't vary. */
  readonly rows?: RowChanges;
  /** The columns that came out differently in two builds of the base, and so are not compared. */
  readonly varyingColumns: readonly string[];
  /** Two builds of the base did not even agree on which rows there are. */
  readonly hasVaryingRows: boolean;
}

export interface Comparison {
  readonly before?: BuiltTable;
  readonly after?: BuiltTable;
  /** The base's table once more, if it may vary. */
  readonly again?: BuiltTable;
  readonly candidateKeys: readonly string[][];
  readonly showRows: boolean;
}

export async function compareData(comparison: Comparison, environment: CiEnvironment): Promise<DataChange> {
  const { before, after, again, showRows } = comparison;
  const old = before && (await measure(before, environment.warehouse));
  const measured = after && (await measure(after, environment.warehouse));
  // The total of a few rows gives their values away.
  const totals = showRows ? totalsOf(old, measured) : [];
  const figures = { rowsBefore: old?.rowCount, rowsAfter: measured?.rowCount, totals };
  if (!before || !after || !old || !measured) return { ...figures, varyingColumns: [], hasVaryingRows: false };

  const areLoneRows = old.rowCount === 1 && measured.rowCount === 1;
  const candidates = [...comparison.candidateKeys, ...(areLoneRows ? [[]] : [])];
  const varying = again ? await findVarying(matchingOf(before, again, old), candidates, environment) : [];
  if (varying === "rows") return { ...figures, totals: [], varyingColumns: [], hasVaryingRows: true };

  // When a row was set aside differs between any two builds.
  const isSteady = (name: string): boolean =>
    name !== CAUGHT_COLUMN && !varying.some((column) => fold(column) === fold(name));
  const all = matchingOf(before, after, old);
  const matching = { ...all, pairs: all.pairs.filter(({ name }) => isSteady(name)) };
  const key = await findKey(matching, candidates, environment);
  return {
    ...figures,
    // The sum of a key, such as of years, means nothing.
    totals: figures.totals.filter(({ column }) => isSteady(column) && !key?.some(({ name }) => name === column)),
    rows: matching.pairs.length > 0 ? await compareRows({ ...matching, key }, environment, { showRows }) : undefined,
    varyingColumns: varying,
    hasVaryingRows: false,
  };
}

function matchingOf(before: BuiltTable, after: BuiltTable, { sums, rowCount }: Measures): Matching {
  const sizeOf = ({ name }: Pair): number => (sums.get(fold(name))?.magnitude ?? 0) / Math.max(rowCount, 1);
  return {
    from: { before: before.from, after: after.from },
    pairs: pairsOf(leavesOf(before.columns), leavesOf(after.columns)),
    residueOf: (pair) => Math.min(sizeOf(pair) * RESIDUE.share, RESIDUE.limit),
  };
}

/** The columns in which two builds of the same SQL differ, or "rows" if leaving those out does not make them agree. */
async function findVarying(
  matching: Matching,
  candidates: readonly string[][],
  environment: CiEnvironment,
): Promise<string[] | "rows"> {
  const key = await findKey(matching, candidates, environment);
  const whole = await compareRows({ ...matching, key }, environment);
  if (whole.added + whole.removed === 0) return whole.changedColumns.map(({ column }) => column);

  const differIn = async (pairs: readonly Pair[]): Promise<boolean> =>
    countOf(await compareRows({ ...matching, pairs }, environment)) > 0;
  const steady: Pair[] = [];
  for (const pair of matching.pairs) if (!(await differIn([pair]))) steady.push(pair);
  if (steady.length === 0 || (await differIn(steady))) return "rows";
  return matching.pairs.filter((pair) => !steady.includes(pair)).map(({ name }) => name);
}
