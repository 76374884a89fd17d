import { formatType } from "../../base/types.js";
import type { Expression } from "../typed/expression.js";
import { isNullLiteral, onText, scalar, type FunctionDefinition, type FunctionTable } from "./definition.js";

const NORMAL_FORMS = ["NFC", "NFKC", "NFD", "NFKD"];
const NEVER_PRINTED = ["BYTES", "ARRAY", "STRUCT", "JSON", "GEOGRAPHY"];

/** Values of other types are joined as their text, but bytes join only bytes, and arrays only arrays. */
function checkJoined(args: readonly Expression[], likeKinds: readonly string[]): string | undefined {
  const types = args.map(({ type }) => type).filter(({ kind }) => kind !== "UNKNOWN");
  const misfit = types.find(({ kind }) => NEVER_PRINTED.includes(kind));
  if (!misfit) return undefined;
  const names = types.map(formatType);
  if (likeKinds.includes(misfit.kind) && new Set(names).size === 1) return undefined;
  return `Values of type ${names.join(" and ")} cannot be concatenated.`;
}

function normaliser(summary: string): FunctionDefinition {
  return {
    ...scalar(summary, "(value STRING, form? KEYWORD) -> STRING"),
    check: ([, form]) =>
      form?.kind === "literal" && !NORMAL_FORMS.includes(String(form.value))
        ? `The normal form must be one of ${NORMAL_FORMS.join(", ")}.`
        : undefined,
  };
}

function trimmer(where: string): FunctionDefinition {
  return scalar(
    `Removes white space, or the given characters, from ${where}.`,
    "(value STRING, characters? STRING) -> STRING",
    "(value BYTES, characters BYTES) -> BYTES",
  );
}

function padder(side: string): FunctionDefinition {
  return scalar(
    `Pads a value on the ${side}, or cuts it, to a length.`,
    ...onText("(value TEXT, length INT64, pattern TEXT = ' ') -> TEXT"),
  );
}

const BYTE_LENGTH = scalar("The number of bytes in a value.", ...onText("(value TEXT) -> INT64"));
const CHAR_LENGTH = scalar("The number of characters in a string.", "(value STRING) -> INT64");
const SUBSTR = scalar(
  "The part of a value that starts at a position, counted from the end if negative.",
  ...onText("(value TEXT, position INT64, length? INT64) -> TEXT"),
);

export const STRING_FUNCTIONS: FunctionTable = {
  $concat: {
    ...scalar(
      "Joins strings, bytes or arrays.",
      ...onText("(value TEXT, ...more TEXT) -> TEXT"),
      "(value ARRAY<T>, ...more ARRAY<T>) -> ARRAY<T>",
      "(value ANY, ...more ANY) -> STRING",
    ),
    check: (args) => checkJoined(args, ["BYTES", "ARRAY"]),
  },
  $like: scalar(
    "Whether a value fits a pattern, in which % is any text and _ is one character.",
    ...onText("(value TEXT, pattern TEXT) -> BOOL"),
  ),
  ASCII: scalar("The ASCII code of the first character or byte.", ...onText("(value TEXT) -> INT64")),
  BYTE_LENGTH,
  CHAR_LENGTH,
  CHARACTER_LENGTH: CHAR_LENGTH,
  CHR: scalar("The character with a code point.", "(code_point INT64) -> STRING"),
  CODE_POINTS_TO_BYTES: scalar("The bytes with these values.", "(values ARRAY<INT64>) -> BYTES"),
  CODE_POINTS_TO_STRING: scalar("The string with these code points.", "(code_points ARRAY<INT64>) -> STRING"),
  COLLATE: {
    ...scalar("Sets how a string is compared and sorted.", "(value STRING, collation STRING) -> STRING"),
    check: ([, collation]) =>
      collation?.kind === "literal" && (collation.value === "" || collation.value === "und:ci")
        ? undefined
        : "The collation must be the literal 'und:ci' or ''.",
  },
  CONCAT: {
    ...scalar(
      "Joins values, giving NULL if any is NULL.",
      ...onText("(value TEXT, ...more TEXT) -> TEXT"),
      "(value ANY, ...more ANY) -> STRING",
    ),
    check: (args) => checkJoined(args, ["BYTES"]),
  },
  CONTAINS_SUBSTR: {
    ...scalar(
      "Whether text occurs in a value or any of its fields, ignoring case and Unicode form.",
      "(value ANY, text STRING, json_scope => STRING = 'JSON_VALUES') -> BOOL",
    ),
    check: ([, text]) => (isNullLiteral(text) ? "The text to search for cannot be NULL." : undefined),
  },
  EDIT_DISTANCE: scalar(
    "The Levenshtein distance between two values.",
    ...onText("(first TEXT, second TEXT, max_distance => INT64 = '9223372036854775807') -> INT64"),
  ),
  ENDS_WITH: scalar("Whether a value ends with another.", ...onText("(value TEXT, suffix TEXT) -> BOOL")),
  FROM_BASE32: scalar("Decodes base32 text.", "(text STRING) -> BYTES"),
  FROM_BASE64: scalar("Decodes base64 text.", "(text STRING) -> BYTES"),
  FROM_HEX: scalar("Decodes hexadecimal text.", "(text STRING) -> BYTES"),
  INITCAP: scalar(
    "Puts each word's first character in upper case, and the rest in lower case.",
    "(value STRING, delimiters? STRING) -> STRING",
  ),
  INSTR: scalar(
    "The position of an occurrence of one value in another, or 0.",
    ...onText("(value TEXT, part TEXT, position INT64 = '1', occurrence INT64 = '1') -> INT64"),
  ),
  LEFT: scalar("The first characters or bytes of a value.", ...onText("(value TEXT, length INT64) -> TEXT")),
  LENGTH: scalar("The number of characters in a string, or of bytes.", ...onText("(value TEXT) -> INT64")),
  LOWER: scalar("A value in lower case.", ...onText("(value TEXT) -> TEXT")),
  LPAD: padder("left"),
  LTRIM: trimmer("the start"),
  NORMALIZE: normaliser("A string in a Unicode normal form."),
  NORMALIZE_AND_CASEFOLD: normaliser("A string in a Unicode normal form, with its case folded."),
  OCTET_LENGTH: BYTE_LENGTH,
  REPEAT: scalar("A value repeated.", ...onText("(value TEXT, times INT64) -> TEXT")),
  REPLACE: scalar(
    "Replaces every occurrence of one value with another.",
    ...onText("(value TEXT, part TEXT, replacement TEXT) -> TEXT"),
  ),
  REVERSE: scalar("A value's characters or bytes in reverse order.", ...onText("(value TEXT) -> TEXT")),
  RIGHT: scalar("The last characters or bytes of a value.", ...onText("(value TEXT, length INT64) -> TEXT")),
  RPAD: padder("right"),
  RTRIM: trimmer("the end"),
  SAFE_CONVERT_BYTES_TO_STRING: scalar(
    "Reads bytes as UTF-8, with U+FFFD for those that are not.",
    "(value BYTES) -> STRING",
  ),
  SOUNDEX: scalar("A code for how a word sounds in English.", "(value STRING) -> STRING"),
  SPLIT: scalar(
    "Splits a value at a delimiter.",
    "(value STRING, delimiter STRING = ',') -> ARRAY<STRING>",
    "(value BYTES, delimiter BYTES) -> ARRAY<BYTES>",
  ),
  SPLIT_SUBSTR: scalar(
    "The part of a string that spans some of its delimited pieces.",
    "(value STRING, delimiter STRING, start INT64, count? INT64) -> STRING",
  ),
  STARTS_WITH: scalar("Whether a value starts with another.", ...onText("(value TEXT, prefix TEXT) -> BOOL")),
  STRPOS: scalar("The first position of one value in another, or 0.", ...onText("(value TEXT, part TEXT) -> INT64")),
  SUBSTR,
  SUBSTRING: SUBSTR,
  TO_BASE32: scalar("Encodes bytes in base32.", "(value BYTES) -> STRING"),
  TO_BASE64: scalar("Encodes bytes in base64.", "(value BYTES) -> STRING"),
  TO_CODE_POINTS: scalar(
    "The code points of a string, or the values of bytes.",
    ...onText("(value TEXT) -> ARRAY<INT64>"),
  ),
  TO_HEX: scalar("Encodes bytes in hexadecimal.", "(value BYTES) -> STRING"),
  TRANSLATE: scalar(
    "Replaces each of some characters with its counterpart.",
    ...onText("(value TEXT, sources TEXT, targets TEXT) -> TEXT"),
  ),
  TRIM: trimmer("both ends"),
  UNICODE: scalar("The code point of the first character.", "(value STRING) -> INT64"),
  UPPER: scalar("A value in upper case.", ...onText("(value TEXT) -> TEXT")),
};
