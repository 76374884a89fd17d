import { counted } from "../base/counts.js";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { nearestName } from "../base/nearest.js";
import { quoteName } from "../base/quote.js";
import { shortName } from "../base/table-name.js";
import { formatType, type Field } from "../base/types.js";
import { fieldsOf } from "../dataform/config/fields.js";
import { fold } from "../googlesql/analysis/names.js";
import { holdsUnknown } from "../googlesql/analysis/type-rules.js";
import { declaredColumns } from "../lower/declared-columns.js";
import { fromConfig, wholeTable } from "../lower/script.js";
import { violationsOf, type Violation } from "../lower/violations.js";
import type { Action } from "../model/action.js";
import { findColumn } from "../model/schema-diff.js";
import type { Session } from "../warehouse/warehouse.js";

const BROKEN_CONTRACT = "broken-contract";
const ROW = "sqlxc_row";

/** True if the action's new rows must be held back until `enforceContract` has seen them. */
export function hasContract(action: Action): boolean {
  const fields = fieldsOf(action);
  // A load's reader has already given its fields their types.
  if (action.kind === "load") return fields.some(({ required, type }) => required || /\bNOT\s+NULL\b/i.test(type));
  return action.kind !== "source" && fields.length > 0;
}

/** Whether the contract asks more of the rows than their types. */
export function limitsRows(action: Action): boolean {
  return hasContract(action) && violationsIn(action).length > 0;
}

function violationsIn(action: Action): Violation[] {
  return declaredColumns(action)
    .flatMap((column) => violationsOf(column, `${ROW}.${quoteName(column.name)}`))
    .filter(({ kind }) => action.kind !== "load" || kind === "missing");
}

export function isBrokenContract(error: unknown): boolean {
  return error instanceof UserError && error.diagnostics.some(({ code }) => code === BROKEN_CONTRACT);
}

/** Throws a `UserError` unless the action's table, as the session sees it, keeps to its `fields`. */
export async function enforceContract(action: Action, session: Session): Promise<void> {
  if (!hasContract(action) || !("storage" in action)) return;
  const table = `${wholeTable(action.target, action.storage)} AS ${ROW}`;
  if (action.kind !== "load") {
    const { columns } = await session.execute(fromConfig(action, `SELECT * FROM ${table} LIMIT 0`));
    const breaches = columnBreaches(action, columns);
    if (breaches.length > 0) throw new UserError(breaches);
  }
  const violations = violationsIn(action);
  if (violations.length === 0) return;
  const counts = violations.map((violation) => `COUNTIF(${violation.condition})`).join(", ");
  const { rows } = await session.execute(fromConfig(action, `SELECT ${counts} FROM ${table}`));
  const breaches = violations.flatMap((violation, index) => rowBreach(action, violation, Number(rows[0]?.[index])));
  if (breaches.length > 0) throw new UserError(breaches);
}

function breach(action: Action, fault: string, hint: string): Diagnostic {
  const message = `${shortName(action.target)} does not keep to its fields: ${fault}.`;
  return { code: BROKEN_CONTRACT, severity: "error", message, hint, place: action.place };
}

function rowBreach(action: Action, { kind, fault }: Violation, count: number): Diagnostic[] {
  if (count === 0) return [];
  const remedy = kind === "missing" ? "take required off the field" : "widen the field's type";
  return [breach(action, `in ${counted(count, "row")}, ${fault}`, `Mend or leave out such rows, or ${remedy}.`)];
}

/** How the columns that a table has differ from its contract. With `mayHaveMore`, not all of them are known. */
export function columnBreaches(action: Action, actual: readonly Field[], mayHaveMore = false): Diagnostic[] {
  const declared = declaredColumns(action);
  const surplus = actual.filter(({ name }) => !findColumn(declared, name)).map(({ name }) => name);
  // An incremental table keeps its stored columns, whatever its query now gives.
  const orMigrate =
    action.kind === "incremental" ? " If the stored table is behind its fields, run sqlxc migrate." : "";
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
