import { inside, isRecord, refuse, text, texts, type Reading, type Shape } from "../../base/validate.js";
import type { ColumnNote } from "../../model/action.js";

export interface WrittenColumn {
  description?: string;
  columns?: WrittenColumns;
  displayName?: string;
  /** Its former name, under which its values are stored. */
  renamedFrom?: string | readonly string[];
  tags?: string | readonly string[];
  bigqueryPolicyTags?: string | readonly string[];
}

export interface WrittenColumns {
  readonly [name: string]: string | WrittenColumn;
}

type ListedColumn = WrittenColumn & { path: readonly string[] };

const EXPECTED = "an object of column names and their descriptions";
/** Far beyond BigQuery's 15 levels; it ends the reading of an object that holds itself. */
const MAX_DEPTH = 100;

/** Column descriptions, nested by name or listed by path, as a flat list with parents first. */
export const columnNotes: Shape<ColumnNote[], WrittenColumns | readonly ListedColumn[]> = {
  expected: EXPECTED,
  read(value, at) {
    if (typeof value !== "object" || value === null) return refuse(value, EXPECTED, at);
    const notes: ColumnNote[] = [];
    if (Array.isArray(value) && value.every((column) => isRecord(column) && column.path !== undefined)) {
      for (const column of value as Record<string, unknown>[])
        notes.push(noteOf(texts.read(column.path, at) ?? [], column, at));
    } else {
      addNested(notes, value, [], at);
    }
    return notes;
  },
};

/** Gives false, and stops, if the columns are nested too deep. */
function addNested(notes: ColumnNote[], columns: object, parent: readonly string[], at: Reading): boolean {
  if (parent.length > MAX_DEPTH) {
    at.report(
      { code: "nested-too-deep", message: `Columns are nested more than ${MAX_DEPTH} levels deep.` },
      at.path.slice(0, 1),
    );
    return false;
  }
  for (const name of Object.keys(columns)) {
    const column = (columns as Record<string, unknown>)[name];
    const path = parent.concat(name);
    if (typeof column === "string") {
      notes.push({ path, description: column });
    } else if (column === undefined || column === null) {
      refuse(column, "a description or an object", inside(at, name));
    } else {
      // As in Dataform, keys that mean nothing here are the project's own business.
      const details = column as Record<string, unknown>;
      notes.push(noteOf(path, details, inside(at, name)));
      if (isRecord(details.columns) && !addNested(notes, details.columns, path, inside(at, name))) return false;
    }
  }
  return true;
}

function noteOf(path: readonly string[], column: Record<string, unknown>, at: Reading): ColumnNote {
  const read = <T>(key: string, shape: Shape<T, unknown>): T | undefined =>
    column[key] === undefined || column[key] === null ? undefined : shape.read(column[key], inside(at, key));
  return {
    path,
    description: read("description", text),
    tags: read("tags", texts),
    policyTags: read("bigqueryPolicyTags", texts),
    renamedFrom: read("renamedFrom", texts),
  };
}
