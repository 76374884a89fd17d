// Reads the manual's pages, and does what they tell a reader to do. docs/contributing/manual.md has the conventions.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { COMMAND, scratchFolder, writeFiles } from "./command.js";
import { REPOSITORY } from "./shared.js";

interface CodeBlock {
  language: string;
  code: string;
  /** The last line of text above the block. */
  leadIn: string;
}

/** A lead-in such as "Save this as `definitions/orders.sqlx`:". */
const NAMES_A_FILE = /`([\w./-]*\.\w+)`:$/;
const NOT_RUN = /^<!-- not run: .+ -->$/;
const MUST_FAIL = /^(.*\S) +# fails$/gm;
const DURATION = /\b\d+(\.\d+)? m?s\b/g;
const MOMENT = /\b\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?= UTC\.| {2}[a-z\d])/g;

export const readPage = (page: string): string => readFileSync(join(REPOSITORY, page), "utf8");

/** The Markdown files at any depth of a folder, by their paths from the repository. */
export function pagesIn(folder: string): string[] {
  return readdirSync(join(REPOSITORY, folder), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".md"))
    .map((path) => [folder, ...path.split(sep)].join("/"))
    .sort();
}

function blocksIn(markdown: string): CodeBlock[] {
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```/gms)].map(({ 1: language = "", 2: code = "", index }) => ({
    language,
    code,
    leadIn: markdown.slice(0, index).trimEnd().split("\n").at(-1) ?? "",
  }));
}

/** The code blocks of a page, such as "docs/running.md", that are marked with `language`. */
export function codeBlocks(page: string, language = "sh"): string[] {
  return blocksIn(readPage(page))
    .filter((block) => block.language === language)
    .map((block) => block.code);
}

/** Runs commands as a reader would type them, with `sqlxc` at hand. Gives their output, or throws if one fails. */
export function typeIn(folder: string, commands: string): string {
  const script = `set -eo pipefail\nsqlxc() { "$NODE" "$SQLXC" "$@"; }\nexport -f sqlxc\n${commands}`;
  const env = { ...process.env, NODE: process.execPath, SQLXC: COMMAND, FORCE_COLOR: undefined, NO_COLOR: "1" };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script], { cwd: folder, env, encoding: "utf8" });
  if (status !== 0) throw new Error(`Exit ${status} from:\n${commands}\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** Lines without what differs from run to run: durations, the times of runs, and the padding that lines them up. */
function comparableLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.replace(MOMENT, "").replace(DURATION, "").replace(/\s+/g, " ").trim())
    .filter((line) => line !== "");
}

/** Follows a tutorial or a guide from an empty folder or from `start`, and throws at the first step that does not go as it says. */
export function follow(markdown: string, start = scratchFolder()): void {
  const lastFolderFile = join(scratchFolder(), "folder");
  let folder = start;
  let output = "";
  let hasRun = false;

  for (const { language, code, leadIn } of blocksIn(markdown)) {
    const file = NAMES_A_FILE.exec(leadIn)?.[1];
    if (NOT_RUN.test(leadIn)) continue;
    if (language === "text") {
      const printed = comparableLines(output);
      const missing = comparableLines(code).find((line) => !printed.includes(line));
      if (missing !== undefined) throw new Error(`The page shows "${missing}", but the output was:\n${output}`);
    } else if (file !== undefined) {
      writeFiles(folder, { [file]: code });
    } else if (language === "sh") {
      const commands = code.replace(MUST_FAIL, '{ $1 && status=0 || status=$?; [ "$status" = 1 ]; }');
      output = typeIn(folder, `${commands}pwd > "${lastFolderFile}"`);
      folder = readFileSync(lastFolderFile, "utf8").trimEnd();
      hasRun = true;
    }
  }
  if (!hasRun) throw new Error("The page has no command to run.");
}
