import { parseExpression } from "../expressions.js";
import { parseSystemTime } from "../from.js";
import { isName, parsePath } from "../names.js";
import { parseOptions } from "../options.js";
import type { Parser } from "../parser.js";
import { parseQuery } from "../queries.js";
import type { Path, Query, ServiceStatement, Statement } from "../tree/index.js";
import { parseTableColumns } from "./columns.js";

/** What CREATE, ALTER and DROP can also be about. */
const SERVICE_OBJECTS = [
  "EXTERNAL TABLE",
  "EXTERNAL SCHEMA",
  "SNAPSHOT TABLE",
  "MODEL",
  "SEARCH INDEX",
  "VECTOR INDEX",
  "ROW ACCESS POLICY",
  "ALL ROW ACCESS POLICIES",
  "DATA_POLICY",
  "PROPERTY GRAPH",
  "CONNECTION",
  "CAPACITY",
  "RESERVATION",
  "ASSIGNMENT",
  "BI_CAPACITY",
  "ORGANIZATION",
  "PROJECT",
];

export function parseConnection(parser: Parser): void {
  if (parser.acceptPhrase("WITH", "CONNECTION") && !parser.accept("DEFAULT")) parsePath(parser);
}

/** Passes over clauses that only BigQuery can judge, up to the query that may end the statement. */
function parseRest(parser: Parser): Query | undefined {
  while (!parser.atStatementEnd()) {
    // A model's `AS (training_data AS (...), ...)` is no query.
    const isNamed = parser.peek().key === "(" && isName(parser.peek(2));
    if (parser.at("AS") && !isNamed && parser.peek().key !== "OF") {
      parser.next();
      return parseQuery(parser);
    }
    parser.skip();
  }
  return undefined;
}

function parseTarget(parser: Parser): Path | undefined {
  const name = isName(parser.token) ? parsePath(parser) : undefined;
  return parser.accept("ON") ? parsePath(parser) : name;
}

function parseSnapshot(parser: Parser): Pick<ServiceStatement, "clones" | "options"> {
  parser.expect("CLONE");
  return { clones: { path: parsePath(parser), systemTime: parseSystemTime(parser) }, options: parseOptions(parser) };
}

function parseExternalColumns(parser: Parser): Pick<ServiceStatement, "columns" | "hasMoreColumns"> {
  const { columns } = parseTableColumns(parser);
  if (parser.peek().key === "CONNECTION") parseConnection(parser);
  if (!parser.acceptAll("WITH", "PARTITION", "COLUMNS")) return { columns };
  if (!parser.at("(")) return { columns, hasMoreColumns: true };
  return { columns: [...columns, ...parseTableColumns(parser).columns] };
}

/** The rest of a CREATE, ALTER or DROP that began at `start` and is about no table, view, schema or routine. */
export function parseServiceObject(parser: Parser, verb: string, start: number): Statement {
  const object = SERVICE_OBJECTS.find((words) => parser.acceptAll(...words.split(" ")));
  if (!object) return parser.expected("TABLE, VIEW, SCHEMA, FUNCTION or PROCEDURE");
  const isConditional = parser.acceptAll("IF", "EXISTS") || parser.acceptPhrase("IF", "NOT", "EXISTS");
  const [construct, target] = [`${verb} ${object}`, parseTarget(parser)];
  const listed = construct === "CREATE EXTERNAL TABLE" && parser.at("(") && parseExternalColumns(parser);
  const rest = construct === "CREATE SNAPSHOT TABLE" ? parseSnapshot(parser) : { query: parseRest(parser) };
  return { kind: "service", construct, target, isConditional, ...listed, ...rest, range: parser.rangeFrom(start) };
}

export function parseAccess(parser: Parser): Statement {
  const { start, key } = parser.next();
  parser.list(parsePath);
  parser.expect("ON");
  parser.acceptOneOf("EXTERNAL", "MATERIALIZED", "SNAPSHOT");
  parser.expectOneOf("TABLE", "VIEW", "SCHEMA", "PROJECT", "MODEL", "FUNCTION", "PROCEDURE");
  const target = parsePath(parser);
  parser.expect(key === "GRANT" ? "TO" : "FROM");
  parser.list(parseExpression);
  return { kind: "service", construct: key, target, range: parser.rangeFrom(start) };
}

export function parseExport(parser: Parser): Statement {
  const { start } = parser.next();
  const object = parser.expectOneOf("DATA", "MODEL", "TABLE");
  if (object === "TABLE") parser.expect("METADATA", "FROM");
  const target = object === "DATA" ? undefined : parsePath(parser);
  parseConnection(parser);
  const options = parseOptions(parser);
  if (object === "DATA") parser.expect("AS");
  const query = object === "DATA" ? parseQuery(parser) : undefined;
  return { kind: "service", construct: `EXPORT ${object}`, target, options, query, range: parser.rangeFrom(start) };
}

export function parseLoad(parser: Parser): Statement {
  const { start } = parser.next();
  parser.expect("DATA");
  parser.expectOneOf("INTO", "OVERWRITE");
  if (!parser.acceptAll("TEMP", "TABLE")) parser.acceptAll("TEMPORARY", "TABLE");
  const target = parsePath(parser);
  parseRest(parser);
  return { kind: "service", construct: "LOAD DATA", target, range: parser.rangeFrom(start) };
}

export function parseUndrop(parser: Parser): Statement {
  const { start } = parser.next();
  parser.expect("SCHEMA");
  parser.acceptPhrase("IF", "NOT", "EXISTS");
  const target = parsePath(parser);
  parseOptions(parser);
  return { kind: "service", construct: "UNDROP SCHEMA", target, range: parser.rangeFrom(start) };
}
