import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../base/diagnostic.js";
import { writeWhole } from "../base/files.js";
import { shortName } from "../base/table-name.js";
import { changedActions } from "../dataform/recompile.js";
import { renderAction } from "../lower/index.js";
import type { Action } from "../model/action.js";

/** Starts each file that `--out` writes, so that no other file is ever replaced. */
const FILE_MARK = "-- Compiled by sqlxc.\n";

function scriptOf(action: Action): string | undefined {
  const heading = `${shortName(action.target)} (${action.kind}${action.disabled ? ", disabled" : ""}), from ${action.place.file}`;
  const sql = action.disabled ? "" : renderAction(action)?.text.trim();
  return sql === undefined ? undefined : `-- ${heading.replace(/[\r\n]/g, " ")}\n${sql && `${sql}\n`}`;
}

/**
 * A function that prints the actions' SQL, or writes it to the folder `out`, and returns remarks for the summary.
 * Called again, as when watching, it gives only the actions that have changed.
 */
export function sqlPrinter({
  out,
  quiet,
}: {
  out?: string;
  quiet?: boolean;
}): (actions: readonly Action[]) => string[] {
  let earlier: readonly Action[] | undefined;
  return (actions) => {
    const changed = changedActions(actions, earlier ?? [])
      .map((action) => ({ action, script: scriptOf(action) }))
      .filter((printed): printed is { action: Action; script: string } => printed.script !== undefined);
    if (out !== undefined) for (const { action, script } of changed) writeScript(fileOf(action, out), script);
    else if (!quiet) process.stdout.write(changed.map(({ script }) => `${script}\n`).join(""));
    const remarks = [earlier && `${changed.length} changed.`, out && `The SQL is in ${out}.`];
    earlier = actions;
    return remarks.filter((remark) => remark !== undefined);
  };
}

/** Whatever a name holds, it stays one part of the path. */
const pathPart = (name: string): string =>
  name.replace(/[^\p{L}\p{M}\p{N}_ -]/gu, (character) => `%${Buffer.from(character).toString("hex")}`);

function fileOf({ target: { project = "", dataset, name } }: Action, out: string): string {
  return join(out, pathPart(project), pathPart(dataset), `${pathPart(name)}.sql`);
}

function writeScript(file: string, script: string): void {
  try {
    if (!existsSync(file) || readFileSync(file, "utf8").startsWith(FILE_MARK)) {
      mkdirSync(dirname(file), { recursive: true });
      writeWhole(file, FILE_MARK + script);
      return;
    }
  } catch (error) {
    throw new UserError({
      code: "cannot-write",
      message: `${file} cannot be written (${(error as NodeJS.ErrnoException).code}).`,
    });
  }
  throw new UserError({
    code: "would-overwrite",
    message: `${file} was not written by sqlxc, so it is left alone.`,
    hint: "Give --out another folder.",
  });
}
