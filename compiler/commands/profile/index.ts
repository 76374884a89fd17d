import pLimit from "p-limit";
import { toPlainValue } from "../../base/plain-value.js";
import { unplacedSql } from "../../base/sql.js";
import { formatType, structOf, type Field } from "../../base/types.js";
import { grouped } from "../../base/wording.js";
import type { Rows, Session } from "../../warehouse/warehouse.js";
import { columnQuery, leavesOf, ROWS, wholeColumn, type Counts, type Description, type Leaf } from "./column-query.js";
import type { ColumnProfile, Finding, Profile } from "./profile.js";
import { describeText, TEXT_MEASURES, type TextCounts } from "./text-column.js";
import { describeTyped, typedMeasures, type TypedCounts } from "./typed-column.js";

// A profile describes each column with a few queries in GoogleSQL, so it works on either engine and never holds the
// rows.

export type * from "./profile.js";

const COLUMNS_AT_ONCE = 4;

type Reader = Pick<Session, "execute">;

export interface ProfiledColumn {
  readonly rows: number;
  readonly column: ColumnProfile;
  readonly findings: readonly Finding[];
}

/** Profiles all the rows of a table or a view. `from` is what follows FROM to read it. It only reads. */
export async function profileTable(session: Session, from: string): Promise<Profile> {
  const leaves = leavesOf((await run(session, `SELECT * FROM ${from} LIMIT 0`)).columns);
  const limit = pLimit(COLUMNS_AT_ONCE);
  const profiled = await Promise.all(leaves.map((leaf) => limit(() => profileColumn(session, from, leaf)))).finally(
    () => limit.clearQueue(),
  );
  const columns = profiled.map(({ column }) => column);
  const rows = profiled[0]?.rows ?? 0;
  const hasKey = columns.some(({ distinct }) => distinct === rows);
  const duplicateRows = hasKey ? 0 : rows - (await countDistinctRows(session, from, leaves));
  const findings = [...duplicateFindings(duplicateRows), ...profiled.flatMap((column) => column.findings)];
  return { rows, duplicateRows, columns, findings };
}

/** Profiles one column, and gives so many of its most frequent values. A struct counts as one value. */
export function profileWholeColumn(
  session: Reader,
  from: string,
  column: Field,
  topValues: number,
): Promise<ProfiledColumn> {
  return profileColumn(session, from, wholeColumn(column), topValues);
}

const run = (session: Reader, query: string): Promise<Rows> => session.execute(unplacedSql(query));

async function profileColumn(session: Reader, from: string, leaf: Leaf, topValues?: number): Promise<ProfiledColumn> {
  const { name, type } = leaf;
  const isText = type.kind === "STRING";
  const result = await run(session, columnQuery(from, leaf, isText ? TEXT_MEASURES : typedMeasures(leaf), topValues));
  const counts = toPlainValue(result.rows[0] ?? [], structOf(result.columns)) as unknown as Counts;
  const [rows, present] = [Number(counts.total), Number(counts.present)];
  const { findings, ...description } =
    present === 0
      ? describeEmpty(name, rows)
      : isText
        ? describeText(leaf, counts as TextCounts)
        : describeTyped(leaf, counts as TypedCounts);
  const column = {
    name,
    type: formatType(type),
    missing: rows - present,
    distinct: Number(counts.different),
    ...description,
    topValues: counts.top.map(({ value, n }) => ({ value, count: Number(n) })),
  };
  return { rows, column, findings };
}

function describeEmpty(column: string, rows: number): Description {
  const finding: Finding = { kind: "empty-column", column, message: `${column} is empty in every row.`, examples: [] };
  return { mismatched: 0, findings: rows > 0 ? [finding] : [] };
}

async function countDistinctRows(session: Session, from: string, leaves: readonly Leaf[]): Promise<number> {
  const values = leaves.map(({ sql }, index) => `${sql} AS value_${index}`).join(", ");
  const { rows } = await run(session, `SELECT COUNT(*) FROM (SELECT DISTINCT ${values} FROM ${from} AS ${ROWS})`);
  return Number(rows[0]?.[0]);
}

function duplicateFindings(count: number): Finding[] {
  if (count === 0) return [];
  const message = `${grouped(count)} ${count === 1 ? "row repeats" : "rows repeat"} another in every column.`;
  return [{ kind: "duplicate-rows", message, examples: [] }];
}
