// The command line: this file lists the commands under the headings of `--help`, and start.ts turns their outcome into a
// message and an exit code. Each command's file only declares its flags. Its action imports the work from `commands` when
// it runs, so that no command loads what it does not need, and `compile` loads no engine.

import type { Command } from "commander";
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
import { addProfileCommand } from "./profile.js";
import { addPullCommand } from "./pull.js";
import { addQueryCommand } from "./query.js";
import { addRenameCommand } from "./rename.js";
import { addRulesCommand } from "./rules.js";
import { addPlanCommand, addRunCommand } from "./run.js";
import { addShowCommand } from "./show.js";
import { start } from "./start.js";
import { addTestCommand } from "./test.js";

const COMMANDS_BY_HEADING = {
  "Build:": [addInitCommand, addRunCommand, addPlanCommand, addCompileCommand, addLsCommand],
  "Check:": [addCheckCommand, addTestCommand, addCiCommand],
  "Look at the data:": [
    addQueryCommand,
    addShowCommand,
    addProfileCommand,
    addExploreCommand,
    addDocsCommand,
    addRulesCommand,
    addExportCommand,
  ],
  "Edit the project:": [addFormatCommand, addRenameCommand, addFixturesCommand, addLspCommand],
  "Maintain the tables:": [addHistoryCommand, addRollbackCommand, addInvalidateCommand, addMigrateCommand],
  "Connect to BigQuery:": [addPullCommand, addDoctorCommand],
};

function addCommands(program: Command): void {
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  for (const [heading, commands] of Object.entries(COMMANDS_BY_HEADING)) {
    program.commandsGroup(heading);
    for (const addCommand of commands) addCommand(program);
  }
  program.commandsGroup("Help:").helpCommand("help [command]", "show a command's arguments and flags");
}

void start(addCommands);
