import { placeInSql, type Sql } from "../../base/sql.js";
import type { TableKey } from "../../model/action.js";
import { VALID_FROM, VALID_TO, type Action, type Body, type Storage } from "../../model/action.js";
import { findColumn } from "../../model/schema.js";
import { loadSourceOf } from "../config/load-keys.js";
import { partitioningOf } from "../config/partitioning.js";
import { rulesOf } from "../config/rule-keys.js";
import type { Builder } from "./builder.js";
import type { AnyBuilder, HostedBuilder, TableBuilder } from "./builders.js";
import { contextFor } from "./context.js";
import { hasCode, statementFrom, statementsFrom, type Context, type Contextable } from "./contextable.js";
import { tableNameOf, type Names } from "./names.js";
import { routineKindOf } from "./routine-kind.js";
import { expressionTestQueries, findTested, testQueries } from "./unit-test.js";

type Shared = keyof Extract<Action, { kind: "declaration" }>;
type DetailsOf<A> = A extends Action ? Omit<A, Exclude<Shared, "kind" | "rules" | "keys">> : never;

/** What only one kind of action has. */
export type Details = DetailsOf<Action>;

const DEFAULT_ICEBERG_FOLDER = "_dataform";

/** Evaluates the action's SQL, which records its dependencies. A test of nothing has no details. */
export function detailsOf(builder: AnyBuilder, names: Names): Details | undefined {
  switch (builder.kind) {
    case "declaration":
      return { kind: builder.kind };
    case "operations": {
      const queries = statements(builder, [builder.contextableQueries], contextFor(builder, names));
      const hasOutput = builder.options.hasOutput ?? false;
      const routine = hasOutput ? routineKindOf(queries, names.targetOf(builder)) : undefined;
      return { kind: builder.kind, queries, hasOutput, routine };
    }
    case "assertion": {
      const query = queryOf(builder, builder.contextableQuery, contextFor(builder, names));
      const parent = builder.parent && names.targetOf(builder.parent);
      const { related: reference, tolerance } = builder.builtIn ?? {};
      const [other] = reference ? names.findAll(reference) : [];
      const related = other && names.targetOf(other);
      return { kind: builder.kind, query, severity: builder.options.severity ?? "error", parent, related, tolerance };
    }
    case "notebook":
    case "dataPreparation":
      return hostedDetails(builder, names);
    case "test": {
      if (builder.tried) {
        const queries = expressionTestQueries(builder, builder.tried);
        return queries && { kind: builder.kind, now: builder.fixedNow, ...queries };
      }
      const tested = findTested(builder, names);
      if (!tested) return undefined;
      if (builder.session.projectConfig.includeTestsInCompiledGraph)
        tested.proto.dependencyTargets.push(builder.proto.target);
      return {
        kind: builder.kind,
        now: builder.fixedNow,
        tested: names.targetOf(tested),
        ...testQueries(builder, tested, names),
      };
    }
    default: {
      const details = withKeys(withErrors(tableDetails(builder, names), builder, names), builder, names);
      if (!builder.options.rules) return details;
      return { ...details, rules: rulesOf(builder, contextFor(builder, names), names) };
    }
  }
}

function hostedDetails(builder: HostedBuilder, names: Names): Details {
  const { errorTable, loadMode } = builder.options;
  const contents = attempt(builder, builder.contents, contextFor(builder, names)).text;
  if (!errorTable?.name) return { kind: builder.kind, contents, loadMode };
  const { defaultDatabase, defaultSchema } = builder.session.settings;
  const { database = defaultDatabase, schema = defaultSchema, name, retentionDays = 0 } = errorTable;
  const table = { database, schema, name };
  const rejects = { target: names.renamed(table), canonicalTarget: tableNameOf(table), retentionDays };
  return { kind: builder.kind, contents, loadMode, rejects };
}

function withErrors(details: Details, { options: { errors }, errorsOf }: TableBuilder, names: Names): Details {
  if (errorsOf && details.kind === "table") return { ...details, errorsOf: names.targetOf(errorsOf) };
  if (!errors?.tolerance || !(details.kind === "table" || details.kind === "incremental" || details.kind === "load")) {
    return details;
  }
  return { ...details, errors: { tolerance: errors.tolerance, originals: errors.originals ?? [] } };
}

/** A view can have no keys in the warehouse, and a source's rows are there before any audit has seen them. */
function withKeys(details: Details, { kind, keyAssertions }: TableBuilder, names: Names): Details {
  if (keyAssertions.length === 0 || kind === "view" || kind === "source") return details;
  const keys = keyAssertions.flatMap((assertion): TableKey[] => {
    const { proves, related } = assertion.builtIn ?? {};
    const [other] = related ? names.findAll(related) : [];
    const references = other && { table: names.targetOf(other), columns: proves?.toColumns?.() ?? [] };
    return proves ? [{ columns: proves.columns, references, audit: names.targetOf(assertion) }] : [];
  });
  return { ...details, keys };
}

function tableDetails(table: TableBuilder, names: Names): Details {
  const context = contextFor(table, names);
  const query = queryOf(table, table.contextableQuery, context);
  if (table.kind === "incremental") return incrementalDetails(table, query, context, contextFor(table, names, true));
  const where = whereOf(table, context);
  const body = bodyAround(query, table, context);
  const { options } = table;
  const { fields } = options;
  const storage = storageOf(table);
  if (table.kind === "table")
    return { kind: table.kind, fields, body, where, storage, partitioning: partitioningOf(table, names) };
  if (table.kind === "snapshot") return snapshotDetails(table, body, storage);
  if (table.kind === "view")
    return { kind: table.kind, fields, body, where, storage, materialized: options.materialized ?? false };
  if ([query, ...body.preOperations, ...body.postOperations].some(({ text }) => hasCode(text))) {
    const hint = "Put the SQL in another action that refs this one.";
    const origin = table.kind === "load" ? "takes its rows from files" : "is filled by others";
    table.report({ code: `sql-in-${table.kind}`, message: `A ${table.kind} ${origin}, so it has no SQL.`, hint });
  }
  if (table.kind === "source") return { kind: table.kind, fields: fields ?? [], storage, location: locationOf(table) };
  return { kind: "load", source: loadSourceOf(options, fields ?? []), storage, protected: options.protected };
}

function locationOf(source: TableBuilder): string | undefined {
  const { location } = source.options;
  const { defaultLocation } = source.session.projectConfig;
  if (location && defaultLocation && location.toLowerCase() !== defaultLocation.toLowerCase()) {
    const message = `The source lies in ${location}, out of reach of BigQuery jobs that run in ${defaultLocation}.`;
    const hint = `Set defaultLocation to ${location}, or pass --default-location ${location}.`;
    source.report({ code: "wrong-location", severity: "warning", message, hint }, ["location"]);
  }
  return location || defaultLocation || undefined;
}

function incrementalDetails(table: TableBuilder, query: Sql, context: Context, incrementalContext: Context): Details {
  const incrementalBody = bodyAround(
    queryOf(table, table.contextableQuery, incrementalContext),
    table,
    incrementalContext,
  );
  const where = whereOf(table, context);
  const body = bodyAround(query, table, context);
  const { options } = table;
  return {
    kind: "incremental",
    fields: options.fields,
    body,
    incrementalBody,
    storage: storageOf(table),
    where,
    uniqueKey: options.uniqueKey ?? [],
    protected: options.protected ?? false,
    strategy: options.incrementalStrategy,
    onSchemaChange: options.onSchemaChange ?? "IGNORE",
    addsNamedColumns: options.onSchemaChange === undefined,
    updatePartitionFilter: options.updatePartitionFilter || undefined,
    incrementalPredicates: options.incrementalPredicates ?? [],
    deleteMissingWhere: options.deleteMissingWhere || undefined,
  };
}

function snapshotDetails({ options }: TableBuilder, body: Body, storage: Storage): Details {
  const { fields, uniqueKey = [], updatedAt, checkColumns, deletes = "close", onSchemaChange } = options;
  const validity = [VALID_FROM, VALID_TO].filter((name) => !findColumn(fields ?? [], name));
  return {
    kind: "snapshot",
    fields: fields?.length ? [...fields, ...validity.map((name) => ({ name, type: "TIMESTAMP" }))] : undefined,
    body,
    storage,
    uniqueKey,
    updatedAt: updatedAt || undefined,
    checkColumns: checkColumns?.join() === "all" ? "all" : checkColumns,
    deletes,
    onSchemaChange: onSchemaChange === "SYNCHRONIZE" ? undefined : onSchemaChange,
    clock: { text: "CURRENT_TIMESTAMP()", origins: body.query.origins.slice(0, 1) },
  };
}

function whereOf(table: TableBuilder, context: Context): Sql | undefined {
  const where = table.contextableWhere ? attempt(table, table.contextableWhere, context) : undefined;
  return where && hasCode(where.text) ? where : undefined;
}

function bodyAround(query: Sql, table: TableBuilder, context: Context): Body {
  const preOperations = statements(table, table.contextablePreOps, context);
  return { preOperations, query, postOperations: statements(table, table.contextablePostOps, context) };
}

/** What the code throws is reported, and leaves the SQL empty, so that the action's other parts are still checked. */
function attempt(builder: Builder, contextable: Contextable, context: Context): Sql {
  try {
    return statementFrom(contextable, context, builder.site);
  } catch (thrown) {
    builder.session.problems.reportThrown(thrown, builder.site);
    return { text: "", origins: [] };
  }
}

function statements(builder: Builder, contextables: readonly Contextable[], context: Context): Sql[] {
  try {
    const all = contextables.flatMap((contextable) => statementsFrom(contextable, context, builder.site));
    return all.filter(({ text }) => /\S/.test(text));
  } catch (thrown) {
    builder.session.problems.reportThrown(thrown, builder.site);
    return [];
  }
}

function queryOf(builder: Builder, contextable: Contextable, context: Context): Sql {
  const query = attempt(builder, contextable, context);
  const trimmed = query.text.trimEnd();
  if (trimmed.endsWith(";") && !/^\s*(--|#)/.test(trimmed.slice(trimmed.lastIndexOf("\n") + 1))) {
    builder.session.problems.add({
      code: "trailing-semicolon",
      severity: "error",
      message: "A query cannot end in a semicolon.",
      hint: "Remove it: the query becomes part of a longer statement.",
      place: placeInSql(query, { start: trimmed.length - 1, end: trimmed.length }),
    });
  }
  return query;
}

function storageOf(table: TableBuilder): Storage {
  const { options, session } = table;
  const preserves =
    options.preserveGovernanceControls ?? (table.kind === "table" && session.projectConfig.preserveGovernanceControls);
  return {
    partitionBy: options.partitionBy || undefined,
    clusterBy: options.clusterBy?.length ? options.clusterBy : undefined,
    partitionExpirationDays: options.partitionExpirationDays || undefined,
    requirePartitionFilter: options.requirePartitionFilter || undefined,
    labels: options.labels,
    additionalOptions: options.additionalOptions,
    iceberg: options.iceberg && icebergOf(table),
    preserveGovernanceControls: preserves || undefined,
  };
}

function icebergOf(table: TableBuilder): Storage["iceberg"] {
  const { schema, name } = table.proto.target;
  const given = { ...table.session.projectConfig.defaultIcebergConfig, ...table.options.iceberg };
  if (!given.bucketName) {
    const hint = "Set it here, or in the settings' defaultIcebergConfig.";
    table.report({ code: "missing-key", message: "An Iceberg table needs a bucketName.", hint }, ["iceberg"]);
  }
  const folder = `${given.tableFolderRoot || DEFAULT_ICEBERG_FOLDER}/${given.tableFolderSubpath || `${schema}/${name}`}`;
  return { connection: given.connection || "DEFAULT", storageUri: `gs://${given.bucketName}/${folder}` };
}
