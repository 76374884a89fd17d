// `show` gives the rows that an action would write, from its SQL as it stands now. It sends scripts that only read
// (script.ts), made from the action's build plan (rows.ts), so it works the same way on every engine and publishes
// nothing. What the action reads is taken as it is stored, however old, and is computed only if it is missing.

import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { joinSql, sqlFromText, type Sql } from "../../base/sql.js";
import { suggest } from "../../base/suggest.js";
import { shortName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import { parseExpression, requireTree } from "../../googlesql/syntax/index.js";
import { growsByQuery, keepsHistory } from "../../lower/index.js";
import { checkRange, type TimeRange } from "../../lower/periods.js";
import { fromConfig, wholeTableIn } from "../../lower/script.js";
import { buildsTable, type Action } from "../../model/action.js";
import { findAudits } from "../../model/audits.js";
import { upstreamOf, type Graph } from "../../model/graph.js";
import { deferInputs, deferralNotice } from "../../run/deferral.js";
import { asRenamed, findRenamings } from "../../run/renames.js";
import { formatRows } from "../../terminal/rows.js";
import { PREVIEW_BYTES_BILLED } from "../../warehouse/engine.js";
import { betweenRuns, capabilitiesOf, deferralOf, type WarehouseRequest } from "../../warehouse/index.js";
import type { Rows } from "../../warehouse/warehouse.js";
import { cteQuery } from "./cte.js";
import { auditsOf, rejectedRows } from "./rejected.js";
import { addToCopy, computeMissing, newRowsOf, storeRows, type NewRows } from "./rows.js";
import { PreviewScript } from "./script.js";

const DEFAULT_LIMIT = 50;

export interface ShowOptions extends TimeRange {
  readonly cte?: string;
  /** A GoogleSQL condition on the columns that are shown. */
  readonly where?: string;
  readonly limit?: number;
  /** Only the rows that fail the table's audits. For an audit, its own rows, as it finds them before publishing. */
  readonly rejected?: boolean;
  /** An incremental table's first query, even if the table exists. */
  readonly fullRefresh?: boolean;
  readonly synthetic?: boolean;
}

export interface Preview extends Rows {
  /** The limit left some out. */
  readonly hasMore: boolean;
  /** Sentences on where the rows come from. */
  readonly remarks: readonly string[];
  /** The statements that were left out. */
  readonly notes: readonly Diagnostic[];
}

export const hasRows = (action: Action): boolean =>
  buildsTable(action) || action.kind === "assertion" || action.kind === "declaration";

export async function show(
  { graph, action }: { readonly graph: Graph; readonly action: Action },
  options: ShowOptions,
  request: WarehouseRequest,
): Promise<Preview> {
  if (!hasRows(action)) {
    const message = `${shortName(action.target)} makes no table, so it has no rows to show.`;
    throw new UserError({ code: "not-a-table", message, hint: "Name a table, a view or an assertion." });
  }
  checkRange(options, [action]);
  const { projectFolder, settings, signal, maxBytesBilled = PREVIEW_BYTES_BILLED } = request;
  const preview = (where: WarehouseRequest): Promise<Preview> =>
    betweenRuns(where, async (stored) => {
      // A table that the next run will rename has its rows already.
      const warehouse = asRenamed(stored, await findRenamings(upstreamOf(graph, [action]), graph, stored));
      const deferral = await deferralOf(where);
      const here = deferral
        ? await deferInputs({ graph, selected: new Set([action]), warehouse, deferral })
        : { graph, deferred: [] };
      const context = { graph: here.graph, warehouse, projectFolder, defaultProject: settings.defaultDatabase };
      const script = new PreviewScript(context, computeMissing);
      const shown = await previewIn(script, here.graph.find(action.target) ?? action, options);
      return { ...shown, remarks: [...deferralNotice(deferral?.other.name, here.deferred), ...shown.remarks] };
    });
  try {
    return await preview({ ...request, maxBytesBilled });
  } catch (error) {
    const lacksFiles = error instanceof UserError && error.diagnostics[0]?.code === "not-built";
    if (!lacksFiles || !capabilitiesOf(request).isBilled || !comesFromFiles(action, graph)) throw error;
    const alone = { ...settings, environment: undefined };
    const local = await preview({ engine: "local", warehouse: ":memory:", projectFolder, settings: alone, signal });
    const remark = "The data files are not loaded yet, so all of this was computed from them on this machine.";
    return { ...local, remarks: [remark, ...local.remarks] };
  }
}

/** Whether the action's rows need nothing that only a warehouse holds. */
function comesFromFiles(action: Action, graph: Graph): boolean {
  const upstream = [...upstreamOf(graph, [action])];
  const isOutside = ({ kind, disabled }: Action): boolean => disabled || kind === "declaration" || kind === "source";
  return upstream.some(({ kind }) => kind === "load") && !upstream.some(isOutside);
}

async function previewIn(script: PreviewScript, action: Action, options: ShowOptions): Promise<Preview> {
  const { where, limit = DEFAULT_LIMIT } = options;
  const filter = where === undefined ? [] : ["\n|> WHERE ", conditionFrom(where)];
  const remarks: string[] = [];
  const { before, query } = await (options.rejected ? rejectedIn : shownIn)(script, action, options, remarks);
  const limited = joinSql([query, ...filter, fromConfig(action, `\n|> LIMIT ${BigInt(limit) + 1n}`)]);
  const { columns, rows } = await script.run(action, await script.prepare([...before, limited]));
  const computed = script.computed.map(({ target }) => shortName(target));
  if (computed.length > 0) remarks.unshift(`Not built yet, so computed on the fly: ${computed.join(", ")}.`);
  for (const { target } of script.substituted) {
    remarks.push(`${shortName(target)} cannot run here, so a fixture stands in for it.`);
  }
  // With --synthetic, the command has said so already.
  if (script.readsSample && !options.synthetic) remarks.push("These rows come from sample data.");
  return { columns, rows: rows.slice(0, limit), hasMore: rows.length > limit, remarks, notes: script.notes };
}

function conditionFrom(where: string): Sql {
  const condition = sqlFromText(where, "--where");
  requireTree(parseExpression(condition));
  return condition;
}

async function shownIn(
  script: PreviewScript,
  action: Action,
  options: ShowOptions,
  remarks: string[],
): Promise<NewRows> {
  const { graph, warehouse } = script.context;
  // A snapshot's later runs have no query of the versions that they store.
  const grows = growsByQuery(action) && !keepsHistory(action) && !options.fullRefresh;
  const adds = grows && (await warehouse.describe(action.target))?.kind === "table";
  if (adds) remarks.push("These are the new rows of the next run. --full-refresh shows those of a first run.");
  if (keepsHistory(action))
    remarks.push(`These are the rows as they are now. ${suggest("query")} reads their stored history.`);
  const own = await newRowsOf(action, script, adds);
  if (own) script.enter(action);
  const rows = own ?? everyRowOf(wholeTableIn(graph, action.target), action);
  const chosen = options.cte === undefined ? rows : { ...rows, query: cteQuery(rows.query, options.cte, action) };
  return chosen.job ? everyRowOf(await storeRows(action, { ...chosen, after: [] }, script, options), action) : chosen;
}

async function rejectedIn(
  script: PreviewScript,
  action: Action,
  options: ShowOptions,
  remarks: string[],
): Promise<NewRows> {
  const { graph, warehouse } = script.context;
  const table = action.kind === "assertion" ? findAudits(graph).get(action) : action;
  if (!table || auditsOf(table, graph).length === 0) {
    const message = `${shortName(action.target)} ${table ? "has no audits" : "is no audit"}, so no rows are rejected.`;
    throw new UserError({ code: "no-audits", message, hint: "Leave out --rejected." });
  }
  const stored = growsByQuery(table) && !options.fullRefresh ? await warehouse.describe(table.target) : undefined;
  const rows = await newRowsOf(table, script);
  if (rows) script.enter(table);
  const draft =
    stored?.kind === "table"
      ? await addToCopy(table, stored, script)
      : await storeRows(table, rows ?? everyRowOf(wholeTableIn(graph, table.target), table), script, options);
  if (table !== action) return shownIn(script, action, options, remarks);
  const rejected = await rejectedRows(table, draft, script);
  remarks.push(...rejected.remarks);
  return { before: [], query: rejected.query };
}

const everyRowOf = (from: string, action: Action): NewRows => ({
  before: [],
  query: fromConfig(action, `SELECT * FROM ${from}`),
});

/** The lines of the table and of its count. */
export function formatPreview(preview: Preview): string[] {
  const count = counted(preview.rows.length, "row");
  return [...formatRows(preview), "", preview.hasMore ? `${count} shown; --limit gives more.` : count];
}
