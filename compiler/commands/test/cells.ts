import { Decimal } from "decimal.js";
import { toPlainValue } from "../../base/plain-value.js";
import type { SqlType } from "../../base/types.js";
import { valueToText } from "../../base/value-text.js";
import type { Value } from "../../base/values.js";

// The last digits of a FLOAT64 depend on the order of adding: 0.1 + 0.2 is to equal 0.3.
const FLOAT_DIGITS = 15;

/** Numbers of any type can equal each other. Other values can only equal those of their own type. */
export function familyOf({ kind }: SqlType): string {
  return ["INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC"].includes(kind) ? "number" : kind;
}

/** The same text for values that a test counts as equal, and only for those. */
export function cellKey(value: Value, type: SqlType): string {
  return JSON.stringify(comparable(value, type));
}

function comparable(value: Value, type: SqlType): unknown {
  if (value === null) return null;
  const family = familyOf(type);
  if (type.kind === "ARRAY") return [family, (value as Value[]).map((element) => comparable(element, type.element))];
  if (type.kind === "STRUCT") {
    const values = value as Value[];
    return [
      family,
      type.fields.map(({ name, type }, at) => [name.toLowerCase(), comparable(values[at] ?? null, type)]),
    ];
  }
  return [family, family === "number" ? numeral(value, type) : toPlainValue(value, type)];
}

function numeral(value: Value, type: SqlType): string {
  if (typeof value !== "number") return new Decimal(valueToText(value, type)).toFixed();
  return new Decimal(Number.isSafeInteger(value) ? value : value.toPrecision(FLOAT_DIGITS)).toFixed();
}
