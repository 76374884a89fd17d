import {
  arrayOf,
  BOOL,
  DATE,
  DATETIME,
  FLOAT64,
  INT64,
  JSON_TYPE,
  STRING,
  structOf,
  TIME,
  TIMESTAMP,
  type SqlType,
} from "../../base/types.js";
import { columnName, freeName } from "../headers.js";
import { readInFormat } from "../value-format/index.js";
import { isArray, isObject, numeralOf, type Json } from "./records.js";

/** BigQuery's limit on nested structs. What lies deeper is kept as JSON. */
const MOST_STRUCT_LEVELS = 15;

const ISO_TYPES: readonly (readonly [SqlType, RegExp])[] = [
  [DATE, /^\d{4}-\d\d-\d\d$/],
  [DATETIME, /^\d{4}-\d\d-\d\d/],
  [TIMESTAMP, /^\d{4}-\d\d-\d\d/],
  [TIME, /^\d\d:\d\d:\d\d/],
];

/** Text for which this is false makes its column a STRING. */
export const mayBeTemporal = (text: string): boolean => ISO_TYPES.some(([, pattern]) => pattern.test(text));

/** All that has been seen at one path of the records, from which its type follows. */
export class Shape {
  private readonly kinds = new Set<"boolean" | "number" | "string" | "array" | "object">();
  private stringTypes = ISO_TYPES;
  private numberType: SqlType = INT64;
  private element?: Shape;
  /** By key, as written. Keys that differ only in case or spacing share a shape. */
  private readonly members = new Map<string, Shape>();
  private readonly distinctMembers = new Map<string, { key: string; shape: Shape }>();

  constructor(private readonly level = 0) {}

  see(json: Json): void {
    if (json === null) return;
    const numeral = numeralOf(json);
    if (numeral !== undefined) this.seeNumber(numeral);
    else if (typeof json === "string") this.seeString(json);
    else if (isArray(json)) {
      this.kinds.add("array");
      this.element ??= new Shape(this.level);
      for (const item of json) this.element.see(item);
    } else if (isObject(json)) {
      this.kinds.add("object");
      for (const [key, value] of Object.entries(json)) this.member(key).see(value);
    } else this.kinds.add("boolean");
  }

  /** The keys seen, each in its first spelling, with their types. */
  fields(): { key: string; type: SqlType }[] {
    return [...this.distinctMembers.values()].map(({ key, shape }) => ({ key, type: shape.type() }));
  }

  private type(): SqlType {
    const [kind, other] = this.kinds;
    if (other) return this.kinds.has("array") || this.kinds.has("object") ? JSON_TYPE : STRING;
    switch (kind) {
      case "boolean":
        return BOOL;
      case "number":
        return this.numberType;
      case "string":
        return this.stringTypes[0]?.[0] ?? STRING;
      case "array": {
        const element = this.element?.type() ?? STRING;
        return element.kind === "ARRAY" ? JSON_TYPE : arrayOf(element);
      }
      case "object": {
        if (this.members.size === 0 || this.level > MOST_STRUCT_LEVELS) return JSON_TYPE;
        const taken = new Set<string>();
        return structOf(
          this.fields().map(({ key, type }) => ({ name: freeName(columnName(key) || "_", taken), type })),
        );
      }
      default:
        return STRING;
    }
  }

  private member(key: string): Shape {
    const known = this.members.get(key);
    if (known) return known;
    const member = this.distinctMembers.get(keyOf(key)) ?? { key, shape: new Shape(this.level + 1) };
    this.distinctMembers.set(keyOf(key), member);
    this.members.set(key, member.shape);
    return member.shape;
  }

  private seeNumber(numeral: string): void {
    this.kinds.add("number");
    if (this.numberType === STRING) return;
    if (/[.e]/i.test(numeral)) this.numberType = FLOAT64;
    // A whole number too long for INT64 is an id, which FLOAT64 would spoil.
    else if (readInFormat(numeral, { type: INT64, form: "plain" }) === undefined) this.numberType = STRING;
  }

  private seeString(text: string): void {
    this.kinds.add("string");
    if (this.stringTypes.length === 0) return;
    this.stringTypes = this.stringTypes.filter(
      ([type, pattern]) =>
        pattern.test(text) && readInFormat(text, { type, form: "plain", isInferred: true }) !== undefined,
    );
  }
}

/** Keys are one if they give the same column name, whatever its case. `id` and `_id` are two. */
export const keyOf = (key: string): string => columnName(key).toLowerCase();
