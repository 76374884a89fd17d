import { isEmpty } from "../../base/validate.js";
import type { Builder } from "../actions/builder.js";
import { CONFIG_KEYS, type ActionType, type ConfigKey, type Options } from "./config-keys.js";

/** Keys that make sense only together, or only apart. */
interface Rule {
  /** The key to point at. The rule is tried only if it is set. */
  readonly key: keyof Options;
  readonly broken: (options: Options, type: ActionType) => unknown;
  readonly message: string;
}

const inPlainView = ({ materialized }: Options, type: ActionType): boolean => type === "view" && !materialized;

const needsPartitions = (key: keyof Options): Rule => ({
  key,
  broken: ({ partitionBy }) => !partitionBy,
  message: `${key} needs partitionBy.`,
});

const setOnce = (key: keyof Options, option: string): Rule => ({
  key,
  broken: ({ additionalOptions }) => additionalOptions?.[option],
  message: `${key} is set a second time in additionalOptions.`,
});

const RULES: readonly Rule[] = [
  { key: "partitionBy", broken: inPlainView, message: "A view can have partitionBy only if it is materialized." },
  { key: "clusterBy", broken: inPlainView, message: "A view can have clusterBy only if it is materialized." },
  needsPartitions("partitionExpirationDays"),
  needsPartitions("requirePartitionFilter"),
  setOnce("partitionExpirationDays", "partition_expiration_days"),
  setOnce("requirePartitionFilter", "require_partition_filter"),
  {
    key: "incrementalStrategy",
    broken: (options) => options.incrementalStrategy === "MERGE" && !options.uniqueKey?.length,
    message: "The strategy MERGE needs uniqueKey.",
  },
  {
    key: "incrementalStrategy",
    broken: (options) => options.incrementalStrategy === "INSERT_OVERWRITE" && !options.partitionBy,
    message: "The strategy INSERT_OVERWRITE needs partitionBy.",
  },
  {
    key: "deleteMissingWhere",
    broken: (options) => !options.uniqueKey?.length || options.incrementalStrategy === "INSERT_OVERWRITE",
    message: "deleteMissingWhere needs a merge on a uniqueKey.",
  },
  {
    key: "incrementalPredicates",
    broken: (options) => options.updatePartitionFilter,
    message: "Only one of incrementalPredicates and updatePartitionFilter can be set.",
  },
  {
    key: "fields",
    broken: (options, type) => type !== "load" && options.fields?.some(({ headers }) => headers),
    message: "Only the fields of a load can have headers.",
  },
  {
    key: "protected",
    broken: (options, type) => type === "load" && !options.append,
    message: "Only a load with append: true can be protected, as any other replaces its rows on each change.",
  },
  {
    key: "checkColumns",
    broken: (options) => options.updatedAt,
    message: "Only one of updatedAt and checkColumns can be set.",
  },
  {
    key: "onSchemaChange",
    broken: (options, type) => type === "snapshot" && options.onSchemaChange === "SYNCHRONIZE",
    message: "A snapshot cannot be synchronized, as dropping a column would discard its history.",
  },
  { key: "changedFiles", broken: (options) => !options.append, message: "changedFiles needs append: true." },
  {
    key: "otherColumns",
    broken: (options) => options.otherColumns === "skip" && !options.fields?.length,
    message: "With no fields, a load that skips other columns would have none.",
  },
  {
    key: "columns",
    broken: (options, type) => type === "operations" && !options.hasOutput,
    message: "An operation can describe columns only with hasOutput: true.",
  },
];

const NAME_PARTS = ["name", "schema", "database"] as const;

const isSet = (value: unknown): boolean =>
  Boolean(value) && !(Array.isArray(value) ? value.length === 0 : isEmpty(value));

/** Checks what can be known only once project code has stopped changing the action, and its type. */
export function checkConfig(builder: Builder): void {
  const { options, kind } = builder;
  if (!options.name) builder.report({ code: "missing-key", message: "The action has no name." });
  if (kind === "test") return;
  const keys = Object.keys(options) as (keyof Options)[];
  for (const key of keys) {
    const { on, ignoredOn }: ConfigKey = CONFIG_KEYS[key];
    if (on.includes(kind) || ignoredOn?.includes(kind) || !isSet(options[key])) continue;
    const message = `${key} does not apply to the type "${kind}".`;
    builder.report({ code: "misplaced-key", message, hint: `It is for the types ${on.join(", ")}.` }, [key]);
  }
  for (const { key, broken, message } of RULES.filter(({ key }) => keys.includes(key))) {
    if (isSet(options[key]) && broken(options, kind)) builder.report({ code: "conflicting-keys", message }, [key]);
  }
  if (kind === "load" && !options.from) {
    builder.report({ code: "missing-key", message: "A load needs from: the file or glob that it reads." });
  }
  if (kind === "source" && !options.fields?.length) {
    builder.report({ code: "missing-key", message: "A source needs fields: its columns and their types." });
  }
  if (kind === "snapshot" && !(options.uniqueKey?.length && (options.updatedAt || options.checkColumns?.length))) {
    const message = "A snapshot needs uniqueKey, and either updatedAt or checkColumns.";
    builder.report({
      code: "missing-key",
      message,
      hint: 'To notice a change in any column, set checkColumns: "all".',
    });
  }
  for (const part of kind === "declaration" ? [] : NAME_PARTS) {
    if (!options[part]?.includes(".")) continue;
    const hint = "Set name, schema and database each on its own.";
    builder.report({ code: "dot-in-name", message: `The ${part} "${options[part]}" cannot hold a dot.`, hint }, [part]);
  }
}
