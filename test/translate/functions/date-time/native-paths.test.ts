import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { tz } from "moment-timezone";
import { MAX_MICROS, MIN_MICROS } from "../../../../compiler/base/temporal/calendar.js";
import { show } from "../../../../compiler/base/temporal/formats/elements.js";
import { formatWriter } from "../../../../compiler/base/temporal/formats/write.js";
import { UTC } from "../../../../compiler/base/temporal/zone.js";
import { DATE, DATETIME, TIME, TIMESTAMP } from "../../../../compiler/base/types.js";
import { parseValue, valueToText } from "../../../../compiler/base/value-text.js";
import { rowsOf } from "../../../support/sql.js";

// A constant format or zone takes DuckDB's own functions, and one that comes from a column takes our routines.

const SAMPLE_SIZE = 120;
const sample = (arbitrary) => fc.sample(arbitrary, { numRuns: SAMPLE_SIZE });

const RECENT = fc.bigInt(-(10n ** 15n), 2n * 10n ** 15n).map((micros) => micros - (micros % 1000n));
const INSTANTS = sample(fc.noBias(fc.oneof(fc.bigInt(MIN_MICROS, MAX_MICROS), RECENT)));
const MOMENTS = `ARRAY(SELECT TIMESTAMP_MICROS(n) FROM UNNEST([${[MIN_MICROS, MAX_MICROS, ...INSTANTS].join()}]) n)`;

/** Text in the format, most of it then damaged a little. */
function textsLike(format) {
  const write = formatWriter(format, "TIMESTAMP");
  const damage = fc.tuple(
    fc.nat(30),
    fc.nat(2),
    fc.constantFrom("", "", " ", "0", "6", "24", "60", "-", ".", "t", "z", "\t"),
  );
  const damaged = sample(damage).map(([position, length, inserted], index) => {
    const text = write(show(INSTANTS[index], UTC));
    return text.slice(0, position) + inserted + text.slice(position + length);
  });
  return [...damaged, "", "epoch", "infinity", "-infinity"];
}

async function expectAgreement(call, setting, values) {
  const rows = await rowsOf(`
    SELECT x, ${call(JSON.stringify(setting))}, ${call("setting")}
    FROM UNNEST(${values}) x, UNNEST([${JSON.stringify(setting)}]) setting`);
  expect(rows.filter(([, native, routine]) => native !== routine)).toEqual([]);
  expect(rows.some(([, native]) => native !== null)).toBe(true);
}

test.each([
  ["DATE", "%Y%m%d"],
  ["DATE", "%e %B, %y"],
  ["DATE", "%b-%Y"],
  ["DATE", "%d%m%Y"],
  ["TIME", "%I:%M %p"],
  ["TIME", "%H%M%S"],
  ["DATETIME", "%d/%m/%Y %H:%M"],
  ["TIMESTAMP", "%FT%H:%M:%E*SZ"],
  ["TIMESTAMP", "%D %T UTC"],
])("PARSE_%s with %s", (type, format) =>
  expectAgreement((given) => `SAFE.PARSE_${type}(${given}, x)`, format, JSON.stringify(textsLike(format))),
);

test.each([
  "%A %a %B %b %d %-d %j %m %-m %U %u %V %W %w %y %%",
  "%G %Y %E4Y %F %Q%%Q",
  "%H %-H %I %-I %p %M %E3S %E6S",
])("FORMAT_TIMESTAMP with %s", (format) =>
  expectAgreement(
    (given) => `FORMAT_TIMESTAMP(${given}, x, 'Europe/Dublin') || FORMAT_TIMESTAMP(${given}, x)`,
    format,
    MOMENTS,
  ),
);

test.each(["America/St_Johns", "Australia/Lord_Howe", "-09:30"])("the zone %s", async (zone) => {
  const aroundChanges = `ARRAY(
    SELECT x FROM UNNEST([TIMESTAMP '2023-03-12', '2023-04-01', '2023-09-30', '2023-11-05']) day,
    UNNEST(GENERATE_TIMESTAMP_ARRAY(day, day + INTERVAL 30 HOUR, INTERVAL 25 MINUTE)) x)`;
  for (const values of [MOMENTS, aroundChanges]) {
    await expectAgreement((given) => `SAFE.DATETIME(x, ${given})`, zone, values);
    await expectAgreement((given) => `SAFE.TIMESTAMP(DATETIME(x), ${given})`, zone, values);
  }
});

test.each([
  [DATE, "%F"],
  [TIME, "%H:%M:%E*S"],
  [DATETIME, "%FT%H:%M:%E*S"],
  [TIMESTAMP, "%F %H:%M:%E*S-03:30"],
  [TIMESTAMP, "%F %T UTC"],
])("casts of %j agree with its literals", async (type, format) => {
  const texts = textsLike(format);
  const rows = await rowsOf(`
    SELECT CAST(SAFE_CAST(x AS ${type.kind}) AS STRING) FROM UNNEST(${JSON.stringify(texts)}) x WITH OFFSET o ORDER BY o`);
  const reprint = (text) => {
    try {
      return valueToText(parseValue(text, type), type);
    } catch {
      return null;
    }
  };
  expect(rows.flat()).toEqual(texts.map(reprint));
});

test("DuckDB's zone rules are as recent as ours", async () => {
  const differences = tz
    .names()
    .map((zone) => `IF(DATETIME(x, '${zone}') = DATETIME(x, '${zone}' || nothing), '', '${zone} ')`);
  const rows = await rowsOf(`
    SELECT CONCAT(${differences.join()}) FROM UNNEST([TIMESTAMP '2035-01-15', '2035-07-15']) x, UNNEST(['']) nothing`);
  expect(rows).toEqual([[""], [""]]);
});
