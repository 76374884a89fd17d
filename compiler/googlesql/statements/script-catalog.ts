import type { TableName } from "../../base/table-name.js";
import type { SqlType } from "../../base/types.js";
import type { Catalog, CatalogFunction, CatalogRelation } from "../analysis/catalog.js";
import { fold } from "../analysis/names.js";
import type { Dataset, TableShape } from "./definitions.js";
import { isTemporary, tableNameOf } from "./names.js";
import { SYSTEM_VARIABLES, type Variable } from "./variables.js";

/** The tables and functions that there are when a statement starts, temporary ones included. */
export interface ObjectCatalog extends Catalog {
  /** What DDL said of a table, if anything. */
  shape?(table: TableName): TableShape | undefined;
  /** Likewise of a dataset, whose name has an empty last part. */
  dataset?(name: TableName): Dataset | undefined;
}

/** The values of `@@dataset_project_id` and `@@dataset_id`. */
export interface NameDefaults {
  readonly project?: string;
  readonly dataset?: string;
}

/** The path with the default dataset and project filled in. */
export function completePath(path: readonly string[], { project, dataset }: NameDefaults): readonly string[] {
  const inDataset = path.length === 1 && dataset ? [dataset, ...path] : path;
  const lacksProject = inDataset.length === 2 && !isTemporary(tableNameOf(inDataset));
  return lacksProject && project ? [project, ...inDataset] : inDataset;
}

/** What names mean at one point of a script. */
export class ScriptCatalog implements Catalog {
  constructor(
    readonly objects: ObjectCatalog,
    readonly variables: ReadonlyMap<string, Variable>,
    private readonly defaults: NameDefaults,
  ) {}

  table(path: readonly string[]): CatalogRelation | undefined {
    return this.objects.table(this.pathOfTable(path));
  }

  /** Only a temporary function has a name of one part, and that is the same in any letter case. */
  function(path: readonly string[]): CatalogFunction | undefined {
    return this.objects.function?.(path.length === 1 ? path.map(fold) : this.complete(path));
  }

  get mayHaveOtherFunctions(): boolean | undefined {
    return this.objects.mayHaveOtherFunctions;
  }

  variable(name: string): SqlType | undefined {
    return this.variables.get(name)?.type ?? SYSTEM_VARIABLES.get(name);
  }

  complete(path: readonly string[]): readonly string[] {
    return completePath(path, this.defaults);
  }

  /** A temporary table hides one of the default dataset. */
  pathOfTable(path: readonly string[]): readonly string[] {
    return path.length === 1 && this.objects.table(path)?.kind === "table" ? path : this.complete(path);
  }

  /** What a view or a stored function may use: nothing that ends with the script. */
  lasting(): Catalog {
    const { objects } = this;
    const lasts = (path: readonly string[]): boolean => !isTemporary(tableNameOf(path));
    return {
      table: (path) => (lasts(path) ? objects.table(path) : undefined),
      function: (path) => (lasts(path) ? objects.function?.(path) : undefined),
    };
  }
}
