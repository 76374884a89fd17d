import type { TableName } from "../base/table-name.js";

/** The settings that keep one environment's tables apart from another's. */
export interface Naming {
  readonly databaseSuffix?: string;
  readonly schemaSuffix?: string;
  readonly tablePrefix?: string;
}

export const withSuffix = (part: string, suffix?: string): string => (suffix ? `${part}_${suffix}` : part);
export const withPrefix = (part: string, prefix?: string): string => (prefix ? `${prefix}_${part}` : part);

export function applyNaming({ project, dataset, name }: TableName, naming: Naming): TableName {
  const short = { dataset: withSuffix(dataset, naming.schemaSuffix), name: withPrefix(name, naming.tablePrefix) };
  return project ? { project: withSuffix(project, naming.databaseSuffix), ...short } : short;
}

/** Whether `applyNaming` could have given this name. */
export function followsNaming({ project = "", dataset, name }: TableName, naming: Naming): boolean {
  return (
    project.endsWith(withSuffix("", naming.databaseSuffix)) &&
    dataset.endsWith(withSuffix("", naming.schemaSuffix)) &&
    name.startsWith(withPrefix("", naming.tablePrefix))
  );
}
