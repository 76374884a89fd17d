// sqlxc's own settings. They are kept out of workflow_settings.yaml, where Dataform would reject them. To add one, give
// it an entry in SQLXC_KEYS: it is then checked, typed, suggested for typos and described in the editor.

import { diagnosticAt, isError, siteOfKey, startOf, UserError, type Diagnostic } from "../../base/diagnostic.js";
import { oneOf, record, refuse, type Keys, type ReadKeys, type Shape } from "../../base/validate.js";
import { readSource, type ProjectFiles } from "./files.js";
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

export const SQLXC_KEYS = {
  format: { shape: record(FORMAT_KEYS), about: "How sqlxc format lays out the project's files." },
} as const satisfies Keys;

export type FormatSettings = Readonly<ReadKeys<typeof FORMAT_KEYS>>;
export type SqlxcSettings = Readonly<ReadKeys<typeof SQLXC_KEYS>>;

/** A project needs no such file. Throws a `UserError` if it has one that is not sound. */
export function readSqlxcSettings(files: ProjectFiles): SqlxcSettings {
  const file = readSource(files, SQLXC_SETTINGS_FILE);
  if (!file) return {};
  const problems: Diagnostic[] = [];
  const settings = record(SQLXC_KEYS).read(parseYaml(file) ?? {}, {
    path: [],
    report: (problem, path) => problems.push(diagnosticAt(siteOfKey(startOf(file), path), problem)),
  });
  if (problems.some(isError)) throw new UserError(problems);
  return settings ?? {};
}
