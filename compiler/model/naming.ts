import type { TableName } from "../base/table-name.js";

/** The settings that keep one environment's tables apart from another's. */
export interface Naming {
  readonly databaseSuffix?: string;
  readonly schemaSuffix?: string;
  readonly tablePrefix?: string;
}

export const withSuffix = (part: string, suffix?: string): string => (suffix ? `${part}_${suffix}` : part);
export const withPrefix = (part: string, prefix?: string): string => (prefix ? `${prefix}_${part}` : part);

export function applyNaming(table: TableName, naming: Naming): TableName {
  const dataset = withSuffix(table.dataset, naming.schemaSuffix);
  const name = withPrefix(table.name, naming.tablePrefix);
  return table.project
    ? { project: withSuffix(table.project, naming.databaseSuffix), dataset, name }
    : { dataset, name };
}

/** Whether `applyNaming` could have given this name. */
export function followsNaming({ project = "", dataset, name }: TableName, naming: Naming): boolean {
  return (
    project.endsWith(withSuffix("", naming.databaseSuffix)) &&
    dataset.endsWith(withSuffix("", naming.schemaSuffix)) &&
    name.startsWith(withPrefix("", naming.tablePrefix))
  );
}
