import { parseExpression } from "../expressions.js";
import { parseSystemTime } from "../from.js";
import { parseString } from "../literals.js";
import { parseIdentifier, parsePath } from "../names.js";
import { parseOptions } from "../options.js";
import type { Parser } from "../parser.js";
import { parseQuery } from "../queries.js";
import type * as tree from "../tree/index.js";
import { parseTableColumns } from "./columns.js";
import { parseFunction, parseProcedure } from "./routines.js";
import { parseConnection, parseServiceObject } from "./service.js";

/** What every CREATE has said by the end of the new name. */
export type CreationHead = Pick<tree.Creation, "name" | "ifExists" | "temporary"> & { readonly start: number };

function parseCollation(parser: Parser): string | undefined {
  return parser.acceptPhrase("DEFAULT", "COLLATE") ? parseString(parser) : undefined;
}

function parseLayout(parser: Parser): tree.Layout {
  return {
    partitionBy: parser.acceptPhrase("PARTITION", "BY") ? parseExpression(parser) : undefined,
    clusterBy: parser.acceptPhrase("CLUSTER", "BY") ? parser.list(parseExpression) : [],
  };
}

function parseTable(parser: Parser, { start, ...head }: CreationHead): tree.CreateTable {
  const { columns, keys } = parser.at("(") ? parseTableColumns(parser) : {};
  const mode = columns ? undefined : parser.acceptOneOf("LIKE", "COPY", "CLONE");
  const model = mode && { mode, path: parsePath(parser), systemTime: parseSystemTime(parser) };
  const collation = parseCollation(parser);
  const layout = parseLayout(parser);
  parseConnection(parser);
  const options = parseOptions(parser);
  const query = mode !== "COPY" && mode !== "CLONE" && parser.accept("AS") ? parseQuery(parser) : undefined;
  const range = parser.rangeFrom(start);
  return { kind: "createTable", ...head, columns, keys, model, collation, ...layout, options, query, range };
}

function parseView(parser: Parser, { start, ...head }: CreationHead, materialized: boolean): tree.Statement {
  const columns = parser.at("(")
    ? parser.bracketedList(() => ({ name: parseIdentifier(parser), options: parseOptions(parser) }))
    : undefined;
  const layout = materialized ? parseLayout(parser) : { clusterBy: [] };
  const options = parseOptions(parser);
  parser.expect("AS");
  if (materialized && parser.acceptPhrase("REPLICA", "OF")) {
    parsePath(parser);
    return { kind: "service", construct: "CREATE REPLICA", target: head.name, range: parser.rangeFrom(start) };
  }
  const query = parseQuery(parser);
  const range = parser.rangeFrom(start);
  return { kind: "createView", ...head, materialized, columns, ...layout, options, query, range };
}

function parseSchema(parser: Parser, { start, ...head }: CreationHead): tree.CreateSchema {
  const collation = parseCollation(parser);
  return { kind: "createSchema", ...head, collation, options: parseOptions(parser), range: parser.rangeFrom(start) };
}

const OBJECT_KINDS = [
  "TABLE FUNCTION",
  "TABLE",
  "VIEW",
  "MATERIALIZED VIEW",
  "SCHEMA",
  "FUNCTION",
  "PROCEDURE",
] as const;

export function parseObjectKind(parser: Parser): tree.ObjectKind | undefined {
  return OBJECT_KINDS.find((kind) => parser.acceptAll(...kind.split(" ")));
}

export function parseCreate(parser: Parser): tree.Statement {
  const { start } = parser.next();
  const replaces = parser.acceptPhrase("OR", "REPLACE");
  const temporary = parser.acceptOneOf("TEMP", "TEMPORARY") !== undefined;
  const aggregate = parser.peek().key === "FUNCTION" && parser.accept("AGGREGATE");
  const object = parseObjectKind(parser);
  if (!object) return parseServiceObject(parser, "CREATE", start);
  const keeps = parser.acceptPhrase("IF", "NOT", "EXISTS");
  if (keeps && replaces) {
    parser.report({ message: "OR REPLACE and IF NOT EXISTS cannot be used together.", range: parser.rangeFrom(start) });
  }
  const otherwise = keeps ? "keep" : "fail";
  const head: CreationHead = { start, temporary, ifExists: replaces ? "replace" : otherwise, name: parsePath(parser) };
  switch (object) {
    case "TABLE":
      return parseTable(parser, head);
    case "VIEW":
    case "MATERIALIZED VIEW":
      return parseView(parser, head, object !== "VIEW");
    case "SCHEMA":
      return parseSchema(parser, head);
    case "FUNCTION":
    case "TABLE FUNCTION":
      return { ...parseFunction(parser, head, object !== "FUNCTION"), aggregate };
    case "PROCEDURE":
      return parseProcedure(parser, head);
  }
}
