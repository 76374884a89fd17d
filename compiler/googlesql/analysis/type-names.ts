import { UserError } from "../../base/diagnostic.js";
import { sqlFromText } from "../../base/sql.js";
import { arrayOf, rangeOf, SCALAR_KINDS, structOf, UNKNOWN, type ScalarKind, type SqlType } from "../../base/types.js";
import { parseType } from "../syntax/index.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Scope } from "./scope.js";

const INTEGER_NAMES = ["INT", "SMALLINT", "INTEGER", "BIGINT", "TINYINT", "BYTEINT"];

const SCALARS: ReadonlyMap<string, ScalarKind> = new Map([
  ...SCALAR_KINDS.map((kind) => [kind, kind] as const),
  ...INTEGER_NAMES.map((name) => [name, "INT64"] as const),
  ["BOOLEAN", "BOOL"],
  ["DECIMAL", "NUMERIC"],
  ["BIGDECIMAL", "BIGNUMERIC"],
]);

export const isTypeName = (word: string): boolean => SCALARS.has(word.toUpperCase());

/** Table schemas know this name too, though SQL does not. */
const SCHEMA_SCALARS: ReadonlyMap<string, ScalarKind> = new Map([...SCALARS, ["FLOAT", "FLOAT64"]]);

const MOST_PARAMETERS: Partial<Record<ScalarKind, number>> = { STRING: 1, BYTES: 1, NUMERIC: 2, BIGNUMERIC: 2 };
const RANGE_ELEMENTS = ["DATE", "DATETIME", "TIMESTAMP", "UNKNOWN"];

interface Dialect {
  readonly scalars: ReadonlyMap<string, ScalarKind>;
  /** Whether `STRING(10)` is allowed. Its bounds are left to the caller. */
  readonly parameters: boolean;
  reject(message: string, node: syntax.TypeNode): void;
}

export function resolveType(node: syntax.TypeNode, scope: Scope, { parameters = false } = {}): SqlType {
  return read(node, {
    scalars: SCALARS,
    parameters,
    reject: (message, at) => scope.error("unknown-type", message, at),
  });
}

/** Reads a type as a schema gives it: `ARRAY<STRUCT<a INTEGER>>`. Throws a `UserError`, which has no place. */
export function typeFromText(text: string): SqlType {
  const reject = (cause: string): never => {
    throw new UserError({ code: "unknown-type", message: `${text} is not a BigQuery type. ${cause}` });
  };
  const { tree, diagnostics } = parseType(sqlFromText(text));
  if (diagnostics[0]) reject(diagnostics[0].message);
  return read(tree, { scalars: SCHEMA_SCALARS, parameters: true, reject });
}

function read(node: syntax.TypeNode, dialect: Dialect): SqlType {
  const reject = (message: string): SqlType => {
    dialect.reject(message, node);
    return UNKNOWN;
  };
  switch (node.kind) {
    case "named": {
      if (node.name === "") return UNKNOWN;
      const kind = dialect.scalars.get(node.name);
      if (!kind) return reject(`There is no type ${node.name}.`);
      if (node.parameters.length > (MOST_PARAMETERS[kind] ?? 0)) {
        return reject(`${kind} does not take these parameters.`);
      }
      if (node.parameters.length > 0 && !dialect.parameters) return reject("A type can't have parameters here.");
      return { kind };
    }
    case "array": {
      const element = read(node.element, dialect);
      return element.kind === "ARRAY" ? reject("An array can't hold arrays.") : arrayOf(element);
    }
    case "range": {
      const element = read(node.element, dialect);
      return RANGE_ELEMENTS.includes(element.kind)
        ? rangeOf(element)
        : reject("A RANGE holds DATE, DATETIME or TIMESTAMP.");
    }
    case "struct":
      return structOf(node.fields.map(({ name, type }) => ({ name: name?.name ?? "", type: read(type, dialect) })));
  }
}

/** The scalar type of this upper-case name, or else UNKNOWN. */
export function typeOfName(name: string): SqlType {
  const kind = SCALARS.get(name);
  return kind ? { kind } : UNKNOWN;
}
