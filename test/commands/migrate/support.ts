import { applyMigration, planMigration } from "../../../compiler/commands/migrate/index.js";
import { migrationReport } from "../../../compiler/commands/migrate/report.js";
import { compileProject } from "../../../compiler/dataform/compile.js";
import { diskFiles } from "../../../compiler/dataform/project/disk.js";

export const required = (type) => ({ type, required: true });

export const sqlx = (config, sql = "") => `config ${JSON.stringify(config)}\n${sql}`;

export const source = (fields, more = {}) => sqlx({ type: "source", fields, ...more });

/** What `sqlxc migrate --json` does, in this process, on a project from `projectOn`. */
export function migrate({ folder, options: { overrides }, open }, options = {}) {
  const compilation = compileProject(diskFiles(folder), { overrides });
  if (compilation.diagnostics.some(({ severity }) => severity === "error"))
    throw new Error(JSON.stringify(compilation.diagnostics));
  return open(async (warehouse) => {
    const migration = await planMigration(compilation, warehouse, options);
    const applies = !options.plan && migration.refusals.length === 0;
    await options.meanwhile?.(warehouse);
    if (applies) await applyMigration(migration, warehouse);
    return migrationReport(migration, applies);
  });
}
