import { sqlFromText } from "../../../base/sql.js";
import { quoteTable } from "../../../base/table-name.js";
import type { Field } from "../../../base/types.js";
import type { Value } from "../../../base/values.js";
import { fold } from "../../../googlesql/analysis/names.js";
import type { Rows } from "../../../warehouse/warehouse.js";
import type { CiEnvironment } from "../environment.js";
import type { Pair } from "./leaves.js";
import {
  CHANGE_KINDS,
  countsQuery,
  differencesQuery,
  examplesQuery,
  repeatsQuery,
  unlikeColumnsQuery,
  type ChangeKind,
  type Matching,
} from "./queries.js";

const EXAMPLES_A_KIND = 3;

/** An added row has no `before`, and a removed one no `after`. */
export interface Example {
  readonly kind: ChangeKind;
  readonly before?: readonly Value[];
  readonly after?: readonly Value[];
}

export interface RowChanges extends Readonly<Record<ChangeKind, number>> {
  /** What rows were matched by. Without it, a changed row counts as one removed and one added. */
  readonly key?: readonly string[];
  /** How many of the changed rows differ in each column, for those in which any does. */
  readonly changedColumns: readonly { readonly column: string; readonly rows: number }[];
  /** Without a key, if as many rows were added as removed: the columns in which the two hold other values. */
  readonly unlikeColumns?: readonly string[];
  /** Absent if rows are not to be shown. */
  readonly examples?: { readonly columns: readonly Field[]; readonly rows: readonly Example[] };
}

const query = ({ warehouse }: CiEnvironment, sql: string): Promise<Rows> => warehouse.execute(sqlFromText(sql));

export const countOf = ({ added, removed, changed }: RowChanges): number => added + removed + changed;

/** The first of the candidates that neither side repeats. */
export async function findKey(
  matching: Matching,
  candidates: readonly string[][],
  environment: CiEnvironment,
): Promise<Pair[] | undefined> {
  for (const names of candidates) {
    const key = matching.pairs.filter((pair) => names.some((name) => fold(name) === fold(pair.name)));
    if (key.length < new Set(names.map(fold)).size) continue;
    if ((await query(environment, repeatsQuery(matching, key))).rows.length === 0) return key;
  }
  return undefined;
}

export async function compareRows(
  matching: Matching,
  environment: CiEnvironment,
  { showRows = false } = {},
): Promise<RowChanges> {
  const differences = quoteTable(environment.newTableName());
  await query(environment, `CREATE TABLE ${differences} AS ${differencesQuery(matching)}`);
  const [counts = []] = (await query(environment, countsQuery(matching, differences))).rows;
  const [changed = 0, added = 0, removed = 0, ...byColumn] = counts.map(Number);
  const mayBeEdits = !matching.key && added > 0 && added === removed;
  const [unlike] = mayBeEdits ? (await query(environment, unlikeColumnsQuery(matching, differences))).rows : [];
  const changes = {
    unlikeColumns: unlike && matching.pairs.filter((_, index) => unlike[index]).map(({ name }) => name),
    changed,
    added,
    removed,
    key: matching.key?.map(({ name }) => name),
    changedColumns: matching.pairs
      .map(({ name }, index) => ({ column: name, rows: byColumn[index] ?? 0 }))
      .filter(({ rows }) => rows > 0),
  };
  if (!showRows) return changes;

  const width = matching.pairs.length;
  const rows: Example[] = [];
  let columns: Field[] = [];
  for (const kind of CHANGE_KINDS.filter((one) => changes[one] > 0)) {
    const found = await query(environment, `${examplesQuery(matching, differences, kind)} LIMIT ${EXAMPLES_A_KIND}`);
    columns = found.columns
      .slice(0, width)
      .map(({ type }, index) => ({ name: matching.pairs[index]?.name ?? "", type }));
    for (const row of found.rows) {
      const [before, after] = [row.slice(0, width), row.slice(width)];
      rows.push({ kind, ...(kind !== "added" && { before }), ...(kind !== "removed" && { after }) });
    }
  }
  return { ...changes, examples: { columns, rows } };
}
