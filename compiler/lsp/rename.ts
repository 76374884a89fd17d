// Tells what the cursor would rename. The rename itself is that of `sqlxc rename`.

import type { Site } from "../base/diagnostic.js";
import type { Range } from "../base/source.js";
import type { Renamed } from "../commands/rename/index.js";
import { fold, named } from "../googlesql/analysis/names.js";
import { writtenName, type Action } from "../model/action.js";
import { symbolAt } from "./navigation.js";
import { indexesOf, type ColumnOrigin, type Occurrence } from "./occurrences.js";
import type { Snapshot } from "./snapshot.js";
import { textAt, wordAt, type Cursor } from "./text.js";

export interface RenameTarget {
  readonly renamed: Renamed;
  readonly name: string;
  /** The word at the cursor. */
  readonly range: Range;
}

const unquoted = (site: Site): string => textAt(site).replaceAll("`", "");

export function renameTargetAt(snapshot: Snapshot, cursor: Cursor): RenameTarget | undefined {
  const { file } = cursor;
  const symbol = symbolAt(snapshot, cursor);
  const word = wordAt(cursor);
  if (symbol?.kind === "action")
    return { renamed: { kind: "model", action: symbol.action }, name: writtenName(symbol.action), range: word };
  if (symbol && (symbol.kind !== "sql" || !symbol.occurrence.verbatim)) return undefined;
  const range = symbol?.range ?? word;
  const name = unquoted({ file, range });
  const kind = symbol?.occurrence.meaning.kind ?? "value";
  if (kind !== "value" && kind !== "namedQuery") return undefined;
  // Elsewhere, as in the config or for a column of an unknown table, the word can only be a column of this file's table.
  const owner = snapshot
    .actionsIn(file.path)
    .find((action) => named(snapshot.checkOf(action)?.columns ?? [], name).length > 0);
  const own = owner && ({ kind: "column", action: owner, name } as const);
  const renamed = (symbol && renamedBy(snapshot, symbol.occurrence, name)) ?? own;
  return renamed && { renamed, name, range };
}

function renamedBy(snapshot: Snapshot, occurrence: Occurrence, name: string): Renamed | undefined {
  const { meaning, scriptIndex } = occurrence;
  const { action } = scriptIndex;
  if (meaning.kind === "namedQuery")
    return { kind: "cte", action, name, site: scriptIndex.locate(meaning.definition)?.site };
  const origin = scriptIndex.originOf(occurrence);
  if (origin?.kind === "stored") {
    const producer = firstProducer(snapshot, origin, name);
    return producer && { kind: "column", action: producer, name };
  }
  const isAlias = origin?.path.length === 0 && fold(unquoted(origin.site)) === fold(name);
  return isAlias ? { kind: "alias", action, name, site: origin.site } : undefined;
}

/** The first table on the column's way that has it under this name, and whose SQL or config can give it another. */
function firstProducer(snapshot: Snapshot, origin: ColumnOrigin | undefined, name: string): Action | undefined {
  const producers = new Set<Action>();
  while (origin?.kind === "stored" && fold(origin.path.join(".")) === fold(name)) {
    const action = snapshot.compilation.graph.find(origin.table);
    if (!action || action.kind === "declaration" || producers.has(action)) break;
    // A loaded or declared column is renamed only when it is read directly.
    if (producers.size > 0 && !("body" in action)) break;
    producers.add(action);
    origin = indexesOf(snapshot, [action])[0]?.outputColumn(name)?.origin;
  }
  return [...producers].at(-1);
}
