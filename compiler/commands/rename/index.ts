// Renames a model, a column or a WITH query in the project's files, for `sqlxc rename` and for the editor. Nothing here
// writes a file, apart from `write.ts`: a rename is a list of edits. It is all or nothing. The edited project is compiled
// and checked in memory first, and if anything but the name would change, a `UserError` names the place and the cause.

import type { Site } from "../../base/diagnostic.js";
import { writtenSite } from "../../base/sql.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { didYouMean } from "../../base/validate.js";
import { fold } from "../../googlesql/analysis/names.js";
import { writtenName, writtenTarget, type Action } from "../../model/action.js";
import { renameInSql, startAtAlias } from "./column.js";
import { refuse, type FileChanges } from "./edits.js";
import { renameModel } from "./model.js";
import type { CheckedProject } from "./project.js";
import type { NameEdit, ScriptRename } from "./script.js";

export { editsByPath, withChanges } from "./edits.js";
export { openProject, type CheckedProject } from "./project.js";

/** What is renamed. An `alias` is a column's name inside the action's SQL, and `site` is where a name is given. */
export type Renamed = { readonly action: Action } & (
  | { readonly kind: "model" }
  | { readonly kind: "column"; readonly name: string }
  | { readonly kind: "alias"; readonly name: string; readonly site: Site }
  | { readonly kind: "cte"; readonly name: string; readonly site?: Site }
);

export interface Rename extends FileChanges {
  /** The tables in which a column gets the new name. */
  readonly tables?: readonly TableName[];
}

const COLUMN_NAME = /^[a-z_]\w{0,299}$/i;
const MODEL_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,199}$/u;

export async function planRename(project: CheckedProject, renamed: Renamed, to: string): Promise<Rename> {
  const { action } = renamed;
  const from = renamed.kind === "model" ? writtenName(action) : renamed.name;
  if (!(renamed.kind === "model" ? MODEL_NAME : COLUMN_NAME).test(to)) {
    refuse(
      `${JSON.stringify(to)} cannot be the new name.`,
      undefined,
      "Use letters, digits and underscores, and start with a letter.",
    );
  }
  if (fold(from) === fold(to)) {
    refuse(`The name is ${from} already, letter case aside.`, undefined, "To change only its case, rename it twice.");
  }
  switch (renamed.kind) {
    case "model":
      return renameModel(project, action, to);
    case "column":
      return renameInSql(project, { action }, { from, to });
    case "alias":
      return renameInSql(project, startAtAlias(action, renamed.site), { from, to });
    case "cte":
      return renameInSql(project, { action, firstEdits: (script) => queryNames(script, renamed.site) }, { from, to });
  }
}

/** The edits of the WITH query that is named at `site`, or else of all that have the old name. */
function queryNames(script: ScriptRename, site: Site | undefined): NameEdit[] {
  const all = script.namedQueries();
  const there = all.filter(({ token }) => site && writtenSite(script.sql, token)?.range.start === site.range.start);
  return there.length > 0 ? there : all;
}

/** The one action that is called `name`, or `dataset.name`. */
export function findModel({ compilation }: CheckedProject, name: string): Action {
  const { actions } = compilation.graph;
  const found = actions.filter((action) => [writtenName(action), shortName(writtenTarget(action))].includes(name));
  if (found.length > 1) {
    const choices = found.map((action) => shortName(writtenTarget(action))).join(", ");
    refuse(`Several actions are called ${name}.`, undefined, `Name one of ${choices}.`);
  }
  return (
    found[0] ?? refuse(`There is no action called ${name}.`, undefined, didYouMean(name, actions.map(writtenName)))
  );
}
