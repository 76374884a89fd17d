import { afterAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { UserError } from "../../compiler/base/diagnostic.js";
import { INT64 } from "../../compiler/base/types.js";
import { ValueError } from "../../compiler/base/values.js";
import { Engine } from "../../compiler/duckdb/index.js";
import { typeFromText } from "../../compiler/googlesql/analysis/index.js";
import { duckLiteral } from "../../compiler/translate/literals.js";

const starting = Engine.start();
afterAll(async () => (await starting).close());
const using = async (work) => (await starting).using(work);

let routines = 0;
function routineOf(type, run) {
  const name = `test_${routines++}`;
  return { name, routine: { name, prepare: () => run }, argumentTypes: [type], resultType: type };
}

const orNull = (values) => fc.option(values, { nil: null });
const within = (limit) => fc.bigInt({ min: -limit, max: limit });
const text = fc.oneof(fc.string({ unit: "grapheme", maxLength: 20 }), fc.constant("\uFEFFa\0b"));
const list = (values) => fc.array(values).map((items) => [...items]);

test.each([
  ["BOOL", fc.boolean()],
  ["INT64", within(2n ** 63n - 1n)],
  ["FLOAT64", fc.double()],
  ["NUMERIC", within(10n ** 38n - 1n)],
  ["BIGNUMERIC", fc.oneof(within(2n ** 255n - 1n), within(300n))],
  ["STRING", text],
  ["BYTES", fc.uint8Array({ maxLength: 20 })],
  ["DATE", fc.integer({ min: -700_000, max: 2_900_000 })],
  ["TIMESTAMP", within(10n ** 16n)],
  [
    "INTERVAL",
    fc.record({ months: fc.nat(1000), days: fc.integer({ min: -99, max: 99 }), micros: within(10n ** 12n) }),
  ],
  ["STRUCT<>", fc.constant([])],
  ["ARRAY<STRUCT<a ARRAY<STRING>, INT64>>", list(orNull(fc.tuple(orNull(list(orNull(text))), orNull(within(9n)))))],
])("a %s passes through DuckDB and a routine unchanged", async (typeText, values) => {
  const type = typeFromText(typeText);
  const samples = fc.sample(orNull(values), 70);
  const same = routineOf(type, ([value]) => value);
  const sql = `SELECT ${same.name}(x) FROM (VALUES ${samples.map((value) => `(${duckLiteral(value, type)})`).join(", ")}) t(x)`;
  const rows = await using((connection) => connection.read({ sql, routines: [same] }, [type]));
  expect(rows.map(([value]) => value)).toEqual(samples);
});

test("TRY hides a routine's error, but not its refusal", async () => {
  const tried = (error) => {
    const failing = routineOf(INT64, () => {
      throw error;
    });
    return using((connection) =>
      connection.read({ sql: `SELECT TRY(${failing.name}(1))`, routines: [failing] }, [INT64]),
    );
  };
  expect(await tried(new ValueError("Bad"))).toEqual([[null]]);
  await expect(tried(new UserError({ code: "unsupported", message: "Not here." }))).rejects.toThrow("Not here.");
});

test("a transaction can call a routine that another connection registered after it began", () =>
  using(async (connection) => {
    const doubled = routineOf(INT64, ([value]) => value * 2n);
    const query = { sql: `SELECT ${doubled.name}(2)`, routines: [doubled] };
    await connection.begin();
    await connection.run("SELECT abs(1)");
    await using((other) => other.run(query));
    expect(await connection.read(query, [INT64])).toEqual([[4n]]);
    await connection.rollback();
    expect(await connection.read(query, [INT64])).toEqual([[4n]]);
  }));

test.each([
  ["SELECT 9223372036854775807 + 1", "Integer overflow: 9223372036854775807 + 1"],
  ["SELECT (SELECT unnest([1, 2]))", "Scalar subquery produced more than one element"],
  ["SELECT error('Two\nlines of DOUBLE')", "Two\nlines of DOUBLE"],
  ["SELECT 9e28::DECIMAL(38,9) + 9e28::DECIMAL(38,9)", "NUMERIC overflow"],
])("%s fails in BigQuery's terms", async (sql, message) => {
  await expect(using((connection) => connection.run(sql))).rejects.toMatchObject({ diagnostics: [{ message }] });
});
