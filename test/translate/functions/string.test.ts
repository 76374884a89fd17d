import { describe, expect, test } from "@jest/globals";
import { rowsOf } from "../../support/sql.js";
import { agreeOnRandomRows, expectFailures, expectValues } from "./text-checks.js";

const raw = String.raw;

describe("joining", () => {
  expectValues([
    ["CONCAT('n', 1, ' ', 2.5, ' ', TRUE, ' ', DATE '2020-02-03')", "'n1 2.5 true 2020-02-03'"],
    ["CONCAT('x', NULL)", "NULL"],
    ["'x' || 'y' || 7", "'xy7'"],
    [raw`b'\xff' || b'y'`, raw`b'\xffy'`],
    ["b'x' || NULL", "NULL"],
    ["[1] || [] || [2]", "[1, 2]"],
    ["([1] || CAST(NULL AS ARRAY<INT64>)) IS NULL", "TRUE"],
  ]);
  expectFailures([
    ["CONCAT('x', b'y')", "cannot be concatenated"],
    ["CONCAT([1], [2])", "cannot be concatenated"],
  ]);
});

describe("slices count code points", () => {
  expectValues([
    [
      "[SUBSTR('añ😀z', 2, 2), SUBSTR('añ😀z', -2), SUBSTR('añ😀z', 0, 1), SUBSTR('añ😀z', -9, 2)]",
      "['ñ😀', '😀z', 'a', 'añ']",
    ],
    ["[SUBSTR('pear', 5), SUBSTR('pear', 2, 0), SUBSTR('pear', 9223372036854775807, 1)]", "['', '', '']"],
    ["SUBSTR('pear', -9223372036854775808, 9223372036854775807)", "'pear'"],
    ["SUBSTR(NULL, 1, -1)", "NULL"],
    ["SUBSTR(b'é', 2)", raw`b'\xa9'`],
    [
      "[LEFT('pear', 0), LEFT('pear', 9), RIGHT('pear', 0), RIGHT('pear', 9223372036854775807)]",
      "['', 'pear', '', 'pear']",
    ],
    [raw`[LEFT('e\u0301', 1), RIGHT('e\u0301', 1), REVERSE('e\u0301')]`, raw`['e', '\u0301', '\u0301e']`],
    ["SPLIT('a😀', '')", "['a', '😀']"],
    ["SPLIT(b'', b'')", "[b'']"],
    ["SPLIT('a,b', NULL) IS NULL", "TRUE"],
    [
      "[SPLIT_SUBSTR('a.b.c', '.', -2), SPLIT_SUBSTR('a.b.c', '.', 0, 2), SPLIT_SUBSTR('a.b.c', '.', 4)]",
      "['b.c', 'a.b', '']",
    ],
  ]);
  expectFailures([
    ["SUBSTR('pear', 1, -1)", "cannot be negative"],
    ["RIGHT(b'pear', -9223372036854775808)", "cannot be negative"],
  ]);
});

describe("case, white space and normal forms", () => {
  expectValues([
    ["[UPPER('Straße ﬁn'), LOWER('ΟΔΟΣ İ')]", raw`['STRASSE FIN', 'οδος i\u0307']`],
    [raw`UPPER(b'a\xe9')`, raw`b'A\xe9'`],
    ["[INITCAP('o\\'NEIL mc-gee ßa'), INITCAP('aXb c', 'X')]", `["O'neil Mc-Gee ßa", 'AXB c']`],
    [
      raw`[TRIM('\u3000\t x\u0085'), LTRIM('\u00a0x '), RTRIM(' x\u200b '), TRIM(' x', '')]`,
      raw`['x', 'x ', ' x\u200b', ' x']`,
    ],
    [raw`LTRIM(b'\xff\x00a\xff', b'\x00\xff')`, raw`b'a\xff'`],
    [raw`[NORMALIZE('e\u0301'), NORMALIZE('²', NFKC), NORMALIZE_AND_CASEFOLD('Maße ς ı')]`, "['é', '2', 'masse σ ı']"],
  ]);
  expectFailures([["NORMALIZE('x', NFX)", "normal form"]]);

  test("Latin, Greek and Armenian letters change case as in Unicode", async () => {
    const rows = await rowsOf(`
      SELECT c, LOWER(c), UPPER(c) FROM (
        SELECT CODE_POINTS_TO_STRING(GENERATE_ARRAY(first, first + 31)) AS c
        FROM UNNEST(GENERATE_ARRAY(0, 0x17f, 32) || GENERATE_ARRAY(0x380, 0x59f, 32)
          || GENERATE_ARRAY(0x1e00, 0x1fff, 32) || [0x1e0, 0xfb00]) AS first)`);
    const texts = rows.map(([text]) => String(text));
    expect(rows).toEqual(texts.map((text) => [text, text.toLowerCase(), text.toUpperCase()]));
  });
});

describe("building", () => {
  expectValues([
    ["[LPAD('7', 4, 'é-'), RPAD('7', 2), LPAD('1234', 2, 'x')]", "['é-é7', '7 ', '12']"],
    ["RPAD(b'7', 4, b'ab')", "b'7aba'"],
    ["[REPEAT('ab', 2), REPEAT('', 9223372036854775807), REPLACE('ab', '', '-')]", "['abab', '', 'ab']"],
    ["TRANSLATE('abcé', 'béa', 'a😀')", "'ac😀'"],
    ["SAFE.LPAD('x', -1)", "NULL"],
  ]);
  expectFailures([
    ["LPAD('x', 0, '')", "cannot be empty"],
    ["RPAD('x', 600000, 'é')", "1 MB"],
    ["REPEAT('ab', 600000)", "1 MB"],
    ["REPEAT('', -1)", "cannot be negative"],
    ["TRANSLATE('x', 'aa', 'bc')", "different"],
  ]);
});

describe("searching", () => {
  expectValues([
    [
      "[INSTR('😀aaa', 'aa', 1, 2), INSTR('😀aaa', 'aa', -1, 2), INSTR('ab', 'b', 3), INSTR('ab', 'a', -3)]",
      "[3, 2, 0, 0]",
    ],
    ["[STRPOS('é-', '-'), STRPOS(b'é-', b'-'), STRPOS('', ''), INSTR('ab', '', -1)]", "[2, 3, 1, 3]"],
    [
      raw`['5%' LIKE r'5\%', '55' LIKE r'5\%', 'é' LIKE '_', b'é' LIKE b'_', b'a\nb' LIKE b'a%']`,
      "[TRUE, FALSE, TRUE, FALSE, TRUE]",
    ],
    [
      "[EDIT_DISTANCE('😀a', 'ba'), EDIT_DISTANCE(b'é', b'e'), EDIT_DISTANCE('abcd', '', max_distance => 3)]",
      "[1, 2, 3]",
    ],
    ["[SOUNDEX('Robert'), SOUNDEX('pfister'), SOUNDEX('1 é')]", "['R163', 'p236', '']"],
    [
      "[CONTAINS_SUBSTR('Chapter Ⅸ', 'R ix'), CONTAINS_SUBSTR('Plum', 'LU'), CONTAINS_SUBSTR((12, ['x']), '2')]",
      "[TRUE, TRUE, TRUE]",
    ],
    ["CONTAINS_SUBSTR(('x', CAST(NULL AS STRING)), 'y')", "NULL"],
    [
      `[CONTAINS_SUBSTR(JSON '{"k":"v"}', 'k'), CONTAINS_SUBSTR(JSON '{"k":"v"}', 'k', json_scope => 'JSON_KEYS')]`,
      "[FALSE, TRUE]",
    ],
  ]);
  expectFailures([
    ["INSTR('a', 'a', 0)", "cannot be 0"],
    [raw`'a' LIKE 'b\\'`, "backslash"],
  ]);
});

describe("encodings", () => {
  expectValues([
    ["[ASCII(''), ASCII(b'é'), UNICODE(''), UNICODE('😀'), BYTE_LENGTH('😀')]", "[0, 195, 0, 128512, 4]"],
    ["[CHR(233), CHR(128512), CODE_POINTS_TO_STRING(TO_CODE_POINTS('a😀'))]", "['é', '😀', 'a😀']"],
    ["CODE_POINTS_TO_BYTES([1, NULL])", "NULL"],
    [raw`[TO_BASE32(b'fo'), TO_BASE64(b'fo'), TO_HEX(b'\xab\x01')]`, "['MZXQ====', 'Zm8=', 'ab01']"],
    [
      "[FROM_BASE32('MZXQ===='), FROM_BASE32('MZXQ'), FROM_BASE64('Zm 8'), FROM_HEX('66F')]",
      raw`[b'fo', b'fo', b'fo', b'\x06o']`,
    ],
    [raw`SAFE_CONVERT_BYTES_TO_STRING(b'é\xe2\x82!')`, raw`'é\ufffd\ufffd!'`],
    ["SAFE.FROM_HEX('xy')", "NULL"],
  ]);
  expectFailures([
    ["ASCII('é')", "ASCII character"],
    ["CHR(0xd800)", "code point"],
    ["CODE_POINTS_TO_BYTES([256])", "byte"],
    ["FROM_BASE64('Zm8==')", "base64"],
    ["FROM_BASE32('MZX')", "base32"],
  ]);
});

// On ASCII, a function of strings (DuckDB's own) must agree with the same function of bytes (a routine).
test.each([
  "REPLACE(a, b, c)",
  "TRIM(a, b)",
  "LPAD(a, n, b)",
  "RPAD(a, n, b)",
  "REPEAT(a, n)",
  "REVERSE(a)",
  "UPPER(a)",
  "ARRAY_TO_STRING(SPLIT(a, b), c)",
  "IF(a LIKE b, a, c)",
  "IF(ENDS_WITH(a, b), a, c)",
  "SUBSTR(a, STRPOS(a, b))",
])("%s is the same for strings and bytes", async (call) => {
  const safe = call.replace(/^(?=LPAD|RPAD|REPEAT)/, "SAFE.");
  const onBytes = safe.replace(/\b[abc]\b/g, "CAST($& AS BYTES)");
  await agreeOnRandomRows(["a", "B", "%", "_", "\\%", "\n", "\0"], safe, `CAST(${onBytes} AS STRING)`);
});
