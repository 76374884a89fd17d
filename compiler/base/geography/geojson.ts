// GeoJSON, whose edges are straight on a map. Ours follow great circles, so an edge that is read or written is halved
// until the two stay within 10 metres of each other, by the test that S2's tessellator makes.
import { ValueError } from "../values.js";
import { coordinateText } from "./digits.js";
import {
  DEEPEST_COLLECTION,
  geometryOf,
  GEOMETRY_TYPES,
  NESTING,
  NO_GEOMETRY,
  positionOf,
  type Geography,
  type Geometry,
  type Path,
  type Position,
  type Ring,
} from "./geography.js";
import { refuseShape } from "./refusal.js";
import { chord, EARTH_RADIUS, pairsOf, towards, vertexAt, vertexOf, type Vertex } from "./sphere.js";
import { isPosition, type Coordinates } from "./wkt.js";

/** The gap is measured at this fraction from each end of an edge, and is at least `LEAST_SHARE` of the widest gap. */
const SAMPLED_FRACTION = 0.3121569108224831;
const LEAST_SHARE = 0.8382999256988851;
const WIDEST_GAP = 10 / EARTH_RADIUS;

const onMap = (a: Vertex, b: Vertex, fraction: number): Vertex =>
  vertexAt((1 - fraction) * a.lng + fraction * b.lng, (1 - fraction) * a.lat + fraction * b.lat);

function staysClose(a: Vertex, b: Vertex): boolean {
  if (a.at.dot(b.at) < -1e-14) return false;
  const length = a.at.angle(b.at);
  return [SAMPLED_FRACTION, 1 - SAMPLED_FRACTION].every(
    (fraction) => chord(towards(a.at, b.at, fraction * length), onMap(a, b, fraction).at) <= LEAST_SHARE * WIDEST_GAP,
  );
}

function tessellate(path: Path, middleOf: (a: Vertex, b: Vertex) => Vertex): Vertex[] {
  const vertices = path.slice(0, 1);
  const follow = (a: Vertex, b: Vertex): void => {
    if (Math.abs(a.lng - b.lng) > 180 || Math.abs(a.lat) === 90 || Math.abs(b.lat) === 90) {
      refuseShape("GeoJSON or planar edges that reach a pole or span the 180th meridian");
    }
    if (a.at.equals(b.at) || staysClose(a, b)) {
      vertices.push(b);
      return;
    }
    const middle = middleOf(a, b);
    follow(a, middle);
    follow(middle, b);
  };
  for (const [a, b] of pairsOf(path)) follow(a, b);
  return vertices;
}

/** A path of great circles that follows the straight lines between the vertices on a map. */
export const followMap = (path: Path): Path => tessellate(path, (a, b) => onMap(a, b, 0.5));

/** Spaced as BigQuery does it, down to the blank at the end. */
export function writeGeoJson(geography: Geography): string {
  const trace = (path: Path): Position[] =>
    tessellate(path, (a, b) => vertexOf(a.at.add(b.at).normalize())).map(positionOf);
  const list = (items: readonly string[]): string => (items.length === 0 ? "[ ]" : `[ ${items.join(", ")} ]`);
  const numbers = (item: Coordinates): string =>
    isPosition(item) ? `[${item.map(coordinateText).join(", ")}]` : list(item.map(numbers));
  const write = (geometry: Geometry): string =>
    geometry.type === "GeometryCollection"
      ? `{ "type": "${geometry.type}", "geometries": ${list(geometry.geometries.map(write))} }`
      : `{ "type": "${geometry.type}", "coordinates": ${numbers(geometry.coordinates)} }`;
  const rings = geography.polygons.flat();
  if (geography.polygons.some(([shell]) => !shell?.isCounterClockwise) || rings.some(surroundsPole)) {
    refuseShape("GeoJSON for a polygon that holds a pole or most of the globe");
  }
  return `${write(geometryOf(geography, trace))} `;
}

const surroundsPole = ({ loop }: Ring): boolean => loop.bound.lng.isFull();

export function readGeoJson(text: string): Geometry {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    fail("it is not valid JSON");
  }
  return checkedGeometry(json, 0);
}

function checkedGeometry(json: unknown, depth: number): Geometry {
  if (depth > DEEPEST_COLLECTION) fail("its collections are nested too deeply");
  const { type: given, coordinates, geometries } = (json ?? {}) as Record<string, unknown>;
  const type = GEOMETRY_TYPES.find((name) => name === given) ?? fail(`its type must be ${GEOMETRY_TYPES.join(", ")}`);
  if (type === "GeometryCollection") {
    if (!Array.isArray(geometries)) fail("a collection needs a list of geometries");
    return { type, geometries: geometries.map((member) => checkedGeometry(member, depth + 1)) };
  }
  if (Array.isArray(coordinates) && coordinates.length === 0) return NO_GEOMETRY;
  if (!areCoordinates(coordinates, NESTING[type])) fail(`those are not the two-dimensional coordinates of a ${type}`);
  return { type, coordinates } as Geometry;
}

function areCoordinates(json: unknown, nesting: number): boolean {
  if (!Array.isArray(json)) return false;
  if (nesting === 0) return json.length === 2 && json.every((item) => typeof item === "number");
  return json.every((item) => areCoordinates(item, nesting - 1));
}

function fail(cause: string): never {
  throw new ValueError(`The text is not a geography in GeoJSON: ${cause}.`);
}
