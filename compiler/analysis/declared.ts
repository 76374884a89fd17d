import type { Diagnostic } from "../base/diagnostic.js";
import type { CatalogTable } from "../googlesql/analysis/index.js";
import type { Action } from "../model/action.js";
import { columnBreaches, declaredColumns, hasContract, withoutRules } from "../model/contract.js";

/** Holds what the action's SQL was found to make against its contract. Later actions see the contract's columns. */
export function underContract(
  action: Action,
  made: CatalogTable | undefined,
): { table: CatalogTable | undefined; breaches: readonly Diagnostic[] } {
  if (!made || !hasContract(action)) return { table: made, breaches: [] };
  const breaches = columnBreaches(action, made.columns ?? [], made.incomplete || !made.columns);
  const declared = declaredColumns(action).map(withoutRules);
  // Their order is the query's, where that is known.
  const position = (name: string): number =>
    made.columns?.findIndex((column) => column.name.toLowerCase() === name.toLowerCase()) ?? 0;
  const isWhole = !made.incomplete && breaches.length === 0;
  const columns = isWhole ? declared.toSorted((a, b) => position(a.name) - position(b.name)) : declared;
  return { table: { ...made, columns, incomplete: false }, breaches };
}
