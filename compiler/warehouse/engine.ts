export const ENGINES = ["local", "bigquery"] as const;

export type Engine = (typeof ENGINES)[number];

/** Where to run. An engine ignores the options that are another's. */
export interface EngineOptions {
  /** Without it, the environment's SQLXC_ENGINE, or else local. */
  readonly engine?: Engine;
  /** The local engine's file. Without it, .sqlxc/warehouse.duckdb in the project's folder. */
  readonly warehouse?: string;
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
