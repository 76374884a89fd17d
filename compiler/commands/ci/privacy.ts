// A review of production's rows copies them to a scratch dataset, and its report goes to a log that many can read.
// Policy tags and row access policies follow the rows to neither.

import { footprintOf } from "../../analysis/order/footprint.js";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { sqlFromText } from "../../base/sql.js";
import { effectsOf, parseScriptOrExpression } from "../../googlesql/statements/script-effects.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import type { Scope } from "./scope/index.js";

/** Stops a review that would build or read a secured table, also through views. */
export async function refuseSecuredRows({ head, base }: Scope, warehouse: Warehouse): Promise<void> {
  const actions = [...head.actions, ...base.actions];
  const tagged = actions.filter(({ columns }) => columns.some(({ policyTags }) => policyTags?.length));
  const secured = new Set(tagged.map(({ target }) => shortName(target)));
  const seen = new Set<string>();
  const visit = async (table: TableName): Promise<void> => {
    if (seen.has(fullName(table)) || table.name.endsWith("*") || /\bINFORMATION_SCHEMA\b/i.test(fullName(table)))
      return;
    seen.add(fullName(table));
    const schema = await warehouse.describeSchema(table).catch(unlessForbidden);
    if (schema?.hasPolicyTags || schema?.hasRowPolicies) secured.add(shortName(table));
    const query = schema && schema.kind !== "table" ? (await warehouse.describe(table))?.query : undefined;
    if (query === undefined) return;
    const { mentions } = effectsOf(parseScriptOrExpression(sqlFromText(query)).tree);
    await Promise.all(mentions.filter(({ table: { dataset } }) => dataset).map((mention) => visit(mention.table)));
  };
  await Promise.all(actions.flatMap((action) => [action.target, ...footprintOf(action).reads]).map(visit));
  if (secured.size === 0) return;
  throw new UserError({
    code: "would-leak-rows",
    message: `ci would copy rows of ${[...secured].sort().join(", ")} to its scratch dataset, without their policy tags and row access policies.`,
    hint: "Run ci on the local engine. Or pass --copy-secured-rows, if all who have a role on the whole Google Cloud project may see them.",
  });
}

/** A view may be authorised to read a table that the account may not even look at. */
function unlessForbidden(error: unknown): undefined {
  if (error instanceof UserError && error.diagnostics[0]?.code === "bigquery-access-denied") return undefined;
  throw error;
}

/** The errors that an engine may raise over one row, and word with its values. */
const ABOUT_VALUES: readonly string[] = [
  "query-failed",
  "bigquery-invalid-query",
  "bigquery-invalid",
  "bigquery-error",
];

/** The same problem at the same place, without the engine's own words. */
export function withoutValues(problem: Diagnostic): Diagnostic {
  if (!ABOUT_VALUES.includes(problem.code)) return problem;
  return {
    ...problem,
    message: "The SQL failed. The engine's message may quote a value, so only --show-rows shows it.",
  };
}

export function messageOf({ diagnostics }: UserError, showRows: boolean): string {
  return diagnostics.map((problem) => (showRows ? problem : withoutValues(problem)).message).join(" ");
}
