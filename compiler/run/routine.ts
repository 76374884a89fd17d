import { UserError } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import type { RoutineAction } from "../evaluate/action.js";
import type { Inquiry } from "./inquiry.js";
import type { Outcome } from "./result.js";
import { judgeRoutine } from "./skipping/routine.js";
import { runOperation } from "./write.js";

/** Defines a function or a procedure unless it is unchanged, then gives it its description and its record. */
export async function updateRoutine(action: RoutineAction, inquiry: Inquiry): Promise<Outcome> {
  const { warehouse } = inquiry;
  const { target, routine: kind, description } = action;
  const { reason, after } = await judgeRoutine(action, inquiry);
  if (!reason) return { status: "unchanged" };
  const written = reason.code === "notes" ? {} : await runOperation(action, warehouse.sessionFor(action));
  const stored = await warehouse.describeRoutine(target, kind);
  if (!stored) {
    throw new UserError({
      code: "no-output",
      message: `The action's statements did not create the ${kind} ${shortName(target)}.`,
      hint: "Create it on every path through the script, or take hasOutput out of the config.",
    });
  }
  const build = { ...after, definition: stored.stamp };
  await warehouse.publishRoutine(target, kind, { provenance: { build }, description });
  return { ...written, status: "built", reason };
}
