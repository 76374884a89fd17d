import { arrayOf, BOOL, formatType, STRING, UNKNOWN } from "../../base/types.js";
import { implicitName } from "../syntax/nodes.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { call, connect, fieldsOf, filter, literal, not, reference, struct, unresolved } from "./build.js";
import { firstRepeated, tableOf, visible, type Table } from "./names.js";
import { project } from "./output.js";
import type { Scope } from "./scope.js";
import { isPath } from "./select-list.js";
import { equivalent, zip } from "./type-rules.js";

type Group = syntax.Unpivot["groups"][number];

/** Joins each row to an array that has one struct for each listed group of columns. */
export function resolveUnpivot(input: Table, node: syntax.Unpivot, scope: Scope): Table {
  const { range, valueColumns, nameColumn } = node;
  const groups = node.groups.map((group) => ({
    values: groupValues(group, node, input, scope),
    label: labelOf(group, scope),
  }));
  const types = valueColumns.map((_, index) => groups[0]?.values[index]?.type ?? UNKNOWN);
  const labelType = groups[0]?.label.type ?? STRING;
  const items = groups.map(({ values, label }) => {
    const fields = zip(zip(valueColumns, types), values).map(([[{ name }, type], value]) => {
      if (equivalent(value.type, type)) return { name, value: scope.convert(value, type) };
      const message = `The columns of UNPIVOT must have one type, but this is ${formatType(value.type)} and the first ${formatType(type)}.`;
      return { name, value: scope.error("type-mismatch", message, value) };
    });
    return struct(
      [...fields, { name: nameColumn.name, value: scope.coerce(label, labelType, "This label of UNPIVOT") }],
      range,
    );
  });

  const element = scope.analysis.column("", items[0]?.type ?? UNKNOWN);
  const array: Expression = { kind: "array", items, type: arrayOf(element.type), range };
  const columns = [...input.relation.columns, element];
  const joined: Relation = { kind: "unnest", input: input.relation, array, element, outer: false, columns, range };
  const added = fieldsOf(reference(element, range));
  const hasValue = added.slice(0, -1).map(({ value }) => not(call("$is_null", [value], BOOL, range)));
  const rows = node.includeNulls ? joined : filter(joined, connect("$or", hasValue, range));

  const { fingerprints } = scope.analysis;
  const listed = new Set(groups.flatMap(({ values }) => values.map((value) => fingerprints.of(value))));
  const kept = visible(input.names).filter(({ value }) => !listed.has(fingerprints.of(value)));
  const relation = project(rows, [...kept, ...added], scope);
  return tableOf({ relation, isValue: false, undescribed: input.names.undescribed });
}

function groupValues(group: Group, node: syntax.Unpivot, { names }: Table, scope: Scope): Expression[] {
  const identifiers = group.columns.map((column) => ({ name: implicitName(column), range: column.range }));
  const repeated = firstRepeated(identifiers);
  if (repeated) scope.error("invalid-query", `This group of UNPIVOT names ${repeated.name} twice.`, repeated);
  if (identifiers.length !== node.valueColumns.length) {
    scope.error("invalid-query", `Each group of this UNPIVOT needs ${node.valueColumns.length} columns.`, group);
    return node.valueColumns.map(() => unresolved(group.range));
  }
  const inner = scope.inner(names, "UNPIVOT");
  return group.columns.map((column) => {
    const value = inner.expression(column);
    const isColumn = column.kind === "name" && (isPath(value) || value.kind === "unresolved");
    return isColumn ? value : scope.error("invalid-query", "UNPIVOT takes columns, not expressions.", column);
  });
}

function labelOf({ label, columns, range }: Group, scope: Scope): Expression {
  if (!label) return literal(columns.map(implicitName).join("_"), STRING, range);
  if (label.kind === "literal" && (label.type === "STRING" || label.type === "INT64")) return scope.expression(label);
  return scope.error("invalid-query", "A label of UNPIVOT must be a string or an integer literal.", label);
}
