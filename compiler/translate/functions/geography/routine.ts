import { partCount, type Geography, type Path, type Polygon } from "../../../base/geography/geography.js";
import type { Vertex } from "../../../base/geography/sphere.js";
import { fromValue, textCache, toValue } from "../../../base/geography/value.js";
import type { SqlType } from "../../../base/types.js";
import { ValueError, type Value } from "../../../base/values.js";
import type { Form, FormTable, Routine } from "../form.js";

type Result = Value | Geography | readonly Geography[] | undefined;

/** A function on geographies rather than on their text. Its signature vouches for the types; `undefined` gives NULL. */
export type GeographyFunction = (...args: never[]) => Result;

function unpack(value: Value, type: SqlType): unknown {
  if (value === null) return null;
  if (type.kind === "ARRAY") return (value as readonly Value[]).map((element) => unpack(element, type.element));
  return type.kind === "GEOGRAPHY" ? fromValue(value as string) : value;
}

function pack(result: Result, type: SqlType): Value {
  if (result === null || result === undefined) return null;
  if (type.kind === "ARRAY") return (result as readonly Result[]).map((element) => pack(element, type.element));
  return type.kind === "GEOGRAPHY" ? toValue(result as Geography) : (result as Value);
}

function routineOf(name: string, run: GeographyFunction): Routine {
  return {
    name: name.toLowerCase(),
    prepare: (types, resultType) => (args) => {
      try {
        return pack(run(...(types.map((type, index) => unpack(args[index] ?? null, type)) as never[])), resultType);
      } catch (error) {
        throw error instanceof ValueError ? new ValueError(`${name} failed: ${error.message}`) : error;
      }
    },
  };
}

/** For a routine that reads text, since checking a polygon costs far more than looking it up. */
function withCache(routine: Routine): Routine {
  return {
    ...routine,
    prepare(types, resultType) {
      const [run, cached] = [routine.prepare(types, resultType), textCache<Value>()];
      return types[0]?.kind === "STRING" ? (args) => cached(args.join("\0"), () => run(args)) : run;
    },
  };
}

export function formsOf(functions: Readonly<Record<string, GeographyFunction>>): FormTable {
  const entries = Object.entries(functions).map(([name, run]): [string, Form] => {
    const routine = withCache(routineOf(name, run));
    return [name, (context, ...args) => context.compute(routine, args)];
  });
  return Object.fromEntries(entries);
}

export function fail(message: string): never {
  throw new ValueError(message);
}

function only<T>(geography: Geography, [part]: readonly T[], kind: string): T {
  return part !== undefined && partCount(geography) === 1 ? part : fail(`The geography must be a single ${kind}.`);
}

export const onlyPoint = (geography: Geography): Vertex => only(geography, geography.points, "point");
export const onlyLine = (geography: Geography): Path => only(geography, geography.lines, "line");
export const onlyPolygon = (geography: Geography): Polygon => only(geography, geography.polygons, "polygon");

export function checkSphere(useSpheroid: boolean): void {
  if (useSpheroid) fail("use_spheroid must be FALSE.");
}
