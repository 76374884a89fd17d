// Inferred columns reach people through a second pass over the project. The first pass knows only what is described,
// and it alone gives diagnostics, so a guess can never cause an error. This one fills in the columns, types and
// lineage that the first had to leave unknown, and marks each column that it adds to.

import { sortDiagnostics } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import type { Compilation } from "../dataform/compile.js";
import { fold } from "../googlesql/analysis/names.js";
import { holdsUnknown } from "../googlesql/analysis/type-rules.js";
import type { Action } from "../model/action.js";
import type { ActionCheck, CheckedColumn, CheckOptions } from "./action.js";
import { Checker, type ProjectCheck } from "./index.js";
import { inferSources, namedColumns, type Inference } from "./infer/index.js";
import type { CheckMemory } from "./memory.js";
import { describedBy, type Sources } from "./sources.js";

export function inferProject({ graph }: Compilation, sources: Sources): Inference {
  return inferSources(graph, { described: describedBy(graph, sources) });
}

/** A project's columns as they are if the inferred ones are right. Nothing is inferred until it is needed. */
export class Guesses {
  private readonly checks: (ActionCheck | undefined)[] = [];
  private known?: { readonly checker: Checker; readonly tables: ReadonlySet<string> };

  constructor(
    private readonly compilation: Compilation,
    private readonly sources: Sources,
    private readonly options: Pick<CheckOptions, "lineage" | "includeDisabled"> & {
      infer?: () => Inference;
      memory?: CheckMemory;
    } = {},
  ) {}

  /** Whether the columns of this outside table are inferred. */
  covers(table: Action["target"]): boolean {
    const { tables } = this.state;
    return tables.has(shortName(table)) || tables.has(shortName(table).replace(/0$/, "*"));
  }

  /** The check, with the columns and types that only inference gives. Its status and diagnostics stay. */
  complete(check: ActionCheck): ActionCheck {
    const isKnown =
      check.status !== "partial" && !check.hasMoreColumns && !check.columns.some(({ type }) => holdsUnknown(type));
    const guessed = isKnown || !this.givesColumns(check.action) ? undefined : this.checkOf(check.action);
    return guessed ? { ...check, columns: merged(check.columns, guessed.columns) } : check;
  }

  /** Analyses an action for a listener, among the tables that come before it. False if nothing is inferred. */
  examine(action: Action, options: CheckOptions): boolean {
    if (this.state.tables.size === 0) return false;
    this.checkOf(action);
    this.state.checker.examine(action, options);
    return true;
  }

  private givesColumns(action: Action): boolean {
    if (action.kind !== "operations") return action.kind !== "assertion";
    return action.hasOutput || this.compilation.graph.dependentsOf(action).length > 0;
  }

  private checkOf(action: Action): ActionCheck | undefined {
    const { checker, tables } = this.state;
    if (tables.size === 0) return undefined;
    const { lineage, includeDisabled } = this.options;
    const position = checker.positionOf(action) ?? Infinity;
    for (const next of this.compilation.graph.actions.slice(this.checks.length, position + 1)) {
      this.checks.push(this.givesColumns(next) ? checker.check(next, { lineage, includeDisabled }) : undefined);
    }
    return this.checks[position];
  }

  private get state(): NonNullable<Guesses["known"]> {
    if (this.known) return this.known;
    const { compilation, sources, options } = this;
    const fixtures = new Map(sources.fixtures);
    const tables = new Set<string>();
    for (const source of (options.infer?.() ?? inferProject(compilation, sources)).tables) {
      const columns = namedColumns(source);
      if (source.basis === "described" || source.isReadEarly || columns.length === 0) continue;
      // A wildcard is described by a table that it matches.
      const table = { ...source.table, name: source.table.name.replace(/\*$/, "0") };
      fixtures.set(shortName(table), { table, columns, incomplete: true });
      tables.add(shortName(source.table));
    }
    return (this.known = { checker: new Checker(compilation, { ...sources, fixtures }, options.memory), tables });
  }
}

function merged(known: readonly CheckedColumn[], guessed: readonly CheckedColumn[]): CheckedColumn[] {
  const left = new Map(known.map((column) => [fold(column.name), column]));
  const columns = guessed.map((guess): CheckedColumn => {
    const column = left.get(fold(guess.name));
    left.delete(fold(guess.name));
    if (!column) return { ...guess, isInferred: true };
    const sources = column.sources?.length ? column.sources : guess.sources;
    const addsType = holdsUnknown(column.type) && guess.type.kind !== "UNKNOWN";
    const isInferred = addsType || (sources?.length ?? 0) > (column.sources?.length ?? 0);
    return isInferred ? { ...column, type: addsType ? guess.type : column.type, sources, isInferred } : column;
  });
  return [...columns, ...left.values()];
}

export interface InferredCheck extends ProjectCheck {
  /** How many columns are inferred for each outside table, by `dataset.table`. */
  readonly inferred: ReadonlyMap<string, number>;
}

/** Adds the warnings of inference to a check and, if `withColumns`, its columns and their lineage. */
export function withInference(
  check: ProjectCheck,
  project: { compilation: Compilation; sources: Sources },
  withColumns = false,
): InferredCheck {
  const { compilation, sources } = project;
  if (check.actions.every(({ undescribed, status }) => undescribed.length === 0 && status !== "partial"))
    return { ...check, inferred: new Map() };
  const inference = inferProject(compilation, sources);
  const guesses = new Guesses(compilation, sources, { lineage: true, infer: () => inference });
  const files = new Set(check.actions.map(({ action }) => action.place.file));
  const warnings = inference.diagnostics.filter(({ place }) => place && files.has(place.file));
  const tables = inference.tables.filter(({ basis }) => basis !== "described");
  return {
    actions: withColumns ? check.actions.map((one) => guesses.complete(one)) : check.actions,
    diagnostics: sortDiagnostics([...check.diagnostics, ...warnings]),
    inferred: new Map(tables.map((source) => [shortName(source.table), namedColumns(source).length])),
  };
}
