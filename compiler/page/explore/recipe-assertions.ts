// Reads and writes the assertions in a file's config, and leaves the rest of the config as it is. Only
// lists of plain strings are touched: a list that code computes can be neither shown nor added to.

import { UserError } from "../../base/diagnostic.js";
import { applyEdits } from "../../commands/rename/edits.js";
import {
  appendProperty,
  configBlockOf,
  insert,
  objectIn,
  propertiesOf,
  propertyOf,
  removeProperty,
  stringsIn,
  type FileEdit,
  type ObjectLiteral,
  type Property,
  type Strings,
} from "../../dataform/sqlx/object-literal.js";
import type { Assertion } from "./api.js";

/** The config's keys for each kind of assertion. */
const KEYS = { nonNull: ["nonNull"], uniqueKey: ["uniqueKey", "uniqueKeys"], rowCondition: ["rowConditions"] } as const;

/** The text's config, its `assertions` key, and the object that this holds unless code computes it. */
function locate(text: string): { config?: ObjectLiteral; holder?: Property; assertions?: ObjectLiteral } {
  const file = { path: "recipe.sqlx", text };
  const config = configBlockOf(file);
  const holder = propertyOf(config, "assertions");
  return { config, holder, assertions: holder && objectIn(file, holder.value) };
}

function listIn(assertions: ObjectLiteral | undefined, key: string): readonly Strings[] {
  const strings = stringsIn(propertyOf(assertions, key)?.value ?? []) ?? [];
  return typeof strings === "string" ? [strings] : strings;
}

function assertionsIn(assertions: ObjectLiteral | undefined): Assertion[] {
  const keys = [listIn(assertions, "uniqueKey"), ...listIn(assertions, "uniqueKeys")].filter((key) => key.length > 0);
  return [
    ...keys.map((key): Assertion => ({ kind: "uniqueKey", columns: [key].flat().map(String) })),
    ...listIn(assertions, "nonNull").map((column): Assertion => ({ kind: "nonNull", column: String(column) })),
    ...listIn(assertions, "rowConditions").map((sql): Assertion => ({ kind: "rowCondition", condition: String(sql) })),
  ];
}

export const readAssertions = (text: string): Assertion[] => assertionsIn(locate(text).assertions);

/** The property that holds these assertions of one kind, as code. */
function propertyFor(kind: Assertion["kind"], all: readonly Assertion[]): string {
  const values = all
    .filter((assertion) => assertion.kind === kind)
    .map((one) => (one.kind === "nonNull" ? one.column : one.kind === "uniqueKey" ? one.columns : one.condition));
  if (values.length === 0) return "";
  if (kind === "uniqueKey" && values.length === 1) return `uniqueKey: ${JSON.stringify(values[0])}`;
  return `${KEYS[kind].at(-1)}: ${JSON.stringify(values)}`;
}

/** The text, whose config then holds exactly these assertions besides those that `readAssertions` does not see. */
export function writeAssertions(original: string, wanted: readonly Assertion[]): string {
  let text = original;
  for (const kind of ["uniqueKey", "nonNull", "rowCondition"] as const) {
    text = applyEdits(text, editsFor(text, kind, propertyFor(kind, wanted)));
  }
  return text;
}

/** The edits after which `code` is the property for this kind of assertion. Empty code removes the property. */
function editsFor(text: string, kind: Assertion["kind"], code: string): FileEdit[] {
  const { config, holder, assertions } = locate(text);
  if (code === propertyFor(kind, assertionsIn(assertions))) return [];
  const [old] = KEYS[kind].flatMap((key) => propertyOf(assertions, key) ?? []);
  const properties = config ? propertiesOf(assertions ?? config) : [];
  const hasSpread = properties.some(({ key }) => key === undefined);
  if (!config || hasSpread || (holder && !assertions) || (old && !stringsIn(old.value))) {
    throw new UserError({
      code: "not-a-recipe",
      message: "The config's assertions may be computed by code, so they can't be changed here.",
      hint: "Undo the change to the assertions, and make it in the file.",
    });
  }
  if (!holder || !assertions) return addProperty(config, `assertions: { ${code} }`);
  if (!old) return addProperty(assertions, code);
  if (code) return [{ file: config.file, range: old, text: code }];
  return properties.length === 1 ? removeProperty(config, holder) : removeProperty(assertions, old);
}

/** The formatter gives each property a line of its own, once the object starts with a new line. */
function addProperty(object: ObjectLiteral, code: string): FileEdit[] {
  const newLine = object.tokens.length > 0 ? [insert(object.file, object.open, "\n")] : [];
  return [...newLine, appendProperty(object, code)];
}
