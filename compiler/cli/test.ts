import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { UserError } from "../base/diagnostic.js";
import type { Selection } from "../model/select.js";
import { ENGINES, type EngineOptions } from "../warehouse/engine.js";
import { addBigQueryFlags } from "./engine-flags.js";
import { EXIT_FAILURE, printJson, printLines } from "./output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, type ProjectFlags } from "./project-flags.js";

type TestFlags = ProjectFlags & Selection & EngineOptions;

export function addTestCommand(program: Command): void {
  const command = projectCommand(program, "test", "run the project's unit tests, with no warehouse")
    .option("--json", "print the results as JSON")
    .addOption(new Option("--engine <name>", "where the tests' queries run (default: local)").choices(ENGINES));
  addBigQueryFlags(addSelectionFlags(addProjectFlags(command))).action(test);
}

async function test(folder: string, flags: TestFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { runUnitTests, selectTests } = await import("../commands/test/index.js");
  const { formatTests, testsReport } = await import("../commands/test/report.js");
  const compilation = compileOrFail(folder, flags);
  const tests = selectTests(compilation.graph, flags);
  if (tests.length === 0) {
    throw new UserError({
      code: "no-tests",
      message: `The ${compilation.graph.tests.length > 0 ? "selection" : "project"} has no unit tests.`,
      hint: 'A test is a .sqlx file with config { type: "test", dataset: "the_table" }.',
    });
  }
  const results = await runUnitTests(compilation, { ...flags, tests, projectFolder: resolve(folder) });
  const report = testsReport(results);
  if (flags.json) printJson(report);
  else printLines(formatTests(results));
  if (!report.ok) process.exitCode = EXIT_FAILURE;
}
