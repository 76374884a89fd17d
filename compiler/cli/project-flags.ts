import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { InvalidArgumentError, Option, type Command } from "commander";
import { UserError } from "../base/diagnostic.js";
import { carryFlags, suggest, type Flag } from "../base/suggest.js";
import type { CompileOptions } from "../dataform/compile.js";
import { SETTINGS_FILES } from "../dataform/project/layout.js";
import { environmentInShell } from "../dataform/project/shell.js";
import { rangeProblem, type TimeRange } from "../lower/periods.js";

export interface EnvironmentFlags {
  readonly env?: string;
  readonly deferTo?: string;
}

export interface ProjectFlags extends EnvironmentFlags {
  readonly warnError?: boolean;
  readonly defaultDatabase?: string;
  readonly defaultSchema?: string;
  readonly defaultLocation?: string;
  readonly assertionSchema?: string;
  readonly databaseSuffix?: string;
  readonly schemaSuffix?: string;
  readonly tablePrefix?: string;
  readonly vars?: Readonly<Record<string, string>>;
  readonly disableAssertions?: boolean;
  readonly defaultReservation?: string;
  readonly timeout?: number;
  /** Not every command has this flag. */
  readonly json?: boolean;
}

/** A command whose one argument is the project's folder. */
export function projectCommand(program: Command, name: string, description: string): Command {
  return program.command(name).description(description).argument("[dir]", "the project's folder", ".");
}

/** Someone who types `run orders` inside a project means an action, and not another project. */
export function refuseActionAsFolder(command: Command): void {
  const [word] = command.args;
  const takesFolderFirst = command.registeredArguments[0]?.name() === "dir";
  if (!word || !takesFolderFirst || !command.options.some(({ long }) => long === "--actions")) return;
  if (!folderAmong(["."]) || folderAmong([word]) || relative(".", word).startsWith("..")) return;
  throw new UserError({
    code: "no-project",
    message: `${word} is not a project's folder.`,
    hint: `To select actions of this project, use ${suggest(command.name(), "--actions", word)}.`,
  });
}

/** The first word is the project's folder, if there is a project there. */
export function folderAmong([first]: readonly string[]): string | undefined {
  return first && SETTINGS_FILES.some((name) => existsSync(join(first, name))) ? first : undefined;
}

export const environmentOptions = (): Option[] => [
  new Option("--env <name>", "an environment of sqlxc.yaml; also set by SQLXC_ENV"),
  new Option("--defer-to <name>", "read what is neither selected nor built here from this environment"),
];

/** The flags of every command that compiles: the environment, and Dataform's for overriding the settings. */
export function addProjectFlags(command: Command): Command {
  const options = [
    ...environmentOptions(),
    new Option("--warn-error", "fail on warnings"),
    new Option("--vars <pairs>", 'set vars, as in --vars=a=1,b="x,y"').argParser(parseVars),
    new Option("--default-database <project>", "the project of actions that name none"),
    new Option("--default-schema <dataset>", "the dataset of actions that name none"),
    new Option("--default-location <location>", "the BigQuery location"),
    new Option("--assertion-schema <dataset>", "the dataset of assertions that name none"),
    new Option("--database-suffix <suffix>", "add _suffix to every project"),
    new Option("--schema-suffix <suffix>", "add _suffix to every dataset").argParser(parseSuffix),
    new Option("--table-prefix <prefix>", "put prefix_ before every name"),
    new Option("--disable-assertions", "disable every assertion"),
    new Option("--default-reservation <name>", "the BigQuery reservation of actions that name none"),
    new Option("--timeout <duration>", "how long one file's JavaScript may run (default: 5s)").argParser(parseDuration),
  ];
  for (const option of options) command.addOption(option.helpGroup("Project options:"));
  return command;
}

/** The flags that decide which warehouse a command opens, as whom, and what its tables are called there. */
const CARRIED_FLAGS = [
  ...["env", "defer-to", "engine", "warehouse", "synthetic", "credentials", "impersonate-service-account", "vars"],
  ...["default-database", "default-schema", "default-location", "assertion-schema"],
  ...["database-suffix", "schema-suffix", "table-prefix"],
];

/** Has the commands that this one suggests repeat those flags, as they were written. */
export function carryIntoSuggestions(command: Command): void {
  const given: Flag[] = [];
  for (const name of CARRIED_FLAGS) command.on(`option:${name}`, (value?: string) => given.push([`--${name}`, value]));
  command.hook("preAction", () => {
    // A scheduled job's log is read in another shell, which lacks the job's SQLXC_ENV.
    const env = command.getOptionValue("env") === undefined ? environmentInShell() : undefined;
    carryFlags(env ? [["--env", env], ...given] : given);
  });
}

export function compileOptionsOf(flags: ProjectFlags): CompileOptions {
  const { defaultDatabase, defaultSchema, defaultLocation, assertionSchema, defaultReservation } = flags;
  const { databaseSuffix, schemaSuffix, tablePrefix, vars, disableAssertions } = flags;
  const defaults = { defaultDatabase, defaultSchema, defaultLocation, assertionSchema, defaultReservation };
  return {
    overrides: { ...defaults, databaseSuffix, schemaSuffix, tablePrefix, vars, disableAssertions },
    env: flags.env ?? environmentInShell(),
    deferTo: flags.deferTo,
    warnError: flags.warnError,
    timeoutMs: flags.timeout,
    log: (line) => process.stderr.write(`${line}\n`),
  };
}

/**
 * The flags that select actions. Those that Dataform has too get `prefix` before their names. `--changed-since` is
 * answered here, before the command's own work, which finds the answer among its flags as a `Selection`'s `only`.
 */
export function addSelectionFlags(command: Command, prefix = "", folderOf = firstArgument): Command {
  const options = [
    new Option(
      `--${prefix}actions <names...>`,
      "only these actions, folders or files; * stands for anything",
    ).argParser(parseList),
    new Option(`--${prefix}tags <tags...>`, "only actions with one of these tags; a+b means both").argParser(parseList),
    new Option("--changed-since <ref>", "only what differs from this branch, tag or commit").conflicts("watch"),
    new Option(`--${prefix}include-deps`, "also all that they depend on"),
    new Option(`--${prefix}include-dependents`, "also all that depends on them"),
    new Option("--exclude <names...>", "not these actions, folders, files or tag:NAME").argParser(parseList),
  ];
  for (const option of options) command.addOption(option.helpGroup("Selection options:"));
  return command.hook("preAction", async () => {
    const [actions, tags, ref, deps, dependents] = options.map((option): unknown =>
      command.getOptionValue(option.attributeName()),
    );
    if ((deps || dependents) && !actions && !tags && ref === undefined) {
      command.error("error: dependencies and dependents can be included only along with some actions or tags");
    }
    if (typeof ref !== "string") return;
    const { findChanged } = await import("./project.js");
    command.setOptionValue("only", await findChanged(folderOf(command), ref, command.opts()));
  });
}

const firstArgument = ({ args: [folder = "."] }: Command): string => folder;

export function parseList(written: string, earlier: readonly string[] = []): string[] {
  const items = written
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
  // An unset shell variable must not come to mean "everything".
  if (items.length === 0) throw new InvalidArgumentError("It names nothing.");
  return [...earlier, ...items];
}

/** A parser of whole numbers in a range. */
export function wholeNumber(least: number, most = Infinity): (written: string) => number {
  return (written) => {
    if (/^\d+$/.test(written) && Number(written) >= least && Number(written) <= most) return Number(written);
    throw new InvalidArgumentError(`Write a whole number from ${least}${most < Infinity ? ` to ${most}` : ""}.`);
  };
}

export const parsePort = wholeNumber(0, 65535);

function parseSuffix(written: string): string {
  if (!/^\w*$/.test(written)) throw new InvalidArgumentError("Use only letters, digits and underscores.");
  return written;
}

// A value ends at a comma only if another name and "=" follow, since a shell takes away the quotes around it.
const PAIR = /\s*([^\s=,"']+)=(?:"([^"]*,[^"]*)"|'([^']*,[^']*)'|([^]*?))(?:,(?=\s*[^\s=,"']+=)|,?$)/y;

function parseVars(written: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const vars = new Map(Object.entries(earlier));
  for (PAIR.lastIndex = 0; PAIR.lastIndex < written.length;) {
    const [, name, doubleQuoted, singleQuoted, bare = ""] = PAIR.exec(written) ?? [];
    if (name === undefined) throw new InvalidArgumentError("Write name=value, with commas between the pairs.");
    vars.set(name, doubleQuoted ?? singleQuoted ?? bare);
  }
  return Object.fromEntries(vars);
}

const MILLISECONDS_BY_UNIT: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|milliseconds?|)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
];
const LONGEST_DURATION_MS = 24 * 3_600_000;

/** In milliseconds, from the likes of `30s` and `1h 30m`. */
export function parseDuration(written: string): number {
  let total = 0;
  const rest = written.replace(/(\d+(?:\.\d+)?)\s*([a-z]*)\s*/g, (_, amount: string, unit: string) => {
    total += Number(amount) * (MILLISECONDS_BY_UNIT.find(([pattern]) => pattern.test(unit))?.[1] ?? NaN);
    return "";
  });
  if (rest === "" && total > 0 && total <= LONGEST_DURATION_MS) return total;
  throw new InvalidArgumentError("Write a duration of up to a day, such as 30s or 10m.");
}

/** Gathers the values of a flag that can be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function addRangeFlags(command: Command): Command {
  return command
    .option("--from <date>", "only partitions from this one on, such as 2024-12-13, 2024-12 or 2024-12-13T05")
    .option("--to <date>", "only partitions up to and including this one")
    .hook("preAction", () => {
      const problem = rangeProblem(command.opts<TimeRange>());
      if (problem) command.error(`error: ${problem}`);
    });
}

/** Dataform lets a switch be written `--flag=true`, `--flag false` or `--no-flag`, and scripts fill those from variables. */
export function withPlainSwitches(program: Command, words: readonly string[]): string[] {
  const options = program.commands.find((command) => command.name() === words[0])?.options ?? [];
  const switches = new Set(options.filter((option) => option.isBoolean()).map(({ long }) => long));
  const plain: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const [, negated, name, attached] = /^--(no-)?([\w-]+)(?:=(true|false))?$/.exec(word) ?? [];
    if (!switches.has(`--${name}`)) {
      plain.push(word);
      continue;
    }
    const value = attached ?? (/^(true|false)$/.test(words[at + 1] ?? "") ? words[++at] : "true");
    if (!negated && value === "true") plain.push(`--${name}`);
  }
  return plain;
}
