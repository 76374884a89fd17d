import type { SqlType } from "../../base/types.js";
import type { Job } from "../reader.js";
import { isOnlyARival, readSpelled, spellingsOf, type Spelling } from "../spelling/spelling.js";
import type { CsvFile } from "./csv-file.js";

/** Something like a date, of whose first two numbers one is above 12. */
const MAY_TELL_ORDER = /(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]\d|\d[-/](?:1[3-9]|[23]\d)[-/]\d/;

const ROWS_TRIED = 60;

/**
 * The spelling of a column of dates, if some value can be read in no other. Should that spelling then read every row,
 * it is the one that a survey of them all would choose, and that pass is spared.
 */
export async function presumeDateOrder(
  job: Job,
  file: CsvFile,
  { index, type }: { readonly index: number; readonly type: SqlType },
): Promise<Spelling | undefined> {
  const spellings = spellingsOf(type, job.options);
  const provenBy = (text: string): Spelling | undefined => {
    const [only, second] = spellings.filter((spelling) => readSpelled(text, spelling) !== undefined);
    return !only || second || isOnlyARival(only, job.options) ? undefined : only;
  };
  const sample = file.sample
    .slice(0, ROWS_TRIED)
    .map(({ cells }) => cells[index] ?? "")
    .filter((text) => text.trim() !== "");
  if (sample.length === 0) return spellings[0];
  const proven = sample.map(provenBy).find((spelling) => spelling !== undefined);
  if (proven) return proven;
  for await (const text of cellsTellingOrder(file, index)) return provenBy(text);
  return undefined;
}

/** Skims the text, which is far quicker than parsing it, and passes over any line that is not plainly one row. */
async function* cellsTellingOrder(file: CsvFile, index: number): AsyncGenerator<string> {
  const { delimiter, header } = file.layout;
  for await (const piece of file.skim()) {
    if (!MAY_TELL_ORDER.test(piece)) continue;
    for (const line of piece.split(/[\r\n]/).slice(1, -1)) {
      const cells = line.split(delimiter);
      const cell = cells[index]?.replaceAll('"', "") ?? "";
      if (cells.length === header.length && MAY_TELL_ORDER.test(cell)) yield cell;
    }
  }
}
