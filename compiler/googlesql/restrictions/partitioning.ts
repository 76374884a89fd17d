// The expressions that BigQuery partitions by. `statements/layout.ts` finds the column; here it must fit its function.
import { formatType, type Field, type SqlType } from "../../base/types.js";
import { grouped } from "../../base/wording.js";
import { named } from "../analysis/names.js";
import type { Scope } from "../analysis/scope.js";
import type * as syntax from "../syntax/tree/index.js";

const UNITS = ["HOUR", "DAY", "MONTH", "YEAR"];
const MOST_RANGES = 10_000;

/** By a column's type: how to partition by it. */
const FORMS: Partial<Record<SqlType["kind"], (column: string) => string>> = {
  DATE: (column) => `${column}, or DATE_TRUNC(${column}, MONTH) or with YEAR`,
  DATETIME: (column) => `DATE(${column}), or DATETIME_TRUNC(${column}, HOUR) or with DAY, MONTH or YEAR`,
  TIMESTAMP: (column) => `DATE(${column}), or TIMESTAMP_TRUNC(${column}, HOUR) or with DAY, MONTH or YEAR`,
  INT64: (column) => `RANGE_BUCKET(${column}, GENERATE_ARRAY(0, 1000, 10)), with a range of your own`,
};

const nameOf = (node: syntax.Expression | undefined): string =>
  node?.kind === "name" ? (node.parts[0]?.name ?? "") : "";
const calledBy = ({ name }: syntax.Call): string => name.parts[0]?.name.toUpperCase() ?? "";

function checkRanges(node: syntax.Expression, scope: Scope): void {
  if (node.kind !== "call" || calledBy(node) !== "GENERATE_ARRAY") {
    const hint = "Write GENERATE_ARRAY(start, end, width).";
    return scope.reject("BigQuery partitions integers only into ranges of equal width.", node, hint);
  }
  const numbers = node.args.map(({ value }) =>
    value.kind === "literal" && value.type === "INT64" ? Number(value.value) : NaN,
  );
  const [start = NaN, end = NaN, width = 1] = numbers;
  const count = Math.ceil((end - start) / width);
  if (end <= start || width <= 0) {
    scope.reject(
      "The ranges of a partitioned table must rise.",
      node,
      "Give an end above the start, and a width above 0.",
    );
  } else if (count > MOST_RANGES) {
    const message = `This makes ${grouped(count)} ranges, and BigQuery takes at most ${grouped(MOST_RANGES)}.`;
    scope.reject(message, node, "Make them wider.");
  }
}

export function checkPartitioning(node: syntax.Expression, columns: readonly Field[], scope: Scope): void {
  if (node.kind !== "call") return;
  const called = calledBy(node);
  const [first, second, third] = node.args.map(({ value }) => value);
  const name = nameOf(first);
  const type = named(columns, name)[0]?.type;
  const kind = type?.kind ?? "UNKNOWN";
  const hint = `Partition by ${FORMS[kind]?.(name) ?? "a DATE, DATETIME, TIMESTAMP or INT64 column, by the hour, day, month or year"}.`;
  const reject = (what: string): void => scope.reject(`BigQuery can't partition by ${called} ${what}.`, node, hint);
  const rejectType = (): void => type && reject(`of a column of type ${formatType(type)}`);

  if (called === "RANGE_BUCKET") {
    if (kind !== "INT64" && kind !== "UNKNOWN") rejectType();
    else if (second) checkRanges(second, scope);
  } else if (called === "DATE") {
    if (second) reject("with a second argument");
    else if (!["DATETIME", "TIMESTAMP", "UNKNOWN"].includes(kind)) rejectType();
  } else if (called.endsWith("_TRUNC") && second) {
    const unit = second.kind === "call" ? calledBy(second) : nameOf(second).toUpperCase();
    if (third) reject("with a time zone");
    else if (!UNITS.includes(unit)) reject(`to the ${unit}`);
    else if (kind === "DATE" && unit === "DAY") {
      scope.doubt(
        `BigQuery does not document partitioning a DATE by ${called} to the DAY, and may reject it.`,
        node,
        hint,
      );
    }
  }
}
