// BigQuery's INFORMATION_SCHEMA. Each view is written afresh from the catalog, as a GoogleSQL query of constants.
import { quoteString, type TableName } from "../../base/table-name.js";
import type { CatalogRelation } from "../../googlesql/analysis/catalog.js";
import type { Dataset } from "../../googlesql/statements/definitions.js";
import { SESSION_DATASET, type ObjectEntry, type ObjectKind } from "./entries.js";
import { DATASET_VIEWS } from "./information-schema/datasets.js";
import { optionValue } from "./information-schema/options.js";
import { partitionsView } from "./information-schema/partitions.js";
import { TABLE_VIEWS } from "./information-schema/tables.js";
import type { Contents, Listed, SchemaView } from "./information-schema/view.js";

export type { Listed };

const INFORMATION_SCHEMA = "INFORMATION_SCHEMA";

const VIEWS: ReadonlyMap<string, SchemaView> = new Map(
  Object.entries({ ...TABLE_VIEWS, PARTITIONS: partitionsView, ...DATASET_VIEWS }),
);

/** What the views are made from. */
export interface Inventory {
  readonly defaultProject?: string;
  /** With a dataset, also the fixtures that stand in for its tables. */
  tables(dataset: string | undefined): readonly Listed[];
  objects<T extends object>(kind: ObjectKind): readonly ObjectEntry<T>[];
}

export function isInformationSchema(path: readonly string[]): boolean {
  return path.at(-2)?.toUpperCase() === INFORMATION_SCHEMA;
}

/** `[project.]dataset.INFORMATION_SCHEMA.X`. A region in the dataset's place means all datasets that are not elsewhere. */
export function informationSchema(path: readonly string[], inventory: Inventory): CatalogRelation {
  const title = path.at(-1) ?? "";
  const name = `${INFORMATION_SCHEMA}.${title}`;
  const view = VIEWS.get(title);
  if (!view) {
    const hint = `It has ${[...VIEWS.keys()].sort().join(", ")}, whose names are in upper case.`;
    return { kind: "problem", code: "unsupported", message: `${name} is not supported by the local engine.`, hint };
  }
  // The views of datasets take a project, a region or both, and without a region are about the US.
  const qualifiers = path.slice(0, -2);
  if (title.startsWith("SCHEMATA") && !/^region-/i.test(qualifiers.at(-1) ?? "")) qualifiers.push("region-us");
  const owner = qualifiers.at(-1);
  if (!owner) return { kind: "problem", code: "unknown-table", message: `${name} must be qualified with a dataset.` };

  const project = qualifiers.slice(0, -1).join(".") || inventory.defaultProject;
  return { kind: "view", table: { project, dataset: owner, name }, query: view(contentsOf(inventory, project, owner)) };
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
  return {
    region,
    tables: inventory.tables(region ? undefined : owner).filter(({ table }) => isInside(table)),
    objects: <T extends object>(kind: ObjectKind) => inventory.objects<T>(kind).filter(({ name }) => isInside(name)),
    namesOf: (name) => [name.project ?? project ?? "", name.dataset, name.name].map(quoteString),
  };
}
