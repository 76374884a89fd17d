import { createReadStream, createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { pipeline, type Readable } from "node:stream";
import { pipeline as pipe } from "node:stream/promises";
import { createGunzip } from "node:zlib";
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
