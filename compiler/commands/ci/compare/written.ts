import { fullName, shortName, type TableName } from "../../../base/table-name.js";
import { buildsTable, type Action } from "../../../model/action.js";
import { isFailure, type ActionResult } from "../../../run/result.js";
import type { SideEnvironment } from "../environment.js";
import type { Side } from "../scope/scope.js";

export interface BuiltSide extends SideEnvironment {
  readonly results: readonly ActionResult[];
}

/** A table that some of a side's actions write, and how that went. */
export interface Written {
  readonly table: TableName;
  /** The first of them. */
  readonly action: Action;
  /** It was there before any of them ran. */
  readonly isOlder: boolean;
  /** Why it is not as they would leave it, as a clause. */
  readonly obstacle?: string;
}

/** By full name, in run order. */
export function writtenBy({ side, results }: BuiltSide): Map<string, Written> {
  const written = new Map<string, Written>();
  const resultsByAction = new Map(results.map((result) => [result.action, result]));
  for (const action of side.actions) {
    const { creates, changes } = side.links.footprintOf(action);
    const made = buildsTable(action) ? [action.target, ...creates] : creates;
    for (const name of [...made, ...changes]) {
      const table = { ...name, project: name.project ?? side.version.settings.defaultDatabase };
      const first = written.get(fullName(table)) ?? { table, action, isOlder: !made.includes(name) };
      const obstacle = first.obstacle ?? obstacleIn(action, resultsByAction.get(action), side);
      written.set(fullName(table), { ...first, obstacle });
    }
  }
  return written;
}

function obstacleIn(action: Action, result: ActionResult | undefined, side: Side): string | undefined {
  if (!result) return `${shortName(action.target)} was left out`;
  if (!isFailure(result)) return undefined;
  if (side.name === "head") return "it was not built";
  const cause = result.blockedBy ? `${shortName(result.blockedBy.target)} failed` : result.diagnostics[0]?.message;
  return `the base could not build it (${cause?.replace(/\.$/, "")})`;
}
