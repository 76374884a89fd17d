// sqlxc's own settings. They are kept out of workflow_settings.yaml, where Dataform would reject them. To add one, give
// it an entry in SQLXC_KEYS: it is then checked, typed, suggested for typos and described in the editor.

import { LINT_RULES, type LintCode } from "../../base/catalogue.js";
import { diagnosticAt, isError, siteOfKey, startOf, UserError, type Diagnostic } from "../../base/diagnostic.js";
import {
  didYouMean,
  inside,
  mapOf,
  oneOf,
  record,
  refuse,
  text,
  type Keys,
  type Reading,
  type ReadKeys,
  type Shape,
} from "../../base/validate.js";
import { ENGINES } from "../../model/environment.js";
import { readSource, type ProjectFiles } from "./files.js";
import { SETTINGS_KEYS } from "./settings.js";
import { USER_PLACEHOLDER } from "./shell.js";
import { parseYaml } from "./yaml.js";

export const SQLXC_SETTINGS_FILE = "sqlxc.yaml";

const [NARROWEST, WIDEST] = [40, 1000];

const lineWidth: Shape<number> = {
  expected: `a whole number from ${NARROWEST} to ${WIDEST}`,
  read(value, at) {
    const isWidth = typeof value === "number" && Number.isInteger(value) && NARROWEST <= value && value <= WIDEST;
    return isWidth ? value : refuse(value, lineWidth.expected, at);
  },
};

const FORMAT_KEYS = {
  keywordCase: { shape: oneOf("upper", "lower", "preserve"), about: "The case of SQL keywords; upper if not set." },
  commas: { shape: oneOf("trailing", "leading"), about: "Whether a comma ends a line of SQL, or starts the next." },
  width: { shape: lineWidth, about: "The longest line; 100 for SQL and 120 for JavaScript if not set." },
} as const satisfies Keys;

const LINT_LEVEL = oneOf("warn", "off");

const LINT_KEYS = Object.fromEntries(
  Object.entries(LINT_RULES).map(([code, [about]]) => [code, { shape: LINT_LEVEL, about }]),
) as Record<LintCode, { shape: typeof LINT_LEVEL; about: string }>;

const ENVIRONMENT_KEYS = {
  ...SETTINGS_KEYS,
  engine: { shape: oneOf(...ENGINES), about: "Where the environment's tables are built." },
  warehouse: { shape: text, about: "The local engine's file, from the project's folder." },
  deferTo: { shape: text, about: "The environment that is read for whatever this one has not built." },
} as const satisfies Keys;

const ENVIRONMENT = record(ENVIRONMENT_KEYS);

/** An environment that changes no setting may be a bare name. */
const environment: typeof ENVIRONMENT = { ...ENVIRONMENT, read: (value, at) => ENVIRONMENT.read(value ?? {}, at) };

export const SQLXC_KEYS = {
  environments: {
    shape: mapOf(environment),
    about: "The places that the project is built in, each with its settings.",
  },
  defaultEnvironment: { shape: text, about: "The environment of a command that names none." },
  format: { shape: record(FORMAT_KEYS), about: "How sqlxc format lays out the project's files." },
  lint: { shape: record(LINT_KEYS), about: "Which warnings of probably wrong SQL are switched off." },
} as const satisfies Keys;

export type FormatSettings = Readonly<ReadKeys<typeof FORMAT_KEYS>>;
export type EnvironmentSettings = Readonly<ReadKeys<typeof ENVIRONMENT_KEYS>>;
export type SqlxcSettings = Readonly<ReadKeys<typeof SQLXC_KEYS>>;

/** A project needs no such file. Throws a `UserError` if it has one that is not sound. */
export function readSqlxcSettings(files: ProjectFiles): SqlxcSettings {
  const file = readSource(files, SQLXC_SETTINGS_FILE);
  if (!file) return {};
  const problems: Diagnostic[] = [];
  const top: Reading = {
    path: [],
    report: (problem, path) => problems.push(diagnosticAt(siteOfKey(startOf(file), path), problem)),
  };
  const settings = record(SQLXC_KEYS).read(parseYaml(file) ?? {}, top) ?? {};
  checkEnvironments(settings, top);
  if (problems.some(isError)) throw new UserError(problems);
  return settings;
}

/** An environment's name goes into the names of files and tables. */
const ENVIRONMENT_NAME = /^[A-Za-z][\w-]{0,62}$/;

function checkEnvironments({ environments = {}, defaultEnvironment }: SqlxcSettings, top: Reading): void {
  const names = Object.keys(environments);
  const checkMention = (name: string | undefined, allowed: readonly string[], at: Reading, expected: string): void => {
    if (name !== undefined && !allowed.includes(name)) refuse(name, expected, at, didYouMean(name, allowed));
  };
  checkMention(defaultEnvironment, names, inside(top, "defaultEnvironment"), "one of the environments");
  for (const [name, settings] of Object.entries(environments)) {
    const at = inside(inside(top, "environments"), name);
    const others = names.filter((other) => other !== name);
    if (!ENVIRONMENT_NAME.test(name)) refuse(name, "named with a letter, and then letters, digits, _ or -", at);
    checkMention(settings.deferTo, others, inside(at, "deferTo"), "another of the environments");
    const { schemaSuffix, tablePrefix, defaultSchema, assertionSchema } = settings;
    for (const part of [schemaSuffix, tablePrefix, defaultSchema, assertionSchema]) {
      if (part === undefined || /^[\p{L}\p{N}_-]*$/u.test(part.replaceAll(USER_PLACEHOLDER, ""))) continue;
      const hint = `Use letters, digits and underscores. ${USER_PLACEHOLDER} stands for the developer's name.`;
      at.report({ code: "wrong-value", message: `"${part}" cannot be part of a name.`, hint }, at.path);
    }
  }
}
