import { join } from "node:path";
import { openLocalWarehouse, run } from "../../compiler/index.js";
import { scratchProject, writeFiles } from "./command.js";

/** Whether the SQL is one query. A local file opens a third faster for reading alone. */
export const onlyReads = (sql) => /^\s*(SELECT|FROM|WITH)\b[^;]*$/.test(sql);

/** Runs GoogleSQL on a project's warehouse, and gives the rows as arrays. */
export async function rowsIn(folder, sql, file = join(folder, ".sqlxc/warehouse.duckdb")) {
  const warehouse = await openLocalWarehouse(file, { readOnly: onlyReads(sql) });
  try {
    return (await warehouse.query(sql)).rows;
  } finally {
    await warehouse.close();
  }
}

/** Each action's status, by its bare name. */
export const statusesOf = ({ actions }) =>
  Object.fromEntries(actions.map(({ name, status }) => [name.split(".")[1], status]));

export const actionIn = ({ actions }, name) => actions.find((action) => action.name.endsWith(`.${name}`));

const inDefinitions = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path.includes(".") ? path : `definitions/${path}.sqlx`, text]),
  );

/** A project on disk, run in this process. A bare name among its files stands for definitions/name.sqlx. */
export function project(files) {
  const folder = scratchProject(inDefinitions(files));
  return {
    folder,
    write: (changed) => writeFiles(folder, inDefinitions(changed)),
    run: (options) => run(folder, options),
    statuses: async (options) => statusesOf(await run(folder, options)),
    rows: (sql) => rowsIn(folder, sql),
  };
}
