import { counted, grouped } from "../../base/counts.js";
import { formatPlace } from "../../base/source.js";
import { colours } from "../../terminal/colours.js";
import { printable } from "../../terminal/text.js";
import type { RegisteredRule, RuleUse } from "./rules.js";

const LABEL_WIDTH = "touched".length;

const labelled = (label: string, text: string): string =>
  `  ${colours.dim(label.padEnd(LABEL_WIDTH))}  ${printable(text.replace(/\s+/g, " ").trim())}`;

export function formatRegister(rules: readonly RegisteredRule[]): string[] {
  if (rules.length === 0)
    return ["There are no rules. A table lists them in its config, as rules: [{ name, reason, owner }]."];
  const entries = rules.flatMap(({ name, reason, owner, appliedIn }) => [
    colours.bold(printable(name)),
    labelled("reason", reason),
    labelled("owner", owner),
    ...appliedIn.flatMap(formatUse),
    "",
  ]);
  const tables = new Set(rules.flatMap(({ appliedIn }) => appliedIn.map(({ table }) => table)));
  return [...entries, `${counted(rules.length, "rule")} in ${counted(tables.size, "table")}.`];
}

function formatUse({ table, place, when, input, touched }: RuleUse): string[] {
  const applied = labelled("in", `${table} (${formatPlace(place)})`);
  if (when === undefined) return [applied];
  const count = touched
    ? `${grouped(touched.rows)} of ${counted(touched.outOf, "row")}${input ? ` of ${input}` : ""}`
    : "not counted yet: the next run counts them";
  return [applied, labelled("when", when), labelled("touched", count)];
}
