import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { placeInSql, sqlFromText, type Sql } from "../base/sql.js";
import { shortName } from "../base/table-name.js";
import { effectsOf } from "../googlesql/statements/script-effects.js";
import { parseScript } from "../googlesql/syntax/index.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";
import { withWarehouse, type WarehouseRequest } from "../warehouse/index.js";
import type { ScriptResult } from "../warehouse/warehouse.js";

export function onlyReads(script: string): boolean {
  return parseScript(sqlFromText(script)).tree.every(({ kind }) => kind === "query");
}

/** Runs a script. One that only reads shares the local file with other readers. */
export function runQuery(text: string, request: WarehouseRequest): Promise<ScriptResult> {
  const script = sqlFromText(text);
  const readOnly = onlyReads(text);
  return withWarehouse({ ...request, readOnly }, (warehouse) =>
    warehouse.execute(script).catch((error: unknown) => {
      throw error instanceof UserError ? new UserError([...error.diagnostics, ...changesKept(script, error)]) : error;
    }),
  );
}

/** Each statement commits by itself, so to run a failed script again could repeat what it did before it failed. */
function changesKept(script: Sql, { diagnostics: [failure] }: UserError): Diagnostic[] {
  const { tree, diagnostics } = parseScript(script);
  const failedAt = failure?.place;
  if (diagnostics.length > 0 || !failedAt || failedAt.file !== placeInSql(script, { start: 0, end: 0 })?.file)
    return [];
  const endsEarlier = ({ range }: Statement): boolean => {
    const { line = 0, column = 0 } = placeInSql(script, { start: range.end, end: range.end }) ?? {};
    return (line - (failedAt.line ?? 0) || column - (failedAt.column ?? 0)) <= 0;
  };
  const changed = new Set<string>();
  let uncommitted: string[] | undefined;
  for (const statement of tree.filter(endsEarlier)) {
    // What a block or a branch holds may not have run.
    const writes = effectsOf([statement]).changes.filter((one) => one.verb === "write" && one.statement === statement);
    const tables = writes.map(({ table }) => shortName(table));
    if (statement.kind === "transaction") {
      if (statement.step === "commit") for (const table of uncommitted ?? []) changed.add(table);
      uncommitted = statement.step === "begin" ? [] : undefined;
    } else if (uncommitted) uncommitted.push(...tables);
    else for (const table of tables) changed.add(table);
  }
  if (changed.size === 0) return [];
  const message = `The statements before that one ran, and their changes to ${[...changed].join(", ")} are stored.`;
  return [
    { code: "notice", severity: "note", message, hint: "Run only the rest of the script, or they are repeated." },
  ];
}
