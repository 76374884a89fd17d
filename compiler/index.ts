export { UserError, type Diagnostic } from "./base/diagnostic.js";
export type { PlainValue } from "./base/plain-value.js";
export type { Action } from "./model/action.js";
export type { Compilation, CompileOptions } from "./dataform/compile.js";
export type { Graph } from "./model/graph.js";
export { compile } from "./library/compile.js";
export { dataformJson } from "./dataform/json.js";
export { run, type RunOptions } from "./library/run.js";
export type { ActionReport, RunReport } from "./commands/run/run-json.js";
export {
  openLocalWarehouse,
  type OpenOptions,
  type OpenWarehouse,
  type QueryResult,
} from "./warehouse/library.js";
