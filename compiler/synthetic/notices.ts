import { grouped } from "../base/wording.js";

/** Such as `raw.orders, raw.shops and 12 more`. */
export function listMadeUp(names: readonly string[], most: number): string {
  const more = names.length > most ? ` and ${grouped(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + more;
}

export function syntheticNotice(madeUp: readonly string[]): string {
  if (madeUp.length === 0)
    return "Synthetic warehouse: nothing had to be made up. Read it with sqlxc query --synthetic.";
  return `Synthetic data: ${listMadeUp(madeUp, 5)} ${madeUp.length === 1 ? "is" : "are"} made up. Read the tables with sqlxc query --synthetic.`;
}
