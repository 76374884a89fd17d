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
import { remembering } from "../string/routine.js";
import { microsOfValue, valueOfMicros } from "./moments.js";

/** Formats seldom change from row to row, so each is compiled once. */
function compiledOnce<T>(compile: (format: string, kind: MomentKind) => T, type?: SqlType): (format: string) => T {
  return remembering((format) => compile(format, type?.kind as MomentKind));
}

const zoneOf = (name: Value | undefined): Zone => (typeof name === "string" ? parseZone(name) : UTC);

/** Takes a format, a moment and perhaps a zone. */
function writing(name: string, compile: (format: string, kind: MomentKind) => Writer): Routine {
  return {
    name,
    prepare: ([, type]) => {
      const writerFor = compiledOnce(compile, type);
      return ([format, moment, zone]) => writerFor(format as string)(show(microsOfValue(moment), zoneOf(zone)));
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
    const readerFor = compiledOnce(formatReader, type);
    return ([format, text, zone]) => momentOf(readerFor(format as string)(text as string, zoneOf(zone)), type);
  },
};

export const READ_BY_MODEL: Routine = {
  name: "read_by_model",
  prepare: (_, type) => {
    const readerFor = compiledOnce(modelReader, type);
    return ([model, text, now, zone]) =>
      momentOf(readerFor(model as string)(text as string, zoneOf(zone), now as bigint), type);
  },
};
