import { gzipSync } from "node:zlib";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { LEAST_DIRECT_BYTES } from "../../compiler/load/json/direct-read.js";
import { load } from "./support.js";

const SEED = Number(process.env.SEED ?? 19);
const quoted = (text) => text.map((value) => JSON.stringify(String(value)));
const moments = fc
  .date({ min: new Date("1000-01-01"), max: new Date("2999-12-30"), noInvalidDate: true })
  .map((date) => date.toISOString());
const integers = fc.oneof(fc.integer(), fc.bigInt(-(2n ** 62n), 2n ** 62n)).map(String);
const decimals = fc.oneof(
  fc.stringMatching(/^-?(0|[1-9]\d{0,20})\.\d{1,30}([eE][+-]?\d\d?)?$/),
  fc.constantFrom("-0.0", "1e2", "0.1", "9007199254740993.0"),
);
const days = fc.oneof(
  moments.map((text) => text.slice(0, 10)),
  fc.constantFrom("2024-02-29", "2000-02-29"),
);
const times = fc.stringMatching(/^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?$/);
const datetimes = fc.tuple(days, fc.constantFrom(" ", "T"), times).map((parts) => parts.join(""));
const zones = fc.constantFrom("Z", " UTC", "+00:00", "-00:00", "+05:45", "-13:59");
const texts = fc.oneof(
  quoted(fc.string({ unit: "grapheme", maxLength: 6 })),
  fc.constantFrom('""', '" "', String.raw`"\u00e9\/\n\"\\"`, String.raw`"\ud83d\ude00"`, '"null"', '"\u2028"'),
);

/** For each type, JSON text that DuckDB is trusted to read as it. */
const USUAL = {
  BOOL: fc.constantFrom("true", "false"),
  INT64: fc.oneof(integers, integers, quoted(integers)),
  FLOAT64: fc.oneof(decimals, integers),
  STRING: fc.oneof(texts, texts, integers, fc.constant("true"), quoted(days)),
  DATE: quoted(days),
  DATETIME: quoted(fc.oneof(datetimes, days)),
  TIMESTAMP: quoted(
    fc.oneof(
      fc.tuple(datetimes, zones).map((parts) => parts.join("")),
      datetimes,
      days,
    ),
  ),
  TIME: quoted(times),
};

/** What the two readers might take differently. */
const ODD = [
  ...["2.5", "1.50", "-0", "01", "1.", "1e400", "9223372036854775808", "NaN", "Infinity", "True", "[1,]", "[null]"],
  ...["{}", "[]", "[[1]]", '{"a":1,}', '{"a":1,"a":2}', '{"a":1,"A":2}', '{"new key":1}', '{"\\u0061":1}', "1\r"],
  ...['""', '"0x1f"', '"1_0"', '"007"', '"2.5"', '"yes"', '"\t"', '"\\u0000a"', '"\\ud800"', '"\\udfff1"', '"\\q"'],
  ...['"2023-02-29"', '"1900-02-29"', '"2024-04-31"', '"2024-01-01 24:00:00"', '"2024-01-01T10:00"', '"23:59:60"'],
  ...['"2024-01-01 10:00:00.1234567"', '"2024-01-01T10:00:00+0530"', '"infinity"', 'null,"a":null', '1}{"a":1'],
];

const objectOf = (members, gap) =>
  fc
    .shuffledSubarray(members, { minLength: members.length - 1 })
    .chain((chosen) =>
      fc.tuple(
        ...chosen.map(([key, { values }]) => fc.option(values).map((value) => `"${key}":${gap}${value ?? "null"}`)),
      ),
    )
    .map((written) => `{${written.join(`,${gap}`)}}`);

const keyed = (kinds) => kinds.map((kind, index) => [["a", "b", "é"][index], kind]);

/** A type, and values of it. */
const { member } = fc.letrec((tie) => ({
  scalar: fc.constantFrom(...Object.entries(USUAL).map(([type, values]) => ({ type, values }))),
  struct: fc.array(tie("member"), { minLength: 1, maxLength: 3 }).map((kinds) => ({
    type: `STRUCT<${keyed(kinds).map(([key, { type }]) => `\`${key}\` ${type}`)}>`,
    values: objectOf(keyed(kinds), ""),
  })),
  array: fc.oneof({ maxDepth: 1 }, tie("scalar"), tie("struct")).map(({ type, values }) => ({
    type: `ARRAY<${type}>`,
    values: fc.array(values, { maxLength: 2 }).map((items) => `[${items}]`),
  })),
  member: fc.oneof({ maxDepth: 2 }, tie("scalar"), tie("scalar"), tie("struct"), tie("array")),
}));

const cases = fc
  .tuple(fc.array(member, { minLength: 1, maxLength: 3 }).map(keyed), fc.constantFrom("", " "))
  .chain(([members, gap]) =>
    fc.record({
      lines: fc.array(objectOf(members, gap), { minLength: 2, maxLength: 8 }),
      fields: fc.constantFrom({}, Object.fromEntries(members.map(([key, { type }]) => [key, type]))),
      end: fc.constantFrom("\n", "\r\n"),
    }),
  );

/** A warehouse stores an array that is missing as an empty one. */
const withoutEmptyArrays = (rows) =>
  JSON.stringify(rows, (_, value) => (value?.length === 0 && value.map ? null : Object.is(value, -0) ? "-0" : value));

async function outcomeOf(contents, config) {
  try {
    const { columns, rows, sql } = await load({ "rows.jsonl": contents }, config);
    return { isDirect: sql.includes("read_json"), answer: [columns, withoutEmptyArrays(rows)] };
  } catch (error) {
    if (!error.diagnostics) throw error;
    return { isDirect: false, answer: error.diagnostics };
  }
}

/** The first line is long enough to be learnt alone, so the others meet an outline that is already there. */
async function expectAgreement({ lines, fields = {}, end = "\n" }) {
  const text = [`{"padding":"${"x".repeat(LEAST_DIRECT_BYTES)}"}`, ...lines].join(end);
  const quick = await outcomeOf(text, { fields });
  // No row has this marker, but it keeps the file from DuckDB's reader.
  const exact = await outcomeOf(text, { fields, nullMarkers: ["no such value"] });
  expect(exact.isDirect).toBe(false);
  expect(quick.answer).toEqual(exact.answer);
  return quick.isDirect;
}

test("DuckDB's reader gives the columns and values that ours does", async () => {
  const numRuns = Number(process.env.RUNS ?? 60);
  let direct = 0;
  const agree = async (given) => void (direct += Number(await expectAgreement(given)));
  await fc.assert(fc.asyncProperty(cases, agree), { seed: SEED, numRuns, endOnFailure: true });
  expect(direct).toBeGreaterThan(numRuns / 2);
}, 300_000);

test("an odd value far into a file gives the same table or the same error", async () => {
  const usual = [
    ...Object.entries(USUAL),
    ["STRUCT<a INT64>", fc.constant('{"a":1}')],
    ["ARRAY<INT64>", fc.constant("[1]")],
  ];
  for (const [index, odd] of ODD.entries()) {
    const seed = SEED + index;
    for (const [type, values] of process.env.RUNS
      ? usual
      : fc.sample(fc.constantFrom(...usual), { seed, numRuns: 1 })) {
      const first = fc.sample(values, { seed, numRuns: 4 }).map((value) => `{"a":${value}}`);
      const lines = [...first, `{"padding":"${"x".repeat(LEAST_DIRECT_BYTES)}"}`, `{"a":${odd}}`];
      await expectAgreement({ lines, fields: fc.sample(fc.constantFrom({}, { a: type }), { seed, numRuns: 1 })[0] });
    }
  }
}, 300_000);

test("a key that is repeated keeps its last value, at any depth", async () => {
  for (const last of ['{"a":1,"a":2}', '{"b":{"c":1,"c":2}}', '{"a":1,"a":null}', '{"d":[{"c":1,"c":2}]}'])
    await expectAgreement({ lines: ['{"a":0,"b":{"c":0},"d":[{"c":0}]}', last] });
});

test("a gzipped file in several parts is read directly, and one cut short is refused", async () => {
  const parts = [0, 1].map((id) =>
    gzipSync(`{"id":${id},"padding":"${"x".repeat(LEAST_DIRECT_BYTES)}"}\n`, { level: 0 }),
  );
  const { rows, sql } = await load({ "rows.jsonl.gz": Buffer.concat(parts) });
  expect([rows.map(([id]) => id), sql.includes("read_json")]).toEqual([["0", "1"], true]);
  const { answer } = await outcomeOf(Buffer.concat(parts).subarray(0, -4), {});
  expect(answer[0].code).toBe("unreadable-file");
});
