import type { SqlType } from "../../types.js";
import { ValueError } from "../../values.js";
import { ASPECTS, type Aspect, type MomentKind } from "./elements.js";
import { modelReader } from "./model-read.js";
import { modelWriter } from "./model-write.js";

// A format model is the format of `CAST(... FORMAT 'YYYY-MM-DD')`.

const PARTS = {
  year: { aspect: "date", names: ["YYYY", "YYY", "YY", "Y", "RRRR", "RR", "Y,YYY"] },
  month: { aspect: "date", names: ["MM", "MON", "MONTH"] },
  day: { aspect: "date", names: ["DDD", "DD", "D", "DAY", "DY"] },
  hour: { aspect: "time", names: ["HH", "HH12", "HH24"] },
  minute: { aspect: "time", names: ["MI"] },
  second: { aspect: "time", names: ["SS", "SSSSS", ..."123456789".split("").map((digits) => `FF${digits}`)] },
  meridian: { aspect: "time", names: ["AM", "PM", "A.M.", "P.M."] },
  zone: { aspect: "zone", names: ["TZH", "TZM"] },
} satisfies Record<string, { aspect: Aspect; names: string[] }>;

export type Part = keyof typeof PARTS;

export interface ModelField {
  readonly kind: "field";
  /** In upper case. */
  readonly name: string;
  /** As written, which sets the letter case of a word. */
  readonly text: string;
  readonly part: Part;
}

export type ModelElement = ModelField | { readonly kind: "literal" | "spaces"; readonly text: string };

const LONGEST_FIRST = (Object.keys(PARTS) as Part[])
  .flatMap((part) => PARTS[part].names.map((name) => ({ name, part })))
  .sort((a, b) => b.name.length - a.name.length);

function elementAt(rest: string): { element: ModelElement; length: number } {
  const [literal, spaces, quoted] = /^(?:( +)|"((?:[^"\\]|\\["\\])*)"|[-./,';:])/.exec(rest) ?? [];
  if (literal !== undefined) {
    const text = quoted?.replaceAll(/\\(.)/g, "$1") ?? literal;
    return { element: { kind: spaces === undefined ? "literal" : "spaces", text }, length: literal.length };
  }
  const field = LONGEST_FIRST.find(({ name }) => rest.slice(0, name.length).toUpperCase() === name);
  if (!field) throw new ValueError(`Cannot find a format element at '${rest}'.`);
  return { element: { kind: "field", ...field, text: rest.slice(0, field.name.length) }, length: field.name.length };
}

export function splitModel(model: string, kind: MomentKind): ModelElement[] {
  const elements: ModelElement[] = [];
  for (let position = 0; position < model.length;) {
    const { element, length } = elementAt(model.slice(position));
    if (element.kind === "field" && !ASPECTS[kind].includes(PARTS[element.part].aspect)) {
      throw new ValueError(`${kind} does not support the format element '${element.name}'.`);
    }
    if (element.text !== "") elements.push(element);
    position += length;
  }
  return elements;
}

const isMomentKind = (kind: string): kind is MomentKind => kind in ASPECTS;

/** What is wrong with the FORMAT of a cast from or to a date or time, whatever the value. */
export function modelProblem(model: string, from: SqlType, to: SqlType): string | undefined {
  try {
    if (isMomentKind(from.kind)) modelWriter(model, from.kind);
    if (isMomentKind(to.kind)) modelReader(model, to.kind);
    return undefined;
  } catch (error) {
    if (error instanceof ValueError) return error.message;
    throw error;
  }
}
