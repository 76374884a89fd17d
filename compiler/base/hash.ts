import { createHash, hash } from "node:crypto";
import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { pipeline } from "node:stream/promises";

/** 96 bits: no two will meet by chance, and thousands fit in a table's stored state. */
const HASH_LENGTH = 16;
const CHUNK_BYTES = 2 ** 20;

/** A short stand-in for whatever can be written as JSON. */
export function hashOf(value: unknown): string {
  return hash("sha256", JSON.stringify([value]), "base64url").slice(0, HASH_LENGTH);
}

/** As `hashOfFile`, for a caller that cannot wait. */
export function hashOfFileSync(path: string): string {
  const [hasher, chunk, file] = [createHash("sha256"), Buffer.alloc(CHUNK_BYTES), openSync(path, "r")];
  try {
    for (let size; (size = readSync(file, chunk)) > 0;) hasher.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return hasher.digest("base64url").slice(0, HASH_LENGTH);
}

export async function hashOfFile(path: string): Promise<string> {
  const hasher = createHash("sha256");
  await pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), hasher);
  return hasher.digest("base64url").slice(0, HASH_LENGTH);
}
