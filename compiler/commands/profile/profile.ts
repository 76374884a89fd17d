import type { PlainValue } from "../../base/plain-value.js";

export interface CountedValue {
  readonly value: PlainValue;
  readonly count: number;
}

/** It holds the values from `from` to `to`. Between fractions, a value on the border is in the later bin. */
export interface Bin {
  readonly from: number | string;
  readonly to: number | string;
  readonly count: number;
}

export interface Histogram {
  /** Text that is not numbers is measured by its length. */
  readonly of: "values" | "lengths";
  readonly bins: readonly Bin[];
}

export type TextForm = "number" | "date" | "boolean";

export interface ColumnProfile {
  /** A struct's field is named by its path. */
  readonly name: string;
  readonly type: string;
  /** For text, the form that more than half of its values have. */
  readonly looksLike?: TextForm | "code";
  /** NULL, blank text or an empty array. */
  readonly missing: number;
  readonly distinct: number;
  /** Text that lacks the form of most, or a FLOAT64 that is not finite. */
  readonly mismatched: number;
  readonly minimum?: PlainValue;
  readonly maximum?: PlainValue;
  readonly mean?: number;
  /** The most frequent first. */
  readonly topValues: readonly CountedValue[];
  readonly histogram?: Histogram;
}

export interface Finding {
  readonly kind: "empty-column" | "duplicate-rows" | "spellings" | "code" | "mismatched";
  readonly column?: string;
  /** A sentence that holds no value of the table's. */
  readonly message: string;
  /** Values that show it, in groups that belong together. */
  readonly examples: readonly (readonly string[])[];
}

/** Plain JSON. Every figure is exact, and over all rows. */
export interface Profile {
  readonly rows: number;
  /** How many rows repeat an earlier one in every column. */
  readonly duplicateRows: number;
  readonly columns: readonly ColumnProfile[];
  readonly findings: readonly Finding[];
}
