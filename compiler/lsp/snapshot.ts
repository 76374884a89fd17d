import type { Guesses } from "../analysis/guesses.js";
import type { ActionCheck, CheckedColumn, Checker, CheckOptions } from "../analysis/index.js";
import type { Inference } from "../analysis/infer/index.js";
import { footprintOf } from "../analysis/order/footprint.js";
import { missingRefWarnings } from "../analysis/order/index.js";
import { UserError, type Diagnostic, type Site } from "../base/diagnostic.js";
import type { SourceFile } from "../base/source.js";
import type { TableName } from "../base/table-name.js";
import { MISSING_DATASET } from "../dataform/actions/names.js";
import { compileProject, type Compilation, type CompileOptions } from "../dataform/compile.js";
import { overlayFiles, sourceIn, type ProjectFiles } from "../dataform/project/files.js";
import { isSqlx } from "../dataform/project/layout.js";
import { filesAround, patchCompilation } from "../dataform/recompile.js";
import type { CodeCache } from "../dataform/sandbox/modules.js";
import { fold } from "../googlesql/analysis/names.js";
import type { Action } from "../model/action.js";
import { siteOfPlace } from "./text.js";

/** A disabled action is still being worked on. */
const OPTIONS = { includeDisabled: true };
const WITH_LINT = { ...OPTIONS, lint: true };

/** The project at one moment. Its actions are checked in run order, and only as far as an answer needs. */
export class Snapshot {
  private readonly order: readonly Action[];
  private readonly checks: ActionCheck[] = [];
  private parsed = 0;
  private projectWarnings?: readonly Diagnostic[];

  constructor(
    readonly files: ProjectFiles,
    readonly compilation: Compilation,
    private readonly tools: {
      readonly checker: Checker;
      readonly guesses: Guesses;
      readonly infer: () => Inference;
      readonly compiler: Compiler;
    },
  ) {
    this.order = [...compilation.graph.actions, ...compilation.graph.tests];
  }

  /** Those found so far. */
  get diagnostics(): Diagnostic[] {
    return [...this.tools.checker.diagnosticsWith(this.checks), ...(this.projectWarnings ?? [])];
  }

  /** Takes one more small step towards all the diagnostics of `check`. False once there is none left. */
  advance(): boolean {
    if (this.checkNext()) return true;
    // The warnings about the whole project need every action parsed, which is too much for one step.
    const action = this.order[this.parsed++];
    if (action) footprintOf(action);
    else this.warnOfProject();
    return action !== undefined;
  }

  /** Adds the warnings that only the whole project shows. */
  warnOfProject(): readonly Diagnostic[] {
    return (this.projectWarnings ??= [
      ...[...missingRefWarnings(this.compilation.graph).values()].flat(),
      ...(this.readsUndescribed ? this.tools.infer().diagnostics : []),
    ]);
  }

  source(path: string): SourceFile | undefined {
    return sourceIn(this.files, path);
  }

  /** Where the action is defined. */
  siteOf({ place }: Action): Site | undefined {
    const file = this.source(place.file);
    return file && siteOfPlace(file, place);
  }

  actionsIn(path: string): Action[] {
    return this.order.filter((action) => isWrittenIn(action, path));
  }

  /** The actions that a file would define if it held this text. */
  actionsIf({ path, text }: SourceFile): Action[] {
    return this.tools.compiler.actionsIn(path, overlayFiles(this.files, { [path]: text }), this.compilation);
  }

  /** Checks one more action. False once all are checked. */
  private checkNext(): boolean {
    const action = this.order[this.checks.length];
    if (action) this.checks.push(this.tools.checker.check(action, WITH_LINT));
    return action !== undefined;
  }

  /** The check of the action that has this one's name. */
  checkOf(action: Action): ActionCheck | undefined {
    const position = this.tools.checker.positionOf(action) ?? Infinity;
    while (this.checks.length <= position && this.checkNext());
    return this.checks[position];
  }

  /** Checks an action that may come from another compile of the project. */
  examine(action: Action): ActionCheck {
    this.checkOf(action);
    return this.tools.checker.examine(action, OPTIONS);
  }

  /** The columns of the action's table, with those that are inferred. */
  columnsOf(action: Action): readonly CheckedColumn[] {
    const check = this.checkOf(action);
    return check ? this.tools.guesses.complete(check).columns : [];
  }

  /** Whether a stored column is known only by inference. */
  isInferred(table: TableName, column: string): boolean {
    const action = this.compilation.graph.find(table);
    if (!action) return this.readsUndescribed && this.tools.guesses.covers(table);
    return this.columnsOf(action).some(({ name, isInferred }) => isInferred && fold(name) === fold(column));
  }

  /**
   * Analyses an action for a listener, among the tables that come before it. With `infers`, outside tables have their inferred
   * columns, which nothing that edits a file may rely on. Says whether any had.
   */
  listen(action: Action, listenTo: CheckOptions["listenTo"], { infers = false } = {}): boolean {
    this.checkOf(action);
    const { checker, guesses } = this.tools;
    if (infers && this.readsUndescribed && guesses.examine(action, { ...OPTIONS, listenTo })) return true;
    checker.examine(action, { ...OPTIONS, listenTo });
    return false;
  }

  /** A ref that is still being typed names no outside table, and must not set off an inference of the whole project. */
  private get readsUndescribed(): boolean {
    return this.checks.some(
      ({ undescribed, action, hasMoreColumns }) =>
        undescribed.some(({ dataset }) => dataset !== MISSING_DATASET) ||
        (action.kind === "declaration" && hasMoreColumns),
    );
  }
}

/** Shorter than a command's, since a loop that is still being typed holds up every answer. */
const TIMEOUT_MS = 2000;
/** Past this many, the loop is in something that they all call. */
const MOST_ENDLESS_FILES = 3;

/** Compiles one project again and again, in whole or in part. */
export class Compiler {
  private readonly cache: CodeCache = new Map();
  /** The files whose code never ended. They count as broken, so that the others can be compiled. */
  private readonly endless = new Map<string, Diagnostic>();

  constructor(private readonly options: CompileOptions) {}

  /** Gives these files' code another chance. What is not SQLX may be called from any file. */
  noteChanges(paths: readonly string[]): void {
    if (!paths.every(isSqlx)) this.endless.clear();
    for (const path of paths) this.endless.delete(path);
  }

  whole(files: ProjectFiles): Compilation {
    for (;;) {
      const compilation = this.compile(files);
      const timeout = this.newTimeoutOf(compilation);
      if (!timeout?.place || this.endless.size >= MOST_ENDLESS_FILES) return compilation;
      this.endless.set(timeout.place.file, timeout);
    }
  }

  /** The actions of one file, whatever its text now is. */
  actionsIn(path: string, files: ProjectFiles, before: Compilation): Action[] {
    const near = this.compile(filesAround(path, files, before));
    const isOwn = (action: Action): boolean => isWrittenIn(action, path);
    // A test holds the SQL of its subject, whose own refs lead further.
    const isTest = near.defined.some((action) => isOwn(action) && action.kind === "test");
    return (isTest ? this.compile(files) : near).defined.filter(isOwn);
  }

  patched(path: string, files: ProjectFiles, before: Compilation): Compilation | undefined {
    return patchCompilation(before, { path, files }, (near) => {
      const compilation = this.compile(near);
      const timeout = this.newTimeoutOf(compilation);
      if (timeout?.place?.file === path) this.endless.set(path, timeout);
      return timeout ? undefined : compilation;
    });
  }

  private newTimeoutOf({ diagnostics }: Compilation): Diagnostic | undefined {
    return diagnostics.find(({ code, place }) => code === "timeout" && !this.endless.has(place?.file ?? ""));
  }

  private compile(files: ProjectFiles): Compilation {
    const read = (path: string): string | undefined => {
      const timeout = this.endless.get(path);
      if (timeout) throw new UserError([timeout]);
      return files.read(path);
    };
    const { options, cache } = this;
    return compileProject({ ...files, read }, { ...options, timeoutMs: options.timeoutMs ?? TIMEOUT_MS, cache });
  }
}

/** An entry of actions.yaml is written in two files: that one, and the one with its SQL. */
const isWrittenIn = ({ fileName, place }: Action, path: string): boolean => place.file === path || fileName === path;

export function canBeRead(action: Action): boolean {
  return action.kind === "operations" ? action.hasOutput : action.kind !== "test" && action.kind !== "notebook";
}
