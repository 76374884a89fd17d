import { onText, scalar, type FunctionTable } from "./definition.js";

const REGEXP_EXTRACT = scalar(
  "What a regular expression, or its one group, matches; NULL if nothing does.",
  ...onText("(value TEXT, regexp TEXT, position INT64 = '1', occurrence INT64 = '1') -> TEXT"),
);

const TEST = onText("(value TEXT, regexp TEXT) -> BOOL");

export const REGEXP_FUNCTIONS: FunctionTable = {
  REGEXP_CONTAINS: scalar("Whether a regular expression matches any part of a value.", TEST),
  REGEXP_EXTRACT,
  REGEXP_EXTRACT_ALL: scalar(
    "Everything that a regular expression, or its one group, matches.",
    ...onText("(value TEXT, regexp TEXT) -> ARRAY<TEXT>"),
  ),
  REGEXP_INSTR: scalar(
    "The position at which a match starts or ends, or 0.",
    ...onText(
      "(value TEXT, regexp TEXT, position INT64 = '1', occurrence INT64 = '1', occurrence_position INT64 = '0') -> INT64",
    ),
  ),
  REGEXP_MATCH: scalar("Whether a regular expression matches the whole of a value.", TEST),
  REGEXP_REPLACE: scalar(
    "Replaces every match of a regular expression.",
    ...onText("(value TEXT, regexp TEXT, replacement TEXT) -> TEXT"),
  ),
  REGEXP_SUBSTR: REGEXP_EXTRACT,
};
