import { UserError } from "../../base/diagnostic.js";
import { fullName, quoteString, quoteTable, shortName } from "../../base/table-name.js";
import { nowInMicros } from "../../base/temporal/calendar.js";
import { INT64, STRING, TIMESTAMP, type Field } from "../../base/types.js";
import type { Provenance } from "../provenance.js";
import { backOff } from "./api.js";
import { failedFor, STATUS, unless, unlessUnbilled } from "./errors.js";
import { ensureLasting, loadRows } from "./own-tables.js";
import { schemaOf, type FullName, type JobReference } from "./resources.js";
import { allRows, rowsOfTable } from "./rows.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";

// The table is a stored format. Later versions may add columns after these, and must raise the version to change a record.
const VERSION = 1n;
const COLUMNS: readonly Field[] = [
  { name: "name", type: STRING },
  { name: "version", type: INT64 },
  { name: "record", type: STRING },
  { name: "written_at", type: TIMESTAMP },
];
const DESCRIPTION = "What sqlxc built each table from. Without it, the next run builds everything.";

/** Each write is a job that bills at least 10 MB, so records are gathered and written together. */
const WRITE_AFTER_MS = 15_000;
/** BigQuery takes a megabyte of SQL. */
const BYTES_A_STATEMENT = 900_000;
/** BigQuery may fail one of two statements that change a table at once. */
const CONFLICT_RETRIES = 3;

/** A change to a table that was begun, and is not known to have ended. */
export interface Attempt {
  /** The job is a script that can fail after it has changed the table. */
  readonly isUnstaged?: boolean;
  readonly table: FullName;
  readonly job: JobReference;
  readonly stampBefore?: string;
  /** The table's provenance if the job succeeds. */
  readonly provenance?: Provenance;
  /** The table is dropped first. This staged one has its new rows, and its grants. */
  readonly replacement?: FullName;
}

/** A partitioned job's table as it was published. */
export interface PartitionsRecord {
  /** A hash of its columns. */
  readonly columns: string;
  /** How many rows each partition had, by its id, if they expire. */
  readonly rows?: Readonly<Record<string, number>>;
}

/** A table or a view as it was before a publishing. */
export interface PreviousTable {
  readonly provenance?: Provenance;
  readonly version: string;
  /** A run had published it, and nobody had changed it since. */
  readonly isAsPublished: boolean;
  /** A view's query. Time travel does not reach views. */
  readonly query?: string;
  /** For a table, a moment at which it had its rows, in milliseconds since 1970 by BigQuery's clock. */
  readonly asOf?: number;
  readonly rowCount: number;
  readonly isPartitioned: boolean;
}

/** What undoes a run's publishing of a table. See previous.ts. */
export interface Undo {
  readonly runId: string;
  readonly publishedMs: number;
  /** The version that was published. With any other, the rest of this no longer holds. */
  readonly stamp?: string;
  readonly previous?: PreviousTable;
  /** The publishing had to drop the table, so no query reaches its past. */
  readonly wasDropped?: boolean;
}

export interface TableRecord {
  readonly undo?: Undo;
  readonly provenance?: Provenance;
  readonly attempt?: Attempt;
  /** The table's version once it was wholly published. Stored records call a version a stamp. */
  readonly stamp?: string;
  /** The version that those same rows had earlier, before only the table's descriptions were changed. */
  readonly knownAs?: string;
  /** When a stage was last copied over it, in milliseconds since 1970. */
  readonly copiedAt?: number;
  readonly partitions?: PartitionsRecord;
}

interface Entry {
  readonly name: string;
  /** As JSON. */
  readonly record: string;
  /** In microseconds since 1970, and always after that of the entry that this one replaces, whatever the clocks say. */
  readonly writtenAt: bigint;
}

/**
 * What each table was built from, written many records at a time. Several runs may write at once. Each touches only the
 * rows of its own tables, and of two entries for a name the later one wins, in whichever order they arrive.
 */
export class State {
  private readonly entries = new Map<string, Entry>();
  private readonly unwritten = new Set<string>();
  /** The read of the state table, which gives the records as they were at that time. */
  private reading?: { readonly modified?: string; readonly done: Promise<void> };
  private writing: Promise<void> = Promise.resolve();
  private readonly waiting: (() => void)[] = [];
  private exists = false;
  private takesDml = true;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly service: Service,
    private readonly table: FullName,
  ) {}

  async get(table: FullName): Promise<TableRecord | undefined> {
    await (this.reading?.done ?? this.refresh());
    const entry = this.entries.get(fullName(table));
    return entry && (JSON.parse(entry.record) as TableRecord);
  }

  async all(): Promise<TableRecord[]> {
    await this.refresh();
    return [...this.entries.values()].map(({ record }) => JSON.parse(record) as TableRecord);
  }

  /** Takes in what other runs have written. */
  async refresh(): Promise<void> {
    const stored = await this.service.tables.get(this.table);
    const modified = stored && `${stored.lastModifiedTime}/${stored.numRows}`;
    if (!this.reading || this.reading.modified !== modified) {
      const done = (stored ? this.read() : Promise.resolve()).catch((error: unknown) => {
        this.reading = undefined;
        throw error;
      });
      this.reading = { modified, done };
    }
    await this.reading.done;
  }

  put(table: FullName, record: TableRecord): void {
    const name = fullName(table);
    const [now, next] = [nowInMicros(), (this.entries.get(name)?.writtenAt ?? 0n) + 1n];
    this.entries.set(name, { name, record: JSON.stringify(record), writtenAt: now > next ? now : next });
    this.unwritten.add(name);
    this.timer ??= setTimeout(() => void this.flush(), WRITE_AFTER_MS);
  }

  /** Whether the table has a record that other runs cannot see yet. */
  isUnwritten(table: FullName): boolean {
    return this.unwritten.has(fullName(table));
  }

  /** Resolves once there has been an attempt to write all that is put so far. */
  nextWrite(): Promise<void> {
    return this.timer ? new Promise((resolve) => this.waiting.push(resolve)) : this.writing;
  }

  /** As `write`, but a failure is only reported. */
  flush(): Promise<void> {
    const consequence = `What was built is not recorded in ${shortName(this.table)}, so the next run builds it again.`;
    return this.service.tryTo(consequence, () => this.write());
  }

  write(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const written = this.writing.then(() => this.writeUnwritten());
    const waiting = this.waiting.splice(0);
    this.writing = written.catch(() => {}).then(() => waiting.forEach((resolve) => resolve()));
    return written;
  }

  /** Listing a table's rows takes no job, and is free. */
  private async read(): Promise<void> {
    const rows =
      (await allRows(rowsOfTable(this.service.api, this.table, COLUMNS)).catch(unless(STATUS.notFound))) ?? [];
    if (rows.some(([, version]) => Number(version) > VERSION)) {
      const message = `${shortName(this.table)} was written by a newer version of sqlxc.`;
      throw new UserError({ code: "newer-state", message, hint: "Upgrade sqlxc." });
    }
    for (const [name, , record, writtenAt] of rows) {
      const entry = { name, record, writtenAt } as Entry;
      if (entry.writtenAt > (this.entries.get(entry.name)?.writtenAt ?? -1n)) this.entries.set(entry.name, entry);
    }
  }

  private async writeUnwritten(): Promise<void> {
    const entries = [...this.unwritten].flatMap((name) => this.entries.get(name) ?? []);
    if (entries.length === 0) return;
    await this.create();
    this.takesDml &&= (await this.merge(entries).then(() => true, unlessUnbilled)) ?? false;
    if (!this.takesDml) await this.append(entries);
    for (const entry of entries) if (this.entries.get(entry.name) === entry) this.unwritten.delete(entry.name);
  }

  private async create(): Promise<void> {
    if (this.exists) return;
    const definition = { description: DESCRIPTION, schema: { fields: schemaOf(COLUMNS) } };
    await ensureLasting(this.service, this.table, definition, "everything will then be built again");
    this.exists = true;
  }

  private async merge(entries: readonly Entry[]): Promise<void> {
    const session = new BigQuerySession(this.service);
    const rows = entries.map(
      ({ name, record, writtenAt }) => `(${quoteString(name)}, ${quoteString(record)}, ${writtenAt})`,
    );
    for (const batch of inBatches(rows)) {
      for (let retry = 0; ; retry++) {
        try {
          await session.perform(mergeInto(this.table, batch), { mustFinish: true });
          break;
        } catch (error) {
          if (retry === CONFLICT_RETRIES || !failedFor(error, "invalidQuery", "resourcesExceeded")) throw error;
          await backOff(retry + 1);
        }
      }
    }
  }

  /** The sandbox has no DML, and a load does the same. */
  private append(entries: readonly Entry[]): Promise<void> {
    const rows = entries.map(({ name, record, writtenAt }) => [name, VERSION, record, writtenAt]);
    return loadRows(this.service, this.table, COLUMNS, rows);
  }
}

function inBatches(rows: readonly string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const row of rows) {
    const bytes = Buffer.byteLength(row);
    if (bytes > room) {
      batches.push([]);
      room = BYTES_A_STATEMENT;
    }
    batches.at(-1)?.push(row);
    room -= bytes;
  }
  return batches;
}

function mergeInto(table: FullName, rows: readonly string[]): string {
  return `MERGE ${quoteTable(table)} AS stored
USING (SELECT * FROM UNNEST(ARRAY<STRUCT<name STRING, record STRING, micros INT64>>[${rows.join(",\n")}])) AS built
ON stored.name = built.name
WHEN MATCHED AND stored.written_at < TIMESTAMP_MICROS(built.micros)
  THEN UPDATE SET version = ${VERSION}, record = built.record, written_at = TIMESTAMP_MICROS(built.micros)
WHEN NOT MATCHED
  THEN INSERT (name, version, record, written_at) VALUES (built.name, ${VERSION}, built.record, TIMESTAMP_MICROS(built.micros))`;
}
