import { isUtf8 } from "node:buffer";
import { createReadStream, createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { pipeline, type Readable } from "node:stream";
import { pipeline as pipe } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import iconv from "iconv-lite";
import { UserError } from "../base/diagnostic.js";
import { messageOf } from "../duckdb/errors.js";
import { shownPath, type DataFile } from "./find-files.js";
import type { InputFile, Job } from "./reader.js";

const GZIP_MAGIC = "\x1f\x8b";
const ZIP_MAGIC = "PK\x03\x04";
const OLD_WORKBOOK_MAGIC = "\xd0\xcf\x11\xe0";
const MAGIC_BYTES = 4;
const USUAL_PIECE_BYTES = 2 ** 16;
const COPIED_PIECE_BYTES = 2 ** 20;

/** Finds out from its first bytes how a file is packed. */
export async function inspectFile(
  { path, bytes, digest }: DataFile,
  projectFolder: string,
  signal: AbortSignal,
): Promise<InputFile> {
  const shown = shownPath(path, projectFolder);
  const start = Buffer.alloc(MAGIC_BYTES);
  try {
    const handle = await open(path);
    await handle.read(start, 0, MAGIC_BYTES, 0).finally(() => handle.close());
  } catch (error) {
    throw new UserError({
      code: "unreadable-file",
      message: `The file cannot be read: ${messageOf(error)}`,
      place: { file: shown },
    });
  }
  const magic = start.toString("latin1");
  const file = {
    path,
    bytes,
    digest,
    shown,
    signal,
    gzipped: magic.startsWith(GZIP_MAGIC),
    zipped: magic === ZIP_MAGIC,
  };
  if (magic !== OLD_WORKBOOK_MAGIC) return file;
  throw new UserError({
    code: "unsupported-file",
    message: "The file is a workbook in the old .xls format, or has a password, so a load cannot read it.",
    hint: "Save it as .xlsx with no password.",
    place: { file: shown },
  });
}

/** A file's bytes, unpacked. */
export async function* bytesOf(file: InputFile, pieceBytes = USUAL_PIECE_BYTES): AsyncGenerator<Buffer> {
  const raw = createReadStream(file.path, { signal: file.signal, highWaterMark: pieceBytes });
  const stream: Readable = file.gzipped ? pipeline(raw, createGunzip({ chunkSize: pieceBytes }), () => {}) : raw;
  try {
    yield* stream as AsyncIterable<Buffer>;
  } catch (error) {
    file.signal.throwIfAborted();
    throw new UserError({
      code: "unreadable-file",
      message: `The file cannot be read to its end: ${messageOf(error)}.`,
      hint: "It may be damaged or cut short. Copy or download it again.",
      place: { file: file.shown },
    });
  }
}

/** Where a file that cannot be read from start to end lies unpacked. */
export async function unpackedPath(job: Job, file: InputFile): Promise<string> {
  return file.gzipped ? writeScratch(job, bytesOf(file, COPIED_PIECE_BYTES)) : file.path;
}

/** Writes a file that is removed when the job ends, and gives its path. */
export async function writeScratch(job: Job, contents: AsyncIterable<string | Buffer>): Promise<string> {
  const path = job.scratchFile();
  await pipe(contents, createWriteStream(path)).catch((error: unknown) => {
    if (!["ENOSPC", "EDQUOT", "EFBIG"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    throw new UserError({
      code: "disk-full",
      message: `There is no room in ${tmpdir()} for a working copy of the file.`,
      hint: "Free some space, or set TMPDIR to a folder that has more.",
    });
  });
  return path;
}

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
