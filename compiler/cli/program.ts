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

void start(COMMANDS);
