import { joinSql, type Sql } from "../../base/sql.js";
import { fromConfig } from "../../lower/script.js";
import type { Action } from "../../model/action.js";
import type { RowStamps, Session } from "../../warehouse/warehouse.js";

/** A sum ignores the order of the rows, and counts each copy of one. */
const sumOfHashes = (row: string): string =>
  `CAST(SUM(CAST(FARM_FINGERPRINT(TO_JSON_STRING(${row})) AS NUMERIC)) AS STRING)`;

/** Groups the rows that `select` reads, which it must call `sqlxc_row`, by an INT64 key, and stamps each group's contents. */
export async function digestBy(key: string, select: (list: string) => Sql, session: Session): Promise<RowStamps> {
  if (session.digest) return session.digest(select(`${key}, *`));
  const sums = joinSql([select(`${key} AS sqlxc_key, COUNT(*), ${sumOfHashes("sqlxc_row")}`), "\nGROUP BY 1"]);
  const { rows } = await session.execute(sums);
  return new Map(rows.map(([group, ...stamp]) => [group === null ? null : Number(group), stamp.join()]));
}

/** A stamp of all the rows of what follows FROM, whatever their order. */
export async function digestOf(from: string, action: Action, session: Session): Promise<string> {
  const select = (list: string): Sql => fromConfig(action, `SELECT ${list} FROM ${from} AS sqlxc_row`);
  return (await digestBy("0", select, session)).get(0) ?? "";
}

/** Counts the rows that `select` reads, and stamps what each select list makes of them. */
export async function countAndDigest(
  select: (list: string) => Sql,
  lists: readonly string[],
  session: Session,
): Promise<{ rows: number; stamps: string[] }> {
  // An engine that charges for reading rows reads them once.
  const sums = session.digest ? [] : lists.map((list) => sumOfHashes(`STRUCT(${list})`));
  const [[count, ...summed] = []] = (await session.execute(select(["COUNT(*)", ...sums].join(", ")))).rows;
  const stamps = summed.map(String);
  if (session.digest)
    for (const list of lists) stamps.push((await session.digest(select(`0 AS sqlxc_key, ${list}`))).get(0) ?? "");
  return { rows: Number(count), stamps };
}
