import { isError, UserError } from "../base/diagnostic.js";
import { compileProject, type Compilation } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { printDiagnostics } from "../terminal/diagnostics.js";
import { compileOptionsOf, type ProjectFlags } from "./project-flags.js";

// A promise of the project's own making is of the sandbox's class, not ours. Its failure is no bug of ours.
process.on("unhandledRejection", (reason, promise) => {
  if ((promise as object) instanceof Promise) throw reason;
  const message = `Asynchronous code in the project failed: ${String(reason)}`;
  printDiagnostics([
    { code: "javascript-error", severity: "warning", message, hint: "A compile never waits for such code." },
  ]);
});

export function compileFolder(folder: string, flags: ProjectFlags): Compilation {
  return compileProject(diskFiles(folder), compileOptionsOf(flags));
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
