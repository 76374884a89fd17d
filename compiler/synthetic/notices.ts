import { listSome } from "../base/wording.js";

export function syntheticNotice(madeUp: readonly string[]): string {
  if (madeUp.length === 0)
    return "Synthetic warehouse: nothing had to be made up. Read it with sqlxc query --synthetic.";
  return `Synthetic data: ${listSome(madeUp, 5)} ${madeUp.length === 1 ? "is" : "are"} made up. Read the tables with sqlxc query --synthetic.`;
}
