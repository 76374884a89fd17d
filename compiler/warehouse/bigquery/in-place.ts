import { excerpt, type Sql } from "../../base/sql.js";
import { STATUS, unless } from "./errors.js";
import { changesInOneStep, isGrant, setsRowPolicies, typeCreatedBy, type Outline } from "./script-outline.js";
import { isProtected, wouldLoseRowPolicies, type Target } from "./target.js";

/** Whether running the script on the published table is as safe as staging it, given that no audit waits. */
export function isSafeInPlace(outline: Outline, target: Target): boolean {
  const { published, hasRowPolicies, key } = target;
  if (!changesInOneStep(outline)) return false;
  return outline.creations.every((node) => {
    const type = typeCreatedBy(node);
    if (hasRowPolicies || (type === "TABLE" && (isProtected(target) || key))) return false;
    if (!published) return true;
    // BigQuery cannot replace a table with one of another layout, and only a built table shows which it has.
    const hasLayout =
      published.timePartitioning ??
      published.rangePartitioning ??
      published.clustering ??
      node.partitionBy ??
      node.clusterBy[0];
    return published.type === type && (type !== "TABLE" || !hasLayout);
  });
}

/** Has `run` run the script on the published table, which is first dropped if it is to become something else. */
export async function runInPlace<T>(outline: Outline, target: Target, run: () => Promise<T>): Promise<T> {
  const { service, table, published } = target;
  const replacement = outline.creations.find(({ ifExists }) => ifExists === "replace");
  if (!published || !replacement) return run();
  if (target.hasRowPolicies && !setsRowPolicies(outline)) throw wouldLoseRowPolicies(target, "replace");
  const { tables } = service;
  const type = typeCreatedBy(replacement);
  // An earlier script of the same draft may have changed the type already.
  const mustDrop = published.type !== type && (await tables.get(table))?.type !== type;
  // Whoever may not see the grants may still replace the table, as in Dataform.
  const grants =
    (await (mustDrop ? tables.grantsOn(table) : tables.grantsOn(table).catch(unless(STATUS.forbidden)))) ?? [];
  if (mustDrop) {
    service.jobs.stopIfInterrupted();
    // This changes nothing, but fails while the table is still there if we may not give its grants back.
    if (grants.length > 0) await tables.setGrants(table, grants);
    await tables.delete(table);
  }
  const result = await run();
  await tables.restoreGrants(table, grants);
  return result;
}

/** Takes the grants off the end of a script. They hold only literals, so they can run on their own. */
export function withoutClosingGrants({ sql, statements, syntaxError }: Outline): { script: Sql; grants: Sql[] } {
  if (syntaxError) return { script: sql, grants: [] };
  const last = statements.findLastIndex(({ node }) => !isGrant(node));
  const grants = statements.slice(last + 1).map(({ node }) => node.range);
  const end = grants[0]?.start ?? sql.text.length;
  return { script: excerpt(sql, { start: 0, end }), grants: grants.map((range) => excerpt(sql, range)) };
}
