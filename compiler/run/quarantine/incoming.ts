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
import type { Action, LoadAction } from "../../model/action.js";
import { judgedRows, originalOf, REASON_COLUMN } from "../../model/quarantine.js";
import { usingDraft, type Draft, type StoredTable } from "../../warehouse/warehouse.js";
import type { Build } from "../context.js";
import type { NewFiles } from "../new-files.js";

/** A table's new rows, read or computed once, and kept under the table's protection until they are sorted out. */
export class Incoming {
  private constructor(
    readonly table: TableName,
    /** Absent if there is no new file to read. */
    private readonly stored: StoredTable | undefined,
    readonly drop: () => Promise<void>,
    readonly warnings: readonly Diagnostic[] = [],
  ) {}

  static async receive(
    action: Action,
    { batch, addsNothing }: { batch?: NewFiles; addsNothing?: boolean },
    build: Build,
  ): Promise<Incoming> {
    const { warehouse, step } = build;
    const table = { ...action.target, name: `_sqlxc_incoming_${action.target.name}` };
    const drop = async (): Promise<void> => {
      const statement = fromConfig(action, `DROP TABLE IF EXISTS ${quoteTable(table)}`);
      // What cannot be dropped now, the next run replaces.
      await warehouse.execute(statement).catch(() => {});
    };
    if (batch?.files.length === 0) return new Incoming(table, undefined, async () => {});
    // One that a failed run left may be less protected than the table now is, or have other columns.
    if (await warehouse.describe(table)) await drop();
    const purpose = { action: step.errors ?? action, audited: true, guardedLike: action.target };
    return usingDraft(warehouse.draft(table, purpose), async (draft) => {
      const warnings = action.kind === "load" ? await load(action, { draft, table, batch }) : [];
      if (action.kind !== "load") await draft.execute(judgingScript(table, addsNothing, build));
      const columns = purpose.action.columns.filter(({ policyTags }) => policyTags?.length);
      const stored = await draft.publish({ provenance: {}, columns });
      return new Incoming(table, stored, drop, warnings);
    });
  }

  get isEmpty(): boolean {
    return this.stored === undefined;
  }

  /** A query of them all. */
  get rows(): string {
    return `SELECT * FROM ${quoteTable(this.table)}`;
  }

  get columns(): readonly Field[] {
    return this.stored?.columns ?? [];
  }

  /** Without the reason and the original texts. */
  get dataColumns(): Field[] {
    const { columns } = this;
    const added = new Set([REASON_COLUMN, ...columns.map(({ name }) => originalOf(name))]);
    return columns.filter(({ name }) => !added.has(name));
  }

  /** The columns of a load whose text is kept beside them. */
  get converted(): Field[] {
    const names = new Set(this.columns.map(({ name }) => name));
    return this.dataColumns.filter(({ name }) => names.has(originalOf(name)));
  }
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
function judgingScript(table: TableName, addsNothing: boolean | undefined, { lowered }: Build): Sql {
  const { action } = lowered;
  const judging = lower(action, { adds: isIncrement(lowered), withErrorRows: true });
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
