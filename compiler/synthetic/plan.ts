// Decides what each row is for. Row 3 of one table joins row 3 of every other, since a pool has one value a row. So a
// query gives rows as soon as one row number meets all of its filters, in whichever tables they fall. Each filter gets
// such a row, and each branch of a CASE too while there is room. Then the filters spread to the other rows that they
// fit. The last rows are left free, to be filtered out.

import type { Facts, Test } from "../analysis/infer/facts.js";
import { addDemands, addTests, noDemands, type Demands } from "./demands.js";
import { LARGEST_GROUP, type Pools } from "./pools.js";

export interface RowPlan {
  readonly rows: readonly Demands[];
  /** The rows repeat their demands after so many. */
  readonly lapLength: number;
  /** In each lap, the rows from this one on are free. */
  readonly firstFree: number;
}

const FEWEST_PLANNED = 12;
const MOST_FOR_BRANCHES = 40;
const MOST_FOR_FILTERS = 120;
const FREE_ROWS = 8;

export interface PlanSize {
  /** How many rows a lap has. Without it, as many as the filters need. */
  readonly count?: number;
  /** Each lap has other keys, for a table that is read together with one of an earlier lap. */
  readonly laps: number;
}

export function planRows(facts: Facts, pools: Pools, { count, laps }: PlanSize): RowPlan {
  const limited = (most: number): number => Math.min(most, count ?? most);
  const rows = Array.from(
    { length: limited(Math.max(FEWEST_PLANNED, Math.min(facts.leastRows, LARGEST_GROUP))) },
    noDemands,
  );
  const distinctDemands = (lists: readonly (readonly Test[])[]): Demands[] => {
    const all = lists.map((tests) => addTests(noDemands(), tests, pools));
    return [...new Map(all.map((demands) => [keyOf(demands), demands])).values()].filter(({ nulls }) => nulls.size > 0);
  };

  // A value of a key is given out once, and whatever else needs it goes to the same row if it can.
  const holders = new Map<string, Demands>();
  const place = (demands: Demands, start: number, most: number): boolean => {
    const keys = keyValuesIn(demands);
    const held = keys.flatMap((key) => holders.get(key) ?? []);
    const others = held.length > 0 && most < MOST_FOR_FILTERS ? [] : [...rows.slice(start % rows.length), ...rows];
    let row = [...held, ...others].find((one) => addDemands(one, demands));
    if (!row && others.length > 0 && rows.length < limited(most)) {
      rows.push((row = noDemands()));
      addDemands(row, demands);
    }
    if (row) for (const key of keys) holders.set(key, row);
    return row !== undefined;
  };

  const filters = distinctDemands(facts.filters);
  // Later queries come first, since their filters hold those of their inputs.
  filters.toReversed().forEach((demands) => place(demands, 0, MOST_FOR_FILTERS));
  const spreading = filters.filter(
    (demands) => keyValuesIn(demands).length === 0 && ![...demands.nulls.values()].includes(true),
  );
  const spread = (row: Demands, turn: number): void => {
    const start = spreading.length - 1 - (turn % (spreading.length || 1));
    for (const demands of [...spreading.slice(start), ...spreading.slice(0, start)]) addDemands(row, demands);
  };
  const forFilters = Math.ceil(rows.length / 3);
  rows.slice(0, forFilters).forEach(spread);
  distinctDemands(facts.branches).forEach((demands, turn) => place(demands, turn, MOST_FOR_BRANCHES));
  rows.slice(forFilters).forEach(spread);

  const total = count ?? rows.length + FREE_ROWS;
  const firstFree = Math.max(rows.length, total - Math.max(FREE_ROWS, Math.floor(total / 3)));
  while (rows.length < total) {
    rows.push(noDemands());
    if (rows.length <= firstFree) spread(rows.at(-1) ?? noDemands(), rows.length);
  }
  const always = addTests(noDemands(), facts.invariants, pools);
  for (const row of rows) {
    for (const [pool, demand] of always.values)
      addDemands(row, { values: new Map([[pool, demand]]), nulls: new Map() });
    for (const [slot, isNull] of always.nulls) if (!row.nulls.has(slot)) row.nulls.set(slot, isNull);
  }
  return { rows: Array.from({ length: laps }, () => rows).flat(), lapLength: rows.length, firstFree };
}

const slotIds = new WeakMap<object, number>();
let slotCount = 0;

function keyOf({ values, nulls }: Demands): string {
  for (const slot of nulls.keys()) if (!slotIds.has(slot)) slotIds.set(slot, slotCount++);
  return JSON.stringify([
    [...values].map(([{ id }, demand]) => [id, demand]),
    [...nulls].map(([slot, isNull]) => [slotIds.get(slot), isNull]),
  ]);
}

/** The single values that the demands give to pools in which rows should differ. */
function keyValuesIn({ values }: Demands): string[] {
  return [...values].flatMap(([{ id, isDistinct, runLength }, { among }]) =>
    isDistinct && runLength === 1 && among ? `${id} ${JSON.stringify(among)}` : [],
  );
}
