import type { Form, FormTable } from "./form.js";
import { BUILDING_FORMS } from "./string/building.js";
import { containsSubstring } from "./string/contains-substr.js";
import { ENCODING_FORMS } from "./string/encodings.js";
import { LETTER_CASE_FORMS } from "./string/letter-case.js";
import { SEARCHING_FORMS } from "./string/searching.js";
import { SLICE_FORMS, TRIM_FORMS } from "./string/slices.js";

const length: Form = (_, { sql, type }) => `${type.kind === "BYTES" ? "octet_length" : "length"}(${sql})`;
const byteLength: Form = (_, { sql, type }) => `${type.kind === "BYTES" ? "octet_length" : "strlen"}(${sql})`;

export const STRING_FORMS: FormTable = {
  ...BUILDING_FORMS,
  ...ENCODING_FORMS,
  ...LETTER_CASE_FORMS,
  ...SEARCHING_FORMS,
  ...SLICE_FORMS,
  ...TRIM_FORMS,
  BYTE_LENGTH: byteLength,
  CHAR_LENGTH: length,
  CHARACTER_LENGTH: length,
  COLLATE: (context, value, collation) =>
    collation.constant === "" ? value.sql : context.refuse(`the collation '${String(collation.constant)}'`),
  CONTAINS_SUBSTR: containsSubstring,
  LENGTH: length,
  OCTET_LENGTH: byteLength,
};
