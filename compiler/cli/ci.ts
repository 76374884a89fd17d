import { Option, type Command } from "commander";
import type { CiFlags } from "./ci-review.js";
import { addBigQueryFlags, engineOption } from "./engine-flags.js";
import { addProjectFlags, projectCommand } from "./project-flags.js";

export function addCiCommand(program: Command): void {
  const command = projectCommand(
    program,
    "ci",
    "check, test and build what a branch changes, and show what it does to the data",
  )
    .requiredOption("--base <ref>", "the branch, tag or commit to compare with")
    .option("--markdown <file>", "write a summary in Markdown")
    .option("--junit <file>", "write the results as JUnit XML")
    .option("--annotations", "print GitHub's annotations, on standard error")
    .option("--show-rows", "show totals, examples, failing rows and errors' values even from BigQuery")
    .option("--copy-secured-rows", "on BigQuery, build even from tables with policy tags or row access policies")
    .addOption(new Option("--hide-rows", "show no rows even from the local engine").conflicts("showRows"))
    .option("--json", "print the result as JSON")
    .addOption(engineOption());
  addBigQueryFlags(addProjectFlags(command)).action(async (folder: string, flags: CiFlags) => {
    const { reviewAndReport } = await import("./ci-review.js");
    await reviewAndReport(folder, flags);
  });
}
