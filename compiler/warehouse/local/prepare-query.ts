import { UserError } from "../../base/diagnostic.js";
import { placeInSql, type Sql } from "../../base/sql.js";
import { nowInMicros } from "../../base/temporal/calendar.js";
import type { Field } from "../../base/types.js";
import { wrap } from "../../duckdb/connection.js";
import { EngineError } from "../../duckdb/errors.js";
import { analyseQuery, obstaclesIn } from "../../googlesql/analysis/index.js";
import { parseQuery, requireTree } from "../../googlesql/syntax/index.js";
import { locateFailure, PROBE_FAILURE } from "../../translate/failures.js";
import { translateQuery } from "../../translate/query.js";
import type { Surroundings, Translation } from "../../translate/translation.js";
import type { LocalSession } from "./session.js";

export interface PreparedQuery {
  readonly columns: readonly Field[];
  readonly translation: Translation;
  /** Awaits work with the translation. An error of the query points at the expression at fault. */
  readonly placing: <T>(work: Promise<T>) => Promise<T>;
}

/** Takes one query, outside any script, from GoogleSQL to DuckDB's SQL. */
export async function prepareQuery(session: LocalSession, query: Sql): Promise<PreparedQuery> {
  const tree = requireTree(parseQuery(query));
  const analysed = await session.store.views.analyse(session, "rows", (catalog) => analyseQuery(tree, query, catalog));
  const obstacles = obstaclesIn(analysed.diagnostics);
  if (obstacles.length > 0) throw new UserError(obstacles);
  const now = nowInMicros();
  const surroundings: Surroundings = {
    source: query,
    now: () => now,
    table: (scan) => session.tableSql(scan.table),
    rowCount: (scan) => session.find(scan.table)?.rowCount,
  };
  const probed = (): Translation => translateQuery(analysed.query, { ...surroundings, probes: true });
  const place = async (error: unknown): Promise<never> => {
    throw await withFailurePlaced(error, { session, source: query, probed });
  };
  const translation = translateQuery(analysed.query, surroundings);
  return { columns: analysed.columns, translation, placing: (work) => atPlaceOf(query, work.catch(place)) };
}

/** Places the errors of `work`: at the part of the query that raised them if that is known, or else at its start. */
export async function atPlaceOf<T>(query: Sql, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const place = placeInSql(query, { start: Math.max(0, query.text.search(/\S/)), end: query.text.length });
    throw new UserError(
      error.diagnostics.map((diagnostic) => {
        const located = locateFailure(diagnostic.message, query);
        return { ...diagnostic, message: located.message, place: diagnostic.place ?? located.place ?? place };
      }),
    );
  }
}

// The failures that the translator writes name their own place. Those that DuckDB or one of our JavaScript functions
// raises, such as an overflow, do not. To have every call watch for them would slow every query, so only a query that
// has failed is run again, with a probe around each call. That run stores nothing.

export interface FailedQuery {
  readonly session: LocalSession;
  readonly source: Sql;
  /** Translates the query again, with probes. */
  readonly probed: () => Translation;
}

/** The error, placed at the expression that raised it if that was not known and can be found. */
export async function withFailurePlaced(error: unknown, { session, source, probed }: FailedQuery): Promise<unknown> {
  const [failure] = error instanceof EngineError ? error.diagnostics : [];
  if (failure?.code !== "query-failed" || locateFailure(failure.message, source).place) return error;
  try {
    await session.run(wrap(probed(), (sql) => `SELECT max(hash(COLUMNS(*))) FROM (${sql}\n)`));
  } catch (again) {
    if (!(again instanceof UserError)) throw again;
    const { message, place } = locateFailure(again.diagnostics[0]?.message ?? "", source);
    if (message === PROBE_FAILURE) return new UserError([{ ...failure, place }]);
  }
  return error;
}
