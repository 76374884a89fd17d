// Compiles the project as the base commit has it. git.ts finds that commit, and checkout.ts writes out its files.

import { resolve } from "node:path";
import { isError } from "../../base/diagnostic.js";
import { formatPlace } from "../../base/source.js";
import { compileProject, type Compilation, type CompileOptions } from "../../dataform/compile.js";
import { diskFiles } from "../../dataform/project/disk.js";
import { overlayFiles } from "../../dataform/project/files.js";
import { SQLXC_SETTINGS_FILE } from "../../dataform/project/sqlxc-settings.js";
import { shownPath } from "../../load/find-files.js";
import type { Action } from "../../model/action.js";
import { buildGraph } from "../../model/graph.js";
import type { Checkout } from "./checkout.js";

/** The project as the base commit or the work tree has it. */
export interface Version extends Compilation {
  readonly folder: string;
}

export interface Versions {
  readonly base: Version;
  readonly head: Version;
}

/** A base that is of no use has no actions, and `note` says why. */
export function compileBase(
  checkout: Checkout,
  head: Version,
  options: CompileOptions,
): { base: Version; note?: string } {
  const folder = checkout.projectFolder;
  const inEnvironment = { ...options, env: head.settings.environment?.name, log: undefined };
  let compilation = compileProject(diskFiles(folder), inEnvironment);
  // A base from before the environment was defined is compiled as the work tree defines it.
  if (compilation.diagnostics.some(({ code }) => code === "unknown-environment")) {
    const texts = { [SQLXC_SETTINGS_FILE]: diskFiles(head.folder).read(SQLXC_SETTINGS_FILE) ?? "" };
    compilation = compileProject(overlayFiles(diskFiles(folder), texts), inEnvironment);
  }
  const withActions = (actions: readonly Action[]): Version => ({
    ...compilation,
    folder,
    graph: buildGraph(actions).graph,
  });
  const error = compilation.diagnostics.find(isError);
  if (error) {
    const cause =
      error.code === "no-project"
        ? "The base has no project in this folder"
        : `The base does not compile (${error.place ? `${formatPlace(error.place)}: ` : ""}${error.message})`;
    return { base: withActions([]), note: `${cause}, so every action counts as new.` };
  }
  // A load's path may be absolute, or lead out of the repository.
  const withBaseFiles = (action: Action): Action => {
    if (action.kind !== "load") return action;
    const from = shownPath(checkout.locate(resolve(head.folder, action.source.from)), folder);
    return { ...action, source: { ...action.source, from } };
  };
  return { base: withActions(compilation.graph.actions.map(withBaseFiles)) };
}
