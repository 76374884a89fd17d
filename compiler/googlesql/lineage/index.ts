import { fullName, type TableName } from "../../base/table-name.js";
import type { SqlType } from "../../base/types.js";
import { equivalent } from "../analysis/type-rules.js";
import type { Column, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { childrenOf, descendantsOf, rewriteExpression } from "../typed/rewrite.js";
import { definitionsIn, type Definition } from "./definitions.js";

export interface ColumnSource {
  readonly table: TableName;
  /** The column's name, then those of the fields that lead to a nested one. */
  readonly path: readonly string[];
}

/** A stored column that chooses or arranges a query's rows. */
export interface RowSource extends ColumnSource {
  readonly role: "filter" | "join" | "grouping" | "order";
}

/** A column or an expression, or just a part of it. */
interface Part {
  readonly of: Column | Expression;
  /** The positions of nested fields, outermost first. Arrays are looked through. */
  readonly fields: readonly number[];
}

/**
 * Tells which stored columns any column or expression of a query is computed from. Those that only choose or
 * arrange its rows, in WHERE, ON or ORDER BY, are told apart, by `rowSources`.
 */
export class Lineage {
  private readonly definitions: ReadonlyMap<number, Definition>;

  constructor(private readonly query: Relation) {
    this.definitions = definitionsIn(query);
  }

  /** Those of subqueries count too. A column may be listed more than once. */
  rowSources(): RowSource[] {
    const inRole = (role: RowSource["role"], values: readonly (Column | Expression | undefined)[]): RowSource[] =>
      values.flatMap((value) => (value ? this.sourcesOf(value) : [])).map((source) => ({ ...source, role }));
    return descendantsOf({ relations: [this.query] }).relations.flatMap((relation) => {
      switch (relation.kind) {
        case "filter":
          return inRole("filter", [relation.condition]);
        case "join":
          return inRole("join", [relation.condition]);
        case "unnest":
          return inRole("join", [relation.condition, relation.input && relation.array]);
        case "aggregate":
          return inRole(
            "grouping",
            relation.keys.map(({ value }) => value),
          );
        case "sort":
          return inRole(
            "order",
            relation.keys.map(({ value }) => value),
          );
        case "set":
          return relation.operator === "union"
            ? []
            : inRole(
                "filter",
                relation.inputs.flatMap(({ columns }) => columns),
              );
        default:
          return [];
      }
    });
  }

  /** Sorted by name. */
  sourcesOf(value: Column | Expression): ColumnSource[] {
    const sources = new Map<string, ColumnSource>();
    const add = (source: ColumnSource): unknown => sources.set(sourceName(source), source);
    const seen = new Set<string>();
    const pending: Part[] = [{ of: value, fields: [] }];
    for (let part = pending.pop(); part; part = pending.pop()) {
      const { of, fields } = part;
      if ("kind" in of) {
        if (of.kind === "unresolved") {
          of.assumed?.tables.forEach((table) => add({ table, path: [of.assumed?.name ?? ""] }));
        }
        for (const operand of operandsOf(of, fields)) pending.push(operand);
        continue;
      }
      // Only fields that the column is known to have are kept, which bounds the walk around a recursive query.
      const names = fieldNames(of.type, fields);
      const known = { of, fields: fields.slice(0, names.length) };
      const key = `${of.id} ${known.fields.join()}`;
      const definition = seen.has(key) ? undefined : this.definitions.get(of.id);
      seen.add(key);
      if (definition?.kind === "stored") add({ table: definition.table, path: [of.name, ...names] });
      else for (const input of follow(definition?.inputs ?? [], known)) pending.push(input);
    }
    return [...sources].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, source]) => source);
  }
}

/** `project.dataset.table.column.field`. */
export function sourceName({ table, path }: ColumnSource): string {
  return [fullName(table), ...path].join(".");
}

function operandsOf(node: Expression, fields: readonly number[]): Part[] {
  const whole = { of: node, fields };
  const [first, ...rest] = fields;
  switch (node.kind) {
    case "column":
      return [{ of: node.column, fields }];
    case "field":
      return [{ of: node.struct, fields: [node.index, ...fields] }];
    case "struct":
      return node.items.filter((_, index) => index === (first ?? index)).map((item) => ({ of: item, fields: rest }));
    case "let":
      return [{ of: node.body, fields }];
    case "subquery":
      if (node.form === "exists") return [];
      return follow(node.form === "in" ? [node.operand, ...node.query.columns] : node.query.columns, whole);
    default:
      return follow(childrenOf((rewriter) => rewriteExpression(node, rewriter)).expressions, whole);
  }
}

/** An input of the same shape as the result is taken to give each of its fields to the same field of the result. */
function follow(inputs: readonly (Column | Expression)[], { of, fields }: Part): Part[] {
  const isAlike = ({ type }: Part["of"]): boolean => equivalent(withoutArrays(type), withoutArrays(of.type));
  return inputs.map((input) => ({ of: input, fields: fields.length > 0 && isAlike(input) ? fields : [] }));
}

function withoutArrays(type: SqlType): SqlType {
  return type.kind === "ARRAY" ? type.element : type;
}

function fieldNames(type: SqlType, [first, ...rest]: readonly number[]): string[] {
  const inner = withoutArrays(type);
  const field = first !== undefined && inner.kind === "STRUCT" ? inner.fields[first] : undefined;
  return field ? [field.name, ...fieldNames(field.type, rest)] : [];
}
