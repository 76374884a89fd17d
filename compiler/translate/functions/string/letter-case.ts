import type { Form, FormTable } from "../form.js";
import { computed } from "../routines.js";
import { nativeForStrings, textRoutine } from "./routine.js";
import { WHITE_SPACE } from "./slices.js";

// DuckDB maps one character to one, and so misses those that become several or that depend on their neighbours.
const IRREGULAR_IN_LOWER = "[İΣ]";
const IRREGULAR_IN_UPPER = String.raw`[ß\x{149}\x{1F0}\x{390}\x{3B0}\x{587}\x{1E96}-\x{1E9A}\x{1F50}-\x{1FFC}\x{FB00}-\x{FB17}]`;

const WORD_DELIMITERS = `${WHITE_SPACE}[](){}/|\\<>!?@"^#$&~_,.:;*%+-`;

export const beyondAscii = (sql: string): string => `strlen(${sql}) <> length(${sql})`;

function caseChange(name: "lower" | "upper", irregular: string, change: (text: string) => string): Form {
  const ofBytes = computed(textRoutine(`${name}_bytes`, (bytes: string) => bytes.replace(/[A-Za-z]+/g, change)));
  const ofString = nativeForStrings(textRoutine(name, change), (_, { sql }) => ({
    sql: `${name}(${sql})`,
    unless: `${beyondAscii(sql)} AND regexp_matches(${sql}, '${irregular}')`,
  }));
  return (context, value) => (value.type.kind === "BYTES" ? ofBytes : ofString)(context, value);
}

/** Unicode's full case folding, which JavaScript lacks. A round trip through both cases gives it, but for two scripts. */
export function foldCase(text: string): string {
  return text.replace(/[A-Z\P{ASCII}]/gu, (character) => {
    if (character === "ı") return character;
    const upper = character.toLowerCase().toUpperCase();
    return /\p{Script=Cherokee}/u.test(upper) ? upper : upper.toLowerCase();
  });
}

function capitalise(text: string, delimiters = WORD_DELIMITERS): string {
  let result = "";
  let startsWord = true;
  for (const character of text) {
    const isDelimiter = delimiters.includes(character);
    result += isDelimiter ? character : singleCharacterCase(character, startsWord);
    startsWord = isDelimiter;
  }
  return result;
}

/** INITCAP never turns one character into several. */
function singleCharacterCase(character: string, upper: boolean): string {
  const [first = character, ...rest] = upper ? character.toUpperCase() : character.toLowerCase();
  return upper && rest.length > 0 ? character : first;
}

const normalise = (text: string, form = "NFC"): string => text.normalize(form);

export const LETTER_CASE_FORMS: FormTable = {
  INITCAP: computed(textRoutine("initcap", capitalise)),
  LOWER: caseChange("lower", IRREGULAR_IN_LOWER, (text) => text.toLowerCase()),
  UPPER: caseChange("upper", IRREGULAR_IN_UPPER, (text) => text.toUpperCase()),
  NORMALIZE: nativeForStrings(textRoutine("normalize", normalise), (_, { sql }) => ({ sql, unless: beyondAscii(sql) })),
  NORMALIZE_AND_CASEFOLD: nativeForStrings(
    textRoutine("normalize_and_casefold", (text: string, form?: string) => foldCase(normalise(text, form))),
    (_, { sql }) => ({ sql: `lower(${sql})`, unless: beyondAscii(sql) }),
  ),
};
