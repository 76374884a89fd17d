import { MICROS_PER_DAY } from "../../../base/temporal/calendar.js";
import { findZone, offsetMicros, parseZone, toCivil, toInstant, UTC, type Zone } from "../../../base/temporal/zone.js";
import { DATETIME, TIMESTAMP } from "../../../base/types.js";
import { duckString } from "../../translation.js";
import type { FormContext, Operand } from "../form.js";
import { plainRoutine } from "../routines.js";
import { datetimeSql, fromDatetimeSql, microsSql } from "./moments.js";

const TO_CIVIL = plainRoutine("to_civil", (instant: bigint, zone: string) => toCivil(instant, parseZone(zone)));
const TO_INSTANT = plainRoutine("to_instant", (civil: bigint, zone: string) => toInstant(civil, parseZone(zone)));

/** The zone, if it is valid and known before the query runs. */
export function constantZone(zone: Operand | undefined): Zone | undefined {
  if (!zone) return UTC;
  return typeof zone.constant === "string" ? findZone(zone.constant) : undefined;
}

/** The DATETIME that the zone's clocks show at a moment. It may lie just outside BigQuery's years. */
export function civilSql(context: FormContext, moment: Operand, zone: Operand | undefined): string {
  const known = constantZone(zone);
  if (!zone || known === UTC) return datetimeSql(moment);
  if (!known) return context.compute(TO_CIVIL, [moment, zone], DATETIME);
  if (known.kind === "fixed") return `make_timestamp(${microsSql(moment)} + ${offsetMicros(known.offset)})`;
  return `timezone(${duckString(known.name)}, ${moment.sql})`;
}

/** The TIMESTAMP at which the zone's clocks show a DATETIME. It may lie just outside BigQuery's years. */
export function instantSql(context: FormContext, datetime: string, zone: Operand | undefined): string {
  const known = constantZone(zone);
  if (!zone || known === UTC) return fromDatetimeSql(datetime, TIMESTAMP);
  if (!known) return context.compute(TO_INSTANT, [{ sql: datetime, type: DATETIME }, zone], TIMESTAMP);
  if (known.kind === "fixed") return `make_timestamptz(epoch_us(${datetime}) + ${-offsetMicros(known.offset)})`;
  const name = duckString(known.name);
  return context.bind(datetime, DATETIME, (civil) => {
    // Of a time that clocks repeat DuckDB takes the later, so first try the offset of the day before.
    const dayBefore = `timezone(${name}, make_timestamp(${microsSql(civil)} - ${MICROS_PER_DAY}))`;
    return context.bind(
      `make_timestamptz(epoch_us(${dayBefore}) + ${MICROS_PER_DAY})`,
      TIMESTAMP,
      ({ sql: guess }) =>
        `CASE WHEN timezone(${name}, ${guess}) = ${civil.sql} THEN ${guess} ELSE timezone(${name}, ${civil.sql}) END`,
    );
  });
}
