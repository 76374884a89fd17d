import { joinSql } from "../../base/sql.js";
import type { Digests, Session } from "../warehouse.js";

/** A sum ignores the order of the rows, and counts each copy of one. */
const sumOfHashes = (row: string): string =>
  `CAST(SUM(CAST(FARM_FINGERPRINT(TO_JSON_STRING(${row})) AS NUMERIC)) AS STRING)`;

/** Each digest is one query, so that the rows are billed once. */
export function digestsIn(session: Pick<Session, "execute">): Digests {
  return {
    async ofGroups(select, key) {
      const sums = joinSql([select(`${key} AS sqlxc_key, COUNT(*), ${sumOfHashes("sqlxc_row")}`), "\nGROUP BY 1"]);
      const { rows } = await session.execute(sums);
      return new Map(rows.map(([group, ...stamp]) => [group === null ? null : Number(group), stamp.join()]));
    },

    async ofColumns(select, lists) {
      const sums = lists.map((list) => sumOfHashes(`STRUCT(${list})`));
      const [[count, ...summed] = []] = (await session.execute(select(["COUNT(*)", ...sums].join(", ")))).rows;
      return { rows: Number(count), stamps: summed.map(String) };
    },
  };
}
