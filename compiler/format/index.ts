// The formatter. It cuts a file into sections, gives JavaScript to Prettier, and lays out SQL from its tokens (`sql/`),
// since a `${}` may stand for any part of a query and so there is no tree. It changes only layout and the case of
// keywords: each result is compared with the old text (`compare.ts`), and a file that would differ otherwise is left
// alone, with the reason. Formatting a formatted file changes nothing.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import type { SourceFile } from "../base/source.js";
import { grouped } from "../base/wording.js";
import type { FormatSettings } from "../dataform/project/sqlxc-settings.js";
import { meaningOfSections } from "./compare.js";
import { formatScript, meaningOfCode } from "./javascript.js";
import { leaveAlone } from "./left-alone.js";
import { formatSqlx, sectionsOfFile } from "./sqlx.js";

export interface Formatted {
  /** The text as it was, if there is a `problem`. */
  readonly text: string;
  /** Why the file was left alone. */
  readonly problem?: Diagnostic;
}

const BYTE_ORDER_MARK = "\uFEFF";
const LINE_END = /\r\n?|\n/g;
/** Far above what people write by hand. BigQuery takes no longer query. */
const MAX_CHARACTERS = 2 ** 20;
const MOST_PASSES = 4;

/**
 * Formats the text of a .sqlx, .js or .ts file, as `path` says, and does no I/O. A byte-order mark stays, and every
 * line ends as the first one did.
 */
export async function formatFile({ path, text: saved }: SourceFile, settings: FormatSettings = {}): Promise<Formatted> {
  const mark = saved.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const [lineEnd = "\n"] = /\r\n?|\n/.exec(saved) ?? [];
  const file = { path, text: saved.slice(mark.length).replace(LINE_END, "\n") };
  try {
    return { text: mark + (await formatAndCompare(file, settings)).replaceAll("\n", lineEnd) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { text: saved, problem: error.diagnostics[0] };
  }
}

async function formatAndCompare(file: SourceFile, settings: FormatSettings): Promise<string> {
  if (file.text.length > MAX_CHARACTERS) leaveAlone(file, `it has more than ${grouped(MAX_CHARACTERS)} characters`);
  const isSqlx = file.path.endsWith(".sqlx");
  const text = await settle(file, (one) => (isSqlx ? formatSqlx : formatScript)(one, settings));
  if (text === file.text) return text;
  const meaningOf = async (one: SourceFile): Promise<string> =>
    isSqlx ? meaningOfSections(one, sectionsOfFile(one)) : meaningOfCode(one.text, one);
  // Text that can no longer be read has changed too.
  const after = await meaningOf({ ...file, text }).catch(() => undefined);
  return after !== undefined && after === (await meaningOf(file))
    ? text
    : leaveAlone(file, "formatting would change more than its layout");
}

/** A line end that one pass puts after a `${}` binds the next, so the first pass is not always the last. */
async function settle(file: SourceFile, format: (file: SourceFile) => Promise<string>): Promise<string> {
  let { text } = file;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const next = await format({ ...file, text });
    if (next === text) return text;
    text = next;
  }
  return leaveAlone(file, "its layout would change each time that it is formatted");
}
