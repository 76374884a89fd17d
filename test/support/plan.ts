import { planReport } from "../../compiler/commands/run/plan.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { decideAll } from "../../compiler/run/dry-run/index.js";
import { planRun } from "../../compiler/run/plan.js";

/** What `sqlxc plan --json` gives, but for its costs, in this process, on a project from `projectOn`. */
export function planned({ folder, options: { overrides }, open }, options = {}) {
  const { graph } = compileProject(diskFiles(folder), { overrides });
  return open(async (warehouse) => {
    const plan = await planRun(graph, warehouse, { ...options, projectFolder: folder });
    return planReport({ plan, results: await decideAll(plan, warehouse) });
  });
}

/** All that the diagnostics say. */
export const wordsOf = (diagnostics = []) =>
  diagnostics.map(({ message, hint = "" }) => `${message} ${hint}`).join("\n");
