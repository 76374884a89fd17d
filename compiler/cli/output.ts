import { fstatSync, writeFileSync } from "node:fs";
import type { Diagnostic } from "../base/diagnostic.js";

/** What it means for the command if its output is lost. */
export interface Stakes {
  /** The output only reports on work that is done, so the command has not failed. */
  readonly isOnlyReport?: boolean;
  /** What the user should know before running it again. */
  readonly advice?: string;
}

let stakes: Stakes = {};

export function setOutputStakes(given: Stakes): void {
  stakes = given;
}

/** Makes the command fail if its output does not all arrive. The work goes on, as stopping halfway would be worse. */
export function watchOutput(): void {
  const { stdout, stderr } = process;
  let lost: Error | undefined;
  const lose = (error: NodeJS.ErrnoException): void => {
    // A reader that has seen enough, such as `head`, is no failure.
    if (error.code !== "EPIPE") lost ??= error;
  };
  stdout.on("error", lose);
  stderr.on("error", () => {});
  // Node writes to a file once, and does not look at how much of it was taken.
  if (fstatSync(stdout.fd).isFile()) {
    stdout._write = (chunk: Buffer, _encoding, done): void => {
      try {
        if (!lost) writeFileSync(stdout.fd, chunk);
      } catch (error) {
        lose(error as Error);
      }
      done();
    };
  }
  process.on("exit", (code) => {
    if (!lost) return;
    const { isOnlyReport, advice } = stakes;
    const hint = advice ? `  ${advice}\n` : "";
    stderr.write(
      `${isOnlyReport ? "warning" : "error"}: The output could not all be written (${lost.message}).\n${hint}`,
    );
    if (code === 0 && !isOnlyReport) process.exitCode = EXIT_FAILURE;
  });
}

export function printLines(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(""));
}

/** Prints each piece once the one before has been taken, and stops if nobody reads on. */
export async function printPieces(pieces: Iterable<string | Buffer>): Promise<void> {
  for (const piece of pieces) if (await new Promise((taken) => process.stdout.write(piece, taken))) return;
}

let hasPrintedJson = false;

export function printJson(document: unknown): void {
  hasPrintedJson = true;
  printLines([JSON.stringify(document, null, 2)]);
}

/** With `--json`, standard output holds one document even when the work stops early. */
export function printJsonFailure(diagnostics: readonly Diagnostic[]): void {
  if (!hasPrintedJson) printJson({ ok: false, actions: [], diagnostics });
}

/** Something is wrong in the project or its data. */
export const EXIT_FAILURE = 1;

/** The command line itself is wrong. Commands report that with commander's `command.error(message)`. */
export const EXIT_WRONG_CALL = 2;
