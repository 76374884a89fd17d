import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MOST_HELD_LENGTH = 2 ** 24;
const PIECE_BYTES = 2 ** 20;

/** Text that waits to be printed: in memory while it is short, and then in a file that has no name. */
export class Spool {
  /** Why some of the text could not be kept. Writing never throws, as that would stop the script that gives it. */
  failure?: Error;
  private readonly held: string[] = [];
  private length = 0;
  private file?: number;

  write(text: string): void {
    if (this.failure) return;
    this.held.push(text);
    if ((this.length += text.length) <= MOST_HELD_LENGTH) return;
    try {
      this.file ??= openNameless();
      for (const piece of this.held.splice(0)) writeFileSync(this.file, piece);
    } catch (error) {
      this.failure = error as Error;
      this.discard();
    }
  }

  /** Each piece is good only until the next is asked for. */
  *pieces(): Generator<string | Buffer> {
    const { file } = this;
    if (file === undefined) return yield* this.held;
    const buffer = Buffer.allocUnsafe(PIECE_BYTES);
    for (let at = 0, size; (size = readSync(file, buffer, 0, PIECE_BYTES, at)) > 0; at += size)
      yield buffer.subarray(0, size);
  }

  discard(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
    this.held.length = 0;
  }
}

/** The system removes such a file however the process ends, so no rows are left lying about. */
function openNameless(): number {
  const path = join(tmpdir(), `sqlxc-rows-${randomUUID()}`);
  const file = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return file;
}
