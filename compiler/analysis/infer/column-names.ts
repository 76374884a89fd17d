import type { Kind } from "./kinds.js";

/** `orderDate`, `ORDER_DATE` and `Order date` all give `order_date`. */
export function snakeCase(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")
    .toLowerCase();
}

/** Matches a name in snake case whose last word is one of these. */
export const endsIn = (words: string): RegExp => new RegExp(`(^|_)(${words.replaceAll(" ", "|")})$`);

/** Matches a name in snake case that has one of these words. */
export const hasWord = (words: string): RegExp => new RegExp(`(^|_)(${words.replaceAll(" ", "|")})(_|$)`);

export const KEY_NAME = endsIn("id key uuid guid sk pk fk");

const FRACTION: readonly Kind[] = ["FLOAT64", "NUMERIC", "INT64"];
const INSTANT: readonly Kind[] = ["TIMESTAMP", "DATETIME", "DATE", "INT64"];
const DAY: readonly Kind[] = ["DATE", "TIMESTAMP", "DATETIME"];

/** The first pattern that matches decides. A name's last word says most, so those patterns come first. */
const KINDS_BY_NAME: readonly (readonly [RegExp, readonly Kind[]])[] = [
  [/^(is|has|was|can|should)_/, ["BOOL", "INT64"]],
  [endsIn("id"), ["INT64", "STRING"]],
  [endsIn("name code cd type status key uuid description desc label category url email text reason"), ["STRING"]],
  [endsIn("at timestamp ts time datetime synced"), INSTANT],
  [endsIn("date dt day on dob birthday"), DAY],
  [endsIn("flag enabled active deleted"), ["BOOL", "INT64"]],
  [endsIn("count cnt qty quantity number num year month week hour age rank index position version"), ["INT64"]],
  [endsIn("days seconds minutes ms millis micros cents bytes clicks impressions views units"), ["INT64"]],
  [/^(n|num|count|number)_/, ["INT64"]],
  [hasWord("amount amt price cost revenue spend fee tax discount balance total salary sales profit budget"), FRACTION],
  [hasWord("rate ratio pct percent percentage score weight lat latitude lon lng longitude avg value"), FRACTION],
  [hasWord("timestamp datetime created updated modified"), INSTANT],
  [hasWord("date fecha datum"), DAY],
];

/** The kinds that a column of this name tends to have, likeliest first. */
export function kindsByName(name: string): readonly Kind[] {
  const words = snakeCase(name);
  return KINDS_BY_NAME.find(([pattern]) => pattern.test(words))?.[1] ?? [];
}
