// The pieces that all of our scripts share: how statements are joined, and how a table is read whole even if it requires
// a partition filter.
import { siteOfKey } from "../base/diagnostic.js";
import { joinSql, type Origin, type Sql } from "../base/sql.js";
import { quoteName, quoteTable, type TableName } from "../base/table-name.js";
import { tokenize } from "../googlesql/syntax/lexer.js";
import type { Action, Storage } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { partitionedColumnOf } from "../model/partition-by.js";

/** The temporary table in which a script keeps its new rows. */
export const NEW_ROWS = "sqlxc_new_rows";

/** SQL that we write on behalf of an action. An error in it points at the action's config. */
export function fromConfig({ place }: Action, text: string): Sql {
  return { text, origins: [{ offset: 0, place }] };
}

/** The same, but an error in a part that was `copied` from a config key points at that key. */
export function fromKeys(action: Action, text: string, copied: Readonly<Record<string, string | undefined>>): Sql {
  const { place } = action;
  const origins: Origin[] = [{ offset: 0, place }];
  const own =
    "body" in action && action.body.query.origins.find((origin) => "file" in origin && origin.file.path === place.file);
  if (!own || !("file" in own)) return { text, origins };
  for (const [key, part] of Object.entries(copied)) {
    if (!part) continue;
    const start = Math.max(0, own.file.text.indexOf(place.lineText ?? ""));
    const site = siteOfKey({ file: own.file, range: { start, end: start } }, [key]);
    // The key may come from an include.
    if (site.range.end === start) continue;
    for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) {
      origins.push({ offset: at, ...site, verbatim: false }, { offset: at + part.length, place });
    }
  }
  return { text, origins };
}

export function scriptOf(statements: readonly Sql[]): Sql {
  return joinSql(statements.flatMap(withEnding));
}

export const isBlank = (statement: Sql): boolean => scriptOf([statement]).text.trim() === "";

const COMMENT_OR_SEMICOLON = /--|#|\*\/|;/;

function withEnding(statement: Sql): (Sql | string)[] {
  const text = statement.text.trimEnd();
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  // Nearly every statement plainly ends in code, and need not be read.
  if (lastLine !== "" && !COMMENT_OR_SEMICOLON.test(lastLine)) return [statement, ";\n"];
  const tokens = tokenize(text, { comments: true });
  const code = tokens.filter(({ kind }) => kind !== "comment");
  // BigQuery rejects an empty statement, such as what is left of `${when(false, "...")};`.
  if (code.length > 0 && code.every(({ key }) => key === ";")) return [];
  if (code.length === 0 || code.at(-1)?.key === ";") return [statement, "\n"];
  // A line comment would swallow a semicolon on its own line.
  return [statement, tokens.at(-1)?.kind === "comment" ? "\n;\n" : ";\n"];
}

/** Keeps every row, yet counts as the filter that a table may require. */
export function everyPartition(column: string): string {
  return `(${column} IS NULL OR ${column} IS NOT NULL)`;
}

/** The quoted column that each query of the table must filter on, if there is one. */
export function columnToFilter({
  partitionBy,
  requirePartitionFilter,
  additionalOptions,
}: Storage): string | undefined {
  const isRequired = requirePartitionFilter || additionalOptions?.require_partition_filter?.toUpperCase() === "TRUE";
  return isRequired && partitionBy ? columnIn(partitionBy) : undefined;
}

/** The quoted column of a partitioning such as `DATE(ts)`. Only a test of that for NULL is sure to prune partitions. */
export function columnIn(partitioning: string): string | undefined {
  const name = partitionedColumnOf(partitioning);
  return name && quoteName(name);
}

/** What follows FROM to read all of a table. */
export function wholeTable(table: TableName, storage: Storage): string {
  const column = columnToFilter(storage);
  return column ? `(SELECT * FROM ${quoteTable(table)} WHERE ${everyPartition(column)})` : quoteTable(table);
}

/** What follows FROM to read all of a table, which the project may have configured. */
export function wholeTableIn(graph: Graph, table: TableName): string {
  const action = graph.find(table);
  return wholeTable(table, action && "storage" in action ? action.storage : {});
}

/** As JSON, rows compare whatever their types, and NULL equals NULL. */
export function rowIdentity(columns: readonly string[]): string {
  return `TO_JSON_STRING(STRUCT(${columns.map(quoteName).join(", ")}))`;
}
