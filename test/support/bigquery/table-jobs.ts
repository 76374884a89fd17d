import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { quoteTable } from "../../../compiler/base/table-name.js";
import { structOf } from "../../../compiler/base/types.js";
import { parseValue } from "../../../compiler/base/value-text.js";
import { STORE_NAME } from "../../../compiler/warehouse/local/entries.js";
import { LocalSession } from "../../../compiler/warehouse/local/session.js";
import { shown } from "./catalog.js";
import { encryptionWith, layoutText } from "./ddl.js";
import { demand, Refusal, typeText } from "./wire.js";

export const nameIn = ({ projectId, datasetId, tableId }) => ({
  project: projectId,
  dataset: datasetId,
  name: tableId,
});

/**
 * Where BigQuery's behaviour is not documented, this takes the worse case: the source's expiry travels with a copy, its
 * other settings do not, the table keeps only those that Google says it does, and its layout must match in every way.
 */
export async function copyTable(catalog, job, location) {
  const { sourceTable, destinationTable, writeDisposition, destinationEncryptionConfiguration } = job;
  const [tableId, moment] = sourceTable.tableId.split("@");
  const [named, to] = [nameIn({ ...sourceTable, tableId }), nameIn(destinationTable)];
  for (const table of [named, to]) catalog.dataset(table, location);
  const past = moment && catalog.past.at(named, Number(moment), { isQuery: false });
  const from = past?.copy ?? named;
  const source = past ? { ...past.details, settings: {} } : catalog.get(from);
  const old = catalog.find(to);
  for (const table of old ? [from, to] : [from]) {
    demand(
      catalog.entry(table).kind === "table",
      `${shown(table)} is not allowed for this operation because it is currently a VIEW.`,
    );
  }
  demand(!old || writeDisposition === "WRITE_TRUNCATE", `Already Exists: Table ${shown(to)}`, "duplicate");
  demand(
    !old || specificationOf(old.settings) === specificationOf(source.settings),
    "Incompatible table partitioning specification.",
  );
  demand(!source.hasFineGrainedChanges, `${shown(from)} has fine-grained mutations, and cannot be copied.`);
  demand(!source.hasDroppedColumn, `${shown(from)} has a dropped column, and cannot be copied.`);
  const key = destinationEncryptionConfiguration?.kmsKeyName;
  demand(!key?.includes("/cryptoKeyVersions/"), "A key is named without its version.");
  await catalog.past.keep(to);
  await catalog.sql(`CREATE OR REPLACE TABLE ${quoteTable(to)} COPY ${quoteTable(from)}`);
  const { timePartitioning, rangePartitioning, clustering, expirationTime } = source.settings;
  const settings = {
    ...(old?.settings ?? { timePartitioning, rangePartitioning, clustering }),
    ...(expirationTime && { expirationTime }),
    encryptionConfiguration: encryptionWith(key),
    futureSetting: undefined,
    futureReport: undefined,
  };
  catalog.register(to, settings, {
    notes: source.notes,
    rowPolicies: source.rowPolicies,
    grants: old?.grants ?? [],
    indexes: old?.indexes,
  });
  if (!old) return;
  const { creationTime, timePartitioning: partitioning } = old.settings;
  Object.assign(catalog.get(to).settings, { creationTime, timePartitioning: partitioning });
}

const specificationOf = (settings) =>
  JSON.stringify([
    layoutText(settings),
    settings.timePartitioning?.expirationMs,
    Boolean(settings.requirePartitionFilter),
  ]);

/** Loads JSON Lines into a table that exists. */
export async function loadTable(catalog, job, bytes) {
  const { destinationTable, sourceFormat, writeDisposition, destinationEncryptionConfiguration } = job;
  const table = nameIn(destinationTable);
  const { schema, numRows, encryptionConfiguration } = catalog.resource(table);
  const needsKey = encryptionConfiguration && !catalog.dataset(table).defaultEncryptionConfiguration;
  demand(!needsKey || destinationEncryptionConfiguration, "A load into an encrypted table must name its key.");
  demand(sourceFormat === "NEWLINE_DELIMITED_JSON", "The stand-in loads only JSON Lines.");
  demand(writeDisposition === "WRITE_APPEND" || numRows === "0", `Already Exists: Table ${shown(table)}`, "duplicate");
  if (writeDisposition === "WRITE_APPEND" && /(^|_)sqlxc_(state|history)$/.test(table.name))
    return appendRecords(catalog, table, bytes);
  const isGzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  // Our reader wants to have seen each field once, so a row of NULLs comes first and is taken out again.
  const marker = JSON.stringify({
    ...Object.fromEntries(schema.fields.map(({ name }) => [name, null])),
    is_marker_: true,
  });
  const folder = mkdtempSync(join(tmpdir(), "sqlxc-stand-in-"));
  const path = join(folder, "upload.jsonl");
  const loaded = { ...table, name: "upload_" };
  const draft = await catalog.engine.draft(loaded);
  try {
    writeFileSync(path, `${marker}\n${isGzipped ? gunzipSync(bytes) : bytes}`);
    const fields = [
      ...schema.fields.map((field) => ({ name: field.name, type: typeText(field) })),
      { name: "is_marker_", type: "BOOL" },
    ];
    await draft.load([{ path, bytes: statSync(path).size, modifiedMs: 0 }], { from: path, fields, encoding: "utf-8" });
    await draft.publish({ provenance: {}, columns: [] });
    await catalog.sql(
      `INSERT ${quoteTable(table)} SELECT * EXCEPT (is_marker_) FROM ${quoteTable(loaded)} WHERE is_marker_ IS NULL; DROP TABLE ${quoteTable(loaded)}`,
    );
  } catch (error) {
    throw error.diagnostics ? new Refusal("invalid", `Error while reading data: ${error.message}`) : error;
  } finally {
    await draft.discard();
    rmSync(folder, { recursive: true });
  }
  catalog.touch(table, { isDml: true });
  catalog.get(table).updates++;
}

function valueOf(json, type) {
  if (type.kind === "ARRAY") return (json ?? []).map((element) => valueOf(element, type.element));
  if (json === undefined) return null;
  if (type.kind !== "STRUCT") return parseValue(String(json), type);
  for (const key of Object.keys(json))
    demand(
      type.fields.some(({ name }) => name === key),
      `No such field: ${key}.`,
    );
  return type.fields.map((field) => valueOf(json[field.name], field.type));
}

/** Nearly every run loads a record, of a few plain types. Reading it here is many times quicker. */
async function appendRecords(catalog, table, bytes) {
  const { columns, physical } = catalog.entry(table);
  const rows = String(bytes)
    .trim()
    .split("\n")
    .map((line) => valueOf(JSON.parse(line), structOf(columns)));
  const { store } = catalog.engine;
  await store.engine.using((connection) =>
    new LocalSession(store, connection).changeRows(table, async () => {
      await connection.appendRows(
        { ...physical, catalog: STORE_NAME },
        columns.map(({ type }) => type),
        rows,
      );
      return rows.length;
    }),
  );
  catalog.touch(table, { isDml: true });
  catalog.get(table).updates++;
}

/** tables.insert, and a patch that gives a view another query. */
export async function defineTable(catalog, table, { schema, view }) {
  demand(!view || view.useLegacySql === false, "The view's SQL would be read as legacy SQL.");
  // The local engine has no table without columns.
  const columns = schema?.fields.map((field) => `\`${field.name}\` ${typeText(field)}`).join(", ") ?? "none INT64";
  const definition = view ? `VIEW ${quoteTable(table)} AS ${view.query}` : `TABLE ${quoteTable(table)} (${columns})`;
  await catalog.sql(`CREATE OR REPLACE ${definition}`).catch((error) => {
    throw error.diagnostics ? new Refusal("invalid", error.message) : error;
  });
}
