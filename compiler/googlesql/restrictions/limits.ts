// What BigQuery allows in names, descriptions and labels. These rules read plain text and need no parser, so that they
// serve both a statement's DDL and an action's config.
import type { Field, SqlType } from "../../base/types.js";
import { grouped } from "../../base/wording.js";

export interface Problem {
  readonly message: string;
  readonly hint: string;
}

interface NameRule {
  readonly stray: RegExp;
  readonly allowed: string;
  readonly longest: number;
  readonly unit: "characters" | "bytes";
}

const PLAIN_NAME = { stray: /\W/u, allowed: "the letters A to Z, digits and underscores", unit: "characters" } as const;

const NAME_RULES = {
  dataset: { ...PLAIN_NAME, longest: 1024 },
  routine: { ...PLAIN_NAME, longest: 256 },
  table: {
    stray: /[^\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]/u,
    allowed: "letters, digits, underscores, dashes and spaces",
    longest: 1024,
    unit: "bytes",
  },
  column: {
    stray: /[^\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\s&%=+:'<>#|]/u,
    allowed: "letters, digits, underscores, dashes, spaces and & % = + : ' < > # |",
    longest: 300,
    unit: "characters",
  },
} satisfies Record<string, NameRule>;

const LONGEST_DESCRIPTION = { table: 16_384, column: 1024 };
const MOST_COLUMNS = 10_000;
const DEEPEST_STRUCT = 15;
const MOST_LABELS = 64;
const LABEL_KEY = /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u;
const LABEL_VALUE = /^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u;
const LONGEST_NAME_SHOWN = 60;

function shown(name: string): string {
  return name.length > LONGEST_NAME_SHOWN ? `${name.slice(0, LONGEST_NAME_SHOWN)}...` : name;
}

export function nameProblems(kind: keyof typeof NAME_RULES, name: string): Problem[] {
  const { stray, allowed, longest, unit }: NameRule = NAME_RULES[kind];
  const [character] = stray.exec(name) ?? [];
  if (character !== undefined) {
    const message = `BigQuery does not allow ${JSON.stringify(character)} in the ${kind} name ${shown(name)}.`;
    const mended = name.split(new RegExp(`${stray.source}+`, "u")).filter(Boolean);
    const example =
      mended.length > 0
        ? `, as in ${shown(
            mended
              .map((part) => part.trim())
              .filter(Boolean)
              .join("_"),
          )}`
        : "";
    return [{ message, hint: `Use only ${allowed}${example}.` }];
  }
  // No character takes more than three bytes for each of its code units.
  if (name.length * 3 <= longest) return [];
  const length = unit === "bytes" ? new TextEncoder().encode(name).length : [...name].length;
  return lengthProblems(`The ${kind} name ${shown(name)}`, length, longest, unit);
}

export function lengthProblems(subject: string, length: number, longest: number, unit = "characters"): Problem[] {
  if (length <= longest) return [];
  const message = `${subject} has ${grouped(length)} ${unit}, and BigQuery takes at most ${grouped(longest)}.`;
  return [{ message, hint: "Shorten it." }];
}

/** A view's or a dataset's description may be as long as a table's. */
export function descriptionProblems(kind: "table" | "column", owner: string, description = ""): Problem[] {
  return lengthProblems(`The description of ${owner}`, [...description].length, LONGEST_DESCRIPTION[kind]);
}

export function labelProblems(labels: readonly (readonly [key: string, value: string])[]): Problem[] {
  const hint = "Use at most 63 lower-case letters, digits, underscores and dashes. A key starts with a letter.";
  const problems = labels.flatMap(([key, value]): Problem[] => {
    if (!LABEL_KEY.test(key)) return [{ message: `BigQuery does not allow the label key "${shown(key)}".`, hint }];
    if (LABEL_VALUE.test(value)) return [];
    return [{ message: `BigQuery does not allow the value "${shown(value)}" for the label ${key}.`, hint }];
  });
  if (labels.length <= MOST_LABELS) return problems;
  const message = `There are ${labels.length} labels, and BigQuery takes at most ${MOST_LABELS}.`;
  return [...problems, { message, hint: "Remove some." }];
}

function fieldsIn(type: SqlType): readonly Field[] {
  if (type.kind === "ARRAY") return fieldsIn(type.element);
  return type.kind === "STRUCT" ? type.fields : [];
}

/** What keeps BigQuery from storing a column, in a table or in a query's result. */
export function columnProblems({ name, type }: Field, path = name, depth = 0): Problem[] {
  const fields = fieldsIn(type);
  if (fields.length > 0 && depth === DEEPEST_STRUCT) {
    const message = `${shown(path)} is a STRUCT more than ${DEEPEST_STRUCT} levels deep, which BigQuery can't store.`;
    return [{ message, hint: "Flatten it, or store its inner part with TO_JSON." }];
  }
  return [
    ...nameProblems("column", name),
    ...fields.flatMap((field) => columnProblems(field, `${path}.${field.name}`, depth + 1)),
  ];
}

/** A table's structs must have fields, each with a name of its own. */
export function structProblems({ name, type }: Field): Problem[] {
  const row = type.kind === "ARRAY" ? type.element : type;
  if (row.kind === "STRUCT" && row.fields.length === 0) {
    return [{ message: `${name} is a STRUCT with no fields, which BigQuery can't store.`, hint: "Give it a field." }];
  }
  const seen = new Set<string>();
  return fieldsIn(type).flatMap((field) => {
    const isRepeated = field.name !== "" && seen.has(field.name.toLowerCase());
    seen.add(field.name.toLowerCase());
    if (!isRepeated) return structProblems({ ...field, name: `${name}.${field.name}` });
    return [
      { message: `${name} would have two fields called ${field.name}.`, hint: "Give one another name, with AS." },
    ];
  });
}

function countColumns(fields: readonly Field[]): number {
  return fields.reduce((count, { type }) => count + 1 + countColumns(fieldsIn(type)), 0);
}

export function widthProblems(columns: readonly Field[]): Problem[] {
  const count = countColumns(columns);
  if (count <= MOST_COLUMNS) return [];
  const message = `There are ${grouped(count)} columns and fields, and BigQuery takes at most ${grouped(MOST_COLUMNS)}.`;
  return [{ message, hint: "Select fewer, or turn columns into rows with UNPIVOT." }];
}
