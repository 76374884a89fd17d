import { parseExpression } from "../expressions.js";
import { parseString } from "../literals.js";
import { parseIdentifier, parsePath } from "../names.js";
import { parseOptionList, parseOptions } from "../options.js";
import type { Parser } from "../parser.js";
import type * as tree from "../tree/index.js";
import { parseType } from "../types.js";
import { parseColumn, parseKey } from "./columns.js";
import { parseObjectKind } from "./create.js";
import { parseServiceObject } from "./service.js";

type Action<T = tree.AlterAction> = T extends unknown ? Omit<T, "range"> : never;

const parseIfExists = (parser: Parser): boolean => parser.acceptPhrase("IF", "EXISTS");

function parseAlteration(parser: Parser): tree.ColumnChange {
  if (parser.accept("DROP")) {
    if (parser.accept("DEFAULT")) return { kind: "setDefault" };
    parser.expect("NOT", "NULL");
    return { kind: "dropNotNull" };
  }
  parser.expect("SET");
  if (parser.accept("DEFAULT")) return { kind: "setDefault", value: parseExpression(parser) };
  if (parser.acceptPhrase("DATA", "TYPE")) return { kind: "setType", type: parseType(parser, "schema") };
  parser.expect("OPTIONS");
  return { kind: "setOptions", options: parseOptionList(parser) };
}

function parseColumnChange(parser: Parser, verb: string): tree.ColumnChange {
  if (verb === "DROP") return { kind: "drop" };
  if (verb === "ALTER") return parseAlteration(parser);
  parser.expect("TO");
  return { kind: "rename", to: parseIdentifier(parser) };
}

function parseAddition(parser: Parser): Action {
  const object = parser.acceptOneOf("COLUMN", "CONSTRAINT", "REPLICA");
  const ifNotExists = parser.acceptPhrase("IF", "NOT", "EXISTS");
  if (object === "COLUMN") return { kind: "addColumn", column: parseColumn(parser), ifNotExists };
  const name = object && parsePath(parser).parts.at(-1)?.name;
  if (object !== "REPLICA") return { kind: "other", construct: "ADD CONSTRAINT", addsKey: parseKey(parser, name) };
  parseOptions(parser);
  return { kind: "other", construct: "ADD REPLICA" };
}

function parseRemoval(parser: Parser): Action {
  const object = parser.expectOneOf("COLUMN", "CONSTRAINT", "PRIMARY", "REPLICA");
  if (object === "PRIMARY") parser.expect("KEY");
  parseIfExists(parser);
  const name = object === "PRIMARY" ? undefined : parsePath(parser).parts.at(-1)?.name;
  if (object === "REPLICA") return { kind: "other", construct: "DROP REPLICA" };
  return { kind: "other", construct: "DROP CONSTRAINT", dropsKey: { name } };
}

function parseAction(parser: Parser): Action {
  const verb = parser.expectOneOf("SET", "ADD", "DROP", "ALTER", "RENAME");
  if (verb === "ADD") return parseAddition(parser);
  if (verb === "SET") {
    if (parser.acceptPhrase("DEFAULT", "COLLATE")) return { kind: "setCollation", collation: parseString(parser) };
    parser.expect("OPTIONS");
    return { kind: "setOptions", options: parseOptionList(parser) };
  }
  if (verb === "RENAME" && parser.accept("TO")) return { kind: "rename", to: parsePath(parser) };
  if (verb === "DROP" && !parser.at("COLUMN")) return parseRemoval(parser);
  parser.expect("COLUMN");
  const ifExists = parseIfExists(parser);
  return { kind: "column", ifExists, name: parseIdentifier(parser), change: parseColumnChange(parser, verb) };
}

export function parseAlter(parser: Parser): tree.Statement {
  const { start } = parser.next();
  const object = parseObjectKind(parser);
  if (!object) return parseServiceObject(parser, "ALTER", start);
  const ifExists = parseIfExists(parser);
  const name = parsePath(parser);
  const actions = parser.list((): tree.AlterAction => {
    const { start: actionStart } = parser.token;
    return { ...parseAction(parser), range: parser.rangeFrom(actionStart) };
  });
  return { kind: "alter", object, name, ifExists, actions, range: parser.rangeFrom(start) };
}

export function parseDrop(parser: Parser): tree.Statement {
  const { start } = parser.next();
  const object = parseObjectKind(parser);
  if (!object) return parseServiceObject(parser, "DROP", start);
  const ifExists = parseIfExists(parser);
  const name = parsePath(parser);
  const cascade = object === "SCHEMA" && parser.acceptOneOf("CASCADE", "RESTRICT") === "CASCADE";
  return { kind: "drop", object, name, ifExists, cascade, range: parser.rangeFrom(start) };
}
