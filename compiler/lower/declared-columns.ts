import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { quoteName } from "../base/quote.js";
import { sqlFromText } from "../base/sql.js";
import { shortName } from "../base/table-name.js";
import { formatType } from "../base/types.js";
import { fieldsOf } from "../dataform/config/fields.js";
import { typeFromText } from "../googlesql/analysis/index.js";
import type { ColumnRules } from "../googlesql/statements/definitions.js";
import { parseType } from "../googlesql/syntax/index.js";
import type { TypeNode } from "../googlesql/syntax/tree/index.js";
import type { Action, FieldConfig } from "../model/action.js";
import { elementOf, nestedColumns, parametersOf } from "../model/schema-diff.js";
import type { Column } from "./stored-schema.js";

/** The columns that the action's `fields` declare. Throws a `UserError` for those that BigQuery could not have. */
export function declaredColumns(action: Action): Column[] {
  const problems: Diagnostic[] = [];
  const columns = fieldsOf(action).flatMap((field) => {
    try {
      return columnOf(field);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const message = `The field ${field.name} of ${shortName(action.target)} cannot be read: ${error.message}`;
      problems.push({ code: "bad-field-type", severity: "error", message, place: action.place });
      return [];
    }
  });
  if (problems.length > 0) throw new UserError(problems);
  return columns;
}

/** What is wrong with the action's `fields` themselves. A load's are read together with its files. */
export function fieldProblems(action: Action): readonly Diagnostic[] {
  try {
    if (action.kind !== "load") declaredColumns(action);
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.diagnostics;
  }
}

function columnOf({ name, type: written, required }: FieldConfig): Column {
  return { name, type: typeFromText(written), rules: rulesOf(parseType(sqlFromText(written)).tree, required) };
}

function rulesOf(node: TypeNode, required: boolean | undefined): ColumnRules {
  const reject = (message: string): never => {
    throw new UserError({ code: "bad-field-type", message });
  };
  switch (node.kind) {
    case "array":
      return required ? reject("An array cannot be required, as it is never NULL.") : rulesOf(node.element, false);
    case "struct": {
      if (node.fields.some((field) => !field.name || field.default || field.options)) {
        reject("Each field of a STRUCT needs a name, and can have no default and no options.");
      }
      return { required, fields: node.fields.map((field) => rulesOf(field.type, field.notNull)) };
    }
    case "named":
      if (node.collation) reject("A field cannot have a collation.");
      return { required, parameters: node.parameters.length > 0 ? node.parameters : undefined };
    case "range":
      return { required };
  }
}

/** The type as a table's schema writes it, with its parameters and its required fields. */
export function schemaType(column: Column): string {
  const { type, rules } = column;
  if (type.kind === "ARRAY") return `ARRAY<${schemaType(elementOf(column))}>`;
  if (type.kind === "STRUCT") return `STRUCT<${nestedColumns(column).map(columnDefinition).join(", ")}>`;
  const parameters = parametersOf(rules);
  return formatType(type) + (parameters.length > 0 ? `(${parameters.join(", ")})` : "");
}

export function columnDefinition(column: Column): string {
  return `${quoteName(column.name)} ${schemaType(column)}${column.rules?.required ? " NOT NULL" : ""}`;
}

/** The type for people to read, who have no need of backticks. */
export function shownType(column: Column): string {
  return schemaType(column).replaceAll("`", "");
}

/** The column as a query's result would have it: with no parameters, and nothing required. */
export function withoutRules({ name, type }: Column): Column {
  return { name, type };
}
