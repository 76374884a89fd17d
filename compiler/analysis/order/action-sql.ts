// Finds and rewrites all the SQL in an action. A value is known for SQL by its members and not by its key, so that SQL
// under a new config key is never overlooked.

import { editSql, isSql, joinSql, type Edit, type Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import { fromConfig, scriptOf } from "../../lower/script.js";
import type { Action, Body } from "../../model/action.js";

export interface Rewriter {
  /** Given each script or expression of the action. */
  readonly edits: (sql: Sql) => readonly Edit[];
  /** Given each name of a table outside its SQL, such as its target. */
  readonly table?: (name: TableName) => TableName;
}

const isBody = (value: object): value is Body => "preOperations" in value && "query" in value;
const isTableName = (value: object): value is TableName => "dataset" in value && "name" in value;

/** These are SQL too, though kept as plain text. */
const SQL_AS_TEXT = ["updatePartitionFilter", "incrementalPredicates", "deleteMissingWhere"];

export function rewriteAction<T extends Action>(action: T, rewriter: Rewriter): T {
  const rewrite = (value: unknown, key?: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => rewrite(item, key));
    if (typeof value === "string" && key && SQL_AS_TEXT.includes(key)) {
      return (rewrite(fromConfig(action, value)) as Sql).text;
    }
    if (typeof value !== "object" || value === null) return value;
    if (isSql(value)) return editSql(value, rewriter.edits(value));
    if (isBody(value)) return rewriteBody(value, rewriter);
    if (isTableName(value)) return rewriter.table?.(value) ?? value;
    return Object.fromEntries(
      Object.entries(value).map(([name, member]) => [name, name === "metadata" ? member : rewrite(member, name)]),
    );
  };
  return rewrite(action) as T;
}

/** A block may open in a pre-operation and close in a post-operation, so the parts can only be read as one. */
function rewriteBody({ preOperations, query, postOperations }: Body, rewriter: Rewriter): Body {
  const pieces = [...preOperations, query, ...postOperations];
  const statements = pieces.map((piece) => scriptOf([piece]));
  const edits = rewriter.edits(joinSql(statements));
  let nextStart = 0;
  const edited = pieces.map((piece, index) => {
    const start = nextStart;
    nextStart += statements[index]?.text.length ?? 0;
    const own = edits
      .filter(({ range }) => range.start >= start && range.start < nextStart)
      .map(({ range, text }) => ({ text, range: { start: range.start - start, end: range.end - start } }));
    return editSql(piece, own);
  });
  const queryIndex = preOperations.length;
  return {
    preOperations: edited.slice(0, queryIndex),
    query: edited[queryIndex] ?? query,
    postOperations: edited.slice(queryIndex + 1),
  };
}

/** Each script and expression of the action, as `rewriteAction` meets them. Every run asks, so nothing is copied. */
export function sqlOf(action: Action): Sql[] {
  const found: Sql[] = [];
  const collect = (value: unknown, key?: string): void => {
    if (typeof value === "string" && key && SQL_AS_TEXT.includes(key)) found.push(fromConfig(action, value));
    if (typeof value !== "object" || value === null) return;
    if (Array.isArray(value)) for (const item of value) collect(item, key);
    else if (isSql(value)) found.push(value);
    else if (isBody(value)) found.push(scriptOf([...value.preOperations, value.query, ...value.postOperations]));
    else for (const [name, member] of Object.entries(value)) if (name !== "metadata") collect(member, name);
  };
  collect(action);
  return found;
}
