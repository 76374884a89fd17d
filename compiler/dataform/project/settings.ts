import { diagnosticAt, isError, siteOfKey, startOf, UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { SourceFile } from "../../base/source.js";
import { anything, flag, isRecord, mapOf, record, text, type Keys, type ReadKeys } from "../../base/validate.js";
import type { Environment } from "../../model/environment.js";
import { parseJson } from "./data.js";
import { readSource, type ProjectFiles } from "./files.js";
import { OLD_SETTINGS_FILE, SETTINGS_FILE } from "./layout.js";
import { parseYaml } from "./yaml.js";

export const ICEBERG_KEYS = {
  bucketName: { shape: text, about: "The Cloud Storage bucket that holds the table's files." },
  tableFolderRoot: { shape: text, about: "The folder in that bucket; _dataform if not set." },
  tableFolderSubpath: { shape: text, about: "The folder below that one; dataset/table if not set." },
  connection: { shape: text, about: "The BigQuery connection that reaches the bucket." },
} as const satisfies Keys;

/** Named as in `dataform.projectConfig` and dataform.json. An alias is the name in workflow_settings.yaml. */
export const SETTINGS_KEYS = {
  defaultDatabase: {
    alias: "defaultProject",
    shape: text,
    about: "The Google Cloud project of actions that name none.",
  },
  defaultSchema: { alias: "defaultDataset", shape: text, about: "The dataset of actions that name none." },
  assertionSchema: {
    alias: "defaultAssertionDataset",
    shape: text,
    about: "The dataset of assertions that name none.",
  },
  defaultLocation: { shape: text, about: "The BigQuery location, such as EU." },
  vars: { shape: mapOf(text), about: "Text values that code reads from dataform.projectConfig.vars." },
  databaseSuffix: { alias: "projectSuffix", shape: text, about: "Added, after an underscore, to every project." },
  schemaSuffix: { alias: "datasetSuffix", shape: text, about: "Added, after an underscore, to every dataset." },
  tablePrefix: { alias: "namePrefix", shape: text, about: "Put, with an underscore, before every action's name." },
  builtinAssertionNamePrefix: { shape: text, about: "Put, with an underscore, before generated assertions' names." },
  disableAssertions: { shape: flag, about: "Disables every assertion." },
  defaultReservation: { shape: text, about: "The BigQuery reservation of actions that name none." },
  includeTestsInCompiledGraph: { shape: flag, about: "Makes each tested action depend on its unit tests." },
  preserveGovernanceControls: { shape: flag, about: "Asks Google's service to keep a rebuilt table's policies." },
  defaultIcebergConfig: { shape: record(ICEBERG_KEYS), about: "Defaults for each table's iceberg key." },
  defaultNotebookRuntimeOptions: { shape: anything, about: "How Google's service runs notebooks." },
  lineage: { shape: anything, about: "Whether Google's service records lineage." },
  extension: { shape: anything, about: "A package that changes how Dataform compiles, which sqlxc refuses." },
  dataformCoreVersion: { shape: text, about: "The version that Dataform installs, which sqlxc ignores." },
  warehouse: { shape: text, about: "Always bigquery." },
} as const satisfies Keys;

const SETTINGS = record(SETTINGS_KEYS);

/** Settings given for one command. `vars` merge key by key. */
export type Overrides = Readonly<ReadKeys<typeof SETTINGS_KEYS>>;

/** Suffixes and prefix are not yet applied to the defaults. */
export type Settings = Overrides & {
  readonly vars: Readonly<Record<string, string>>;
  /** Absent if the project has no environments. Neither project code nor Dataform's JSON sees it. */
  readonly environment?: Environment;
};

/** Throws a `UserError` if the project has no sound settings. */
export function readSettings(files: ProjectFiles, overrides: Overrides = {}): Settings {
  const file = findSettingsFile(files);
  if (file.text.trim() === "") {
    const hint = "Set at least defaultProject and defaultDataset.";
    throw new UserError({
      code: "malformed-file",
      message: `${file.path} is empty.`,
      hint,
      place: { file: file.path },
    });
  }
  const problems: Diagnostic[] = [];
  const written =
    file.path === SETTINGS_FILE ? withVersionAsText(parseYaml(file)) : withoutRetiredKeys(parseJson(file));
  const settings = SETTINGS.read(written, {
    path: [],
    report: (problem, path) => problems.push(diagnosticAt(siteOfKey(startOf(file), path), problem)),
  });
  if (isRecord(settings?.extension) && settings.extension.compilationMode) {
    const message = "This project is compiled by a Dataform extension, which sqlxc cannot run.";
    problems.push(diagnosticAt(siteOfKey(startOf(file), ["extension"]), { code: "unsupported-extension", message }));
  }
  if (problems.some(isError)) throw new UserError(problems);
  return layered({ warehouse: "bigquery", ...settings }, overrides);
}

/** Each layer's settings win over those before it, and `vars` merge key by key. */
export function layered(...layers: readonly Overrides[]): Settings {
  const given = layers.flatMap((layer) => Object.entries(layer)).filter(([, value]) => value !== undefined);
  const vars = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer.vars ?? {})));
  return { ...Object.fromEntries(given), vars };
}

function findSettingsFile(files: ProjectFiles): SourceFile {
  const [current, old] = [readSource(files, SETTINGS_FILE), readSource(files, OLD_SETTINGS_FILE)];
  if (current && old) {
    throw new UserError({
      code: "two-settings-files",
      message: `The project has both ${SETTINGS_FILE} and ${OLD_SETTINGS_FILE}.`,
      hint: `Move what you need into ${SETTINGS_FILE}, and delete ${OLD_SETTINGS_FILE}.`,
      place: { file: OLD_SETTINGS_FILE },
    });
  }
  const file = current ?? old;
  if (file) return file;
  throw new UserError({
    code: "no-project",
    message: `There is no ${SETTINGS_FILE} in ${files.root}.`,
    hint: "Name the project's folder after the command, or start a project with sqlxc init.",
  });
}

/** YAML reads the version 3.0 as a number. */
function withVersionAsText(written: unknown): unknown {
  if (!isRecord(written) || typeof written.dataformCoreVersion !== "number") return written;
  return { ...written, dataformCoreVersion: String(written.dataformCoreVersion) };
}

function withoutRetiredKeys(written: unknown): unknown {
  if (!isRecord(written)) return written;
  return Object.fromEntries(Object.entries(written).filter(([key]) => Object.hasOwn(SETTINGS_KEYS, key)));
}
