import { Command, CommanderError } from "commander";
import { UserError } from "../base/diagnostic.js";
import { SQLXC_VERSION } from "../base/package.js";
import { addCheckCommand } from "./check.js";
import { addCiCommand } from "./ci.js";
import { addCompileCommand } from "./compile.js";
import { addDocsCommand } from "./docs.js";
import { addDoctorCommand } from "./doctor.js";
import { addExploreCommand } from "./explore.js";
import { addExportCommand } from "./export.js";
import { addFixturesCommand } from "./fixtures.js";
import { addFormatCommand } from "./format.js";
import { addHistoryCommand, addRollbackCommand } from "./history.js";
import { addInitCommand } from "./init.js";
import { addInvalidateCommand } from "./invalidate.js";
import { addLsCommand } from "./ls.js";
import { addLspCommand } from "./lsp.js";
import { addMigrateCommand } from "./migrate.js";
import { EXIT_FAILURE, EXIT_WRONG_CALL, printJsonFailure, watchOutput } from "./output.js";
import { addProfileCommand } from "./profile.js";
import { carryIntoSuggestions, withPlainSwitches } from "./project-flags.js";
import { addPullCommand } from "./pull.js";
import { addQueryCommand } from "./query.js";
import { addRenameCommand } from "./rename.js";
import { addRulesCommand } from "./rules.js";
import { addPlanCommand, addRunCommand } from "./run.js";
import { addShowCommand } from "./show.js";
import { addTestCommand } from "./test.js";

// Each command's file only declares its flags. Its action imports what it needs, so that `compile` loads no engine.
const COMMANDS: readonly ((program: Command) => void)[] = [
  addInitCommand,
  addCompileCommand,
  addLsCommand,
  addCheckCommand,
  addFormatCommand,
  addRenameCommand,
  addTestCommand,
  addPlanCommand,
  addRunCommand,
  addInvalidateCommand,
  addHistoryCommand,
  addRollbackCommand,
  addMigrateCommand,
  addShowCommand,
  addQueryCommand,
  addProfileCommand,
  addExploreCommand,
  addRulesCommand,
  addDocsCommand,
  addExportCommand,
  addLspCommand,
  addFixturesCommand,
  addPullCommand,
  addCiCommand,
  addDoctorCommand,
];

/** Mistakes in the command line that show only once the work has begun. */
const WRONG_CALLS = ["no-engine", "unknown-base", "unknown-check", "unknown-environment"];

async function main(): Promise<void> {
  const program = new Command("sqlxc")
    .description("Compiles a Dataform SQLX project, and runs it on this machine with BigQuery's answers.")
    .version(SQLXC_VERSION)
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program);
  program.commands.forEach(carryIntoSuggestions);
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
  if (error instanceof Error && "syscall" in error) return new UserError({ code: "system", message: error.message });
  throw error;
}

/** What to do instead of a command that only Dataform has. */
const ADVICE_BY_COMMAND = new Map([
  ["install", "sqlxc needs no @dataform/core. If the project uses other packages, run npm install."],
  ["init-creds", "A local run needs no credentials. For BigQuery, run gcloud auth application-default login."],
]);

watchOutput();
void main();
