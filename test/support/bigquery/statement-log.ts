import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fullName } from "../../../compiler/base/table-name.js";

const FILE = `${randomUUID()}.jsonl`;

/**
 * Does a query job's work. If SQLXC_STATEMENT_LOG names a folder, it also writes there, for scripts/zetasql.mjs, the SQL,
 * the tables and functions that it names as they were before, and any fault that the stand-in found in it.
 */
export async function logging({ catalog, config: { query: sql }, project }, work) {
  const folder = process.env.SQLXC_STATEMENT_LOG;
  if (!folder) return work();
  const tables = catalog
    .entries()
    .filter(({ table }) => sql.includes(table.name) || sql.includes("*`"))
    .map(({ table, columns }) => {
      const { timePartitioning } = catalog.find(table)?.settings ?? {};
      return { name: fullName(table), columns, hasPartitionTime: Boolean(timePartitioning && !timePartitioning.field) };
    });
  const functions = [];
  for (const called of new Set(sql.replaceAll("`", "").match(/[\w-]+(\.\w+){1,2}(?=\()/g))) {
    const [name, dataset, owner = project] = called.split(".").toReversed();
    const found = await catalog.engine.describeFunction({ project: owner, dataset, name });
    if (found) functions.push({ ...found, name: `${owner}.${dataset}.${name}` });
  }
  let refusal;
  try {
    return await work();
  } catch (error) {
    // A refusal for want of billing or of rights says nothing against the SQL.
    if (["invalidQuery", "notFound"].includes(error.reason)) refusal = error.message;
    throw error;
  } finally {
    mkdirSync(folder, { recursive: true });
    appendFileSync(join(folder, FILE), `${JSON.stringify({ sql, project, tables, functions, refusal })}\n`);
  }
}
