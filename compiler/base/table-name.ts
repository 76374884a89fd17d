const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r" };
const SPECIAL_IN_NAME = /[\\`\n\r]/g;

const escape = (character: string): string => ESCAPES[character] ?? `\\${character}`;

/** A GoogleSQL identifier, safe whatever it holds. */
export function quoteName(name: string): string {
  return `\`${name.search(SPECIAL_IN_NAME) < 0 ? name : name.replace(SPECIAL_IN_NAME, escape)}\``;
}

/** A GoogleSQL string literal, safe whatever it holds. */
export function quoteString(text: string): string {
  return `'${text.replace(/[\\'\n\r]/g, escape)}'`;
}

/** Case-sensitive, as on BigQuery. Without a project, the warehouse's default one is meant. */
export interface TableName {
  readonly project?: string;
  readonly dataset: string;
  readonly name: string;
}

/** `project.dataset.table`: what identifies a table. */
export function fullName({ project, dataset, name }: TableName): string {
  return project ? `${project}.${dataset}.${name}` : `${dataset}.${name}`;
}

/** `dataset.table`: what people are shown. */
export function shortName({ dataset, name }: TableName): string {
  return `${dataset}.${name}`;
}

export function quoteTable(table: TableName): string {
  return quoteName(fullName(table));
}

/** The name with its project filled in, if it has none of its own. */
export function withDefaultProject(table: TableName, defaultProject: string | undefined): TableName {
  return table.project || !defaultProject ? table : { ...table, project: defaultProject };
}

export const isSameName = (a: TableName, b: TableName): boolean =>
  a.name === b.name && a.dataset === b.dataset && a.project === b.project;

/** Whether a name in SQL, which may leave the project out, means this table. */
export function isSameTable(mentioned: TableName, table: TableName): boolean {
  return fullName({ project: table.project, ...mentioned }) === fullName(table);
}
