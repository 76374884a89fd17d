import { parseJson, printJson, type Json } from "../../../base/json.js";
import { STRING, type SqlType } from "../../../base/types.js";
import { valueToText } from "../../../base/value-text.js";
import type { Value } from "../../../base/values.js";
import type { Form } from "../form.js";
import { typedByCall } from "../routines.js";
import { beyondAscii, foldCase } from "./letter-case.js";
import { requireThat } from "./routine.js";

const JSON_SCOPES = ["JSON_VALUES", "JSON_KEYS", "JSON_KEYS_AND_VALUES"];
const UNSEARCHED = ["FLOAT64", "BYTES", "INTERVAL", "RANGE", "GEOGRAPHY"];

const comparable = (text: string): string => foldCase(text.normalize("NFKC"));

function textsInJson(json: Json, scope: string): string[] {
  if (Array.isArray(json)) return json.flatMap((element) => textsInJson(element, scope));
  if (json instanceof Map) {
    const keys = scope === "JSON_VALUES" ? [] : [...json.keys()];
    return keys.concat(textsInJson([...json.values()], scope));
  }
  if (json === null || scope === "JSON_KEYS") return [];
  return [typeof json === "string" ? json : printJson(json)];
}

function textsIn(value: Value, type: SqlType, scope: string): (string | null)[] {
  if (value === null) return [null];
  const parts = value as readonly Value[];
  if (type.kind === "ARRAY") return parts.flatMap((element) => textsIn(element, type.element, scope));
  if (type.kind === "STRUCT") return type.fields.flatMap((field, at) => textsIn(parts[at] ?? null, field.type, scope));
  return type.kind === "JSON" ? textsInJson(parseJson(value as string), scope) : [valueToText(value, type)];
}

const CONTAINS_SUBSTR = typedByCall("contains_substr", (type, _, value: Value, text: string, scope: string) => {
  requireThat(JSON_SCOPES.includes(scope), `The json_scope must be one of ${JSON_SCOPES.join(", ")}.`);
  const wanted = comparable(text);
  const texts = textsIn(value, type, scope);
  if (texts.some((candidate) => candidate !== null && comparable(candidate).includes(wanted))) return true;
  return texts.includes(null) ? null : false;
});

function kindsIn(type: SqlType): string[] {
  if (type.kind === "STRUCT") return type.fields.flatMap((field) => kindsIn(field.type));
  return type.kind === "ARRAY" ? kindsIn(type.element) : [type.kind];
}

export const containsSubstring: Form = (context, value, text, scope) => {
  const unsearched = kindsIn(value.type).find((kind) => UNSEARCHED.includes(kind));
  if (unsearched) context.refuse(`CONTAINS_SUBSTR on a value that holds ${unsearched}`);
  const exact = context.compute(CONTAINS_SUBSTR, [value, text, scope]);
  if (value.type.kind !== "STRING" || typeof text.constant !== "string" || scope.constant !== "JSON_VALUES")
    return exact;
  const wanted = context.literal(comparable(text.constant), STRING);
  return `CASE WHEN ${beyondAscii(value.sql)} THEN ${exact} ELSE contains(lower(${value.sql}), ${wanted.sql}) END`;
};
