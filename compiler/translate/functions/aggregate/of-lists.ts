/* eslint-disable @typescript-eslint/no-require-imports -- Translating is synchronous, so it can't await an import. */
// Aggregates that collect a group's values and hand the list to a routine, whose family loads when one is first called.
import { arrayOf } from "../../../base/types.js";
import type { Form, FormTable } from "../form.js";
import { fixedValue, type AggregateForm } from "./form.js";

function ofLists(names: readonly string[], family: () => FormTable): [string, AggregateForm][] {
  return names.map((name) => [
    name,
    (context, value, ...settings) => {
      for (const setting of settings) fixedValue(context, setting, `The second argument of ${name}`);
      const list = { sql: context.collect(value, "ignore"), type: arrayOf(value.type) };
      return (family()[name] as Form)(context, list, ...settings);
    },
  ]);
}

export const LIST_FORMS: Readonly<Record<string, AggregateForm>> = Object.fromEntries([
  ...ofLists(
    ["HLL_COUNT.INIT", "HLL_COUNT.MERGE", "HLL_COUNT.MERGE_PARTIAL"],
    () => (require("../sketches.js") as typeof import("../sketches.js")).SKETCH_LIST_FORMS,
  ),
  ...ofLists(
    ["ST_CENTROID_AGG", "ST_EXTENT", "ST_UNION_AGG"],
    () => (require("../geography.js") as typeof import("../geography.js")).GEOGRAPHY_LIST_FORMS,
  ),
]);
