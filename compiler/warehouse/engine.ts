import type { Engine } from "../model/environment.js";

export { ENGINES, type Engine } from "../model/environment.js";

export const CREDENTIALS_FILE = ".df-credentials.json";

/** Previews are many, so where reading is billed, each has a limit even if the user has set none. */
export const PREVIEW_BYTES_BILLED = 2 ** 30;

/** How engines differ, so that no other code need ask which one it has. They are known before an engine is opened. */
export interface Capabilities {
  /** What to call the warehouse in a sentence. */
  readonly title: string;
  /** How many actions run at once, unless the user says. */
  readonly concurrency: number;
  /** Reading rows costs money, so nothing is read or built that the user did not ask for. */
  readonly isBilled: boolean;
  /** It may hold the real tables. So it takes no sample data, and `ci` reads what is unchanged there. */
  readonly holdsProduction: boolean;
  /** Other runs may work in it at the same time, so what was read before `hold` may have changed. */
  readonly isShared: boolean;
  /** Its rows may be secret to those who read the logs. */
  readonly rowsArePrivate: boolean;
  /** A table that it lacks is read from the project's `fixtures/`. */
  readonly readsFixtures: boolean;
  /** `estimate` finds the errors in a script. Without this it accepts anything. */
  readonly validatesScripts: boolean;
}

export const CAPABILITIES: Readonly<Record<Engine, Capabilities>> = {
  local: {
    title: "a local warehouse",
    // Each running statement holds one of the four threads that Node keeps for such work.
    concurrency: 4,
    isBilled: false,
    holdsProduction: false,
    isShared: false,
    rowsArePrivate: false,
    readsFixtures: true,
    validatesScripts: false,
  },
  bigquery: {
    title: "BigQuery",
    concurrency: 16,
    isBilled: true,
    holdsProduction: true,
    isShared: true,
    rowsArePrivate: true,
    readsFixtures: false,
    validatesScripts: true,
  },
};

/** Where to run. An engine ignores the options that are another's. */
export interface EngineOptions {
  /** Without it, the one in sqlxc.yaml, or else SQLXC_ENGINE, or else local. */
  readonly engine?: Engine;
  /** The local engine's file. Without it, the one in sqlxc.yaml, or else .sqlxc/warehouse.duckdb in the project. */
  readonly warehouse?: string;
  /** Uses the synthetic warehouse, in which what has no fixture is made up. Only the local engine has one. */
  readonly synthetic?: boolean;
  /** A file in the form of Dataform's .df-credentials.json, or a service account's key. */
  readonly credentials?: string;
  /** The email address of a service account to act as on BigQuery. */
  readonly impersonateServiceAccount?: string;
  /** Put on each BigQuery job. */
  readonly jobLabels?: Readonly<Record<string, string>>;
  /** BigQuery fails a job that would bill more than this, free of charge. */
  readonly maxBytesBilled?: number;
  /** How many milliseconds to wait on BigQuery for a table that another run is working on. Without it, an hour. */
  readonly lockTimeout?: number;
  /** The address of a server to use in BigQuery's place, with no credentials. Also set by BIGQUERY_EMULATOR_HOST. */
  readonly emulatorHost?: string;
}
