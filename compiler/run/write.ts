import type { Diagnostic } from "../base/diagnostic.js";
import { renderBuild } from "../lower/action.js";
import { renderIncrement, withNoNewRows } from "../lower/incremental.js";
import { droppedWarnings, keepColumns } from "../lower/schema-change.js";
import { isBlank } from "../lower/script.js";
import type { IncrementalAction, OperationAction } from "../model/action.js";
import type { Draft, ScriptResult, Session } from "../warehouse/warehouse.js";
import type { Build, Written } from "./build.js";
import { columnNotes, findColumnChange, uncomparedWarning } from "./columns.js";
import { addsRows } from "./history.js";
import type { BuildStep } from "./plan.js";

/** Puts the action's new rows in the draft. */
export async function write(action: BuildStep["action"], draft: Draft, build: Build): Promise<Written> {
  switch (action.kind) {
    case "load": {
      const files = build.plan.sources.filesOf(action);
      return { files, diagnostics: await draft.load(files, action.source) };
    }
    case "operations":
      return runOperation(action, draft);
    case "incremental":
      return { diagnostics: await increment(action, draft, build) };
    default:
      return { diagnostics: noticesOf(await draft.execute(renderBuild(action))) };
  }
}

export async function runOperation({ queries }: OperationAction, session: Session): Promise<Written> {
  const diagnostics: Diagnostic[] = [];
  for (const query of queries) {
    if (!isBlank(query)) diagnostics.push(...noticesOf(await session.execute(query)));
  }
  return { diagnostics };
}

async function increment(action: IncrementalAction, draft: Draft, build: Build): Promise<Diagnostic[]> {
  const { stored, plan, addsNothing } = build;
  const options = { namesKey: !plan.hidesFailingRows };
  if (!addsRows(action, stored, plan)) return noticesOf(await draft.execute(renderBuild(action, options)));
  const found = await findColumnChange(action, stored.columns, build);
  const change = found ?? keepColumns(stored.columns);
  build.warn?.(action, droppedWarnings(action, change));
  const result = await draft.execute(renderIncrement(addsNothing ? withNoNewRows(action) : action, change, options));
  return [...(found ? columnNotes(action, found) : [uncomparedWarning(action)]), ...noticesOf(result)];
}

export function noticesOf({ notices }: ScriptResult): Diagnostic[] {
  return notices.map((message) => ({ code: "notice", severity: "note", message }));
}
