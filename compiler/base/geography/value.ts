// Between a `Geography` and the `Value` that stands for it in a table.
import { ValueError } from "../values.js";
import { buildGeography, trustedGeography, type BuildOptions } from "./build.js";
import { FULL_GLOBE, geometryOf, isFullGlobe, type Geography } from "./geography.js";
import { readGeoJson } from "./geojson.js";
import { readWkb } from "./wkb.js";
import { readWkt, writeWkt } from "./wkt.js";

const FULL_GLOBE_TEXT = "fullglobe";
const HEX = /^(?:[\da-f]{2})+$/i;

const MOST_CACHED_CHARACTERS = 4_000_000;

/** A join meets the same polygons again and again, so what was made of the latest texts is kept. Points are quick anyway. */
export function textCache<T>(): (text: string, make: () => T) => T {
  const results = new Map<string, T>();
  let characters = 0;
  return (text, make) => {
    if (text.startsWith("POINT")) return make();
    if (!results.has(text)) {
      if (characters > MOST_CACHED_CHARACTERS) {
        results.clear();
        characters = 0;
      }
      results.set(text, make());
      characters += text.length;
    }
    return results.get(text) as T;
  };
}

const readBefore = textCache<Geography>();

export function toValue(geography: Geography): string {
  return isFullGlobe(geography) ? FULL_GLOBE_TEXT : writeWkt(geometryOf(geography));
}

export function fromValue(value: string): Geography {
  return value === FULL_GLOBE_TEXT ? FULL_GLOBE : readBefore(value, () => trustedGeography(readWkt(value)));
}

export function fromWkt(text: string, options: BuildOptions = {}): Geography {
  return text.trim().toLowerCase() === FULL_GLOBE_TEXT ? FULL_GLOBE : buildGeography(readWkt(text), options);
}

/** Of bytes, or of their hexadecimal text. */
export function fromWkb(input: string | Uint8Array, options: BuildOptions = {}): Geography {
  if (typeof input === "string" && !HEX.test(input)) throw new ValueError("The text is not WKB in hexadecimal.");
  return buildGeography(readWkb(typeof input === "string" ? Buffer.from(input, "hex") : input), options);
}

export function fromGeoJson(text: string, makeValid = false): Geography {
  return buildGeography(readGeoJson(text), { planar: true, makeValid });
}

/** Of WKT, GeoJSON or WKB, whichever it is. */
export function fromAnyFormat(input: string | Uint8Array, options: BuildOptions = {}): Geography {
  if (typeof input !== "string" || HEX.test(input)) return fromWkb(input, options);
  return input.trimStart().startsWith("{") ? fromGeoJson(input) : fromWkt(input, options);
}
