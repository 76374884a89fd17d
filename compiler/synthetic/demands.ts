import type { Constant, Slot, Test } from "../analysis/infer/facts.js";
import { inDomain, type Pool, type Pools } from "./pools.js";

interface Limit {
  readonly value: Constant;
  readonly isStrict: boolean;
}

/** What a pool's value has to be in one row. */
export interface Demand {
  readonly among?: readonly Constant[];
  readonly except?: readonly Constant[];
  readonly low?: Limit;
  readonly high?: Limit;
}

/** What one row has to be. */
export interface Demands {
  readonly values: Map<Pool, Demand>;
  /** Whether a slot has to be NULL, or must not be. */
  readonly nulls: Map<Slot, boolean>;
}

export const noDemands = (): Demands => ({ values: new Map(), nulls: new Map() });

/** Something that `<` and `===` compare as the pool's values compare. */
function rank(value: Constant, { domain }: Pool): string | number {
  return domain === "text" || domain === "time" ? String(value) : Number(value);
}

export function allows({ among, except, low, high }: Demand, value: Constant, pool: Pool): boolean {
  const own = rank(value, pool);
  const isIt = (other: Constant): boolean => rank(other, pool) === own;
  if ((among && !among.some(isIt)) || except?.some(isIt)) return false;
  if (low && (low.isStrict ? own <= rank(low.value, pool) : own < rank(low.value, pool))) return false;
  return !high || (high.isStrict ? own < rank(high.value, pool) : own <= rank(high.value, pool));
}

/** Undefined if no value meets both. */
function both(a: Demand, b: Demand, pool: Pool): Demand | undefined {
  const tighter = (x: Limit | undefined, y: Limit | undefined, isLow: boolean): Limit | undefined => {
    if (!x || !y) return x ?? y;
    const [ours, theirs] = [rank(x.value, pool), rank(y.value, pool)];
    return ours === theirs ? (x.isStrict ? x : y) : ours > theirs === isLow ? x : y;
  };
  const [low, high] = [tighter(a.low, b.low, true), tighter(a.high, b.high, false)];
  const among = (a.among ?? b.among)?.filter((value) => allows(a, value, pool) && allows(b, value, pool));
  if (among) return among.length > 0 ? { among } : undefined;
  if (low && high && !(allows({ low }, high.value, pool) && allows({ high }, low.value, pool))) {
    if (rank(low.value, pool) >= rank(high.value, pool)) return undefined;
  }
  return {
    low,
    high,
    except: a.except && b.except ? [...new Set([...a.except, ...b.except])] : (a.except ?? b.except),
  };
}

/** Adds all of `more` to the row, or else nothing. Says which. */
export function addDemands(row: Demands, more: Demands): boolean {
  for (const [slot, isNull] of more.nulls) if (row.nulls.get(slot) === !isNull) return false;
  const merged: [Pool, Demand][] = [];
  for (const [pool, demand] of more.values) {
    const old = row.values.get(pool);
    const next = old ? both(old, demand, pool) : demand;
    if (!next) return false;
    merged.push([pool, next]);
  }
  for (const [pool, demand] of merged) row.values.set(pool, demand);
  for (const [slot, isNull] of more.nulls) row.nulls.set(slot, isNull);
  return true;
}

/** Adds each test that does not contradict the row or an earlier test. */
export function addTests(row: Demands, tests: readonly Test[], pools: Pools): Demands {
  for (const test of tests) {
    const pool = pools.of(test.slot);
    const demand = demandOf(test, pool);
    const nulls = new Map([[test.slot, test.is === "null"]]);
    addDemands(row, { values: new Map(demand ? [[pool, demand]] : []), nulls });
  }
  return row;
}

function demandOf(test: Test, pool: Pool): Demand | undefined {
  if ("values" in test) {
    const values = test.values.flatMap((value) => inDomain(value, pool) ?? []);
    return values.length === 0 ? undefined : test.is === "in" ? { among: values } : { except: values };
  }
  const value = "value" in test ? inDomain(test.value, pool) : undefined;
  if (value === undefined) return undefined;
  const limit = { value, isStrict: !test.is.endsWith("=") };
  return test.is.startsWith(">") ? { low: limit } : { high: limit };
}
