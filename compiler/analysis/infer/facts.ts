import type { Range } from "../../base/source.js";
import type { Sql } from "../../base/sql.js";
import { fold } from "../../googlesql/analysis/names.js";

/** A value that the SQL spells out, or works out from the clock. Every date and time is a `Date` in UTC. */
export type Constant = string | number | boolean | Date;

export type Grain = "DAY" | "MONTH" | "YEAR";

/** What the SQL takes a text or a number for, when it converts it. */
export type Encoding =
  | { readonly as: "integer" | "fraction" | "bool" | "time" | "base64" | "hex" }
  /** `format` is as in FORMAT_TIMESTAMP. */
  | { readonly as: "moment"; readonly format: string }
  /** A count since 1970, of units that last so many milliseconds. */
  | { readonly as: "epoch"; readonly unit: number };

export interface Mention {
  readonly sql: Sql;
  readonly range: Range;
}

/**
 * A place that holds a value in the rows of an outside table: the row itself, a column, a field of a struct or of a
 * JSON document, or the element of an array. It collects what the project's SQL expects of that value.
 */
export class Slot {
  readonly fields = new Map<string, Slot>();
  element?: Slot;
  /** Elements that the SQL picks by a key, as in `WHERE key = 'page_title'`, by that key. */
  readonly keyedElements = new Map<string, Slot>();
  readonly mentions: Mention[] = [];
  /** The values that the SQL compares it with. */
  readonly literals: Constant[] = [];
  /** Texts that match the patterns with which the SQL takes it apart. */
  readonly examples: string[] = [];
  encoding?: Encoding;
  /** It is the first moment of such a period. */
  grain?: Grain;
  /** It is a text that is split here. */
  delimiter?: string;
  /** The fewest characters or elements that it needs. */
  leastLength = 0;
  /** The SQL expects just so many characters. */
  length?: number;
  /** It is a value of its own for every row. Of a row itself, this says that its table has no other. */
  isUnique = false;
  /** Slots whose values end up in one key must not share any, and each has another number here. */
  series = 0;
  /** So many rows in a run share its value, as the events of a session do. */
  runLength = 1;
  /** A HAVING wants so many rows to share a value. */
  groupSize = 1;
  isJson = false;
  /** A text that is no JSON would fail the query. */
  mustParse = false;
  /** The SQL is prepared for NULL. */
  isOptional = false;
  /** The one value that it has. */
  fixed?: Constant;

  constructor(
    readonly name: string,
    readonly parent?: Slot,
  ) {}

  get isElement(): boolean {
    return this.parent?.element === this || this.parent?.keyedElements.get(this.name) === this;
  }

  /** Whether the SQL names it, or anything within it. */
  get isRead(): boolean {
    return (
      this.mentions.length > 0 || this.fixed !== undefined || [...this.fields.values()].some(({ isRead }) => isRead)
    );
  }

  field(name: string): Slot {
    const field = this.fields.get(fold(name)) ?? new Slot(name, this);
    this.fields.set(fold(name), field);
    return field;
  }

  anyElement(): Slot {
    return (this.element ??= new Slot(this.name, this));
  }

  elementWith(field: string, key: string): Slot {
    const element = this.keyedElements.get(key) ?? new Slot(key, this);
    element.field(field).fixed = key;
    this.keyedElements.set(key, element);
    return element;
  }
}

export type Bound = "<" | "<=" | ">" | ">=";

/** What one value must be. */
export type Test = { readonly slot: Slot } & (
  | { readonly is: "in" | "not in"; readonly values: readonly Constant[] }
  | { readonly is: Bound; readonly value: Constant }
  | { readonly is: "null" | "not null" }
);

/** What rows need to get through the project's SQL. */
export class Facts {
  /** Each is what one row must pass to come out of some query: that query's filters, then those of its inputs. */
  readonly filters: (readonly Test[])[] = [];
  /** Each takes a row down one branch of a CASE, an IF, an OR or an IN. */
  readonly branches: (readonly Test[])[] = [];
  /** What every row should pass, lest an assertion or a division fail. */
  readonly invariants: Test[] = [];
  /** Pairs that a join compares for equality. */
  readonly equal: (readonly [Slot, Slot])[] = [];
  /** The most rows that a HAVING wants in one group. */
  leastRows = 0;
  /** Pairs of which the first should be the smaller. */
  readonly ordered: (readonly [Slot, Slot])[] = [];
}
