// A test's `now` stops the clock for all of the test's SQL: the tested query, its inputs, its functions and what it expects.

import { UserError } from "../../base/diagnostic.js";
import { editSql, type Edit, type Sql } from "../../base/sql.js";
import { MICROS_PER_MILLISECOND } from "../../base/temporal/calendar.js";
import { TIMESTAMP } from "../../base/types.js";
import { parseValue } from "../../base/value-text.js";
import { ValueError } from "../../base/values.js";
import { FUNCTIONS } from "../../googlesql/functions/index.js";
import { tokenize, type Token } from "../../googlesql/syntax/index.js";
import { clockEdits } from "../../lower/clock.js";
import type { Session } from "../../warehouse/warehouse.js";

/** The session, in which it is always `now`. Throws a `UserError` if that is no timestamp. */
export function withClockStopped(session: Pick<Session, "execute">, now: string): Pick<Session, "execute"> {
  const moment = momentOf(now);
  const stopped = (script: Sql): Sql => {
    const called = editSql(script, bracketsForBareClocks(tokenize(script.text)));
    return editSql(called, clockEdits(tokenize(called.text), moment));
  };
  return { execute: (script) => session.execute(stopped(script)) };
}

function momentOf(now: string): Date {
  try {
    return new Date(Number((parseValue(now, TIMESTAMP) as bigint) / MICROS_PER_MILLISECOND));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const hint = 'Write it like "2024-12-13" or "2024-12-13 09:30:00+01". With no zone, it is in UTC.';
    throw new UserError({ code: "wrong-value", message: `now must be a timestamp, not "${now}".`, hint });
  }
}

/** `CURRENT_DATE` needs no brackets, unless a column has that name. A test's script spells out all of its columns. */
function bracketsForBareClocks(tokens: readonly Token[]): Edit[] {
  const aliases = new Set(tokens.filter((_, index) => tokens[index - 1]?.key === "AS").map(({ key }) => key));
  return tokens.flatMap(({ key, text, start, end }, index) => {
    const [before, after, alias] = [tokens[index - 1]?.key, tokens[index + 1]?.key, tokens[index + 2]?.key];
    if (FUNCTIONS.get(key)?.varies !== "clock" || after === "(" || before === "." || before === "AS") return [];
    const namesTheColumn = after === "AS" && alias === key;
    return aliases.has(key) && !namesTheColumn ? [] : [{ range: { start, end }, text: `${text}()` }];
  });
}
