// The columns that an action's `fields` declare, and how a table's actual columns break that contract. `check` compares
// them with what it finds in the SQL, and a run with the table that it has built.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { sqlFromText } from "../base/sql.js";
import { suggest } from "../base/suggest.js";
import { shortName } from "../base/table-name.js";
import { formatType, type Field } from "../base/types.js";
import { nearestName } from "../base/wording.js";
import { typeFromText } from "../googlesql/analysis/index.js";
import { fold } from "../googlesql/analysis/names.js";
import { holdsUnknown } from "../googlesql/analysis/type-rules.js";
import type { ColumnRules } from "../googlesql/statements/definitions.js";
import { parseType } from "../googlesql/syntax/index.js";
import type { TypeNode } from "../googlesql/syntax/tree/index.js";
import { fieldsOf, isGrowing, type Action, type FieldConfig } from "./action.js";
import { findColumn, type Column } from "./schema.js";

/** The columns that the action's `fields` declare. Throws a `UserError` for those that BigQuery could not have. */
export function declaredColumns(action: Action): Column[] {
  const { columns, problems } = readFields(action);
  if (problems.length > 0) throw new UserError(problems);
  return columns;
}

/** What is wrong with the action's `fields` themselves. A load's are read together with its files. */
export const fieldProblems = (action: Action): Diagnostic[] =>
  action.kind === "load" ? [] : readFields(action).problems;

function readFields(action: Action): { columns: Column[]; problems: Diagnostic[] } {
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
  return { columns, problems };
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

/** The column as a query's result would have it: with no parameters, and nothing required. */
export function withoutRules({ name, type }: Column): Column {
  return { name, type };
}

const BROKEN_CONTRACT = "broken-contract";

/** Whether the action's new rows must be checked against its `fields` before they are published. */
export function hasContract(action: Action): boolean {
  const fields = fieldsOf(action);
  // A load's reader has already given its fields their types.
  if (action.kind === "load") return fields.some(({ required, type }) => required || /\bNOT\s+NULL\b/i.test(type));
  return action.kind !== "source" && fields.length > 0;
}

export function isBrokenContract(error: unknown): boolean {
  return error instanceof UserError && error.diagnostics.some(({ code }) => code === BROKEN_CONTRACT);
}

export function breach(action: Action, fault: string, hint: string): Diagnostic {
  const message = `${shortName(action.target)} does not keep to its fields: ${fault}.`;
  return { code: BROKEN_CONTRACT, severity: "error", message, hint, place: action.place };
}

/** How the columns that a table has differ from its contract. With `mayHaveMore`, not all of them are known. */
export function columnBreaches(action: Action, actual: readonly Field[], mayHaveMore = false): Diagnostic[] {
  const declared = declaredColumns(action);
  const surplus = actual.filter(({ name }) => !findColumn(declared, name)).map(({ name }) => name);
  // A table that grows keeps its stored columns, whatever its query now gives.
  const orMigrate = isGrowing(action) ? ` If the stored table is behind its fields, run ${suggest("migrate")}.` : "";
  const breaches = declared.flatMap(({ name, type }) => {
    const found = findColumn(actual, name);
    if (!found) {
      const nearest = nearestName(name, surplus);
      const hint = nearest ? `Is ${nearest} meant to be ${name}?` : "Select it, or take it out of fields.";
      return mayHaveMore ? [] : [breach(action, `it has no column ${name}`, hint + orMigrate)];
    }
    if (holdsUnknown(found.type) || fold(formatType(found.type)) === fold(formatType(type))) return [];
    const fault = `${name} is ${formatType(found.type)}, not ${formatType(type)}`;
    return [breach(action, fault, `CAST it in the query, or change its type in fields.${orMigrate}`)];
  });
  const hint = `Add it to fields, or take it out of the query.${orMigrate}`;
  return [...breaches, ...surplus.map((name) => breach(action, `the column ${name} is not among them`, hint))];
}
