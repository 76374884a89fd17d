import { siteOfKey, startOf, type Site } from "../base/diagnostic.js";
import type { Range, SourceFile } from "../base/source.js";
import { fullName } from "../base/table-name.js";
import type { Key } from "../base/validate.js";
import { actionsNamedAt, findKey, isKeyPosition, keysAround } from "../dataform/config/positions.js";
import { findLayout, SETTINGS_FILES } from "../dataform/project/layout.js";
import { SETTINGS_KEYS } from "../dataform/project/settings.js";
import type { Token } from "../dataform/sqlx/javascript.js";
import {
  codeOf,
  insideOf,
  isScript,
  ownersOf,
  regionAt,
  regionsOf,
  valueOf,
  type Region,
} from "../dataform/sqlx/regions.js";
import type { Meaning } from "../googlesql/analysis/index.js";
import { writtenName, type Action } from "../model/action.js";
import { definitionOfColumn, usesOfColumn } from "./columns.js";
import { declarationOf, declaredNames, Imports, siteOfExport, usesOfExport, type Exported } from "./includes.js";
import { indexesOf, type Occurrence } from "./occurrences.js";
import type { Snapshot } from "./snapshot.js";
import { textAt, touches, wordAt, type Cursor } from "./text.js";

export function definitionsAt(snapshot: Snapshot, cursor: Cursor): Site[] {
  const symbol = symbolAt(snapshot, cursor);
  const definition = symbol && definitionOf(snapshot, symbol, cursor.file);
  return definition ? [definition] : [];
}

export function referencesAt(snapshot: Snapshot, cursor: Cursor, context: { includeDeclaration: boolean }): Site[] {
  const symbol = symbolAt(snapshot, cursor);
  if (!symbol) return [];
  const keyOf = ({ file, range }: Site): string => `${file.path}:${range.start}`;
  const uses = new Map(usesOf(snapshot, symbol, cursor.file).map((site) => [keyOf(site), site]));
  const definition = definitionOf(snapshot, symbol, cursor.file);
  if (definition) uses.delete(keyOf(definition));
  const sorted = [...uses.values()].sort(
    (a, b) => a.file.path.localeCompare(b.file.path) || a.range.start - b.range.start,
  );
  return definition && context.includeDeclaration ? [definition, ...sorted] : sorted;
}

function definitionOf(snapshot: Snapshot, symbol: ProjectSymbol, file: SourceFile): Site | undefined {
  switch (symbol.kind) {
    case "action":
      return snapshot.siteOf(symbol.action);
    case "export":
      return siteOfExport(snapshot, symbol.exported);
    case "local": {
      const range = declarationOf(codeOf(file), symbol.name);
      return range && { file, range };
    }
    case "var": {
      const [settings] = SETTINGS_FILES.flatMap((path) => snapshot.source(path) ?? []);
      return settings && siteOfKey(startOf(settings), ["vars", symbol.name]);
    }
    case "sql": {
      const { occurrence } = symbol;
      const range = aliasRangeOf(occurrence.meaning);
      return range ? occurrence.scriptIndex.locate(range)?.site : definitionOfColumn(snapshot, occurrence);
    }
    case "key":
      return undefined;
  }
}

function usesOf(snapshot: Snapshot, symbol: ProjectSymbol, file: SourceFile): Site[] {
  switch (symbol.kind) {
    case "action":
      return usesOfAction(snapshot, symbol.action);
    case "export":
      return usesOfExport(snapshot, symbol.exported);
    case "local":
      return codeOf(file)
        .filter(({ text }) => text === symbol.name)
        .map((range) => ({ file, range }));
    case "var":
      return usesOfVar(snapshot, symbol.name);
    case "sql":
      return symbol.occurrence.meaning.kind === "value"
        ? usesOfColumn(snapshot, symbol.occurrence)
        : usesOfAlias(symbol.occurrence);
    case "key":
      return [];
  }
}

/** Where the script names a WITH query, or a table in FROM. */
function aliasRangeOf(meaning: Meaning): Range | undefined {
  if (meaning.kind === "namedQuery") return meaning.definition;
  return meaning.kind === "rangeVariable" ? meaning.variable.range : undefined;
}

function usesOfAlias({ meaning, scriptIndex }: Occurrence): Site[] {
  const alias = aliasRangeOf(meaning);
  const uses = scriptIndex.occurrences.filter((other) => alias && aliasRangeOf(other.meaning)?.start === alias.start);
  return uses.map(({ site }) => site);
}

/** The strings that name the action. Where a file has none, the holes that compute its name. */
function usesOfAction(snapshot: Snapshot, action: Action): Site[] {
  const { graph } = snapshot.compilation;
  const name = writtenName(action);
  const spelled = filesHolding(snapshot, name).flatMap((file) =>
    regionsOf(file).flatMap((region) => {
      const tokens = codeOf(file, [region]);
      return tokens
        .filter((token, at) => valueOf(token).endsWith(name) && actionsNamedAt(graph, tokens, at).includes(action))
        .map((token) => ({ file, range: insideOf(token) }));
    }),
  );
  const covered = new Set([action.place.file, ...spelled.map(({ file }) => file.path)]);
  const others = graph.dependentsOf(action).filter(({ place }) => !covered.has(place.file));
  const computed = indexesOf(snapshot, others)
    .flatMap(({ occurrences }) => occurrences)
    .filter(({ meaning }) => meaning.kind === "table" && fullName(meaning.table) === fullName(action.target));
  return [...spelled, ...computed.map(({ site }) => site)];
}

function usesOfVar(snapshot: Snapshot, name: string): Site[] {
  return filesHolding(snapshot, name).flatMap((file) =>
    codeOf(file)
      .filter(({ text }, at, tokens) => text === name && isVar(tokens, at))
      .map((range) => ({ file, range })),
  );
}

function filesHolding(snapshot: Snapshot, text: string): SourceFile[] {
  const { includes, definitions } = findLayout(snapshot.files);
  const files = [...includes, ...definitions].flatMap((path) => snapshot.source(path) ?? []);
  return files.filter((file) => file.text.includes(text));
}

/** What the cursor is on. */
export type ProjectSymbol = { readonly range: Range } & (
  | { readonly kind: "action"; readonly action: Action }
  | { readonly kind: "sql"; readonly occurrence: Occurrence }
  | { readonly kind: "key"; readonly key: Key }
  | { readonly kind: "var"; readonly name: string }
  | { readonly kind: "export"; readonly exported: Exported }
  | { readonly kind: "local"; readonly name: string }
);

export function symbolAt(snapshot: Snapshot, cursor: Cursor, options?: { infers: boolean }): ProjectSymbol | undefined {
  const { file, offset } = cursor;
  if (SETTINGS_FILES.includes(file.path)) return inSettings(snapshot, cursor);
  const region = regionAt(cursor);
  const inCode = region && inScript(snapshot, cursor, region);
  if (inCode) return inCode;

  const actions = snapshot.actionsIn(file.path);
  const config = regionsOf(file).find(({ kind }) => kind === "config");
  const keyword = config && { start: config.start, end: config.inner.start - 1 };
  if (keyword && actions[0] && touches(keyword, offset)) return { kind: "action", action: actions[0], range: keyword };
  return region && region.kind !== "hole" ? undefined : inSql(snapshot, cursor, actions, options);
}

function inSettings({ compilation }: Snapshot, cursor: Cursor): ProjectSymbol | undefined {
  const range = wordAt(cursor);
  const name = textAt({ file: cursor.file, range });
  const key = findKey(SETTINGS_KEYS, name);
  if (Object.hasOwn(compilation.settings.vars, name)) return { kind: "var", name, range };
  return key && { kind: "key", key, range };
}

function inScript(snapshot: Snapshot, { file, offset }: Cursor, region: Region): ProjectSymbol | undefined {
  const all = codeOf(file);
  const tokens = all.filter(({ start }) => touches(region.inner, start));
  const index = tokens.findIndex((token) => ["name", "string"].includes(token.kind) && touches(token, offset));
  const range = tokens[index];
  if (!range) return undefined;
  const name = valueOf(range);

  const [action] = actionsNamedAt(snapshot.compilation.graph, tokens, index);
  if (action) return { kind: "action", action, range };
  if (isVar(tokens, index)) return { kind: "var", name, range };
  const isKey = region.kind === "config" && isKeyPosition(tokens, index);
  const key = isKey ? findKey(keysAround(tokens, index), name) : undefined;
  if (key) return { kind: "key", key, range };
  const exported = new Imports(snapshot, file, all).at(all.indexOf(range));
  if (exported) return { kind: "export", exported, range };
  if (range.kind !== "name") return undefined;
  if (isScript(file.path) && declarationOf(all, name)) {
    return { kind: "export", exported: { path: file.path, member: name }, range };
  }
  return declaredNames(all).includes(name) ? { kind: "local", name, range } : undefined;
}

const isVar = (tokens: readonly Token[], index: number): boolean => ownersOf(tokens, index).at(-1) === "vars";

function inSql(
  snapshot: Snapshot,
  { file, offset }: Cursor,
  actions: readonly Action[],
  options?: { infers: boolean },
): ProjectSymbol | undefined {
  const here = indexesOf(snapshot, actions, options)
    .flatMap(({ occurrences }) => occurrences)
    .filter(({ site }) => site.file.path === file.path && touches(site.range, offset));
  // Of all that a hole renders to, only a table at its very start says what the hole means.
  const occurrence = here.find(({ verbatim }) => verbatim) ?? here.find(isLeadingTable);
  if (!occurrence) return undefined;
  const { meaning, site } = occurrence;
  const action = meaning.kind === "table" ? snapshot.compilation.graph.find(meaning.table) : undefined;
  return action ? { kind: "action", action, range: site.range } : { kind: "sql", occurrence, range: site.range };
}

function isLeadingTable({ meaning, range, scriptIndex }: Occurrence): boolean {
  return meaning.kind === "table" && scriptIndex.script.origins.some(({ offset }) => offset === range.start);
}
