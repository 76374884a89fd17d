import { test } from "@jest/globals";
import { agreeOnRandomRows, expectFailures, expectValues } from "./text-checks.js";

const raw = String.raw;

expectValues([
  ["[REGEXP_CONTAINS('é', '^.$'), REGEXP_CONTAINS(b'é', b'^.$')]", "[TRUE, FALSE]"],
  ["[REGEXP_EXTRACT('ab', 'z'), REGEXP_EXTRACT('ab', '(z)?a'), REGEXP_EXTRACT('ab', '(z?)a')]", "[NULL, NULL, '']"],
  [raw`REGEXP_EXTRACT('😀1 22 333', r'(?<n>\d+)', 3, 2)`, "'333'"],
  ["[REGEXP_EXTRACT('', 'x*', 1), REGEXP_EXTRACT('é', 'x*', 2)]", "['', NULL]"],
  ["REGEXP_EXTRACT_ALL('a😀bb', 'b*')", "['', '', 'bb']"],
  [raw`REGEXP_EXTRACT_ALL(b'\xff1\xfe2', br'[\x80-\xff](\d)')`, "[b'1', b'2']"],
  ["[REGEXP_INSTR('😀ab ab', 'a(b)', 1, 2), REGEXP_INSTR('😀ab', 'ab', 2, 1, 1), REGEXP_INSTR('a', '')]", "[6, 4, 0]"],
  [raw`[REGEXP_REPLACE('abc', 'b*', '-'), REGEXP_REPLACE('ab', '(a)|(z)', r'\2\1\0\\$1')]`, raw`['-a-c-', r'aa\$1b']`],
  ["SAFE.REGEXP_CONTAINS('a', '(')", "NULL"],
  ["REGEXP_CONTAINS(CAST(REPEAT('a', 5000) AS BYTES), b'(a+)+b')", "FALSE"],
]);

expectFailures([
  ["REGEXP_CONTAINS('a', 'a(?=b)')", "not valid"],
  [raw`REGEXP_CONTAINS('a', r'(a)\1')`, "not valid"],
  ["REGEXP_EXTRACT('ab', '(a)(b)')", "at most one capturing group"],
  ["REGEXP_EXTRACT('ab', 'a', 0)", "must be positive"],
  ["REGEXP_INSTR('ab', 'a', 1, 1, 2)", "0 or 1"],
  [raw`REGEXP_REPLACE('ab', 'a', r'\1')`, /group|subexpression/],
  [raw`REGEXP_REPLACE(b'ab', b'z', br'\n')`, "backslash"],
]);

// A pattern that is not a constant goes to the routine.
test.each(["a*", "(a)|b", "^(.)", raw`\b`, "(?m)$", "(?i)É+", "(a?)b", "[^a]+?"])(
  "DuckDB and the routines agree on %s",
  async (pattern) => {
    const calls = (regexp: string) =>
      raw`(REGEXP_CONTAINS(a, ${regexp}), REGEXP_EXTRACT(a, ${regexp}), REGEXP_EXTRACT_ALL(a, ${regexp}),
        REGEXP_REPLACE(a, ${regexp}, r'<\0>'))`;
    const literal = `r'${pattern}'`;
    await agreeOnRandomRows(["a", "b", "é", "😀", " ", "\n"], calls(literal), calls(`IF(n > 99, '', ${literal})`));
  },
);
