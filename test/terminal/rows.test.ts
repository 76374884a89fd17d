import { expect, test } from "@jest/globals";
import { FLOAT64, INT64, STRING } from "../../compiler/base/types.js";
import { columnNames, csvHeader, csvLines, formatRows } from "../../compiler/terminal/rows.js";

const formatCsv = (result) => csvHeader(result.columns) + csvLines(result);

const columns = [
  { name: "item", type: STRING },
  { name: "units", type: INT64 },
];

test("a table lines up wide characters and numbers, and shows control characters", () => {
  expect(
    formatRows({
      columns,
      rows: [
        ["茶碗", 5n],
        ["a\n\x1b", -120n],
        [null, null],
      ],
    }),
  ).toEqual(["item     units", "───────  ─────", "茶碗         5", "a\\n\\x1b   -120", "NULL      NULL"]);
});

test("in CSV, text can't become a formula, and numbers stay numbers", () => {
  const rows = [
    ["=1+1", -5n],
    ['@home, "b"', null],
    ["", 0n],
    ["-2+3", 1n],
  ];
  expect(formatCsv({ columns, rows })).toBe(`item,units\n'=1+1,-5\n"'@home, ""b""",\n"",0\n'-2+3,1\n`);
  expect(formatCsv({ columns: [{ name: "=x", type: FLOAT64 }], rows: [[-1e-7], [-Infinity]] })).toBe(
    "'=x\n-1e-7\n'-Infinity\n",
  );
});

test("columns with no name or the same one each get their own", () => {
  expect(columnNames(["", "a", "A", ""].map((name) => ({ name, type: INT64 })))).toEqual(["f0_", "a", "A_1", "f1_"]);
});
