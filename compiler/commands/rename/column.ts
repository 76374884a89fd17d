// Renames a column. Its own table's SQL gets the new name, and each table that passes the column on under its name is
// renamed in turn, up to where a query gives it an alias. The edits are then tried: the project must compile to exactly
// the SQL that was worked out, so that a shared piece of JavaScript cannot change a table that was not meant.

import { UserError, type Diagnostic, type Site } from "../../base/diagnostic.js";
import { formatPlace } from "../../base/source.js";
import { editSql, writtenSite } from "../../base/sql.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { formatType, type Field } from "../../base/types.js";
import { didYouMean } from "../../base/validate.js";
import type { Compilation } from "../../dataform/compile.js";
import type { Catalog, CatalogTable } from "../../googlesql/analysis/index.js";
import { fold, named } from "../../googlesql/analysis/names.js";
import { pathOf } from "../../googlesql/statements/names.js";
import { nameOfToken, tokenize } from "../../googlesql/syntax/index.js";
import { fieldsOf, isErrorTable, writtenName, type Action } from "../../model/action.js";
import { formerColumnEdits, withRelationships } from "./config-edits.js";
import { placeOfSite, refusal, refuse, withChanges, wordPattern, type FileChanges, type Names } from "./edits.js";
import { fragmentsOf, type Fragment } from "./fragments.js";
import { locateEdits, type LocatedEdit } from "./locate.js";
import type { CheckedProject } from "./project.js";
import { ScriptRename, type Followed, type NameEdit } from "./script.js";

/** Where a rename starts: at a column of the action's table, or at the names that `firstEdits` picks in its SQL. */
export interface Start {
  readonly action: Action;
  readonly firstEdits?: (script: ScriptRename) => readonly NameEdit[];
}

export interface ColumnChanges extends FileChanges {
  /** The tables in which the column gets the new name. */
  readonly tables: readonly TableName[];
}

/** Starts at the alias that is written at `site`, which need not be a column of the action's table. */
export function startAtAlias(action: Action, { file, range }: Site): Start {
  const isThere = (script: ScriptRename, { token }: NameEdit): boolean => {
    const site = writtenSite(script.sql, token);
    return site?.file.path === file.path && site.range.start === range.start;
  };
  const firstEdits = (script: ScriptRename): NameEdit[] =>
    script
      .waysToName()
      .filter((way) => way.some((edit) => isThere(script, edit)))
      .sort((a, b) => b.length - a.length)[0] ?? [];
  return { action, firstEdits };
}

export async function renameInSql(project: CheckedProject, start: Start, names: Names): Promise<ColumnChanges> {
  const spread = new Spread(project, start, names);
  const wanted = [...spread.run()].flatMap(([fragment, edits]) => edits.map((edit) => ({ fragment, edit })));
  if (wanted.length === 0) refuse(`There is no ${names.from} here that can be renamed.`, start.action.place);
  const located = locateEdits(project, wanted, names);
  const tables = [...spread.renamed.values()].map(({ before }) => before.table);
  const actions = tables.flatMap((table) => project.compilation.graph.find(table) ?? []);
  const edits = [
    ...withRelationships(located),
    ...actions.flatMap((action) => formerColumnEdits(project, action, located, names)),
  ];
  const changed = project.compile(withChanges(project.files, { edits }));
  requireIntendedSql(project, changed, located, names);
  await project.requireNoNewError(changed);
  return { edits, tables };
}

/** Works out the edits of every fragment, as the new name spreads from table to table. */
class Spread {
  /** The tables whose column is renamed, by full name. */
  readonly renamed = new Map<string, { readonly before: CatalogTable; readonly after: CatalogTable }>();

  constructor(
    private readonly project: CheckedProject,
    private readonly start: Start,
    private readonly names: Names,
  ) {}

  run(): Map<Fragment, readonly NameEdit[]> {
    const { action, firstEdits } = this.start;
    if (!firstEdits) this.startAtTable(action);
    const edits = new Map<Fragment, readonly NameEdit[]>();
    const seenWith = new Map<Fragment, number>();
    const word = wordPattern(this.names.from);
    const position = ({ action: owner }: Fragment): number =>
      this.project.checker.positionOf(owner) ?? Number.MAX_SAFE_INTEGER;
    const fragments = [...this.project.fragments.values()]
      .filter(({ role, sql }) => role === "build" || sql.text.search(word) >= 0)
      .sort((a, b) => position(a) - position(b));
    // A script may read its own table, or without ref a later one, so it is gone through again when that is renamed.
    for (let known = -1; known < this.renamed.size;) {
      known = this.renamed.size;
      for (const fragment of fragments) {
        const count = [...this.renamed.values()].filter(({ before }) => mayName(fragment, before.table)).length;
        const isStart = firstEdits && fragment.role === "build" && this.isOwn(fragment.action);
        if (seenWith.get(fragment) === count || (count === 0 && !isStart)) continue;
        seenWith.set(fragment, count);
        edits.set(fragment, this.follow(fragment, isStart ? firstEdits : undefined));
      }
    }
    return edits;
  }

  /** An error table is made by the same query as its table. */
  private isOwn(action: Action): boolean {
    const { action: own } = this.start;
    return action === own || (isErrorTable(action) && fullName(action.errorsOf) === fullName(own.target));
  }

  private startAtTable(action: Action): void {
    const { from } = this.names;
    const name = writtenName(action);
    if (action.kind === "declaration")
      refuse(`${name} is made outside this project, so its columns cannot be renamed here.`, action.place);
    if (isErrorTable(action)) {
      refuse(`${name} has its columns from ${action.errorsOf.name}.`, action.place, "Rename the column there.");
    }
    const { columns = [], incomplete } = this.tableNamed(action.target) ?? {};
    if (named(columns, from).length === 0) {
      const message =
        incomplete || columns.length === 0
          ? `No column ${from} of ${name} is known.`
          : `${name} has no column ${from}.`;
      refuse(
        message,
        action.place,
        didYouMean(
          from,
          columns.map((column) => column.name),
        ),
      );
    }
    if (action.kind === "load" && named(fieldsOf(action), from).length === 0) {
      refuse(`${from} has its name from the loaded files.`, action.place, "Declare it in fields first.");
    }
    for (const own of this.project.compilation.graph.actions.filter((other) => this.isOwn(other)))
      this.rename(own.target, action);
  }

  private tableNamed(table: TableName): CatalogTable | undefined {
    const found = this.project.checker.catalogBefore().table(pathOf(table));
    return found?.kind === "table" ? found : undefined;
  }

  private rename(table: TableName, maker: Action): void {
    const before = this.tableNamed(table);
    const { from, to } = this.names;
    if (!before?.columns || named(before.columns, from).length === 0) return;
    if (named(before.columns, to).length > 0) refuse(`${shortName(table)} has a column ${to} already.`, maker.place);
    if (this.project.sources.fixtures.has(shortName(table))) {
      refuse(
        `The fixture of ${shortName(table)} has the column too.`,
        maker.place,
        "Move the fixture away, and mend it afterwards.",
      );
    }
    const columns = before.columns.map((column) =>
      fold(column.name) === fold(from) ? { ...column, name: to } : column,
    );
    this.renamed.set(fullName(before.table), { before, after: { ...before, columns } });
  }

  private catalogFor({ action, role }: Fragment, version: "before" | "after"): Catalog {
    const { checker } = this.project;
    const catalog = checker.catalogBefore(role === "build" ? action : undefined);
    // An operation may well create its table without OR REPLACE.
    const own =
      action.kind === "operations" && role === "build" ? this.project.checks.get(action)?.products.tables : [];
    return {
      ...catalog,
      table: (path) => {
        const found = catalog.table(path);
        if (
          found?.kind !== "table" ||
          (!found.columns && own?.some(({ table }) => shortName(table) === shortName(found.table)))
        )
          return found;
        return this.renamed.get(fullName(found.table))?.[version] ?? found;
      },
    };
  }

  private follow(fragment: Fragment, firstEdits: Start["firstEdits"]): readonly NameEdit[] {
    const catalogs = { before: this.catalogFor(fragment, "before"), after: this.catalogFor(fragment, "after") };
    const script = new ScriptRename(fragment.sql, this.names, catalogs);
    const blindSpot = script.blindSpot();
    if (blindSpot) throw new UserError([blindSpot]);
    const first = firstEdits?.(script) ?? [];
    const mustName = fragment.makes && this.tableNamed(fragment.makes);
    const givesOldName = ({ tables }: Pick<Followed, "tables">): boolean =>
      tables.some(
        ({ table, columns = [] }) =>
          mustName && shortName(table) === shortName(mustName.table) && named(columns, this.names.from).length > 0,
      );

    let followed = script.follow(first);
    if (!followed.conflict && mustName && this.renamed.has(fullName(mustName.table)) && givesOldName(followed)) {
      followed = this.withNewName(script, fragment, givesOldName);
    }
    if (followed.conflict) throw new UserError([followed.conflict]);
    if (fragment.role === "build") this.noteTables(script.tablesBefore, followed.tables, fragment.action);
    return followed.edits;
  }

  /** Tries each name in the script that the column may have its own from. */
  private withNewName(
    script: ScriptRename,
    { action, role }: Fragment,
    givesOldName: (followed: Followed) => boolean,
  ): Followed {
    let conflict: Diagnostic | undefined;
    for (const way of script.waysToName()) {
      const followed = script.follow(way);
      if (!followed.conflict && !givesOldName(followed)) return followed;
      conflict ??= followed.conflict;
    }
    const subject = role === "rows" ? "This test" : writtenName(action);
    const message = `${subject} does not name ${this.names.from} itself, but gets it through * or PIVOT.`;
    const { compilation, checks } = this.project;
    const hasColumn = (other: Action): boolean => named(checks.get(other)?.columns ?? [], this.names.from).length > 0;
    const upstream = compilation.graph.dependenciesOf(action).find(hasColumn);
    const hint = `Rename it in ${upstream ? writtenName(upstream) : "the table that it comes from"}, or list the columns here.`;
    return { edits: [], tables: [], conflict: conflict ?? refusal(message, action.place, hint) };
  }

  private noteTables(before: Followed["tables"], after: Followed["tables"], maker: Action): void {
    const { from } = this.names;
    for (const [index, { table, columns = [] }] of before.entries()) {
      const now: readonly Field[] = after[index]?.columns ?? [];
      const nested = columns.find(({ type }, at) => fold(formatType(type)) !== fold(formatType(now[at]?.type ?? type)));
      if (nested) {
        const message = `The column ${nested.name} of ${shortName(table)} has a field that is named after ${from}.`;
        refuse(message, maker.place, `Give the field its own name first, with ${from} AS ${from}.`);
      }
      if (named(columns, from).length > 0 && named(now, from).length === 0) this.rename(table, maker);
    }
  }
}

const mayName = ({ sql }: Fragment, { dataset, name }: TableName): boolean =>
  sql.text.includes(name) && sql.text.includes(dataset) && sql.text.search(wordPattern(name)) >= 0;

/** Throws a `UserError` unless each fragment of `changed` is the old one with just its own edits. */
function requireIntendedSql(
  project: CheckedProject,
  changed: Compilation,
  located: readonly LocatedEdit[],
  names: Names,
): void {
  const fragments = fragmentsOf(changed);
  for (const fragment of project.fragments.values()) {
    const edits = located.filter((one) => one.fragment === fragment).map(({ edit }) => edit);
    const intended = edits.length > 0 ? editSql(fragment.sql, edits).text : fragment.sql.text;
    const actual = fragments.get(fragment.key)?.sql.text ?? "";
    if (actual === intended || codeOf(actual, fragment, names) === codeOf(intended, fragment, names)) continue;
    const { action } = fragment;
    // Only an edit in JavaScript can reach further than it was meant to. The likeliest is in the same file, or shared.
    const inCode = located.filter((one) => !writtenSite(one.fragment.sql, one.edit.token));
    const likelihood = ({ inFile: { file }, fragment: { role } }: LocatedEdit): number =>
      (file.path === action.place.file ? 4 : file.path.endsWith(".sqlx") ? 0 : 2) + Number(role === fragment.role);
    const [culprit] = inCode.sort((a, b) => likelihood(b) - likelihood(a));
    const message = `This text also goes into ${writtenName(action)} (${formatPlace(action.place)}), where ${names.from} must stay as it is.`;
    refuse(
      message,
      culprit ? placeOfSite(culprit.inFile) : action.place,
      "Write it out for each use first, or rename it by hand.",
    );
  }
}

/** An assertion that a config asks for quotes its conditions and picks its own aliases, so only the two names count. */
function codeOf(text: string, { action }: Fragment, { from, to }: Names): string {
  const tokens = tokenize(text).map((token) =>
    nameOfToken(token) === undefined ? token.text : `\`${fold(nameOfToken(token) ?? "")}`,
  );
  const isGenerated = action.kind === "assertion" && action.parent !== undefined;
  return tokens.filter((token) => !isGenerated || [from, to].some((name) => token === `\`${fold(name)}`)).join(" ");
}
