import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { UserError } from "../base/diagnostic.js";
import { bytesOf } from "./input-file.js";
import type { InputFile, Job } from "./reader.js";

export const UTF8 = "utf-8";

/** Each mark has one character a byte. That of UTF-32 comes first, since it starts like that of UTF-16. */
const BYTE_ORDER_MARKS = [
  ["\xef\xbb\xbf", UTF8],
  ["\xff\xfe\0\0", "utf-32le"],
  ["\0\0\xfe\xff", "utf-32be"],
  ["\xff\xfe", "utf-16le"],
  ["\xfe\xff", "utf-16be"],
] as const;

/** What iconv gives for bytes that mean nothing in their encoding. */
const REPLACEMENT = "\uFFFD";

export interface TextFile {
  readonly job: Job;
  readonly file: InputFile;
  readonly encoding: string;
}

/** Text is UTF-8, unless its byte order mark or else the load's `encoding` says otherwise. Nothing is guessed. */
export async function openText(job: Job, file: InputFile): Promise<TextFile> {
  const { encoding: named = UTF8 } = job.options;
  if (!iconv.encodingExists(named)) {
    throw new UserError({
      code: "unknown-encoding",
      message: `"${String(named)}" is not the name of an encoding.`,
      hint: 'Use one such as "utf-8", "utf-16le", "windows-1252" or "shift_jis".',
    });
  }
  let start = "";
  for await (const bytes of bytesOf(file)) if ((start += bytes.toString("latin1", 0, 4)).length >= 4) break;
  const marked = BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark))?.[1];
  return { job, file, encoding: marked ?? (/^utf-?8$/i.test(named) ? UTF8 : named) };
}

/** A file's text in pieces, without a byte order mark. It fails at bytes that are not of its encoding. */
export async function* textOf(text: TextFile): AsyncGenerator<string> {
  const decoder = iconv.getDecoder(text.encoding);
  // Unicode can also hold the replacement character itself.
  let isValid = text.encoding !== UTF8 && /^(utf|ucs)/i.test(text.encoding);
  const checked = async (piece = ""): Promise<string> => {
    if (isValid || !piece.includes(REPLACEMENT)) return piece;
    const line = await firstBadLine(text);
    if (line !== undefined) throw notInEncoding(text, line);
    isValid = true;
    return piece;
  };
  for await (const bytes of bytesOf(text.file)) yield await checked(decoder.write(bytes));
  yield await checked(decoder.end());
}

async function firstBadLine({ file, encoding }: TextFile): Promise<number | undefined> {
  const isBad = (line: string): boolean => {
    if (!/[\x80-\xff]/.test(line)) return false;
    const bytes = Buffer.from(line, "latin1");
    return encoding === UTF8 ? !isUtf8(bytes) : iconv.decode(bytes, encoding).includes(REPLACEMENT);
  };
  let [linesRead, rest] = [0, ""];
  for await (const bytes of bytesOf(file)) {
    const piece = bytes.toString("latin1");
    rest += piece;
    if (!/[\r\n]/.test(piece)) continue;
    const lines = rest.split(/\r\n|\n|\r(?!$)/);
    rest = lines.pop() ?? "";
    const bad = lines.findIndex(isBad);
    if (bad >= 0) return linesRead + bad + 1;
    linesRead += lines.length;
  }
  return isBad(rest) ? linesRead + 1 : undefined;
}

function notInEncoding({ job, file, encoding }: TextFile, line: number): UserError {
  const usualHint = job.isFixture
    ? "Save the file as UTF-8: a fixture has no key encoding, as a load has."
    : "Save the file as UTF-8, or set encoding in the load's config to the one that it was saved in.";
  return new UserError({
    code: "unknown-encoding",
    message: `The line holds bytes that are not ${encoding === UTF8 ? "UTF-8" : encoding} text.`,
    hint: `${job.options.encodingHint ?? usualHint} If the file's other lines are right, correct this one instead.`,
    place: { file: file.shown, line },
  });
}
