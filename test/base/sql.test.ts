import { expect, test } from "@jest/globals";
import { formatPlace, placeOf } from "../../compiler/base/source.js";
import { joinSql, placeInSql, sqlFromText } from "../../compiler/base/sql.js";
import { nearestName } from "../../compiler/base/wording.js";

test.each(["\n", "\r\n", "\r"])("a place counts lines that end in %j", (lineEnd) => {
  const text = ["one", "two words", "three"].join(lineEnd);
  const start = text.indexOf("words");
  expect(placeOf({ path: "a.sqlx", text }, { start, end: text.length })).toEqual({
    file: "a.sqlx",
    line: 2,
    column: 5,
    length: 5,
    lineText: "two words",
  });
});

test("a place is the same whichever others in its file were asked for first", () => {
  const file = { path: "a.sqlx", text: "a\r\nb\n\nc\rd" };
  const lineAt = (start: number) => placeOf(file, { start, end: start }).line;
  expect([0, 3, 2, 8, 5, 6, 9].map(lineAt)).toEqual([1, 2, 1, 5, 3, 4, 5]);
});

test("joined SQL leads back to the file that each piece came from", () => {
  const script = joinSql([
    "CREATE TABLE t AS ",
    sqlFromText("SELECT\n  a", "a.sqlx"),
    ";\n",
    sqlFromText("DROP b", "b.sqlx"),
  ]);
  const placeOfWord = (word) =>
    formatPlace(placeInSql(script, { start: script.text.indexOf(word), end: script.text.length }));
  expect(["TABLE", "a;", "b"].map(placeOfWord)).toEqual(["a.sqlx:1:1", "a.sqlx:2:3", "b.sqlx:1:6"]);
});

test("the nearest name is offered only when it is close", () => {
  expect(nearestName("ordres", ["customers", "orders"])).toBe("orders");
  expect(nearestName("stock", ["customers", "orders"])).toBeUndefined();
});
