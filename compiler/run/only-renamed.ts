// Tells whether all that changed in an incremental table's SQL is the names of columns that `renamedFrom` carries along.
// Only a hash of the earlier SQL is stored, so the former names are put back into today's, and the hashes are compared.
//
// An alias can always be put back. A name that is read might be of another column, as when a query that took `net` now takes
// `gross`. So it is put back only if the table's inputs are all known, and do not have both names between them.
import { rewriteAction } from "../analysis/order/action-sql.js";
import { unlessUserError } from "../base/diagnostic.js";
import type { Edit, Sql } from "../base/sql.js";
import { fullName, isSameTable } from "../base/table-name.js";
import { isTypeName } from "../googlesql/analysis/type-names.js";
import { isDatePart } from "../googlesql/functions/date-time/parts.js";
import { nameOfToken, tokenize, type Token } from "../googlesql/syntax/lexer.js";
import { laterPlan } from "../lower/index.js";
import { columnRenamesOf, fullNamesOf, type Action } from "../model/action.js";
import { flattenColumns } from "../model/schema.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { underFormerName, type Renaming, type Renamings } from "./renames.js";
import { fingerprintsOf, recordIn } from "./skipping/fingerprint.js";
import { inputsOf } from "./skipping/inputs.js";

interface NameChange {
  readonly from: string;
  readonly to: string;
}

/** The full names of those tables among the actions. `warehouse` reads as it will once the renamings are made. */
export async function findOnlyRenamed(
  actions: readonly Action[],
  renamings: Renamings,
  warehouse: Warehouse,
): Promise<ReadonlySet<string>> {
  const found: Action[] = [];
  for (const action of actions) {
    if (await isOnlyRenamed(action, renamings.get(fullName(action.target)), warehouse)) found.push(action);
  }
  return fullNamesOf(found);
}

async function isOnlyRenamed(action: Action, renaming: Renaming | undefined, warehouse: Warehouse): Promise<boolean> {
  // The columns have their new names already if the build after the renaming failed, or was rolled back.
  const renames = renaming?.columns ?? columnRenamesOf(action).map((one) => ({ ...one, from: one.renamedFrom[0] }));
  const changes = renames.map(({ path, from = "" }) => ({ from, to: path.at(-1) ?? "" }));
  if (action.kind !== "incremental" || changes.length === 0 || changes.some(mayBeOtherWords)) return false;
  const stored = recordIn(await warehouse.recall(action.target))?.sql;
  if (!stored || stored === fingerprintsOf(action).sql) return false;

  const named = renaming?.movesTable ? underFormerName(action, renaming.stored.table.name) : action;
  const matches = (inputColumns?: ReadonlySet<string>): boolean =>
    fingerprintsOf(rewriteAction(named, { edits: (sql) => formerNames(sql, changes, inputColumns) })).sql === stored;
  if (matches()) return true;
  const columns = await columnsRead(action, warehouse);
  const hasBoth = ({ from, to }: NameChange): boolean => [from, to].every((name) => columns?.has(name.toLowerCase()));
  return columns !== undefined && !changes.some(hasBoth) && matches(columns);
}

/** `DATE_TRUNC(d, week) AS week` is not merely renamed by `DATE_TRUNC(d, month) AS month`. */
const mayBeOtherWords = ({ from, to }: NameChange): boolean =>
  [isDatePart, isTypeName].some((isWord) => isWord(from) && isWord(to));

/** The names of all columns and fields of the table's inputs, in lower case. Undefined if some cannot be told. */
async function columnsRead(action: Action, warehouse: Warehouse): Promise<Set<string> | undefined> {
  const names = new Set<string>();
  for (const { name, kind } of inputsOf(laterPlan(action).effects().reading)) {
    if (isSameTable(name, action.target)) continue;
    const input = kind === "table" ? await unlessUserError(warehouse.describe(name)) : undefined;
    if (!input) return undefined;
    for (const column of flattenColumns(input.columns, "")) {
      for (const part of column.name.toLowerCase().split(".")) names.add(part);
    }
  }
  return names;
}

/** Puts the former names back in aliases and, if `inputColumns` is given, wherever they are read. */
function formerNames(sql: Sql, changes: readonly NameChange[], inputColumns?: ReadonlySet<string>): Edit[] {
  const isNamed = (token: Token | undefined, name: string): boolean =>
    token !== undefined && nameOfToken(token)?.toLowerCase() === name.toLowerCase();
  return tokenize(sql.text).flatMap((token, index, tokens): Edit[] => {
    const change = changes.find(({ to }) => isNamed(token, to));
    if (!change || tokens[index + 1]?.key === "(") return [];
    const [value, before] = [tokens[index - 2], tokens[index - 1]];
    const edit = { range: token, text: token.kind === "quoted" ? `\`${change.from}\`` : change.from };
    if (before?.key === "AS") {
      return [value && isNamed(value, change.from) ? { range: { start: value.end, end: token.end }, text: "" } : edit];
    }
    // After a dot, a name that no input has may be a member of a JSON value.
    const isInput = [change.from, change.to].some((name) => inputColumns?.has(name.toLowerCase()));
    return inputColumns && (before?.key !== "." || isInput) ? [edit] : [];
  });
}
