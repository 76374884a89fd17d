import { CST, isMap, isScalar, Lexer, parseDocument, visit, type Document, type Tags } from "yaml";
import type { SourceFile } from "../../base/source.js";
import { malformed } from "./data.js";

// Reads YAML as Dataform does. Its reader is more lenient than the standard in a few ways, and projects rely on them.

const MAX_ALIASED_VALUES = 1_000_000;
const MAX_DEPTH = 100;

// The library's own test for repeated keys takes quadratic time, so `checkStructure` makes it.
const YAML_OPTIONS = {
  schema: "core",
  merge: true,
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: "error",
} as const;

/** Dataform's reader takes a date for one only if it has a time, or two digits each for the month and the day. */
const TIMESTAMP = /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?[Tt\s]+\d\d?:\d\d:\d\d(?:\.\d+)?(?:\s*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

function timestampTags(): Tags {
  const tag = parseDocument("").schema.knownTags["tag:yaml.org,2002:timestamp"];
  return tag && !tag.collection ? [{ ...tag, test: TIMESTAMP }] : [];
}

/** What looks like a date stays text, unless `dates` is set. */
export function parseYaml(source: SourceFile, { dates = false } = {}): unknown {
  const file = { ...source, text: withContinuationsIndented(source.text.replace(/\r(?!\n)/g, "\n")) };
  const document = parseDocument(file.text, { ...YAML_OPTIONS, customTags: dates ? timestampTags() : [] });
  // Dataform's reader needs no space before a comment that follows a quote or a bracket.
  const problem = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")].find(
    ({ code, pos }) => code !== "MISSING_CHAR" || file.text[pos[0]] !== "#",
  );
  if (problem?.code === "MULTIPLE_DOCS") throw malformed(file, "YAML", "it holds a second document", problem.pos[0]);
  if (problem) throw malformed(file, "YAML", problem.message, problem.pos[0]);
  checkStructure(document, file);
  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    // An alias that leads nowhere, or a merge of something that is no map, shows only now.
    throw malformed(file, "YAML", (error as Error).message, 0);
  }
  if (!holdsMoreThan(file.text.length + MAX_ALIASED_VALUES, data)) return data;
  throw malformed(file, "YAML", "its aliases stand for more than a million values", 0);
}

/**
 * Dataform's reader lets the later lines of a bracketed or quoted value start further left than YAML allows.
 * Indentation means nothing inside such a value, so each is moved to the right of its key.
 */
function withContinuationsIndented(text: string): string {
  for (let done = 0; ;) {
    const cut = enclosedValues(text).find(({ isClosed }) => !isClosed);
    // At the top of a document any indentation will do, so reading from there finds the value's real end.
    const [whole] = cut ? enclosedValues(text.slice(cut.start)) : [];
    if (!cut || cut.start < done || !whole?.isClosed) return text;
    const margin = " ".repeat(cut.start - text.lastIndexOf("\n", cut.start));
    const value = text.slice(cut.start, cut.start + whole.end).replaceAll("\n", `\n${margin}`);
    text = text.slice(0, cut.start) + value + text.slice(cut.start + whole.end);
    done = cut.start + value.length;
  }
}

/** The outermost bracketed and quoted values, up to the first that does not close. */
function enclosedValues(text: string): { start: number; end: number; isClosed: boolean }[] {
  const values = [];
  let [start, end, depth, previous] = [0, 0, 0, ""];
  for (const token of new Lexer().lex(text)) {
    const type = previous === CST.SCALAR ? "text" : (CST.tokenType(token) ?? "");
    previous = token;
    if (depth === 0) start = end;
    if (!["doc-mode", "scalar", "flow-error-end"].includes(type)) end += token.length;
    depth += /^flow-...-start/.test(type) ? 1 : /^flow-...-end/.test(type) ? -1 : 0;
    const isCut = type === "flow-error-end" || (type.includes("quoted") && !/^(["']).*\1$/s.test(token));
    if (isCut || (depth === 0 && /quoted|^flow/.test(type))) values.push({ start, end, isClosed: !isCut });
    if (isCut) break;
  }
  return values;
}

function checkStructure(document: Document, file: SourceFile): void {
  const depths = new Map<unknown, number>();
  visit(document, {
    Collection(_, node, path) {
      const depth = (depths.get(path.findLast((outer) => depths.has(outer))) ?? 0) + 1;
      if (depth > MAX_DEPTH) throw malformed(file, "YAML", `it nests over ${MAX_DEPTH} levels`, node.range?.[0] ?? 0);
      depths.set(node, depth);
      const seen = new Set<string>();
      for (const key of isMap(node) ? node.items.map((pair) => pair.key).filter((one) => isScalar(one)) : []) {
        if (key.source !== "<<" && seen.has(String(key.value)))
          throw malformed(file, "YAML", `the key ${key.source} is repeated`, key.range?.[0] ?? 0);
        seen.add(String(key.value));
      }
    },
  });
}

/** A value counts each time that an alias repeats it. */
function holdsMoreThan(limit: number, data: unknown): boolean {
  const values = [data];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    for (const inner of Object.values(value)) values.push(inner);
    if (values.length > limit) return true;
  }
  return false;
}
