import { UserError } from "../../base/diagnostic.js";
import type { Action } from "../../model/action.js";

const LONGEST_DESCRIPTION = 16_384;
const LONGEST_COLUMN_DESCRIPTION = 1024;

/** Descriptions are set last, so BigQuery would refuse one only after the table was paid for. */
export function checkDescriptions({ description, columns }: Action): void {
  checkLength("the table", description, LONGEST_DESCRIPTION);
  for (const column of columns) checkLength(column.path.join("."), column.description, LONGEST_COLUMN_DESCRIPTION);
}

function checkLength(subject: string, description = "", limit: number): void {
  const { length } = [...description];
  if (length <= limit) return;
  const message = `The description of ${subject} has ${length} characters, and BigQuery takes at most ${limit}.`;
  throw new UserError({ code: "description-too-long", message, hint: "Shorten it." });
}
