import type { Sql } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { isMetadata, isSchemaView, metadataColumns } from "../../googlesql/analysis/metadata.js";
import { PSEUDO_COLUMNS } from "../../googlesql/analysis/pseudo-columns.js";
import { TABLE_SUFFIX } from "../../googlesql/analysis/wildcard.js";
import { displayName, isTemporary, tableNameOf } from "../../googlesql/statements/names.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { Slot } from "./facts.js";
import type { Column, Relation, Term, Terms } from "./term.js";
import type { TypeVariable } from "./type-variable.js";

/** A table whose rows the project does not work out. */
export interface Source {
  readonly table: TableName;
  readonly slot: Slot;
  readonly type: TypeVariable;
  /** Its columns were given, and are no guess. */
  readonly isDescribed: boolean;
  readonly relation: Relation;
  /** The project creates it with no rows, for others to fill. */
  readonly isCreatedEmpty: boolean;
}

export interface Routine {
  readonly node: syntax.CreateFunction;
  readonly sql: Sql;
}

export interface OutsideCall {
  readonly name: TableName;
  readonly parameterCount: number;
  readonly returns: TypeVariable;
}

interface Project {
  described(table: TableName): readonly Field[] | undefined;
  /** Adds what is known of a source before any SQL is read. */
  prepare(source: Source): void;
  /** Told of each table and function that is named, before it is looked up. */
  need(name: TableName): void;
  noteChange(name: TableName): void;
  /** Told of whatever else an action relies on. */
  noteUse(name: string): void;
}

/** A function that the project defines, and whose code lies elsewhere: in a service, or in these libraries. */
export interface ExternalFunction {
  readonly name: TableName;
  readonly libraries: readonly string[];
}

/** The name that stands for all that BigQuery tells about a dataset. */
export const metadataOf = (dataset: string): string => `${dataset}.INFORMATION_SCHEMA`;

/** Namespaces of built-in functions. */
const NAMESPACES = /^(ML|AI|OBJ|NET|KEYS|AEAD|HLL_COUNT|KLL_QUANTILES|VECTOR_INDEX|BQ)$/i;

/** What the names of tables and functions mean so far. As with fixtures, a table is known by its dataset and name. */
export class Tables {
  readonly sources = new Map<string, Source>();
  readonly outsideCalls = new Map<string, OutsideCall>();
  readonly externalCalls = new Map<string, ExternalFunction>();
  /** Those whose INFORMATION_SCHEMA or __TABLES__ is read. */
  readonly datasets = new Set<string>();
  /** Something was read whose rows no local query can give. It is reset for each action. */
  hasReadUnknown = false;
  private readonly made = new Map<string, Relation>();
  private readonly routines = new Map<string, Routine>();

  constructor(
    private readonly terms: Terms,
    private readonly project: Project,
  ) {}

  forgetDefinitions(): void {
    this.made.clear();
    this.routines.clear();
  }

  madeAs(table: TableName): Relation | undefined {
    return this.made.get(shortName(table));
  }

  define(table: TableName, relation: Relation): void {
    this.made.set(shortName(table), relation);
    this.project.noteChange(table);
  }

  read(path: readonly string[]): Relation {
    const table = tableNameOf(path);
    if (path.includes("")) return this.openRows();
    if (isMetadata(table)) return this.metadata(path);
    this.project.need(table);
    const made = this.made.get(shortName(table)) ?? this.madeShard(table);
    if (made) return { ...made, items: [...made.items, ...this.pseudoColumns(table)] };
    return isTemporary(table) ? this.openRows() : this.source(table).relation;
  }

  /** The rows that a statement changes. */
  change(path: readonly string[]): Relation {
    this.project.noteChange(tableNameOf(path));
    return this.read(path);
  }

  /** The project puts rows of its own into the table, so none need be made up. */
  noteInsertion(table: TableName): void {
    if (this.sources.get(shortName(table))?.isCreatedEmpty) this.sources.delete(shortName(table));
  }

  unknownRows(): Relation {
    this.hasReadUnknown = true;
    return this.openRows();
  }

  /** From here on the table is a source, with at least these columns, since its own SQL can't give its rows. */
  substitute(table: TableName, columns: readonly Column[]): void {
    this.made.delete(shortName(table));
    const { type } = this.source(table);
    for (const { name, term } of columns) {
      if (!name) continue;
      term.type.flowInto(type.field(name));
      type.field(name).restrict(term.type.kinds);
    }
  }

  /** `declared` is the row of a table that the project creates with no rows. */
  source(table: TableName, declared?: TypeVariable): Source {
    const known = this.sources.get(shortName(table));
    if (known) return known;
    const { types } = this.terms;
    const columns = this.project.described(table);
    const slot = new Slot(table.name);
    const type = columns ? types.of({ kind: "STRUCT", fields: columns }) : (declared ?? types.struct([], false));
    const isDescribed = type.group.isComplete === true;
    const row: Term = { type, slots: [slot] };
    const items = isDescribed
      ? type.fields.map(({ name }) => ({ name, term: this.terms.field(row, name) }))
      : [{ of: row, except: [] }];
    const relation = { items: [...items, ...this.pseudoColumns(table, slot)], tests: [], rowsOf: slot };
    const source = { table, slot, type, relation, isDescribed, isCreatedEmpty: declared !== undefined };
    this.sources.set(shortName(table), source);
    this.project.prepare(source);
    return source;
  }

  defineRoutine(path: readonly string[], routine: Routine): void {
    this.routines.set(routineKey(path), routine);
  }

  routine(path: readonly string[]): Routine | undefined {
    if (path.length > 1) this.project.need(tableNameOf(path));
    return this.routines.get(routineKey(path));
  }

  /** The result of a function that the project calls and does not define. */
  outsideFunction(path: readonly string[], parameterCount: number): Term {
    if (NAMESPACES.test(path[0] ?? "")) {
      this.hasReadUnknown = true;
      return this.terms.unknown();
    }
    const name = tableNameOf(path);
    const call = this.outsideCalls.get(shortName(name)) ?? { name, parameterCount, returns: this.terms.types.fresh() };
    this.outsideCalls.set(shortName(name), call);
    return { type: call.returns, slots: [] };
  }

  noteExternalCall(call: ExternalFunction): void {
    this.externalCalls.set(shortName(call.name), call);
    this.project.noteUse(displayName(call.name));
  }

  private metadata(path: readonly string[]): Relation {
    const table = tableNameOf(path);
    const dataset = path.at(isSchemaView(table) ? -3 : -2);
    if (dataset && !/^region-/i.test(dataset) && !table.name.startsWith("SCHEMATA")) {
      this.datasets.add(dataset);
      this.project.noteUse(metadataOf(dataset));
    }
    const items = metadataColumns(table)?.map(({ name, type }) => ({
      name,
      term: { type: this.terms.types.of(type), slots: [] },
    }));
    return items ? { items, tests: [] } : this.openRows();
  }

  private openRows(): Relation {
    return { items: [{ of: { type: this.terms.types.struct([], false), slots: [] }, except: [] }], tests: [] };
  }

  private madeShard(pattern: TableName): Relation | undefined {
    if (!pattern.name.endsWith("*")) return undefined;
    const prefix = shortName(pattern).slice(0, -1);
    const shards = [...this.made].filter(([name]) => name.startsWith(prefix));
    for (const [name] of shards) this.project.need(tableNameOf(name.split(".")));
    return shards.at(-1)?.[1];
  }

  /** A pseudo-column's slot comes to exist only when the SQL names it. */
  private pseudoColumns({ name: table }: TableName, row?: Slot): Column[] {
    const { types } = this.terms;
    const suffix = table.endsWith("*") ? [{ name: TABLE_SUFFIX, type: { kind: "STRING" } as const }] : [];
    return [...PSEUDO_COLUMNS, ...suffix].map(({ name, type }) => ({
      name,
      isHidden: true,
      get term(): Term {
        const isDate = type.kind === "DATE";
        const slots = row ? [row.field(isDate ? "_PARTITIONTIME" : name)] : [];
        for (const slot of slots) if (type.kind !== "STRING") slot.grain = "DAY";
        return { type: types.of(type), slots };
      },
    }));
  }
}

/** A temporary function's name has no case. */
const routineKey = (path: readonly string[]): string =>
  path.length === 1 ? path.join().toLowerCase() : shortName(tableNameOf(path));
