import { COMPACT_DATE, ISO_DATE, truncateMoment, unlessInvalid } from "../analysis/infer/constants.js";
import type { Constant, Encoding, Slot } from "../analysis/infer/facts.js";
import type { Kind } from "../analysis/infer/kinds.js";
import type { PlainValue } from "../base/plain-value.js";
import { show } from "../base/temporal/formats/elements.js";
import { formatWriter } from "../base/temporal/formats/write.js";
import { UTC } from "../base/temporal/zone.js";

/** Writes a pool's value as one slot of it stores that, in the JSON that BigQuery would load. */
export function cellOf(value: Constant, kind: Kind, slot: Slot, shared: Encoding | undefined): PlainValue {
  const encoding =
    slot.encoding?.as === "moment" || slot.encoding?.as === "epoch" ? slot.encoding : (shared ?? slot.encoding);
  const stored =
    value instanceof Date ? writeMoment(slot.grain ? truncateMoment(value, slot.grain) : value, kind, encoding) : value;
  switch (kind) {
    case "INT64":
      return Number.isSafeInteger(Math.round(Number(stored))) ? Math.round(Number(stored)) : String(stored);
    case "FLOAT64":
    case "NUMERIC":
    case "BIGNUMERIC":
      return Number(stored);
    case "BOOL":
      return Boolean(stored);
    case "BYTES":
      return Buffer.from(String(stored)).toString("base64");
    case "GEOGRAPHY":
      return `POINT(${String(stored).length} 45)`;
    case "INTERVAL":
      return "0-0 1 0:0:0";
    case "RANGE":
      return null;
    default:
      if (encoding?.as === "base64" || encoding?.as === "hex") return Buffer.from(String(stored)).toString(encoding.as);
      return String(stored);
  }
}

function writeMoment(moment: Date, kind: Kind, encoding: Encoding | undefined): string | number {
  const write = (format: string): string | undefined =>
    unlessInvalid(() => formatWriter(format, "TIMESTAMP")(show(BigInt(moment.getTime()) * 1000n, UTC)));
  const iso = moment.toISOString();
  if (kind === "DATE") return iso.slice(0, 10);
  if (kind === "DATETIME" || kind === "TIMESTAMP") return iso.slice(0, 19) + (kind === "TIMESTAMP" ? "Z" : "");
  if (encoding?.as === "epoch") return Math.floor(moment.getTime() / encoding.unit);
  const text = write(encoding?.as === "moment" ? encoding.format : ISO_DATE) ?? iso;
  return kind === "STRING" || /^\d+$/.test(text) ? text : (write(COMPACT_DATE) ?? 0);
}
