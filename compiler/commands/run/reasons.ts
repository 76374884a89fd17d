import { counted } from "../../base/wording.js";
import { periodsIn } from "../../lower/periods.js";
import type { Reason } from "../../run/skipping/index.js";

const SPANS_SHOWN = 4;

const CLAUSES: Readonly<Record<Exclude<Reason["code"], "input" | "upstream" | "unknown">, string>> = {
  missing: "it does not exist yet",
  forced: "it was asked for",
  unrecorded: "there is no record of how it was built",
  unproven: "it is new, or did not pass last time",
  invalidated: "it was invalidated",
  altered: "it was changed since it was built",
  sqlxc: "it last ran with another version of sqlxc",
  sql: "its SQL changed",
  config: "its config changed",
  notes: "its descriptions changed; its rows stay",
  increment: "its incremental query has not yet seen its latest rows",
  partitions: "some partitions are missing or were invalidated",
  restated: "its rows in the range are built again",
  renamed: "it takes over what is stored under a former name",
  operation: "an operation always runs",
};

/** Why an action runs, as a clause. */
export function explain(reason: Reason): string {
  switch (reason.code) {
    case "input":
      return `${reason.name} changed`;
    case "upstream":
      return `${reason.name} runs first`;
    case "unknown":
      return reason.clause;
    default:
      return CLAUSES[reason.code];
  }
}

/** "32 partitions: 2024-12-01 to 2024-12-31, 2025-01-07". The labels are in order, and of one grain. */
export function formatPartitions(labels: readonly string[]): string {
  const spans: { first: string; last: string }[] = [];
  for (const label of labels) {
    const span = spans.at(-1);
    if (span && follows(label, span.last)) span.last = label;
    else spans.push({ first: label, last: label });
  }
  const shown = spans.slice(0, SPANS_SHOWN).map(({ first, last }) => (first === last ? first : `${first} to ${last}`));
  const list = [...shown, ...(spans.length > SPANS_SHOWN ? [`and more up to ${labels.at(-1)}`] : [])].join(", ");
  return counted(labels.length, "partition") + (list && `: ${list}`);
}

function follows(label: string, previous: string): boolean {
  return periodsIn(label, "hour")?.first === (periodsIn(previous, "hour")?.last ?? Number.NaN) + 1;
}
