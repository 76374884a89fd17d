import Decimal from "decimal.js";
import { toPlainValue } from "../../../base/plain-value.js";
import { sqlFromText } from "../../../base/sql.js";
import { fold } from "../../../googlesql/analysis/names.js";
import { isNumber } from "../../../googlesql/analysis/type-rules.js";
import type { Session } from "../../../warehouse/warehouse.js";
import type { BuiltTable } from "../environment.js";
import { leavesOf, ROW, type Leaf } from "./leaves.js";

/** Floats that differ by less than this share are the same: adding the same numbers in another order does that much. */
export const FLOAT_NOISE = 1e-11;

/** Wide enough for any BIGNUMERIC. */
const Exact = Decimal.clone({ precision: 100 });

interface Sum {
  readonly name: string;
  readonly total: Decimal;
  /** The sum of a float column's finite values without their signs; for an exact type, 0. */
  readonly magnitude: number;
}

export interface Measures {
  readonly rowCount: number;
  /** By the column's folded name. */
  readonly sums: ReadonlyMap<string, Sum>;
}

/** A numeric column's sum, as exact text. A side that lacks the column has none. */
export interface Total {
  readonly column: string;
  readonly before?: string;
  readonly after?: string;
  /** "0" if the two are the same. */
  readonly change?: string;
}

export async function measure({ from, columns }: BuiltTable, session: Session): Promise<Measures> {
  const numbers = leavesOf(columns).filter(({ type }) => isNumber(type));
  const figures = ["COUNT(*)", ...numbers.flatMap(figuresOf)].map((figure, index) => `${figure} AS figure_${index}`);
  const result = await session.execute(sqlFromText(`SELECT ${figures.join(", ")} FROM ${from} AS ${ROW}`));
  const [count, ...texts] = result.columns.map(({ type }, index) =>
    String(toPlainValue(result.rows[0]?.[index] ?? null, type) ?? 0),
  );
  const sums = numbers.map(({ name }, index): [string, Sum] => [
    fold(name),
    { name, total: new Exact(texts[2 * index] ?? 0), magnitude: Number(texts[2 * index + 1]) },
  ]);
  return { rowCount: Number(count), sums: new Map(sums) };
}

function figuresOf({ sql, type }: Leaf): [total: string, magnitude: string] {
  if (type.kind === "FLOAT64") return [`SUM(${sql})`, `SUM(IF(IS_INF(${sql}) OR IS_NAN(${sql}), 0, ABS(${sql})))`];
  // A column of hashes would overflow INT64.
  return [type.kind === "INT64" ? `SUM(CAST(${sql} AS NUMERIC))` : `SUM(${sql})`, "0"];
}

export function totalsOf(before: Measures | undefined, after: Measures | undefined): Total[] {
  const names = new Set([...(after?.sums.keys() ?? []), ...(before?.sums.keys() ?? [])]);
  return [...names].map((name) => totalOf(before?.sums.get(name), after?.sums.get(name)));
}

function totalOf(old: Sum | undefined, sum: Sum | undefined): Total {
  const noise = Math.max(old?.magnitude ?? 0, sum?.magnitude ?? 0) * FLOAT_NOISE;
  const lastSureDigit = new Exact(10).pow(Math.ceil(Math.log10(noise || 1)));
  const textOf = (value: Decimal): string => (noise > 0 ? value.toNearest(lastSureDigit) : value).toFixed();
  const total = {
    column: sum?.name ?? old?.name ?? "",
    before: old && textOf(old.total),
    after: sum && textOf(sum.total),
  };
  if (!old || !sum) return total;
  const change = total.before === total.after ? "0" : textOf(sum.total.minus(old.total));
  return change === "0" ? { ...total, after: total.before, change } : { ...total, change };
}
