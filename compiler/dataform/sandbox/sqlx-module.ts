import { diagnosticAt, UserError, type Site } from "../../base/diagnostic.js";
import type { Range, SourceFile } from "../../base/source.js";
import type { Origin, Sql } from "../../base/sql.js";
import { tracedStatement, tracedStatements, type Context, type Contextable } from "../actions/contextable.js";
import { stemOf } from "../project/layout.js";
import {
  splitSqlx,
  statementsOf,
  type JavaScriptBlock,
  type SqlBlock,
  type SqlxNode,
  type Statement,
} from "../sqlx/split.js";
import { compileScript, GeneratedCode, type Compiled } from "./script.js";

/** The argument of `dataform.sqlxAction`. Packages wrap that function, so the names are Dataform's. */
export interface SqlxOptions {
  readonly sqlxConfig: Record<string, unknown>;
  readonly sqlStatementCount: number;
  readonly sqlContextable: Contextable;
  readonly incrementalWhereContextable?: Contextable;
  readonly preOperationsContextable?: Contextable;
  readonly postOperationsContextable?: Contextable;
  readonly inputContextables: readonly { readonly refName: readonly string[]; readonly contextable: Contextable }[];
}

/** The main SQL, or that of one block. */
interface Part {
  readonly block?: SqlBlock;
  readonly statements: readonly Statement[];
}

/** A .sqlx file. Only its JavaScript is compiled: the SQL between the holes is never copied into code. */
export interface CompiledSqlx extends Compiled {
  /** The word `config`, or else the file's start. */
  readonly site: Site;
  readonly nodes: readonly SqlxNode[];
  readonly parts: readonly Part[];
}

/** Runs the `js` blocks, then gives the value of each hole of one part. */
type FillHoles = (context: Context, ...contextFunctions: unknown[]) => readonly string[];

/** What the compiled code returns: the config, then a function for each part. */
export type SqlxExports = readonly [Record<string, unknown>, ...FillHoles[]];

export const MODULE_PARAMETERS = "exports,require,module,__filename,__dirname";
const CONTEXT_PARAMETERS = "ctx,self,ref,resolve,name,when,incremental,schema,database,EXPECT";

const withBraces = ({ inner }: JavaScriptBlock): Range => ({ start: inner.start - 1, end: inner.end + 1 });

/** Throws a `UserError` if the file is malformed. */
export function compileSqlx(file: SourceFile): CompiledSqlx {
  const { nodes, diagnostics } = splitSqlx(file);
  if (diagnostics.length > 0) throw new UserError(diagnostics);
  const config = nodes.findLast((node): node is JavaScriptBlock => node.kind === "config");
  const scripts = nodes.filter((node): node is JavaScriptBlock => node.kind === "js");
  const parts = partsOf(file, nodes);

  const code = new GeneratedCode(file).glue(`(function(${MODULE_PARAMETERS}){return[`);
  if (config) code.copy(withBraces(config));
  else code.glue("{}");
  for (const part of parts) addPart(code.glue(","), part, scripts);
  const { script } = compileScript(code.glue("]})"));

  const start = config?.start ?? 0;
  return { code, script, nodes, parts, site: { file, range: { start, end: config ? start + "config".length : 0 } } };
}

function partsOf(file: SourceFile, nodes: readonly SqlxNode[]): Part[] {
  // A later block replaces an earlier one of its kind, but every input counts.
  const blocks = new Map<SqlBlock | SqlBlock["kind"], SqlBlock>();
  for (const node of nodes) if ("nodes" in node) blocks.set(node.kind === "input" ? node : node.kind, node);
  const parts: Part[] = [{ statements: statementsOf(nodes) }];
  for (const block of blocks.values()) {
    const statements = statementsOf(block.nodes);
    if (statements.length > 1 && (block.kind === "input" || block.kind === "incremental_where")) {
      const message = `An ${block.kind} block holds one statement, so it cannot be split with ---.`;
      throw new UserError([diagnosticAt({ file, range: block }, { code: "several-statements", message })]);
    }
    parts.push({ block, statements });
  }
  return parts;
}

function addPart(code: GeneratedCode, { block, statements }: Part, scripts: readonly JavaScriptBlock[]): void {
  // The outer brackets make V8 compile the function at once, and the inner braces let a script declare `name`.
  code.glue(`(function(${block?.kind === "input" ? "ctx" : CONTEXT_PARAMETERS}){{`);
  for (const script of scripts) code.copy(script.inner).glue("\n");
  code.glue(";return[");
  for (const statement of statements) {
    for (const node of statement) if (node.kind === "hole") code.glue("`").copy(node).glue("`,");
  }
  code.glue("]}})");
}

export function sqlxOptionsOf({ code: { file }, parts }: CompiledSqlx, exported: SqlxExports): SqlxOptions {
  const [config] = exported;
  const inputContextables: SqlxOptions["inputContextables"][number][] = [];
  const contextables: Partial<Record<SqlBlock["kind"] | "main", Contextable>> = {};
  parts.forEach(({ block, statements }, index) => {
    const fill = exported[index + 1] as FillHoles;
    const render = (ctx: Context): Sql[] => {
      const { self, ref, resolve, name, when, incremental, schema, database, EXPECT } = ctx;
      return assemble(
        file,
        statements,
        fill(ctx, self, ref, resolve, name, when, incremental, schema, database, EXPECT),
      );
    };
    if (block?.kind === "input")
      inputContextables.push({ refName: block.labels, contextable: tracedStatement(render) });
    else if (block?.kind === "incremental_where") contextables[block.kind] = tracedStatement(render);
    else contextables[block?.kind ?? "main"] = tracedStatements(render);
  });
  return {
    sqlxConfig: { type: "operations", ...config, name: config.name || stemOf(file.path) },
    sqlStatementCount: parts[0]?.statements.length ?? 1,
    sqlContextable: contextables.main,
    incrementalWhereContextable: contextables.incremental_where,
    preOperationsContextable: contextables.pre_operations,
    postOperationsContextable: contextables.post_operations,
    inputContextables,
  };
}

function assemble(file: SourceFile, statements: readonly Statement[], values: readonly string[]): Sql[] {
  if (!Array.isArray(values)) {
    throw new UserError({ code: "return-in-js-block", message: "A js block cannot return, except inside a function." });
  }
  let nextHole = 0;
  return statements.map((statement) => {
    let text = "";
    const origins: Origin[] = [];
    for (const node of statement) {
      const verbatim = node.kind === "text";
      origins.push({ offset: text.length, file, range: node, verbatim });
      text += verbatim ? file.text.slice(node.start, node.end) : values[nextHole++];
    }
    return { text, origins };
  });
}
