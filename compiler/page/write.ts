import { closeSync, openSync, readSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../base/diagnostic.js";
import { writeWhole } from "../base/files.js";
import { prepareFolder, WORK_FOLDER } from "../base/work-folder.js";
import type { Compilation } from "../dataform/compile.js";
import { readFacts } from "./facts.js";
import { gatherPage, type PageRequest } from "./gather.js";
import { renderPage } from "./html.js";
import type { PageData } from "./page-data.js";

const DEFAULT_NAME = "docs.html";
const INDEX_NAME = "index.html";
/** The template has it near its start. */
const OWN_MARK = '<meta name="generator" content="sqlxc">';
const MARK_WITHIN_BYTES = 512;

/** Writes the page whole or not at all. `out` is a file, or a folder to hold an index.html. */
export async function writePage(
  compilation: Compilation,
  request: PageRequest & { readonly out?: string },
): Promise<{ path: string; data: PageData }> {
  const path = request.out ? fileFor(request.out) : join(request.projectFolder, WORK_FOLDER, DEFAULT_NAME);
  refuseToOverwrite(path);
  const data = await gatherPage(compilation, await readFacts(compilation.graph, request), request);
  if (request.signal?.aborted) throw new UserError({ code: "stopped", message: "The page was not written." });
  prepareFolder(dirname(resolve(path)));
  writeWhole(path, renderPage(data));
  return { path, data };
}

function fileFor(out: string): string {
  const isFolder = /[\\/]$/.test(out) || statSync(out, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? join(out, INDEX_NAME) : out;
}

function refuseToOverwrite(path: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (!existing || (existing.isFile() && (existing.size === 0 || startOf(path).includes(OWN_MARK)))) return;
  throw new UserError({
    code: "not-a-page",
    message: `${path} is not a page that sqlxc wrote, so it was left as it is.`,
    hint: "Name another file with --out, or remove this one.",
  });
}

function startOf(path: string): Buffer {
  const start = Buffer.alloc(MARK_WITHIN_BYTES);
  const descriptor = openSync(path, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return start;
}
