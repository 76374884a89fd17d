import { compileProject, type Compilation, type CompileOptions } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { environmentInShell } from "../dataform/project/shell.js";

/** Compiles the project in `folder`. Whatever is wrong with it comes back in `diagnostics`. */
export function compile(folder = ".", options: CompileOptions = {}): Compilation {
  return compileProject(diskFiles(folder), { ...options, env: options.env ?? environmentInShell() });
}
