// What a conversion says of the text or number that it is given, even where that is pieced together from several
// columns, or cut out of one.

import type { Encoding, Slot } from "./facts.js";
import type { Term } from "./term.js";

const COMPOSITES: Readonly<Record<string, string>> = { "%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M" };
const ELEMENT = /%(?:E[\d*]?|O)?.|./gs;
const WIDTHS: Readonly<Record<string, number>> = { "%Y": 4, "%a": 3, "%b": 3, "%j": 3 };
const TIME_ELEMENT = /^%[HIkl]$/;
/** Splitting a format among more pieces than this would take too long. */
const MOST_PIECES = 12;

const MODEL_ELEMENTS: Readonly<Record<string, string>> = {
  YYYY: "%Y",
  YY: "%y",
  MONTH: "%B",
  MON: "%b",
  MM: "%m",
  DD: "%d",
  HH24: "%H",
  HH12: "%I",
  HH: "%I",
  MI: "%M",
  SS: "%S",
};

/** The `YYYYMMDD` of a cast, as FORMAT_DATE spells it. */
export function formatOfModel(model: string): string {
  return model.replace(
    new RegExp(Object.keys(MODEL_ELEMENTS).join("|"), "gi"),
    (word) => MODEL_ELEMENTS[word.toUpperCase()] ?? word,
  );
}

const elementsOf = (format: string): string[] =>
  format.replace(/%[FTR]/g, (one) => COMPOSITES[one] ?? one).match(ELEMENT) ?? [];
const widthOf = (elements: readonly string[]): number =>
  elements.reduce((sum, element) => sum + (WIDTHS[element] ?? Math.min(element.length, 2)), 0);

/** Of several conversions of one slot, the one that is hardest to satisfy wins. */
function strictness({ as }: Encoding, isSpelledOut: boolean): number {
  return isSpelledOut ? 3 : as === "fraction" ? 0 : as === "integer" ? 1 : 2;
}

/** `isSpelledOut` says that the SQL gives the format, and so no default is meant. */
export function encode(term: Term, encoding: Encoding, isSpelledOut = false): void {
  // A text that the SQL itself wrote from a moment says nothing of how that is stored.
  if (term.format || term.isYear) return;
  if (term.pieces) return encodePieces(term.pieces, encoding, isSpelledOut);
  for (const slot of term.slots) {
    if (encoding.as === "moment" && term.start !== undefined) placeFormat(slot, term.start, encoding.format);
    else if (!slot.encoding || strictness(encoding, isSpelledOut) > strictness(slot.encoding, false))
      slot.encoding = encoding;
  }
}

/** Lays the format over the slot's own, from that position on. Zero stands for its end. */
function placeFormat(slot: Slot, start: number, format: string): void {
  const old = slot.encoding?.as === "moment" ? elementsOf(slot.encoding.format) : [];
  const before = start === 0 ? old : old.filter((_, at) => widthOf(old.slice(0, at + 1)) < start);
  if (start === 0 && old.join("").endsWith(format)) return;
  const gap = "0".repeat(Math.min(Math.max(0, start - 1 - widthOf(before)), 64));
  const end = widthOf(before) + gap.length + widthOf(elementsOf(format));
  const after = old.filter((_, at) => widthOf(old.slice(0, at)) >= end);
  slot.encoding = { as: "moment", format: [...before, gap, format, ...after].join("") };
}

function encodePieces(pieces: readonly Term[], encoding: Encoding, isSpelledOut: boolean): void {
  if (encoding.as === "integer" || encoding.as === "fraction")
    for (const piece of pieces) encode(piece, { as: "integer" });
  if (encoding.as !== "moment" || pieces.length > MOST_PIECES) return;
  const elements = elementsOf(encoding.format);
  // A cast takes a date with or without its time, and a time with or without its seconds.
  const formats = isSpelledOut ? [elements] : [elements.slice(0, 5), elements, elements.slice(0, -3)];
  const shares = formats.map((some) => share(some, pieces)).find(Boolean);
  shares?.forEach((format, at) => pieces[at] && encode(pieces[at], { as: "moment", format }, true));
}

/** A part of the format for each piece, such that those which are literals fit theirs. */
function share(elements: readonly string[], [piece, ...rest]: readonly Term[]): string[] | undefined {
  if (!piece) return elements.length === 0 ? [] : undefined;
  const literal = piece.constants && !piece.format ? String(piece.constants[0]) : undefined;
  const lengths = elements.map((_, at) => at + 1);
  const upToTime = lengths.filter((length) => TIME_ELEMENT.test(elements[length] ?? ""));
  for (const length of [...upToTime, ...lengths]) {
    const own = elements.slice(0, length);
    const fits = literal === undefined ? own.some((element) => element.length > 1) : isWrittenAs(literal, own);
    const others = fits && share(elements.slice(length), rest);
    if (others) return [own.join(""), ...others];
  }
  return undefined;
}

function isWrittenAs(text: string, elements: readonly string[]): boolean {
  const shape = elements.map((element) => (element.length > 1 ? "0".repeat(widthOf([element])) : element)).join("");
  const digitless = (some: string): string => some.replace(/\d/g, "0").replace("T", " ");
  return digitless(text) === digitless(shape);
}
