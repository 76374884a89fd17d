import { spawn } from "node:child_process";
import { once } from "node:events";
import { UserError } from "../base/diagnostic.js";
import { printDiagnostics } from "../terminal/diagnostics.js";

export interface FailureFlags {
  readonly onFailure?: string;
  readonly dryRun?: boolean;
}

/**
 * Runs the user's command in a shell, with the report on its standard input. No part of the report is ever in a command
 * line, where a name or a message could be taken for shell code. What it prints goes to standard error, to spare `--json`.
 */
export async function reportFailure({ onFailure, dryRun }: FailureFlags, report: object): Promise<void> {
  if (!onFailure || dryRun) return;
  const child = spawn(onFailure, { shell: true, stdio: ["pipe", process.stderr, process.stderr] });
  // The command need not read it.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(report)}\n`);
  const [status, signal] = (await once(child, "close")) as [number | null, string | null];
  if (status === 0) return;
  const message = `The command of --on-failure ended with ${signal ?? `exit code ${status}`}.`;
  printDiagnostics([{ code: "notice", severity: "warning", message }]);
}

/** Also reports what keeps a run from starting or from ending, such as a compile error. */
export async function reportingErrors(flags: FailureFlags, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const diagnostics = error instanceof UserError ? error.diagnostics : [{ code: "system", message: String(error) }];
    await reportFailure(flags, { ok: false, actions: [], diagnostics });
    throw error;
  }
}
