import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { MAX_MICROS, MIN_MICROS } from "../../../compiler/base/temporal/calendar.js";
import { show } from "../../../compiler/base/temporal/formats/elements.js";
import { modelReader } from "../../../compiler/base/temporal/formats/model-read.js";
import { modelWriter } from "../../../compiler/base/temporal/formats/model-write.js";
import { modelProblem } from "../../../compiler/base/temporal/formats/model.js";
import { formatReader } from "../../../compiler/base/temporal/formats/read.js";
import { formatWriter } from "../../../compiler/base/temporal/formats/write.js";
import { formatDatetime, parseTimestamp } from "../../../compiler/base/temporal/text.js";
import { parseZone, UTC } from "../../../compiler/base/temporal/zone.js";
import { DATE, STRING } from "../../../compiler/base/types.js";
import { ValueError } from "../../../compiler/base/values.js";

const SUNDAY_EVENING = parseTimestamp("2021-01-03 19:04:05.0678");
const inKolkata = show(SUNDAY_EVENING, parseZone("Asia/Kolkata"));
const inUtc = show(SUNDAY_EVENING, UTC);

describe("% formats", () => {
  test.each([
    ["%A %a %B %b %h", "Sunday Sun January Jan Jan"],
    ["%C %y %Y %E4Y %Q %m %d %e %j", "20 21 2021 2021 1 01 03  3 003"],
    ["%G %g %V %J %U %W %u %w", "2020 20 53 371 01 00 7 0"],
    ["%H %k %I %l %M %S %p %P %s", "19 19 07  7 04 05 PM pm 1609700645"],
    ["%E0S %E2S %E8S %E*S", "05 05.06 05.06780000 05.0678"],
    ["%c|%D|%F|%R|%r|%T", "Sun Jan  3 19:04:05 2021|01/03/21|2021-01-03|19:04|07:04:05 PM|19:04:05"],
    ["%-d %_m %^b %5j %Od %Ey", "3  1 JAN 00003 03 21"],
    ["%Z %z %Ez", "UTC +0000 +00:00"],
    ["%%Y%n%t%f é %", "%Y\n\t%f é %"],
  ])("write %s", (format, expected) => {
    expect(formatWriter(format, "TIMESTAMP")(inUtc)).toBe(expected);
  });

  test("write zones by their offset", () => {
    const write = formatWriter("%Z %z %Ez", "TIMESTAMP");
    expect(write(inKolkata)).toBe("UTC+0530 +0530 +05:30");
    expect(write(show(SUNDAY_EVENING, parseZone("-3")))).toBe("UTC-3 -0300 -03:00");
  });

  test("leave an element as it is where the type has no value for it", () => {
    expect(formatWriter("%F %H %E3S %Ez", "DATE")(inUtc)).toBe("2021-01-03 %H %E3S %Ez");
    expect(formatWriter("%F %H", "TIME")(inUtc)).toBe("%F 19");
  });

  const read = (format, text, kind = "TIMESTAMP") => formatDatetime(formatReader(format, kind)(text, UTC));

  test.each([
    ["", " ", "1970-01-01 00:00:00"],
    ["%d %b %y", " 7sEptember   69 ", "1969-09-07 00:00:00"],
    ["%y %C", "05 18", "1805-01-01 00:00:00"],
    ["%F %Y", "2020-03-04 1999", "1999-03-04 00:00:00"],
    ["%Y%m%d", "2020111", "2020-11-01 00:00:00"],
    ["%Y-%Q", "2020-3", "2020-07-01 00:00:00"],
    ["%Y %j", "2020 366", "2020-12-31 00:00:00"],
    ["%Y %U %a", "2021 01 Tue", "2021-01-05 00:00:00"],
    ["%Y %W %d", "2021 10 02", "2021-03-02 00:00:00"],
    ["%G-%V-%u", "2020-53-7", "2021-01-03 00:00:00"],
    ["%g %J", "21 2", "2021-01-05 00:00:00"],
    ["%g %j", "21 2", "1970-01-02 00:00:00"],
    ["%p %I", "am 12", "1970-01-01 00:00:00"],
    ["%H %p", "3 PM", "1970-01-01 03:00:00"],
    ["%T", "23:59:60", "1970-01-02 00:00:00"],
    ["%E*S", "1.1234569", "1970-01-01 00:00:01.123456"],
    ["%Y %s", "2020 -1", "1969-12-31 23:59:59"],
    ["%H%Ez", "10+05:30", "1970-01-01 04:30:00"],
    ["%F %Z", "2020-07-01 Europe/London", "2020-06-30 23:00:00"],
  ])("read %s from '%s'", (format, text, expected) => {
    expect(read(format, text)).toBe(expected);
  });

  test.each([
    ["%F", "2021-02-29"],
    ["%Y", "0"],
    ["%Y", "2020 x"],
    ["%Y-%m", "2020-"],
    ["%Y %j", "2021 366"],
    ["%G %V", "2021 53"],
    ["%G%V", "202101"],
    ["%Y %U", "2023 00"],
    ["%E4Y", "999"],
    ["%E2S", "1.123"],
    ["%z", "+15"],
    ["%S.%f", "1.5"],
    ["%Y%", "2020"],
  ])("do not read %s from '%s'", (format, text) => {
    expect(() => read(format, text)).toThrow(ValueError);
  });

  test("do not read what the type cannot hold", () => {
    expect(() => read("%F %H", "2020-01-01 00", "DATE")).toThrow("%H is not allowed for the DATE type");
  });

  test("read back what they write, however the date is spelled", () => {
    const dates = fc.constantFrom("%F", "%C%y %j", "%G %V %u", "%G %J", "%U %A %Y", "%Y %W %w");
    fc.assert(
      fc.property(fc.bigInt(MIN_MICROS, MAX_MICROS), dates, (instant, date) => {
        const format = `${date} %I:%M:%E*S %P`;
        const text = formatWriter(format, "DATETIME")(show(instant, UTC));
        expect(formatReader(format, "DATETIME")(text, UTC)).toBe(instant);
      }),
    );
  });
});

describe("format models", () => {
  test.each([
    ["YYYY YYY YY Y RR", "2021 021 21 1 21"],
    ["MONTH Month mon MM", "JANUARY January jan 01"],
    ["DAY Dy D DD DDD", "MONDAY Mon 2 04 004"],
    ["HH HH24:MI:SS.FF2 SSSSS", "12 00:34:05.06 02045"],
    ["Pm a.M. TZH:TZM", "AM a.m. +05:30"],
    [String.raw`"at \"x\"";  Y`, 'at "x";  1'],
  ])("write %s", (model, expected) => {
    expect(modelWriter(model, "TIMESTAMP")(inKolkata)).toBe(expected);
  });

  const read = (model, text) =>
    formatDatetime(modelReader(model, "TIMESTAMP")(text, UTC, parseTimestamp("2031-05-20")));

  test.each([
    ["DD", "7", "2031-05-07 00:00:00"],
    ["YYYYMMDD", " 1999123 ", "1999-12-03 00:00:00"],
    ["Y mon", "8 \t FEB", "2038-02-01 00:00:00"],
    ["RR", "75", "1975-05-01 00:00:00"],
    ["Y,YYY", "1,066", "1066-05-01 00:00:00"],
    ["P.M. HH12", "p.m. 12", "2031-05-01 12:00:00"],
    ["SSSSS.FF2", "7322.99", "2031-05-01 02:02:02.990"],
    ["HH24TZH:TZM", "1-3:30", "2031-05-01 04:30:00"],
  ])("read %s from '%s'", (model, text, expected) => {
    expect(read(model, text)).toBe(expected);
  });

  test.each([
    ["HH", "10"],
    ["HH24 A.M.", "10 A.M."],
    ["YY RR", "10 10"],
    ["SSSSS MI", "10 10"],
    ["MMDD", "1"],
    ["MM DD", "0102"],
    ["MM-DD", "02-30"],
    ["DAY", "Monday"],
    ["YYYY_", "2020_"],
  ])("do not read %s from '%s'", (model, text) => {
    expect(() => read(model, text)).toThrow(ValueError);
  });

  test("are judged without a value", () => {
    expect(modelProblem("DAY", DATE, STRING)).toBeUndefined();
    expect(modelProblem("DAY", STRING, DATE)).toMatch("not supported for parsing");
    expect(modelProblem("MI", DATE, STRING)).toMatch("DATE does not support");
  });
});
