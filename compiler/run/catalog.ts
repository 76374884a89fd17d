import { UserError } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName, isSameTable, quoteTable, type TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { Catalog, CatalogFunction, CatalogTable } from "../googlesql/analysis/index.js";
import { tableNameOf } from "../googlesql/statements/names.js";
import { analyseScript } from "../googlesql/statements/script.js";
import { renderAction } from "../lower/index.js";
import { readSql } from "../lower/reading.js";
import { fromConfig } from "../lower/script.js";
import type { Action } from "../model/action.js";
import type { StepContext } from "./context.js";
import { inputsOf } from "./skipping/inputs.js";

type Columns = readonly Field[] | undefined;

/** The columns of the warehouse's tables, for analysing an action's SQL without running it. */
export class WarehouseCatalog {
  /** Undefined for a table that will be built with columns that we can't tell. */
  private readonly coming = new Map<string, Columns>();

  constructor(private readonly context: StepContext) {}

  /** From now on the table counts as having these columns, as it will later in the run. */
  expect(table: TableName, columns: Columns): void {
    this.coming.set(fullName(table), columns);
  }

  /** Those that the action's table would have if it were built from nothing. */
  async columnsOfBuild(action: Action): Promise<Columns> {
    if (action.kind === "load") {
      const { loadColumns } = await import("../load/columns.js");
      return unlessRefused(loadColumns(action.source, this.context.plan.projectFolder));
    }
    const script = renderAction(action);
    const analysed = script && analyseScript(script, await this.catalogFor(script, action));
    if (!analysed || analysed.diagnostics.length > 0) return undefined;
    return analysed.tables.find(({ table }) => isSameTable(table, action.target))?.columns;
  }

  /** Holds what the script mentions. */
  async catalogFor(script: Sql, reader: Action): Promise<Catalog> {
    const tables = new Map<string, CatalogTable>();
    const functions = new Map<string, CatalogFunction | undefined>();
    for (const { kind, name, isOptional } of inputsOf(readSql(script))) {
      if (kind === "function") {
        functions.set(fullName(name), await unlessRefused(this.context.warehouse.describeFunction(name)));
      } else if (kind === "table" && !tables.has(fullName(name))) {
        const columns = await this.columnsAt(name, reader);
        if (columns || !isOptional) tables.set(fullName(name), { kind, table: name, columns });
      }
    }
    return {
      table: (path) => tables.get(fullName(tableNameOf(path))),
      function: (path) => functions.get(fullName(tableNameOf(path))),
    };
  }

  private async columnsAt(table: TableName, reader: Action): Promise<Columns> {
    const { state, warehouse } = this.context;
    if (this.coming.has(fullName(table))) return this.coming.get(fullName(table));
    if (table.name.endsWith("*") || /\bINFORMATION_SCHEMA$/i.test(table.dataset)) return undefined;
    const stored = await unlessRefused(state.describe(table));
    if (stored || !warehouse.capabilities.readsFixtures) return stored?.columns;
    // A fixture's columns are known only once it is read.
    const probe = fromConfig(reader, `SELECT * FROM ${quoteTable(table)} LIMIT 0`);
    return (await unlessRefused(warehouse.execute(probe)))?.columns;
  }
}

export async function unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
