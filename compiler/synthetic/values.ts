import { DAY, HOUR, isSameConstant } from "../analysis/infer/constants.js";
import type { Constant, Facts } from "../analysis/infer/facts.js";
import { allows, type Demand } from "./demands.js";
import type { RowPlan } from "./plan.js";
import { chance, plausibleValue, timeOfDay } from "./plausible.js";
import type { Pool, Pools } from "./pools.js";

/** Each round puts right the pairs that the one before it upset. */
const ORDERING_ROUNDS = 3;

/** Chooses each pool's value in each row: a plausible one, unless the plan demands another. */
export class Values {
  private readonly chosen = new Map<Pool, Constant[]>();

  constructor(
    private readonly plan: RowPlan,
    private readonly now: Date,
  ) {}

  at(pool: Pool, row: number): Constant {
    return this.column(pool)[row] ?? this.plausible(pool, row);
  }

  /** A value that the SQL does not name. */
  plausible(pool: Pool, row: number): Constant {
    const index = Math.floor(row / pool.runLength);
    const examples =
      pool.domain === "text" ? [...new Set(pool.slots.flatMap((slot) => slot.examples))].filter(Boolean) : [];
    const value = plausibleValue(pool, { index, row, now: this.now });
    const example = examples[index % (examples.length || 1)];
    // A pattern is often meant for a part of an address, so the address stays.
    if (example === undefined) return value;
    if (String(value).startsWith("https:"))
      return example.includes("=") ? `${String(value)}?${example.replace(/^[?&]/, "")}` : value;
    return pool.isDistinct && index >= examples.length ? `${example}${index}` : example;
  }

  /** Moves values apart where the SQL expects one to be below another, as far as the plan allows. */
  putInOrder({ ordered }: Facts, pools: Pools): void {
    const pairs = ordered
      .map(([low, high]) => [pools.of(low), pools.of(high)] as const)
      .filter(
        ([low, high]) =>
          low !== high && isMeasure(low) && isMeasure(high) && (low.domain === "moment") === (high.domain === "moment"),
      );
    for (let round = 0; round < ORDERING_ROUNDS; round++) {
      for (const [low, high] of pairs) {
        const step = low.domain === "moment" ? DAY : 1;
        this.plan.rows.forEach((_, row) => {
          const [below, above] = [Number(this.at(low, row)), Number(this.at(high, row))];
          if (above - below < step && !this.move(low, row, above - step)) this.move(high, row, below + step);
        });
      }
    }
  }

  private move(pool: Pool, row: number, to: number): boolean {
    const value =
      pool.domain === "moment" ? new Date(to) : pool.domain === "integer" ? Math.floor(to) : Number(to.toFixed(2));
    const isFree = !(pool.isDistinct && pool.domain !== "moment") && to >= 1;
    if (!isFree || !allows(this.plan.rows[row]?.values.get(pool) ?? {}, value, pool)) return false;
    this.column(pool)[row] = value;
    return true;
  }

  private column(pool: Pool): Constant[] {
    let values = this.chosen.get(pool);
    if (values) return values;
    const demands = this.plan.rows.map((row) => row.values.get(pool) ?? {});
    const taken = new Set<unknown>();
    const isTaken = (value: Constant): boolean => pool.isDistinct && pool.runLength === 1 && taken.has(keyOf(value));
    const choose = (demand: Demand, row: number): Constant => {
      let allowed: Constant | undefined;
      for (const value of this.candidates(pool, demand, row)) {
        if (!allows(demand, value, pool)) continue;
        allowed ??= value;
        if (!isTaken(value)) return (taken.add(keyOf(value)), value);
      }
      return allowed ?? this.plausible(pool, row);
    };
    // Rows with no choice come first, so that the others can keep clear of their values.
    const fixed = demands.map((demand, row) => (demand.among ? choose(demand, row) : undefined));
    // A date that is asked for leaves the time open.
    const timed = (value: Constant, row: number): Constant =>
      value instanceof Date && pool.hasDates && value.getTime() % DAY === 0
        ? new Date(value.getTime() + timeOfDay(row))
        : value;
    values = demands.map((demand, row) => timed(fixed[row] ?? choose(demand, row), row));
    this.chosen.set(pool, values);
    return values;
  }

  private *candidates(pool: Pool, { among, low, high }: Demand, row: number): Generator<Constant> {
    const from = <T>(list: readonly T[], start: number): T[] => [...list.slice(start % list.length), ...list];
    if (among) return yield* from(among, row);
    yield* from(pool.realValues, Math.floor(row / pool.runLength));
    const isEnumerated =
      pool.domain === "text" && !pool.isDistinct && pool.slots.every(({ examples }) => examples.length === 0);
    const named = pool.literals.filter((value) => value !== "");
    if (isEnumerated && (named.length > 1 || chance(pool.name, row) < 0.3))
      yield* from(named, Math.floor(row / pool.runLength));
    yield this.plausible(pool, row);
    if (pool.domain === "bool") return yield* [true, false];
    if (pool.domain === "moment")
      yield* this.momentsWithin(Number(low?.value ?? -Infinity), Number(high?.value ?? Infinity), row);
    else if (isMeasure(pool))
      yield* numbersWithin(Number(low?.value ?? -Infinity), Number(high?.value ?? Infinity), row, pool);
    else if (low ?? high) yield* [low?.value ?? "", `${String(low?.value ?? "")}1`, high?.value ?? ""];
    const { length } = this.plan.rows;
    for (let lap = 1; lap <= 3; lap++) yield this.plausible(pool, row + lap * length);
  }

  /** Days from the end of the window backwards, or from its start if that is yet to come. */
  private *momentsWithin(low: number, high: number, row: number): Generator<Date> {
    const last = Math.floor(
      Math.min(high, Math.max(this.now.getTime(), low + 7 * DAY * Number(low >= this.now.getTime()))) / DAY,
    );
    const count = Math.max(1, Math.min(last - Math.ceil(low / DAY) + 1, this.plan.rows.length));
    const days = Array.from({ length: count }, (_, turn) => (last - ((row + turn) % count)) * DAY);
    // A DATE column keeps only the midnight, which has to be in the window too.
    for (const day of days) if (day > low) yield new Date(day + timeOfDay(row));
    for (const day of days) yield* [new Date(day + timeOfDay(row)), new Date(day)].filter(() => day >= low);
    if (Number.isFinite(low))
      yield new Date(Number.isFinite(high) ? (low + high) / 2 : Math.max(low, this.now.getTime()) + HOUR);
  }
}

const isMeasure = ({ domain }: Pool): boolean => domain === "integer" || domain === "fraction" || domain === "moment";

/** Moments of one day are the same key, since a column may keep only the date. */
const keyOf = (value: Constant): unknown => (value instanceof Date ? Math.floor(value.getTime() / DAY) : String(value));

function* numbersWithin(low: number, high: number, row: number, { domain, name }: Pool): Generator<number> {
  const start = Number.isFinite(low) ? low : high > 0 ? 0 : high - 10;
  const end = Number.isFinite(high) ? high : start + Math.max(Math.abs(start), 50);
  if (!Number.isFinite(start + end)) return;
  for (let turn = 0; turn < 8; turn++) {
    const value = start + (end - start) * (0.05 + 0.9 * chance(name, row * 8 + turn));
    yield domain === "integer" ? Math.ceil(value) : Number(value.toFixed(end - start > 1 ? 2 : 6));
  }
  yield* [Math.ceil(start), Math.floor(end)];
}

export const otherThan = (values: readonly Constant[], taken: readonly Constant[]): Constant[] =>
  values.filter((value) => !taken.some((one) => isSameConstant(one, value)));
