import type { ActionCheck, ProjectCheck } from "../../../analysis/index.js";
import { sqlOf } from "../../../analysis/order/action-sql.js";
import { isSameName, shortName, type TableName } from "../../../base/table-name.js";
import { formatType, type Field } from "../../../base/types.js";
import { fold } from "../../../googlesql/analysis/names.js";
import { holdsUnknown } from "../../../googlesql/analysis/type-rules.js";
import { tokenize } from "../../../googlesql/syntax/index.js";
import { renamedColumns, type DueRename } from "../../../lower/rename.js";
import { isErrorTable, type Action } from "../../../model/action.js";
import { diffColumns } from "../../../model/schema-diff.js";
import type { Links } from "../scope/links.js";

export interface ColumnChange {
  /** `address.city` for a struct's field. */
  readonly column: string;
  readonly change: "added" | "removed" | "renamed" | "retyped";
  readonly renamedFrom?: string;
  /** Types, as BigQuery writes them. */
  readonly before?: string;
  readonly after?: string;
  /** The actions that read it, as `dataset.table`: the base's for a removed column, and otherwise the head's. */
  readonly readers: readonly string[];
}

/** What one side's SQL says of its columns, with no table built. */
export class ColumnFacts {
  private readonly checks: ReadonlyMap<Action, ActionCheck>;

  constructor(
    private readonly links: Links,
    check: ProjectCheck,
  ) {
    this.checks = new Map(check.actions.map((checked) => [checked.action, checked]));
  }

  /** Undefined unless all of them are known. An error table's are settled only by its run. */
  columnsOf(table: TableName): readonly Field[] | undefined {
    const action = this.links.graph.find(table);
    const checked = action && !isErrorTable(action) ? this.checks.get(action) : undefined;
    if (!checked || checked.hasMoreColumns || checked.columns.some(({ type }) => holdsUnknown(type))) return undefined;
    return checked.columns;
  }

  /** Lineage sees through `*`, but leaves out what only filters or joins. The names in the SQL make up for that. */
  readersOf(table: TableName, column: string): string[] {
    const path = column.split(".").map(fold);
    const overlaps = (other: readonly string[]): boolean =>
      other.slice(0, path.length).every((name, at) => fold(name) === path[at]);
    const derives = (reader: Action): boolean =>
      (this.checks.get(reader)?.columns ?? [])
        .flatMap(({ sources = [] }) => sources)
        .some((source) => isSameName(source.table, table) && overlaps(source.path));
    const names = (reader: Action): boolean =>
      sqlOf(reader)
        .flatMap(({ text }) => tokenize(text))
        .some(({ text }, at, tokens) => fold(text.replaceAll("`", "")) === path.at(-1) && tokens[at - 1]?.key !== "AS");
    return this.links
      .readersOf(shortName(table))
      .filter((reader) => !isSameName(reader.target, table) && (derives(reader) || names(reader)))
      .map(({ target }) => shortName(target));
  }
}

/** The changes that are likeliest to break a reader come first. */
const ORDER: readonly ColumnChange["change"][] = ["removed", "renamed", "retyped", "added"];

export function compareColumns(
  before: readonly Field[],
  after: readonly Field[],
  renames: readonly DueRename[] = [],
): Omit<ColumnChange, "readers">[] {
  const renamed = renames.map(
    ({ path, from }) => ({ column: path.join("."), change: "renamed", renamedFrom: from }) as const,
  );
  const changes = diffColumns(renamedColumns(before, renames), after).map(
    (difference): Omit<ColumnChange, "readers"> => ({
      column: difference.path.join("."),
      change: difference.kind === "add" ? "added" : difference.kind === "drop" ? "removed" : "retyped",
      before: "before" in difference ? formatType(difference.before.type) : undefined,
      after: "after" in difference ? formatType(difference.after.type) : undefined,
    }),
  );
  return [...renamed, ...changes].toSorted((a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change));
}
