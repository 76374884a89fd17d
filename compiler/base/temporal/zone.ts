import type * as Moment from "moment-timezone";
import { ValueError } from "../values.js";
import {
  CYCLE,
  floorDivide,
  MICROS_PER_DAY,
  MICROS_PER_MILLISECOND,
  MICROS_PER_SECOND,
  midnightOf,
  padded,
  startOfYear,
} from "./calendar.js";

/** Offsets are in seconds east of Greenwich. */
export type Zone =
  | { readonly kind: "fixed"; readonly offset: number }
  | { readonly kind: "named"; readonly name: string; readonly offsetAt: (instant: bigint) => number };

export const UTC: Zone = { kind: "fixed", offset: 0 };

const MAX_OFFSET = 14 * 3600;
const OFFSET = /^(?:UTC)?([+-])(\d{1,2})(?::?(\d{1,2}))?$/;

// The library lists changes of clocks up to 2499. Later ones repeat them, as the calendar does.
const CYCLE_MICROS = midnightOf(CYCLE.days);
const LAST_LISTED_CYCLE = midnightOf(startOfYear(2499 - CYCLE.years));

const knownZones = new Map<string, Zone>([["UTC", UTC]]);

/** The zone with this tz database name or offset, if there is one. */
export function findZone(text: string): Zone | undefined {
  const zone = knownZones.get(text) ?? offsetZone(text) ?? namedZone(text);
  if (zone) knownZones.set(text, zone);
  return zone;
}

export function parseZone(text: string): Zone {
  const zone = findZone(text);
  if (!zone) throw new ValueError(`Invalid time zone: ${text}`);
  return zone;
}

/** The zone at this offset, if BigQuery allows one there. */
export function zoneAtOffset(negative: boolean, hours: number, minutes: number): Zone | undefined {
  const offset = (hours * 60 + minutes) * 60;
  if (minutes >= 60 || offset > MAX_OFFSET) return undefined;
  return offset === 0 ? UTC : { kind: "fixed", offset: negative ? -offset : offset };
}

function offsetZone(text: string): Zone | undefined {
  const [, sign, hours, minutes = 0] = OFFSET.exec(text) ?? [];
  return sign === undefined ? undefined : zoneAtOffset(sign === "-", Number(hours), Number(minutes));
}

/** Node's own zone rules are as old as the installed Node, so the answers would differ from machine to machine. */
function namedZone(name: string): Zone | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- slow to load, and most queries name no zone
  const rules = (require("moment-timezone") as typeof Moment).tz.zone(name);
  if (rules?.name.toLowerCase() !== name.toLowerCase()) return undefined;
  const offsetAt = (instant: bigint): number => {
    const cyclesAhead = instant > LAST_LISTED_CYCLE ? (instant - LAST_LISTED_CYCLE) / CYCLE_MICROS : 0n;
    const millis = floorDivide(instant - cyclesAhead * CYCLE_MICROS, MICROS_PER_MILLISECOND);
    const minutesWest = rules.utcOffset(Number(millis));
    return 0 - Math.round(minutesWest * 60);
  };
  if (rules.offsets.every((offset) => offset === 0)) return UTC;
  return { kind: "named", name: rules.name, offsetAt };
}

function offsetAt(instant: bigint, zone: Zone): number {
  return zone.kind === "fixed" ? zone.offset : zone.offsetAt(instant);
}

export const offsetMicros = (offset: number): bigint => BigInt(offset) * MICROS_PER_SECOND;

/** What the zone's clocks show at an instant. */
export function toCivil(instant: bigint, zone: Zone): bigint {
  return instant + offsetMicros(offsetAt(instant, zone));
}

/** When the zone's clocks show this time. One that they skip or repeat is read with the offset before the change. */
export function toInstant(civil: bigint, zone: Zone): bigint {
  const withOffsetAt = (instant: bigint): bigint => civil - offsetMicros(offsetAt(instant, zone));
  const before = withOffsetAt(civil - MICROS_PER_DAY);
  const after = withOffsetAt(civil + MICROS_PER_DAY);
  if (before === after || toCivil(before, zone) === civil) return before;
  return toCivil(after, zone) === civil ? after : before;
}

/** The offset that a timestamp is printed with, which has no seconds even where local mean time had. */
export function printedOffsetAt(instant: bigint, zone: Zone): number {
  const offset = offsetAt(instant, zone);
  return offset - (offset % 60);
}

/** An offset's sign, and two digits each for its hours and minutes. */
export function offsetFields(offset: number): { sign: string; hours: string; minutes: string } {
  const minutes = Math.floor(Math.abs(offset) / 60);
  return { sign: offset < 0 ? "-" : "+", hours: padded(Math.floor(minutes / 60)), minutes: padded(minutes % 60) };
}
