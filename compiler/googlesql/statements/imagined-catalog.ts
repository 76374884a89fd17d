import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { formatType, structOf } from "../../base/types.js";
import type { Catalog, CatalogFunction, CatalogRelation, CatalogTable } from "../analysis/catalog.js";
import { ingestionUnitOf, type TableShape } from "./definitions.js";
import type { Effect } from "./effect.js";
import { pathOf, tableNameOf } from "./names.js";
import type { ObjectCatalog } from "./script-catalog.js";

/** A table as a script leaves it. A view is given as a table with its columns. */
export interface ImaginedTable extends CatalogTable {
  readonly shape?: TableShape;
  readonly dropped?: boolean;
}

export interface ImaginedFunction {
  readonly name: TableName;
  readonly definition: CatalogFunction;
}

const columnsText = ({ columns }: CatalogTable): string | undefined => columns && formatType(structOf(columns));

/** A catalog as it would be after the statements so far, had they run. Where that is unsure, it claims nothing. */
export class ImaginedCatalog implements ObjectCatalog {
  /** By full name. */
  readonly tables = new Map<string, ImaginedTable>();
  /** The functions that the script creates. */
  readonly functions = new Map<string, ImaginedFunction>();
  /** Statements that we can't see may have made or changed any table. */
  hasUnseenChanges = false;

  constructor(private readonly base: Catalog) {}

  get mayHaveOtherFunctions(): boolean {
    return this.hasUnseenChanges;
  }

  table(path: readonly string[]): CatalogRelation | undefined {
    const inBase = this.base.table(path);
    const table = inBase && "table" in inBase ? inBase.table : tableNameOf(path);
    const own = this.tables.get(fullName(table));
    const found = own ? (own.dropped ? undefined : own) : inBase;
    return this.hasUnseenChanges ? { kind: "table", table } : found;
  }

  function(path: readonly string[]): CatalogFunction | undefined {
    return this.functions.get(shortName(tableNameOf(path)))?.definition ?? this.base.function?.(path);
  }

  shape(table: TableName): TableShape | undefined {
    return this.hasUnseenChanges ? undefined : this.tables.get(fullName(table))?.shape;
  }

  /** Takes in what a statement does. Unless `isCertain`, the run may pass it by. */
  apply(effect: Effect, isCertain: boolean): void {
    if (effect.kind === "createTable") {
      const { table, shape, undescribed } = effect;
      const created = {
        kind: "table",
        table,
        columns: shape.columns,
        incomplete: undescribed !== undefined,
        shape,
      } as const;
      this.put(created, isCertain && effect.ifExists !== "keep");
    } else if (effect.kind === "alterTable") {
      const { table, shape, newName } = effect;
      const old = this.find(table);
      const incomplete = !old?.columns || old.incomplete;
      if (newName && isCertain) this.put({ kind: "table", table, dropped: true }, true);
      this.put({ kind: "table", table: newName ?? table, columns: shape.columns, incomplete, shape }, isCertain);
    } else if (effect.kind === "notApplied" && effect.external) {
      this.put(effect.external, isCertain);
    } else if (effect.kind === "drop" && isCertain && /(?:TABLE|VIEW)$/.test(effect.object)) {
      this.put({ kind: "table", table: effect.name, dropped: true }, true);
    } else if (effect.kind === "createObject" && effect.object === "function") {
      this.functions.set(shortName(effect.name), effect);
    }
  }

  private find(table: TableName): CatalogTable | undefined {
    const found = this.table(pathOf(table));
    return found?.kind === "table" ? found : undefined;
  }

  private put(next: ImaginedTable, isCertain: boolean): void {
    const inBase = this.base.table(pathOf(next.table));
    const table = inBase && "table" in inBase ? inBase.table : next.table;
    const old = this.find(table);
    const ingestionUnit = ingestionUnitOf(next.shape?.details);
    const isUnsure = !isCertain && old?.columns !== undefined && columnsText(old) !== columnsText(next);
    this.tables.set(fullName(table), isUnsure ? { kind: "table", table } : { ...next, table, ingestionUnit });
  }
}
