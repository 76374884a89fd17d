import type { QueryEffect } from "../../../googlesql/statements/effect.js";
import type { Translation } from "../../../translate/translation.js";
import type { Rows } from "../../warehouse.js";
import { returnedRows } from "../stored-values.js";
import { placingFailure, readRows, translate, type Frame } from "./run.js";

/** Runs a query statement. If the script has a sink, the rows go there, and are held only if the script needs them. */
export async function resultOf(frame: Frame, effect: QueryEffect): Promise<Rows> {
  const { sink, session } = frame.run;
  const { columns, query } = effect;
  // A failure within a transaction is for the session to record, so such a query takes the usual way.
  if (!sink || frame.keepsRows || session.inTransaction) {
    const rows = returnedRows(await readRows(frame, effect));
    sink?.start(columns);
    sink?.add(rows);
    sink?.finish(rows.length);
    return { columns, rows };
  }
  const types = columns.map(({ type }) => type);
  let count = 0;
  const send = (translation: Translation): Promise<void> =>
    session.connection.readInChunks(translation, types, (read) => {
      // A NULL in an array fails the query, even in a row that the sink does not want.
      const rows = returnedRows({ columns, rows: read });
      count += rows.length;
      if (!sink.isFull) sink.add(rows);
    });
  sink.start(columns);
  await placingFailure(frame, (within) => translate(within, query), send);
  sink.finish(count);
  return { columns, rows: [] };
}
