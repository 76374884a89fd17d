// What the warehouse adds to the catalog of analysis/catalog.ts: the columns of the tables that are stored now.

import { existsSync } from "node:fs";
import { ProjectCatalog } from "../analysis/catalog.js";
import { isError, unlessUserError, UserError } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName, isSameTable, quoteTable, type TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { obstaclesIn, type Catalog, type CatalogFunction, type CatalogTable } from "../googlesql/analysis/index.js";
import { isMetadata, metadataColumns } from "../googlesql/analysis/metadata.js";
import { analyseScript } from "../googlesql/statements/script.js";
import { readSql } from "../lower/effects.js";
import { growsByQuery, renderAction } from "../lower/index.js";
import { fromConfig } from "../lower/script.js";
import type { Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { warehouseFileOf, withWarehouse, type WarehouseRequest } from "../warehouse/index.js";
import type { StepContext } from "./context.js";
import { inputsOf } from "./skipping/inputs.js";

type Columns = readonly Field[] | undefined;

/** The project's catalog over the warehouse's tables, for analysing an action's SQL without running it. */
export class WarehouseCatalog {
  private readonly tables = new Map<string, CatalogTable | undefined>();
  private readonly functions = new Map<string, CatalogFunction | undefined>();
  private readonly project = new ProjectCatalog({
    table: (name) => this.tables.get(fullName(name)),
    function: (name) => this.functions.get(fullName(name)),
  });
  private position = 0;

  constructor(private readonly context: StepContext) {}

  /** Records the columns that a table will have later in the run, if they are known. It must be told in run order. */
  expect(table: TableName, columns: Columns): void {
    this.project.record(this.position++, { tables: [{ kind: "table", table, columns }], functions: [] });
  }

  /** Those that the action's table would have if it were built from nothing. */
  async columnsOfBuild(action: Action): Promise<Columns> {
    if (action.kind === "load") {
      const { loadColumns } = await import("../load/columns.js");
      return unlessUserError(loadColumns(action.source, this.context.plan.projectFolder));
    }
    const script = renderAction(action);
    const analysed = script && analyseScript(script, await this.catalogFor(script, action));
    if (!analysed || obstaclesIn(analysed.diagnostics).length > 0) return undefined;
    return analysed.tables.find(({ table }) => isSameTable(table, action.target))?.columns;
  }

  /** Whether the action's SQL has no error, but holds something that the local engine refuses. */
  async isRefused(action: Action): Promise<boolean> {
    const script = renderAction(action);
    const errors = script
      ? analyseScript(script, await this.catalogFor(script, action)).diagnostics.filter(isError)
      : [];
    return errors.length > 0 && errors.every(({ code }) => code === "unsupported");
  }

  /** The analyser cannot wait for a warehouse, so all that the script names is looked up first. */
  async catalogFor(script: Sql, reader: Action): Promise<Catalog> {
    const inputs = new Map(inputsOf(readSql(script)).map((input) => [JSON.stringify(input), input]));
    for (const { kind, name, isOptional } of inputs.values()) {
      if (kind === "function") {
        this.functions.set(fullName(name), await unlessUserError(this.context.warehouse.describeFunction(name)));
      } else if (!this.project.makes(name, this.position)) {
        const columns = await this.storedColumns(name, reader);
        this.tables.set(fullName(name), columns || !isOptional ? { kind, table: name, columns } : undefined);
      }
    }
    return this.project.before(this.position);
  }

  private async storedColumns(table: TableName, reader: Action): Promise<Columns> {
    const { state, warehouse } = this.context;
    if (table.name.endsWith("*") || isMetadata(table)) return metadataColumns(table);
    const stored = await unlessUserError(state.describe(table));
    if (stored || !warehouse.capabilities.readsFixtures) return stored?.columns;
    // A fixture's columns are known only once it is read.
    const probe = fromConfig(reader, `SELECT * FROM ${quoteTable(table)} LIMIT 0`);
    return (await unlessUserError(warehouse.execute(probe)))?.columns;
  }
}

/**
 * The columns that the project's incremental tables have in its local warehouse, by full name. There are none if there
 * is no such file, if the next run would not use it, or if it cannot be read just now: `check` must work beside a run.
 */
export async function storedIncrementalColumns(
  graph: Graph,
  request: WarehouseRequest,
): Promise<Map<string, readonly Field[]>> {
  const columns = new Map<string, readonly Field[]>();
  const actions = graph.actions.filter((action) => !action.disabled && growsByQuery(action));
  if (actions.length === 0) return columns;
  try {
    const file = warehouseFileOf(request);
    if (file === undefined || !existsSync(file)) return columns;
    await withWarehouse({ ...request, readOnly: true, givesWay: true }, async (warehouse) => {
      for (const { target } of actions) {
        const stored = await warehouse.describe(target);
        if (stored?.kind === "table") columns.set(fullName(target), stored.columns);
      }
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
  return columns;
}
