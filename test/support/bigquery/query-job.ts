import { sqlFromText } from "../../../compiler/base/sql.js";
import { fullName } from "../../../compiler/base/table-name.js";
import { partsOf, tableNameOf } from "../../../compiler/googlesql/statements/names.js";
import { analyseScript } from "../../../compiler/googlesql/statements/script.js";
import { parseScript } from "../../../compiler/googlesql/syntax/index.js";
import { nodesIn, tableMentions } from "../../../compiler/googlesql/syntax/table-mentions.js";
import { execute } from "../../../compiler/warehouse/local/script/index.js";
import { LocalSession } from "../../../compiler/warehouse/local/session.js";
import { recordAccess } from "./access.js";
import { encryptionWith, layoutOf, layoutText, settingsFrom, unpatchable } from "./ddl.js";
import { withPartitionsView } from "./partitions.js";
import { checkStatements } from "./restrictions.js";
import { demand, Refusal, wireSchema } from "./wire.js";

const BYTES_A_CELL = 8;
const LEAST_BILLED = 10 * 2 ** 20;
const LONGEST_QUERY = 2 ** 20;
const DML = ["insert", "update", "delete", "merge"];

function dmlJob({ project, dataset, name }, changes) {
  if (!changes) return [];
  const [insertedRowCount, updatedRowCount, deletedRowCount] = [changes.added, changes.changed, changes.removed].map(
    String,
  );
  return {
    configuration: { query: { destinationTable: { projectId: project, datasetId: dataset, tableId: name } } },
    statistics: { query: { dmlStats: { insertedRowCount, updatedRowCount, deletedRowCount } } },
  };
}

/** One query job: BigQuery's own objections first, then the local engine, then the effects on the catalog. */
export class QueryJob {
  catalog;
  config;
  location;
  project;
  statements;
  /** The details of each table that is read in the past, by its node. */
  detailsOf;

  constructor(catalog, { jobReference, configuration }) {
    this.catalog = catalog;
    this.config = configuration.query;
    this.location = jobReference.location;
    const property = this.config.connectionProperties?.find(({ key }) => key === "dataset_project_id");
    this.project = property?.value ?? jobReference.projectId;
    this.statements = parseScript(sqlFromText(this.config.query)).tree;
    // This is how the local engine reads a name without a project. Jobs run one at a time.
    catalog.engine.store.options.defaultProject = this.project;
  }

  /** As BigQuery does, this checks nothing after the first DDL. */
  async dryRun() {
    const { store } = this.catalog.engine;
    const firstDdl = this.statements.find(({ kind, temporary }) => /^(create|alter|drop)/.test(kind) && !temporary);
    const sql = sqlFromText(this.config.query.slice(0, firstDdl?.range.end));
    const { diagnostics, steps } = await store.engine.using((connection) =>
      new LocalSession(store, connection).analyse((catalog) => analyseScript(sql, catalog)),
    );
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw this.refusalFor({ diagnostics: errors });
    this.checkPartitionFilters();
    checkStatements(this);
    const effect = this.statements.length === 1 && steps[0]?.effect;
    const schema =
      effect?.kind === "query" ? { fields: wireSchema(effect.columns ?? effect.query.columns) } : undefined;
    // Google does not say that a dry run tells of row access policies, so this one does not.
    const totalBytesProcessed = this.readsFilteredRows() ? undefined : String(this.bytesRead());
    return { totalBytesProcessed, query: { schema, totalBytesProcessed, statementType: this.statementType } };
  }

  async run() {
    const { catalog, config } = this;
    demand(Buffer.byteLength(config.query) <= LONGEST_QUERY, "The query is too large.");
    const bytes = this.bytesRead();
    const billed = bytes > 0 ? Math.max(bytes, LEAST_BILLED) : 0;
    const limit = Number(config.maximumBytesBilled ?? Infinity);
    demand(
      billed <= limit,
      `Query exceeded limit for bytes billed: ${limit}. ${billed} or higher required.`,
      "bytesBilledLimitExceeded",
    );
    this.checkDatasets();
    this.checkLayouts();
    checkStatements(this);
    this.checkPartitionFilters();
    const stamps = new Map(catalog.entries().map(({ table, stamp }) => [fullName(table), stamp]));
    const past = await catalog.past.redirect(config.query, this.statements, (path) => this.nameOf(path));
    this.detailsOf = past.detailsOf;
    const written = tableMentions(this.statements).filter(({ use }) => use !== "read");
    const tables = new Map(written.map(({ path }) => [fullName(this.nameOf(path)), this.nameOf(path)]));
    for (const table of tables.values()) await catalog.past.keep(table);
    const statements = past.detailsOf.size > 0 ? parseScript(sqlFromText(past.text)).tree : this.statements;
    const script = sqlFromText(await withPartitionsView(past.text, statements, this));
    const { store } = catalog.engine;
    let session;
    const [outcome] = await Promise.allSettled([
      store.engine.using((connection) => execute((session = new LocalSession(store, connection)), script)),
    ]);
    for (const node of nodesIn(this.statements)) await this.record(node, stamps, outcome.status === "fulfilled");
    this.registerUnseen(stamps);
    if (outcome.status === "rejected") throw this.refusalFor(outcome.reason);
    const { statementType } = this;
    const totalBytesProcessed = String(bytes);
    const statistics = this.readsFilteredRows()
      ? { query: { statementType }, rowLevelSecurityStatistics: { rowLevelSecurityApplied: true } }
      : { totalBytesProcessed, query: { statementType, totalBytesProcessed, totalBytesBilled: String(billed) } };
    // One child stands for all of a script's DML on a table.
    const children = [...tables].flatMap(([name, table]) => dmlJob(table, session.rowChanges.get(name)));
    if (statementType === "SCRIPT") statistics.numChildJobs = String(this.statements.length);
    return { statistics, result: outcome.value, children };
  }

  /** BigQuery then hides the query's size. */
  readsFilteredRows() {
    const isFiltered = ({ path, use }) =>
      use === "read" && this.catalog.find(this.nameOf(path))?.rowPolicies.length > 0;
    return tableMentions(this.statements).some(isFiltered);
  }

  get statementType() {
    const [{ kind = "" } = {}, second] = this.statements;
    if (second) return "SCRIPT";
    return kind === "query" ? "SELECT" : kind.replace(/[A-Z]/g, "_$&").toUpperCase();
  }

  nameOf(path) {
    return { project: this.project, ...tableNameOf(partsOf(path)) };
  }

  bytesRead() {
    const read = this.statements.filter(
      ({ kind, model, materialized }) => (kind !== "createView" || materialized) && !model,
    );
    const entries = tableMentions(read).flatMap(
      ({ path, use }) => (use === "read" && this.catalog.entry(this.nameOf(path))) || [],
    );
    return entries.reduce(
      (sum, { rowCount, columns }) => sum + Math.max(rowCount, 1) * columns.length * BYTES_A_CELL,
      0,
    );
  }

  checkDatasets() {
    const created = nodesIn(this.statements).filter(({ kind }) => kind === "createSchema");
    for (const { path, use } of tableMentions(this.statements)) {
      const table = this.nameOf(path);
      const isNew = created.some(({ name }) => partsOf(name).at(-1) === table.dataset);
      const isLasting = table.dataset !== "_SESSION" && (use === "define" || this.catalog.find(table));
      if (isLasting && !isNew) this.catalog.dataset(table, this.location);
    }
  }

  checkLayouts() {
    const dropped = new Set();
    for (const node of this.statements) {
      if (node.kind === "drop") dropped.add(fullName(this.nameOf(node.name)));
      if (node.kind !== "createTable" || node.ifExists !== "replace" || node.model) continue;
      const table = this.nameOf(node.name);
      if (this.catalog.entry(table)?.kind !== "table" || dropped.has(fullName(table))) continue;
      const isSame = layoutText(layoutOf(node)) === layoutText(this.catalog.get(table).settings);
      demand(
        isSame,
        "Cannot replace a table with a different partitioning spec. Instead, DROP the table, and then recreate it.",
      );
    }
  }

  /** More lenient than BigQuery: any condition of the statement that names the column counts as a filter. */
  checkPartitionFilters() {
    const columns = new Map();
    for (const statement of this.statements.filter(({ kind }) => kind !== "createView")) {
      const conditions = nodesIn(statement).flatMap(({ where, on, steps, clauses }) => [
        where,
        on,
        ...(steps ?? clauses ?? []).map((part) => part.on ?? part.condition),
      ]);
      const names = nodesIn(conditions.filter(Boolean)).flatMap(({ kind, parts }) =>
        kind === "name" ? parts.at(-1).name : [],
      );
      const changes = nodesIn(statement).filter(({ kind }) => DML.includes(kind) || kind === "truncate");
      const onlyInserts = changes.length > 0 && changes.every(({ kind }) => kind === "insert");
      for (const { path, use } of tableMentions(statement)) {
        const table = this.nameOf(path);
        const settings = columns.get(fullName(table)) ?? this.catalog.find(table)?.settings;
        const scans = (use === "read" && !statement.model) || (use === "change" && !onlyInserts);
        if (!scans || !settings?.requirePartitionFilter) continue;
        const { field } = settings.timePartitioning ?? settings.rangePartitioning;
        demand(
          names.includes(field),
          `Cannot query over table '${fullName(table)}' without a filter over column(s) '${field}' that can be used for partition elimination`,
          "invalidQuery",
        );
      }
      if (statement.kind !== "createTable") continue;
      const requirePartitionFilter = statement.options.some(
        ({ name, value }) => name.name === "require_partition_filter" && value.value,
      );
      columns.set(fullName(this.nameOf(statement.name)), { ...layoutOf(statement), requirePartitionFilter });
    }
  }

  async record(node, stamps, succeeded) {
    const { catalog } = this;
    const path = node.target ?? (node.name?.parts && node.name);
    if (!path?.parts) return;
    if (node.kind === "createSchema" || node.object === "SCHEMA")
      return succeeded ? this.recordDataset(node) : undefined;
    const table = this.nameOf(path);
    if (node.kind === "alter" && succeeded) this.recordRenames(node, table);
    const entry = catalog.entry(table);
    if (!entry) return;
    const hasChanged = entry.stamp !== stamps.get(fullName(table));
    if (node.kind === "createTable" || node.kind === "createView") {
      if (!hasChanged || (node.ifExists === "keep" && stamps.has(fullName(table)))) return;
      const {
        settings,
        notes = [],
        rowPolicies = [],
      } = this.detailsOf.get(node.model) ?? (node.model && catalog.find(this.nameOf(node.model.path))) ?? {};
      const own = await settingsFrom(node.options, this.config.query, catalog);
      const { kms_key_name: key, ...hiddenOptions } = unpatchable(node.options);
      const encryption = key && { encryptionConfiguration: encryptionWith(key) };
      const inherited = { ...settings, futureSetting: undefined, futureReport: undefined };
      catalog.register(
        table,
        { ...inherited, ...layoutOf(node), ...encryption, ...(node.collation && { defaultCollation: node.collation }) },
        { notes, rowPolicies, hiddenOptions },
      );
      catalog.get(table).updates--;
      catalog.patch(table, own);
    } else if (node.kind === "alter" && succeeded && catalog.find(table)) {
      const options = node.actions.flatMap((action) => (action.kind === "setOptions" ? action.options : []));
      catalog.patch(table, await settingsFrom(options, this.config.query, catalog));
      catalog.get(table).hasDroppedColumn ||= node.actions.some(({ change }) => change?.kind === "drop");
      catalog.get(table).hiddenOptions = { ...catalog.get(table).hiddenOptions, ...unpatchable(options) };
    } else if (node.kind === "service" && succeeded) {
      recordAccess(node.construct, this.config.query.slice(node.range.start, node.range.end), catalog.get(table));
    } else if (
      (DML.includes(node.kind) || node.kind === "truncate") &&
      // A statement within another may not have run.
      ((succeeded && this.statements.includes(node)) || hasChanged) &&
      catalog.find(table)
    ) {
      catalog.touch(table, { isDml: true });
      const details = catalog.get(table);
      details.hasFineGrainedChanges ||= node.kind !== "insert" && details.hiddenOptions?.enable_fine_grained_mutations;
    }
  }

  /** A renamed table keeps its settings, grants and policies, and a renamed column its description and tags. */
  recordRenames({ actions }, table) {
    const { details } = this.catalog;
    const old = details.get(fullName(table));
    for (const action of old ? actions : []) {
      if (action.kind === "rename") {
        const renamed = { ...table, name: action.to.parts.at(-1).name };
        if (!this.catalog.entry(renamed)) continue;
        details.delete(fullName(table));
        // The dataset's default expiry counts from the old table's creation.
        const { defaultTableExpirationMs: lifetime } = this.catalog.dataset(table);
        const expirationTime = lifetime && String(Number(old.settings.creationTime) + Number(lifetime));
        const settings = { ...old.settings, ...(expirationTime && { expirationTime }) };
        details.set(fullName(renamed), { ...old, settings, table: renamed });
      } else if (action.change?.kind === "rename") {
        old.notes = old.notes.map((note) =>
          note.name === action.name.name ? { ...note, name: action.change.to.name } : note,
        );
      }
    }
  }

  /** What EXECUTE IMMEDIATE, a procedure or a renaming did. */
  registerUnseen(stamps) {
    for (const { table, stamp } of this.catalog.entries()) {
      if (stamp === stamps.get(fullName(table))) continue;
      if (this.catalog.find(table)) this.catalog.touch(table, { isDml: true });
      else this.catalog.register(table, {});
    }
  }

  async recordDataset(node) {
    const [dataset, project = this.project] = partsOf(node.name).toReversed();
    if (node.kind === "drop") this.catalog.datasets.delete(`${project}.${dataset}`);
    if (node.kind !== "createSchema" || this.catalog.findDataset({ project, dataset })) return;
    const location = node.options.find(({ name }) => name.name.toLowerCase() === "location")?.value.value;
    this.catalog.createDataset({ project, dataset }, { location: location ?? this.location });
  }

  refusalFor(error) {
    if (!error.diagnostics) return error;
    const [{ code, message, place }] = error.diagnostics;
    if (code === "unknown-table") return new Refusal("notFound", `Not found: ${message}`);
    const position = place?.line ? ` at [${place.line}:${place.column}]` : "";
    return new Refusal(
      "invalidQuery",
      `${this.statements.length > 1 ? "Query error: " : ""}${message.replace(/\.$/, "")}${position}`,
    );
  }
}
