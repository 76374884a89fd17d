import { sqlFromText } from "../../../compiler/base/sql.js";
import { fullName, quoteTable } from "../../../compiler/base/table-name.js";
import { Past, PAST_PROJECT } from "./past.js";
import { demand, wireSchema } from "./wire.js";

const DEFAULT_ACCESS = [
  { role: "WRITER", specialGroup: "projectWriters" },
  { role: "OWNER", specialGroup: "projectOwners" },
  { role: "OWNER", userByEmail: "runner@example.com" },
  { role: "READER", specialGroup: "projectReaders" },
];
const PATCHABLE = [
  "description",
  "friendlyName",
  "labels",
  "expirationTime",
  "clustering",
  "tableConstraints",
  "requirePartitionFilter",
  "timePartitioning",
  "defaultCollation",
  "defaultRoundingMode",
  "maxStaleness",
  "resourceTags",
  // No BigQuery has this, nor a column's `futureGuard`. They stand for properties that are newer than the engine.
  "futureSetting",
];
/** Nor this, which only BigQuery sets. */
const IGNORED = ["futureReport"];
const COLUMN_NOTES = [
  "description",
  "policyTags",
  "dataPolicies",
  "dataPolicyList",
  "dataGovernanceTagsInfo",
  "futureGuard",
];
const SANDBOX_LIFETIME_MS = 60 * 86_400_000;
const BILLING = "Billing has not been enabled for this project.";
const LONGEST_COLUMN_DESCRIPTION = 1024;

export const shown = ({ project, dataset, name }) => `${project}:${dataset}${name ? `.${name}` : ""}`;

/**
 * The local engine holds the rows and columns. This holds what BigQuery knows besides: for each table its `settings`
 * as the API gives them, `notes` on its columns, `grants` and `rowPolicies`.
 */
export class Catalog {
  engine;
  datasets = new Map();
  details = new Map();
  routineVersions = new Map();
  past = new Past(this);
  clock = 0;
  /** The project has no billing: no DML, and nothing lasts over 60 days. */
  isSandbox = false;

  constructor(engine) {
    this.engine = engine;
  }

  now() {
    return String((this.clock = Math.max(this.clock + 1, Date.now())));
  }

  sql(text) {
    return this.engine.execute(sqlFromText(text));
  }

  entry(table) {
    return this.engine.store.catalog.table(table);
  }

  entries() {
    return this.engine.store.catalog.tables().filter(({ table }) => table.project !== PAST_PROJECT);
  }

  demandBilling(what) {
    demand(!this.isSandbox, `${BILLING} ${what}`, "billingNotEnabled");
  }

  findDataset({ project, dataset }) {
    return this.datasets.get(`${project}.${dataset}`);
  }

  dataset(name, location?) {
    const found = this.findDataset(name);
    const missing = `Not found: Dataset ${shown({ ...name, name: "" })}`;
    demand(found, missing, "notFound");
    demand(!location || found.location === location, `${missing} was not found in location ${location}`, "notFound");
    return found;
  }

  createDataset({ project, dataset }, settings) {
    demand(/^\w+$/.test(dataset), `Invalid dataset ID "${dataset}".`);
    demand(!this.findDataset({ project, dataset }), `Already Exists: Dataset ${project}:${dataset}`, "duplicate");
    const datasetReference = { projectId: project, datasetId: dataset };
    const lifetime = String(SANDBOX_LIFETIME_MS);
    const imposed = this.isSandbox && { defaultTableExpirationMs: lifetime, defaultPartitionExpirationMs: lifetime };
    const reported = { kind: "bigquery#dataset", type: "DEFAULT", maxTimeTravelHours: "168" };
    const created = {
      ...reported,
      access: DEFAULT_ACCESS,
      ...imposed,
      ...settings,
      location: settings.location ?? "US",
      datasetReference,
    };
    this.datasets.set(`${project}.${dataset}`, created);
    return created;
  }

  find(table) {
    return this.entry(table) && this.details.get(fullName(table));
  }

  get(table) {
    const found = this.find(table);
    demand(found, `Not found: Table ${shown(table)}`, "notFound");
    return found;
  }

  /** Records a table that has just been made. Whatever had its name before loses its grants, policies and tags. */
  register(table, settings, inherited = {}) {
    const { defaultTableExpirationMs, defaultPartitionExpirationMs, defaultEncryptionConfiguration } =
      this.dataset(table);
    const creationTime = this.now();
    const expirationMs = settings.timePartitioning && defaultPartitionExpirationMs;
    const expirationTime = expirationMs
      ? undefined
      : defaultTableExpirationMs && String(Number(creationTime) + Number(defaultTableExpirationMs));
    const updates = this.details.get(fullName(table))?.updates ?? 0;
    const details = {
      table,
      notes: [],
      grants: [],
      rowPolicies: [],
      ...structuredClone(inherited),
      updates: updates + 1,
    };
    details.settings = { expirationTime, ...structuredClone(settings), creationTime, lastModifiedTime: creationTime };
    details.settings.encryptionConfiguration ??= defaultEncryptionConfiguration;
    if (expirationMs) details.settings.timePartitioning.expirationMs ??= expirationMs;
    this.details.set(fullName(table), { ...details, rewrittenAt: creationTime, rowsChangedAt: creationTime });
  }

  /** DML does not count towards a table's limit on updates. */
  touch(table, { isDml = false } = {}) {
    const details = this.get(table);
    details.settings.lastModifiedTime = this.now();
    if (isDml) details.rowsChangedAt = details.settings.lastModifiedTime;
    else details.updates++;
  }

  resource(table) {
    const { settings, notes, hasNoSchema } = this.get(table);
    const { kind, columns, query, rowCount, details } = this.entry(table);
    const type = details?.materialized ? "MATERIALIZED_VIEW" : kind.toUpperCase();
    return {
      kind: "bigquery#table",
      tableReference: { projectId: table.project, datasetId: table.dataset, tableId: table.name },
      location: this.dataset(table).location,
      type,
      ...(!hasNoSchema && { schema: { fields: withNotes(wireSchema(columns, details?.columns), notes) } }),
      numRows: String(rowCount),
      numBytes: String(rowCount * columns.length * 8),
      ...(type === "VIEW" && { view: { query, useLegacySql: false } }),
      ...(type === "MATERIALIZED_VIEW" && { materializedView: { query } }),
      ...settings,
    };
  }

  patch(table, body) {
    const details = this.get(table);
    const { schema, ...settings } = body;
    for (const key of IGNORED) Reflect.deleteProperty(settings, key);
    const longest = Number(details.settings.creationTime) + SANDBOX_LIFETIME_MS;
    if (settings.expirationTime === null || Number(settings.expirationTime) > longest)
      this.demandBilling("Table expiration time must be less than 60 days while in sandbox mode.");
    for (const key of Object.keys(settings)) demand(PATCHABLE.includes(key), `The stand-in cannot patch ${key}.`);
    const { timePartitioning: before } = details.settings;
    const after = settings.timePartitioning ? { ...before, ...settings.timePartitioning } : before;
    demand(
      after?.type === before?.type && after?.field === before?.field,
      "Cannot change the partitioning of a table.",
    );
    if (schema) {
      const { type, schema: current } = this.resource(table);
      demand(type !== "MATERIALIZED_VIEW", "Schema field shouldn't be used as input with a materialized view");
      demand(
        shapeOf(schema.fields) === shapeOf(current.fields),
        `Provided Schema does not match Table ${shown(table)}.`,
      );
      checkNotes(schema.fields, type);
      details.notes = schema.fields;
    }
    details.settings = merged(details.settings, settings);
    this.touch(table);
  }

  async delete(table) {
    const { type } = this.resource(table);
    await this.past.keep(table, { wasDeleted: true });
    await this.sql(`DROP ${type.replace("_", " ")} ${quoteTable(table)}`);
    this.details.delete(fullName(table));
  }
}

const shapeOf = (fields) =>
  JSON.stringify(fields, ["name", "type", "mode", "fields"]).replaceAll(',"mode":"NULLABLE"', "");

function checkNotes(fields, tableType) {
  for (const { name, description = "", policyTags, fields: nested = [] } of fields) {
    demand(description.length <= LONGEST_COLUMN_DESCRIPTION, `The description of ${name} is too long.`);
    demand(!policyTags || tableType === "TABLE", "Policy tags are only for the columns of tables.");
    checkNotes(nested, tableType);
  }
}

function withNotes(fields, notes) {
  return fields.map(({ mode, ...field }) => {
    const note = notes.find(({ name }) => name === field.name) ?? {};
    return {
      ...field,
      // BigQuery gives NULLABLE only where it was spelled out.
      mode: mode === "NULLABLE" ? note.mode : mode,
      ...Object.fromEntries(COLUMN_NOTES.map((key) => [key, note[key]])),
      ...(field.fields && { fields: withNotes(field.fields, note.fields ?? []) }),
    };
  });
}

/** As PATCH does it: objects are merged, and null takes a member away. */
export function merged(current, patch) {
  const entries = Object.entries({ ...current, ...patch }).filter(([, value]) => value !== null);
  const isObject = (value) => typeof value === "object" && !Array.isArray(value);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isObject(value) ? merged(current?.[key], value) : value]),
  );
}
