import { isError, sortDiagnostics, UserError, warningsAsErrors, type Diagnostic } from "../base/diagnostic.js";
import type { Action } from "../model/action.js";
import type { Counterparts, Environment, OtherEnvironment } from "../model/environment.js";
import { buildGraph, type Graph } from "../model/graph.js";
import { pairActions } from "./counterparts.js";
import { evaluateProject, type Evaluated, type EvaluateOptions } from "./evaluate.js";
import {
  chooseSettings,
  type ChosenSettings,
  type OtherSettings,
  type EnvironmentOptions,
} from "./project/environments.js";
import type { ProjectFiles } from "./project/files.js";
import type { Settings } from "./project/settings.js";
import { readSqlxcSettings, type SqlxcSettings } from "./project/sqlxc-settings.js";

// This folder turns a Dataform project into the model. project/ finds the files and reads the settings, sqlx/ splits
// each file, sandbox/ runs its JavaScript, config/ checks each config, and actions/ holds the API that defines actions.
// The result must be the graph that Dataform would compile, and every problem comes back as a diagnostic.

export interface CompileOptions extends EvaluateOptions, EnvironmentOptions {
  /** Makes an error of each warning, and of each assertion that would only warn. */
  readonly warnError?: boolean;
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
  /** @internal The warnings that sqlxc.yaml switches on or off. */
  readonly lint?: SqlxcSettings["lint"];
  /** @internal The files whose code threw, so that some of their SQL is missing. */
  readonly interrupted?: ReadonlySet<string>;
}

/** Whatever is wrong with the project comes back as diagnostics, all at once. */
export function compileProject(files: ProjectFiles, options: CompileOptions = {}): Compilation {
  const { actions, settings, jitData, diagnostics, interrupted, lint } = evaluate(files, options);
  const { graph, diagnostics: graphDiagnostics } = buildGraph(actions);
  return {
    settings,
    graph,
    defined: actions,
    jitData,
    interrupted,
    lint,
    diagnostics: sortDiagnostics([...diagnostics, ...graphDiagnostics]),
  };
}

function evaluate(files: ProjectFiles, options: CompileOptions): Evaluated & Pick<Compilation, "lint"> {
  try {
    const chosen = chooseSettings(files, options);
    const evaluated = { ...evaluateProject(files, chosen.settings, options), lint: readSqlxcSettings(files).lint };
    const environment = environmentOf(chosen, files, options, () => evaluated.actions);
    const settings = { ...evaluated.settings, ...(environment && { environment }) };
    if (!options.warnError) return { ...evaluated, settings };
    const actions = evaluated.actions.map((one): Action =>
      one.kind === "assertion" ? { ...one, severity: "error" } : one,
    );
    return { ...evaluated, settings, actions, diagnostics: warningsAsErrors(evaluated.diagnostics) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { actions: [], settings: { vars: {} }, jitData: {}, diagnostics: error.diagnostics };
  }
}

/** The settings that a compile would start from. Project code runs only if the deferred environment is asked about. */
export function projectSettings(files: ProjectFiles, options: CompileOptions = {}): Settings {
  const chosen = chooseSettings(files, options);
  const environment = environmentOf(chosen, files, options, () => soundActions(files, chosen.settings, options));
  return { ...chosen.settings, ...(environment && { environment }) };
}

/** Most commands never ask what another environment builds, so the project is compiled for it only on demand. */
function environmentOf(
  { environment, twins, other }: ChosenSettings,
  files: ProjectFiles,
  options: EvaluateOptions,
  actionsHere: () => readonly Action[],
): Environment | undefined {
  const isRun = ({ kind }: Action): boolean => kind !== "test";
  const beside = ({ settings, ...location }: OtherSettings): OtherEnvironment => {
    let paired: Counterparts | undefined;
    const counterparts = (): Counterparts =>
      (paired ??= pairActions(
        actionsHere().filter(isRun),
        soundActions(files, settings, options, location.name).filter(isRun),
      ));
    return { ...location, counterparts };
  };
  return environment && { ...environment, twins: twins.map(beside), ...(other && { deferTo: beside(other) }) };
}

function soundActions(
  files: ProjectFiles,
  settings: Settings,
  options: EvaluateOptions,
  name?: string,
): readonly Action[] {
  const { actions, diagnostics } = evaluateProject(files, settings, { ...options, log: undefined });
  const errors = diagnostics.filter(isError);
  if (errors.length === 0) return actions;
  throw new UserError(
    errors.map((error) => ({ ...error, message: name ? `In ${name}: ${error.message}` : error.message })),
  );
}
