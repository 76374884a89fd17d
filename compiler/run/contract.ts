import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { quoteName } from "../base/table-name.js";
import { counted } from "../base/wording.js";
import { fromConfig, wholeTable } from "../lower/script.js";
import { violationsOf, type Violation } from "../lower/violations.js";
import type { Action } from "../model/action.js";
import { breach, columnBreaches, declaredColumns, hasContract } from "../model/contract.js";
import type { Session } from "../warehouse/warehouse.js";

const ROW = "sqlxc_row";

/** Whether the contract asks more of the rows than their types. */
export function limitsRows(action: Action): boolean {
  return hasContract(action) && violationsIn(action).length > 0;
}

function violationsIn(action: Action): Violation[] {
  return declaredColumns(action)
    .flatMap((column) => violationsOf(column, `${ROW}.${quoteName(column.name)}`))
    .filter(({ kind }) => action.kind !== "load" || kind === "missing");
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

function rowBreach(action: Action, { kind, fault }: Violation, count: number): Diagnostic[] {
  if (count === 0) return [];
  const remedy = kind === "missing" ? "take required off the field" : "widen the field's type";
  return [breach(action, `in ${counted(count, "row")}, ${fault}`, `Mend or leave out such rows, or ${remedy}.`)];
}
