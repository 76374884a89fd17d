import type { TableName } from "../../base/table-name.js";
import { narrow } from "../analysis/build.js";
import type { CatalogColumn } from "../analysis/catalog.js";
import type { Output, Undescribed } from "../analysis/names.js";
import type { Scope } from "../analysis/scope.js";
import { scanTable } from "../analysis/tables.js";
import { asTable } from "../analysis/views.js";
import { within } from "../analysis/with.js";
import type * as syntax from "../syntax/tree/index.js";
import { CASE_INSENSITIVE, collationsIn } from "../typed/collation.js";
import type { Relation } from "../typed/relation.js";
import { collatesByDefault, collationOption, ifCollated, storedCollation } from "./collation.js";
import { checkColumnNames, defineColumn, storedType } from "./columns.js";
import { newName, readOptions, stringOption, textOf, type Context } from "./context.js";
import type { Options, TableKey, TableShape } from "./definitions.js";
import { NO_EFFECT, type Effect } from "./effect.js";
import { ingestionUnit, partitionTimeColumn } from "./ingestion-time.js";
import { rowsFromQuery } from "./insert.js";
import { withKey } from "./keys.js";
import { checkUnordered, readLayout } from "./layout.js";
import { resolveTable, type TargetColumn } from "./target.js";

interface Contents {
  readonly columns: readonly TargetColumn[];
  readonly query?: Relation;
  readonly undescribed?: Undescribed;
  /** That of the table after LIKE, COPY or CLONE. */
  readonly model?: TableShape;
  /** The name of the table after CLONE. */
  readonly base?: TableName;
}

function columnsOf(
  output: Output,
  { kind, details }: Pick<TableShape, "kind" | "details">,
  node: syntax.Node,
  scope: Scope,
): CatalogColumn[] {
  const collations = collationsIn(within(scope.analysis.views, output.relation));
  const columns = output.relation.columns.map((column) => ({
    name: column.name,
    type: storedType(column.type),
    ...ifCollated(
      storedCollation(column.type, collations?.ofColumn(column) ?? false, collatesByDefault(details?.options)),
    ),
  }));
  checkColumnNames({ kind, columns }, (index) => output.written?.[index] ?? node, scope);
  return columns;
}

function filledBy(
  node: syntax.Query | undefined,
  columns: readonly TargetColumn[],
  scope: Scope,
): Relation | undefined {
  return (
    node &&
    rowsFromQuery(
      { columns },
      { columns: columns.filter(({ rules }) => !rules?.startOf), isOpen: false },
      asTable(scope.query(node), scope),
      scope,
    )
  );
}

function fromModel({ model, query }: syntax.CreateTable, context: Context): Contents | undefined {
  const { scope, catalog } = context;
  if (model?.systemTime) scope.refuse("FOR SYSTEM_TIME AS OF", model.systemTime);
  const source = model && resolveTable(model.path, context);
  if (!model || !source) return undefined;
  const { relation, names } = scanTable(source.found, model.path.range, scope);
  const contents = {
    columns: source.columns,
    undescribed: names.undescribed,
    model: catalog.objects.shape?.(source.table),
    base: model.mode === "CLONE" ? source.table : undefined,
  };
  if (model.mode !== "LIKE")
    return { ...contents, query: narrow(relation, relation.columns.slice(0, source.columns.length)) };
  return {
    ...contents,
    query: source.isOpen ? query && scope.query(query).relation : filledBy(query, source.columns, scope),
  };
}

function contentsOf(node: syntax.CreateTable, defaults: Options, context: Context): Contents | undefined {
  const { scope } = context;
  if (node.model) return fromModel(node, context);
  if (node.columns) {
    const columns = node.columns.map((column) => defineColumn(column, defaults, scope));
    checkColumnNames({ kind: "table", columns }, (index) => node.columns?.[index]?.name ?? node, scope);
    return { columns, query: filledBy(node.query, columns, scope) };
  }
  if (!node.query) {
    scope.error("invalid-query", "CREATE TABLE needs a list of columns, or AS and a query.", node.name);
    return undefined;
  }
  const output = asTable(scope.query(node.query), scope);
  return {
    columns: columnsOf(output, { kind: "table", details: { options: defaults } }, node.query, scope),
    query: output.relation,
    undescribed: output.undescribed,
  };
}

export function withoutRules(columns: readonly TargetColumn[]): CatalogColumn[] {
  return columns.map(({ name, type, collation }) => ({ name, type, ...ifCollated(collation) }));
}

export function analyseCreateTable(node: syntax.CreateTable, context: Context): Effect {
  const { scope, catalog } = context;
  const table = newName(node, context);
  const inherits = !node.model && collatesByDefault(catalog.objects.dataset?.({ ...table, name: "" })?.options);
  const defaults = collationOption(node.collation ?? (inherits ? CASE_INSENSITIVE : undefined), node.name, scope);
  checkUnordered(node, scope);
  const contents = contentsOf(node, defaults, context);
  if (!contents) return NO_EFFECT;
  const { query, undescribed, model, base } = contents;
  const unit = ingestionUnit(node.partitionBy);
  if (unit && query) {
    const hint = "Create the table with a list of columns, and then INSERT its rows.";
    scope.error(
      "invalid-query",
      "A table that a query makes cannot be partitioned by ingestion time.",
      node.name,
      hint,
    );
  }
  const kept = node.partitionBy && !query ? contents.columns.filter(({ rules }) => !rules?.startOf) : contents.columns;
  const columns = unit ? [...kept, partitionTimeColumn(unit)] : kept;
  const details = {
    ...model?.details,
    base,
    snapshot: undefined,
    ...(node.keys?.length && { keys: node.keys.reduce<TableKey[]>((keys, key) => withKey(keys, key, context), []) }),
    ...readLayout(node, { columns, isOpen: undescribed !== undefined }, scope),
    columns: columns.some(({ rules }) => rules) ? columns.map(({ rules }) => rules ?? {}) : undefined,
    options: { ...model?.details?.options, ...defaults, ...readOptions(node.options, scope) },
  };
  const description = stringOption(node.options, "description") ?? model?.description;
  const shape: TableShape = { kind: "table", columns: withoutRules(columns), description, details };
  return { kind: "createTable", table, ifExists: node.ifExists, shape, query, undescribed };
}

export function analyseCreateView(node: syntax.CreateView, context: Context): Effect {
  const { scope } = context;
  if (node.temporary) scope.error("invalid-query", "BigQuery has no temporary views.", node.name);
  const table = newName(node, context);
  const columnNames = node.columns?.map(({ name }) => name.name);
  const output = asTable(scope.query(node.query), scope, columnNames);
  const { relation: query, undescribed } = output;
  const columns = columnsOf(output, { kind: "view" }, node.query, scope);
  if (columnNames && !undescribed && columnNames.length !== columns.length) {
    const message = `The view names ${columnNames.length} columns, but its query has ${columns.length}.`;
    scope.error("invalid-query", message, node.name);
  }
  const details = {
    ...readLayout(node, { columns, isOpen: undescribed !== undefined }, scope),
    options: readOptions(node.options, scope),
    materialized: node.materialized,
  };
  const description = stringOption(node.options, "description");
  const shape: TableShape = {
    kind: "view",
    columns,
    query: textOf(node.query, scope),
    columnNames,
    description,
    details,
  };
  return { kind: "createTable", table, ifExists: node.ifExists, shape, query, undescribed };
}
