// New rows wait in a lasting table, and not in a temporary one, because several scripts read them, and because a run that
// refuses them leaves them for the user to look at.

import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { quoteTable, type TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { bodyOf, hasQuery, isIncrement } from "../../lower/build-plan.js";
import { withNoNewRows } from "../../lower/incremental.js";
import { lower } from "../../lower/index.js";
import { renderQueryAlone, unseenPreOperation } from "../../lower/probes.js";
import { renderPlan } from "../../lower/render.js";
import { fromConfig } from "../../lower/script.js";
import { replaceTable } from "../../lower/table.js";
import type { LoadAction } from "../../model/action.js";
import { judgedRows, originalOf, REASON_COLUMN } from "../../model/quarantine.js";
import { usingDraft, type Draft } from "../../warehouse/warehouse.js";
import type { Build } from "../context.js";
import type { NewFiles } from "../new-files.js";
import { restatingOptions } from "../restate.js";

/** A table's new rows, read or computed once, and kept under the table's protection until they are sorted out. */
export interface Incoming {
  readonly table: TableName;
  /** A query of them all. */
  readonly rows: string;
  /** There is no new file to read, and so no such table. */
  readonly isEmpty: boolean;
  readonly columns: readonly Field[];
  /** Without the reason and the original texts. */
  readonly dataColumns: readonly Field[];
  readonly warnings: readonly Diagnostic[];
}

export async function receive(
  batch: NewFiles | undefined,
  addsNothing: boolean | undefined,
  build: Build,
): Promise<Incoming> {
  const { action, errors = action } = build.step;
  const table = { ...action.target, name: `_sqlxc_incoming_${action.target.name}` };
  const rows = `SELECT * FROM ${quoteTable(table)}`;
  if (batch?.files.length === 0) return { table, rows, isEmpty: true, columns: [], dataColumns: [], warnings: [] };
  // One that a failed run left may be less protected than the table now is, or have other columns.
  if (await build.warehouse.describe(table)) await dropIncoming(table, build);
  const purpose = { action: errors, audited: true, guardedLike: action.target };
  return usingDraft(build.warehouse.draft(table, purpose), async (draft) => {
    const warnings = action.kind === "load" ? await load(action, { draft, table, batch }) : [];
    if (action.kind !== "load") await draft.execute(judgingScript(table, addsNothing, build));
    const tagged = errors.columns.filter(({ policyTags }) => policyTags?.length);
    const { columns } = await draft.publish({ provenance: {}, columns: tagged });
    const added = new Set([REASON_COLUMN, ...columns.map(({ name }) => originalOf(name))]);
    return {
      table,
      rows,
      isEmpty: false,
      columns,
      dataColumns: columns.filter(({ name }) => !added.has(name)),
      warnings,
    };
  });
}

/** What cannot be dropped now, the next run replaces. */
export async function dropIncoming(table: TableName, { step, warehouse }: Build): Promise<void> {
  await warehouse.execute(fromConfig(step.action, `DROP TABLE IF EXISTS ${quoteTable(table)}`)).catch(() => {});
}

async function load(
  action: LoadAction,
  into: { draft: Draft; table: TableName; batch?: NewFiles },
): Promise<readonly Diagnostic[]> {
  const { draft, table, batch } = into;
  const { source, errors, rules = [] } = action;
  const keepsOriginals = errors !== undefined;
  const warnings = await draft.load(batch?.files ?? [], {
    ...source,
    keepsOriginals,
    storedColumns: batch?.joins?.columns,
  });
  if (!rules.some(({ setAside }) => setAside)) return warnings;
  const query = judgedRows(`SELECT * FROM ${quoteTable(table)}`, rules, true);
  await draft.write(replaceTable(action, { table, storage: {}, query }));
  return warnings;
}

/** A script that puts all of the query's rows in `table`, each with its reason. */
function judgingScript(table: TableName, addsNothing: boolean | undefined, { lowered, plan }: Build): Sql {
  const { action } = lowered;
  const judging = lower(action, { adds: isIncrement(lowered), withErrorRows: true, ...restatingOptions(action, plan) });
  if (!hasQuery(judging)) throw new Error(`${action.kind} has no query.`);
  const body = bodyOf(addsNothing && isIncrement(judging) ? withNoNewRows(judging) : judging);
  const query = renderPlan(replaceTable(action, { table, storage: {}, query: body.query }));
  const place = unseenPreOperation(body, action.target);
  if (!place) return renderQueryAlone({ ...body, query });
  throw new UserError({
    code: "cannot-set-aside",
    message: "The query of a table with an error table runs before this pre-operation, which it may depend on.",
    hint: "Move the statement to an operation that the table depends on.",
    place,
  });
}
