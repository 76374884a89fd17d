import { resolve } from "node:path";
import type { Command } from "commander";
import type { CheckupOptions } from "../warehouse/checkup.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addBigQueryFlags, engineOption } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { EXIT_FAILURE, printJson, printLines } from "./output.js";
import { addProjectFlags, parseList, projectCommand, type ProjectFlags } from "./project-flags.js";

interface DoctorFlags extends ProjectFlags, Omit<EngineOptions, "warehouse">, CheckupOptions {
  readonly only?: readonly string[];
  readonly dryRun?: boolean;
}

export function addDoctorCommand(program: Command): void {
  const command = projectCommand(
    program,
    "doctor",
    "try credentials, roles and each way of publishing, in a scratch dataset",
  )
    .option("--dry-run", "say what it would cost and list the checks, without connecting")
    .option("--only <checks...>", "only these checks, or the sections access, publishing and questions", parseList)
    .option("--policy-tag <name>", "also publish a table with this policy tag")
    .option("--json", "print the report as JSON")
    .addOption(engineOption());
  addBigQueryFlags(addProjectFlags(command)).action((folder: string, flags: DoctorFlags) =>
    untilInterrupted((signal) => doctor(folder, flags, signal)),
  );
}

async function doctor(folder: string, flags: DoctorFlags, signal: AbortSignal): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { checkupOf } = await import("../warehouse/index.js");
  const { chooseChecks, examine } = await import("../commands/doctor/index.js");
  const { formatChecks, formatReport } = await import("../commands/doctor/report.js");
  const { settings } = compileOrFail(folder, flags);
  const checkup = await checkupOf({ ...flags, settings, projectFolder: resolve(folder), signal });
  const { announcement } = checkup;
  const checks = chooseChecks(checkup, flags.only);
  if (flags.dryRun) {
    return flags.json
      ? printJson({ ok: true, announcement, checks })
      : printLines([...announcement, ...formatChecks(checks)]);
  }

  // Standard output holds the report alone, so that it can be saved and passed on.
  const tell = (line: string): void => void process.stderr.write(`${line}\n`);
  for (const line of [...announcement, ""]) tell(line);
  signal.addEventListener("abort", () => tell("Stopping, and deleting what was made."));
  let finished = 0;
  const onResult = ({ id }: { id: string }): void => tell(`${++finished} of ${checks.length}: ${id}`);
  const report = await examine(checkup, checks, { signal, onResult: process.stderr.isTTY ? onResult : undefined });
  if (!report.ok) process.exitCode = EXIT_FAILURE;
  if (flags.json) printJson(report);
  else printLines(formatReport(report));
}
