// A file's outline, and the search for a name in the whole project.

import { SymbolKind, type DocumentSymbol } from "vscode-languageserver";
import type { Site } from "../base/diagnostic.js";
import type { Range, SourceFile } from "../base/source.js";
import { formatType } from "../base/types.js";
import { isSqlx } from "../dataform/project/layout.js";
import { splitSqlx } from "../dataform/sqlx/split.js";
import { writtenName, writtenTarget, type Action } from "../model/action.js";
import { siteOfColumn } from "./columns.js";
import { indexesOf } from "./occurrences.js";
import type { Snapshot } from "./snapshot.js";
import { lineRangeOf } from "./text.js";

/** An editor shows only the first few, and asks again as the search is typed. */
const MOST_FOUND = 200;
/** Each costs an analysis of its action. */
const MOST_COLUMNS = 30;

export interface FoundSymbol {
  readonly name: string;
  readonly kind: SymbolKind;
  readonly containerName: string;
  readonly site: Site;
}

const isGenerated = (action: Action): boolean => action.kind === "assertion" && action.parent !== undefined;

/** Each action of the file, with its WITH queries and its columns, and then the file's blocks. */
export function outlineOf(snapshot: Snapshot, file: SourceFile): DocumentSymbol[] {
  const symbol = (name: string, kind: SymbolKind, range: Range, detail?: string): DocumentSymbol => {
    return { name, kind, detail, range: lineRangeOf({ file, range }), selectionRange: lineRangeOf({ file, range }) };
  };
  const isHere = (site: Site | undefined): site is Site => site?.file.path === file.path;
  const blocks = (isSqlx(file.path) ? splitSqlx(file).nodes : []).flatMap((node) => {
    const labels = "labels" in node ? node.labels : [];
    return "inner" in node && node.kind !== "hole"
      ? [symbol([node.kind, ...labels].join(" "), SymbolKind.Namespace, node)]
      : [];
  });
  const actions = snapshot.actionsIn(file.path).filter((action) => !isGenerated(action));
  const described = actions.flatMap((action): DocumentSymbol[] => {
    const site = snapshot.siteOf(action);
    if (!isHere(site)) return [];
    // The file's other actions, such as an error table, repeat the SQL of the first.
    if (isSqlx(file.path) && action !== actions[0])
      return [symbol(writtenName(action), SymbolKind.Struct, site.range, action.kind)];
    const [index] = isSqlx(file.path) ? indexesOf(snapshot, [action]) : [];
    const queries = (index?.namedQueries ?? []).flatMap(({ name, site: whole }) =>
      isHere(whole) ? [symbol(name, SymbolKind.Variable, whole.range, "WITH query")] : [],
    );
    const columns = (index ? (snapshot.checkOf(action)?.columns ?? []) : []).map(({ name, type }) => {
      const item = index?.outputColumn(name)?.site;
      return symbol(
        name,
        SymbolKind.Field,
        isHere(item) ? item.range : site.range,
        type.kind === "UNKNOWN" ? undefined : formatType(type),
      );
    });
    const own = symbol(writtenName(action), SymbolKind.Struct, site.range, action.kind);
    if (!index) return [own];
    return [
      {
        ...own,
        range: lineRangeOf({ file, range: { start: 0, end: file.text.length } }),
        children: [...blocks, ...queries, ...columns],
      },
    ];
  });
  return described.some(({ children }) => children) ? described : [...described, ...blocks];
}

/** The actions whose names have the query's letters in order, and then the columns whose names hold it. */
export function findSymbols(snapshot: Snapshot, query: string): FoundSymbol[] {
  const wanted = query.toLowerCase();
  const hasLetters = (name: string): boolean =>
    [...wanted].reduce((at, letter) => (at < 0 ? at : name.indexOf(letter, at) + 1 || -1), 0) >= 0;
  const actions = snapshot.compilation.defined.filter((action) => !isGenerated(action));
  const named = actions.filter((action) => hasLetters(writtenName(action).toLowerCase())).slice(0, MOST_FOUND);
  const columns = (wanted ? actions : []).flatMap((action) =>
    (snapshot.checkOf(action)?.columns ?? [])
      .filter(({ name }) => name.toLowerCase().includes(wanted))
      .map(({ name }) => ({ action, name })),
  );
  const found = [
    ...named.map((action) => {
      return {
        name: writtenName(action),
        kind: SymbolKind.Struct,
        containerName: writtenTarget(action).dataset,
        site: snapshot.siteOf(action),
      };
    }),
    ...columns.slice(0, MOST_COLUMNS).map(({ action, name }) => {
      return {
        name,
        kind: SymbolKind.Field,
        containerName: writtenName(action),
        site: siteOfColumn(snapshot, action.target, [name]),
      };
    }),
  ];
  return found.flatMap(({ site, ...symbol }) => (site ? [{ ...symbol, site }] : []));
}
