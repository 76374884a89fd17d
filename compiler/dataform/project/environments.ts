// Chooses one of the environments in sqlxc.yaml, and works out its settings. A setting comes from the command line, or
// else from the environment, or else from workflow_settings.yaml.

import { UserError } from "../../base/diagnostic.js";
import { didYouMean } from "../../base/validate.js";
import { WORK_FOLDER } from "../../base/work-folder.js";
import type { Environment, Location, OtherEnvironment } from "../../model/environment.js";
import { withPrefix } from "../../model/naming.js";
import type { ProjectFiles } from "./files.js";
import { layered, readSettings, type Overrides, type Settings } from "./settings.js";
import { readSqlxcSettings, SQLXC_SETTINGS_FILE, type EnvironmentSettings } from "./sqlxc-settings.js";
import { USER_PLACEHOLDER, withUserName } from "./shell.js";

export interface EnvironmentOptions {
  /** Settings for this one command, which win over the environment's. */
  readonly overrides?: Overrides;
  /** One of the environments in sqlxc.yaml. Without it, its `defaultEnvironment`. */
  readonly env?: string;
  /** The environment to read what this one has not built from. Without it, this one's `deferTo`. */
  readonly deferTo?: string;
}

export type OtherSettings = Omit<OtherEnvironment, "counterparts"> & { readonly settings: Settings };

export interface ChosenSettings {
  readonly settings: Settings;
  /** Absent if the project has no environments. */
  readonly environment?: Omit<Environment, "deferTo" | "twins">;
  readonly twins: readonly OtherSettings[];
  /** The one that is deferred to. */
  readonly other?: OtherSettings;
}

/** The settings that decide the names of tables. */
const NAMING_KEYS = ["defaultDatabase", "databaseSuffix", "defaultSchema", "schemaSuffix", "tablePrefix"] as const;

/** Throws a `UserError` if the project has no sound settings, or no environment of a name that is asked for. */
export function chooseSettings(files: ProjectFiles, options: EnvironmentOptions): ChosenSettings {
  const { overrides = {} } = options;
  const workflow = readSettings(files);
  const { environments = {}, defaultEnvironment } = readSqlxcSettings(files);
  const defined = new Environments(workflow, new Map(Object.entries(environments)));
  const name = options.env ?? defaultEnvironment;
  const own = name === undefined ? {} : defined.named(name);
  const settings = layered(workflow, workflowPartOf(own), overrides);
  const otherPrefixes = defined.prefixesBeside(name);
  const environment = name === undefined ? { otherPrefixes } : { name, otherPrefixes, ...defined.storageOf(name) };

  // The command line speaks of this environment. Another takes from it only what it could not compile without.
  const { vars, defaultDatabase, defaultLocation } = overrides;
  const settingsOf = (other: string): OtherSettings => {
    const there = layered({ vars, defaultDatabase, defaultLocation }, workflow, workflowPartOf(defined.named(other)));
    const { engine, warehouse } = defined.storageOf(other);
    return { name: other, engine, warehouse, defaultProject: there.defaultDatabase, settings: there };
  };
  const otherName = options.deferTo ?? own.deferTo;
  // Between two environments of which one defers to the other, deferral keeps the tables apart.
  const twins = (name === undefined ? [] : defined.twinsOf(name))
    .filter(([twin, { deferTo }]) => twin !== otherName && deferTo !== name)
    .map(([twin]) => settingsOf(twin));
  if (otherName !== undefined) return { settings, environment, twins, other: settingsOf(otherName) };
  return { settings, twins, ...(Object.keys(environments).length > 0 && { environment }) };
}

class Environments {
  constructor(
    private readonly workflow: Settings,
    private readonly written: ReadonlyMap<string, EnvironmentSettings>,
  ) {}

  named(name: string): EnvironmentSettings {
    const found = this.written.get(name);
    if (found) return withUserName(found);
    const known = [...this.written.keys()];
    throw new UserError({
      code: "unknown-environment",
      message: `There is no environment called "${name}".`,
      hint:
        known.length === 0
          ? `Define it under environments in ${SQLXC_SETTINGS_FILE}.`
          : (didYouMean(name, known) ?? `The environments are ${known.join(", ")}.`),
    });
  }

  /**
   * Environments share the default file, since their names keep their tables apart. One that would build the same
   * names there as another gets a file of its own, unless that other defers to it and so gives way.
   */
  storageOf(name: string): Location & Pick<Environment, "statePrefix"> {
    const { engine, warehouse, tablePrefix, deferTo } = this.named(name);
    const twins = this.twinsOf(name);
    const mayShareEngine = (twin: EnvironmentSettings): boolean => !engine || !twin.engine || twin.engine === engine;
    const clashes = twins.some(([, twin]) => !twin.warehouse && mayShareEngine(twin) && twin.deferTo !== name);
    return {
      engine,
      warehouse: warehouse ?? (clashes ? `${WORK_FOLDER}/env.${name}.duckdb` : undefined),
      statePrefix: tablePrefix || (twins.some(([other]) => other === deferTo) ? name : undefined),
    };
  }

  /** A prefix counts up to `${user}`, since the team's names are not known. */
  prefixesBeside(name: string | undefined): string[] {
    return [...this.written].flatMap(([other, { tablePrefix }]) => {
      const [start] = withPrefix("", tablePrefix).split(USER_PLACEHOLDER);
      return other !== name && start ? start : [];
    });
  }

  twinsOf(name: string): [string, EnvironmentSettings][] {
    return [...this.written].filter(([other]) => other !== name && this.namingOf(other) === this.namingOf(name));
  }

  private namingOf(name: string): string {
    const settings = layered(this.workflow, workflowPartOf(this.written.get(name) ?? {}));
    return NAMING_KEYS.map((key) => settings[key] ?? "").join(".");
  }
}

function workflowPartOf(environment: EnvironmentSettings): Overrides {
  return { ...environment, ...{ engine: undefined, warehouse: undefined, deferTo: undefined } };
}
