import { floorRemainder, MICROS_PER_DAY } from "../../../base/temporal/calendar.js";
import { show, type MomentKind, type Writer } from "../../../base/temporal/formats/elements.js";
import { modelReader } from "../../../base/temporal/formats/model-read.js";
import { modelWriter } from "../../../base/temporal/formats/model-write.js";
import { formatReader } from "../../../base/temporal/formats/read.js";
import { formatWriter } from "../../../base/temporal/formats/write.js";
import { parseZone, UTC, type Zone } from "../../../base/temporal/zone.js";
import type { SqlType } from "../../../base/types.js";
import type { Value } from "../../../base/values.js";
import type { Routine } from "../form.js";
import { microsOfValue, valueOfMicros } from "./moments.js";

const MAX_REMEMBERED_FORMATS = 100;

/** Formats seldom change from row to row, so each is compiled once. */
function remembering<T>(
  compile: (format: string, kind: MomentKind) => T,
  type: SqlType | undefined,
): (format: Value | undefined) => T {
  const compiled = new Map<Value | undefined, T>();
  return (format) => {
    if (compiled.size > MAX_REMEMBERED_FORMATS) compiled.clear();
    const result = compiled.get(format) ?? compile(format as string, type?.kind as MomentKind);
    compiled.set(format, result);
    return result;
  };
}

const zoneOf = (name: Value | undefined): Zone => (typeof name === "string" ? parseZone(name) : UTC);

/** Takes a format, a moment and perhaps a zone. */
function writing(name: string, compile: (format: string, kind: MomentKind) => Writer): Routine {
  return {
    name,
    prepare: ([, type]) => {
      const writerFor = remembering(compile, type);
      return ([format, moment, zone]) => writerFor(format)(show(microsOfValue(moment), zoneOf(zone)));
    },
  };
}

function momentOf(instant: bigint, type: SqlType): Value {
  return type.kind === "TIME" ? floorRemainder(instant, MICROS_PER_DAY) : valueOfMicros(instant, type);
}

export const WRITE_BY_FORMAT = writing("write_by_format", formatWriter);
export const WRITE_BY_MODEL = writing("write_by_model", modelWriter);

export const READ_BY_FORMAT: Routine = {
  name: "read_by_format",
  prepare: (_, type) => {
    const readerFor = remembering(formatReader, type);
    return ([format, text, zone]) => momentOf(readerFor(format)(text as string, zoneOf(zone)), type);
  },
};

export const READ_BY_MODEL: Routine = {
  name: "read_by_model",
  prepare: (_, type) => {
    const readerFor = remembering(modelReader, type);
    return ([model, text, now, zone]) => momentOf(readerFor(model)(text as string, zoneOf(zone), now as bigint), type);
  },
};
