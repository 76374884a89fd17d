import type { Sql } from "../../base/sql.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { FUNCTIONS } from "../../googlesql/functions/index.js";
import { isTemporary, partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import { nodesIn, tableMentions, type TableMention } from "../../googlesql/syntax/table-mentions.js";
import type { Path } from "../../googlesql/syntax/tree/index.js";

// Only the syntax is looked at. That needs no table's columns, so it is as cheap and as sure on BigQuery as locally.

export interface Mention extends TableMention {
  readonly table: TableName;
  /** It starts like a table's alias, so if there is no such table it is an array, as in `FROM t, t.items`. */
  readonly mayBeArray: boolean;
}

/** All that the outcome of some SQL depends on. Each doubt is a clause, such as "it calls RAND". */
export interface Reading {
  /** Of lasting tables and views. */
  readonly mentions: readonly Mention[];
  /** Those that are neither built in nor made by the SQL itself. */
  readonly functions: readonly TableName[];
  /** Why the same inputs may give other rows. */
  readonly variation?: string;
  /** Why we can't tell all that it reads or does. */
  readonly doubt?: string;
}

type SyntaxNode = ReturnType<typeof nodesIn>[number];

/** These are written like calls, but are not in the table of functions. */
const CALL_LIKE_SYNTAX = new Set(["WEEK", "GROUPING", "TYPEOF"]);

const keyOf = (path: Path): string => partsOf(path).join(".").toUpperCase();

/** The SQL may change `own` without that raising a doubt. */
export function readSql(sql: Sql, own?: TableName): Reading {
  const { tree, diagnostics } = parseScript(sql);
  if (diagnostics.length > 0) return { mentions: [], functions: [], doubt: "its SQL could not be parsed" };
  const nodes = nodesIn(tree);
  const mentions = lastingMentions(tableMentions(tree), nodes);
  const calls = unknownCalls(nodes);
  const doubts = [
    ...nodes.map(doubtAbout),
    ...mentions.map((mention) => doubtAboutTable(mention, own)),
    ...calls.map((call) => (call.parts.length === 1 ? `it calls ${keyOf(call)}` : undefined)),
  ];
  return {
    mentions,
    functions: calls.filter(({ parts }) => parts.length > 1).map((call) => tableNameOf(partsOf(call))),
    variation: nodes.map(variationIn).find(Boolean),
    doubt: doubts.find(Boolean),
  };
}

/** Whether a script may change the rows of a lasting table. Altering `own`, as to set its options, does not count. */
export function mayChangeRows(sql: Sql, own: TableName): boolean {
  const { tree, diagnostics } = parseScript(sql);
  const nodes = nodesIn(tree);
  const altered = new Set(nodes.flatMap((node) => (node.kind === "alter" ? [node.name] : [])));
  const changes = ({ use, table, path }: Mention): boolean =>
    use === "change" || (use === "define" && !(altered.has(path) && isSameTable(table, own)));
  const isOpaque = (node: SyntaxNode): boolean =>
    node.kind === "service"
      ? /^LOAD/.test(node.construct)
      : ["execute", "call"].includes(node.kind) && Boolean(doubtAbout(node));
  return diagnostics.length > 0 || nodes.some(isOpaque) || lastingMentions(tableMentions(tree), nodes).some(changes);
}

function lastingMentions(mentions: readonly TableMention[], nodes: readonly SyntaxNode[]): Mention[] {
  const aliases = new Set(
    nodes.map((node) => {
      if ("alias" in node && node.alias) return node.alias.name.toLowerCase();
      return node.kind === "table" && "path" in node ? node.path.parts.at(-1)?.name.toLowerCase() : undefined;
    }),
  );
  return mentions
    .map((mention) => {
      const parts = partsOf(mention.path);
      return { ...mention, table: tableNameOf(parts), mayBeArray: aliases.has(parts[0]?.toLowerCase() ?? "") };
    })
    .filter(({ table }) => !isTemporary(table));
}

function unknownCalls(nodes: readonly SyntaxNode[]): Path[] {
  const defined = new Set(nodes.flatMap((node) => (node.kind === "createFunction" ? [keyOf(node.name)] : [])));
  const isKnown = (key: string): boolean => FUNCTIONS.has(key) || CALL_LIKE_SYNTAX.has(key) || defined.has(key);
  return nodes
    .flatMap((node) => (node.kind === "call" || node.kind === "tableFunction" ? [node] : []))
    .flatMap((node) => ("name" in node && !isKnown(keyOf(node.name)) ? [node.name] : []));
}

function variationIn(node: SyntaxNode): string | undefined {
  if (node.kind === "sample") return "it takes a random sample";
  if (node.kind === "systemVariable") return `it reads ${node.name}`;
  if (node.kind === "createFunction" && node.body.kind !== "expression" && node.body.kind !== "table") {
    return "it defines a function that is not written in SQL";
  }
  // CURRENT_DATE needs no brackets.
  const name = node.kind === "name" ? keyOf(node) : node.kind === "call" && "name" in node ? keyOf(node.name) : "";
  const varies = FUNCTIONS.get(name)?.varies;
  return varies === "clock" || (varies && node.kind === "call") ? `it calls ${name}` : undefined;
}

function doubtAbout(node: SyntaxNode): string | undefined {
  switch (node.kind) {
    case "execute":
      return "it uses EXECUTE IMMEDIATE";
    case "call":
      // A function's call, and a pipe's, have the same kind.
      return "safe" in node || "call" in node ? undefined : "it calls a procedure";
    case "set":
      return "names" in node && node.names.some(({ name }) => name.startsWith("@@"))
        ? "it sets a system variable"
        : undefined;
    case "object":
      return node.object === "TABLE" ? undefined : `it uses a ${node.object}`;
    case "matchRecognize":
      return "it uses MATCH_RECOGNIZE";
    case "service":
      return node.target && !node.query && /^(?:GRANT|REVOKE)|POLIC|INDEX/.test(node.construct)
        ? undefined
        : `it runs ${node.construct}`;
    case "createFunction":
      return node.temporary ? undefined : "it creates a stored function";
    case "createProcedure":
    case "createSchema":
      return "it creates more than its table";
    case "alter":
    case "drop":
      return "object" in node && !/^TABLE$|VIEW$/.test(node.object)
        ? `it changes a ${node.object.toLowerCase()}`
        : undefined;
    default:
      return undefined;
  }
}

function doubtAboutTable({ table, use, isInThePast }: Mention, own: TableName | undefined): string | undefined {
  if (isInThePast) return `it reads the past of ${shortName(table)}`;
  return use === "read" || (own && isSameTable(table, own)) ? undefined : `it changes ${shortName(table)}`;
}

/** SQL may leave the project out. */
export function isSameTable(mentioned: TableName, table: TableName): boolean {
  return fullName({ project: table.project, ...mentioned }) === fullName(table);
}
