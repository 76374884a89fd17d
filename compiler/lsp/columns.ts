import { siteOfKey, type Site } from "../base/diagnostic.js";
import { fullName, type TableName } from "../base/table-name.js";
import { fold } from "../googlesql/analysis/names.js";
import type { Action } from "../model/action.js";
import { noteOn } from "./markdown.js";
import { indexesOf, type ColumnOrigin, type Occurrence, type ScriptIndex } from "./occurrences.js";
import type { Snapshot } from "./snapshot.js";

type StoredColumn = Extract<ColumnOrigin, { kind: "stored" }>;

/** A description is looked for only so many tables upstream. */
const MOST_TABLES_FOLLOWED = 20;

function identityOf(origin: ColumnOrigin): string {
  const owner =
    origin.kind === "stored" ? fullName(origin.table) : `${origin.site.file.path}:${origin.site.range.start}`;
  return `${owner} ${fold(origin.path.join("."))}`;
}

/** The action that makes a stored column, and what gives the column in its SQL. */
function producerOf(
  snapshot: Snapshot,
  { table, path }: StoredColumn,
): { action?: Action; site?: Site; origin?: ColumnOrigin } {
  const action = snapshot.compilation.graph.find(table);
  const [name = "", ...fields] = path;
  const { site, origin } = indexesOf(snapshot, action ? [action] : [])[0]?.outputColumn(name) ?? {};
  return { action, site, origin: origin && { ...origin, path: [...origin.path, ...fields] } };
}

/** The column of the script's own table that has this origin. */
function asOutput(snapshot: Snapshot, scriptIndex: ScriptIndex, origin: ColumnOrigin): StoredColumn | undefined {
  const { action } = scriptIndex;
  for (const { name } of snapshot.checkOf(action)?.columns ?? []) {
    const own = scriptIndex.outputColumn(name)?.origin;
    const leading = own && { ...origin, path: origin.path.slice(0, own.path.length) };
    if (leading && identityOf(leading) === identityOf(own))
      return { kind: "stored", table: action.target, path: [name, ...origin.path.slice(own.path.length)] };
  }
  return undefined;
}

/** The nearest description: the action's own of a column that it gives, or else one from upstream. */
export function describeColumn(snapshot: Snapshot, occurrence: Occurrence): string | undefined {
  const { scriptIndex } = occurrence;
  let origin = scriptIndex.originOf(occurrence);
  const own = origin && asOutput(snapshot, scriptIndex, origin);
  let note = own && noteOn(scriptIndex.action, own.path);
  for (let followed = 0; !note && origin?.kind === "stored" && followed < MOST_TABLES_FOLLOWED; followed++) {
    const producer = producerOf(snapshot, origin);
    note = noteOn(producer.action, origin.path);
    origin = producer.origin;
  }
  return note;
}

export function definitionOfColumn(snapshot: Snapshot, occurrence: Occurrence): Site | undefined {
  const origin = occurrence.scriptIndex.originOf(occurrence);
  return origin?.kind === "stored" ? siteOfColumn(snapshot, origin.table, origin.path) : origin?.site;
}

export function siteOfColumn(snapshot: Snapshot, table: TableName, path: readonly string[]): Site | undefined {
  const { action, site } = producerOf(snapshot, { kind: "stored", table, path });
  // A load, a source and a declaration have no SQL, but their configs may name the column.
  const config = action && snapshot.siteOf(action);
  return site ?? (config && siteOfKey(config, path));
}

/** The occurrences in the SQL that makes the column, and in the actions that read its table. */
export function usesOfColumn(snapshot: Snapshot, occurrence: Occurrence): Site[] {
  const { graph } = snapshot.compilation;
  const origin = occurrence.scriptIndex.originOf(occurrence);
  if (!origin) return [];
  const stored = origin.kind === "stored" ? origin : asOutput(snapshot, occurrence.scriptIndex, origin);
  const producer = stored && producerOf(snapshot, stored);
  const origins = [origin, stored, producer?.origin?.kind === "written" ? producer.origin : undefined];
  const identities = new Set(origins.filter((found) => found !== undefined).map(identityOf));
  const actions = new Set([
    ...snapshot.actionsIn(occurrence.site.file.path),
    ...(producer?.action ? [producer.action, ...graph.dependentsOf(producer.action)] : []),
  ]);
  return indexesOf(snapshot, [...actions])
    .flatMap(({ occurrences }) => occurrences)
    .filter((other) => {
      const found = other.scriptIndex.originOf(other);
      return found && identities.has(identityOf(found));
    })
    .map(({ site }) => site);
}
