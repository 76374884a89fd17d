import { getOrAdd } from "../../base/maps.js";
import type { SqlType } from "../../base/types.js";

// Each is far above what BigQuery itself can run, and keeps every later walk of the tree shallow and short.

/** The joins of one FROM clause, or the operators of one pipe. */
export const MOST_STEPS = 500;
export const DEEPEST_TYPE = 100;
export const MOST_FIELDS = 100_000;

interface Size {
  readonly depth: number;
  readonly fields: number;
}

const SCALAR_SIZE: Size = { depth: 0, fields: 1 };
const sizes = new WeakMap<SqlType, Size>();

export function isTooLarge(type: SqlType): boolean {
  const { depth, fields } = sizeOf(type);
  return depth > DEEPEST_TYPE || fields > MOST_FIELDS;
}

function sizeOf(type: SqlType): Size {
  if (type.kind !== "STRUCT") return type.kind === "ARRAY" ? sizeOf(type.element) : SCALAR_SIZE;
  return getOrAdd(sizes, type, () => type.fields.map((field) => sizeOf(field.type)).reduce(withField, SCALAR_SIZE));
}

function withField(struct: Size, field: Size): Size {
  return { depth: Math.max(struct.depth, field.depth + 1), fields: struct.fields + field.fields };
}
