import type { Command } from "commander";
import type { Migration, MigrationOptions } from "../commands/migrate/index.js";
import type { EngineOptions } from "../warehouse/engine.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { addEngineFlags } from "./engine-flags.js";
import { EXIT_FAILURE, printJson, printLines, setOutputStakes } from "./output.js";
import {
  addProjectFlags,
  addSelectionFlags,
  collect,
  compileOptionsOf,
  projectCommand,
  type ProjectFlags,
} from "./project-flags.js";

interface MigrateFlags extends ProjectFlags, EngineOptions, MigrationOptions {
  readonly plan?: boolean;
}

export function addMigrateCommand(program: Command): void {
  const command = projectCommand(
    program,
    "migrate",
    "create and change datasets, sources and incremental tables, to match what the project declares",
  )
    .option("--plan", "show the changes, and make none")
    .option(
      "--allow-data-loss <table>",
      "let this table lose rows or columns, or be dropped though protected; can be repeated",
      collect,
    )
    .option("--drop <table>", "drop this table, which the project does not define; can be repeated", collect)
    .option("--json", "print the changes as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(command))).action(migrate);
}

async function migrate(folder: string, flags: MigrateFlags): Promise<void> {
  const { withProject } = await import("./project.js");
  const { applyMigration, planMigration, withHeldMigration } = await import("../commands/migrate/index.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");
  const { formatChanges, formatOutcome, migrationReport } = await import("../commands/migrate/report.js");

  const options = { ...flags, overrides: compileOptionsOf(flags).overrides };
  const conclude = async (migration: Migration, warehouse: Warehouse): Promise<void> => {
    if (!flags.json) printLines(formatChanges(migration));
    const applies = !flags.plan && migration.refusals.length === 0;
    if (applies) await applyMigration(migration, warehouse);
    else if (!flags.plan) process.exitCode = EXIT_FAILURE;
    if (applies) setOutputStakes({ advice: "The migration itself was applied." });
    if (flags.json) return printJson(migrationReport(migration, applies));
    printLines(formatOutcome(migration, applies));
    printDiagnostics(migration.refusals);
  };
  await withProject(
    folder,
    { ...flags, readOnly: flags.plan, recovers: !flags.plan },
    async (compilation, warehouse) => {
      const plan = (): Promise<Migration> => planMigration(compilation, warehouse, options);
      if (flags.plan) await conclude(await plan(), warehouse);
      else await withHeldMigration(plan, warehouse, (migration) => conclude(migration, warehouse));
    },
  );
}
