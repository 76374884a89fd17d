import { resolve } from "node:path";
import type { Command } from "commander";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, projectCommand, wholeNumber, type ProjectFlags } from "./project-flags.js";

const MOST_ROWS = 1000;

interface FixturesFlags extends ProjectFlags {
  readonly rows?: number;
}

export function addFixturesCommand(program: Command): void {
  const command = projectCommand(
    program,
    "fixtures",
    "guess the columns of the tables that the project reads, and write them into fixtures/",
  )
    .option(
      "--rows <count>",
      "also write this many made-up rows for each table that has none",
      wholeNumber(1, MOST_ROWS),
    )
    .option("--json", "list the tables as JSON");
  addProjectFlags(command).action(fixtures);
}

async function fixtures(folder: string, flags: FixturesFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { formatWrittenFixtures, writeInferredFixtures } = await import("../commands/fixtures.js");
  const tables = await writeInferredFixtures(
    { graph: compileOrFail(folder, flags).graph, folder: resolve(folder) },
    flags.rows,
  );
  if (flags.json) printJson({ ok: true, tables });
  else printLines(formatWrittenFixtures(tables));
}
