import duckdb from "@duckdb/node-bindings";
import { arrayOf, structOf, type ScalarKind, type SqlType } from "../../base/types.js";
import { NUMERIC_SCALE } from "../../base/values.js";

const { Type } = duckdb;

const NUMERIC_WHOLE_DIGITS = 29;

const SCALARS: readonly (readonly [ScalarKind, readonly duckdb.Type[]])[] = [
  ["BOOL", [Type.BOOLEAN]],
  [
    "INT64",
    [
      Type.TINYINT,
      Type.SMALLINT,
      Type.INTEGER,
      Type.BIGINT,
      Type.UTINYINT,
      Type.USMALLINT,
      Type.UINTEGER,
      Type.SQLNULL,
    ],
  ],
  ["NUMERIC", [Type.UBIGINT]],
  ["FLOAT64", [Type.FLOAT, Type.DOUBLE]],
  ["STRING", [Type.VARCHAR, Type.ENUM, Type.UUID]],
  ["BYTES", [Type.BLOB]],
  ["DATE", [Type.DATE]],
  ["TIME", [Type.TIME, Type.TIME_NS, Type.TIME_TZ]],
  ["DATETIME", [Type.TIMESTAMP, Type.TIMESTAMP_S, Type.TIMESTAMP_MS, Type.TIMESTAMP_NS]],
  ["TIMESTAMP", [Type.TIMESTAMP_TZ]],
  ["INTERVAL", [Type.INTERVAL]],
  ["GEOGRAPHY", [Type.GEOMETRY]],
];

const maps = new WeakSet<SqlType>();

/** Whether `typeOfParquet` gave this array type for a map. */
export const isMap = (type: SqlType): boolean => maps.has(type);

/** The BigQuery type for what DuckDB read from a Parquet file. UNKNOWN stands where there is none. */
export function typeOfParquet(logical: duckdb.LogicalType): SqlType {
  const id = duckdb.get_type_id(logical);
  if (duckdb.logical_type_get_alias(logical) === "JSON") return { kind: "JSON" };
  switch (id) {
    case Type.DECIMAL: {
      const scale = duckdb.decimal_scale(logical);
      const fits = scale <= NUMERIC_SCALE && duckdb.decimal_width(logical) - scale <= NUMERIC_WHOLE_DIGITS;
      return { kind: fits ? "NUMERIC" : "BIGNUMERIC" };
    }
    // A map is a list of structs, with a key and a value.
    case Type.MAP: {
      const entries = arrayOf(typeOfParquet(duckdb.list_type_child_type(logical)));
      maps.add(entries);
      return entries;
    }
    case Type.LIST: {
      const element = typeOfParquet(duckdb.list_type_child_type(logical));
      return element.kind === "ARRAY" ? { kind: "UNKNOWN" } : arrayOf(element);
    }
    case Type.STRUCT:
      return structOf(
        Array.from({ length: duckdb.struct_type_child_count(logical) }, (_, index) => ({
          name: duckdb.struct_type_child_name(logical, index),
          type: typeOfParquet(duckdb.struct_type_child_type(logical, index)),
        })),
      );
    default:
      return { kind: SCALARS.find(([, ids]) => ids.includes(id))?.[0] ?? "UNKNOWN" };
  }
}

/** The type that holds the values of both, for a column that differs between files. */
export function widerType(a: SqlType, b: SqlType): SqlType {
  const widening = ["INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64", "STRING"];
  return widening.includes(a.kind) && widening.indexOf(b.kind) > widening.indexOf(a.kind) ? b : a;
}
