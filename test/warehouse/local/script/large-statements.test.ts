import { describe, expect, test } from "@jest/globals";
import { errorOf, query, rowsOf } from "../../../support/sql.js";

const each = (count: number, item: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => item(index));

describe("a STRUCT of many arrays", () => {
  const struct = (value: (index: number) => string) =>
    `STRUCT(${each(70, (n) => `${value(n)} AS a${n}`)}, 'end' AS note)`;

  test("is stored with each array in its place, and an empty one for NULL", async () => {
    const value = struct((n) => (n === 66 ? "CAST(NULL AS ARRAY<INT64>)" : `[${n}]`));
    await query(`CREATE TABLE d.wide AS SELECT n, IF(n = 1, ${value}, NULL) AS s FROM UNNEST([1, 2]) AS n`);
    expect(
      await rowsOf("SELECT s IS NULL, s.a9[0], s.a69[0], ARRAY_LENGTH(s.a66), s.note FROM d.wide ORDER BY n"),
    ).toEqual([
      [false, "9", "69", "0", "end"],
      [true, null, null, null, null],
    ]);
  });

  test("names the field that holds a NULL element", async () => {
    const { message } = await errorOf(`CREATE TABLE d.holed AS SELECT ${struct((n) => `[NULLIF(${n}, 41)]`)} AS s`);
    expect(message).toMatch(/null element.* s\.a41$/);
  });
});

test("a view at the end of a long chain is checked against what the chain is now", async () => {
  const link = (n: number) => `CREATE OR REPLACE VIEW d.v${n + 1} AS SELECT * FROM d.v${n}`;
  await query(
    "CREATE TABLE d.base AS SELECT 1 AS n, STRUCT(2 AS `order`) AS s; CREATE VIEW d.v0 AS SELECT * FROM d.base",
  );
  await query(each(20, link).join(";"));
  expect(await rowsOf("SELECT n, s.order FROM d.v20")).toEqual([["1", "2"]]);

  const reader = "CREATE OR REPLACE VIEW d.reader AS SELECT added FROM d.v20";
  expect((await errorOf(reader)).message).toMatch(/added/);
  await query(`ALTER TABLE d.base ADD COLUMN added STRING; ${reader}`);
  await query("CREATE OR REPLACE VIEW d.v3 AS SELECT 'only' AS other");
  expect((await errorOf("CREATE VIEW d.late AS SELECT n FROM d.v20")).message).toMatch(/\bn\b/);
  await query("DROP VIEW d.v3");
  expect((await errorOf(link(20))).message).toMatch(/d\.v3 was not found/);
});
