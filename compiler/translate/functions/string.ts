import type { Form, FormTable } from "./form.js";
import { BUILDING_FORMS } from "./string/building.js";
import { COLLATION_FORMS } from "./string/collation.js";
import { containsSubstring } from "./string/contains-substr.js";
import { ENCODING_FORMS } from "./string/encodings.js";
import { LETTER_CASE_FORMS } from "./string/letter-case.js";
import { SEARCHING_FORMS } from "./string/searching.js";
import { SLICE_FORMS, TRIM_FORMS } from "./string/slices.js";

const length: Form = (_, { sql, type }) => `${type.kind === "BYTES" ? "octet_length" : "length"}(${sql})`;
const byteLength: Form = (_, { sql, type }) => `${type.kind === "BYTES" ? "octet_length" : "strlen"}(${sql})`;

export const STRING_FORMS: FormTable = {
  ...BUILDING_FORMS,
  ...COLLATION_FORMS,
  ...ENCODING_FORMS,
  ...LETTER_CASE_FORMS,
  ...SEARCHING_FORMS,
  ...SLICE_FORMS,
  ...TRIM_FORMS,
  BYTE_LENGTH: byteLength,
  CHAR_LENGTH: length,
  CHARACTER_LENGTH: length,
  CONTAINS_SUBSTR: containsSubstring,
  LENGTH: length,
  OCTET_LENGTH: byteLength,
};
