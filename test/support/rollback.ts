import { rollBack } from "../../compiler/commands/rollback/index.js";
import { rollbackReport } from "../../compiler/commands/rollback/report.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { withWarehouse } from "../../compiler/warehouse/index.js";

/** `sqlxc rollback --json`, in this process. `options` are those of the library's `run`. */
export function rollBackIn(folder, table, options = {}) {
  const { graph, settings } = compileProject(diskFiles(folder), options);
  const request = { ...options, settings, projectFolder: folder, recovers: true };
  return withWarehouse(request, async (warehouse) =>
    rollbackReport(await rollBack(table, { graph, warehouse }, request)),
  );
}
