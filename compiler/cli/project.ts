import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { isError, UserError } from "../base/diagnostic.js";
import { compileProject, type Compilation } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { printDiagnostics } from "../terminal/diagnostics.js";
import type { WarehouseRequest } from "../warehouse/index.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { compileOptionsOf, type ProjectFlags } from "./project-flags.js";

// A promise of the project's own making is of the sandbox's class, not ours. Its failure is no bug of ours.
process.on("unhandledRejection", (reason, promise) => {
  if ((promise as object) instanceof Promise) throw reason;
  const message = `Asynchronous code in the project failed: ${String(reason)}`;
  printDiagnostics([
    { code: "javascript-error", severity: "warning", message, hint: "A compile never waits for such code." },
  ]);
});

/**
 * One compile is over before V8's costliest optimising can pay off, and it never meets the same script twice. The flags
 * are put back afterwards, as longer work gains from both, and Node's own bytecode is valid only under the usual ones.
 */
function asShortJob<T>(work: () => T): T {
  setFlagsFromString("--no-turbo-inlining --no-compilation-cache");
  try {
    return work();
  } finally {
    setFlagsFromString("--turbo-inlining --compilation-cache");
  }
}

export function compileFolder(folder: string, flags: ProjectFlags): Compilation {
  const compilation = asShortJob(() => compileProject(diskFiles(folder), compileOptionsOf(flags)));
  // Even a command that goes on with a broken project must stop at a wrong command line.
  if (compilation.diagnostics.some(({ code }) => code === "unknown-environment"))
    throw new UserError(compilation.diagnostics);
  return compilation;
}

/** Prints the compilation's warnings, or throws a `UserError` with all of its problems. */
export function requireSound(compilation: Compilation): Compilation {
  if (compilation.diagnostics.some(isError)) throw new UserError(compilation.diagnostics);
  printDiagnostics(compilation.diagnostics);
  return compilation;
}

export function compileOrFail(folder: string, flags: ProjectFlags): Compilation {
  return requireSound(compileFolder(folder, flags));
}

/** The full names of the actions that differ from those at a git ref. */
export async function findChanged(folder: string, ref: string, flags: ProjectFlags): Promise<readonly string[]> {
  const { changedSince } = await import("../commands/changed-since.js");
  const { names, notes } = await changedSince(resolve(folder), ref, compileOptionsOf(flags));
  printDiagnostics(notes.map((message) => ({ code: "notice", severity: "note", message })));
  return names;
}

/** Compiles the project, and opens its warehouse for the length of `work`. */
export async function withProject<T>(
  folder: string,
  flags: ProjectFlags & Omit<WarehouseRequest, "settings" | "projectFolder">,
  work: (compilation: Compilation, warehouse: Warehouse, request: WarehouseRequest) => Promise<T>,
): Promise<T> {
  const compilation = compileOrFail(folder, flags);
  const request = { ...flags, settings: compilation.settings, projectFolder: resolve(folder) };
  const { withWarehouse } = await import("../warehouse/index.js");
  return withWarehouse(request, (warehouse) => work(compilation, warehouse, request));
}
