import { parseIdentifier, parseIdentifierList, parsePath } from "../names.js";
import type { Parser } from "../parser.js";
import type { ColumnDefinition, Identifier, KeyDefinition } from "../tree/index.js";
import { parseFieldDetails, parseType } from "../types.js";

const namesOf = (identifiers: readonly Identifier[]): string[] => identifiers.map(({ name }) => name);

function parseReference(parser: Parser): KeyDefinition["references"] {
  parser.expect("REFERENCES");
  return { table: namesOf(parsePath(parser).parts), columns: namesOf(parseIdentifierList(parser)) };
}

/** `keys` receives those that follow the column's type. */
export function parseColumn(parser: Parser, keys: KeyDefinition[] = []): ColumnDefinition {
  const { start } = parser.token;
  const name = parseIdentifier(parser);
  const type = parseType(parser, "schema");
  const details = parseFieldDetails(parser, () => {
    const references = parser.at("REFERENCES") ? parseReference(parser) : undefined;
    if (!references && !parser.acceptPhrase("PRIMARY", "KEY")) return false;
    parser.expect("NOT", "ENFORCED");
    keys.push({ columns: [name.name], references });
    return true;
  });
  return { name, type, ...details, range: parser.rangeFrom(start) };
}

/** A primary or foreign key, from where its name has been read. */
export function parseKey(parser: Parser, name: string | undefined): KeyDefinition {
  const isForeign = parser.expectOneOf("PRIMARY", "FOREIGN") === "FOREIGN";
  parser.expect("KEY");
  const columns = namesOf(parseIdentifierList(parser));
  const references = isForeign ? parseReference(parser) : undefined;
  parser.expect("NOT", "ENFORCED");
  return { name, columns, references };
}

function parseTableElement(parser: Parser, keys: KeyDefinition[]): ColumnDefinition[] {
  const isNamed = parser.peek(3).key === "KEY" && parser.accept("CONSTRAINT");
  const name = isNamed ? parseIdentifier(parser).name : undefined;
  if (parser.peek().key !== "KEY") return [parseColumn(parser, keys)];
  keys.push(parseKey(parser, name));
  return [];
}

/** The brackets after a new table's name. */
export function parseTableColumns(parser: Parser): { columns: ColumnDefinition[]; keys: KeyDefinition[] } {
  const keys: KeyDefinition[] = [];
  const parseElement = (): ColumnDefinition[] => parseTableElement(parser, keys);
  return { columns: parser.bracketed(() => parser.list(parseElement, () => parser.at(")"))).flat(), keys };
}
