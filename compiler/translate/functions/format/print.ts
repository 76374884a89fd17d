import { ValueError, type Value } from "../../../base/values.js";
import type { Piece, Size, Specifier } from "../../../googlesql/functions/format/pattern.js";
import { prettyPrint } from "../json/encoding.js";
import type { TypedValue } from "../json/routine.js";
import { printFraction, printInteger, type Layout } from "./numbers.js";
import { literalText, readableText } from "./values.js";

const MOST_WIDTH = 2 ** 20;

/** FORMAT's result, for arguments that fit the pattern. */
export function printPieces(pieces: readonly Piece[], args: readonly TypedValue[]): string | null {
  const remaining = [...args];
  let text = "";
  for (const piece of pieces) {
    const printed = typeof piece === "string" ? piece : printNext(piece, remaining);
    if (printed === null) return null;
    text += printed;
  }
  return text;
}

/** Takes the arguments that the specifier needs off the front of `remaining`. */
function printNext({ flags, letter, ...sizes }: Specifier, remaining: TypedValue[]): string | null {
  const take = (size: Size | undefined): Value | undefined => (size === "*" ? remaining.shift()?.value : size);
  const [width = 0, precision = -1] = [take(sizes.width), take(sizes.precision)];
  const argument = remaining.shift();
  if (!argument || width === null || precision === null) return null;
  if (argument.value === null && !/t/i.test(letter)) return null;
  const layout: Layout = {
    letter,
    flags: Number(width) < 0 ? `${flags}-` : flags,
    width: Math.abs(Number(width)),
    precision: Number(precision) < 0 ? undefined : Number(precision),
  };
  if (layout.width > MOST_WIDTH || (Number(precision) > MOST_WIDTH && !/g/i.test(letter))) {
    throw new ValueError(`A width or precision in FORMAT cannot be over ${MOST_WIDTH}.`);
  }
  return printValue(argument, layout);
}

function printValue({ value, type }: TypedValue, layout: Layout): string {
  switch (layout.letter) {
    case "s":
    case "t":
    case "p":
      return fitText(readableText(value, type), layout);
    case "T":
      return fitText(literalText(value, type), layout);
    case "P":
      return fitText(prettyPrint(value as string), layout);
    default:
      if (type.kind === "INT64") return printInteger(value as bigint, layout);
      return printFraction(value as number | bigint, type, layout);
  }
}

function fitText(text: string, { flags, width, precision }: Layout): string {
  if (width === 0 && precision === undefined) return text;
  const characters = [...text].slice(0, precision);
  const padding = " ".repeat(Math.max(0, width - characters.length));
  return flags.includes("-") ? characters.join("") + padding : padding + characters.join("");
}
