// The edits that the editor offers at a place: those that mend a diagnostic, and those that rewrite sound SQL.

import { CodeActionKind } from "vscode-languageserver";
import type { Diagnostic, Site } from "../base/diagnostic.js";
import type { Range, SourceFile } from "../base/source.js";
import { nearestName } from "../base/wording.js";
import { isSqlx } from "../dataform/project/layout.js";
import { regionAt } from "../dataform/sqlx/regions.js";
import { named } from "../googlesql/analysis/names.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import { parseScript, spellName } from "../googlesql/syntax/index.js";
import { ownAlias, tableMentions } from "../googlesql/syntax/table-mentions.js";
import { writtenName, writtenTarget, type Action } from "../model/action.js";
import { indexesOf, type ScriptIndex, type Star } from "./occurrences.js";
import { canBeRead, type Snapshot } from "./snapshot.js";
import { refTo } from "./sql-completion.js";
import { siteOfPlace, textAt } from "./text.js";

export interface Fix {
  readonly title: string;
  readonly kind: CodeActionKind;
  readonly edits: readonly (Site & { readonly text: string })[];
  /** What it mends. */
  readonly diagnostic?: Diagnostic;
}

const SUGGESTION = /^Did you mean "?([^"]+?)"?\?/;
/** A diagnostic may point at the call or the key that holds the misspelt word. */
const SEARCHED_CHARACTERS = 500;

const overlaps = (a: Range, b: Range): boolean => a.start <= b.end && b.start <= a.end;

export function fixesAt(snapshot: Snapshot, { file, range }: Site): Fix[] {
  const actions = snapshot.actionsIn(file.path);
  for (const action of actions) snapshot.checkOf(action);
  const mending = snapshot.diagnostics.flatMap((diagnostic) => {
    const site = diagnostic.place?.file === file.path ? siteOfPlace(file, diagnostic.place) : undefined;
    return site && overlaps(site.range, range)
      ? [...ownFix(snapshot, diagnostic), ...suggestion(diagnostic, site)]
      : [];
  });
  const isHere = (site: Site | undefined): site is Site =>
    site?.file.path === file.path && overlaps(site.range, range) && !regionAt({ file, offset: site.range.start });
  const rewriting = indexesOf(snapshot, isSqlx(file.path) ? actions.slice(0, 1) : []).flatMap((index) => [
    ...refFixes(snapshot, index, isHere),
    ...index.stars.flatMap((star) => expansion(index, star, isHere)),
  ]);
  // An incremental table has its SQL twice.
  const keyOf = ({ title, edits }: Fix): string => `${title} ${edits[0]?.range.start}`;
  return [...new Map([...mending, ...rewriting].map((fix) => [keyOf(fix), fix])).values()];
}

function ownFix(snapshot: Snapshot, diagnostic: Diagnostic): Fix[] {
  const edits = diagnostic.fix?.edits.flatMap(({ place, text }) => {
    const file = snapshot.source(place.file);
    return file ? [{ ...siteOfPlace(file, place), text }] : [];
  });
  return diagnostic.fix && edits
    ? [{ title: diagnostic.fix.title, kind: CodeActionKind.QuickFix, edits, diagnostic }]
    : [];
}

/** Puts what the hint suggests in place of the word that the message is about. */
function suggestion(diagnostic: Diagnostic, { file, range }: Site): Fix[] {
  const [, meant] = SUGGESTION.exec(diagnostic.hint ?? "") ?? [];
  if (!meant) return [];
  const words = /[\p{L}\p{N}_]+/gu;
  const pattern = /[-.]/.test(meant) ? /[\p{L}\p{N}_.-]+/gu : words;
  const told = new Set([words, pattern].flatMap((one) => diagnostic.message.replace(/\.$/, "").match(one) ?? []));
  const typed = [...file.text.slice(range.start, range.start + SEARCHED_CHARACTERS).matchAll(pattern)].find(
    ([word]) => word !== meant && told.has(word) && nearestName(word, [meant]),
  );
  if (!typed) return [];
  const start = range.start + typed.index;
  const isBareSql =
    isSqlx(file.path) &&
    diagnostic.code === "unknown-column" &&
    !regionAt({ file, offset: start }) &&
    file.text[start - 1] !== "`";
  const edit = { file, range: { start, end: start + typed[0].length }, text: isBareSql ? spellName(meant) : meant };
  return [{ title: `Change ${typed[0]} to ${meant}`, kind: CodeActionKind.QuickFix, edits: [edit], diagnostic }];
}

type SiteTest = (site: Site | undefined) => site is Site;

/** For each table of the project that is named without ref. */
function refFixes(snapshot: Snapshot, index: ScriptIndex, isHere: SiteTest): Fix[] {
  const { actions } = snapshot.compilation.graph;
  return tableMentions(parseScript(index.script).tree).flatMap(({ path, isOwnAlias }) => {
    const { site, verbatim } = index.locate(path.range) ?? {};
    const meanings = index.occurrences
      .filter(({ range }) => range.start === path.range.start)
      .map(({ meaning }) => meaning.kind);
    const isWhole =
      verbatim && isHere(site) && textAt(site) === index.script.text.slice(path.range.start, path.range.end);
    if (!isWhole || meanings.some((kind) => kind !== "table")) return [];
    const { project, dataset, name } = tableNameOf(partsOf(path));
    const isMeant = (action: Action): boolean =>
      [action.target, writtenTarget(action)].some(
        (target) =>
          target.name === name &&
          (path.parts.length === 1 || (target.dataset === dataset && (project ?? target.project) === target.project)),
      );
    // A ref gives the whole name in backticks, which is no alias.
    const alias = ownAlias(path);
    const usesAlias =
      isOwnAlias && !alias.includes(".") && index.script.text.toLowerCase().includes(`${alias.toLowerCase()}.`);
    return actions
      .filter((action) => canBeRead(action) && isMeant(action))
      .map((action) => {
        const hole =
          action === index.action
            ? "${self()}"
            : refTo(action, actions.filter((other) => writtenName(other) === writtenName(action)).length > 1);
        return {
          title: `Write ${hole}`,
          kind: CodeActionKind.QuickFix,
          edits: [{ ...site, text: usesAlias ? `${hole} AS ${spellName(alias)}` : hole }],
        };
      });
  });
}

function expansion(index: ScriptIndex, { node, entries, variables }: Star, isHere: SiteTest): Fix[] {
  const written = ({ range }: { range: Range }): string => index.script.text.slice(range.start, range.end);
  const { site, verbatim } = index.locate(node.range) ?? {};
  if (!verbatim || !isHere(site) || textAt(site) !== written(node)) return [];
  const kept = entries.filter(({ name }) => named(node.except, name).length === 0);
  if (kept.some(({ name }) => name === "") || (node.operand && node.operand.kind !== "name")) return [];
  const items = kept.map((entry) => {
    const name = spellName(entry.name);
    const replacement = node.replace.find((one) => named([one.name], entry.name).length > 0);
    if (replacement) return `${written(replacement.value)} AS ${name}`;
    if (node.operand) return `${written(node.operand)}.${name}`;
    const needsOwner = variables.length > 1 || named(variables, entry.name).length > 0;
    const owner = variables.find(
      ({ names, name: alias }) => !alias.includes(".") && !names.value && names.entries.includes(entry),
    );
    return needsOwner && owner ? `${spellName(owner.name)}.${name}` : name;
  });
  const text = items.join(separatorAt(site.file, site.range.start));
  return [
    {
      title: `Expand ${node.operand ? `${written(node.operand)}.` : ""}* into its columns`,
      kind: CodeActionKind.RefactorRewrite,
      edits: [{ ...site, text }],
    },
  ];
}

/** Items get a line each if the first has one of its own. */
function separatorAt({ text }: SourceFile, offset: number): string {
  const lead = text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
  return lead.trim() === "" ? `,\n${lead}` : ", ";
}
