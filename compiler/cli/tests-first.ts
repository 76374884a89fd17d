import { resolve } from "node:path";
import { runUnitTests } from "../commands/test/index.js";
import { formatTests, testsReport } from "../commands/test/report.js";
import type { Compilation } from "../dataform/compile.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { reportFailure, type FailureFlags } from "./on-failure.js";
import { EXIT_FAILURE, printJson, printLines } from "./output.js";

/** Runs the unit tests ahead of a run, and says whether the run may start. */
export async function passesTests(
  compilation: Compilation,
  folder: string,
  flags: EngineOptions & FailureFlags & { readonly json?: boolean },
): Promise<boolean> {
  const results = await runUnitTests(compilation, { ...flags, projectFolder: resolve(folder) });
  const report = testsReport(results);
  if (!report.ok) process.exitCode = EXIT_FAILURE;
  if (flags.json) {
    if (!report.ok) printJson({ ...report, actions: [] });
  } else if (results.length === 0) printLines(["The project has no unit tests.", ""]);
  else printLines([...formatTests(results), report.ok ? "" : "Nothing was run."]);
  if (!report.ok) await reportFailure(flags, { ...report, actions: [] });
  return report.ok;
}
