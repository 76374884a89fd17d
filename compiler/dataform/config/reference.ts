import { flag, isRecord, record, refuse, text, type Shape } from "../../base/validate.js";

/** An action's name as project code spells it: a missing part matches anything. */
export interface Reference {
  database?: string;
  schema?: string;
  name: string;
  includeDependentAssertions?: boolean;
}

type WrittenName = Reference & { project?: string; dataset?: string };

/** What `publish`, `declare` and their like return, which another file may import. */
interface DefinedAction {
  getTarget(): Reference;
}

export type WrittenReference = string | WrittenName | DefinedAction;

const isDefinedAction = (value: unknown): value is DefinedAction =>
  isRecord(value) && typeof value.getTarget === "function";

const MAX_PARTS = 3;
const EXPECTED = "a name, or an object with a name and perhaps a schema and a database";

export const spell = ({ database, schema, name }: Reference): string =>
  [database, schema, name].filter(Boolean).join(".");

function fromParts(parts: readonly unknown[]): Reference | undefined {
  if (parts.length > MAX_PARTS || !parts.every((part) => typeof part === "string")) return undefined;
  const [name, schema, database] = parts.toReversed();
  return name === undefined ? undefined : { database, schema, name };
}

/** What the arguments of `ref` and its like mean, if anything. A dotted name is not split. */
export function referenceFrom(written: readonly unknown[]): Reference | undefined {
  const first = written[0];
  if (written.length !== 1) return fromParts(written);
  if (typeof first === "string") return { name: first };
  if (Array.isArray(first)) return fromParts(first);
  if (isDefinedAction(first)) return first.getTarget();
  if (!isRecord(first) || typeof first.name !== "string") return undefined;
  const { database, project, schema, dataset, name, includeDependentAssertions } = first as WrittenName & typeof first;
  return { database: project ?? database, schema: dataset ?? schema, name, includeDependentAssertions };
}

const REFERENCE_OBJECT = record({
  name: { shape: text, about: "The action's name." },
  schema: { alias: "dataset", shape: text, about: "Its dataset." },
  database: { alias: "project", shape: text, about: "Its Google Cloud project." },
  includeDependentAssertions: { shape: flag, about: "Also waits for the assertions that read it." },
});

/** A reference in a config, where a dotted name is split. */
export const configReference: Shape<Reference, WrittenReference> = {
  expected: EXPECTED,
  read(value, at) {
    if (typeof value === "string") return fromParts(value.split(".")) ?? refuse(value, EXPECTED, at);
    if (isDefinedAction(value)) return value.getTarget();
    const parts = isRecord(value) ? REFERENCE_OBJECT.read(value, at) : undefined;
    return parts?.name === undefined ? refuse(value, EXPECTED, at) : { ...parts, name: parts.name };
  },
};

interface Entry<T> {
  readonly target: Reference;
  readonly value: T;
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Things by the name of an action, found by any spelling of that name. */
export class NameIndex<T> {
  private readonly byName = new Map<string, Entry<T>[]>();
  /** A project may repeat one name in thousands of datasets. */
  private readonly bySchema = new Map<string, Map<string, Entry<T>[]>>();

  add(target: Reference, value: T): void {
    const entry = { target, value };
    append(this.byName, target.name, entry);
    if (!target.schema) return;
    const inSchema = this.bySchema.get(target.schema) ?? new Map<string, Entry<T>[]>();
    this.bySchema.set(target.schema, inSchema);
    append(inSchema, target.name, entry);
  }

  find({ database, schema, name }: Reference): T[] {
    const entries = (schema ? this.bySchema.get(schema) : this.byName)?.get(name) ?? [];
    const found: T[] = [];
    for (const { target, value } of entries) if (!database || target.database === database) found.push(value);
    return found;
  }
}
