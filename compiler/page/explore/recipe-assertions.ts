// Reads and writes the assertions in a file's config by its syntax tree, and leaves the rest of the config as it is. Only
// lists of plain strings are touched: a list that code computes can be neither shown nor added to.

import type { ParserOptions } from "prettier";
import { parsers } from "prettier/plugins/babel";
import { UserError } from "../../base/diagnostic.js";
import type { Range } from "../../base/source.js";
import { splitSqlx } from "../../dataform/sqlx/split.js";
import type { Assertion } from "./api.js";

interface Syntax extends Range {
  readonly type: string;
  readonly name?: string;
  readonly key?: Syntax;
  readonly value?: Syntax | string;
  readonly properties?: readonly Syntax[];
  readonly elements?: readonly Syntax[];
}

type Strings = string | readonly Strings[];

/** The config's keys for each kind of assertion. */
const KEYS = { nonNull: ["nonNull"], uniqueKey: ["uniqueKey", "uniqueKeys"], rowCondition: ["rowConditions"] } as const;

/** The config's object, with ranges in the file. */
async function parseConfig(text: string): Promise<Syntax | undefined> {
  const config = splitSqlx({ path: "recipe", text }).nodes.findLast(({ kind }) => kind === "config");
  if (config?.kind !== "config") return undefined;
  const code = `${"(".padStart(config.inner.start - 1)}{${text.slice(config.inner.start, config.inner.end)}})`;
  const tree = (await parsers.babel.parse(code, { originalText: code } as ParserOptions)) as {
    program: { body: { expression: Syntax }[] };
  };
  return tree.program.body[0]?.expression;
}

const propertyOf = (object: Syntax | undefined, name: string): Syntax | undefined =>
  object?.properties?.findLast(({ key }) => (key?.name ?? key?.value) === name);

const valueOf = (property: Syntax | undefined): Syntax | undefined =>
  typeof property?.value === "object" ? property.value : undefined;

function stringsIn(node: Syntax | undefined): Strings | undefined {
  if (node?.type === "StringLiteral") return String(node.value);
  const items = node?.elements?.map(stringsIn);
  return items?.every((item) => item !== undefined) ? items : undefined;
}

function listIn(assertions: Syntax | undefined, key: string): readonly Strings[] {
  const strings = stringsIn(valueOf(propertyOf(assertions, key))) ?? [];
  return typeof strings === "string" ? [strings] : strings;
}

function assertionsIn(assertions: Syntax | undefined): Assertion[] {
  const keys = [listIn(assertions, "uniqueKey"), ...listIn(assertions, "uniqueKeys")].filter((key) => key.length > 0);
  return [
    ...keys.map((key): Assertion => ({ kind: "uniqueKey", columns: [key].flat().map(String) })),
    ...listIn(assertions, "nonNull").map((column): Assertion => ({ kind: "nonNull", column: String(column) })),
    ...listIn(assertions, "rowConditions").map((sql): Assertion => ({ kind: "rowCondition", condition: String(sql) })),
  ];
}

export async function readAssertions(text: string): Promise<Assertion[]> {
  return assertionsIn(valueOf(propertyOf(await parseConfig(text), "assertions")));
}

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
export async function writeAssertions(original: string, wanted: readonly Assertion[]): Promise<string> {
  let text = original;
  for (const kind of ["uniqueKey", "nonNull", "rowCondition"] as const) {
    const config = await parseConfig(text);
    const holder = propertyOf(config, "assertions");
    const assertions = valueOf(holder);
    const code = propertyFor(kind, wanted);
    if (code === propertyFor(kind, assertionsIn(assertions))) continue;
    const old = KEYS[kind].flatMap((key) => propertyOf(assertions, key) ?? [])[0];
    const hasSpread = (assertions ?? config)?.properties?.some(({ key }) => !key);
    if (!config || hasSpread || (holder && !assertions?.properties) || (old && !stringsIn(valueOf(old)))) {
      throw new UserError({
        code: "not-a-recipe",
        message: "The config's assertions may be computed by code, so they can't be changed here.",
        hint: "Undo the change to the assertions, and make it in the file.",
      });
    }
    if (!holder || !assertions) text = withProperty(text, config, `assertions: { ${code} }`);
    else if (!old) text = withProperty(text, assertions, code);
    else if (code) text = text.slice(0, old.start) + code + text.slice(old.end);
    else text = withoutProperty(text, assertions.properties?.length === 1 ? holder : old);
  }
  return text;
}

/** An object that starts a new line is formatted with a line for each property. */
function withProperty(text: string, { start, properties }: Syntax, code: string): string {
  const end = properties?.at(-1)?.end;
  if (end === undefined) return `${text.slice(0, start + 1)}${code}${text.slice(start + 1)}`;
  return `${text.slice(0, start + 1)}\n${text.slice(start + 1, end)}, ${code}${text.slice(end)}`;
}

const withoutProperty = (text: string, { start, end }: Range): string =>
  text.slice(0, start) + text.slice(end).replace(/^(\s*(?:\/\*[^]*?\*\/\s*)*),/, "$1");
