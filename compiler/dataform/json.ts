import { isError, type Diagnostic } from "../base/diagnostic.js";
import { formatPlace } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import type { Action, Body, HostedAction, IncrementalAction, Storage } from "../model/action.js";
import type { Compilation } from "./compile.js";
import { CORE_VERSION } from "./sandbox/modules.js";

// A field whose value is undefined is left out of the JSON, as Dataform leaves out what is unset or empty.
type Json = Record<string, unknown>;

const LIST_BY_KIND: Readonly<Record<Action["kind"], string>> = {
  table: "tables",
  view: "tables",
  incremental: "tables",
  snapshot: "tables",
  operations: "operations",
  assertion: "assertions",
  declaration: "declarations",
  test: "tests",
  notebook: "notebooks",
  dataPreparation: "dataPreparations",
  load: "loads",
  source: "sources",
};

/** The graph as `dataform compile --json` prints it, or the part of it that holds `actions`. */
export function dataformJson(compilation: Compilation, actions: readonly Action[] = compilation.defined): Json {
  const lists: Record<string, Json[]> = {};
  for (const action of actions) (lists[LIST_BY_KIND[action.kind]] ??= []).push(actionJson(action));
  return {
    ...lists,
    projectConfig: { ...compilation.settings, environment: undefined, vars: unlessNone(compilation.settings.vars) },
    graphErrors: { compilationErrors: unlessEmpty(compilation.diagnostics.filter(isError).map(errorJson)) },
    dataformCoreVersion: CORE_VERSION,
    targets: unlessEmpty(actions.map((action) => targetJson(action.plainTarget ?? action.target))),
    jitData: structJson(compilation.jitData),
  };
}

const unlessEmpty = <T>(items: readonly T[] | undefined): readonly T[] | undefined =>
  items?.length ? items : undefined;

function unlessNone<T extends object>(fields: T | undefined): T | undefined {
  for (const key in fields) if (fields[key] !== undefined) return fields;
  return undefined;
}

const textsOf = (statements: readonly Sql[]): readonly string[] | undefined =>
  unlessEmpty(statements)?.map(({ text }) => text);

const targetJson = ({ project, dataset, name }: TableName): Json => ({
  schema: dataset || undefined,
  name,
  database: project,
});

/** Free-form data, as protobuf's Struct spells it. */
function structJson(data: object): Json {
  return {
    fields: unlessNone(Object.fromEntries(Object.entries(data).map(([key, value]) => [key, valueJson(value)]))),
  };
}

function valueJson(value: unknown): Json {
  if (value === null) return { nullValue: "NULL_VALUE" };
  if (Array.isArray(value)) return { listValue: { values: value.map(valueJson) } };
  if (typeof value === "object") return { structValue: structJson(value) };
  return { [typeof value === "boolean" ? "boolValue" : `${typeof value}Value`]: value };
}

function errorJson({ code, message, hint, place }: Diagnostic): Json {
  const stack = place ? `Error: ${message}\n    at ${formatPlace(place)}` : undefined;
  return { fileName: place?.file, message, stack, code, hint, line: place?.line, column: place?.column };
}

function actionJson(action: Action): Json {
  const json: Json = {
    target: targetJson(action.target),
    canonicalTarget: targetJson(action.canonicalTarget),
    fileName: action.fileName,
    tags: unlessEmpty(action.tags),
    dependencyTargets: unlessEmpty(action.dependencies)?.map(targetJson),
    disabled: action.disabled || undefined,
    actionDescriptor: descriptorJson(action),
    jitCode: action.jitCode,
    renamedFrom: unlessEmpty(action.renamedFrom),
  };
  return Object.assign(json, kindJson(action));
}

function descriptorJson(action: Action): Json | undefined {
  return unlessNone({
    description: action.description,
    columns: unlessEmpty(action.columns)?.map(({ description, path, tags, policyTags }) => ({
      description,
      path,
      tags: unlessEmpty(tags),
      bigqueryPolicyTags: unlessEmpty(policyTags),
    })),
    bigqueryLabels: "storage" in action ? unlessNone(action.storage.labels) : undefined,
    metadata: action.metadata,
    reservation: action.reservation,
    compilationMode: action.jitCode && "ACTION_COMPILATION_MODE_JIT",
  });
}

const hermeticityOf = ({ hermetic }: Action): string => (hermetic ? "HERMETIC" : "NON_HERMETIC");

function kindJson(action: Action): Json {
  switch (action.kind) {
    case "table":
      return tableJson(action);
    case "view":
      return Object.assign(tableJson(action), { materialized: action.materialized || undefined });
    case "incremental":
      return Object.assign(tableJson(action), incrementalJson(action));
    case "snapshot": {
      const { uniqueKey, updatedAt, checkColumns, deletes, onSchemaChange } = action;
      return { ...tableJson(action), uniqueKey, updatedAt, checkColumns, deletes, onSchemaChange };
    }
    case "load":
      return { ...action.source, bigquery: unlessNone(storageJson(action.storage)) };
    case "source":
      return { fields: action.fields, location: action.location, bigquery: unlessNone(storageJson(action.storage)) };
    case "operations":
      return {
        queries: textsOf(action.queries),
        hasOutput: action.hasOutput || undefined,
        hermeticity: hermeticityOf(action),
      };
    case "assertion":
      return {
        query: action.query.text || undefined,
        parentAction: action.parent && targetJson(action.parent),
        hermeticity: action.hermetic ? hermeticityOf(action) : undefined,
        severity: action.severity === "warn" ? action.severity : undefined,
        tolerance: action.tolerance,
      };
    case "declaration":
      return {};
    case "test":
      return {
        name: action.canonicalTarget.name,
        testQuery: action.query.text,
        expectedOutputQuery: action.expected.text,
      };
    case "notebook":
      return { notebookContents: action.contents };
    case "dataPreparation":
      return dataPreparationJson(action);
  }
}

function dataPreparationJson(action: HostedAction): Json {
  const { contents, fileName, rejects } = action;
  const tables = rejects ? [action, rejects] : [action];
  return {
    targets: tables.map(({ target }) => targetJson(target)),
    canonicalTargets: tables.map(({ canonicalTarget }) => targetJson(canonicalTarget)),
    errorTable: rejects && targetJson(rejects.target),
    errorTableRetentionDays: rejects?.retentionDays,
    ...(fileName?.endsWith(".sqlx")
      ? { query: contents.trim(), load: loadJson(action) }
      : { dataPreparationYaml: contents }),
  };
}

function loadJson({ loadMode: { mode = "REPLACE_TABLE", incrementalColumn, uniqueKey } = {} }: HostedAction): Json {
  if (mode === "REPLACE_TABLE") return { replace: {} };
  return { [mode.toLowerCase()]: mode === "MERGE" ? { uniqueKey } : { columnName: incrementalColumn } };
}

function tableJson(action: Extract<Action, { readonly body: Body }>): Json {
  return {
    type: action.kind,
    enumType: action.kind.toUpperCase(),
    fields: unlessEmpty(action.fields),
    disabled: action.disabled,
    query: action.body.query.text || undefined,
    where: action.where?.text,
    preOps: textsOf(action.body.preOperations),
    postOps: textsOf(action.body.postOperations),
    bigquery: unlessNone(storageJson(action.storage)),
    hermeticity: hermeticityOf(action),
  };
}

function incrementalJson(action: IncrementalAction): Json {
  const { incrementalBody, updatePartitionFilter, incrementalPredicates } = action;
  const merging = { updatePartitionFilter, incrementalPredicates: unlessEmpty(incrementalPredicates) };
  return {
    incrementalQuery: incrementalBody.query.text || undefined,
    incrementalPreOps: textsOf(incrementalBody.preOperations),
    incrementalPostOps: textsOf(incrementalBody.postOperations),

    uniqueKey: unlessEmpty(action.uniqueKey),
    deleteMissingWhere: action.deleteMissingWhere,
    protected: action.protected,
    onSchemaChange: action.onSchemaChange,
    incrementalStrategy: action.strategy ?? "INCREMENTAL_STRATEGY_UNSPECIFIED",
    bigquery: unlessNone(Object.assign(storageJson(action.storage), merging)),
  };
}

function storageJson(storage: Storage): Json {
  const json = {
    partitionBy: storage.partitionBy,
    clusterBy: storage.clusterBy,
    partitionExpirationDays: storage.partitionExpirationDays,
    requirePartitionFilter: storage.requirePartitionFilter,
    labels: unlessNone(storage.labels),
    additionalOptions: unlessNone(storage.additionalOptions),
    preserveGovernanceControls: storage.preserveGovernanceControls,
  };
  return storage.iceberg ? { ...json, ...storage.iceberg, tableFormat: "ICEBERG", fileFormat: "PARQUET" } : json;
}
