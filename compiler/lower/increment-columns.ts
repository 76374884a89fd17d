import { isError, UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName, shortName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { Catalog } from "../googlesql/analysis/index.js";
import { holdsUnknown } from "../googlesql/analysis/type-rules.js";
import { analyseScript } from "../googlesql/statements/script.js";
import type { Action } from "../model/action.js";
import { findColumn, nestedColumns } from "../model/schema.js";
import type { IncrementPlan } from "./build-plan.js";
import { fullRefreshHint, type Columns } from "./schema-change.js";
import { scriptOf } from "./script.js";

// Works out the columns of an incremental table's new rows from its SQL alone, which costs nothing on any engine.

export interface IncrementAnalysis {
  /** The table's, as its pre-operations leave it, and the query's. Absent unless all of them are known. */
  readonly columns?: Columns;
  readonly errors: readonly Diagnostic[];
}

export function scriptUpToNewRows({ before, write }: IncrementPlan): Sql {
  return scriptOf([...before, write.query]);
}

/** The catalog, but with these columns for the action's own table. */
function withOwnColumns(catalog: Catalog, { target }: Action, columns: readonly Field[]): Catalog {
  return {
    function: (path) => catalog.function?.(path),
    table(path) {
      const found = catalog.table(path);
      return found?.kind === "table" && fullName(found.table) === fullName(target) ? { ...found, columns } : found;
    },
  };
}

export function analyseIncrement(plan: IncrementPlan, stored: readonly Field[], catalog: Catalog): IncrementAnalysis {
  const { steps, tables, diagnostics } = analyseScript(
    scriptUpToNewRows(plan),
    withOwnColumns(catalog, plan.action, stored),
  );
  const errors = diagnostics.filter(isError);
  const batch = steps.at(-1)?.effect;
  if (errors.length > 0 || batch?.kind !== "query" || batch.undescribed) return { errors };
  const altered = tables.find(({ table }) => fullName(table) === fullName(plan.action.target))?.columns ?? stored;
  // The engine itself refuses a plain value of the wrong type. A struct's fields it would match by position.
  const queried = batch.columns.map((column) => {
    const known = holdsUnknown(column.type) && findColumn(altered, column.name);
    return known && nestedColumns(known).length === 0 ? known : column;
  });
  return queried.some(({ type }) => holdsUnknown(type))
    ? { errors }
    : { columns: { stored: altered, queried }, errors };
}

/** For errors in SQL that would be sound if only the table had the columns of a new build. */
export function storedTableIsBehind({ action, schemaPolicy }: IncrementPlan, errors: readonly Diagnostic[]): UserError {
  const hint = `The SQL reads ${shortName(action.target)} as it is stored, and a run changes its columns only afterwards. Change them first, with ALTER TABLE. ${fullRefreshHint(schemaPolicy)}`;
  return new UserError(errors.map((error) => ({ ...error, hint })));
}
