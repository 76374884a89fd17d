import { quoteName } from "../../../base/table-name.js";
import { formatType, sameType, type Field, type SqlType } from "../../../base/types.js";
import { fold } from "../../../googlesql/analysis/names.js";
import { isNumber } from "../../../googlesql/analysis/type-rules.js";
import { flattenColumns, hasNamedFields, type FlatColumn } from "../../../model/schema.js";

/** A column, or a field of a struct however deep, read from a row called `ROW`. */
export type Leaf = FlatColumn;

/** A leaf that both sides have, and how to read it on each so that the two can be grouped and compared. */
export interface Pair {
  readonly name: string;
  readonly before: string;
  readonly after: string;
  readonly isFloat: boolean;
}

export const ROW = "compared_row";

const TEXT_KINDS: readonly string[] = ["BOOL", "STRING", "DATE", "TIME", "DATETIME", "TIMESTAMP"];
/** Within an array, floats are compared to 11 significant digits. */
const ELEMENT_FORMAT = "%.11g";

/** A struct is listed as well as its fields, since a NULL struct is not one of NULLs. */
export const leavesOf = (columns: readonly Field[]): Leaf[] => flattenColumns(columns, ROW);

export function pairsOf(before: readonly Leaf[], after: readonly Leaf[]): Pair[] {
  const earlier = new Map(before.map((leaf) => [fold(leaf.name), leaf]));
  return after.flatMap((leaf) => {
    const old = earlier.get(fold(leaf.name));
    return (old && pairOf(old, leaf)) ?? [];
  });
}

function pairOf(old: Leaf, leaf: Leaf): Pair | undefined {
  const readBy = (read: (one: Leaf) => string, isFloat = false): Pair => ({
    name: leaf.name,
    before: read(old),
    after: read(leaf),
    isFloat,
  });
  const castTo = (type: string): Pair => readBy(({ sql }) => `CAST(${sql} AS ${type})`, type === "FLOAT64");
  const kinds = [old.type.kind, leaf.type.kind];
  if (hasNamedFields(old.type) && hasNamedFields(leaf.type))
    return readBy(({ sql }) => `IF(${sql} IS NULL, NULL, '{...}')`);
  if (sameType(old.type, leaf.type))
    return readBy(({ sql, type }) => comparable(sql, type), leaf.type.kind === "FLOAT64");
  if (isNumber(old.type) && isNumber(leaf.type)) return castTo(kinds.includes("FLOAT64") ? "FLOAT64" : "BIGNUMERIC");
  return [old, leaf].every(({ type }) => isNumber(type) || TEXT_KINDS.includes(type.kind))
    ? castTo("STRING")
    : undefined;
}

/** A value of a type that GROUP BY refuses is compared as text. */
function comparable(sql: string, type: SqlType): string {
  switch (type.kind) {
    case "GEOGRAPHY":
      return `ST_ASTEXT(${sql})`;
    case "ARRAY":
      // BigQuery stores a NULL array as an empty one, but a view may give either.
      return `TO_JSON_STRING(IFNULL(${withoutNoise(sql, type, 0)}, []))`;
    case "JSON":
    case "RANGE":
    case "STRUCT":
      return `IF(${sql} IS NULL, NULL, TO_JSON_STRING(${sql}))`;
    default:
      return sql;
  }
}

function withoutNoise(sql: string, type: SqlType, depth: number): string {
  if (!formatType(type).includes("FLOAT64")) return sql;
  if (type.kind === "FLOAT64") return `CAST(FORMAT('${ELEMENT_FORMAT}', ${sql}) AS FLOAT64)`;
  if (type.kind === "ARRAY") {
    const [element, position] = [`element_${depth}`, `position_${depth}`];
    const rounded = withoutNoise(element, type.element, depth + 1);
    return `ARRAY(SELECT ${rounded} FROM UNNEST(${sql}) AS ${element} WITH OFFSET AS ${position} ORDER BY ${position})`;
  }
  if (type.kind !== "STRUCT" || !hasNamedFields(type)) return sql;
  const fields = type.fields.map(
    (field) => `${withoutNoise(`${sql}.${quoteName(field.name)}`, field.type, depth)} AS ${quoteName(field.name)}`,
  );
  return `IF(${sql} IS NULL, NULL, STRUCT(${fields.join(", ")}))`;
}
