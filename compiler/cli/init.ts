import { relative } from "node:path";
import type { Command } from "commander";
import type { Starter } from "../commands/init.js";
import { printLines } from "./output.js";

export function addInitCommand(program: Command): void {
  program
    .command("init")
    .description("write a small project that runs")
    .argument("[dir]", "the folder to write it in", ".")
    .argument("[project]", "its Google Cloud project; any name will do for local runs", "my-project")
    .argument("[location]", "its BigQuery location", "US")
    .option("--ci", "also write a GitHub workflow that runs sqlxc ci; in an existing project, only that")
    .action((folder: string, project: string, location: string, { ci }: { ci?: boolean }) =>
      init(folder, { project, location }, ci),
    );
}

async function init(folder: string, starter: Starter, withWorkflow = false): Promise<void> {
  const { hasProject, workflowFor, writeStarter, writeWorkflow } = await import("../commands/init.js");
  const workflow = withWorkflow ? workflowFor(folder) : undefined;
  const paths = workflow && hasProject(folder) ? [] : writeStarter(folder, starter);
  if (workflow) writeWorkflow(workflow);

  const written = [...paths, ...(workflow ? [relative(folder, workflow.path)] : [])];
  const firstCommands = [
    "",
    folder === "." ? "Next:" : `Next, in ${folder}:`,
    "  sqlxc run",
    '  sqlxc query "SELECT * FROM dataform.daily_sales ORDER BY ordered_on"',
  ];
  const aboutWorkflow = workflow
    ? `The workflow installs sqlxc from ${relative(".", workflow.packagePath)}. Make that with npm pack in a checkout of sqlxc, and commit it.`
    : "To see what each pull request on GitHub does to the data: sqlxc init --ci";
  printLines([
    ...written.map((path) => `wrote ${path}`),
    ...(paths.length > 0 ? firstCommands : []),
    "",
    aboutWorkflow,
  ]);
}
