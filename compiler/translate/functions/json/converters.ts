import { INT64_MAX, INT64_MIN, parseDecimal, rescale } from "../../../base/decimal.js";
import { unlessThrown } from "../../../base/diagnostic.js";
import { floatToText, parseFloatText } from "../../../base/float-text.js";
import { parseJson, type Json } from "../../../base/json.js";
import { BIGNUMERIC_SCALE, ValueError, type Value } from "../../../base/values.js";
import { duckType } from "../../types.js";
import type { Form, FormTable } from "../form.js";
import { computed, plainRoutine } from "../routines.js";
import { requireThat } from "../string/routine.js";
import { isSafeInteger } from "./encoding.js";
import { wideNumberMode } from "./routine.js";

interface Converter {
  readonly kind: string;
  /** Undefined for a value that is not of the type. */
  readonly strict: (json: Json, exact: boolean) => Value | undefined;
  readonly lax: (json: Json) => Value;
  /** A pattern for the JSON texts whose content DuckDB casts as both converters do. */
  readonly everyday: string;
}

const asInt64 = (value: bigint): bigint | undefined => (value >= INT64_MIN && value <= INT64_MAX ? value : undefined);
const isNumber = (json: Json): json is bigint | number => typeof json === "bigint" || typeof json === "number";

const orNull = (read: () => Value | undefined): Value => unlessThrown(ValueError, read) ?? null;

const BOOL: Converter = {
  kind: "BOOL",
  strict: (json) => (typeof json === "boolean" ? json : undefined),
  lax: (json) => {
    if (typeof json === "string") return /^(true|false)$/i.test(json) ? json.toLowerCase() === "true" : null;
    return typeof json === "boolean" || isNumber(json) ? Number(json) !== 0 : null;
  },
  everyday: "true|false",
};

function laxInteger(json: Json): bigint | undefined {
  if (typeof json === "bigint" || typeof json === "boolean") return asInt64(BigInt(json));
  if (typeof json === "number") return asInt64(BigInt(Math.sign(json) * Math.round(Math.abs(json))));
  if (typeof json !== "string") return undefined;
  return asInt64(rescale({ units: parseDecimal(json, "BIGNUMERIC"), scale: BIGNUMERIC_SCALE }, 0));
}

const INT64: Converter = {
  kind: "INT64",
  strict: (json) => (isNumber(json) && Number.isInteger(Number(json)) ? asInt64(BigInt(json)) : undefined),
  lax: (json) => orNull(() => laxInteger(json)),
  everyday: String.raw`-?\d{1,18}`,
};

const FLOAT64: Converter = {
  kind: "FLOAT64",
  strict: (json, exact) => {
    const isLossy = exact && typeof json === "bigint" && !isSafeInteger(json);
    return isNumber(json) && !isLossy ? Number(json) : undefined;
  },
  lax: (json) => {
    if (typeof json === "string") return orNull(() => parseFloatText(json));
    return isNumber(json) ? Number(json) : null;
  },
  everyday: String.raw`-?\d{1,15}(\.\d+)?`,
};

const STRING: Converter = {
  kind: "STRING",
  strict: (json) => (typeof json === "string" ? json : undefined),
  lax: (json) => {
    if (typeof json === "number") return floatToText(json);
    return typeof json === "object" ? null : String(json);
  },
  everyday: '".*"',
};

function convert(converter: Converter, json: Json, exact: boolean): Value {
  const value = converter.strict(json, exact);
  requireThat(value !== undefined, `The JSON value cannot be converted to ${converter.kind}.`);
  return value;
}

function conversion(name: string, run: (json: Json, exact: boolean) => Value): Form {
  const convertText = (text: string, mode: string = "round"): Value =>
    run(parseJson(text), wideNumberMode(mode) === "exact");
  return computed(plainRoutine(`json_to_${name.toLowerCase()}`, convertText));
}

function strictForm(converter: Converter): Form {
  const exact = conversion(converter.kind, (json, isExact) => convert(converter, json, isExact));
  return withEverydayForm(converter.everyday, exact);
}

function converterForms(converter: Converter): FormTable {
  const { kind, lax, everyday } = converter;
  return {
    [kind]: strictForm(converter),
    [`${kind}_ARRAY`]: conversion(`${kind}_ARRAY`, (json, exact) => {
      requireThat(Array.isArray(json), "The JSON value is not an array.");
      return json.map((element) => convert(converter, element, exact));
    }),
    [`LAX_${kind}`]: withEverydayForm(everyday, conversion(`LAX_${kind}`, lax)),
    [`LAX_${kind}_ARRAY`]: conversion(`LAX_${kind}_ARRAY`, (json) => (Array.isArray(json) ? json.map(lax) : null)),
  };
}

function withEverydayForm(pattern: string, exact: Form): Form {
  return (context, json, ...options) => {
    const otherwise = exact(context, json, ...options);
    if (options.some(({ constant }) => constant !== "round")) return otherwise;
    const native =
      context.type.kind === "STRING"
        ? `json_extract_string(${json.sql}, '$')`
        : `CAST(${json.sql} AS ${duckType(context.type)})`;
    return `CASE WHEN NOT regexp_full_match(${json.sql}, '${pattern}') THEN ${otherwise} ELSE ${native} END`;
  };
}

export const jsonString = strictForm(STRING);

export const CONVERTER_FORMS: FormTable = {
  ...converterForms(BOOL),
  ...converterForms(FLOAT64),
  ...converterForms(INT64),
  ...converterForms(STRING),
};
