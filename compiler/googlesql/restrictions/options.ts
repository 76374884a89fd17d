// The OPTIONS that each kind of object takes, as BigQuery's reference lists them.
import { nearestName } from "../../base/wording.js";
import type { Scope } from "../analysis/scope.js";
import { nodesIn } from "../syntax/table-mentions.js";
import type * as syntax from "../syntax/tree/index.js";
import { descriptionProblems, labelProblems, type Problem } from "./limits.js";

type OptionType = "STRING" | "BOOL" | "FLOAT64" | "INT64" | "TIMESTAMP" | "INTERVAL" | "ARRAY";
type OptionTypes = Readonly<Record<string, OptionType>>;

const LABELLED: OptionTypes = { description: "STRING", friendly_name: "STRING", labels: "ARRAY", tags: "ARRAY" };
const EXPIRING: OptionTypes = { ...LABELLED, expiration_timestamp: "TIMESTAMP" };
const STORED: OptionTypes = { ...EXPIRING, kms_key_name: "STRING", max_staleness: "INTERVAL" };

const OPTIONS = {
  dataset: {
    ...LABELLED,
    default_kms_key_name: "STRING",
    default_partition_expiration_days: "FLOAT64",
    default_rounding_mode: "STRING",
    default_table_expiration_days: "FLOAT64",
    failover_reservation: "STRING",
    is_case_insensitive: "BOOL",
    is_primary: "BOOL",
    location: "STRING",
    max_time_travel_hours: "INT64",
    primary_replica: "STRING",
    storage_billing_model: "STRING",
  },
  table: {
    ...STORED,
    default_rounding_mode: "STRING",
    enable_change_history: "BOOL",
    enable_fine_grained_mutations: "BOOL",
    file_format: "STRING",
    partition_expiration_days: "FLOAT64",
    require_partition_filter: "BOOL",
    storage_uri: "STRING",
    table_format: "STRING",
  },
  view: { ...EXPIRING, privacy_policy: "STRING" },
  "materialized view": {
    ...STORED,
    allow_non_incremental_definition: "BOOL",
    enable_refresh: "BOOL",
    refresh_interval_minutes: "FLOAT64",
  },
  column: { data_governance_tags: "ARRAY", data_policies: "ARRAY", description: "STRING", rounding_mode: "STRING" },
} satisfies Record<string, OptionTypes>;

export type OptionOwner = keyof typeof OPTIONS;

/** The literals that BigQuery coerces to each type. */
const LITERALS: Readonly<Record<OptionType, readonly string[]>> = {
  STRING: ["STRING"],
  BOOL: ["BOOL"],
  FLOAT64: ["INT64", "FLOAT64"],
  INT64: ["INT64"],
  TIMESTAMP: ["STRING"],
  INTERVAL: ["STRING"],
  ARRAY: [],
};

const TIME_TRAVEL_HOURS = [48n, 72n, 96n, 120n, 144n, 168n];
const NEVER_IN_OPTIONS = new Set(
  "ARRAY_TO_STRING REPLACE REGEXP_REPLACE RAND FORMAT LPAD RPAD REPEAT SESSION_USER GENERATE_ARRAY GENERATE_DATE_ARRAY".split(
    " ",
  ),
);

export function optionValue(options: readonly syntax.Option[], wanted: string): syntax.Expression | undefined {
  return options.findLast(({ name }) => name.name.toLowerCase() === wanted)?.value;
}

function textOf(node: syntax.Expression | undefined): string | undefined {
  return node?.kind === "literal" && node.type === "STRING" ? node.value : undefined;
}

function writtenLabels(node: syntax.Expression): [string, string][] {
  return (node.kind === "array" ? node.items : []).flatMap((item) => {
    const [key, value] = item.kind === "struct" ? item.fields.map((field) => textOf(field.value)) : [];
    return key === undefined ? [] : [[key, value ?? ""]];
  });
}

function valueProblems(name: string, type: OptionType, value: syntax.Expression, owner: Owner): Problem[] {
  if (value.kind === "literal" && value.type !== "NULL" && !LITERALS[type].includes(value.type)) {
    const hint = type === "STRING" ? "Put quotes around it." : `Write a value of type ${type}.`;
    return [{ message: `The option ${name} must be ${type}, but is ${value.type}.`, hint }];
  }
  const computed = computedValueProblems(name, value);
  if (computed.length > 0) return computed;
  if (name === "labels") return labelProblems(writtenLabels(value));
  if (name === "description")
    return descriptionProblems(owner.kind === "column" ? "column" : "table", owner.name, textOf(value));
  if (
    name === "max_time_travel_hours" &&
    value.kind === "literal" &&
    value.type === "INT64" &&
    !TIME_TRAVEL_HOURS.includes(value.value)
  ) {
    return [
      { message: `The option ${name} can't be ${value.value}.`, hint: `Use one of ${TIME_TRAVEL_HOURS.join(", ")}.` },
    ];
  }
  return [];
}

function computedValueProblems(name: string, value: syntax.Expression): Problem[] {
  return nodesIn(value).flatMap((node) => {
    const called = node.kind === "call" && "name" in node ? node.name.parts[0]?.name.toUpperCase() : undefined;
    const culprit = node.kind === "subquery" ? "a subquery" : called && NEVER_IN_OPTIONS.has(called) && called;
    return culprit
      ? { message: `BigQuery does not allow ${culprit} in the option ${name}.`, hint: "Write the value itself." }
      : [];
  });
}

interface Owner {
  readonly kind: OptionOwner;
  readonly name: string;
}

/** BigQuery gains options, so one that we have never heard of is an error only if it looks like a slip. */
function reportUnknown({ name }: syntax.Option, kind: OptionOwner, scope: Scope): void {
  const known = Object.keys(OPTIONS[kind]);
  const nearest = nearestName(name.name, known);
  const isAnothers = Object.values(OPTIONS).some((types) => Object.hasOwn(types, name.name.toLowerCase()));
  const hint = nearest ? `Did you mean ${nearest}?` : `Its options are ${known.toSorted().join(", ")}.`;
  if (nearest || isAnothers) scope.reject(`A ${kind} has no option ${name.name}.`, name, hint);
  else scope.doubt(`BigQuery documents no option ${name.name} for a ${kind}, and may reject it.`, name, hint);
}

export function checkOptions(options: readonly syntax.Option[], owner: Owner, scope: Scope): void {
  const types = new Map(Object.entries<OptionType>(OPTIONS[owner.kind]));
  for (const option of options) {
    const name = option.name.name.toLowerCase();
    const type = types.get(name);
    if (type) scope.rejectAll(valueProblems(name, type, option.value, owner), option.value);
    else reportUnknown(option, owner.kind, scope);
  }
}
