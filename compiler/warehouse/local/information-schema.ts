// BigQuery's INFORMATION_SCHEMA. Each view is written afresh from the catalog, as a GoogleSQL query of constants.
import { quoteString, type TableName } from "../../base/table-name.js";
import type { CatalogRelation } from "../../googlesql/analysis/catalog.js";
import {
  INFORMATION_SCHEMA,
  isSchemaView,
  metadataColumnsText,
  SCHEMA_VIEWS,
} from "../../googlesql/analysis/metadata.js";
import type { Dataset } from "../../googlesql/statements/definitions.js";
import { tableNameOf } from "../../googlesql/statements/names.js";
import type { DatasetName } from "../../model/schema.js";
import { HISTORY_TABLE } from "../provenance.js";
import { SESSION_DATASET, type ObjectEntry, type ObjectKind } from "./entries.js";
import { DATASET_VIEWS } from "./information-schema/datasets.js";
import { KEY_VIEWS } from "./information-schema/keys.js";
import { optionValue } from "./information-schema/options.js";
import { partitionsView } from "./information-schema/partitions.js";
import { metaTable, TABLE_VIEWS } from "./information-schema/tables.js";
import { constantRows, type Contents, type Listed, type SchemaView } from "./information-schema/view.js";

export type { Listed };

const VIEWS: Readonly<Record<string, SchemaView>> = {
  ...TABLE_VIEWS,
  ...KEY_VIEWS,
  PARTITIONS: partitionsView,
  ...DATASET_VIEWS,
  __TABLES__: metaTable,
  __TABLES_SUMMARY__: metaTable,
};

/** What the views are made from. */
export interface Inventory {
  readonly defaultProject?: string;
  /** What this environment calls its table of past runs, if that has a prefix. */
  readonly historyName?: string;
  /** With a dataset, also the fixtures that stand in for its tables. */
  tables(dataset: string | undefined): readonly Listed[];
  objects<T extends object>(kind: ObjectKind): readonly ObjectEntry<T>[];
  /** Those that exist even with nothing stored in them: a run's own, and those that have fixtures. */
  datasets(): readonly DatasetName[];
}

/**
 * `[project.]dataset.INFORMATION_SCHEMA.X` or `[project.]dataset.__TABLES__`. A region in the dataset's place means all
 * datasets that are not elsewhere.
 */
export function metadataView(path: readonly string[], inventory: Inventory): CatalogRelation {
  const table = tableNameOf(path);
  const name = isSchemaView(table) ? `${INFORMATION_SCHEMA}.${table.name}` : table.name;
  const columns = metadataColumnsText(table);
  const view = VIEWS[table.name];
  if (!columns || !view) {
    const hint = `It has ${Object.keys(SCHEMA_VIEWS).sort().join(", ")}, whose names are in upper case.`;
    return { kind: "problem", code: "unsupported", message: `${name} is not supported by the local engine.`, hint };
  }
  // The views of datasets take a project, a region or both, and without a region are about the US.
  const qualifiers = path.slice(0, isSchemaView(table) ? -2 : -1);
  if (table.name.startsWith("SCHEMATA") && !/^region-/i.test(qualifiers.at(-1) ?? "")) qualifiers.push("region-us");
  const owner = qualifiers.at(-1);
  if (!owner) return { kind: "problem", code: "unknown-table", message: `${name} must be qualified with a dataset.` };

  const project = qualifiers.slice(0, -1).join(".") || inventory.defaultProject;
  const contents = contentsOf(inventory, project, owner);
  if (!contents.region && contents.datasets.length === 0) {
    const hint = `If it lives elsewhere, put fixtures for its tables in fixtures/${owner}/. An empty folder stands for an empty dataset.`;
    return { kind: "problem", code: "unknown-table", message: `Dataset ${owner} was not found.`, hint };
  }
  // A view gives the columns whose values are known here. This puts them in BigQuery's order, with NULL for the rest.
  const query = `${constantRows(columns, [])} LEFT OUTER UNION ALL BY NAME (${view(contents)})`;
  return { kind: "view", table: { project, dataset: owner, name }, query };
}

function contentsOf(inventory: Inventory, project: string | undefined, owner: string): Contents {
  const region = /^region-(.*)/i.exec(owner)?.[1]?.toLowerCase();
  const isInProject = (name: TableName): boolean => !project || (name.project ?? project) === project;
  const datasets = inventory.objects<Dataset>("dataset").filter(({ name }) => isInProject(name));
  const locations = new Map(
    datasets.map(({ name, definition }) => [name.dataset, optionValue(definition.options.location)]),
  );
  const isInside = (name: TableName): boolean => {
    if (!isInProject(name) || name.dataset === SESSION_DATASET) return false;
    return region ? String(locations.get(name.dataset) ?? region).toLowerCase() === region : name.dataset === owner;
  };
  const tables = inventory.tables(region ? undefined : owner).filter(({ table }) => isInside(table));
  const objects = (["dataset", "function", "procedure"] as const).flatMap((kind) => inventory.objects(kind));
  return {
    region,
    // SQL that goes through a dataset's tables means the project's own.
    tables: tables.filter(({ table }) => table.name !== HISTORY_TABLE && table.name !== inventory.historyName),
    datasets: [
      ...tables.map(({ table }) => table),
      ...objects.map(({ name }) => name),
      ...inventory.datasets().map((dataset) => ({ ...dataset, name: "" })),
    ].filter(isInside),
    objects: <T extends object>(kind: ObjectKind) => inventory.objects<T>(kind).filter(({ name }) => isInside(name)),
    namesOf: (name) => [name.project ?? project ?? "", name.dataset, name.name].map(quoteString),
  };
}
