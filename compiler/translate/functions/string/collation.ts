// COLLATE, and the calls that `translate/collation.ts` puts in the place of operations on strings with `und:ci`.
import { UserError } from "../../../base/diagnostic.js";
import type { Form, FormTable } from "../form.js";
import { computed } from "../routines.js";
import { nativeForStrings, remembering, textRoutine } from "./routine.js";

/**
 * ICU's sort key, in hexadecimal, has a level for letters, one for accents and one for case, with 01 between them.
 * `und:ci` is the first two.
 */
const key: Form = (_, { sql }) => `regexp_extract(icu_sort_key(${sql}, 'und'), '^(?:..)*?01(?:..)*?01')`;

const PLAIN_ASCII = String.raw`[\t\n -~]`;

/** Characters that equal, under the collation, nothing but themselves in another case. */
const MATCHES_BY_CASE = /^(?:[\t\n -~]|[a-zα-ρσ-ωа-я][\u0300-\u033f]*|\p{Unified_Ideograph})$/u;

const foldCharacter = remembering((character) => {
  const lower = character.toLowerCase();
  if (
    lower.length === character.length &&
    lower.normalize("NFC") === lower &&
    MATCHES_BY_CASE.test(lower.normalize("NFD"))
  ) {
    return lower;
  }
  throw new UserError({
    code: "unsupported",
    message: `The local engine does not support searching text that holds ${JSON.stringify(character)} under a collation.`,
    hint: "Remove the collation with COLLATE(x, ''), or run it with --engine bigquery.",
  });
});

/** Text of the same length, in which a plain search finds what a search under the collation would. */
const fold = (text: string): string => Array.from(text, foldCharacter).join("");

function split(text: string, delimiter = ","): string[] {
  let start = 0;
  const pieces = text === "" ? [""] : delimiter === "" ? Array.from(fold(text)) : fold(text).split(fold(delimiter));
  return pieces.map(({ length }) => {
    start += length + delimiter.length;
    return text.slice(start - length - delimiter.length, start - delimiter.length);
  });
}

export const COLLATION_FORMS: FormTable = {
  COLLATE: (_, value) => value.sql,
  $collation_key: key,
  // The mark sorts before every digit of a key, so tagged strings sort as their keys do.
  $collation_tag: (context, value) => `${key(context, value)} || '!' || ${value.sql}`,
  $collation_untag: (_, { sql }) => `substr(${sql}, strpos(${sql}, '!') + 1)`,
  $collation_fold: nativeForStrings(textRoutine("collation_fold", fold), (_, { sql }) => ({
    sql: `lower(${sql})`,
    unless: `NOT regexp_full_match(${sql}, '${PLAIN_ASCII}*')`,
  })),
  $collated_replace: computed(
    textRoutine("collated_replace", (text: string, from: string, to: string) =>
      from === "" ? text : split(text, from).join(to),
    ),
  ),
  $collated_split: computed(textRoutine("collated_split", split)),
};
