import { UserError } from "../../base/diagnostic.js";
import type { Place } from "../../base/source.js";
import type { Field, SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import { looseName } from "../headers.js";
import { badValue, showValue, type LoadOptions } from "../reader.js";
import { isDate, readInFormat, type ValueFormat } from "../value-format/index.js";
import { keyOf } from "./infer-types.js";
import { isArray, isObject, jsonText, numeralOf, type Json } from "./records.js";

/** Turns what a record holds at one path into a value of its type. */
export type Converter = (json: Json, place: Place) => Value;

/** A field, and the other keys that may hold it. */
export interface KeyedField extends Field {
  readonly headers?: readonly string[];
  /** For an error table: NULL for what cannot be read, or the text of whatever is there. */
  readonly reading?: "orNull" | "text";
}

function misfit({ name, type }: Field, json: Json, place: Place, hint?: string): UserError {
  const value =
    typeof json === "string" && !numeralOf(json)
      ? showValue(json)
      : showValue(jsonText(json)).slice(1, -1).replaceAll('\\"', '"');
  return badValue({ place, column: name, value, type, hint });
}

/** `column.name` is the whole path, for messages. */
function converterOf(column: Field, options: LoadOptions): Converter {
  const { type } = column;
  if (type.kind === "STRUCT") return structConverter(column, type.fields, options);
  if (type.kind !== "ARRAY") return scalarConverter(column, options);
  const convert = converterOf({ name: column.name, type: type.element }, options);
  return (json, place) => {
    if (json === null) return [];
    if (!isArray(json)) throw misfit(column, json, place);
    const values = json.map((item) => convert(item, place));
    if (!values.includes(null)) return values;
    throw misfit(
      column,
      json,
      place,
      "A BigQuery array cannot hold null. Remove it, or give the column the type JSON.",
    );
  };
}

function scalarConverter(column: Field, { decimalSeparator, dateOrder, nullMarkers }: LoadOptions): Converter {
  const { type } = column;
  const plain: ValueFormat = { type, form: "plain" };
  const quoted: ValueFormat = {
    type,
    form: (isNumber(type) && decimalSeparator) || (isDate(type) && dateOrder) || "plain",
  };
  const read = (json: Json): Value | undefined => {
    if (type.kind === "JSON") return readInFormat(jsonText(json), plain);
    if (typeof json === "object") return type.kind === "GEOGRAPHY" ? readInFormat(jsonText(json), plain) : undefined;
    if (typeof json !== "string" || numeralOf(json)) return readInFormat(jsonText(json), plain);
    if (nullMarkers?.includes(json)) return null;
    const value = readInFormat(json, quoted);
    return value === undefined && isDate(type) ? readInFormat(json, plain) : value;
  };
  const hint = isDate(type)
    ? `Write dates like 2024-12-31, or add dateOrder: "DMY" or "MDY" to the load's config.`
    : undefined;
  return (json, place) => {
    const value = json === null ? null : read(json);
    if (value === undefined) throw misfit(column, json, place, hint);
    return value;
  };
}

function fieldConverter(field: KeyedField, options: LoadOptions): Converter {
  if (field.reading === "text") {
    return (json) => {
      if (typeof json !== "string" || numeralOf(json)) return jsonText(json);
      return options.nullMarkers?.includes(json) ? null : json;
    };
  }
  const convert = converterOf(field, options);
  if (field.reading !== "orNull") return convert;
  return (json, place) => {
    try {
      return convert(json, place);
    } catch (error) {
      if (error instanceof UserError) return null;
      throw error;
    }
  };
}

/** Gives a function from a key to the indexes of the fields that it fills. */
export function keyMatcher(fields: readonly KeyedField[]): (key: string) => readonly number[] {
  const lookups = [keyOf, looseName].map((simplify) => {
    const indexesByName = new Map<string, number[]>();
    fields.forEach(({ name, headers = [] }, index) => {
      for (const known of new Set([name, ...headers].map(simplify)))
        indexesByName.set(known, [...(indexesByName.get(known) ?? []), index]);
    });
    return (key: string) => indexesByName.get(simplify(key));
  });
  return (key) => lookups.map((lookUp) => lookUp(key)).find((found) => found !== undefined) ?? [];
}

/** Also for a whole row, which is a struct with no name. */
export function structConverter(column: Field, fields: readonly KeyedField[], options: LoadOptions): Converter {
  const pathTo = (name: string): string => (column.name ? `${column.name}.${name}` : name);
  const converters = fields.map((field) => fieldConverter({ ...field, name: pathTo(field.name) }, options));
  const skipsOthers = column.name === "" && options.otherColumns === "skip";
  const absent = fields.map(({ type }: { type: SqlType }): Value => (type.kind === "ARRAY" ? [] : null));
  const fieldsFilledBy = keyMatcher(fields);
  const indexesByKey = new Map<string, readonly number[]>();
  return (json, place) => {
    if (json === null) return null;
    if (!isObject(json)) throw misfit(column, json, place);
    const values = [...absent];
    for (const [key, member] of Object.entries(json)) {
      const indexes = indexesByKey.get(key) ?? fieldsFilledBy(key);
      indexesByKey.set(key, indexes);
      if (member === null) continue;
      if (indexes.length === 0 && !skipsOthers)
        throw badKey(`The row has ${pathTo(key)}, which the column's type lacks.`, place);
      for (const index of indexes) {
        if (values[index] !== absent[index]) throw badKey(`The row has ${pathTo(key)} twice, in two spellings.`, place);
        values[index] = converters[index]?.(member, place) ?? null;
      }
    }
    return values;
  };
}

const badKey = (message: string, place: Place): UserError =>
  new UserError({
    code: "bad-row",
    message,
    hint: "Correct the row, or give the column another type, such as JSON.",
    place,
  });
