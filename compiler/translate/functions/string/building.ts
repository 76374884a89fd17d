import { STRING } from "../../../base/types.js";
import { joinInHalves } from "../../translation.js";
import type { Form, FormTable, Routine } from "../form.js";
import { beyondAscii } from "./letter-case.js";
import { nativeForStrings, requireThat, textRoutine } from "./routine.js";

/** The most bytes that REPEAT, LPAD and RPAD may yield. */
const LARGEST_RESULT = 2 ** 20;
const MOST_BYTES_IN_CHARACTER = 4;

const concat: Form = (context, ...values) => {
  const operands = context.type.kind === "STRING" ? values.map((value) => context.cast(value, STRING)) : values;
  const parts = operands.map(({ sql }) => sql);
  return joinInHalves(parts, " || ");
};

const tooLarge = (name: string): string => `The result of ${name} cannot be larger than 1 MB.`;

/** A text routine whose result's size in bytes is limited. */
function limited<Args extends unknown[]>(name: string, run: (...args: Args) => string): Routine {
  const routine = textRoutine(name.toLowerCase(), run);
  return {
    ...routine,
    prepare: (argumentTypes, resultType) => {
      const unlimited = routine.prepare(argumentTypes, resultType);
      return (args) => {
        const result = unlimited(args) as string | Uint8Array;
        requireThat(Buffer.byteLength(result) <= LARGEST_RESULT, tooLarge(name));
        return result;
      };
    },
  };
}

function padForm(name: "LPAD" | "RPAD"): Form {
  const routine = limited(name, (text: string, length: number, pattern: string) => {
    requireThat(length >= 0, `The length given to ${name} cannot be negative.`);
    requireThat(length <= LARGEST_RESULT, tooLarge(name));
    requireThat(pattern !== "", `The pattern given to ${name} cannot be empty.`);
    const kept = [...text].slice(0, length);
    const filler = [...pattern];
    const padding = Array.from({ length: length - kept.length }, (_, index) => filler[index % filler.length]);
    return (name === "LPAD" ? padding.concat(kept) : [...kept, ...padding]).join("");
  });
  return nativeForStrings(routine, (_, value, length, pattern) => ({
    sql: `${name}(${value.sql}, TRY_CAST(${length.sql} AS INTEGER), ${pattern.sql})`,
    unless: `${length.sql} NOT BETWEEN 0 AND ${LARGEST_RESULT / MOST_BYTES_IN_CHARACTER} OR ${pattern.sql} = ''`,
  }));
}

function repeat(text: string, times: number): string {
  requireThat(times >= 0, "The count given to REPEAT cannot be negative.");
  requireThat(text.length * times <= LARGEST_RESULT, tooLarge("REPEAT"));
  return text === "" ? "" : text.repeat(times);
}

const hasRepeats = (characters: string): boolean => new Set(characters).size < [...characters].length;

function translate(text: string, sources: string, targets: string): string {
  requireThat(!hasRepeats(sources), "The source characters given to TRANSLATE must all be different.");
  const counterparts = [...targets];
  const replacements = new Map([...sources].map((source, index) => [source, counterparts[index] ?? ""]));
  return Array.from(text, (character) => replacements.get(character) ?? character).join("");
}

function replace(text: string, part: string, replacement: string): string {
  return part === "" ? text : text.split(part).join(replacement);
}

export const BUILDING_FORMS: FormTable = {
  $concat: concat,
  CONCAT: concat,
  LPAD: padForm("LPAD"),
  RPAD: padForm("RPAD"),
  REPEAT: nativeForStrings(limited("REPEAT", repeat), (_, value, times) => ({
    sql: `repeat(${value.sql}, ${times.sql})`,
    unless: `${times.sql} NOT BETWEEN 0 AND ${LARGEST_RESULT} // greatest(strlen(${value.sql}), 1)`,
  })),
  REPLACE: nativeForStrings(
    textRoutine("replace", replace),
    (_, value, part, replacement) => `replace(${value.sql}, ${part.sql}, ${replacement.sql})`,
  ),
  // DuckDB keeps an accent with its letter, where BigQuery reverses code points.
  REVERSE: nativeForStrings(
    textRoutine("reverse", (text: string) => [...text].reverse().join("")),
    (_, { sql }) => ({ sql: `reverse(${sql})`, unless: beyondAscii(sql) }),
  ),
  TRANSLATE: nativeForStrings(textRoutine("translate", translate), (_, value, sources, targets) =>
    typeof sources.constant === "string" && !hasRepeats(sources.constant)
      ? `translate(${value.sql}, ${sources.sql}, ${targets.sql})`
      : undefined,
  ),
};
