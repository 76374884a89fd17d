// Which strings of a query have the collation `und:ci`, and so compare without regard to case. A collation starts at a
// table's column or a call of COLLATE, and passes to whatever string is computed from one that has it, except by a cast.
import { getOrAdd } from "../../base/maps.js";
import type { SqlType } from "../../base/types.js";
import type { AggregateCall, Call, Collation, Column, Expression } from "./expression.js";
import type { NamedQuery, Relation } from "./relation.js";
import { descendantsOf } from "./rewrite.js";

export const CASE_INSENSITIVE = "und:ci";

export interface Collations {
  of(value: Expression): Collation;
  ofColumn(column: Column): Collation;
}

/** Only the first argument of these passes its collation on. */
const FROM_FIRST_ARGUMENT = /^(?:FORMAT(?:_\w+)?|M(?:AX|IN)_BY)$/;

export const isCollated = (collation: Collation): boolean =>
  Array.isArray(collation) ? collation.some(isCollated) : collation === true;

export const fieldCollation = (collation: Collation, index: number): Collation =>
  typeof collation === "boolean" ? false : (collation[index] ?? false);

/** The collation of a value of this type that comes from values with these. Those of another structure have no say. */
export function commonCollation(type: SqlType, collations: readonly Collation[]): Collation {
  if (type.kind === "ARRAY") return commonCollation(type.element, collations);
  if (type.kind !== "STRUCT") return type.kind === "STRING" && collations.includes(true);
  return type.fields.map((field, index) =>
    commonCollation(
      field.type,
      collations.map((collation) => fieldCollation(collation, index)),
    ),
  );
}

/** Undefined if nothing in the query has a collation, which is nearly always so. */
export function collationsIn(query: Relation): Collations | undefined {
  const { relations, expressions } = descendantsOf({ relations: [query] });
  const isSource = (node: Expression): boolean => node.kind === "call" && node.name === "COLLATE";
  if (!expressions.some(isSource) && !relations.some(({ columns }) => columns.some(({ collation }) => collation))) {
    return undefined;
  }

  const definitions = new Map<number, () => Collation>();
  const known = new Map<Expression | number, Collation>();
  const ofColumn = (column: Column | undefined): Collation =>
    column ? getOrAdd(known, column.id, definitions.get(column.id) ?? (() => column.collation ?? false)) : false;
  const of = (value: Expression): Collation => getOrAdd(known, value, () => derive(value));

  function ofCall({ name, args, type }: Call | AggregateCall): Collation {
    const [, second] = args;
    if (name === "COLLATE") return second?.kind === "literal" && second.value === CASE_INSENSITIVE;
    if (name === "TO_JSON_STRING") return false;
    if (name.startsWith("APPROX_TOP_")) return [...args.slice(0, 1).map(of), false];
    // After its operand come pairs of a value to match and a result, and then the result of ELSE.
    const isResult = (index: number): boolean =>
      name === "$case_value"
        ? index > 0 && (index % 2 === 0 || index === args.length - 1)
        : index === 0 || !FROM_FIRST_ARGUMENT.test(name);
    return commonCollation(type, args.filter((_, index) => isResult(index)).map(of));
  }

  function derive(value: Expression): Collation {
    switch (value.kind) {
      case "column":
        return ofColumn(value.column);
      case "call":
        return ofCall(value);
      case "cast":
        // One of a struct or an array only renames its fields, or widens others.
        return value.type.kind !== "STRING" && commonCollation(value.type, [of(value.operand)]);
      case "array":
        return commonCollation(value.type, value.items.map(of));
      case "struct":
        return value.items.map(of);
      case "field":
        return fieldCollation(of(value.struct), value.index);
      case "subquery":
        return (value.form === "scalar" || value.form === "array") && ofColumn(value.query.columns[0]);
      case "let":
        return of(value.body);
      case "literal":
      case "variable":
      case "javascript":
      case "unresolved":
        return false;
    }
  }

  // A recursive query takes its collations from the terms that do not read it.
  const termsOf = ({ query: rows, recursive }: NamedQuery): readonly Relation[] =>
    recursive && rows.kind === "set" ? rows.inputs.slice(0, -1) : [rows];
  const namedQueries = new Map(
    relations.flatMap((node) => (node.kind === "with" ? node.queries : [])).map((named) => [named.id, termsOf(named)]),
  );
  const byPosition = ({ columns }: Relation, inputs: readonly Relation[]): void =>
    columns.forEach(({ id, type }, index) => {
      definitions.set(id, () =>
        commonCollation(
          type,
          inputs.map((input) => ofColumn(input.columns[index])),
        ),
      );
    });
  const computed = expressions.flatMap((node) => (node.kind === "let" ? node.bindings : []));
  const calls = relations.flatMap((node) =>
    node.kind === "aggregate" ? node.aggregates : node.kind === "analytic" ? node.computed : [],
  );
  for (const node of relations) {
    if (node.kind === "project") computed.push(...node.computed);
    if (node.kind === "aggregate") computed.push(...node.keys);
    if (node.kind === "unnest") computed.push({ column: node.element, value: node.array });
    if (node.kind === "named") byPosition(node, namedQueries.get(node.id) ?? []);
    if (node.kind === "set") byPosition(node, node.inputs);
  }
  for (const { column, value } of computed) definitions.set(column.id, () => of(value));
  for (const { column, value } of calls) definitions.set(column.id, () => ofCall(value));
  return { of, ofColumn };
}
