import pLimit from "p-limit";
import { problemsOfChart } from "../analysis/declared.js";
import { UserError } from "../base/diagnostic.js";
import { hashOf } from "../base/hash.js";
import { sqlFromText } from "../base/sql.js";
import { fullName, quoteTable } from "../base/table-name.js";
import { wholeTableIn } from "../lower/script.js";
import { buildsTable, type Action, type Chart } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { readLastRun, type LastRun, type RecordedAction } from "../run/last-run.js";
import { findOutdated } from "../run/outdated.js";
import { columnNames } from "../terminal/rows.js";
import { withWarehouse, type WarehouseRequest } from "../warehouse/index.js";
import type { StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { readHistory } from "./history.js";
import { quotesNoCell } from "./outcome.js";
import type { ChartData, PageHistory, PageProfile, PageRows, Reading } from "./page-data.js";
import { cellOf, readChart, readProfile } from "./read-cells.js";
import { ScanBudget } from "./scan-budget.js";

const FAILING_ROWS_SHOWN = 10;
const NOT_BUILT = { absence: "Not built yet." };

export interface FactOptions {
  /** Cell values beyond those of the charts may be shown. */
  readonly showValues?: boolean;
  /** The actions whose rows may be read whatever that costs. */
  readonly scan?: readonly string[];
}

/** What the warehouse says of one action. */
export interface ActionFacts {
  readonly stored?: StoredTable;
  readonly outcome?: RecordedAction;
  /** A sentence on the failure that has left its rows behind. */
  readonly outdated?: string;
  readonly profile?: Reading<PageProfile>;
  /** In the order of the action's charts. */
  readonly charts?: readonly Reading<ChartData>[];
  readonly failingRows?: Reading<PageRows>;
}

export interface Facts {
  readonly lastRun?: LastRun;
  readonly history?: PageHistory;
  /** By full name. */
  readonly actions: ReadonlyMap<string, ActionFacts>;
  /** By the state of the rows that each was taken from, for the next reading to use again. */
  readonly profiles: ReadonlyMap<string, PageProfile>;
}

/** Reads all that a page needs of the warehouse, and closes it again. */
export function readFacts(graph: Graph, request: WarehouseRequest & FactOptions, before?: Facts): Promise<Facts> {
  return withWarehouse({ ...request, readOnly: true }, async (warehouse) => {
    const lastRun = readLastRun(request);
    const outcomes = new Map([...(lastRun?.earlier ?? []), ...(lastRun?.actions ?? [])].map((one) => [one.name, one]));
    const stored = await describeTables(graph, warehouse);
    const reader = new RowReader({ graph, warehouse, stored, options: request, earlierProfiles: before?.profiles });
    const built = graph.actions.filter((action) => stored.get(action));
    const outdated = await findOutdated(built, { graph, warehouse, lastRun });
    const actions = new Map<string, ActionFacts>();
    for (const action of graph.actions) {
      const name = fullName(action.target);
      actions.set(name, {
        ...(await reader.factsOf(action, outcomes.get(name))),
        outdated: outdated.get(action)?.message,
      });
    }
    return { lastRun, history: await readHistory(warehouse, request.settings), actions, profiles: reader.profiles };
  });
}

async function describeTables(graph: Graph, warehouse: Warehouse): Promise<Map<Action, StoredTable | undefined>> {
  const limit = pLimit(warehouse.capabilities.concurrency);
  const describe = (action: Action): Promise<StoredTable | undefined> =>
    warehouse.describe(action.target).catch((error: unknown) => {
      // A declared table is someone else's, and may be closed to whoever writes the page.
      if (error instanceof UserError && action.kind === "declaration") return undefined;
      throw error;
    });
  const tables = graph.actions.filter((action) => buildsTable(action) || action.kind === "declaration");
  const described = tables.map((action) => limit(async () => [action, await describe(action)] as const));
  return new Map(await Promise.all(described).finally(() => limit.clearQueue()));
}

interface Surroundings {
  readonly graph: Graph;
  readonly warehouse: Warehouse;
  readonly stored: ReadonlyMap<Action, StoredTable | undefined>;
  readonly options: FactOptions & Pick<WarehouseRequest, "signal">;
  readonly earlierProfiles?: Facts["profiles"];
}

/** Takes the actions in run order. */
class RowReader {
  readonly profiles = new Map<string, PageProfile>();
  private readonly budget: ScanBudget;
  private readonly rowsBehind = new Map<Action, number>();
  /** A view may read any table. */
  private readonly allVersions: string;

  constructor(private readonly around: Surroundings) {
    this.budget = new ScanBudget(around.graph, around.warehouse, around.options.scan);
    this.allVersions = hashOf([...around.stored.values()].map((table) => table?.version));
  }

  async factsOf(action: Action, outcome: RecordedAction | undefined): Promise<ActionFacts> {
    if (action.kind === "assertion") {
      const isShown = outcome?.failingRows && this.around.options.showValues;
      return { outcome, failingRows: isShown ? await this.failingRowsOf(action) : undefined };
    }
    const stored = this.around.stored.get(action);
    if (stored) {
      const charts = [];
      for (const chart of action.charts ?? []) charts.push(await this.chartOf(action, stored, chart));
      return { stored, outcome, charts, profile: await this.profileOf(action, stored) };
    }
    if (!buildsTable(action)) return { outcome };
    // The table has been dropped since.
    const isOutdated = outcome?.status === "built" || outcome?.status === "unchanged";
    const charts = action.charts?.map(() => NOT_BUILT);
    return { outcome: isOutdated ? undefined : outcome, charts, profile: NOT_BUILT };
  }

  private chartOf(action: Action, stored: StoredTable, chart: Chart): Promise<Reading<ChartData>> {
    const { graph, warehouse } = this.around;
    const reason = problemsOfChart(chart, stored.columns)[0]?.message ?? this.budget.againstChart(action, stored);
    return this.unless(reason, () => readChart(warehouse, wholeTableIn(graph, action.target), chart));
  }

  private profileOf(action: Action, stored: StoredTable): Promise<Reading<PageProfile>> {
    const { graph, warehouse, options, earlierProfiles } = this.around;
    const parents = graph.dependenciesOf(action).map((parent) => this.rowsBehind.get(parent) ?? 0);
    const rows = stored.rowCount ?? Math.max(0, ...parents);
    this.rowsBehind.set(action, rows);
    return this.unless(this.budget.againstProfile(action, stored, rows), async () => {
      const state = hashOf([action.target, stored.version, stored.kind === "view" && this.allVersions]);
      const known = stored.version === undefined ? undefined : earlierProfiles?.get(state);
      const from = wholeTableIn(graph, action.target);
      const found = known ?? (await readProfile(warehouse, from, options.showValues ?? false));
      this.profiles.set(state, found);
      return { found };
    });
  }

  private failingRowsOf(assertion: Action): Promise<Reading<PageRows>> {
    return this.unless(this.budget.againstFailingRows(assertion), async () => {
      const query = `SELECT * FROM ${quoteTable(assertion.target)} LIMIT ${FAILING_ROWS_SHOWN}`;
      const { columns, rows } = await this.around.warehouse.execute(sqlFromText(query));
      const cells = rows.map((row) => columns.map(({ type }, index) => cellOf(row[index], type)));
      return { found: { columns: columnNames(columns), rows: cells } };
    });
  }

  /** One table that cannot be read does not stop the page. */
  private async unless<T>(reason: string | undefined, read: () => Promise<Reading<T>>): Promise<Reading<T>> {
    const { showValues, signal } = this.around.options;
    if (reason) return { absence: reason };
    if (signal?.aborted) return { absence: "The reading was stopped." };
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // An engine's message may quote a cell.
      const code = error.diagnostics[0]?.code ?? "";
      const cause = showValues || quotesNoCell(code) ? error.message : `Pass --show-values for the message (${code}).`;
      return { absence: `The rows could not be read. ${cause}` };
    }
  }
}
