import type { Edit } from "../base/sql.js";
import { FUNCTIONS } from "../googlesql/functions/index.js";
import type { Token } from "../googlesql/syntax/index.js";

/** Edits that make each call of the clock give `now`. A name without brackets is left alone: it may be a column's. */
export function clockEdits(tokens: readonly Token[], now: Date): Edit[] {
  return tokens.flatMap(({ key, start }, index) => {
    const [open, next] = [tokens[index + 1], tokens[index + 2]];
    if (FUNCTIONS.get(key)?.varies !== "clock" || open?.key !== "(") return [];
    // CURRENT_DATE(zone) becomes DATE(now, zone), and so on. A timestamp needs no conversion.
    const conversion = key === "CURRENT_TIMESTAMP" ? "" : key.replace("CURRENT_", "");
    const beforeZone = next?.key === ")" ? "" : ", ";
    return [{ range: { start, end: open.end }, text: `${conversion}(TIMESTAMP '${now.toISOString()}'${beforeZone}` }];
  });
}
