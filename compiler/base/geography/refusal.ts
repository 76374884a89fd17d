import { UserError } from "../diagnostic.js";

/** Gives up on a shape for which we can't be sure of BigQuery's answer. Unlike an error, `SAFE.` does not hide it. */
export function refuseShape(construct: string): never {
  throw new UserError({
    code: "unsupported",
    message: `The local engine does not support ${construct}.`,
    hint: "Write it another way, or run it with --engine bigquery.",
  });
}
