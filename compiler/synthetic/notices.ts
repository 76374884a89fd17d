import { suggest } from "../base/suggest.js";
import { listSome } from "../base/wording.js";

export function syntheticNotice(madeUp: readonly string[]): string {
  const query = suggest("query", "--synthetic");
  if (madeUp.length === 0) return `Synthetic warehouse: nothing had to be made up. Read it with ${query}.`;
  return `Synthetic data: ${listSome(madeUp, 5)} ${madeUp.length === 1 ? "is" : "are"} made up. Read the tables with ${query}.`;
}
