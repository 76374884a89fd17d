import { isError, UserError } from "../../base/diagnostic.js";
import {
  Checker,
  CheckMemory,
  readSources,
  type ActionCheck,
  type ProjectCheck,
  type Sources,
} from "../../analysis/index.js";
import { compileProject, type Compilation, type CompileOptions } from "../../dataform/compile.js";
import type { ProjectFiles } from "../../dataform/project/files.js";
import type { Action } from "../../model/action.js";
import { refusal, refuse } from "./edits.js";
import { fragmentsOf, type Fragment } from "./fragments.js";
import { firstNewError } from "./script.js";

/** A project as it is before a rename: compiled and checked, its disabled actions too. */
export interface CheckedProject {
  readonly files: ProjectFiles;
  readonly compilation: Compilation;
  readonly fragments: ReadonlyMap<string, Fragment>;
  readonly sources: Sources;
  /** It has checked every action, so it knows every table. */
  readonly checker: Checker;
  readonly checks: ReadonlyMap<Action, ActionCheck>;
  compile(files: ProjectFiles): Compilation;
  /** Throws a `UserError` if `check` finds an error in this version of the project that it does not find now. */
  requireNoNewError(changed: Compilation): Promise<void>;
}

const loadsOf = ({ defined }: Compilation): string =>
  JSON.stringify(defined.map((action) => action.kind === "load" && [action.target, action.source]));

/** Throws a `UserError` if the project does not compile, since not all uses of a name could then be seen. */
export async function openProject(files: ProjectFiles, options: CompileOptions = {}): Promise<CheckedProject> {
  const cache = options.cache ?? new Map();
  const compilation = compileProject(files, { ...options, cache });
  const errors = compilation.diagnostics.filter(isError);
  if (errors.length > 0)
    throw new UserError([...errors, refusal("Nothing can be renamed until the project compiles.", undefined)]);
  const sources = await readSources(compilation.graph, files.root);
  const memory = new CheckMemory();
  const checker = new Checker(compilation, sources, memory);
  const check = (one: Checker): ProjectCheck => one.checkAll({ includeDisabled: true });
  const { actions, diagnostics } = check(checker);
  return {
    files,
    compilation,
    fragments: fragmentsOf(compilation),
    sources,
    checker,
    checks: new Map(actions.map((checked) => [checked.action, checked])),
    // The project's code has had its say once.
    compile: (changed) => compileProject(changed, { ...options, cache, log: undefined }),
    async requireNoNewError(changed) {
      const own = loadsOf(changed) === loadsOf(compilation) ? sources : await readSources(changed.graph, files.root);
      const error = firstNewError(diagnostics, check(new Checker(changed, own, memory)).diagnostics);
      if (error) refuse(`The rename would cause an error: ${error.message}`, error.place);
    },
  };
}
