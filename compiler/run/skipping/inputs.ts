// The version of an input is a text that changes whenever the input does: the engine's version for a table, and a hash of
// the contents for a file. The version of a view or a function covers all that lies behind it.
import { UserError } from "../../base/diagnostic.js";
import { hashOf, hashOfFile } from "../../base/hash.js";
import { getOrAdd } from "../../base/maps.js";
import { sqlFromText } from "../../base/sql.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { isMetadata } from "../../googlesql/analysis/metadata.js";
import { shownPath } from "../../load/find-files.js";
import { readSql, type Reading } from "../../lower/effects.js";
import type { LoadedFile, StoredTable, Warehouse } from "../../warehouse/warehouse.js";
import type { BuildRecord } from "./fingerprint.js";

/** Something that SQL reads. */
export interface Input {
  readonly name: TableName;
  readonly kind: "table" | "function";
  /** It need not exist. */
  readonly isOptional?: boolean;
}

/** The state of some inputs. */
export interface InputVersions {
  /** By each input's full name. A view's or a function's version covers all that lies behind it. */
  readonly versions: Readonly<Record<string, string>>;
  /** Every table and function that the versions cover. */
  readonly reached: readonly Input[];
  /** Why equal versions would prove nothing, as a clause. */
  readonly doubt?: string;
}

/** A view depends only on the columns of what it reads. A materialized one also depends on where they are stored. */
export type Aspect = "rows" | "columns" | "storage";

interface Finding {
  readonly version?: string;
  /** What a reader of its columns alone depends on. */
  readonly shape?: object;
  readonly storageVersion?: string;
  /** That of a view's query or a function's body. */
  readonly reading?: Reading;
  readonly isMissing?: boolean;
}

export function inputsOf({ mentions, functions }: Reading): Input[] {
  const tables = mentions.map(({ table, mayBeArray }): Input => ({
    name: table,
    kind: "table",
    isOptional: mayBeArray,
  }));
  return [...tables, ...functions.map((name): Input => ({ name, kind: "function" }))];
}

const keyOf = ({ kind, name }: Input): string => (kind === "function" ? `${fullName(name)}()` : fullName(name));

/** What people are shown of a key of `InputVersions.versions`, or of a file's path. */
export function shownInput(key: string, inputs: readonly Input[]): string {
  const input = inputs.find((one) => keyOf(one) === key);
  return input ? keyOf({ ...input, name: { ...input.name, project: undefined } }) : key;
}

/** Many steps read through the same views, so each text is parsed once a warehouse. */
const readings = new WeakMap<Warehouse, Map<string, Reading>>();

/**
 * The warehouse as one step finds it. Each thing is looked up once, before the step reads any rows, so a change made
 * while the step runs is still a change to the next run.
 */
export class WarehouseState {
  private readonly tables = new Map<string, Promise<StoredTable | undefined>>();
  private readonly findings = new Map<string, Promise<Finding>>();

  constructor(private readonly warehouse: Warehouse) {}

  describe(table: TableName): Promise<StoredTable | undefined> {
    return getOrAdd(this.tables, fullName(table), () => this.warehouse.describe(table));
  }

  /** Takes in what the step has published. */
  update(name: TableName, published: StoredTable): void {
    this.tables.set(fullName(name), Promise.resolve(published));
    this.findings.delete(fullName(name));
  }

  async versionsOf(inputs: readonly Input[], aspect: Aspect): Promise<InputVersions> {
    const distinct = [...new Map(inputs.map((input) => [keyOf(input), input])).values()];
    const states = await Promise.all(distinct.map((input) => this.stateOf(input, aspect)));
    return {
      versions: Object.fromEntries(states.flatMap(({ versions }) => Object.entries(versions))),
      reached: states.flatMap(({ reached }) => reached),
      doubt: states.find(({ doubt }) => doubt)?.doubt,
    };
  }

  /** Unlike those of `versionsOf`, it does not cover what a view or a function reads. */
  async ownVersionOf(input: Input): Promise<string | undefined> {
    return (await this.findOnce(input)).version;
  }

  private findOnce(input: Input): Promise<Finding> {
    return getOrAdd(this.findings, keyOf(input), () => this.find(input));
  }

  private async stateOf(root: Input, aspect: Aspect): Promise<InputVersions> {
    const reached = new Map([[keyOf(root), root]]);
    const versions: (string | undefined)[] = [];
    let doubt: string | undefined;
    // The loop also visits what it adds.
    for (const input of reached.values()) {
      const { reading, isMissing, shape, storageVersion, version: ofRows } = await this.findOnce(input);
      const version = aspect !== "rows" && shape ? hashOf(shape) : ofRows;
      versions.push(aspect === "storage" && storageVersion ? `${version} ${storageVersion}` : version);
      if (version === undefined && !(isMissing && input.isOptional)) {
        doubt ??= `there is no telling whether ${shortName(input.name)} has changed`;
      }
      if (!reading || (aspect !== "rows" && input.kind === "table")) continue;
      const inner = reading.doubt ?? (aspect === "rows" ? reading.variation : undefined);
      if (inner)
        doubt ??= `it reads ${shortName(input.name)}, ${inner.replace(/^its /, "whose ").replace(/^it /, "which ")}`;
      for (const next of inputsOf(reading).flatMap((one) => meaningsOf(one, input.name))) {
        if (!reached.has(keyOf(next))) reached.set(keyOf(next), next);
      }
    }
    return { versions: { [keyOf(root)]: hashOf(versions) }, reached: [...reached.values()], doubt };
  }

  /** What can't be looked up is unknown. If that is an error, the SQL will raise it at the right place. */
  private async find({ kind, name }: Input): Promise<Finding> {
    try {
      return await (kind === "table" ? this.findTable(name) : this.findFunction(name));
    } catch (error) {
      if (error instanceof UserError || (error instanceof Error && "syscall" in error)) return {};
      throw error;
    }
  }

  private async findTable(name: TableName): Promise<Finding> {
    if (isMetadata(name)) return {};
    const isWildcard = name.name.endsWith("*");
    const stored = isWildcard ? undefined : await this.describe(name);
    if (stored) {
      const reading = stored.query === undefined ? undefined : this.read(stored.query);
      const isOpaque = stored.kind === "view" && !reading;
      return {
        version: isOpaque ? undefined : stored.version,
        shape: stored.columns,
        storageVersion: stored.storageVersion,
        reading,
      };
    }
    const version = await this.warehouse.standInVersion(name);
    return { version, isMissing: version === undefined && !isWildcard };
  }

  private async findFunction(name: TableName): Promise<Finding> {
    const routine = await this.warehouse.describeFunction(name);
    if (!routine) return { isMissing: true };
    // JavaScript can read the clock unseen.
    if (routine.kind === "javascript" || routine.kind === "external") return { shape: routine };
    const sql = routine.kind === "table" ? routine.body : `SELECT (${routine.body}\n)`;
    return { version: hashOf(routine), reading: this.read(sql) };
  }

  private read(text: string): Reading {
    const known = getOrAdd(readings, this.warehouse, () => new Map());
    return getOrAdd(known, text, () => readSql(sqlFromText(text)));
  }
}

/** In a view or a function, a name with no project may lie in that one's project or in the default one. */
function meaningsOf(input: Input, { project }: TableName): Input[] {
  if (input.name.project || !project) return [input];
  return [input, { ...input, name: { ...input.name, project }, isOptional: true }];
}

/** The coarsest clock of a file system. A file this fresh could change again and keep its times. */
const CLOCK_TICK_MS = 2000;

type FileVersions = Required<Pick<BuildRecord, "inputs" | "fileHashes">>;

/** A file is known by its contents. One that the file system shows to be untouched is not read again. */
export async function versionsOfFiles(
  files: readonly LoadedFile[],
  projectFolder: string,
  earlier: BuildRecord | undefined,
): Promise<FileVersions> {
  const inputs: [string, string][] = [];
  const fileHashes: [string, string][] = [];
  for (const { path, bytes, modifiedMs, changedMs = Infinity } of files) {
    const signature = hashOf([path, bytes, modifiedMs, changedMs]);
    const isSettled = Date.now() - changedMs > CLOCK_TICK_MS;
    // The load says best what is wrong with a file that can't be read.
    const hash = earlier?.fileHashes?.[signature] ?? (await hashOfFile(path).catch(() => undefined));
    inputs.push([shownPath(path, projectFolder), hash ?? `unread at ${Date.now()}`]);
    if (hash && isSettled) fileHashes.push([signature, hash]);
  }
  return { inputs: Object.fromEntries(inputs), fileHashes: Object.fromEntries(fileHashes) };
}
