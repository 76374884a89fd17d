import { BOOL, formatType, sameType, STRING, type Field } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Computed, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { call, failure, fieldsOf, literal, reference } from "./build.js";
import { entriesOf, FROM_ANYWHERE, named, tableOf, type Entry, type Table } from "./names.js";
import { mapElements, project, unknownOutput } from "./output.js";
import { withPseudoColumns } from "./pseudo-columns.js";
import type { Scope } from "./scope.js";
import { zip } from "./type-rules.js";
import { dotted } from "./user-functions.js";

export const TABLE_SUFFIX = "_TABLE_SUFFIX";

/** The rows of all the tables, in the columns of the last. */
export function readWildcard(members: readonly (Table & { suffix: string })[], path: syntax.Path, scope: Scope): Table {
  const { range } = path;
  const newest = members.at(-1);
  if (!newest) {
    scope.error("unknown-table", `${dotted(path)} does not match any table.`, path);
    return tableOf(unknownOutput(range));
  }
  const shown = newest.names.entries.map(({ name, value }) => scope.analysis.column(name, value.type));
  const suffixColumn = scope.analysis.column(TABLE_SUFFIX, STRING);
  const inputs = members.map(({ suffix, relation, names }) => {
    const values = shown.map(({ name, type }) => ({ name, value: pick(names.entries, { name, type }, path, scope) }));
    return project(relation, [...values, { name: TABLE_SUFFIX, value: literal(suffix, STRING, range) }], scope);
  });

  const columns = [...shown, suffixColumn];
  const [only] = inputs;
  const passedOn = (input: Relation): Computed[] =>
    zip(columns, input.columns).map(([column, own]) => ({ column, value: reference(own, range) }));
  const relation: Relation =
    only && inputs.length === 1
      ? { kind: "project", input: only, computed: passedOn(only), columns, range }
      : { kind: "set", operator: "union", distinct: false, inputs, columns, range };
  const entries = [
    ...withPseudoColumns(entriesOf(shown, range), scope),
    { name: TABLE_SUFFIX, value: reference(suffixColumn, range), hidden: true },
  ];
  return { relation, names: { entries, variables: [], undescribed: newest.names.undescribed && FROM_ANYWHERE } };
}

/** What an older table has for a column or field of the newest: NULL if it lacks it. */
function pick(entries: readonly Entry[], wanted: Field, path: syntax.Path, scope: Scope): Expression {
  const value = named(entries, wanted.name)[0]?.value;
  return value ? conform(value, wanted, path, scope) : literal(null, wanted.type, path.range);
}

function conform(value: Expression, { name, type }: Field, path: syntax.Path, scope: Scope): Expression {
  const { range } = path;
  if (sameType(value.type, type)) return value;
  if (value.type.kind === "STRUCT" && type.kind === "STRUCT") {
    const fields = fieldsOf(value);
    const items = type.fields.map((field) => pick(fields, field, path, scope));
    const isNull = call("$is_null", [value], BOOL, range);
    return call("IF", [isNull, literal(null, type, range), { kind: "struct", items, type, range }], type, range);
  }
  if (value.type.kind === "ARRAY" && type.kind === "ARRAY" && type.element.kind === "STRUCT") {
    const wanted = { name, type: type.element };
    return mapElements(value, scope, (element) => conform(element, wanted, path, scope));
  }
  return failure(
    `${name} is ${formatType(type)} in one table of ${dotted(path)} and ${formatType(value.type)} in another.`,
    type,
    range,
  );
}
