import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UserError } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { reviewProject } from "../commands/ci/index.js";
import { annotationsOf } from "../commands/ci/report/annotations.js";
import { defused, formatBlocks, markdownOf } from "../commands/ci/report/document.js";
import { summaryOf } from "../commands/ci/report/index.js";
import { reviewReport } from "../commands/ci/report/json.js";
import { junitOf } from "../commands/ci/report/junit.js";
import { hasPassed, type Review } from "../commands/ci/result.js";
import type { RunListener } from "../run/result.js";
import { printable } from "../terminal/text.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { untilInterrupted } from "./interrupt.js";
import { EXIT_FAILURE, printJson, printLines } from "./output.js";
import { compileOptionsOf, type ProjectFlags } from "./project-flags.js";

// This keeps a failed promise in the project's own code from ending the process.
import "./project.js";

export interface CiFlags extends ProjectFlags, Omit<EngineOptions, "warehouse"> {
  readonly base: string;
  readonly markdown?: string;
  readonly junit?: string;
  readonly annotations?: boolean;
  readonly showRows?: boolean;
  readonly hideRows?: boolean;
  readonly copySecuredRows?: boolean;
}

/** A long build should show signs of life. */
const PROGRESS: RunListener = {
  finished(results) {
    for (const { action, status } of results) {
      process.stderr.write(`${defused(printable(`${status} ${shortName(action.target)}`))}\n`);
    }
  },
};

export async function reviewAndReport(folder: string, flags: CiFlags): Promise<void> {
  const options = {
    ...flags,
    ...compileOptionsOf(flags),
    showRows: flags.hideRows ? false : flags.showRows,
    listener: flags.json ? undefined : PROGRESS,
  };
  await untilInterrupted(async (signal) => {
    const review = await reviewProject(resolve(folder), { ...options, signal });
    if (!signal.aborted) report(review, flags);
  });
}

function report(review: Review, { json, annotations, markdown, junit }: CiFlags): void {
  const summary = summaryOf(review);
  if (json) printJson(reviewReport(review));
  else printLines(formatBlocks(summary));
  if (annotations) for (const line of annotationsOf(review)) process.stderr.write(`${line}\n`);
  if (markdown) save(markdown, markdownOf(summary));
  if (junit) save(junit, junitOf(review));
  if (!hasPassed(review)) process.exitCode = EXIT_FAILURE;
}

function save(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    const message = `The report cannot be written here (${(error as NodeJS.ErrnoException).code}).`;
    throw new UserError({ code: "cannot-write", message, place: { file: path } });
  }
}
