import { sqlFromText } from "../../../base/sql.js";
import { quoteTable } from "../../../base/table-name.js";
import type { Field } from "../../../base/types.js";
import type { Value } from "../../../base/values.js";
import { fold } from "../../../googlesql/analysis/names.js";
import type { Rows } from "../../../warehouse/warehouse.js";
import type { CiEnvironment } from "../environment.js";
import { ROW, type Pair } from "./leaves.js";
import { FLOAT_NOISE } from "./totals.js";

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

// All of this is GoogleSQL, and so the same on either engine. The pairs go by position: c0, c1 and so on.

export interface Matching {
  /** What follows FROM on each side. */
  readonly from: { readonly before: string; readonly after: string };
  readonly pairs: readonly Pair[];
  /** Some of `pairs`. Without one, rows are matched by all that they hold. The empty key matches two lone rows. */
  readonly key?: readonly Pair[];
  /** How far from 0 a float may be and still be what is left of a sum that cancels out. */
  readonly residueOf: (pair: Pair) => number;
}

const CHANGE_KINDS = ["changed", "added", "removed"] as const;

export type ChangeKind = (typeof CHANGE_KINDS)[number];

const list = (items: readonly string[]): string => items.join(", ");

function columnsFor({ pairs }: Matching, isWanted: (pair: Pair) => boolean = () => true): string[] {
  return pairs.flatMap((pair, index) => (isWanted(pair) ? `c${index}` : []));
}

/** Both sides' rows, the base's with the weight -1 and the head's with 1. */
function bothSides({ from, pairs }: Matching): string {
  const side = (which: "before" | "after", weight: number): string => {
    const values = pairs.map((pair, index) => `${pair[which]} AS c${index}`);
    return `SELECT ${list([`${weight} AS weight`, ...values])} FROM ${from[which]} AS ${ROW}`;
  };
  return `(${side("before", -1)}\nUNION ALL\n${side("after", 1)})`;
}

/** Gives a row if either side repeats a value of the key. */
function repeatsQuery(matching: Matching, key: readonly Pair[]): string {
  const onlyKey = { ...matching, pairs: key };
  const groups = list(["weight", ...columnsFor(onlyKey)]);
  return `SELECT 1 AS repeated FROM ${bothSides(onlyKey)} GROUP BY ${groups} HAVING COUNT(*) > 1 LIMIT 1`;
}

/**
 * The rows that differ. Each has how many times it was `added` and `removed` and whether it `changed`, its values
 * before (b0, b1, ...) and after (a0, a1, ...), and which of those differ (d0, d1, ...).
 */
function differencesQuery(matching: Matching): string {
  const { pairs, key, residueOf } = matching;
  const grouped = key ?? pairs.filter(({ isFloat }) => !isFloat);
  const groups = [...columnsFor(matching, (pair) => grouped.includes(pair)), ...(key ? [] : ["float_rank"])];
  const values = pairs.flatMap((pair, index) =>
    grouped.includes(pair)
      ? [`c${index} AS b${index}`, `c${index} AS a${index}`]
      : [`MAX(IF(weight < 0, c${index}, NULL)) AS b${index}`, `MAX(IF(weight > 0, c${index}, NULL)) AS a${index}`],
  );
  const flags = pairs.map(
    (pair, index) => `${differs(index, pair.isFloat ? residueOf(pair) : undefined)} AS d${index}`,
  );
  const isUnlike = `(${pairs.map((_, index) => `d${index}`).join(" OR ")})`;
  const matched = key ? "LEAST(old_rows, new_rows)" : `IF(${isUnlike}, 0, LEAST(old_rows, new_rows))`;
  const changed = key ? `IF(${isUnlike}, ${matched}, 0)` : "0";
  return `WITH paired AS (
  SELECT SUM(GREATEST(-weight, 0)) AS old_rows, SUM(GREATEST(weight, 0)) AS new_rows, ${list(values)}
  FROM ${key ? bothSides(matching) : unmatchedRows(matching)}
  ${groups.length > 0 ? `GROUP BY ${list(groups)}` : ""}
), flagged AS (
  SELECT *, ${list(flags)} FROM paired
), counted AS (
  SELECT *, ${changed} AS changed, new_rows - ${matched} AS added, old_rows - ${matched} AS removed FROM flagged
)
SELECT * FROM counted WHERE changed + added + removed > 0`;
}

/** Equal rows cancel out. Of the rest, those that are alike but for their floats are ranked, to be paired in order. */
function unmatchedRows(matching: Matching): string {
  const all = list(columnsFor(matching));
  const floats = columnsFor(matching, ({ isFloat }) => isFloat);
  const others = columnsFor(matching, ({ isFloat }) => !isFloat);
  const window = `PARTITION BY ${list(["surplus > 0", ...others])} ORDER BY ${list(floats)}`;
  return `(SELECT surplus AS weight, ${all}, ${floats.length > 0 ? `ROW_NUMBER() OVER (${window})` : "1"} AS float_rank
  FROM (SELECT SUM(weight) AS surplus, ${all} FROM ${bothSides(matching)} GROUP BY ${all})
  WHERE surplus != 0)`;
}

/** `residue` is given for a float. */
function differs(index: number, residue: number | undefined): string {
  const [before, after] = [`b${index}`, `a${index}`];
  const isDistinct = `${before} IS DISTINCT FROM ${after}`;
  if (residue === undefined) return `(${isDistinct})`;
  const allowed = `${FLOAT_NOISE} * LEAST(ABS(${before}), ABS(${after})) + ${residue.toExponential()}`;
  const isNoise = `NOT IS_INF(${after}) AND ABS(SAFE_SUBTRACT(${after}, ${before})) <= ${allowed}`;
  return `((${isDistinct}) AND NOT IFNULL(${isNoise}, FALSE))`;
}

/** One row: a count for each of `CHANGE_KINDS`, then for each pair the number of changed rows that it differs in. */
function countsQuery({ pairs }: Matching, differences: string): string {
  const counts = [
    ...CHANGE_KINDS.map((kind) => `IFNULL(SUM(${kind}), 0)`),
    ...pairs.map((_, index) => `COUNTIF(changed > 0 AND d${index})`),
  ];
  return `SELECT ${list(counts.map((count, index) => `${count} AS count_${index}`))} FROM ${differences}`;
}

/** One row: for each pair, whether the added rows hold other values than the removed ones, in whatever order. */
function unlikeColumnsQuery({ pairs }: Matching, differences: string): string {
  const flags = pairs.map(({ isFloat }, index) => {
    const hashOf = (side: string, times: ChangeKind): string => {
      const text = isFloat ? `FORMAT('%.9g', ${side}${index})` : `${side}${index}`;
      return `SUM(${times} * CAST(FARM_FINGERPRINT(TO_JSON_STRING(${text})) AS NUMERIC))`;
    };
    return `${hashOf("b", "removed")} != ${hashOf("a", "added")} AS unlike_${index}`;
  });
  return `SELECT ${list(flags)} FROM ${differences}`;
}

/** The rows of one kind, in order: each pair's value before, then each one's after. */
function examplesQuery({ pairs, key = [] }: Matching, differences: string, kind: ChangeKind): string {
  const values = ["b", "a"].flatMap((side) => pairs.map((_, index) => `${side}${index}`));
  const order = (key.length > 0 ? key : pairs).map((pair) => `${kind === "removed" ? "b" : "a"}${pairs.indexOf(pair)}`);
  return `SELECT ${list(values)} FROM ${differences} WHERE ${kind} > 0 ORDER BY ${list(order)}`;
}
