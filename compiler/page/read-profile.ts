import { profileTable, type ColumnProfile } from "../commands/profile/index.js";
import type { Session } from "../warehouse/warehouse.js";
import { plainText } from "./cells.js";
import type { PageColumnProfile, PageProfile } from "./page-data.js";

/** Each field is copied by name, so that nothing that a profile gains later reaches a page unseen. */
export async function readProfile(session: Session, from: string, showValues: boolean): Promise<PageProfile> {
  const { rows, columns, findings } = await profileTable(session, from);
  return {
    rows,
    columns: columns.map(showValues ? withValues : countsOf),
    findings: findings.map(({ message, examples }) => ({
      message,
      examples: showValues ? examples.flat().map(plainText) : undefined,
    })),
  };
}

function countsOf({ name, missing, distinct, histogram }: ColumnProfile): PageColumnProfile {
  const shape = histogram && { of: histogram.of, bins: histogram.bins.map(({ count }) => ({ count })) };
  return { name, missing, distinct, histogram: shape };
}

function withValues(column: ColumnProfile): PageColumnProfile {
  const { histogram, minimum, maximum, topValues } = column;
  return {
    ...countsOf(column),
    histogram: histogram && {
      of: histogram.of,
      bins: histogram.bins.map(({ from, to, count }) => ({ count, bounds: [plainText(from), plainText(to)] })),
    },
    range: minimum === undefined || maximum === undefined ? undefined : [plainText(minimum), plainText(maximum)],
    topValues: topValues.map(({ value, count }) => ({ value: plainText(value), count })),
  };
}
