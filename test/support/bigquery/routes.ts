import { quoteTable } from "../../../compiler/base/table-name.js";
import { merged, shown } from "./catalog.js";
import { defineTable, nameIn } from "./table-jobs.js";
import { demand, wirePage, wireRoutine } from "./wire.js";

const PROJECT = "/projects/(?<project>[^/]+)";
const DATASET = `${PROJECT}/datasets/(?<dataset>[^/]+)`;
const TABLE = `${DATASET}/tables/(?<name>[^/:]+)`;

/** These are answered while jobs run. */
const JOB_ROUTES = {
  [`POST ${PROJECT}/jobs`]: ({ jobs }, { project }, request) => jobs.insert(project, request),
  [`GET ${PROJECT}/jobs`]: ({ jobs }, _, { query }) => jobs.list(query),
  [`GET ${PROJECT}/jobs/(?<id>[^/]+)`]: ({ jobs }, { id }, { query }) => jobs.find({ id, query }).resource,
  [`POST ${PROJECT}/jobs/(?<id>[^/]+)/cancel`]: ({ jobs }, { id }, { query }) => jobs.cancel(jobs.find({ id, query })),
  [`GET ${PROJECT}/queries/(?<id>[^/]+)`]: ({ jobs }, { id }, { query }) =>
    jobs.results(jobs.find({ id, query }), query),
};

const CATALOG_ROUTES = {
  [`POST ${PROJECT}/datasets`]: ({ catalog }, { project }, { body }) =>
    catalog.createDataset({ project, dataset: body.datasetReference.datasetId }, body),
  [`GET ${PROJECT}/datasets`]: ({ catalog }, { project }) => ({
    kind: "bigquery#datasetList",
    datasets: [...catalog.datasets.values()].filter(({ datasetReference }) => datasetReference.projectId === project),
  }),
  async [`DELETE ${DATASET}`]({ catalog }, { project, dataset }, { query }) {
    catalog.dataset({ project, dataset });
    const tables = catalog.entries().filter(({ table }) => table.project === project && table.dataset === dataset);
    demand(tables.length === 0 || query.deleteContents === "true", `Dataset ${project}:${dataset} is still in use`);
    for (const { table } of tables) await catalog.delete(table);
    catalog.datasets.delete(`${project}.${dataset}`);
  },
  [`GET ${DATASET}`]: ({ catalog }, name) => catalog.dataset(name),
  [`PATCH ${DATASET}`]: ({ catalog }, name, { body }) => {
    const patched = merged(catalog.dataset(name), body);
    catalog.datasets.set(`${name.project}.${name.dataset}`, patched);
    return patched;
  },

  [`GET ${DATASET}/tables`]({ catalog, pageSize }, { project, dataset }, { query }) {
    catalog.dataset({ project, dataset });
    const tables = catalog.entries().filter(({ table }) => table.project === project && table.dataset === dataset);
    const start = Number(query.pageToken ?? 0);
    const page = tables.slice(start, start + pageSize).map(({ table }) => {
      const { kind, creationTime, tableReference, type, timePartitioning } = catalog.resource(table);
      return { kind, creationTime, tableReference, type, timePartitioning };
    });
    const nextPageToken = start + pageSize < tables.length ? String(start + pageSize) : undefined;
    return {
      kind: "bigquery#tableList",
      tables: page.length > 0 ? page : undefined,
      nextPageToken,
      totalItems: tables.length,
    };
  },

  async [`POST ${DATASET}/tables`]({ catalog }, dataset, { body }) {
    const { tableReference, schema, view, ...settings } = body;
    const table = nameIn(tableReference);
    catalog.dataset(dataset);
    demand(!catalog.find(table), `Already Exists: Table ${shown(table)}`, "duplicate");
    await defineTable(catalog, table, { schema, view });
    catalog.register(table, settings, { notes: schema?.fields ?? [], hasNoSchema: !schema && !view });
    return catalog.resource(table);
  },

  async [`GET ${DATASET}/routines/(?<name>[^/]+)`]({ catalog }, name) {
    return routineResource(catalog, name);
  },

  /** It takes only a definition that the routine has been seen to have, with any description. */
  async [`PUT ${DATASET}/routines/(?<name>[^/]+)`]({ catalog }, name, { body }) {
    await routineResource(catalog, name);
    const version = catalog.routineVersions.get(versionKey(name, body));
    demand(version, "The routine is incomplete.");
    await version.restore();
    const kind = body.routineType === "PROCEDURE" ? "procedure" : "function";
    await catalog.engine.publishRoutine(name, kind, { provenance: {}, description: body.description });
    return routineResource(catalog, name);
  },

  [`GET ${TABLE}`]: ({ catalog }, table) => catalog.resource(table),
  [`DELETE ${TABLE}`]: ({ catalog }, table) => catalog.delete(table),

  async [`PATCH ${TABLE}`]({ catalog }, table, { body: { view, ...patch } }) {
    demand(!view || catalog.resource(table).type === "VIEW", `${shown(table)} is not a view.`);
    if (view) await defineTable(catalog, table, { view });
    catalog.patch(table, patch);
    return catalog.resource(table);
  },

  async [`GET ${TABLE}/data`]({ catalog, pageSize }, table, { query }) {
    demand(catalog.resource(table).type === "TABLE", "Cannot list a table of type VIEW.");
    demand(catalog.get(table).rowPolicies.length === 0, `Access Denied: Table ${shown(table)}`, "accessDenied");
    demand(
      !catalog.get(table).hiddenOptions?.enable_fine_grained_mutations,
      "Cannot list a table with fine-grained DML.",
    );
    const rows = await catalog.sql(`SELECT ${query.selectedFields ?? "*"} FROM ${quoteTable(table)}`);
    return { kind: "bigquery#tableDataList", ...wirePage(rows, query, pageSize) };
  },

  [`GET ${TABLE}/rowAccessPolicies`]({ catalog }, table) {
    const policies = catalog
      .get(table)
      .rowPolicies.map(({ name }) => ({ rowAccessPolicyReference: { policyId: name } }));
    return policies.length > 0 ? { rowAccessPolicies: policies } : {};
  },

  /** The rows stay in the buffer, where no query here sees them. */
  [`POST ${TABLE}/insertAll`]({ catalog }, table, { body }) {
    catalog.demandBilling("Streaming insert is not allowed in the free tier.");
    const integers = catalog.resource(table).schema.fields.filter(({ type }) => type === "INTEGER");
    const insertErrors = body.rows.flatMap(({ json }, index) => {
      const errors = integers
        .filter(({ name }) => !Number.isInteger(Number(json[name] ?? 0)))
        .map(({ name }) => ({
          reason: "invalid",
          location: name,
          debugInfo: "",
          message: `Cannot convert value to integer (bad value): ${json[name]}`,
        }));
      return errors.length > 0 ? { index, errors } : [];
    });
    catalog.get(table).settings.streamingBuffer = { estimatedRows: String(body.rows.length - insertErrors.length) };
    return { kind: "bigquery#tableDataInsertAllResponse", ...(insertErrors.length > 0 && { insertErrors }) };
  },

  [`POST ${TABLE}:testIamPermissions`]({ catalog }, table, { body: { permissions } }) {
    catalog.get(table);
    return { permissions };
  },

  [`POST ${TABLE}:getIamPolicy`]({ catalog }, table) {
    const { grants } = catalog.get(table);
    return { etag: "ACAB", bindings: grants.length > 0 ? grants : undefined };
  },

  [`POST ${TABLE}:setIamPolicy`]({ catalog }, table, { body: { policy } }) {
    catalog.get(table).grants = policy.bindings;
    return policy;
  },
};

const versionKey = (name, routine) => JSON.stringify([shown(name), { ...routine, description: undefined }]);

async function routineResource({ engine, routineVersions }, name) {
  const definition = await engine.describeFunction(name);
  const stored = await engine.describeRoutine(name, definition ? "function" : "procedure");
  demand(stored, `Not found: Routine ${shown(name)}`, "notFound");
  // A procedure's version stands for its body, which nothing reads.
  const resource = definition ? wireRoutine(definition) : { routineType: "PROCEDURE", definitionBody: stored.version };
  routineVersions.set(versionKey(name, resource), stored);
  return { ...resource, description: stored.description };
}

const compiled = (routes, wrap) =>
  Object.entries(routes).map(([pattern, handle]) => [new RegExp(`^${pattern}$`), wrap(handle)]);

const ROUTES = [
  ...compiled(JOB_ROUTES, (handle) => handle),
  ...compiled(
    CATALOG_ROUTES,
    (handle) => (standIn, names, request) => standIn.inTurn(() => handle(standIn, names, request)),
  ),
];

export const serves = ({ method, path }) => ROUTES.some(([pattern]) => pattern.test(`${method} ${path}`));

export function route(standIn, request) {
  for (const [pattern, handle] of ROUTES) {
    const groups = pattern.exec(`${request.method} ${request.path}`)?.groups;
    if (!groups) continue;
    const names = Object.entries(groups).map(([key, value]) => [key, decodeURIComponent(value)]);
    return handle(standIn, Object.fromEntries(names), request);
  }
  throw new Error(`The stand-in does not serve ${request.method} ${request.path}.`);
}
