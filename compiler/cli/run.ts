import { Option, type Command } from "commander";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import {
  addProjectFlags,
  addRangeFlags,
  addSelectionFlags,
  collect,
  parseDuration,
  projectCommand,
  wholeNumber,
} from "./project-flags.js";
import type { RunFlags } from "./run-once.js";

export function addRunCommand(program: Command): void {
  const command = projectCommand(
    program,
    "run",
    "build the project's tables, and publish those that pass their audits",
  );
  addPlanFlags(command)
    .option("--run-tests", "first run the unit tests, and build nothing if one fails")
    .option("--dry-run", "show what would run, and on BigQuery its cost; change nothing")
    .option("--show <table>", "afterwards print this table's first rows, if it ran; can be repeated", collect)
    .option("--concurrency <count>", "how many actions may run at once", wholeNumber(1))
    .option("--execution-timeout <duration>", "stop the run after this long, such as 30m", parseDuration)
    .option(
      "--action-retry-limit <count>",
      "retry tables, views, loads and assertions that end in an error",
      wholeNumber(0),
    )
    .option("--on-failure <command>", "if the run fails, run this shell command with the run's JSON on standard input")
    .option("--show-failing-rows", "print BigQuery's failing rows even when the output is no terminal")
    // Dataform's flags for what only its service does. Scripts that pass them need no change.
    .addOption(new Option("--jit-timeout <duration>").hideHelp())
    .addOption(new Option("--emit-lineage").hideHelp())
    .addOption(new Option("--no-emit-lineage").hideHelp())
    .option("--verbose", "list every action, with the SQL that ran")
    .option("--json", "print the result as JSON")
    .addOption(new Option("--watch", "run again after each change to the project").conflicts("json"));
  addEngineFlags(addSelectionFlags(addProjectFlags(command))).action(run);
}

/** The flags that decide what a run builds. */
function addPlanFlags(command: Command): Command {
  const fullRefresh = "skip nothing, and rebuild incremental tables from nothing unless they are protected";
  command
    .option("--force", "run the selection even where nothing has changed")
    .option("--append-again", "have keyless incremental tables append even the rows that their last run stored")
    .addOption(new Option("--full-refresh", fullRefresh).conflicts(["from", "to"]))
    .option("--allow-data-loss <table>", "let restating or merging this table lose rows; can be repeated", collect)
    .option("--publish-first", "publish each table before its assertions run, as Dataform does")
    .addOption(syntheticOption());
  return addRangeFlags(command);
}

async function run(folder: string, flags: RunFlags & { readonly watch?: boolean }): Promise<void> {
  const { compileOrFail, requireSound } = await import("./project.js");
  const { runOnce } = await import("./run-once.js");
  const { reportingErrors } = await import("./on-failure.js");
  if (!flags.watch) return reportingErrors(flags, () => runOnce(compileOrFail(folder, flags), folder, flags));
  const { watchProject } = await import("./watch.js");
  const { watchData } = await import("./watch-data.js");
  await watchProject(folder, flags, {
    onCompile: (compilation) => reportingErrors(flags, () => runOnce(requireSound(compilation), folder, flags)),
    watchMore: ({ graph }, changed) => watchData(graph, folder, changed),
  });
}

export function addPlanCommand(program: Command): void {
  const command = projectCommand(
    program,
    "plan",
    "show what a run would build and why, with column changes and partitions; change nothing",
  ).option("--json", "print the plan as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(addPlanFlags(command)))).action((folder: string, flags: RunFlags) =>
    run(folder, { ...flags, dryRun: true }),
  );
}
