// A load that appends takes each file once. Its table's rows carry the digest of their file, so the table itself shows
// which files are new, and no record kept beside it can fall behind.
import { createHash } from "node:crypto";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { suggestFullRefresh } from "../base/suggest.js";
import { quoteName, shortName } from "../base/table-name.js";
import { counted } from "../base/wording.js";
import { findFiles, shownPath } from "../load/find-files.js";
import { fromConfig, wholeTable } from "../lower/script.js";
import type { LoadAction } from "../model/action.js";
import type { LoadedFile, StoredTable } from "../warehouse/warehouse.js";
import type { Build } from "./context.js";
import { fileColumnsOf, showsItsFiles, startsAnew } from "./kept-rows.js";
import { notice } from "./result.js";

/** The files that a load reads in this run. */
export interface NewFiles {
  readonly files: readonly LoadedFile[];
  /** The table to which their rows are added. Absent if they replace it. */
  readonly joins?: StoredTable;
  /** The digests of files whose rows give way to those of their new versions. */
  readonly replaced: readonly string[];
  readonly notes: readonly Diagnostic[];
  /** Warnings that name the files whose stored rows go, and cannot be read again. */
  readonly losses: readonly Diagnostic[];
}

interface Taken {
  readonly name: string;
  readonly digest: string;
}

interface Stored extends Taken {
  readonly rows: number;
}

/** What choosing files needs of a build, so that a dry run can choose them too. */
type FileContext = Pick<Build, "plan" | "stored" | "warehouse" | "signal">;

const FILES_NAMED = 10;

/** A file is known by its contents, so that neither a new name nor gzip makes it new. */
export async function chooseFiles(action: LoadAction, build: FileContext): Promise<NewFiles> {
  const { plan, stored } = build;
  const { source } = action;
  if (!source.append) return { files: plan.dataFiles.filesOf(action), replaced: [], notes: [], losses: [] };
  const joins = startsAnew(action, plan) ? undefined : stored;
  const named = plan.dataFiles.filesOf(action);
  const found = await withDigests(
    named.length > 0 || joins ? named : findFiles(source, plan.projectFolder),
    plan.projectFolder,
    build.signal,
  );
  const inTable = stored && (joins || showsItsFiles(action, stored)) ? await filesIn(stored, action, build) : [];
  const taken = joins ? inTable : [];

  const names = new Map(taken.map(({ name, digest }) => [digest, name]));
  const notes: string[] = found.length === 0 ? [`No file matches ${source.from}.`] : [];
  const fresh = found.filter(({ name, digest }) => {
    const earlier = names.get(digest);
    if (earlier === undefined) names.set(digest, name);
    else if (earlier !== name) notes.push(`${name} was not taken, as it holds the same as ${earlier}.`);
    return earlier === undefined;
  });

  // Old contents that are still there under another name were only moved aside, as logs are.
  const present = new Set(found.map(({ digest }) => digest));
  const freshNames = new Set(fresh.map(({ name }) => unpackedName(name)));
  const changed = taken.filter(({ name, digest }) => freshNames.has(unpackedName(name)) && !present.has(digest));
  if (changed[0] && !source.changedFiles) throw changedFile(changed[0].name);
  const replaced = source.changedFiles === "replace" ? changed : [];
  const lost = joins ? replaced : inTable.filter(({ digest }) => !present.has(digest));
  return {
    files: fresh.map(({ file, digest }) => ({ ...file, digest })),
    joins,
    replaced: replaced.map(({ digest }) => digest),
    losses: lost.length > 0 ? [lostFiles(action, lost, joins !== undefined)] : [],
    notes: notes.map(notice),
  };
}

function lostFiles({ target }: LoadAction, files: readonly Stored[], areReplaced: boolean): Diagnostic {
  const rows = counted(
    files.reduce((sum, file) => sum + file.rows, 0),
    "row",
  );
  const names = [...new Set(files.map(({ name }) => name))].toSorted();
  const more = names.length > FILES_NAMED ? ` and ${counted(names.length - FILES_NAMED, "more file")}` : "";
  const list = names.slice(0, FILES_NAMED).join(", ") + more;
  const message = areReplaced
    ? `${shortName(target)} gives up the ${rows} from the earlier contents of ${list}, as changedFiles is "replace".`
    : `--full-refresh discards ${rows} of ${shortName(target)} for good, as the load can no longer read what it took from ${list}.`;
  const hint = areReplaced ? undefined : "With protected: true, a load keeps its rows on --full-refresh.";
  return { code: "loses-rows", severity: "warning", message, hint };
}

const unpackedName = (name: string): string => name.replace(/\.gz$/, "");

export async function withDigests(
  files: readonly LoadedFile[],
  projectFolder: string,
  signal: AbortSignal = new AbortController().signal,
): Promise<(Taken & { file: LoadedFile })[]> {
  const { bytesOf, inspectFile } = await import("../load/input-file.js");
  const digested = [];
  for (const file of files) {
    const hash = createHash("sha256");
    const input = await inspectFile(file, projectFolder, signal);
    for await (const bytes of bytesOf(input)) hash.update(bytes);
    digested.push({ file, name: shownPath(file.path, projectFolder), digest: hash.digest("hex") });
  }
  return digested;
}

async function filesIn(stored: StoredTable, action: LoadAction, { warehouse }: FileContext): Promise<Stored[]> {
  const wanted = fileColumnsOf(action);
  const missing = wanted.find((name) => !stored.columns.some((column) => column.name === name));
  if (missing !== undefined) {
    throw new UserError({
      code: "cannot-append",
      message: `${shortName(action.target)} has no column ${missing}, so it does not show which files it has taken.`,
      hint: `To replace its rows with those of the files that are there now, use ${suggestFullRefresh(action.target)}.`,
    });
  }
  const query = `SELECT ${wanted.map(quoteName).join(", ")}, COUNT(*) FROM ${wholeTable(action.target, action.storage)} GROUP BY 1, 2`;
  const { rows } = await warehouse.sessionFor(action).execute(fromConfig(action, query));
  return rows.map(([name, digest, count]) => ({ name: String(name), digest: String(digest), rows: Number(count) }));
}

const changedFile = (name: string): UserError =>
  new UserError({
    code: "changed-file",
    message: "The file has changed since its rows were appended.",
    hint: `Add changedFiles: "replace" to the load's config if a changed file corrects or extends the old one, or "append" if it holds only new rows.`,
    place: { file: name },
  });
