import { flag, oneOf, parsedBy, text, texts, wholeNumber, type ReadKeys } from "../../base/validate.js";
import type { FieldConfig, LoadSource } from "../../model/action.js";

const character = parsedBy("one character", (value) =>
  typeof value === "string" && value.length === 1 ? value : undefined,
);

const FILE_COLUMN = "source_file";

const on = ["load"] as const;

/** The config keys that only a load takes. Each goes into its `LoadSource` under the same name. */
export const LOAD_KEYS = {
  from: { on, shape: text, about: "The file or glob to load, absolute or from the project's folder." },
  orFrom: { on, shape: text, about: "The file or glob to load if the first matches nothing." },
  sheet: { on, shape: text, about: "The name of the sheet to load from a workbook." },
  otherColumns: { on, shape: oneOf("keep", "skip"), about: "Whether columns that fields does not list are loaded." },
  sourceFileColumn: { on, shape: text, about: "A column to add, holding each row's file." },
  append: { on, shape: flag, about: "Adds the rows of each new file, and keeps those of files since removed." },
  changedFiles: {
    on,
    shape: oneOf("replace", "append"),
    about: "Whether the rows of a changed file replace those that were appended from it, or join them.",
  },
  sample: { on, shape: flag, about: "The files are sample data, which only the local engine loads." },
  format: {
    on,
    shape: oneOf("csv", "jsonl", "parquet", "xlsx"),
    about: "The files' format, if their names do not show it.",
  },
  encoding: { on, shape: text, about: "The files' text encoding, such as windows-1252." },
  encodingHint: { on, shape: text, about: "What to tell the user when a file is not in the encoding." },
  delimiter: { on, shape: character, about: "The character between cells." },
  skipRows: { on, shape: wholeNumber, about: "How many lines lie above the header." },
  header: { on, shape: flag, about: "Whether the first row holds the names of the columns." },
  totalRow: { on, shape: oneOf("keep", "skip"), about: "Whether rows that look like totals are loaded." },
  noteRow: { on, shape: oneOf("keep", "skip"), about: "Whether rows that look like notes on the table are loaded." },
  repeatedHeader: { on, shape: oneOf("keep", "skip"), about: "Whether rows that repeat the header are loaded." },
  decimalSeparator: { on, shape: oneOf(".", ","), about: "The character before a number's fraction." },
  dateOrder: { on, shape: oneOf("DMY", "MDY", "YMD"), about: "The order of day, month and year in dates." },
  dateOrderHint: { on, shape: text, about: "What to tell the user when the order of day and month is in doubt." },
  nullMarkers: { on, shape: texts, about: "Cells that mean NULL, besides empty ones." },
} as const;

export function loadSourceOf(options: ReadKeys<typeof LOAD_KEYS>, fields: readonly FieldConfig[]): LoadSource {
  const given: typeof options = Object.fromEntries(Object.entries(options).filter(([key]) => key in LOAD_KEYS));
  const sourceFileColumn = given.sourceFileColumn ?? (given.append ? FILE_COLUMN : undefined);
  return { ...given, from: given.from ?? "", fields, sourceFileColumn };
}
