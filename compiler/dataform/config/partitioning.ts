import { isRecord, parsedBy, record, text, wholeNumber, type Shape, type WrittenKeys } from "../../base/validate.js";
import type { Partitioning, PartitionInput } from "../../model/action.js";
import { partitionPeriodOf } from "../../model/partition-by.js";
import type { Builder } from "../actions/builder.js";
import type { Names } from "../actions/names.js";
import { referenceFrom } from "./reference.js";

const WINDOW_KEYS = {
  column: { shape: text, about: "The input's date or time column, or SQL that gives one." },
  before: { shape: wholeNumber, about: "How many earlier partitions are read too." },
  after: { shape: wholeNumber, about: "How many later partitions are read too." },
} as const;

const WINDOW = record(WINDOW_KEYS);
const EXPECTED = "a column, or an object with a column and perhaps before and after";

type Window = Omit<PartitionInput, "table">;

export const partitionInput: Shape<Window, string | WrittenKeys<typeof WINDOW_KEYS>> = parsedBy(
  EXPECTED,
  (value, at) => {
    const { column, before = 0, after = 0 } = (isRecord(value) ? WINDOW.read(value, at) : { column: value }) ?? {};
    return typeof column === "string" && column.trim() ? { column, before, after } : undefined;
  },
);

/** Undefined for a table that is built whole. Each input becomes a dependency. */
export function partitioningOf(table: Builder, names: Names): Partitioning | undefined {
  const windows = Object.entries(table.options.partitionInputs ?? {});
  if (windows.length === 0) return undefined;
  const expression = table.options.partitionBy?.trim() ?? "";
  const period = partitionPeriodOf(expression);
  if (!period) {
    const message = "partitionInputs needs a partitionBy that is a date or a time.";
    const hint = 'Name a DATE column, or write "DATE(t)", "DATE_TRUNC(d, MONTH)" or "TIMESTAMP_TRUNC(t, HOUR)".';
    table.report({ code: "conflicting-keys", message, hint }, ["partitionInputs"]);
    return undefined;
  }
  const inputs = windows.flatMap(([name, window]): PartitionInput[] => {
    const reference = referenceFrom(name.split(".")) ?? { name };
    const found = names.find(reference, (problem) => table.report(problem, ["partitionInputs", name]));
    if (!found) return [];
    table.proto.dependencyTargets.push(reference);
    return [{ table: names.targetOf(found), ...window }];
  });
  return { ...period, expression, inputs };
}
