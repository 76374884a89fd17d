import type { Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { selectActions } from "../model/select.js";
import type { StoredTable, Warehouse } from "../warehouse/warehouse.js";

/** A profile takes a query for each column, and time for each cell. Past either limit it has to be asked for. */
const PROFILED_COLUMNS = 200;
const PROFILED_CELLS = 100_000_000;
/** So few rows of a chart's columns come to about the least that BigQuery bills for any query. */
const CHEAP_CHART_ROWS = 10_000;

const askFor = ({ target }: Action): string => `Ask for it with --scan ${target.name}.`;

/** Decides which rows a page may read. Each method gives the reason against, if there is one. */
export class ScanBudget {
  private readonly asked: ReadonlySet<Action>;
  private readonly isBilled: boolean;
  private columnsLeft = PROFILED_COLUMNS;
  private cellsLeft = PROFILED_CELLS;

  constructor(
    private readonly graph: Graph,
    warehouse: Warehouse,
    scan: readonly string[] | undefined,
  ) {
    this.asked = new Set(scan && selectActions(graph, { actions: scan }));
    this.isBilled = warehouse.capabilities.isBilled;
  }

  againstChart(action: Action, { rowCount = Infinity, version }: StoredTable): string | undefined {
    // Without a version the table is external or being streamed to, and its count says nothing of its size.
    const isSmall = version !== undefined && rowCount <= CHEAP_CHART_ROWS;
    if (!this.isBilled || isSmall || this.asked.has(action)) return undefined;
    return `Not drawn, since reading this table may be costly. ${askFor(action)}`;
  }

  /** `rows` is how many the table has, or for a view how many it is likely to read. */
  againstProfile(action: Action, { columns }: StoredTable, rows: number): string | undefined {
    if (this.asked.has(action)) return undefined;
    if (this.isBilled) return `Not profiled, since that is billed as a scan of the table. ${askFor(action)}`;
    if (columns.length > this.columnsLeft || columns.length * rows > this.cellsLeft) {
      return `Not profiled, to keep the page quick to write. ${askFor(action)}`;
    }
    this.columnsLeft -= columns.length;
    this.cellsLeft -= columns.length * rows;
    return undefined;
  }

  againstFailingRows(assertion: Action): string | undefined {
    const read = this.graph.dependenciesOf(assertion);
    const isAsked = this.asked.has(assertion) || (read.length > 0 && read.every((table) => this.asked.has(table)));
    if (!this.isBilled || isAsked) return undefined;
    return `Not read, since that runs the assertion again and is billed. ${askFor(assertion)}`;
  }
}
