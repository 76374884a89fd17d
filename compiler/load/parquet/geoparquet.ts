// GeoParquet holds shapes as well-known binary, and says in the file's metadata what their edges and coordinates mean.
import { UserError } from "../../base/diagnostic.js";
import { BYTES, STRING } from "../../base/types.js";
import { ValueError, type Value } from "../../base/values.js";
import type { Translation } from "../../translate/translation.js";
import type { InputFile, Job } from "../reader.js";
import { UNREADABLE } from "../value-format/convert.js";

interface GeoColumn {
  readonly edges?: string;
  readonly orientation?: string;
  readonly crs?: { readonly id?: { readonly code?: string | number } } | null;
}

/** The names of longitude and latitude on WGS84. */
const DEGREES = ["CRS84", "4326"];

/** Gives SQL that makes a GEOGRAPHY of one of DuckDB's geometries. */
export type ShapeReader = (sql: string) => Translation;

/** By the names of the columns that the metadata describes. `path` is a literal. */
export async function shapeReaders(
  { connection }: Job,
  file: InputFile,
  path: string,
): Promise<Map<string, ShapeReader>> {
  const { fromWkb, toValue } = await import("../../base/geography/value.js");
  const query = `SELECT decode(value) FROM parquet_kv_metadata(${path}) WHERE key = 'geo'`;
  const [[metadata = "{}"] = []] = await connection.read(query, [STRING]);
  const { columns = {} } = JSON.parse(String(metadata)) as { columns?: Record<string, GeoColumn> };

  const readerOf = (column: string, { edges, orientation, crs }: GeoColumn): ShapeReader => {
    if (crs && !DEGREES.includes(String(crs.id?.code))) {
      throw new UserError({
        code: "bad-parquet",
        message: `Column ${column} is not in degrees of longitude and latitude, as a GEOGRAPHY must be.`,
        hint: "Convert it to WGS84 (OGC:CRS84), and export it again.",
        place: { file: file.shown },
      });
    }
    const planar = edges !== "spherical";
    const oriented = !planar && orientation === "counterclockwise";
    const name = `load_${planar ? "planar" : oriented ? "oriented" : "spherical"}_geography`;
    const read = ([bytes]: readonly Value[]): Value => {
      try {
        return toValue(fromWkb(bytes as Uint8Array, { planar, oriented }));
      } catch (error) {
        throw error instanceof ValueError ? new ValueError(UNREADABLE + error.message) : error;
      }
    };
    const use = {
      name,
      routine: { name, prepare: () => read },
      argumentTypes: [BYTES],
      resultType: { kind: "GEOGRAPHY" },
    } as const;
    return (sql) => ({ sql: `${name}(st_aswkb(${sql}))`, routines: [use] });
  };
  return new Map(Object.entries(columns).map(([name, column]) => [name, readerOf(name, column)]));
}
