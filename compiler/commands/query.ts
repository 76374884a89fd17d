import { isError, UserError, type Diagnostic } from "../base/diagnostic.js";
import { placeInSql, type Sql } from "../base/sql.js";
import { shortName } from "../base/table-name.js";
import { compileProject, type CompileOptions } from "../dataform/compile.js";
import { overlayFiles, type ProjectFiles } from "../dataform/project/files.js";
import { outOfScopeWrites } from "../environment/write-scope.js";
import { effectsOf } from "../googlesql/statements/script-effects.js";
import { parseScript, tokenize } from "../googlesql/syntax/index.js";
import type { Statement } from "../googlesql/syntax/tree/index.js";
import { scriptOf } from "../lower/script.js";
import type { Graph } from "../model/graph.js";
import { deferralOf, withWarehouse, type WarehouseRequest } from "../warehouse/index.js";
import type { RowSink, ScriptResult, Warehouse } from "../warehouse/warehouse.js";

const QUERY_FILE = "definitions/sqlxc_query.sqlx";

/** Whether the text is SQLX. A `${` that stands only in strings or comments may well be data, and is left as it is. */
export function hasPlaceholder(text: string): boolean {
  const code = tokenize(text).filter(({ kind }) => kind !== "string" && kind !== "bytes");
  return code.some((token) => token.text.includes("${") || text.startsWith("${", token.start));
}

/** A query in SQLX, with the project that its `ref`s lead into. */
export interface CompiledQuery extends Sql {
  readonly graph: Graph;
}

/** Compiles the text as an operation of the project, so that `ref`, vars and includes mean what they do in its files. */
export function compileQuery(text: string, files: ProjectFiles, options: CompileOptions): CompiledQuery {
  const withQuery = overlayFiles(files, { [QUERY_FILE]: `${text}\nconfig { type: "operations" }` });
  const { graph, defined, diagnostics } = compileProject(withQuery, options);
  const errors = diagnostics.filter(isError).map((error) => {
    return error.place?.file === QUERY_FILE ? { ...error, place: { ...error.place, file: "query" } } : error;
  });
  if (errors.length > 0) throw new UserError(errors);
  const own = defined.filter(({ place }) => place.file === QUERY_FILE);
  const script = scriptOf(own.flatMap((action) => (action.kind === "operations" ? action.queries : [])));
  const origins = script.origins.map((origin) => {
    const isOwn = "file" in origin && origin.file.path === QUERY_FILE;
    return isOwn ? { ...origin, file: { ...origin.file, path: "query" } } : origin;
  });
  return { ...script, origins, graph };
}

export function onlyReads(script: Sql): boolean {
  return parseScript(script).tree.every(({ kind }) => kind === "query");
}

/** Runs a script. One that only reads shares the local file with other readers. With a sink, the rows go there. */
export async function runQuery(
  script: Sql | CompiledQuery,
  request: WarehouseRequest,
  sink?: RowSink,
): Promise<ScriptResult> {
  if (request.readOnly) refuseWrites(script);
  return withWarehouse({ ...request, readOnly: request.readOnly || onlyReads(script) }, async (warehouse) => {
    const { sent, notices } = await withDeferredRefs(script, warehouse, request);
    const result = await (sink ? warehouse.executeInto(sent, sink) : warehouse.execute(sent)).catch(
      (error: unknown) => {
        throw error instanceof UserError ? new UserError([...error.diagnostics, ...changesKept(script, error)]) : error;
      },
    );
    return { ...result, notices: [...notices, ...result.notices] };
  });
}

/** A `ref` reads what it would in a run. Plain SQL means just the tables that it names. */
async function withDeferredRefs(
  script: Sql | CompiledQuery,
  warehouse: Warehouse,
  request: WarehouseRequest,
): Promise<{ sent: Sql; notices: string[] }> {
  const deferral = await deferralOf(request);
  if (!deferral || !("graph" in script)) return { sent: script, notices: [] };
  const { deferralNotice, deferReads } = await import("../run/deferral.js");
  const { script: sent, deferred } = await deferReads(script, { graph: script.graph, warehouse, deferral });
  return { sent, notices: deferralNotice(deferral.other.name, deferred) };
}

/** Before any of the script has run. What can't be parsed, or is known only when it runs, might write. */
function refuseWrites(script: Sql): void {
  const effects = effectsOf(script);
  if (effects.syntaxErrors.length > 0) throw new UserError(effects.syntaxErrors);
  const [write] = outOfScopeWrites(effects, () => false);
  if (!write) return;
  throw new UserError({
    code: "read-only",
    message: `With --read-only this is not run, as ${write.reason}.`,
    hint: "Queries, variables, and temporary tables and functions are allowed.",
    place: placeInSql(script, write.node.range),
  });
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
