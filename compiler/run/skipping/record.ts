import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Provenance } from "../../warehouse/provenance.js";

// These types are stored with tables, as docs/contributing/stored-formats.md describes.
// To change what a field means, raise the version.

export const RECORD_VERSION = 1;

export const SQLXC_VERSION = (
  JSON.parse(readFileSync(join(__dirname, "../../../package.json"), "utf8")) as { version: string }
).version;

/** What a table was built from, or what an assertion passed on. */
export interface BuildRecord {
  readonly version: typeof RECORD_VERSION;
  readonly sqlxc: string;
  /** Hashes of the action's SQL, of its config, and of its descriptions. */
  readonly sql: string;
  readonly config: string;
  readonly notes: string;
  /** What has a description or a policy tag. */
  readonly described?: readonly string[];
  /** A stamp for each table and function by its full name, and for each file by its path. */
  readonly inputs: Readonly<Record<string, string>>;
  /** For a table that appends blindly, a hash of the rows of those inputs. */
  readonly contents?: string;
  /** For a keyless incremental table, the rows that its query last gave. */
  readonly batch?: BatchRecord;
  /** The hash of each file's contents, by what the file system said of it. It only spares reading the file. */
  readonly fileHashes?: Readonly<Record<string, string>>;
  /** An incremental table's query has yet to run on the rows as they now are. */
  readonly awaitsIncrement?: boolean;
  readonly isInvalidated?: boolean;
  /** For a function or a procedure, its stamp just after it was defined. */
  readonly definition?: string;
  readonly partitions?: PartitionsRecord;
}

export interface BatchRecord {
  readonly rows: number;
  /** A hash of the rows' values in `columns`, whatever their order. */
  readonly hash: string;
  readonly columns: readonly string[];
  /** A hash of those columns' names and types. Hashes of rows are comparable only if it is the same. */
  readonly types: string;
  /** The columns that the stored rows have values in, if they were stored before the others were added. */
  readonly filled?: readonly string[];
  /** Someone has changed the table since, so it may have lost some of the rows. */
  readonly isDisturbed?: boolean;
}

export interface PartitionsRecord {
  /** A hash of how the table is stored. Absent if it may hold rows outside the partitions listed. */
  readonly layout?: string;
  /** A hash of all that each partition was built from, by the partition's label. */
  readonly built: Readonly<Record<string, string>>;
  /** None was left to build. */
  readonly isComplete: boolean;
}

/** A record of another version counts as none, so the action runs. */
export function recordIn(provenance: Provenance | undefined): BuildRecord | undefined {
  return provenance?.build?.version === RECORD_VERSION ? (provenance.build as BuildRecord) : undefined;
}
