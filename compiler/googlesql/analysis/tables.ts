import type { Range } from "../../base/source.js";
import { fullName, shortName } from "../../base/table-name.js";
import type * as syntax from "../syntax/tree/index.js";
import { UNDESCRIBED_TABLE } from "./analysis.js";
import type { CatalogColumn, CatalogTable } from "./catalog.js";
import { aliased, entriesOf, fold, named, tableOf, type Table } from "./names.js";
import { read, unknownOutput } from "./output.js";
import { withPseudoColumns } from "./pseudo-columns.js";
import type { QueryDefinition, Scope } from "./scope.js";
import { dotted } from "./user-functions.js";
import { readView } from "./views.js";
import { readWildcard } from "./wildcard.js";

/** A named query, a table, a view or a wildcard, under its alias. */
export function resolveTable(node: syntax.TableItem, scope: Scope): Table {
  if (node.offset) scope.error("invalid-query", "WITH OFFSET only goes with an array.", node.offset);
  if (node.systemTime) scope.refuse("FOR SYSTEM_TIME AS OF", node.systemTime);
  const { relation, names } = readPath(node.path, scope);
  return { relation, names: aliased(names, node.alias ?? implicitAlias(node.path)) };
}

/** The last identifier, which is the whole of a path in one pair of backticks. */
function implicitAlias(path: syntax.Path): syntax.Identifier {
  const parts = path.parts.slice(path.parts.findLastIndex(({ sharesQuotes }) => !sharesQuotes));
  return { name: dotted({ ...path, parts }), range: path.range };
}

export function readPath(path: syntax.Path, scope: Scope): Table {
  const { analysis } = scope;
  const { range } = path;
  const parts = path.parts.map(({ name }) => name);
  if (parts.includes("")) return tableOf(unknownOutput(range));
  const definition = parts.length === 1 ? findDefinition(dotted(path), scope) : undefined;
  if (definition) return readDefinition(definition, range, scope);

  const found = analysis.catalog.table(parts);
  if (found && "table" in found) {
    analysis.tables.set(fullName(found.table), found.table);
    analysis.listener?.name?.(range, { kind: "table", table: found.table });
  }
  switch (found?.kind) {
    case "table":
      return scanTable(found, range, scope);
    case "view":
      return tableOf(readView(found, range, scope));
    case "wildcard":
      return readWildcard(
        found.members.map(({ suffix, table }) => ({ suffix, ...scanTable(table, range, scope) })),
        path,
        scope,
      );
    case "problem":
      analysis.report({ code: found.code, severity: "error", message: found.message, hint: found.hint }, range);
      break;
    case undefined: {
      const hint = parts.length === 1 ? scope.suggest(dotted(path), definedNames(scope)) : undefined;
      scope.error("unknown-table", `Table ${dotted(path)} was not found.`, path, hint);
    }
  }
  return tableOf(unknownOutput(range));
}

export function scanTable(
  { table, columns: stored, incomplete, pseudoColumns = [], ingestionUnit }: CatalogTable,
  range: Range,
  scope: Scope,
): Table {
  const { analysis } = scope;
  analysis.tables.set(fullName(table), table);
  if (!stored) {
    const message = `The columns of ${shortName(table)} are not known, so what uses them was not checked.`;
    analysis.report({ code: UNDESCRIBED_TABLE, severity: "note", message }, range);
  }
  const shown = stored ?? [];
  analysis.hasCollation ||= shown.some(({ collation }) => collation);
  const assumed = pseudoColumns.filter(({ name }) => named(shown, name).length === 0);
  const columns = [...shown, ...assumed].map(({ name, type, collation }: CatalogColumn) => ({
    ...analysis.column(name, type),
    ...(collation && { collation }),
  }));
  const own = entriesOf(columns, range).map((entry, at) => (at < shown.length ? entry : { ...entry, hidden: true }));
  const entries = withPseudoColumns(own, scope, ingestionUnit);
  const undescribed = !stored || incomplete ? { tables: [table] } : undefined;
  return { relation: { kind: "table", table, columns, range }, names: { entries, variables: [], undescribed } };
}

function findDefinition(name: string, scope: Scope): QueryDefinition | undefined {
  for (let level = scope.layer.queries; level; level = level.outer) {
    const definition = level.byName.get(fold(name));
    if (definition) return definition;
  }
  return undefined;
}

function* definedNames(scope: Scope): Iterable<string> {
  for (let level = scope.layer.queries; level; level = level.outer) {
    for (const { name } of level.byName.values()) yield name.name;
  }
}

function readDefinition(definition: QueryDefinition, range: Range, scope: Scope): Table {
  const { readable, name } = definition;
  if (!readable) {
    const message = `${name.name} can't be read here: a recursive query reads itself only in the last term of its own UNION.`;
    scope.error("invalid-query", message, { range });
    return tableOf(unknownOutput(range));
  }
  definition.reads++;
  scope.analysis.listener?.name?.(range, { kind: "namedQuery", columns: readable.columns, definition: name.range });
  return tableOf(read(readable, range, scope));
}
