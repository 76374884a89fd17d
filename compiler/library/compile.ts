import { compileProject, type Compilation, type CompileOptions } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";

/** Compiles the project in `folder`. Whatever is wrong with it comes back in `diagnostics`. */
export function compile(folder = ".", options: CompileOptions = {}): Compilation {
  return compileProject(diskFiles(folder), options);
}
