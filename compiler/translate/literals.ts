import type { SqlType } from "../base/types.js";
import { NUMERIC_SCALE, type Interval, type Value } from "../base/values.js";
import { duckString } from "./translation.js";
import { duckStruct, duckType } from "./types.js";

/** SQL for a value, of exactly the DuckDB type for `type`. It needs no brackets. */
export function duckLiteral(value: Value, type: SqlType): string {
  if (value === null) return `CAST(NULL AS ${duckType(type)})`;
  const items = value as readonly Value[];
  switch (type.kind) {
    case "BOOL":
      return value ? "true" : "false";
    case "STRING":
    case "JSON":
    case "GEOGRAPHY":
      return duckString(value as string);
    case "BYTES":
      return `unhex('${Buffer.from(value as Uint8Array).toString("hex")}')`;
    case "DATE":
      return `make_date(${value})`;
    case "TIME":
      return `CAST(make_timestamp(${value}) AS TIME)`;
    case "DATETIME":
      return `make_timestamp(${value})`;
    case "TIMESTAMP":
      return `make_timestamptz(${value})`;
    case "INTERVAL": {
      const { months, days, micros } = value as Interval;
      return `(to_months(${months}) + to_days(${days}) + to_microseconds(${micros}))`;
    }
    case "ARRAY":
      if (items.length === 0) return `CAST([] AS ${duckType(type)})`;
      return `list_value(${items.map((item) => duckLiteral(item, type.element)).join(", ")})`;
    case "RANGE": {
      const [start, end] = items.map((item) => duckLiteral(item, type.element));
      return `struct_pack("start" := ${start}, "end" := ${end})`;
    }
    case "STRUCT":
      return duckStruct(
        type,
        type.fields.map((field, index) => duckLiteral(items[index] ?? null, field.type)),
      );
    case "INT64":
      return `CAST(${value} AS BIGINT)`;
    case "FLOAT64":
      // A number with an exponent is a DOUBLE as it stands, and quicker to parse than a cast.
      if (Object.is(value, 0) || (Number.isFinite(value) && (value as number) > 0))
        return (value as number).toExponential();
      return `CAST('${numberText(value, type)}' AS DOUBLE)`;
    default:
      return `CAST('${numberText(value, type)}' AS ${duckType(type)})`;
  }
}

function numberText(value: Value, type: SqlType): string {
  if (type.kind !== "NUMERIC") return Object.is(value, -0) ? "-0" : String(value);
  const scaled = value as bigint;
  const digits = String(scaled < 0n ? -scaled : scaled).padStart(NUMERIC_SCALE + 1, "0");
  return `${scaled < 0n ? "-" : ""}${digits.slice(0, -NUMERIC_SCALE)}.${digits.slice(-NUMERIC_SCALE)}`;
}
