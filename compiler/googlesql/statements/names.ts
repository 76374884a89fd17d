import type { TableName } from "../../base/table-name.js";
import type * as syntax from "../syntax/tree/index.js";

/** The dataset of a script's temporary tables and functions. */
export const SESSION_DATASET = "_SESSION";

export function partsOf({ parts }: syntax.Path): string[] {
  return parts.map(({ name }) => name);
}

/** A path of one part names a temporary table. A project's name may hold dots. */
export function tableNameOf(path: readonly string[]): TableName {
  const project = path.slice(0, -2).join(".");
  const given = path.at(-2) ?? SESSION_DATASET;
  const dataset = given.toUpperCase() === SESSION_DATASET ? SESSION_DATASET : given;
  const name = path.at(-1) ?? "";
  return project ? { project, dataset, name } : { dataset, name };
}

export function isTemporary({ dataset }: TableName): boolean {
  return dataset === SESSION_DATASET;
}

/** As messages show a table, a routine or a dataset. */
export function displayName(object: TableName): string {
  return isTemporary(object) ? object.name : [object.dataset, object.name].filter(Boolean).join(".");
}

export function pathOf(table: TableName): string[] {
  const { project, dataset, name } = table;
  if (isTemporary(table)) return [name];
  return project ? [project, dataset, name] : [dataset, name];
}
