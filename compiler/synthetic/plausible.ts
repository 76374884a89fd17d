// Values that look right for a column's name. Each follows from the name and the row's number alone, so columns of
// one name agree across tables even where no join that we could read says that they must.

import { endsIn, hasWord, KEY_NAME, kindsByName } from "../analysis/infer/column-names.js";
import { COMPACT_DATE, DAY, HOUR } from "../analysis/infer/constants.js";
import type { Constant, Slot } from "../analysis/infer/facts.js";
import type { Kind } from "../analysis/infer/kinds.js";
import type { Pool } from "./pools.js";

/** A number from 0 up to 1 that depends only on the text and the index. */
export function chance(text: string, index: number): number {
  let hash = Math.imul(index + 1, 0x9e3779b1);
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

const oneOf = (words: string) => (index: number) => words.split(",")[index % words.split(",").length] ?? "";

const firstName = oneOf("Ada,Bruno,Chloe,Dev,Elif,Femi,Greta,Hiro,Ines,Jonas,Kira");
const lastName = oneOf("Archer,Brook,Castle,Dale,Field,Glen,Heath");
const page = oneOf(",products,products/lamp,basket,checkout,about");

/** The first pattern that matches the name decides. Addresses are those that are reserved for examples. */
const TEXTS: readonly (readonly [RegExp, (index: number) => string])[] = [
  [endsIn("email email_address mail"), (index) => `person${index + 1}@example.com`],
  [
    endsIn("url uri link referrer referer website page_location landing_page"),
    (index) => `https://www.example.com/${page(index)}`,
  ],
  [endsIn("path"), (index) => `/${page(index)}`],
  [endsIn("host hostname domain"), () => "www.example.com"],
  [endsIn("phone phone_number mobile telephone"), (index) => `+1202555${String(100 + (index % 100)).padStart(4, "0")}`],
  [endsIn("ip ip_address"), (index) => `192.0.2.${1 + (index % 250)}`],
  [endsIn("timezone time_zone tz"), oneOf("UTC,Europe/London,America/New_York")],
  [endsIn("first_name firstname given_name"), firstName],
  [endsIn("last_name lastname surname family_name"), lastName],
  [endsIn("full_name customer_name user_name employee_name"), (index) => `${firstName(index)} ${lastName(index)}`],
  [endsIn("country_code"), oneOf("US,GB,DE,FR,JP")],
  [endsIn("country country_name"), oneOf("United States,United Kingdom,Germany,France,Japan")],
  [endsIn("city"), oneOf("Chicago,London,Berlin,Lyon,Osaka")],
  [endsIn("currency currency_code"), oneOf("USD,GBP,EUR")],
  [endsIn("language locale"), oneOf("en-us,en-gb,de-de,fr-fr,ja-jp")],
  [endsIn("zip zipcode zip_code postcode postal_code"), (index) => String(60601 + index)],
  [endsIn("medium"), oneOf("organic,cpc,email,referral")],
  [endsIn("browser"), oneOf("Chrome,Safari,Firefox")],
];

/** Columns that sort rows into a few groups. */
const GROUPING = endsIn(
  "type status category segment channel source region group tier level state brand platform gender method",
);

const NUMBERS: readonly (readonly [RegExp, number, number])[] = [
  [hasWord("month"), 1, 12],
  [hasWord("quarter"), 1, 4],
  [hasWord("hour"), 1, 23],
  [endsIn("day week minute"), 1, 28],
  [hasWord("age"), 18, 80],
  [hasWord("lat latitude lon lng longitude"), 1, 60],
  [hasWord("rate ratio discount probability share"), 0.05, 0.5],
  [hasWord("quantity qty rating number rank position"), 1, 5],
  [hasWord("micros"), 1e6, 9e7],
  [hasWord("cents msec ms millis"), 500, 20_000],
];

/** Within a row, such a moment comes so many days after the others. */
const DAYS_LATER: readonly (readonly [RegExp, number])[] = [
  [hasWord("birth dob birthday birthdate"), -30 * 365],
  [hasWord("start started from first signup registered"), -1],
  [hasWord("end ended to until shipped ship delivered delivery closed due"), 1],
];

const SERIES_LENGTH = 100_000;
const LONGEST_TEXT = 256;

export interface Position {
  /** Which of the pool's values is wanted. */
  readonly index: number;
  readonly row: number;
  readonly now: Date;
}

/** Nine to three in UTC is the same day nearly everywhere. */
export const timeOfDay = (row: number): number => 9 * HOUR + ((row * 607_000) % (6 * HOUR));

export function plausibleValue({ name, domain, isDistinct, slots }: Pool, { index, row, now }: Position): Constant {
  const isKey = isDistinct || KEY_NAME.test(name);
  const serial = index + SERIES_LENGTH * Math.max(...slots.map(({ series }) => series));
  const exactLength = slots.find(({ length }) => length)?.length;
  const leastLength = exactLength ?? Math.max(...slots.map((slot) => slot.leastLength));
  switch (domain) {
    case "bool":
      return chance(name, index) < 0.6;
    case "time":
      return new Date(timeOfDay(index)).toISOString().slice(11, 19);
    case "moment": {
      const later = DAYS_LATER.find(([pattern]) => pattern.test(name))?.[1] ?? 0;
      return new Date((Math.floor(now.getTime() / DAY) - 1 - index + later) * DAY + timeOfDay(row));
    }
    case "integer":
    case "fraction": {
      if (leastLength > 1) return Number("1".repeat(Math.min(leastLength, 15))) + serial;
      if (endsIn("year").test(name)) return now.getUTCFullYear() - (isDistinct ? index : index % 2);
      if (isKey) return serial + 1;
      const [, low = 1, high = domain === "integer" ? 50 : 200] = NUMBERS.find(([pattern]) => pattern.test(name)) ?? [];
      const value = low + chance(name, index) * (high - low);
      return domain === "integer" ? Math.ceil(value) : Math.round(value * 100) / 100;
    }
    case "text":
      if (exactLength)
        return String(serial + 1)
          .padStart(exactLength, "0")
          .slice(-exactLength);
      return plausibleText(name, serial, isKey).padEnd(Math.min(leastLength, LONGEST_TEXT), "_");
  }
}

function plausibleText(name: string, index: number, isKey: boolean): string {
  const make = TEXTS.find(([pattern]) => pattern.test(name))?.[1];
  if (make) {
    const isRepeat =
      isKey && Array.from({ length: Math.min(index, 12) }, (_, earlier) => make(earlier)).includes(make(index));
    return isRepeat ? `${make(index)}${index}` : make(index);
  }
  if (KEY_NAME.test(name)) return `${name.replace(KEY_NAME, "") || name}-${index + 1}`;
  const words = name.replace(/_name$/, "").replaceAll("_", " ");
  return `${words} ${1 + (!isKey && GROUPING.test(name) ? index % 3 : index)}`;
}

export function kindOfJsonValue({ name, encoding, literals, examples }: Slot): Kind {
  if (encoding?.as === "integer" || encoding?.as === "epoch") return "INT64";
  if (encoding?.as === "fraction") return "FLOAT64";
  if (encoding?.as === "bool") return "BOOL";
  const isSilent = !encoding && literals.length + examples.length === 0;
  return isSilent && kindsByName(name)[0] === "TIMESTAMP" ? "TIMESTAMP" : "STRING";
}

/** What is left of a date after `events_*`, `events_20*` or `events_2024*`. */
export function suffixFormat(pattern: string): string {
  const digits = /(\d*)\*$/.exec(pattern)?.[1]?.length;
  return digits === 2 ? "%y%m%d" : digits === 4 ? "%m%d" : digits === 6 ? "%d" : COMPACT_DATE;
}
