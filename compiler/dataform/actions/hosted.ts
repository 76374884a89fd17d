import { UserError } from "../../base/diagnostic.js";
import type { SourceFile } from "../../base/source.js";
import { isRecord, oneOf, record, text, texts, wholeNumber } from "../../base/validate.js";
import { parseJson } from "../project/data.js";

const LOAD_MODES = ["REPLACE_TABLE", "APPEND", "MAXIMUM", "UNIQUE", "MERGE"] as const;

const BLANK_BY_KEY: Readonly<Record<string, unknown>> = { metadata: {}, outputs: [], execution_count: null };

function blanked(part: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(part).map(([key, value]) => [key, Object.hasOwn(BLANK_BY_KEY, key) ? BLANK_BY_KEY[key] : value]),
  );
}

/** The notebook without what its last run left in it. */
export function readNotebook(file: SourceFile): unknown {
  const notebook = parseJson(file);
  if (!isRecord(notebook) || !Array.isArray(notebook.cells)) {
    throw new UserError({ code: "malformed-file", message: `${file.path} is not a notebook: it has no cells.` });
  }
  return { ...blanked(notebook), cells: notebook.cells.filter(isRecord).map(blanked) };
}

/** Their files are named like `orders.dp.sqlx`. */
export const dataPreparationName = (name: string): string => name.replace(/\.dp$/, "");

export const errorTable = record({
  name: { shape: text, about: "The table's name." },
  schema: { alias: "dataset", shape: text, about: "Its dataset." },
  database: { alias: "project", shape: text, about: "Its Google Cloud project." },
  retentionDays: { shape: wholeNumber, about: "How many days a row is kept." },
});

export const loadMode = record({
  mode: { shape: oneOf(...LOAD_MODES), about: "Which rows are written, and how." },
  incrementalColumn: { shape: text, about: "The column that tells new rows from old." },
  uniqueKey: { shape: texts, about: "The columns on which rows are merged." },
});
