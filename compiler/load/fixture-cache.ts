// Keeps what parsing a large fixture gave, for later commands. An entry's name holds a hash of all that went into it: the
// names and contents of the files, and the code that read them. So an entry is never stale, only no longer asked for.
// It is written under another name and then renamed, and never changed afterwards, so processes need no lock. Whatever
// goes wrong with the cache only means that the fixture is parsed again.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import duckdb from "@duckdb/node-bindings";
import { isSystemError } from "../base/diagnostic.js";
import { writeThenRename } from "../base/files.js";
import { hashOf, hashOfFile } from "../base/hash.js";
import { packagePath } from "../base/package.js";
import { DAY_MS } from "../base/temporal/calendar.js";
import { prepareFolder } from "../base/work-folder.js";
import { shownPath } from "./find-files.js";
import type { FixtureFamily } from "./find-fixtures.js";

/** Less than this is parsed sooner than an entry is opened. */
export const LEAST_CACHED_BYTES = 2 ** 18;
/** Opening a file takes about as long as parsing so much of one. */
const BYTES_PER_FILE = 2 ** 13;
const MOST_CACHE_BYTES = 2 * 2 ** 30;
const KEPT_UNUSED_MS = 30 * DAY_MS;
const DRAFT_PREFIX = "draft-";

export interface CacheRequest {
  readonly family: FixtureFamily;
  readonly projectFolder: string;
  /** The project's work folder, in which the cache lies. */
  readonly workFolder: string;
  /** What the entry holds: a database with the rows, or only the columns. */
  readonly extension: "duckdb" | "json";
}

let codeHash: Promise<string> | undefined;

const pathsOf = ({ files, schema }: FixtureFamily): string[] =>
  [...files, ...(schema ? [schema] : [])].map(({ path }) => path);

async function contentHash(family: FixtureFamily): Promise<string> {
  // Two builds can have one version number. The command's bundle holds all of the code, whichever way it is called.
  const hashes = [await (codeHash ??= hashOfFile(packagePath("dist/cli/bundle.js")))];
  for (const path of pathsOf(family)) hashes.push(await hashOfFile(path));
  return hashOf([process.version, duckdb.library_version(), hashes]);
}

/** Undefined if the file system refused. */
async function unlessSystemError<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

/** The place in the cache for a family's files as they are now. It may be empty. */
export class CacheEntry {
  readonly path: string;
  private readonly folder: string;
  /** What the entries for every version of these files start with. */
  private readonly prefix: string;

  private constructor(
    private readonly request: CacheRequest,
    private readonly contents: string,
  ) {
    const { family, projectFolder, workFolder, extension } = request;
    this.folder = join(workFolder, "cache/fixtures");
    this.prefix = join(this.folder, hashOf([pathsOf(family).map((path) => shownPath(path, projectFolder)), extension]));
    this.path = `${this.prefix}.${contents}.${extension}`;
  }

  /** Undefined for files that are not worth caching, or cannot be read. */
  static async for(request: CacheRequest): Promise<CacheEntry | undefined> {
    const weight = request.family.files.reduce((sum, { bytes }) => sum + bytes + BYTES_PER_FILE, 0);
    if (weight < LEAST_CACHED_BYTES) return undefined;
    return unlessSystemError(async () => new CacheEntry(request, await contentHash(request.family)));
  }

  /** Gives what `read` makes of the entry's file, if there is one. */
  async read<T>(read: (path: string) => Promise<T>): Promise<T | undefined> {
    const found = await unlessSystemError(async () => statSync(this.path) && read(this.path));
    await unlessSystemError(async () => utimesSync(this.path, new Date(), new Date()));
    return found;
  }

  /** Lets `write` make the entry's file, unless the files have been edited by the time it has. */
  async write(write: (path: string) => Promise<void>): Promise<void> {
    await unlessSystemError(async () => {
      prepareFolder(this.request.workFolder);
      mkdirSync(this.folder, { recursive: true });
      await writeThenRename(this.path, write, {
        partial: join(this.folder, `${DRAFT_PREFIX}${randomUUID()}`),
        isStillWanted: async () => (await contentHash(this.request.family)) === this.contents,
      });
      this.trim();
    });
  }

  /** Removes earlier versions of this entry, drafts that killed commands left, and the entries used longest ago. */
  private trim(): void {
    const files = readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats
        ? [{ path, bytes: stats.size, age: Date.now() - stats.mtimeMs, isDraft: name.startsWith(DRAFT_PREFIX) }]
        : [];
    });
    let keptBytes = 0;
    for (const { path, bytes, age, isDraft } of files.toSorted((a, b) => a.age - b.age)) {
      const isWanted = isDraft
        ? age < DAY_MS
        : path === this.path ||
          (!path.startsWith(this.prefix) && age < KEPT_UNUSED_MS && keptBytes + bytes <= MOST_CACHE_BYTES);
      if (!isWanted) rmSync(path, { force: true });
      else if (!isDraft) keptBytes += bytes;
    }
  }
}
