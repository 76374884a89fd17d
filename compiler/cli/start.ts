import { Command, CommanderError } from "commander";
import { isSystemError, UserError } from "../base/diagnostic.js";
import { SQLXC_VERSION } from "../base/package.js";
import { EXIT_FAILURE, EXIT_WRONG_CALL, printJsonFailure, watchOutput } from "./output.js";
import { carryIntoSuggestions, refuseActionAsFolder, withPlainSwitches } from "./project-flags.js";

/** Mistakes in the command line that show only once the work has begun. */
const WRONG_CALLS = ["no-engine", "unknown-base", "unknown-check", "unknown-environment"];

/** Runs the command line with these commands, and turns what goes wrong into a message and an exit code. */
export async function start(addCommands: (program: Command) => void): Promise<void> {
  watchOutput();
  // Left to end by itself, Node would first free the whole project, piece by piece.
  process.once("beforeExit", () => process.exit());
  const program = new Command("sqlxc")
    .description("Compiles a Dataform SQLX project, and runs it on this machine with BigQuery's answers.")
    .version(SQLXC_VERSION)
    .exitOverride();
  addCommands(program);
  for (const command of program.commands) {
    carryIntoSuggestions(command);
    command.hook("preAction", refuseActionAsFolder);
  }
  const words = process.argv.slice(2);
  try {
    const advice = ADVICE_BY_COMMAND.get(words[0] ?? "");
    if (advice) program.error(`error: unknown command '${words[0]}'\n${advice}`);
    await program.parseAsync(withPlainSwitches(program, words), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT_WRONG_CALL;
      return;
    }
    const { diagnostics } = asUserError(error);
    if (program.commands.some((command) => command.getOptionValue("json"))) printJsonFailure(diagnostics);
    const { printDiagnostics } = await import("../terminal/diagnostics.js");
    printDiagnostics(diagnostics);
    process.exitCode = diagnostics.some(({ code }) => WRONG_CALLS.includes(code)) ? EXIT_WRONG_CALL : EXIT_FAILURE;
  }
}

/** A refusal by the system, such as a full disk, is no bug of ours either. Anything else is, and keeps its stack. */
function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (isSystemError(error)) return new UserError({ code: "system", message: error.message });
  throw error;
}

/** What to do instead of a command that only Dataform has. */
const ADVICE_BY_COMMAND = new Map([
  ["install", "sqlxc needs no @dataform/core. If the project uses other packages, run npm install."],
  ["init-creds", "A local run needs no credentials. For BigQuery, run gcloud auth application-default login."],
]);
