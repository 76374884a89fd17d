import { counted } from "../../base/wording.js";
import { mostFrequent, type Counts, type Description, type Leaf, type Measures } from "./column-query.js";
import { binsOf, histogramQueries, measurable, numberLabel, spreadSql, type Spread } from "./histogram.js";
import type { Finding, TextForm } from "./profile.js";
import { isNamedAsCode } from "./typed-column.js";

const EXAMPLES = 3;
const FORMS: readonly TextForm[] = ["number", "date", "boolean"];
const FORM_NAMES: Readonly<Record<TextForm, string>> = { number: "numbers", date: "dates", boolean: "true or false" };

const matches = (pattern: string): string => String.raw`REGEXP_CONTAINS(value, r'(?i)^\s*(?:${pattern})\s*$')`;

const PLAIN_NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?`;
const NUMBER = String.raw`${PLAIN_NUMBER}|[+-]?(?:\d+,\d+|\d{1,3}(?:[,. ]\d{3})+(?:[.,]\d+)?)`;
/** A number would lose its leading zeros, or the last of so many digits. */
const CODE = String.raw`0\d+|\d{17,}`;
const TIME = String.raw`(?:[ T]+\d\d?:\d\d.*)?`;

/** Whether the value is a day of the calendar, whichever way round its day and month are written. */
function isDate(): string {
  const part = (before: string, digits: string): string =>
    String.raw`CAST(REGEXP_EXTRACT(value, r'^\s*${before}(${digits})') AS INT64)`;
  const [first, second, third] = [0, 1, 2].map((skipped) => part(String.raw`\d+\D`.repeat(skipped), String.raw`\d+`));
  return String.raw`CASE
    WHEN ${matches(String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?${TIME}`)} THEN SAFE.DATE(${first}, ${second}, ${third})
    WHEN ${matches(String.raw`\d\d?[-/.]\d\d?[-/.]\d{4}${TIME}|\d\d?/\d\d?/\d\d${TIME}`)}
      THEN SAFE.DATE(2000 + MOD(${third}, 400), LEAST(${first}, ${second}), GREATEST(${first}, ${second}))
  END IS NOT NULL`;
}

const FORM = `CASE WHEN ${matches(NUMBER)} THEN 'number' WHEN ${matches("true|false|yes|no")} THEN 'boolean'
  WHEN ${isDate()} THEN 'date' ELSE 'text' END`;

const ABOVE_TWELVE = String.raw`(?:1[3-9]|[23]\d)`;
const DAY_FIRST = String.raw`${ABOVE_TWELVE}[-/.].*`;
const MONTH_FIRST = String.raw`\d\d?[-/.]${ABOVE_TWELVE}[-/.].*`;

/** The expression that gives the `Shown` of the dates that match. */
function datesLike(pattern: string): string {
  return `(SELECT AS STRUCT SUM(n) AS n, MIN(value) AS example FROM present WHERE form = 'date' AND ${matches(pattern)})`;
}

interface Shown {
  readonly n: string | null;
  readonly example: string | null;
}

export const TEXT_MEASURES: Measures = {
  isPresent: "TRIM(value) != ''",
  columns: [
    `${FORM} AS form`,
    `${measurable(`IF(${matches(PLAIN_NUMBER)}, SAFE_CAST(TRIM(value) AS FLOAT64), NULL)`)} AS amount`,
    "CAST(LENGTH(value) AS FLOAT64) AS size",
  ],
  queries: [
    histogramQueries("amount"),
    histogramQueries("size"),
    "usual AS (SELECT form, SUM(n) AS n FROM present GROUP BY form ORDER BY n DESC, form LIMIT 1)",
    `folded AS (SELECT value, n, LOWER(REPLACE(TRIM(value), ' ', '')) AS bare FROM present)`,
    "respelled AS (SELECT bare, SUM(n) AS n FROM folded GROUP BY bare HAVING COUNT(*) > 1)",
  ],
  results: [
    "MIN(value) AS least",
    "MAX(value) AS greatest",
    `${spreadSql("amount")} AS amounts`,
    `${spreadSql("size")} AS sizes`,
    "(SELECT AS STRUCT form, n FROM usual) AS usual",
    `${mostFrequent("form != (SELECT form FROM usual)", EXAMPLES)} AS unusual`,
    `${mostFrequent(`form = 'number' AND ${matches(CODE)}`, EXAMPLES)} AS codes`,
    `${datesLike(DAY_FIRST)} AS dayFirst`,
    `${datesLike(MONTH_FIRST)} AS monthFirst`,
    "(SELECT COUNT(*) FROM respelled) AS respelled",
    `ARRAY(
    SELECT AS STRUCT ARRAY_AGG(folded.value ORDER BY folded.n DESC, folded.value LIMIT ${EXAMPLES}) AS spellings
    FROM folded JOIN (SELECT * FROM respelled ORDER BY n DESC, bare LIMIT ${EXAMPLES}) AS shown USING (bare)
    GROUP BY bare ORDER BY SUM(folded.n) DESC, bare
  ) AS respellings`,
  ],
};

export interface TextCounts extends Counts {
  readonly least: string;
  readonly greatest: string;
  readonly amounts: Spread;
  readonly sizes: Spread;
  /** The form of most values, which may be plain "text". */
  readonly usual: { form: string; n: string };
  readonly unusual: readonly { value: string }[];
  readonly codes: readonly { value: string }[];
  /** The dates that can be read in that order only. */
  readonly dayFirst: Shown;
  readonly monthFirst: Shown;
  /** How many values have several spellings. */
  readonly respelled: string;
  readonly respellings: readonly { spellings: string[] }[];
}

export function describeText({ name }: Leaf, counts: TextCounts): Description {
  const { usual, amounts, sizes } = counts;
  const present = Number(counts.present);
  const form = Number(usual.n) * 2 > present ? FORMS.find((known) => known === usual.form) : undefined;
  const isCode = form === "number" && (counts.codes.length > 0 || isNamedAsCode(name));
  const mismatched = form ? present - Number(usual.n) : 0;
  const reversed = form === "date" ? Math.min(Number(counts.dayFirst.n), Number(counts.monthFirst.n)) : 0;
  const findings = [
    ...(isCode ? [codeFinding(name, counts)] : []),
    ...(form && mismatched > 0 ? [mismatchFinding(name, { form, mismatched }, counts)] : []),
    ...(reversed > 0 ? [orderFinding(name, counts)] : []),
    ...(counts.respellings.length > 0 ? [spellingFinding(name, counts)] : []),
  ];
  const shared = { looksLike: isCode ? ("code" as const) : form, mismatched: mismatched + reversed, findings };
  // A comma may set off a fraction or thousands, so numbers that have one are not measured.
  if (form === "number" && !isCode && amounts.span.measured === usual.n) {
    const { low, high, mean } = amounts.span;
    const histogram = { of: "values" as const, bins: binsOf(amounts, numberLabel) };
    return { ...shared, minimum: low, maximum: high, mean, histogram };
  }
  const histogram = { of: "lengths" as const, bins: binsOf(sizes, numberLabel) };
  return { ...shared, minimum: counts.least, maximum: counts.greatest, histogram };
}

const eachAlone = (values: readonly { value: string }[]): string[][] => values.map(({ value }) => [value]);

function codeFinding(column: string, { codes }: TextCounts): Finding {
  const why =
    codes.length > 0 ? "some have leading zeros or too many digits" : "the column's name says that they are codes";
  const message = `The values of ${column} look like numbers, but ${why}. Keep it a STRING.`;
  return { kind: "code", column, message, examples: eachAlone(codes) };
}

function mismatchFinding(column: string, found: { form: TextForm; mismatched: number }, counts: TextCounts): Finding {
  const others = counted(found.mismatched, "row");
  const message = `${column} holds ${FORM_NAMES[found.form]}, except in ${others}.`;
  return { kind: "mismatched", column, message, examples: eachAlone(counts.unusual) };
}

function orderFinding(column: string, { dayFirst, monthFirst }: TextCounts): Finding {
  const message = `${column} has some dates with the day first, and some with the month first.`;
  return { kind: "mismatched", column, message, examples: [[dayFirst.example ?? "", monthFirst.example ?? ""]] };
}

function spellingFinding(column: string, { respelled, respellings }: TextCounts): Finding {
  const values = counted(Number(respelled), "value");
  const message = `${column} spells ${values} in several ways, which differ only in case or spaces.`;
  return { kind: "spellings", column, message, examples: respellings.map(({ spellings }) => spellings) };
}
