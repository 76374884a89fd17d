// The scripts that are checked hold text that the user never typed: what a `${}` gave, and the statements that we put
// around a query. This rewords the errors that would show such text.

import type { Diagnostic } from "../base/diagnostic.js";
import { formatPlace, placeOf } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import { shortName } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import { sqlOf } from "./order/action-sql.js";

/** How JavaScript writes a value that is no text, and what to call that value. */
const NOT_SQL: readonly (readonly [RegExp, string])[] = [
  [/^undefined$/, "has no value"],
  [/^NaN$/, "gives no number"],
  [/^(?:\([^()]*\)|\w+) *=>|^function\b/, "gives a function, which must be called"],
  [/\[object \w+\]/, "gives an object, not text"],
  [/\bundefined\b/, "uses something that has no value"],
];
/** The aliases and temporary tables under which our own statements read the action's table. */
const OWN_NAMES = /\b(?:sqlxc_\w+|(?:checked|ruled)_rows|DATAFORM_(?:SOURCE|DEST))\b/g;
const LONGEST_SHOWN = 60;

export function inUsersWords(diagnostics: readonly Diagnostic[], action: Action): readonly Diagnostic[] {
  if (!diagnostics.some(({ severity }) => severity === "error")) return diagnostics;
  const badHoles = new Map(sqlOf(action).flatMap(badHolesIn));
  const table = shortName(action.kind === "assertion" ? (action.parent ?? action.target) : action.target);
  return diagnostics.map((diagnostic) => {
    const { code, severity, message, place } = diagnostic;
    if (severity !== "error" || !place) return diagnostic;
    const hole = badHoles.get(formatPlace(place));
    if (hole) return { ...diagnostic, ...hole };
    // A place in the text that we add after a query is an empty one at the query's end.
    if (code === "sql-syntax" && place.length === 0)
      return { ...diagnostic, message: message.replace(/, but found "[;)]"\.$/, ", but the SQL ends here.") };
    return {
      ...diagnostic,
      message: message.replace(OWN_NAMES, (name) => (place.lineText?.includes(name) ? name : table)),
    };
  });
}

function badHolesIn({ text, origins }: Sql): [string, Pick<Diagnostic, "message" | "hint">][] {
  return origins.flatMap((origin, index) => {
    if ("place" in origin || origin.verbatim) return [];
    const code = origin.file.text.slice(origin.range.start, origin.range.end);
    const value = text.slice(origin.offset, origins[index + 1]?.offset).replace(/;?\n$/, "");
    const [, fault] = NOT_SQL.find(([pattern]) => pattern.test(value) && !pattern.test(code)) ?? [];
    if (!fault || !code.startsWith("${")) return [];
    const subject = code.length > LONGEST_SHOWN || code.includes("\n") ? "This ${}" : code;
    const hint = "Check the spelling of its names, and what the code behind them gives.";
    return [[formatPlace(placeOf(origin.file, origin.range)), { message: `${subject} ${fault}.`, hint }]];
  });
}
