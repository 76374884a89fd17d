import {
  anything,
  flag,
  isRecord,
  listOf,
  mapOf,
  oneOf,
  record,
  text,
  texts,
  wholeNumber,
  type Key,
  type Keys,
  type ReadKeys,
  type Shape,
} from "../../base/validate.js";
import type { Action } from "../../model/action.js";
import { errorTable, loadMode } from "../actions/hosted.js";
import { EXAMPLE_KEYS } from "../actions/test-examples.js";
import { ICEBERG_KEYS } from "../project/settings.js";
import { chartList } from "./chart-keys.js";
import { CHECK_KEYS, foreignKeys, severity, tolerance } from "./check-keys.js";
import { columnNotes } from "./columns.js";
import { declaredFields } from "./fields.js";
import { LOAD_KEYS } from "./load-keys.js";
import { partitionInput } from "./partitioning.js";
import { configReference } from "./reference.js";
import { ruleList } from "./rule-keys.js";

// A key added here is checked, typed, suggested for typos and described. Its value is then in a builder's `options`.

export type ActionType = Action["kind"];

export interface ConfigKey extends Key {
  /** The types of action that take the key. */
  readonly on: readonly ActionType[];
  /** Types on which Dataform's core 1 and 2 let the key stand, to no effect. */
  readonly ignoredOn?: readonly ActionType[];
}

/** The types whose later runs start from the rows that are stored. */
export const GROWING = ["incremental", "snapshot"] as const;
const STORED = ["table", ...GROWING, "load", "source"] as const;
export const QUERIED = ["table", "view", ...GROWING] as const;
export const TABLE_TYPES = [...QUERIED, "load", "source"] as const;
const CHECKED = [...TABLE_TYPES, "declaration"] as const;
const RUN = [...TABLE_TYPES, "operations", "assertion", "notebook", "dataPreparation"] as const;
const NAMED = [...RUN, "declaration"] as const;
export const ACTION_TYPES = [...NAMED, "test"] as const;
const INCREMENTAL_ONLY = { on: ["incremental"], ignoredOn: ["table", "view"] } as const;

const columnList: Shape<string[], string | readonly string[]> = {
  expected: "a list of columns",
  read: (value, at) => texts.read(Array.isArray(value) ? value.flat() : value, at),
};

const keyColumns: Shape<string[], readonly string[]> = {
  expected: "a list of columns",
  // actions.yaml wraps each list in an object.
  read: (value, at) => texts.read(isRecord(value) ? value.uniqueKey : value, at),
};

const ASSERTION_KEYS = {
  uniqueKey: { shape: columnList, about: "Columns that together must differ from row to row." },
  uniqueKeys: { shape: listOf(keyColumns), about: "Several such keys, each a list of columns." },
  nonNull: { shape: columnList, about: "Columns that must never be NULL." },
  rowConditions: { shape: texts, about: "SQL conditions that must not be false for any row." },
  severity: { shape: severity, about: 'With "warn", these assertions report bad rows and let the run go on.' },
  ...CHECK_KEYS,
} as const satisfies Keys;

export type BuiltInAssertions = ReadKeys<typeof ASSERTION_KEYS>;

/** These may stand at the top of a config or inside `bigquery`. */
export const BIGQUERY_KEYS = {
  partitionBy: { on: TABLE_TYPES, shape: text, about: "The column or expression that partitions the table." },
  clusterBy: { on: TABLE_TYPES, shape: texts, about: "The columns that cluster the table." },
  partitionExpirationDays: { on: STORED, shape: wholeNumber, about: "How many days a partition is kept." },
  requirePartitionFilter: { on: STORED, shape: flag, about: "Refuses queries that do not filter on the partition." },
  labels: { on: TABLE_TYPES, shape: mapOf(text), about: "The table's BigQuery labels." },
  additionalOptions: { on: TABLE_TYPES, shape: mapOf(text), about: "Further entries for OPTIONS, each value as SQL." },
  updatePartitionFilter: {
    ...INCREMENTAL_ONLY,
    shape: text,
    about: "A condition on the existing rows that a merge may match.",
  },
  incrementalPredicates: {
    on: ["incremental"],
    shape: texts,
    about: "Further conditions for the ON clause of a merge.",
  },
  iceberg: {
    on: ["table", "incremental"],
    shape: record({
      ...ICEBERG_KEYS,
      fileFormat: { shape: oneOf("PARQUET"), about: "The format of the table's files." },
    }),
    about: "Keeps the table in Cloud Storage, in the Iceberg format.",
  },
} as const satisfies Record<string, ConfigKey>;

export const CONFIG_KEYS = {
  type: { on: NAMED, shape: oneOf(...ACTION_TYPES), about: "What kind of action this is." },
  name: { on: NAMED, shape: text, about: "The action's name; the file's name if not set." },
  schema: { on: NAMED, alias: "dataset", shape: text, about: "The action's dataset." },
  database: { on: NAMED, alias: "project", shape: text, about: "The action's Google Cloud project." },
  description: { on: NAMED, shape: text, about: "What the action is for." },
  columns: {
    on: [...TABLE_TYPES, "operations", "declaration"],
    shape: columnNotes,
    about: "Each column's description, tags and policy tags.",
  },
  tags: { on: NAMED, shape: texts, about: "Names by which --tags selects the action." },
  disabled: { on: RUN, shape: flag, about: "Keeps the action in the graph, but never runs it." },
  dependencies: {
    on: RUN,
    alias: "dependencyTargets",
    shape: listOf(configReference),
    about: "Actions that must run first, besides those named by ref.",
  },
  dependOnDependencyAssertions: {
    on: RUN,
    shape: flag,
    about: "Also waits for the assertions that read each dependency.",
  },
  assertions: { on: CHECKED, shape: record(ASSERTION_KEYS), about: "Checks on the table's rows." },
  primaryKey: { on: CHECKED, shape: texts, about: "The columns that identify a row." },
  foreignKeys: { on: CHECKED, ...foreignKeys },
  rules: {
    on: TABLE_TYPES,
    shape: ruleList,
    about: "The rules that the table applies, each with its reason and owner.",
  },
  chart: { on: TABLE_TYPES, shape: chartList, about: "Figures, bars or a line to show on the project's page." },
  severity: {
    on: ["assertion"],
    shape: severity,
    about: 'With "warn", the assertion reports bad rows and lets the run go on.',
  },
  preOperations: { on: QUERIED, shape: texts, about: "Statements to run before the query." },
  postOperations: { on: QUERIED, shape: texts, about: "Statements to run after the query." },
  renamedFrom: {
    on: TABLE_TYPES,
    shape: texts,
    about: "The table's former name. A run renames the stored table, and keeps its rows.",
  },
  materialized: { on: ["view"], shape: flag, about: "Makes a materialized view." },
  uniqueKey: {
    ...INCREMENTAL_ONLY,
    on: GROWING,
    shape: texts,
    about: "The columns on which new rows are merged into the table.",
  },
  updatedAt: { on: ["snapshot"], shape: text, about: "The column that says when a row last changed." },
  checkColumns: { on: ["snapshot"], shape: texts, about: 'The columns whose changes start a new version, or "all".' },
  deletes: {
    on: ["snapshot"],
    shape: oneOf("close", "ignore"),
    about: "Whether a row that leaves the source has its version closed, which is the default.",
  },
  protected: {
    ...INCREMENTAL_ONLY,
    on: ["incremental", "load"],
    shape: flag,
    about: "Keeps the table's rows even on --full-refresh.",
  },
  onSchemaChange: {
    on: GROWING,
    shape: oneOf("IGNORE", "FAIL", "EXTEND", "SYNCHRONIZE"),
    about: "What to do when the query's columns differ from the table's.",
  },
  incrementalStrategy: {
    on: ["incremental"],
    shape: oneOf("MERGE", "INSERT_OVERWRITE"),
    about: "Whether new rows are merged by key or replace whole partitions.",
  },
  deleteMissingWhere: {
    on: ["incremental"],
    shape: text,
    about: "A merge deletes the stored rows that meet this condition, if the query no longer gives their key.",
  },
  partitionInputs: {
    on: ["table"],
    shape: mapOf(partitionInput),
    about: "Builds the table one partition at a time, from the matching rows of these inputs.",
  },
  hasOutput: {
    on: ["operations"],
    shape: flag,
    about: "Says that the operation creates self(), so that others can ref it.",
  },
  fields: {
    on: TABLE_TYPES,
    shape: declaredFields,
    about: "The table's columns and their BigQuery types. A load may give only some.",
  },
  errors: {
    on: ["table", "incremental", "load"],
    shape: record({
      tolerance: { shape: tolerance, about: "How many of the new rows, or what share of them, may be set aside." },
      originals: { shape: texts, about: "Columns of the query that only the error table keeps." },
    }),
    about: "Sends rows that cannot be read, or that a rule sets aside, to the table <name>_errors.",
  },
  ...LOAD_KEYS,
  bigquery: { on: TABLE_TYPES, shape: record(BIGQUERY_KEYS), about: "How BigQuery stores the table." },
  ...BIGQUERY_KEYS,
  filename: {
    on: NAMED,
    alias: "fileName",
    shape: text,
    about: "In actions.yaml, the file that holds the action's SQL.",
  },
  reservation: { on: RUN, shape: text, about: "The BigQuery reservation that runs the action." },
  hermetic: {
    on: RUN,
    shape: flag,
    about: "Tells Google's service that all the action reads is among its dependencies.",
  },
  metadata: { on: [...TABLE_TYPES, "assertion"], shape: anything, about: "Entries for Google's data catalogue." },
  preserveGovernanceControls: {
    on: ["table", "incremental"],
    shape: flag,
    about: "Asks Google's service to keep the rebuilt table's policies.",
  },
  location: {
    on: ["notebook", "source"],
    shape: text,
    about: "The region of a source's dataset, or in which a notebook runs.",
  },
  errorTable: {
    on: ["dataPreparation"],
    shape: errorTable,
    about: "Where a data preparation puts the rows that it rejects.",
  },
  loadMode: { on: ["dataPreparation"], shape: loadMode, about: "How a data preparation writes its rows." },
} as const satisfies Record<string, ConfigKey>;

/** A unit test has keys of its own, since its `dataset` is not a dataset. */
const TEST_KEYS = {
  type: { shape: oneOf("test"), about: CONFIG_KEYS.type.about },
  name: { shape: text, about: "The test's name; the file's name if not set." },
  dataset: { shape: configReference, about: "The table or view whose query is tested." },
  tags: { shape: texts, about: "Names by which the test can be selected." },
  filename: { shape: text, about: "The file that the compiled graph names for the test." },
  partition: { shape: text, about: "The one partition of a partitioned job to build, such as 2024-12-13." },
  now: { shape: text, about: "The time that CURRENT_TIMESTAMP and its like give, such as 2024-12-13 09:30:00." },
  ...EXAMPLE_KEYS,
} as const satisfies Keys;

export const CONFIG = record(CONFIG_KEYS);
export const TEST_CONFIG = record(TEST_KEYS);

/** A config, checked and with its aliases resolved. */
export type Options = ReadKeys<typeof CONFIG_KEYS>;
