// What stands above a column: its profile, cut into parts that each carry the SQL which finds their rows.

import type { PlainValue } from "../../base/plain-value.js";
import type { Sql } from "../../base/sql.js";
import type { Field } from "../../base/types.js";
import { measurable } from "../../commands/profile/histogram.js";
import { profileWholeColumn, type ColumnProfile } from "../../commands/profile/index.js";
import type { ColumnSummary, Part } from "./api.js";
import type { Queries } from "./reader.js";
import { aggregate, cellFromText, piped } from "./rows.js";
import { CONVERSIONS, hasValue, isMissing, literalSql, nameSql, withOpposite } from "./sql-text.js";

/** A column with no more values than this has a bar for each. */
const MOST_BARS = 16;
/** Only these findings leave the user something to do that the bars don't show. */
const TOLD_FINDINGS: ReadonlySet<string> = new Set(["spellings", "code"]);

export async function summariseColumn(rows: Queries, query: Sql, field: Field): Promise<ColumnSummary> {
  const profiled = await profileWholeColumn(rows, `(${query.text}\n)`, field, MOST_BARS);
  const { column } = profiled;
  const { name, type, distinct, minimum, maximum, histogram } = column;
  const present = profiled.rows - column.missing;
  const { conversions, test, fitting } = await readingOf(rows, query, column, present);
  const missing = isMissing(name, type);
  const values = column.topValues.flatMap(({ value, count }): Part[] => {
    const label = textOf(value, type);
    const literal = typeof cellFromText(label) === "string" ? literalSql(label, type) : undefined;
    return literal === undefined ? [] : [{ label, count, ...hasValue(name, literal) }];
  });
  const isOrdered = type !== "STRING" && histogram !== undefined;
  const inOrder = values.toSorted((a, b) => Number(a.label) - Number(b.label) || a.label.localeCompare(b.label));
  return {
    rows: profiled.rows,
    distinct,
    valid: {
      label: "valid",
      count: fitting,
      ...(test ? withOpposite(test.fits) : { condition: missing.opposite, opposite: missing.condition }),
    },
    mismatched: {
      label: "mismatched",
      count: present - fitting,
      ...withOpposite(`${missing.opposite} AND ${test?.misfits ?? "FALSE"}`),
    },
    missing: { label: "missing", count: column.missing, ...missing },
    bars: !isOrdered ? values : distinct > MOST_BARS ? rangesOf(column) : inOrder,
    values,
    range: isOrdered ? [textOf(minimum ?? "", type), textOf(maximum ?? "", type)] : undefined,
    conversions,
    findings: profiled.findings.filter(({ kind }) => TOLD_FINDINGS.has(kind)).map(({ message }) => message),
  };
}

/** As the grid shows it: a time is set off by a space. */
function textOf(value: PlainValue, type: string): string {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return type === "DATETIME" || type === "TIMESTAMP" ? text.replace("T", " ") : text;
}

interface Reading {
  readonly conversions: readonly string[];
  /** The conditions that tell valid values from mismatched ones. Absent if none can be mismatched. */
  readonly test?: { readonly fits: string; readonly misfits: string };
  readonly fitting: number;
}

const testBy = (read: string): Reading["test"] => ({ fits: `${read} IS NOT NULL`, misfits: `${read} IS NULL` });

/** Text that mostly looks like another type is mismatched exactly where changing to that type would lose it. */
async function readingOf(rows: Queries, query: Sql, column: ColumnProfile, present: number): Promise<Reading> {
  const name = nameSql(column.name);
  if (column.type === "FLOAT64" && column.mismatched > 0) {
    return { conversions: [], test: testBy(measurable(name)), fitting: present - column.mismatched };
  }
  const asItIs = { conversions: [], fitting: present };
  const candidates = Object.entries(CONVERSIONS).filter(([, { form }]) => form && form === column.looksLike);
  if (candidates.length === 0) return asItIs;
  const counts = await aggregate(
    rows,
    piped(query, `AGGREGATE COUNT(*) AS n GROUP BY TRIM(${name}) AS value`),
    ...candidates.map(([, { sql }]) => `SUM(IF(${sql("value", true)} IS NULL, 0, n))`),
  );
  const most = Math.max(...counts);
  const tied = candidates.filter((_, index) => counts[index] === most);
  const [[, best] = []] = tied;
  if (!best || most * 2 <= present) return asItIs;
  // If a plain cast reads it, the matter is settled. Otherwise the user must choose, as between 1/2 and 2/1.
  const conversions = (best.needsText ? tied : tied.slice(0, 1)).map(([key]) => key);
  return { conversions, test: testBy(best.sql(`TRIM(${name})`, true)), fitting: most };
}

/** Each range runs up to the start of the next, so that every value lies in exactly one. */
function rangesOf({ name, type, histogram, minimum = null, maximum = null }: ColumnProfile): Part[] {
  const bins = histogram?.bins ?? [];
  const column = nameSql(name);
  // The edges of a large INT64's bins are floats, and may be written with an exponent.
  const edge = (value: PlainValue): string => literalSql(textOf(value, type), type) ?? String(value);
  return bins.map(({ from, to, count }, index) => {
    const next = bins[index + 1];
    const upper = next ? `< ${edge(next.from)}` : `<= ${edge(maximum)}`;
    const label = from === to ? textOf(from, type) : `${textOf(from, type)} to ${textOf(to, type)}`;
    return {
      label,
      count,
      ...withOpposite(`${column} >= ${edge(index === 0 ? minimum : from)} AND ${column} ${upper}`),
    };
  });
}
