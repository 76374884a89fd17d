// Renames a model: its file or its `name`, and each ref, dependency, test input and spelled-out name that means it. The
// edits are then tried: the project must compile to the same SQL and the same graph, but for the name.

import { isError } from "../../base/diagnostic.js";
import type { Range, SourceFile } from "../../base/source.js";
import { placeInSql, writtenSite } from "../../base/sql.js";
import { shortName } from "../../base/table-name.js";
import type { Compilation } from "../../dataform/compile.js";
import { actionsNamedAt } from "../../dataform/config/positions.js";
import { sourceIn } from "../../dataform/project/files.js";
import { findLayout, isSqlx, SOURCE_FOLDERS, stemOf } from "../../dataform/project/layout.js";
import type { FileEdit } from "../../dataform/sqlx/object-literal.js";
import { codeOf, isScript, keyBefore, openBracketsAt, regionsOf, valueOf } from "../../dataform/sqlx/regions.js";
import { splitSqlx } from "../../dataform/sqlx/split.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import { tableMentions } from "../../googlesql/syntax/table-mentions.js";
import { definingTableOf, writtenName, writtenTarget, type Action } from "../../model/action.js";
import { formerTableEdits } from "./config-edits.js";
import { refuse, withChanges, type FileChanges, type Names } from "./edits.js";
import { fragmentsOf, type Fragment } from "./fragments.js";
import type { CheckedProject } from "./project.js";

const DEFINING_CALLS = new Set(["publish", "operate", "assert"]);

export async function renameModel(project: CheckedProject, action: Action, to: string): Promise<FileChanges> {
  const names = { from: writtenName(action), to };
  requireRenamable(project, action, to);
  const { graph } = project.compilation;
  // An error table and the assertions of a config are named after their table.
  const isDerived = (other: Action): boolean => {
    const parent = definingTableOf(other);
    return parent !== undefined && graph.find(parent) === action;
  };
  const renamed = [action, ...graph.actions.filter(isDerived)];
  const scripts = SOURCE_FOLDERS.flatMap((folder) => project.files.list(folder)).filter(isScript);
  const files = [...new Set([...scripts, ...findLayout(project.files).definitions])]
    .flatMap((path) => sourceIn(project.files, path) ?? [])
    .filter(({ text }) => text.includes(names.from));

  const { file: path } = action.place;
  const move =
    isSqlx(path) && stemOf(path) === names.from
      ? { from: path, to: `${path.slice(0, -`${names.from}.sqlx`.length)}${to}.sqlx` }
      : undefined;
  if (move && project.files.read(move.to) !== undefined) refuse(`${move.to} exists already.`, action.place);
  const edits = [
    ...files.flatMap((file) => namingStrings(project, file, renamed, names)),
    ...[...project.fragments.values()].flatMap((fragment) => spelledOutNames(fragment, renamed, names)),
    ...formerTableEdits(project, action, names),
  ];
  let changed = project.compile(withChanges(project.files, { edits, move }));
  const keepsName = ({ graph: now }: Compilation): boolean => now.find(action.target) !== undefined;
  const stillOld = keepsName(changed);
  const broken = new Set(changed.diagnostics.filter(isError).map(({ place }) => place?.file));
  if (stillOld || broken.size > 0) {
    // The name reaches a ref or a definition through a variable, so it is a string of its own in that code.
    const suspects = files.filter(
      (file) => broken.has(file.path) || isScript(file.path) || (stillOld && file.path === path),
    );
    for (const file of suspects) {
      const strings = codeOf(file).filter(
        (token, at, all) =>
          token.kind === "string" && valueOf(token) === names.from && keyBefore(all, at) !== "renamedFrom",
      );
      edits.push(...strings.map((token) => editWithin(file, token, names)));
    }
    changed = project.compile(withChanges(project.files, { edits, move }));
  }
  if (keepsName(changed))
    refuse(`The name ${names.from} is computed by JavaScript.`, action.place, "Write it out first.");
  await project.requireNoNewError(changed);
  requireSameSql(project, changed, { action, names, move });
  return { edits, move };
}

function requireRenamable({ compilation, sources }: CheckedProject, action: Action, to: string): void {
  const name = writtenName(action);
  if (action.kind === "declaration")
    refuse(`${name} is made outside this project, so it cannot be renamed here.`, action.place);
  if (definingTableOf(action)) {
    refuse(`${name} is named after its table.`, action.place, "Rename that table.");
  }
  if (action.place.file.endsWith(".yaml"))
    refuse(`${name} is defined in actions.yaml, and must be renamed by hand.`, action.place);
  if (sources.fixtures.has(shortName(action.target))) {
    refuse(
      `The fixture of ${name} is named after it.`,
      action.place,
      "Move the fixture away, and rename it afterwards.",
    );
  }
  const namesake = compilation.graph.actions.find(
    (other) => shortName(writtenTarget(other)) === shortName({ ...writtenTarget(action), name: to }),
  );
  if (namesake) refuse(`There is an action called ${to} already.`, namesake.place);
}

/** Replaces the last occurrence of the old name in the range. */
function editWithin(file: SourceFile, { start, end }: Range, { from, to }: Names): FileEdit {
  const at = start + file.text.slice(start, end).lastIndexOf(from);
  return { file, range: { start: at, end: at + from.length }, text: to };
}

/** Where the file's JavaScript and its test inputs name one of the `renamed` actions, of which the first is the model. */
function namingStrings(
  { compilation }: CheckedProject,
  file: SourceFile,
  renamed: readonly Action[],
  names: Names,
): FileEdit[] {
  const definesModel = renamed[0]?.place.file === file.path;
  const inCode = regionsOf(file).flatMap((region) => {
    const tokens = codeOf(file, [region]);
    return tokens.filter((token, at) => {
      if (!token.text.includes(names.from)) return false;
      if (actionsNamedAt(compilation.graph, tokens, at).some((action) => renamed.includes(action))) return true;
      if (!definesModel || token.kind !== "string" || valueOf(token) !== names.from) return false;
      const isConfigName =
        region.kind === "config" && keyBefore(tokens, at) === "name" && openBracketsAt(tokens, at).length === 0;
      return isConfigName || (tokens[at - 1]?.text === "(" && DEFINING_CALLS.has(tokens[at - 2]?.text ?? ""));
    });
  });
  const isRenamed = (labels: readonly string[]): boolean =>
    renamed
      .map(writtenTarget)
      .some(({ dataset, name }) => labels.at(-1) === name && (labels.at(-2) ?? dataset) === dataset);
  const inputs = (isSqlx(file.path) ? splitSqlx(file).nodes : []).flatMap((node) =>
    node.kind === "input" && isRenamed(node.labels) ? [{ start: node.start, end: node.inner.start }] : [],
  );
  return [...inCode, ...inputs].map((range) => editWithin(file, range, names));
}

function mentionsOf({ sql }: Fragment, actions: readonly Action[]): Range[] {
  const targets = actions.map(({ target }) => target).filter(({ name }) => sql.text.includes(name));
  if (targets.length === 0) return [];
  return tableMentions(parseScript(sql).tree)
    .filter(({ path }) => {
      const { project, dataset, name } = tableNameOf(partsOf(path));
      return targets.some(
        (target) =>
          target.name === name && target.dataset === dataset && (project ?? target.project) === target.project,
      );
    })
    .map(({ path }) => path.range);
}

/** Where SQL names the table without ref. */
function spelledOutNames(fragment: Fragment, renamed: readonly Action[], names: Names): FileEdit[] {
  if (fragment.role !== "build") return [];
  return mentionsOf(fragment, renamed).flatMap((range) => {
    const site = writtenSite(fragment.sql, range);
    if (site) return [editWithin(site.file, site.range, names)];
    // In `${project}.sales.orders` only the end is written out.
    const start = fragment.sql.text.lastIndexOf(names.from, range.end - names.from.length);
    const end = writtenSite(fragment.sql, { start, end: start + names.from.length });
    return end && start >= range.start ? [{ ...end, text: names.to }] : [];
  });
}

function requireSameSql(
  project: CheckedProject,
  changed: Compilation,
  { action, names, move }: { action: Action; names: Names; move?: Names },
): void {
  const fragments = fragmentsOf(changed, (path) => (path === move?.to ? move.from : path));
  const nameless = (text = ""): string => {
    const [longer = "", shorter = ""] = [names.from, names.to].sort((a, b) => b.length - a.length);
    return text.replaceAll(longer, shorter);
  };
  for (const fragment of project.fragments.values()) {
    const twin = fragments.get(fragment.key);
    const [left] = twin?.role === "build" ? mentionsOf(twin, [action]) : [];
    if (twin && left) {
      const message = `Here the name ${names.from} comes from JavaScript, and is not written as a text that can be changed.`;
      refuse(message, placeInSql(twin.sql, left), "Use ref here first, or rename it by hand.");
    }
    const isGenerated = fragment.action.kind === "assertion" && fragment.action.parent !== undefined;
    const isSame =
      isGenerated || twin?.sql.text === fragment.sql.text || nameless(twin?.sql.text) === nameless(fragment.sql.text);
    const keepsName =
      twin &&
      (fragment.action === action ||
        writtenName(fragment.action) !== names.from ||
        fragment.action.kind === "test" ||
        writtenName(twin.action) === names.from);
    if (!isSame || !keepsName || twin.action.dependencies.length !== fragment.action.dependencies.length) {
      refuse(
        `The rename would change more than a name in ${writtenName(fragment.action)}.`,
        fragment.action.place,
        "Rename it by hand.",
      );
    }
  }
}
