import { placeInSql } from "../../base/sql.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import type { Node, Statement } from "../../googlesql/syntax/tree/index.js";
import { hasQuery, operationsOf } from "../../lower/build-plan.js";
import { possiblePlans } from "../../lower/index.js";
import { renderPlan } from "../../lower/render.js";
import type { Action, AssertionAction } from "../../model/action.js";
import type { Obstacle } from "../warehouse.js";
import { followsPublishing, isAboutAccess } from "./redirect.js";
import { isNameOf, namesThatEndWith, outlineScript, type Outline, type Subject } from "./script-outline.js";

const NAMING_VARIABLES = ["@@dataset_id", "@@dataset_project_id"];
const ICEBERG = "BigQuery cannot copy an Iceberg table";

/** Why the action's work or its audits could not be redirected to a staged table. */
export function obstacleInAction(
  action: Action,
  audits: readonly AssertionAction[],
  subject: Subject,
): Obstacle | undefined {
  const reason = whyUncopyable(action);
  if (reason) return { reason };
  const scripts = possiblePlans(action).flatMap((plan) =>
    hasQuery(plan) ? renderPlan(plan) : operationsOf(plan).flat(),
  );
  let isStaged = false;
  for (const script of [...scripts, ...audits.map(({ query }) => query)]) {
    const outline = outlineScript(script, subject);
    const obstacle = obstacleInScript(outline, subject, isStaged);
    if (obstacle) return obstacle;
    isStaged ||= action.kind === "operations" && outline.writes;
  }
  return undefined;
}

/** Why BigQuery could not clone the action's table, or copy its stage. */
export function whyUncopyable(action: Action): string | undefined {
  if (!("storage" in action)) return undefined;
  if (action.storage.iceberg) return ICEBERG;
  const isFineGrained = Object.entries(action.storage.additionalOptions ?? {}).some(
    ([name, value]) => name.toLowerCase() === "enable_fine_grained_mutations" && value.toUpperCase() !== "FALSE",
  );
  const isOnlyReplaced = possiblePlans(action).every(
    ({ write, after }) => write.kind === "replace" && after.length === 0,
  );
  return isFineGrained && !isOnlyReplaced ? "BigQuery cannot copy a table with fine-grained DML" : undefined;
}

/** `isStaged` says that an earlier script has changed the table. */
export function obstacleInScript(outline: Outline, subject: Subject, isStaged: boolean): Obstacle | undefined {
  const { sql, statements, syntaxError } = outline;
  if (syntaxError)
    return { reason: `its SQL cannot be read (${syntaxError.message.replace(/\.$/, "")})`, place: syntaxError.place };
  const at = ({ range }: Node, reason: string): Obstacle => ({ reason, place: placeInSql(sql, range) });
  const { variables, tables, functions } = namesThatEndWith(outline);
  const scriptNames = new Set([...variables, ...tables, ...functions]);
  let hasChanged = isStaged;
  for (const { node: top, effects, writes } of statements) {
    for (const node of effects.statements) {
      const reason = whyOutOfReach(node, subject);
      if (reason) return at(node, reason);
      const isView = node.kind === "createView" && isNameOf(subject, node.name);
      if (!isView && !followsPublishing(node, { sql, subject, hasChanged: hasChanged || writes })) continue;
      if (node !== top) return at(node, "this statement must wait for the publishing, but is inside another");
      const used = tokenize(sql.text.slice(node.range.start, node.range.end)).find(({ key }) => scriptNames.has(key));
      if (used && !isView)
        return at(node, `this statement must wait for the publishing, but ${used.text} ends with the script`);
    }
    hasChanged ||= writes;
  }
  return undefined;
}

function whyOutOfReach(node: Statement, subject: Subject): string | undefined {
  switch (node.kind) {
    case "execute":
      return "EXECUTE IMMEDIATE could change the published table";
    case "call":
      return "a procedure could change the published table";
    case "set": {
      const naming = node.names.find(({ name }) => NAMING_VARIABLES.includes(name.toLowerCase()));
      return naming ? `${naming.name} changes what the names of tables mean` : undefined;
    }
    case "alter": {
      const renames = node.actions.flatMap((action) =>
        action.kind === "rename" ? [action.to.parts.at(-1)?.name] : [],
      );
      const isInvolved = renames.includes(subject.table.name) || (renames.length > 0 && isNameOf(subject, node.name));
      return isInvolved ? "a staged table cannot be renamed" : undefined;
    }
    case "createTable":
      return isNameOf(subject, node.name) && node.options.some(({ name }) => /^table_format$/i.test(name.name))
        ? ICEBERG
        : undefined;
    case "service":
      return node.target && isNameOf(subject, node.target) && !isAboutAccess(node)
        ? `${node.construct} cannot act on a staged table`
        : undefined;
    default:
      return undefined;
  }
}
