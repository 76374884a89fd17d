import { types } from "node:util";
import { DECIMALS } from "../../base/decimal.js";
import { normaliseJson } from "../../base/json.js";
import { DAY_MS, MICROS_PER_MILLISECOND } from "../../base/temporal/calendar.js";
import { formatType, type SqlType } from "../../base/types.js";
import { parseValue, valueToText } from "../../base/value-text.js";
import { ValueError, type Value } from "../../base/values.js";

/** The constructors of the function's own context, so that `instanceof` holds there. */
export type Realm = Pick<typeof globalThis, "Array" | "Object" | "Date" | "JSON" | "Promise">;

const EXACT_INTEGERS = 2n ** 53n;

export function toJavaScript(value: Value, type: SqlType, realm: Realm): unknown {
  if (value === null) return null;
  const items = value as readonly Value[];
  switch (type.kind) {
    case "INT64":
      return String(value);
    case "NUMERIC":
    case "BIGNUMERIC": {
      const { one } = DECIMALS[type.kind];
      const whole = (value as bigint) / one;
      const isExact = whole * one === value && whole >= -EXACT_INTEGERS && whole <= EXACT_INTEGERS;
      return isExact ? Number(whole) : valueToText(value, type);
    }
    case "BYTES":
      return Buffer.from(value as Uint8Array).toString("base64");
    case "DATE":
      return new realm.Date((value as number) * DAY_MS);
    case "TIMESTAMP": {
      const microsecond =
        (((value as bigint) % MICROS_PER_MILLISECOND) + MICROS_PER_MILLISECOND) % MICROS_PER_MILLISECOND;
      const date = new realm.Date(Number(((value as bigint) - microsecond) / MICROS_PER_MILLISECOND));
      return Object.assign(date, { microsecond: Number(microsecond) });
    }
    case "JSON":
      return realm.JSON.parse(value as string);
    case "ARRAY":
      return realm.Array.from(items, (item) => toJavaScript(item, type.element, realm));
    case "STRUCT":
      return realm.Object.fromEntries(
        type.fields.map((field, index) => [field.name, toJavaScript(items[index] ?? null, field.type, realm)]),
      );
    default:
      return value;
  }
}

export function fromJavaScript(value: unknown, type: SqlType): Value {
  if (value === null || value === undefined) return null;
  const converted = convert(value, type);
  if (converted !== undefined) return converted;
  throw new ValueError(`A JavaScript function gave ${typeof value} where ${formatType(type)} was expected.`);
}

/** BigQuery takes a number with a fraction as an INT64. No source says whether it rounds, so both ways must agree. */
function integerText(value: NonNullable<unknown>): string {
  if (typeof value !== "number" || !Number.isFinite(value)) return String(value);
  const whole = Math.trunc(value);
  if (Math.abs(value - whole) < 0.5) return String(BigInt(whole));
  throw new ValueError(
    `A JavaScript function gave ${value} as an INT64, which BigQuery may round or cut. Return Math.round or Math.trunc of it.`,
  );
}

function convert(value: NonNullable<unknown>, type: SqlType): Value | undefined {
  const time = types.isDate(value) && !Number.isNaN(value.getTime()) ? value.getTime() : undefined;
  switch (type.kind) {
    case "BOOL":
      return typeof value === "boolean" || typeof value === "number" ? Boolean(value) : undefined;
    case "STRING":
      return String(value);
    case "FLOAT64":
      return typeof value === "object" ? undefined : Number(value);
    case "INT64":
      return typeof value === "object" ? undefined : parseValue(integerText(value), type);
    case "BYTES":
      return typeof value === "string" ? Buffer.from(value, "base64") : undefined;
    case "DATE":
      return time === undefined ? undefined : Math.floor(time / DAY_MS);
    case "TIMESTAMP": {
      const { microsecond } = value as { microsecond?: unknown };
      return time === undefined
        ? undefined
        : BigInt(time) * MICROS_PER_MILLISECOND + BigInt(Number.isInteger(microsecond) ? Number(microsecond) : 0);
    }
    case "JSON":
      return typeof value === "function" || typeof value === "bigint"
        ? undefined
        : normaliseJson(JSON.stringify(value), "round");
    case "ARRAY":
      return Array.isArray(value) ? Array.from(value, (item) => fromJavaScript(item, type.element)) : undefined;
    case "STRUCT":
      if (typeof value !== "object") return undefined;
      return type.fields.map((field) => fromJavaScript((value as Record<string, unknown>)[field.name], field.type));
    default:
      return typeof value === "object" ? undefined : parseValue(String(value), type);
  }
}
