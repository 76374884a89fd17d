import type { Diagnostic } from "./diagnostic.js";
import { nearestName } from "./wording.js";

// Settings and configs are checked here rather than by a schema library, which would take as long to load
// as a small project takes to compile.

export type Problem = Pick<Diagnostic, "code" | "message" | "hint"> & Partial<Pick<Diagnostic, "severity">>;

/** Where in a nested value we are, and who hears of its problems. */
export interface Reading {
  readonly path: readonly string[];
  readonly report: (problem: Problem, path: readonly string[]) => void;
}

/** Checks what a user wrote (`Written`) and gives it in one plain form (`Read`). */
export interface Shape<Read, Written = Read> {
  /** Completes "must be ...". */
  readonly expected: string;
  /** Gives undefined once it has reported a problem. */
  readonly read: (value: unknown, at: Reading) => Read | undefined;
  /** The keys of a record, or of each record in a list. */
  readonly keys?: Keys;
  /** The only texts that are allowed. */
  readonly words?: readonly string[];
  /** Never set: it only carries the type. */
  readonly written?: Written;
}

export interface Key {
  readonly shape: Shape<unknown>;
  /** What the key means, in one sentence. */
  readonly about: string;
  /** Another name for the key. */
  readonly alias?: string;
}

export type Keys = Readonly<Record<string, Key>>;

export type ReadKeys<K extends Keys> = {
  -readonly [Name in keyof K]?: NonNullable<ReturnType<K[Name]["shape"]["read"]>>;
};

export type WrittenKeys<K extends Keys> = {
  [
    Name in keyof K as Name | (K[Name] extends { alias: infer Alias extends string } ? Alias : never)
  ]?: K[Name]["shape"]["written"];
};

export const isRecord = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const inside = ({ path, report }: Reading, key: string): Reading => ({ path: [...path, key], report });

const SHOWN_CHARACTERS = 40;

export function describeValue(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "an object";
  if (typeof value === "function") return "a function";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > SHOWN_CHARACTERS ? `${value.slice(0, SHOWN_CHARACTERS)}...` : value);
}

export function refuse(value: unknown, expected: string, at: Reading, hint?: string): undefined {
  const subject = at.path.length > 0 ? at.path.join(".") : "This";
  at.report(
    { code: "wrong-value", message: `${subject} must be ${expected}, not ${describeValue(value)}.`, hint },
    at.path,
  );
  return undefined;
}

export function didYouMean(typed: string, candidates: Iterable<string>): string | undefined {
  const nearest = nearestName(typed, candidates);
  return nearest === undefined ? undefined : `Did you mean "${nearest}"?`;
}

/** A shape that refuses whatever `parse` makes nothing of. */
export function parsedBy<Read, Written = Read>(
  expected: string,
  parse: (value: unknown, at: Reading) => Read | undefined,
): Shape<Read, Written> {
  return { expected, read: (value, at) => parse(value, at) ?? refuse(value, expected, at) };
}

export const text: Shape<string> = {
  expected: "text",
  read(value, at) {
    if (typeof value === "string") return value;
    const isBare = typeof value === "number" || typeof value === "boolean";
    return refuse(value, "text", at, isBare ? "Put it in quotes." : undefined);
  },
};

/** As in Dataform, any number or text will do, and counts as JavaScript counts it. */
export const flag: Shape<boolean> = {
  expected: "true or false",
  read(value, at) {
    if (typeof value === "object" || typeof value === "function") return refuse(value, "true or false", at);
    if (value === "false") {
      const message = `${at.path.join(".")} is the text "false", which counts as true.`;
      at.report(
        { code: "false-as-text", severity: "warning", message, hint: 'Compare it: value === "true".' },
        at.path,
      );
    }
    return Boolean(value);
  },
};

export const wholeNumber: Shape<number> = parsedBy("a whole number", (value) =>
  (typeof value === "number" || typeof value === "string") && /^\d+$/.test(String(value)) ? Number(value) : undefined,
);

/** Whatever can be written as JSON. */
export const anything: Shape<unknown> = {
  expected: "plain data",
  read(value, at) {
    try {
      return JSON.parse(JSON.stringify(value)) as unknown;
    } catch {
      return refuse(value, "plain data that does not hold itself", at);
    }
  },
};

/** One of some words, in any case. */
export function oneOf<const Word extends string>(...words: readonly Word[]): Shape<Word> {
  const expected = `one of ${words.map((word) => `"${word}"`).join(", ")}`;
  return {
    expected,
    words,
    read(value, at) {
      if (typeof value !== "string") return refuse(value, expected, at);
      const word = words.find((word) => word === value || word.toLowerCase() === value.toLowerCase());
      return word ?? refuse(value, expected, at, didYouMean(value, words));
    },
  };
}

/** A list, for which a single item will do. */
export function listOf<Read, Written>(item: Shape<Read, Written>): Shape<Read[], Written | readonly Written[]> {
  return {
    expected: `${item.expected}, or a list of such`,
    keys: item.keys,
    read(value, at) {
      const items: Read[] = [];
      for (const written of Array.isArray(value) ? (value as unknown[]) : [value]) {
        const read = item.read(written, at);
        if (read !== undefined) items.push(read);
      }
      return items;
    },
  };
}

export const texts = listOf(text);

/** An object whose keys are the user's own. */
export function mapOf<Read, Written>(item: Shape<Read, Written>): Shape<Record<string, Read>, Record<string, Written>> {
  const expected = `an object whose values are ${item.expected}`;
  return {
    expected,
    read(value, at) {
      if (!isRecord(value)) return isEmpty(value) ? {} : refuse(value, expected, at);
      const entries = Object.entries(value).flatMap(([key, written]) => {
        const read = written === undefined ? undefined : item.read(written, inside(at, key));
        return read === undefined ? [] : [[key, read] as const];
      });
      return Object.fromEntries(entries);
    },
  };
}

/** Dataform lets an empty list or object stand under any key. */
export function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** An object with the given keys, all optional. */
export function record<const K extends Keys>(keys: K): Shape<ReadKeys<K>, WrittenKeys<K>> {
  const bySpelling = new Map<string, { name: string; shape: Shape<unknown> }>();
  for (const [name, { shape, alias }] of Object.entries(keys)) {
    bySpelling.set(name, { name, shape });
    if (alias) bySpelling.set(alias, { name, shape });
  }
  const reportUnknown = (spelling: string, at: Reading): void => {
    const hint = didYouMean(spelling, bySpelling.keys()) ?? `The keys here are ${Object.keys(keys).join(", ")}.`;
    at.report({ code: "unknown-key", message: `There is no key "${at.path.join(".")}".`, hint }, at.path);
  };
  return {
    expected: "an object",
    keys,
    read(value, at) {
      if (!isRecord(value)) return isEmpty(value) ? {} : refuse(value, "an object", at);
      const result: Record<string, unknown> = {};
      for (const spelling of Object.keys(value)) {
        const written = value[spelling];
        if (written === undefined) continue;
        const key = bySpelling.get(spelling);
        const read = key?.shape.read(written, inside(at, spelling));
        // As in Dataform, a key wins over its alias.
        if (key && read !== undefined && (spelling === key.name || !value[key.name])) result[key.name] = read;
        if (!key && !isEmpty(written)) reportUnknown(spelling, inside(at, spelling));
      }
      return result as ReadKeys<K>;
    },
  };
}
