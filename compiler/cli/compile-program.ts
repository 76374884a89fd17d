import { addCompileCommand } from "./compile.js";
import { start } from "./start.js";

// `compile` has a bundle of its own, as loading the other commands' code would take a tenth of a short compile.
void start(addCompileCommand);
