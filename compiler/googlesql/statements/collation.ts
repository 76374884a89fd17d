// The collations of a table's columns: declared, inherited from the table's or the dataset's default, or those of a query.
import { quoteString } from "../../base/table-name.js";
import type { SqlType } from "../../base/types.js";
import type { Scope } from "../analysis/scope.js";
import type * as syntax from "../syntax/tree/index.js";
import { CASE_INSENSITIVE, fieldCollation, isCollated } from "../typed/collation.js";
import type { Collation } from "../typed/expression.js";
import type { Options } from "./definitions.js";

/** Whether the name is that of `und:ci`, rather than of the usual order. Any other collation is refused. */
function isCaseInsensitive(name: string, node: syntax.Node, scope: Scope): boolean {
  if (name !== "" && name !== "binary" && name !== CASE_INSENSITIVE) scope.refuse(`The collation ${name}`, node);
  return name === CASE_INSENSITIVE;
}

/** `DEFAULT COLLATE` is kept among the options of its table or dataset. */
export function collationOption(name: string | undefined, node: syntax.Node, scope: Scope): Options {
  if (name === undefined) return {};
  return { default_collation: quoteString(isCaseInsensitive(name, node, scope) ? name : "") };
}

export const collatesByDefault = (options: Options | undefined): boolean =>
  options?.default_collation === quoteString(CASE_INSENSITIVE);

/** What a column's type declares. A string that declares nothing takes the default. */
export function declaredCollation(node: syntax.TypeNode, byDefault: boolean, scope: Scope): Collation {
  if (node.kind === "array") return declaredCollation(node.element, byDefault, scope);
  if (node.kind === "struct") return node.fields.map(({ type }) => declaredCollation(type, byDefault, scope));
  if (node.kind !== "named") return false;
  if (node.collation === undefined) return byDefault && node.name === "STRING";
  if (node.name !== "STRING") scope.error("unknown-type", "Only a STRING can have a collation.", node);
  return isCaseInsensitive(node.collation, node, scope);
}

/** The collation of a query's column in a new table. */
export function storedCollation(type: SqlType, own: Collation, byDefault: boolean): Collation {
  if (type.kind === "ARRAY") return storedCollation(type.element, own, byDefault);
  if (type.kind !== "STRUCT") return type.kind === "STRING" && (byDefault || own === true);
  return type.fields.map((field, index) => storedCollation(field.type, fieldCollation(own, index), byDefault));
}

/** As a property of a column, which is left out where no string has a collation. */
export const ifCollated = (collation: Collation = false): { collation?: Collation } =>
  isCollated(collation) ? { collation } : {};
