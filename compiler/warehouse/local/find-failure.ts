import { UserError } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { wrap } from "../../duckdb/connection.js";
import { EngineError } from "../../duckdb/errors.js";
import { locateFailure, PROBE_FAILURE } from "../../translate/failures.js";
import type { Translation } from "../../translate/translation.js";
import type { LocalSession } from "./session.js";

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
