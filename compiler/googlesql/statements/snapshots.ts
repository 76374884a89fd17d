// A table snapshot is a clone that can't be changed. Locally it is a copy of the rows.
import type * as syntax from "../syntax/tree/index.js";
import type { Context } from "./context.js";
import { analyseCreateTable } from "./create-table.js";
import { NO_EFFECT, type Effect } from "./effect.js";
import { partsOf, tableNameOf } from "./names.js";

export function analyseCreateSnapshot(node: syntax.ServiceStatement, context: Context): Effect {
  const { target: name, clones, options = [], range } = node;
  if (!name || !clones) return NO_EFFECT;
  const ifExists = node.isConditional ? "keep" : "fail";
  const model = { mode: "CLONE", ...clones } as const;
  const effect = analyseCreateTable(
    { kind: "createTable", name, model, ifExists, temporary: false, clusterBy: [], options, range },
    context,
  );
  if (effect.kind !== "createTable") return effect;
  return { ...effect, shape: { ...effect.shape, details: { ...effect.shape.details, snapshot: true } } };
}

export function analyseDropSnapshot(
  { target, isConditional = false }: syntax.ServiceStatement,
  { catalog }: Context,
): Effect {
  if (!target) return NO_EFFECT;
  const name = tableNameOf(catalog.pathOfTable(partsOf(target)));
  return { kind: "drop", object: "SNAPSHOT TABLE", name, ifExists: isConditional, cascade: false };
}
