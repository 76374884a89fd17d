import type { Options } from "csv-parse";
import { MOST_ROW_BYTES } from "../reader.js";

export interface Dialect {
  /** One character, and a space if the file puts one after it. */
  readonly delimiter: string;
  /** What comes before a quote within a quoted value. */
  readonly escape: string;
  /** The semicolons that a spreadsheet puts after each line, when it saves a file that it failed to split. */
  readonly padding: string;
}

/** Every line gives a record, of any length. A quote within a cell, as in `12" pipe`, is text. */
export function parserOptions({ delimiter, escape, padding }: Dialect, onRow: (cells: string[]) => void): Options {
  const paddings = Array.from({ length: padding.length + 1 }, (_, shorter) => padding.slice(shorter));
  return {
    escape,
    delimiter: [...new Set([delimiter, delimiter.slice(0, 1)])],
    record_delimiter: paddings.flatMap((pad) => [`${pad}\r\n`, `${pad}\n`, `${pad}\r`]),
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MOST_ROW_BYTES,
    raw: true,
    on_record(parsed: unknown) {
      const { record, raw } = parsed as { record: string[]; raw: string };
      onRow(record.map((cell) => unpadded(cell, raw, escape)));
      return null;
    },
  };
}

/** The parser leaves the quotes on a value if spaces or tabs follow them, as some banks write it. */
function unpadded(cell: string, line: string, escape: string): string {
  if (!cell.startsWith('"')) return cell;
  const trimmed = cell.trimEnd();
  if (trimmed === cell || trimmed.length < 2 || !trimmed.endsWith('"')) return cell;
  const areQuotesText = line.includes(`"${cell.replaceAll('"', `${escape}"`)}"`);
  return areQuotesText ? cell : trimmed.slice(1, -1);
}

/** Where only an escape makes sense: `"7\" pipe"`, or `"pipe 7\""` with no later quote that could close it. */
const BACKSLASHED_QUOTE = /\\"(?:[^",;\t|\r\n]|"[,;\t|\r\n][^"]*(?:"[^",;\t|\r\n]|$))/;
/** A quote written twice, which is not an empty value. */
const DOUBLED_QUOTE = /[^\\,;\t|\r\n]""|[,;\t|\r\n]""[^,;\t|\r\n]/;

/** How the text writes a quote within quotes, if it shows that. Spark and R's `write.table` use a backslash. */
export function escapeIn(text: string): string | undefined {
  if (text.includes('""') && DOUBLED_QUOTE.test(text)) return '"';
  return BACKSLASHED_QUOTE.test(text) ? "\\" : undefined;
}

/** How many lines a record takes up. */
export function linesOf(row: readonly string[]): number {
  let lines = 1;
  for (const cell of row) if (/[\r\n]/.test(cell)) lines += cell.split(/\r\n?|\n/).length - 1;
  return lines;
}
