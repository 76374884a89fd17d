// Analysis follows columns through a project's graph without running anything. A `Checker` takes the actions in run
// order, analyses the SQL of each one's build plan (action.ts) against the catalog (catalog.ts), and records the tables
// that it makes for the actions after it. `check`, lineage, the editor and the docs page all read its results.
// order/ finds the dependencies that only the SQL shows, lint/ warns of SQL that is valid and probably wrong, and infer/
// guesses the columns of tables that nothing describes.
//
// The only I/O is in sources.ts, which reads the columns of data files first. What is not known never causes an error:
// a table that nothing describes may have any column, and the check of its readers is then `partial`.

import { distinctDiagnostics, isError, sortDiagnostics, type Diagnostic } from "../base/diagnostic.js";
import type { Catalog } from "../googlesql/analysis/index.js";
import type { Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { checkAction, withRulesChecked, type ActionCheck, type CheckContext, type CheckOptions } from "./action.js";
import { FixtureCatalog, ProjectCatalog } from "./catalog.js";
import { withStandingWarnings, type LintSettings } from "./lint/index.js";
import type { CheckMemory } from "./memory.js";
import { missingRefWarnings } from "./order/index.js";
import type { Sources } from "./sources.js";

export type { ActionCheck, CheckedColumn, CheckOptions } from "./action.js";
export { CheckMemory } from "./memory.js";
export { readSources, type Sources } from "./sources.js";

/** All that a check needs of a compilation. */
export interface CompiledProject {
  readonly graph: Graph;
  readonly settings: { readonly defaultDatabase?: string };
  readonly diagnostics: readonly Diagnostic[];
  readonly lint?: LintSettings;
  /** The files whose code threw, so that some of their SQL is missing. */
  readonly interrupted?: ReadonlySet<string>;
}

export interface ProjectCheck {
  readonly actions: readonly ActionCheck[];
  /** Those of compiling, of the fixtures and of the actions, sorted by file and position. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Follows tables' columns through a project's graph, with no warehouse. */
export class Checker {
  private readonly catalog: ProjectCatalog;
  private readonly positions: ReadonlyMap<Action | undefined, number>;

  constructor(
    private readonly compilation: CompiledProject,
    private readonly sources: Sources,
    private readonly memory?: CheckMemory,
  ) {
    this.catalog = new ProjectCatalog(
      new FixtureCatalog(sources.fixtures, sources.functions),
      compilation.settings.defaultDatabase,
    );
    this.positions = new Map(compilation.graph.actions.map((action, position) => [action, position]));
  }

  /** Checks every action in run order, and reports on those that are `wanted`. */
  checkAll(options: CheckOptions = {}, wanted?: ReadonlySet<Action>): ProjectCheck {
    const { graph } = this.compilation;
    const missingRefs = missingRefWarnings(graph);
    const actions = [...graph.actions, ...graph.tests]
      .map((action) => this.check(action, options))
      .map((one) => ({ ...one, diagnostics: [...one.diagnostics, ...(missingRefs.get(one.action) ?? [])] }))
      .filter(({ action }) => wanted?.has(action) ?? true);
    return { actions, diagnostics: this.diagnosticsWith(actions) };
  }

  /** Checks one action against what those before it were found to make, and records what it makes itself. */
  check(action: Action, options: CheckOptions = {}): ActionCheck {
    const context = this.contextOf(action, options);
    const result = this.memory ? this.memory.check(action, context) : checkAction(action, context);
    const position = this.positionOf(action);
    if (position === undefined) return result;
    this.catalog.record(position, result.products);
    return action.rules ? withRulesChecked(result, this.catalog.before(position + 1)) : result;
  }

  /** Checks an action and records nothing, so it may come from another compilation of the project. */
  examine(action: Action, options: CheckOptions): ActionCheck {
    return checkAction(action, this.contextOf(action, options));
  }

  /** Those of compiling, of the fixtures and of these checks, sorted by file and position. */
  diagnosticsWith(checks: readonly ActionCheck[]): Diagnostic[] {
    const { diagnostics: compileDiagnostics, interrupted = [], graph, lint: settings } = this.compilation;
    // The SQL of a file that did not compile is not what its author meant.
    const brokenFiles = new Set([
      ...interrupted,
      ...compileDiagnostics.filter(isError).map(({ place }) => place?.file),
    ]);
    const found = checks.flatMap((check) =>
      brokenFiles.has(check.action.place.file) ? [] : withStandingWarnings(check, graph, settings),
    );
    return sortDiagnostics(distinctDiagnostics([...compileDiagnostics, ...this.sources.diagnostics, ...found]));
  }

  /** In run order. A unit test has none, and sees every table. */
  positionOf(action: Action): number | undefined {
    return action.kind === "test" ? undefined : this.positions.get(this.compilation.graph.find(action.target));
  }

  /** The tables that the action finds; with no action, all that have been checked. */
  catalogBefore(action?: Action): Catalog {
    return this.catalog.before((action && this.positionOf(action)) ?? Infinity);
  }

  private contextOf(action: Action, options: CheckOptions): CheckContext {
    return { catalog: this.catalogBefore(action), loads: this.sources.loads, ...options };
  }
}
