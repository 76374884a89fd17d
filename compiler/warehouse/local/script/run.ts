import { randomUUID } from "node:crypto";
import { UserError, type Diagnostic } from "../../../base/diagnostic.js";
import { formatPlace, type Range } from "../../../base/source.js";
import { placeInSql, type Sql } from "../../../base/sql.js";
import type { TableName } from "../../../base/table-name.js";
import { nowInMicros } from "../../../base/temporal/calendar.js";
import type { Value } from "../../../base/values.js";
import { obstaclesIn } from "../../../googlesql/analysis/index.js";
import type { Effect, QueryEffect } from "../../../googlesql/statements/effect.js";
import type { Dataset } from "../../../googlesql/statements/definitions.js";
import { ScriptCatalog, type NameDefaults } from "../../../googlesql/statements/script-catalog.js";
import {
  analyseValue,
  type Analysed,
  type Setting,
  type WantedValue,
} from "../../../googlesql/statements/statement.js";
import type { Variable } from "../../../googlesql/statements/variables.js";
import type { Relation, TableScan } from "../../../googlesql/typed/relation.js";
import { duckLiteral } from "../../../translate/literals.js";
import { translateQuery } from "../../../translate/query.js";
import type { Translation } from "../../../translate/translation.js";
import type { Rows, RowSink, ScriptResult } from "../../warehouse.js";
import { withFailurePlaced } from "../prepare-query.js";
import type { LocalSession } from "../session.js";
import type { ViewUse } from "../views.js";
import type { ScriptError } from "./errors.js";

export interface Cell extends Variable {
  value: Value;
}

/** The script, a procedure's body or the SQL of an EXECUTE IMMEDIATE, while it runs. */
export interface Frame {
  readonly run: Run;
  readonly sql: Sql;
  readonly variables: Map<string, Cell>;
  /** How many frames stand around this one. */
  readonly depth: number;
  /** The error that is being handled. */
  readonly caught?: ScriptError;
  /** Set while a query that failed is run again, to find the expression at fault. */
  readonly probes?: boolean;
  /** Set within an EXECUTE IMMEDIATE whose INTO needs the result. */
  readonly keepsRows?: boolean;
}

export const NO_ROWS: Rows = { columns: [], rows: [] };

/** What all the frames of one script share. */
export class Run {
  readonly notices = new Set<string>();
  readonly warnings: Diagnostic[] = [];
  /** The values of system variables. Any other is NULL. */
  readonly system: Map<string, Value>;
  /** By their text, the bodies of the procedures that this script made, so that their errors keep their own lines. */
  readonly procedureBodies = new Map<string, Sql>();
  /** That of the last query, DML or DDL. */
  result: Omit<ScriptResult, "notices"> = NO_ROWS;
  /** BigQuery's clock stands still during a transaction of the script's own. */
  transactionStart?: bigint;

  constructor(
    readonly session: LocalSession,
    readonly sink?: RowSink,
  ) {
    this.system = new Map<string, Value>([
      ["@@project_id", session.defaultProject ?? null],
      ["@@time_zone", "UTC"],
      ["@@script.job_id", `local_${randomUUID()}`],
      ["@@script.creation_time", nowInMicros()],
    ]);
  }

  get nameDefaults(): NameDefaults {
    const [project, dataset] = ["@@dataset_project_id", "@@dataset_id"].map((name) =>
      this.system.get(name)?.toString(),
    );
    return { project, dataset };
  }
}

export function notify({ run, sql }: Frame, range: Range, message: string): void {
  const place = placeInSql(sql, range);
  run.notices.add(place ? `${formatPlace(place)}: ${message}` : message);
}

/** Gives the effect that `analyse` finds with the frame's names, or fails with its diagnostics. */
export async function prepare<T extends Effect>(
  frame: Frame,
  analyse: (setting: Setting) => Analysed<T>,
  use: ViewUse = "rows",
): Promise<T> {
  const { run, sql, variables } = frame;
  const { session, nameDefaults } = run;
  // A script's defaults can change what the names in a view mean.
  const views = nameDefaults.project || nameDefaults.dataset ? "text" : use;
  const { effect, diagnostics, reads } = await session.store.views.analyse(session, views, (stored) => {
    const objects = {
      ...stored,
      shape: session.find.bind(session),
      dataset: (name: TableName) => session.findObject<Dataset>("dataset", name),
    };
    return analyse({ sql, catalog: new ScriptCatalog(objects, variables, nameDefaults) });
  });
  const obstacles = obstaclesIn(diagnostics);
  // BigQuery would still show the transaction's changes, but DuckDB has undone them.
  if (session.state.hasFailed && (reads.length > 0 || obstacles.length > 0)) {
    const message = "Reading a table in a transaction after an error is not supported by the local engine.";
    throw new UserError({ code: "unsupported", message, hint: "Put ROLLBACK first in the exception handler." });
  }
  if (obstacles.length > 0) throw new UserError(obstacles);
  for (const { place, message } of diagnostics) run.notices.add(place ? `${formatPlace(place)}: ${message}` : message);
  return effect;
}

/** `tableSql` may say how to read a table otherwise than as it is stored. */
export function translate(
  frame: Frame,
  query: Relation,
  tableSql?: (scan: TableScan) => string | undefined,
): Translation {
  const { run, sql, variables, caught, probes } = frame;
  const { session } = run;
  const now = run.transactionStart ?? nowInMicros();
  return translateQuery(query, {
    source: sql,
    probes,
    now: () => now,
    table: (scan) => tableSql?.(scan) ?? session.tableSql(scan.table),
    rowCount: (scan) => session.find(scan.table)?.rowCount,
    variable({ name, type }) {
      const constant = variables.get(name)?.value ?? caught?.variables.get(name) ?? run.system.get(name) ?? null;
      return { sql: duckLiteral(constant, type), type, constant };
    },
  });
}

export function readRows(frame: Frame, { query, columns }: Pick<QueryEffect, "query" | "columns">): Promise<Rows> {
  return placingFailure(
    frame,
    (within) => translate(within, query),
    (rows) => frame.run.session.query(rows, columns),
  );
}

/** Does `work` with a query. If the query fails, the error points at the expression at fault. */
export async function placingFailure<T>(
  frame: Frame,
  translated: (frame: Frame) => Translation,
  work: (query: Translation) => Promise<T>,
): Promise<T> {
  try {
    return await work(translated(frame));
  } catch (error) {
    const probed = (): Translation => translated({ ...frame, probes: true });
    throw await withFailurePlaced(error, { session: frame.run.session, source: frame.sql, probed });
  }
}

export async function evaluate(frame: Frame, wanted: WantedValue): Promise<Omit<Cell, "name">> {
  const { columns, rows } = await readRows(frame, await prepare(frame, (setting) => analyseValue(wanted, setting)));
  const [column] = columns;
  if (!column) throw new Error("A value's query has no column.");
  return { type: column.type, value: rows[0]?.[0] ?? null };
}

/** SQL that was made while the script ran. Its errors point at `range` of the frame, where it is run. */
export function sqlRunAt(text: string, { sql }: Frame, range: Range): Sql {
  const place = placeInSql(sql, range);
  return { text, origins: place ? [{ offset: 0, place }] : [] };
}
