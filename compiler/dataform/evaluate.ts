import { startOf, UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Action } from "../model/action.js";
import { defineListedActions } from "./actions/actions-yaml.js";
import { dataformObject, definingFunctions, projectConfigFrom, type ApiHost } from "./actions/api.js";
import { Builder, type Session } from "./actions/builder.js";
import type { AnyBuilder } from "./actions/builders.js";
import { Definer } from "./actions/definer.js";
import { detailsOf, type Details } from "./actions/details.js";
import { defineErrorTables, linkErrorTables } from "./actions/error-table.js";
import { linkActions, linkDeclarations, linkRelatedTables, separateNamesakes } from "./actions/link.js";
import { Names } from "./actions/names.js";
import { TABLE_TYPES, type ActionType } from "./config/config-keys.js";
import { checkConfig } from "./config/config-rules.js";
import { readSource, type ProjectFiles } from "./project/files.js";
import { findLayout, stemOf } from "./project/layout.js";
import type { Settings } from "./project/settings.js";
import { Modules, type CodeCache } from "./sandbox/modules.js";
import { Problems } from "./sandbox/problems.js";
import { Sandbox } from "./sandbox/sandbox.js";
import { UnsetVars } from "./sandbox/unset-vars.js";

const DEFAULT_TIMEOUT_MS = 5000;

export interface EvaluateOptions {
  /** How long any one file's code may run. */
  readonly timeoutMs?: number;
  /** Hears each line of the project's `console.log`. */
  readonly log?: (line: string) => void;
  /** @internal Kept between compiles by whoever watches the project. */
  readonly cache?: CodeCache;
}

export interface Evaluated {
  /** In the order they were defined, with unit tests last. */
  readonly actions: readonly Action[];
  /** The settings as project code left them. */
  readonly settings: Settings;
  readonly jitData: Readonly<Record<string, unknown>>;
  readonly diagnostics: readonly Diagnostic[];
  readonly interrupted?: ReadonlySet<string>;
}

/** Runs the project's code. Throws a `UserError` only if it never ends, or its folders cannot be listed. */
export function evaluateProject(files: ProjectFiles, settings: Settings, options: EvaluateOptions): Evaluated {
  const evaluation = new Evaluation(files, settings, options);
  const layout = findLayout(files);
  evaluation.loadIncludes(layout.includes);
  evaluation.loadActionLists(layout.actionLists);
  evaluation.loadDefinitions(layout.definitions);
  const evaluated = evaluation.evaluateSql();
  return { ...evaluated, diagnostics: [...layout.warnings, ...evaluated.diagnostics] };
}

/** SQL is evaluated in Dataform's order, since project code can carry state from one action to the next. */
const TURNS: readonly (readonly ActionType[])[] = [
  TABLE_TYPES,
  ["operations"],
  ["assertion"],
  ["declaration"],
  ["test"],
  ["notebook", "dataPreparation"],
];

/** The file that Dataform names for an action that was defined while SQL was being evaluated. */
const LATE_FILE_NAME = "index.js";

class Evaluation {
  private readonly problems: Problems;
  private readonly sandbox: Sandbox;
  private readonly host: ApiHost;
  private readonly unsetVars: UnsetVars;
  private readonly lostNames = new Set<string>();

  constructor(
    private readonly files: ProjectFiles,
    settings: Settings,
    private readonly options: EvaluateOptions,
  ) {
    const sandbox = (this.sandbox = new Sandbox(files.root, options.log ?? (() => undefined)));
    const problems = (this.problems = new Problems(sandbox));
    const session: Session = { settings, projectConfig: projectConfigFrom(settings), actions: [], problems };
    const modules = new Modules({ files, sandbox, problems, cache: options.cache });
    this.host = { session, modules, definer: new Definer(session, modules), jitData: {} };
    this.unsetVars = new UnsetVars(
      session.projectConfig.vars,
      problems,
      () => modules.loadingSite ?? this.host.evaluating?.site,
    );
    sandbox.globals.dataform = dataformObject(this.host, files.root);
  }

  /** No include is a global until all have loaded. */
  loadIncludes(paths: readonly string[]): void {
    const includes: Record<string, unknown> = {};
    this.forEachFile(paths, (path) => (includes[stemOf(path)] = this.host.modules.load(path)));
    for (const path of paths) {
      // Using an include that failed to load throws its own error again, rather than a new one in each file.
      if (!(stemOf(path) in includes))
        Object.defineProperty(this.sandbox.globals, stemOf(path), {
          get: () => this.host.modules.load(path),
          configurable: true,
        });
    }
    Object.assign(this.sandbox.globals, includes, definingFunctions(this.host));
  }

  loadActionLists(paths: readonly string[]): void {
    this.forEachFile(paths, (path) =>
      defineListedActions(this.host.modules.read(path), this.host.definer, this.problems),
    );
  }

  loadDefinitions(paths: readonly string[]): void {
    this.host.modules.prepare(paths);
    this.forEachFile(paths, (path) => this.host.modules.load(path));
  }

  evaluateSql(): Evaluated {
    const { session, definer, jitData } = this.host;
    const allBuilders = (): AnyBuilder[] =>
      [...session.actions, ...definer.tests].filter((action) => action instanceof Builder) as AnyBuilder[];
    defineErrorTables(session);
    separateNamesakes(session);
    const loaded = new Set(allBuilders());
    const names = (this.host.names = new Names(session, [...loaded], this.lostNames));
    const detailsByBuilder = new Map<Builder, Details | undefined>();
    // SQL can itself define an action, which counts if its turn is yet to come.
    for (const types of TURNS) {
      const inTurn = allBuilders().filter(({ kind }) => types.includes(kind));
      this.forEachInTime(
        inTurn,
        ({ site }) => site.file.path,
        (builder) => detailsByBuilder.set(builder, this.evaluate(builder, names)),
      );
    }
    const evaluated: [Builder, Details][] = [];
    for (const builder of allBuilders()) {
      const details = detailsByBuilder.get(builder);
      if (details) evaluated.push([builder, details]);
      if (!loaded.has(builder)) builder.proto.fileName = LATE_FILE_NAME;
      if (!detailsByBuilder.has(builder)) {
        const message = "This action is defined too late to be part of the project, so it is left out.";
        builder.report({ code: "defined-too-late", severity: "warning", message, hint: "Define it in a .js file." });
      }
    }
    const actions = this.unsetVars.report(
      linkDeclarations(linkErrorTables(linkRelatedTables(linkActions(evaluated, names)))),
    );
    const { diagnostics, interrupted } = this.problems;
    return { actions, settings: { ...session.projectConfig }, jitData, diagnostics, interrupted };
  }

  private evaluate(builder: AnyBuilder, names: Names): Details | undefined {
    this.host.evaluating = builder;
    try {
      const details = detailsOf(builder, names);
      checkConfig(builder);
      return builder.proto.target.name ? details : undefined;
    } catch (thrown) {
      this.problems.reportThrown(thrown, builder.site);
      return undefined;
    }
  }

  private forEachFile(paths: readonly string[], load: (path: string) => void): void {
    this.forEachInTime(
      paths,
      (path) => path,
      (path) => {
        try {
          load(path);
        } catch (thrown) {
          this.lostNames.add(stemOf(path));
          const wasRead = !(thrown instanceof UserError) || !thrown.diagnostics.some(({ place }) => place);
          this.problems.reportThrown(thrown, startOf((wasRead && readSource(this.files, path)) || { path, text: "" }));
        }
      },
    );
  }

  private forEachInTime<T>(items: readonly T[], fileOf: (item: T) => string, step: (item: T) => void): void {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const endless = this.sandbox.forEachWithin(timeoutMs, items, step);
    if (endless === undefined) return;
    if (this.problems.diagnostics.some(({ code }) => code === "out-of-memory"))
      throw new UserError(this.problems.diagnostics);
    const file = this.host.modules.loading?.code.file.path ?? fileOf(endless);
    const timeout: Diagnostic = {
      code: "timeout",
      severity: "error",
      message: `The JavaScript of ${file} was still running after ${timeoutMs / 1000} s.`,
      hint: "Look for an endless loop there, or in what it calls. If it needs longer, raise --timeout.",
      place: { file },
    };
    throw new UserError([...this.problems.diagnostics, timeout]);
  }
}
