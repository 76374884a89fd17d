import { sortDiagnostics, UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Action } from "../model/action.js";
import { buildGraph, type Graph } from "../model/graph.js";
import { evaluateProject, type Evaluated, type EvaluateOptions } from "./evaluate.js";
import type { ProjectFiles } from "./project/files.js";
import { readSettings, type Overrides, type Settings } from "./project/settings.js";

// This folder turns a Dataform project into the model. project/ finds the files and reads the settings, sqlx/ splits
// each file, sandbox/ runs its JavaScript, config/ checks each config, and actions/ holds the API that defines actions.
// The result must be the graph that Dataform would compile, and every problem comes back as a diagnostic.

export interface CompileOptions extends EvaluateOptions {
  readonly overrides?: Overrides;
}

export interface Compilation {
  readonly settings: Settings;
  /** Fit to run only if no diagnostic is an error. */
  readonly graph: Graph;
  /** Every action in the order it was defined, unit tests last. */
  readonly defined: readonly Action[];
  readonly jitData: Readonly<Record<string, unknown>>;
  /** Sorted by file and position. */
  readonly diagnostics: readonly Diagnostic[];
  /** @internal The files whose code threw, so that some of their SQL is missing. */
  readonly interrupted?: ReadonlySet<string>;
}

/** Whatever is wrong with the project comes back as diagnostics, all at once. */
export function compileProject(files: ProjectFiles, options: CompileOptions = {}): Compilation {
  const { actions, settings, jitData, diagnostics, interrupted } = evaluate(files, options);
  const { graph, diagnostics: graphDiagnostics } = buildGraph(actions);
  return {
    settings,
    graph,
    defined: actions,
    jitData,
    interrupted,
    diagnostics: sortDiagnostics([...diagnostics, ...graphDiagnostics]),
  };
}

function evaluate(files: ProjectFiles, options: CompileOptions): Evaluated {
  try {
    return evaluateProject(files, readSettings(files, options.overrides), options);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { actions: [], settings: { vars: {} }, jitData: {}, diagnostics: error.diagnostics };
  }
}
