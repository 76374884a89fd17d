import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { writeWhole } from "../base/files.js";
import { didYouMean } from "../base/validate.js";
import { counted } from "../base/wording.js";
import { diskFiles } from "../dataform/project/disk.js";
import type { ProjectFiles } from "../dataform/project/files.js";
import { isSqlx, SETTINGS_FILES, SOURCE_FOLDERS, stemOf } from "../dataform/project/layout.js";
import { readSqlxcSettings, type FormatSettings } from "../dataform/project/sqlxc-settings.js";
import { isScript } from "../dataform/sqlx/regions.js";
import { printable } from "../terminal/text.js";
import { findAlteredSql } from "./compare.js";
import { formatFile } from "./index.js";

export interface FormatOptions {
  /** Globs from the project's folder, as in Dataform, or the names of files without their extension. */
  readonly actions?: readonly string[];
  readonly ignoreJsFiles?: boolean;
  /** Changes no file. */
  readonly check?: boolean;
}

export interface FileOutcome {
  readonly path: string;
  readonly status: "changed" | "unchanged" | "leftAlone";
  /** Why it was left alone. */
  readonly problem?: Diagnostic;
}

export async function formatProject(folder: string, options: FormatOptions): Promise<FileOutcome[]> {
  const files = diskFiles(folder);
  if (SETTINGS_FILES.every((path) => files.read(path) === undefined)) {
    const hint = "Give the project's folder, and name any single files with --actions.";
    throw new UserError({ code: "no-project", message: `${folder} has no ${SETTINGS_FILES.join(" or ")}.`, hint });
  }
  const { format: settings } = readSqlxcSettings(files);
  const proposals: Proposal[] = [];
  for (const path of chooseFiles(files, options)) proposals.push(await propose(files, path, settings));
  const texts = proposals.flatMap(({ path, text }) => (text === undefined ? [] : [[path, text] as const]));
  const altered = findAlteredSql(files, Object.fromEntries(texts));
  return proposals.map(({ path, text, problem: found }): FileOutcome => {
    let problem = found ?? altered.find(({ place }) => place?.file === path);
    if (text !== undefined && !options.check) problem ??= replaceFile(files, path, text);
    return { path, status: problem ? "leftAlone" : text === undefined ? "unchanged" : "changed", problem };
  });
}

interface Proposal extends Omit<FileOutcome, "status"> {
  /** Absent if the file stays as it is. */
  readonly text?: string;
}

async function propose(files: ProjectFiles, path: string, settings?: FormatSettings): Promise<Proposal> {
  try {
    const saved = files.read(path) ?? "";
    const { text, problem } = await formatFile({ path, text: saved }, settings);
    return { path, text: text === saved ? undefined : text, problem };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { path, problem: error.diagnostics[0] };
  }
}

function chooseFiles(files: ProjectFiles, { actions = [], ignoreJsFiles }: FormatOptions): string[] {
  const isWanted = (path: string): boolean =>
    (isSqlx(path) || (!ignoreJsFiles && isScript(path))) && !path.split("/").includes("node_modules");
  const all = SOURCE_FOLDERS.flatMap((folder) => files.list(folder)).filter(isWanted);
  const chosen = actions.flatMap((pattern) => {
    const matches = [
      ...globSync(pattern, { cwd: files.root }).filter(isWanted),
      ...all.filter((path) => stemOf(path) === pattern),
    ];
    if (matches.length > 0) return matches;
    const hint =
      didYouMean(pattern, [...all, ...all.map(stemOf)]) ?? 'Give a path or a glob, such as "definitions/marts/*".';
    throw new UserError({ code: "unknown-action", message: `No file to format matches "${pattern}".`, hint });
  });
  return [...new Set(actions.length > 0 ? chosen : all)].sort();
}

function replaceFile({ root }: ProjectFiles, path: string, text: string): Diagnostic | undefined {
  const target = join(root, path);
  try {
    accessSync(target, constants.W_OK);
    writeWhole(target, text);
    return undefined;
  } catch (error) {
    const message = `The file cannot be written (${(error as NodeJS.ErrnoException).code}), and is as it was.`;
    return { code: "unwritable-file", severity: "error", message, place: { file: path } };
  }
}

export function describeOutcomes(outcomes: readonly FileOutcome[], { check }: FormatOptions): string[] {
  const labels = {
    changed: check ? "not formatted" : "formatted",
    unchanged: "already formatted",
    leftAlone: "left alone",
  };
  const counts = Object.entries(labels).flatMap(([status, label]) => {
    const { length } = outcomes.filter((outcome) => outcome.status === status);
    return length > 0 ? `${counted(length, "file")} ${label}` : [];
  });
  const changed = outcomes.filter(({ status }) => status === "changed");
  const advice = check && changed.length > 0 ? " Run sqlxc format." : "";
  return [
    ...changed.map(({ path }) => `${labels.changed} ${printable(path)}`),
    counts.length > 0 ? `${counts.join(", ")}.${advice}` : "There are no files to format.",
  ];
}
