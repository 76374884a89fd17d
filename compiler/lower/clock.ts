import type { Edit } from "../base/edit-sql.js";
import type { Token } from "../googlesql/syntax/index.js";

/** What turns a timestamp into the result of each function that reads the clock. */
const CONVERSIONS = new Map([
  ["CURRENT_TIMESTAMP", ""],
  ["CURRENT_DATETIME", "DATETIME"],
  ["CURRENT_DATE", "DATE"],
  ["CURRENT_TIME", "TIME"],
]);

export const readsClock = ({ key }: Token): boolean => CONVERSIONS.has(key);

/** Has the clock say `now`. Only calls with brackets are turned, since the bare name may be a column's. */
export function clockEdits(tokens: readonly Token[], now: Date): Edit[] {
  return tokens.flatMap(({ key, start }, index) => {
    const conversion = CONVERSIONS.get(key);
    const [open, next] = [tokens[index + 1], tokens[index + 2]];
    if (conversion === undefined || open?.key !== "(") return [];
    const beforeZone = next?.key === ")" ? "" : ", ";
    return [{ range: { start, end: open.end }, text: `${conversion}(TIMESTAMP '${now.toISOString()}'${beforeZone}` }];
  });
}
