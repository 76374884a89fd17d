// An outline is a regular expression for the lines of a file that hold nothing new: only keys that have been seen, each
// with a value in a form that it has had before. Such a line is valid JSON, and would change no inferred type, so it
// need not be parsed. Two things make that so: all the values of one form have the same effect on a `Shape`, and a
// value that fits no form teaches the outline nothing, so that its line goes on failing to match.

import type { SqlType } from "../../base/types.js";
import { keyMatcher } from "./convert.js";
import { mayBeTemporal } from "./infer-types.js";
import { isArray, isObject, jsonText, numeralOf, type Json } from "./records.js";

/** None is too long for INT64. */
const INTEGER = String.raw`(?:0|-?(?:[1-9]\d{0,17}|[1-8]\d{18}))`;
const EXPONENT = String.raw`[eE][+-]?\d\d?`;
const MONTH_AND_DAY = String.raw`(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31`;
const LEAP_YEAR = String.raw`[12]\d(?:0[48]|[2468][048]|[13579][26])|2000`;
const DATE = String.raw`(?:[12]\d{3}-(?:${MONTH_AND_DAY})|(?:${LEAP_YEAR})-02-29)`;
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`;
const HEX = String.raw`[\da-fA-F]`;
/** Any but those of NUL and of half a surrogate pair, on which readers differ. */
const ESCAPE = String.raw`\\(?:["\\/bfnrt]|u(?!0000|[dD][89a-fA-F])${HEX}{4}|u[dD][89abAB]${HEX}{2}\\u[dD][c-fC-F]${HEX}{2})`;
const CHARACTERS = String.raw`[^"\\\x00-\x1f]*`;

/** How values may be written. No value has two forms, except that `text` takes in every other string. */
const FORMS = {
  boolean: "true|false",
  integer: INTEGER,
  decimal: String.raw`-?(?:0|[1-9]\d{0,20})(?:\.\d{1,30}(?:${EXPONENT})?|${EXPONENT})`,
  quotedInteger: `"${INTEGER}"`,
  date: `"${DATE}"`,
  datetime: `"${DATE}[ T]${TIME}"`,
  timestamp: String.raw`"${DATE}[ T]${TIME}(?:Z| UTC|[+-](?:0\d|1[0-3]):[0-5]\d)"`,
  time: `"${TIME}"`,
  text: `"${CHARACTERS}(?:${ESCAPE}${CHARACTERS})*"`,
};

type Form = keyof typeof FORMS;

const MATCHERS = Object.entries(FORMS).map(
  ([form, pattern]) => [form as Form, new RegExp(`^(?:${pattern})$`)] as const,
);
const STRING_FORMS: readonly Form[] = ["quotedInteger", "date", "datetime", "timestamp", "time", "text"];

/** The forms that DuckDB reads as each type just as convert.ts does. A property test holds the two to that. */
const NATIVE_FORMS: Partial<Record<SqlType["kind"], readonly Form[]>> = {
  BOOL: ["boolean"],
  INT64: ["integer", "quotedInteger"],
  FLOAT64: ["integer", "decimal"],
  STRING: ["boolean", "integer", ...STRING_FORMS],
  DATE: ["date"],
  DATETIME: ["date", "datetime"],
  TIMESTAMP: ["date", "datetime", "timestamp"],
  TIME: ["time"],
};

/** Keys are tried one after another, so the pattern of a much larger outline would be slower than parsing. */
const MOST_KEYS = 500;
const MOST_LEVELS = 30;

/** What has been seen at one path of the records. */
export class Outline {
  private readonly forms = new Set<Form>();
  private element?: Outline;
  private members?: Map<string, Outline>;

  constructor(
    private readonly level = 0,
    private readonly whole = { keys: 0 },
  ) {}

  /** False if the outline has grown too large to be of use. */
  see(json: Json): boolean {
    if (json === null) return true;
    if (this.level > MOST_LEVELS) return false;
    if (isArray(json)) {
      const element = (this.element ??= new Outline(this.level + 1, this.whole));
      return json.every((item) => element.see(item));
    }
    if (isObject(json)) {
      const members = (this.members ??= new Map<string, Outline>());
      return Object.entries(json).every(([key, value]) => {
        if (!members.has(key) && ++this.whole.keys <= MOST_KEYS)
          members.set(key, new Outline(this.level + 1, this.whole));
        return members.get(key)?.see(value) ?? false;
      });
    }
    const written = jsonText(json);
    const [form] = MATCHERS.find(([, matcher]) => matcher.test(written)) ?? [];
    // Text settles that a column is a STRING, which a date in some other form does not.
    const isUnsettled = form === "text" && typeof json === "string" && !numeralOf(json) && mayBeTemporal(json);
    if (form && !isUnsettled) this.forms.add(form);
    return true;
  }

  /** Matches a value that is not null, in text that has one character for each byte. */
  get pattern(): string {
    const hasText = this.forms.has("text");
    const forms = [...this.forms].filter((form) => !hasText || form === "text" || !STRING_FORMS.includes(form));
    const choices = forms.map((form) => FORMS[form]);
    if (this.element) choices.push(String.raw`\[(?:${this.element.pattern}(?:, ?(?!\])|(?=\])))*\]`);
    if (this.members) {
      const members = [...this.members].map(([key, { pattern }]) => `${patternOfKey(key)}: ?(?:${pattern}|null)`);
      choices.push(String.raw`\{(?:${oneOf(members)}(?:, ?(?=")|(?=\})))*\}`);
    }
    return oneOf(choices);
  }

  /** The keys that objects here have had. */
  get keys(): ReadonlyMap<string, Outline> {
    return this.members ?? new Map();
  }

  /** Whether DuckDB would read all that matches as this type, and give the values that convert.ts gives. */
  isNativeAs(type: SqlType): boolean {
    if (![...this.forms].every((form) => NATIVE_FORMS[type.kind]?.includes(form))) return false;
    if (this.element && !(type.kind === "ARRAY" && this.element.isNativeAs(type.element))) return false;
    if (!this.members) return true;
    if (type.kind !== "STRUCT" || type.fields.length === 0) return false;
    const fieldsFilledBy = keyMatcher(type.fields);
    return [...this.members].every(([key, member]) => {
      const [field, second] = fieldsFilledBy(key).map((index) => type.fields[index]);
      return key !== "" && field?.name === key && !second && member.isNativeAs(field.type);
    });
  }
}

const oneOf = (patterns: readonly string[]): string => (patterns.length > 0 ? `(?:${patterns.join("|")})` : "[]");

const patternOfKey = (key: string): string =>
  Buffer.from(JSON.stringify(key))
    .toString("latin1")
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
