import { ValueError } from "../../values.js";
import { padded, weekdayOf } from "../calendar.js";
import { offsetFields } from "../zone.js";
import { meridian, type MomentKind, type Writer } from "./elements.js";
import { splitModel, type ModelField } from "./model.js";
import { formatWriter } from "./write.js";

const SAME_AS_PERCENT: Readonly<Record<string, string>> = {
  YYYY: "%E4Y",
  RRRR: "%E4Y",
  YY: "%y",
  RR: "%y",
  MM: "%m",
  MON: "%b",
  MONTH: "%B",
  DDD: "%j",
  DD: "%d",
  DAY: "%A",
  DY: "%a",
  HH: "%I",
  HH12: "%I",
  HH24: "%H",
  MI: "%M",
  SS: "%S",
  AM: "%p",
  PM: "%p",
};

const dottedMeridian: Writer = (shown) => meridian(shown).replaceAll(/./g, "$&.");

const OTHERS: Readonly<Record<string, Writer>> = {
  YYY: ({ year }) => padded(year % 1000, 3),
  Y: ({ year }) => String(year % 10),
  D: ({ days }) => String(weekdayOf(days) + 1),
  SSSSS: ({ hour, minute, second }) => padded((hour * 60 + minute) * 60 + second, 5),
  "A.M.": dottedMeridian,
  "P.M.": dottedMeridian,
  TZH: ({ offset }) => offsetFields(offset).sign + offsetFields(offset).hours,
  TZM: ({ offset }) => offsetFields(offset).minutes,
};

/** `DAY` gives MONDAY, `Day` Monday and `day` monday. */
function fieldWriter({ name, text, part }: ModelField): Writer {
  const percent = name.startsWith("FF") ? `%E${name.at(-1)}f` : SAME_AS_PERCENT[name];
  const write = percent === undefined ? OTHERS[name] : formatWriter(percent, "TIMESTAMP");
  if (!write) throw new ValueError(`The format element '${name}' is not supported for formatting.`);
  if (/^[a-z]/.test(text)) return (shown) => write(shown).toLowerCase();
  if (/^.[a-z]/.test(text) && part !== "meridian") return write;
  return (shown) => write(shown).toUpperCase();
}

/** What `CAST(moment AS STRING FORMAT model)` does. */
export function modelWriter(model: string, kind: MomentKind): Writer {
  const writers = splitModel(model, kind).map((element) =>
    element.kind === "field" ? fieldWriter(element) : () => element.text,
  );
  return (shown) => writers.map((write) => write(shown)).join("");
}
