// Keeps what a publishing replaces, so that it can be undone. A table that is made anew has its old rows renamed to
// `table$previous`. A table that is changed in place is not copied. DML here only ever removes rows and adds others at
// the end, and DuckDB keeps rows in their order, also when it closes the gaps. So the previous rows are always the first
// `leadingRows` of the table, together with those that were removed, which are put in `table$previous` as they go. To add
// rows costs nothing at all.
//
// All of this is committed with the publishing itself. It holds only while the table has the version that was
// published, so a write by anyone else, or by a release that knows nothing of it, ends it. store.ts then drops the rows.

import type { TableName } from "../../base/table-name.js";
import { olderRows } from "../../translate/statements/changes.js";
import { duckName } from "../../translate/translation.js";
import type { Provenance } from "../provenance.js";
import { physicalSql, PREVIOUS_MARK, type PhysicalName, type TableEntry, type Undo } from "./entries.js";
import type { Store } from "./store.js";

type Kept = Omit<Undo, "stamp">;

const drop = (table: PhysicalName): string => `DROP TABLE IF EXISTS ${physicalSql(table)}`;

const rename = (from: PhysicalName, to: PhysicalName): string =>
  `ALTER TABLE ${physicalSql(from)} RENAME TO ${duckName(to.name)}`;

function leadingRowsOf(entry: TableEntry, physical: PhysicalName, count: number, which: "all" | "changed"): string {
  return olderRows({ sql: physicalSql(physical), columns: entry.columns }, entry.rowCount - count, which);
}

/** What one draft keeps of its table. */
export class PreviousRows {
  private readonly physical: PhysicalName;
  /** Set once the draft has removed published rows in place. */
  private inPlace?: Kept;

  constructor(
    private readonly store: Store,
    private readonly table: TableName,
    private readonly runId: string,
  ) {
    const { schema, name } = store.names.of(table);
    this.physical = { schema, name: name + PREVIOUS_MARK };
  }

  /** Puts aside those of the rows about to be removed that the table had before this run. */
  async keepRemoved(entry: TableEntry, which: "all" | "changed", run: (sql: string) => Promise<number>): Promise<void> {
    const kept = this.inPlace ?? this.committed();
    if (kept.leadingRows === 0 || !entry.physical) return;
    const removed = await run(this.adding(kept, leadingRowsOf(entry, entry.physical, kept.leadingRows, which)));
    this.inPlace = { ...kept, leadingRows: kept.leadingRows - removed, physical: this.physical };
  }

  /** For a draft that has changed the published rows themselves. */
  afterChanges(stamp: string): Undo {
    return { ...(this.inPlace ?? this.committed()), stamp };
  }

  /** For a draft that replaces the published rows. The statements take those out of its way. */
  afterReplacing(stamp: string): { undo: Undo; statements: string[] } {
    const kept = this.committed();
    const published = this.store.catalog.table(this.table);
    if (!published?.physical || kept.leadingRows === 0) {
      return { undo: { ...kept, stamp }, statements: published?.physical ? [drop(published.physical)] : [] };
    }
    const { physical, rowCount } = published;
    const undo = { ...kept, stamp, leadingRows: 0, physical: this.physical };
    if (kept.physical || kept.leadingRows < rowCount) {
      const rows = leadingRowsOf(published, physical, kept.leadingRows, "all");
      return { undo, statements: [this.adding(kept, rows), drop(physical)] };
    }
    this.store.keptForRollback.push(this.physical);
    return { undo, statements: [drop(this.physical), rename(physical, this.physical)] };
  }

  /** The later batches of a run go on from its first, so that they are undone together. */
  private committed(): Kept {
    const published = this.store.catalog.table(this.table);
    const { undo, stamp, rowCount = 0 } = published ?? {};
    if (undo?.runId === this.runId && undo.stamp === stamp) return undo;
    const previous = published && { ...published, undo: undefined };
    return { runId: this.runId, publishedMs: Date.now(), previous, leadingRows: rowCount };
  }

  private adding({ physical }: Kept, rows: string): string {
    if (physical) return `INSERT INTO ${physicalSql(physical)} ${rows}`;
    this.store.keptForRollback.push(this.physical);
    return `CREATE OR REPLACE TABLE ${physicalSql(this.physical)} AS ${rows}`;
  }
}

/** The entry that undoes the table's last publishing, and the statements that give it its rows. */
export function restoring(
  published: TableEntry,
  {
    undo,
    previous,
    provenance,
    home,
  }: { undo: Undo; previous: TableEntry; provenance: Provenance; home: PhysicalName },
): { entry: TableEntry; statements: string[] } {
  const { physical: kept, leadingRows } = undo;
  const tagged = published.notes?.flatMap(({ path, policyTags }) => (policyTags?.length ? { path, policyTags } : []));
  const notes = tagged?.length ? [...(previous.notes ?? []), ...tagged] : previous.notes;
  const entry = { ...previous, provenance, notes, physical: kept || leadingRows > 0 ? home : undefined };
  if (leadingRows === 0) return { entry, statements: [drop(home), ...(kept ? [rename(kept, home)] : [])] };
  const rows = [leadingRowsOf(published, home, leadingRows, "all"), ...(kept ? [`FROM ${physicalSql(kept)}`] : [])];
  return { entry, statements: [`CREATE OR REPLACE TABLE ${physicalSql(home)} AS ${rows.join(" UNION ALL ")}`] };
}
