// Creating a view analyses and translates every view behind it, so a chain of them would take time that grows with the
// square of its length. But a view that was checked, and whose names all mean what they meant then, would pass again
// and give the same columns. So while another view is checked, a query of those columns alone can stand in for it.

import { isDeepStrictEqual } from "node:util";
import { getOrAdd } from "../../../base/maps.js";
import { fullName, quoteName, type TableName } from "../../../base/table-name.js";
import { formatType, type SqlType } from "../../../base/types.js";
import type { Catalog, CatalogView } from "../../../googlesql/analysis/catalog.js";
import type { TableShape } from "../../../googlesql/statements/definitions.js";

/** Fewer views than these are quick to expand. */
const LEAST_VIEWS_BEHIND = 8;

interface CheckedView {
  readonly shape: TableShape;
  /** For each name that its check looked up, whether that still gives the same. */
  readonly lookups: readonly ((catalog: Catalog) => boolean)[];
  /** The views that were stood in for. */
  readonly trusted: readonly CheckedView[];
  readonly isDeep: boolean;
}

/** By warehouse, and then by name. */
const checkedViews = new WeakMap<object, Map<string, CheckedView>>();

/** The check of one view that is being created. */
export class ViewCheck {
  private readonly checked: Map<string, CheckedView>;
  private readonly lookups = new Map<string, (catalog: Catalog) => boolean>();
  private readonly trusted = new Set<CheckedView>();
  private readonly expanded = new Set<string>();

  constructor(warehouse: object) {
    this.checked = checkedViews.get(warehouse) ?? new Map<string, CheckedView>();
    checkedViews.set(warehouse, this.checked);
  }

  /** The catalog to analyse the view with. */
  through(stored: Catalog): Catalog {
    const verdicts = new Map<CheckedView, boolean>();
    const noted = <T>(key: readonly string[], lookUp: (catalog: Catalog) => T): T => {
      const found = lookUp(stored);
      this.lookups.set(JSON.stringify(key), (later) => isDeepStrictEqual(lookUp(later), found));
      return found;
    };
    return {
      ...stored,
      function: (path) => noted(["function", ...path], (catalog) => catalog.function?.(path)),
      table: (path) => {
        const found = noted(["table", ...path], (catalog) => catalog.table(path));
        if (found?.kind !== "view") return found;
        const earlier = this.checked.get(fullName(found.table));
        if (!earlier?.isDeep || !isOf(earlier, found) || !getOrAdd(verdicts, earlier, () => holds(earlier, stored))) {
          this.expanded.add(fullName(found.table));
          return found;
        }
        this.trusted.add(earlier);
        const columns = earlier.shape.columns.map(
          ({ name, type }) => `CAST(NULL AS ${typeSql(type)}) AS ${quoteName(name)}`,
        );
        return { ...found, query: `SELECT ${columns.join(", ")}` };
      },
    };
  }

  /** Notes that the view has passed. */
  passed(table: TableName, shape: TableShape): void {
    if (shape.columns.some(({ collation }) => collation)) return;
    const isDeep = this.trusted.size > 0 || this.expanded.size >= LEAST_VIEWS_BEHIND;
    this.checked.set(fullName(table), {
      shape,
      lookups: [...this.lookups.values()],
      trusted: [...this.trusted],
      isDeep,
    });
  }
}

const isOf = ({ shape }: CheckedView, view: CatalogView): boolean =>
  shape.query === view.query && isDeepStrictEqual(shape.columnNames, view.columnNames);

function holds(root: CheckedView, catalog: Catalog): boolean {
  const views = new Set([root]);
  for (const { lookups, trusted } of views) {
    if (!lookups.every((isSame) => isSame(catalog))) return false;
    for (const view of trusted) views.add(view);
  }
  return true;
}

/** With every field's name in quotes, as one may be a keyword. */
function typeSql(type: SqlType): string {
  if (type.kind === "ARRAY") return `ARRAY<${typeSql(type.element)}>`;
  if (type.kind !== "STRUCT") return formatType(type);
  return `STRUCT<${type.fields.map((field) => `${field.name && quoteName(field.name)} ${typeSql(field.type)}`).join(", ")}>`;
}
