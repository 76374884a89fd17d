// What a script reads, changes and varies on. Ordering, skipping, loss warnings, drafts, `ci` and unit tests all ask
// here, and each keeps only its own policy.
//
// Only the syntax is looked at, so the answer needs no table's columns and is the same on every engine. It lists what
// the script may do, whichever branches run, and counts a procedure's body as the script's own. What the syntax cannot
// show is listed in `opaque` and `unknownInput`, so that a caller can be sure where those are empty.

import type { Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import { FUNCTIONS } from "../functions/index.js";
import { parseExpression, parseScript, type Parsed } from "../syntax/index.js";
import { nodesIn, tableMentionsAmong, type TableMention } from "../syntax/table-mentions.js";
import type * as syntax from "../syntax/tree/index.js";
import { isTemporary, partsOf, tableNameOf } from "./names.js";

/** A place where SQL names a lasting table, view or routine. A routine that is called counts as read. */
export interface Mention extends TableMention {
  readonly table: TableName;
  /** It starts like a table's alias, so if there is no such table it is an array, as in `FROM t, t.items`. */
  readonly mayBeArray: boolean;
}

/** A statement that changes something which outlasts the script. */
export interface Change {
  readonly statement: syntax.DataChange | syntax.Definition;
  /** `write` is DML. */
  readonly verb: "write" | "create" | "alter" | "drop";
  readonly object: syntax.ObjectKind;
  readonly path: syntax.Path;
  /** For a SCHEMA, `name` is empty. */
  readonly table: TableName;
}

/** A statement whose effect its names don't show. A SET is one if it sets a system variable. */
export type OpaqueStatement =
  syntax.ExecuteImmediate | syntax.CallProcedure | syntax.ServiceStatement | syntax.SetVariables;

/** Each list is in the order of the text. */
export interface ScriptEffects {
  /** With any of these, the rest covers only what could be parsed. */
  readonly syntaxErrors: readonly Diagnostic[];
  /** At every depth, each before those within it. */
  readonly statements: readonly syntax.Statement[];
  /** Of tables and views. */
  readonly mentions: readonly Mention[];
  /** Of stored functions and procedures. */
  readonly routines: readonly Mention[];
  readonly changes: readonly Change[];
  readonly opaque: readonly OpaqueStatement[];
  /** Why the same inputs may give other rows, as a clause such as "it calls RAND". */
  readonly variation?: string;
  /** What it reads besides tables and routines, as a clause such as "it uses a MODEL". */
  readonly unknownInput?: string;
}

type Tree = readonly syntax.Statement[] | syntax.Expression;
type SyntaxNode = ReturnType<typeof nodesIn>[number];

/** These are written like calls, but are not in the table of functions. */
const CALL_LIKE_SYNTAX = new Set(["WEEK", "GROUPING", "TYPEOF"]);

const keyOf = ({ parts }: syntax.Path): string =>
  (parts.length === 1 ? (parts[0]?.name ?? "") : parts.map(({ name }) => name).join(".")).toUpperCase();

/** The effects of a script, or of statements or an expression that are parsed already. */
export function effectsOf(source: Sql | Tree): ScriptEffects {
  const { tree, diagnostics } = "origins" in source ? parseScript(source) : { tree: source, diagnostics: [] };
  const nodes = nodesIn(tree);
  const statements = "kind" in tree ? [] : tree.flatMap(withNested);
  const changes = statements.flatMap(changeBy).filter(({ table }) => !isTemporary(table));
  const calls = callsOfRoutines(nodes);
  const definitions = changes.filter(({ object }) => /FUNCTION|PROCEDURE/.test(object));
  const routines = [
    ...calls.map((path) => ({ path, use: "read" as const })),
    ...definitions.map(({ path }) => ({ path, use: "define" as const })),
  ]
    .map((mention) => ({ ...mention, isOwnAlias: false, isInThePast: false }))
    .sort((a, b) => a.path.range.start - b.path.range.start);
  const defined = new Set(statements.flatMap((one) => (one.kind === "createFunction" ? keyOf(one.name) : [])));
  const unknownCall = calls.find((path) => path.parts.length === 1 && !defined.has(keyOf(path)));
  return {
    syntaxErrors: diagnostics,
    statements,
    mentions: lasting(tableMentionsAmong(nodes), aliasesIn(nodes)),
    routines: lasting(routines),
    changes,
    opaque: statements.filter(isOpaque),
    variation: nodes.map(variationIn).find(Boolean),
    unknownInput: nodes.map(unknownInputIn).find(Boolean) ?? (unknownCall && `it calls ${keyOf(unknownCall)}`),
  };
}

/** For SQL from an action's config, which may be either. */
export function parseScriptOrExpression(sql: Sql): Parsed<Tree> {
  const script = parseScript(sql);
  if (script.diagnostics.length === 0) return script;
  const expression = parseExpression(sql);
  return expression.diagnostics.length === 0 ? expression : script;
}

/** Whether the script runs SQL that is known only when it runs. */
export function runsHiddenSql({ syntaxErrors, opaque }: ScriptEffects): boolean {
  return syntaxErrors.length > 0 || opaque.some(({ kind }) => kind === "execute" || kind === "call");
}

/** The statement, and those within it at every depth. */
export function withNested(statement: syntax.Statement): syntax.Statement[] {
  return [statement, ...statementsWithin(statement).flatMap(withNested)];
}

function statementsWithin(statement: syntax.Statement): readonly syntax.Statement[] {
  switch (statement.kind) {
    case "block":
      return [...statement.body, ...(statement.handler ?? [])];
    case "conditional":
      return [...statement.branches.flatMap(({ body }) => body), ...statement.else];
    case "loop":
    case "for":
      return statement.body;
    case "createProcedure":
      return statement.body.kind === "block" ? [statement.body] : [];
    default:
      return [];
  }
}

function changeBy(statement: syntax.Statement): Change[] {
  switch (statement.kind) {
    case "insert":
    case "update":
    case "delete":
    case "merge":
    case "truncate":
      return [change(statement, "write", "TABLE")];
    case "createTable":
      return [change(statement, "create", "TABLE")];
    case "createView":
      return [change(statement, "create", statement.materialized ? "MATERIALIZED VIEW" : "VIEW")];
    case "createFunction":
      return [change(statement, "create", statement.body.kind === "table" ? "TABLE FUNCTION" : "FUNCTION")];
    case "createProcedure":
      return [change(statement, "create", "PROCEDURE")];
    case "createSchema":
      return [change(statement, "create", "SCHEMA")];
    case "alter":
    case "drop":
      return [change(statement, statement.kind, statement.object)];
    default:
      return [];
  }
}

function change(statement: Change["statement"], verb: Change["verb"], object: Change["object"]): Change {
  const path = "target" in statement ? statement.target : statement.name;
  const table = tableNameOf(object === "SCHEMA" ? [...partsOf(path), ""] : partsOf(path));
  return { statement, verb, object, path, table };
}

function isOpaque(statement: syntax.Statement): statement is OpaqueStatement {
  if (statement.kind === "set") return statement.names.some(({ name }) => name.startsWith("@@"));
  return statement.kind === "execute" || statement.kind === "call" || statement.kind === "service";
}

function lasting(mentions: readonly TableMention[], aliases: ReadonlySet<string | undefined> = new Set()): Mention[] {
  return mentions
    .map(({ path, use, isOwnAlias, isInThePast }) => {
      const parts = partsOf(path);
      const mayBeArray = aliases.has(parts[0]?.toLowerCase() ?? "");
      return { path, use, isOwnAlias, isInThePast, table: tableNameOf(parts), mayBeArray };
    })
    .filter(({ table }) => !isTemporary(table));
}

function aliasesIn(nodes: readonly SyntaxNode[]): Set<string | undefined> {
  const aliases = new Set<string | undefined>();
  for (const node of nodes) {
    const { alias } = node as { alias?: syntax.Identifier };
    if (alias) aliases.add(alias.name.toLowerCase());
    else if (node.kind === "table" && "path" in node) aliases.add(node.path.parts.at(-1)?.name.toLowerCase());
  }
  return aliases;
}

/** The names of the functions and procedures that are called, and are not built in. */
function callsOfRoutines(nodes: readonly SyntaxNode[]): syntax.Path[] {
  return nodes
    .map((node) => ((node.kind === "call" || node.kind === "tableFunction") && "name" in node ? node.name : undefined))
    .filter((path) => path !== undefined)
    .filter((path) => !FUNCTIONS.has(keyOf(path)) && !CALL_LIKE_SYNTAX.has(keyOf(path)));
}

function variationIn(node: SyntaxNode): string | undefined {
  if (node.kind === "sample") return "it takes a random sample";
  if (node.kind === "systemVariable") return `it reads ${node.name}`;
  if (node.kind === "createFunction" && node.body.kind !== "expression" && node.body.kind !== "table") {
    return "it defines a function that is not written in SQL";
  }
  // CURRENT_DATE needs no brackets.
  if (node.kind === "name" && node.parts.length !== 1) return undefined;
  const path = node.kind === "name" ? node : node.kind === "call" && "name" in node ? node.name : undefined;
  if (!path) return undefined;
  const name = keyOf(path);
  const varies = FUNCTIONS.get(name)?.varies;
  return varies === "clock" || (varies && node.kind === "call") ? `it calls ${name}` : undefined;
}

function unknownInputIn(node: SyntaxNode): string | undefined {
  if (node.kind === "object" && node.object !== "TABLE") return `it uses a ${node.object}`;
  return node.kind === "matchRecognize" ? "it uses MATCH_RECOGNIZE" : undefined;
}
