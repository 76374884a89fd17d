import { getOrAdd } from "../../base/maps.js";
import { flag, isRecord, parsedBy, record, text, type Shape } from "../../base/validate.js";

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
export const configReference: Shape<Reference, WrittenReference> = parsedBy(EXPECTED, (value, at) => {
  if (typeof value === "string") return fromParts(value.split("."));
  if (isDefinedAction(value)) return value.getTarget();
  const parts = isRecord(value) ? REFERENCE_OBJECT.read(value, at) : undefined;
  return parts?.name === undefined ? undefined : { ...parts, name: parts.name };
});

interface Entry<T> {
  readonly target: Reference;
  readonly value: T;
}

/** Things by the name of an action, found by any spelling of that name. */
export class NameIndex<T> {
  private readonly byName = new Map<string, Entry<T>[]>();
  /** A project may repeat one name in thousands of datasets. */
  private readonly bySchema = new Map<string, Map<string, Entry<T>[]>>();

  add(target: Reference, value: T): void {
    const entry = { target, value };
    getOrAdd(this.byName, target.name, () => []).push(entry);
    if (!target.schema) return;
    const inSchema = getOrAdd(this.bySchema, target.schema, () => new Map());
    getOrAdd(inSchema, target.name, () => []).push(entry);
  }

  find({ database, schema, name }: Reference): T[] {
    const entries = (schema ? this.bySchema.get(schema) : this.byName)?.get(name) ?? [];
    const found: T[] = [];
    for (const { target, value } of entries) if (!database || target.database === database) found.push(value);
    return found;
  }
}
