import { isUtf8 } from "node:buffer";
import { closeSync, constants, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../../base/diagnostic.js";
import type { ProjectFiles } from "./files.js";

const MAX_FILE_MIB = 16;
const MAX_FILE_BYTES = MAX_FILE_MIB * 2 ** 20;
const FIRST_BUFFER_BYTES = 2 ** 16;
const REPLACEMENT_CHARACTER = "\uFFFD";
const ABSENT = new Set(["ENOENT", "ENOTDIR", "EISDIR", "ELOOP"]);

export function diskFiles(folder: string): ProjectFiles {
  const root = resolve(folder);
  return {
    root,
    list: (path) => [...filesBelow(root, path, [])],
    read: (path) => unlessAbsent(path, () => readText(`${root}/${path}`, path)),
  };
}

function unlessAbsent<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    if (ABSENT.has(code)) return undefined;
    throw new UserError({
      code: "unreadable-file",
      message: `${path} cannot be read (${code}).`,
      place: { file: path },
    });
  }
}

/** Follows links, except one that leads where a link on the way here (`linked`) already led. */
function* filesBelow(root: string, folder: string, linked: readonly string[]): Generator<string> {
  for (const entry of unlessAbsent(folder, () => readdirSync(`${root}/${folder}`, { withFileTypes: true })) ?? []) {
    const path = `${folder}/${entry.name}`;
    if (entry.name.startsWith(".")) continue;
    if (entry.isFile()) yield path;
    else if (entry.isDirectory()) yield* filesBelow(root, path, linked);
    else if (entry.isSymbolicLink()) yield* filesBehindLink(root, path, linked);
  }
}

function filesBehindLink(root: string, path: string, linked: readonly string[]): Iterable<string> {
  const target = unlessAbsent(path, () => realpathSync(`${root}/${path}`));
  if (target === undefined || linked.includes(target)) return [];
  return statSync(target).isDirectory() ? filesBelow(root, path, [...linked, target]) : [path];
}

/** Shared by every read, and grown as needed. Measuring a file by reading it saves a system call. */
let buffer = Buffer.alloc(FIRST_BUFFER_BYTES);

/** Reads the file into `buffer`, and gives its length. It stops soon after the limit. */
function readBytes(location: string): number {
  const descriptor = openSync(location, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    let length = 0;
    for (let read = -1; read !== 0 && length <= MAX_FILE_BYTES; length += read) {
      if (length === buffer.length) buffer = Buffer.concat([buffer], 2 * length);
      read = readSync(descriptor, buffer, length, buffer.length - length, null);
    }
    return length;
  } finally {
    closeSync(descriptor);
  }
}

function readText(location: string, path: string): string {
  const length = readBytes(location);
  if (length > MAX_FILE_BYTES) {
    throw new UserError({
      code: "file-too-large",
      message: `${path} is larger than ${MAX_FILE_MIB} MiB, the most that a source file may hold.`,
      hint: 'Split it up. If it holds data, keep that in a data file and read it with type: "load".',
      place: { file: path },
    });
  }
  const text = buffer.toString("utf8", 0, length);
  if (!text.includes(REPLACEMENT_CHARACTER) || isUtf8(buffer.subarray(0, length))) return text;
  throw new UserError({
    code: "not-utf-8",
    message: `${path} is not UTF-8 text, so some of its characters would be lost.`,
    hint: "Save it with the encoding UTF-8.",
    place: { file: path, line: text.slice(0, text.indexOf(REPLACEMENT_CHARACTER)).split("\n").length },
  });
}
