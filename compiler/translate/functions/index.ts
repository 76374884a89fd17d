/* eslint-disable @typescript-eslint/no-require-imports -- Translating is synchronous, so it can't await an import. */
import type { Form } from "./form.js";

type Family = Readonly<Record<string, Form>>;

/** Each is loaded once a function is sought that those before it lack, so the cheap and common ones come first. */
const FAMILIES: readonly (() => Family)[] = [
  () => (require("./arithmetic.js") as typeof import("./arithmetic.js")).ARITHMETIC_FORMS,
  () => (require("./comparison.js") as typeof import("./comparison.js")).COMPARISON_FORMS,
  () => (require("./conditional.js") as typeof import("./conditional.js")).CONDITIONAL_FORMS,
  () => (require("./date-time.js") as typeof import("./date-time.js")).DATE_TIME_FORMS,
  () => (require("./array.js") as typeof import("./array.js")).ARRAY_FORMS,
  () => (require("./range.js") as typeof import("./range.js")).RANGE_FORMS,
  () => (require("./hash.js") as typeof import("./hash.js")).HASH_FORMS,
  () => (require("./format.js") as typeof import("./format.js")).FORMAT_FORMS,
  () => (require("./math.js") as typeof import("./math.js")).MATH_FORMS,
  () => (require("./string.js") as typeof import("./string.js")).STRING_FORMS,
  () => (require("./regexp.js") as typeof import("./regexp.js")).REGEXP_FORMS,
  () => (require("./json.js") as typeof import("./json.js")).JSON_FORMS,
  () => (require("./net.js") as typeof import("./net.js")).NET_FORMS,
  () => (require("./sketches.js") as typeof import("./sketches.js")).SKETCH_FORMS,
  () => (require("./geography.js") as typeof import("./geography.js")).GEOGRAPHY_FORMS,
];

const forms = new Map<string, Form>();
const unloaded = [...FAMILIES];

export function formOf(name: string): Form | undefined {
  while (!forms.has(name) && unloaded.length > 0) {
    for (const [key, form] of Object.entries(unloaded.shift()?.() ?? {})) forms.set(key, form);
  }
  return forms.get(name);
}

export function namesOfForms(): string[] {
  return FAMILIES.flatMap((load) => Object.keys(load()));
}
