import { UserError } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import type { Field, SqlType } from "../base/types.js";
import { nearestName } from "../base/wording.js";
import type { DeclaredField, Job, LoadOptions } from "./reader.js";

export interface Header {
  /** The empty name is that of a column with none. */
  readonly names: readonly string[];
  readonly place: Place;
}

/** A column of the table, and where it is in each file. */
export interface PlannedColumn {
  readonly name: string;
  /** Absent if it is to be inferred. */
  readonly type?: SqlType;
  /** Its index in each file's header, if it is there. */
  readonly sources: readonly (number | undefined)[];
  /** The files gave it no name. */
  readonly unnamed?: boolean;
}

/** A UTF-8 byte order mark that an earlier program read as Windows-1252, and saved as part of the first header. */
const MISREAD_BYTE_ORDER_MARK = /^ï»¿/;

/** What is left of a name without its case, spacing and punctuation. */
export const looseName = (name: string): string =>
  name
    .replace(MISREAD_BYTE_ORDER_MARK, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}]/gu, "");

/** A header as a column's name: `Unit price (£)` is `Unit_price`. */
export function columnName(header: string): string {
  const words = header.normalize("NFC").split(/[^\p{L}\p{N}\p{M}_]+/u);
  return words.filter(Boolean).join("_").replace(/^\d/, "_$&");
}

/** The indexes of the names that fit a field best: exactly if any does, and by its own name before its others. */
export function matchesOf(field: Pick<DeclaredField, "name" | "headers">, names: readonly string[]): number[] {
  for (const wanted of [field.name, ...field.headers]) {
    for (const simplify of [(name: string) => name.trim(), looseName]) {
      const key = simplify(wanted);
      const found = names.flatMap((name, index) => (key !== "" && simplify(name) === key ? [index] : []));
      if (found.length > 0) return found;
    }
  }
  return [];
}

/**
 * Lines up the files' columns with the declared fields and with each other. They come in the order of the fields if
 * those cover every named column, and otherwise in that of the files.
 */
export function planColumns({ fields, options }: Job, headers: readonly Header[]): PlannedColumn[] {
  const declared = fields.map((field) => ({
    name: field.name,
    type: field.type,
    sources: headers.map((header) => indexOf(field, header)),
  }));
  const inferred = options.otherColumns === "skip" ? [] : otherColumns(declared, headers, options);
  const columns: PlannedColumn[] = [...declared, ...inferred];
  if (inferred.every(({ unnamed }) => unnamed)) return columns;
  const position = ({ sources }: PlannedColumn): number => sources[0] ?? Number.MAX_SAFE_INTEGER;
  return columns.toSorted((a, b) => position(a) - position(b));
}

function indexOf(field: DeclaredField, { names, place }: Header): number {
  const [index, second] = matchesOf(field, names);
  if (index !== undefined && second === undefined) return index;
  if (index !== undefined && second !== undefined) {
    throw new UserError({
      code: "ambiguous-column",
      message: `Columns ${index + 1} ("${names[index]}") and ${second + 1} ("${names[second]}") both match the field ${field.name}.`,
      hint: "Rename one of them in the file.",
      place,
    });
  }
  throw missingColumn(field, { names, place });
}

export function missingColumn({ name, type }: DeclaredField, { names, place }: Header): UserError {
  const named = names.filter((header) => header.trim() !== "");
  const similar = named.find((header) => looseName(header).includes(looseName(name))) ?? nearestName(name, named);
  return new UserError({
    code: "missing-column",
    message: `The file has no column ${name}. Its columns are: ${named.join(", ") || "none"}.`,
    hint: `If it goes by another name, say so in fields: ${name}: { type: "${type.kind}", headers: ["${similar ?? "..."}"] }.`,
    place,
  });
}

function otherColumns(
  declared: readonly PlannedColumn[],
  headers: readonly Header[],
  options: LoadOptions,
): PlannedColumn[] {
  const taken = new Set(declared.map(({ name }) => name.toLowerCase()));
  const columns = new Map<string, PlannedColumn & { sources: (number | undefined)[] }>();
  headers.forEach(({ names }, file) => {
    const used = new Set(declared.map(({ sources }) => sources[file]));
    const repeats = new Map<string, number>();
    names.forEach((header, index) => {
      if (used.has(index)) return;
      const loose = looseName(header);
      repeats.set(loose, (repeats.get(loose) ?? 0) + 1);
      const key = `${loose} ${repeats.get(loose)}`;
      const column = columns.get(key) ?? {
        ...asStored(freeName(columnName(header) || `column_${index + 1}`, taken), options),
        sources: [],
        unnamed: header.trim() === "",
      };
      column.sources[file] = index;
      columns.set(key, column);
    });
  });
  return [...columns.values()];
}

/** The stored table's spelling of a name, and its type there, if the rows are to join a table that has it. */
export function asStored(name: string, { storedColumns = [] }: LoadOptions): Pick<Field, "name"> & Partial<Field> {
  const names = storedColumns.map((column) => column.name);
  return storedColumns[matchesOf({ name, headers: [] }, names)[0] ?? -1] ?? { name };
}

/** Takes the name, with a number after it if it is taken already. */
export function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${wanted}_${count}`;
  taken.add(name.toLowerCase());
  return name;
}
