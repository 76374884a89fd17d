// Lengths, areas, centres and bounds. Lengths are in radians, and areas in steradians.
import { r3, s2 } from "s2js";
import { dimensionOf, gather, pathsOf, type Geography, type Path, type Polygon } from "./geography.js";
import {
  arc,
  chord,
  nearestOnEdge,
  pairsOf,
  s2Point,
  SNAP_RADIUS,
  toDegrees,
  towards,
  vertexOf,
  type Vector,
  type Vertex,
} from "./sphere.js";

const ORIGIN = new r3.Vector(0, 0, 0);
const WHOLE_SPHERE = 4 * Math.PI;

const total = (numbers: readonly number[]): number => numbers.reduce((sum, number) => sum + number, 0);
const resultant = (vectors: readonly Vector[]): Vector => vectors.reduce((sum, vector) => sum.add(vector), ORIGIN);

export const lengthOf = (paths: readonly Path[]): number =>
  total(paths.flatMap(pairsOf).map(([a, b]) => arc(a.at, b.at)));

function polygonArea(rings: Polygon): number {
  const signed = total(rings.map((ring) => (ring.isCounterClockwise ? 1 : -1) * ring.loop.area()));
  return signed > 0 ? signed : signed + WHOLE_SPHERE;
}

export const areaOf = ({ polygons }: Geography): number => total(polygons.map(polygonArea));

/** The centre of mass of the parts of the highest dimension, which may overlap. */
export function centroidOf(geographies: readonly Geography[]): Vertex | undefined {
  const all = gather(geographies);
  const ofEdge = ([a, b]: readonly [Vertex, Vertex]): Vector => {
    const sum = a.at.add(b.at);
    return sum.mul(Math.sqrt(a.at.sub(b.at).norm2() / sum.norm2()));
  };
  const moments = [
    () => all.points.map(({ at }) => at),
    () => all.lines.map((line) => resultant(pairsOf(line).map(ofEdge))),
    () => all.polygons.flat().map((ring) => ring.loop.centroid().vector.mul(ring.isCounterClockwise ? 1 : -1)),
  ][dimensionOf(all)];
  return moments && vertexOf(resultant(moments()).normalize());
}

/** The place at a fraction of a line's length, and the index of the first vertex past it. */
export function placeAlong(line: Path, fraction: number): { vertex: Vertex; next: number } {
  const edges = pairsOf(line);
  let remaining = fraction * total(edges.map(([a, b]) => a.at.angle(b.at)));
  for (const [index, [a, b]] of fraction < 1 ? edges.entries() : []) {
    const length = a.at.angle(b.at);
    if (remaining < length)
      return { vertex: remaining === 0 ? a : vertexOf(towards(a.at, b.at, remaining)), next: index + 1 };
    remaining -= length;
  }
  return { vertex: line.at(-1) as Vertex, next: line.length };
}

/** The fraction of a line's length at which it comes nearest to a place. */
export function fractionAlong(line: Path, place: Vector): number {
  let [passed, reached, least] = [0, 0, Infinity];
  for (const [a, b] of pairsOf(line)) {
    const nearest = nearestOnEdge(place, a.at, b.at);
    if (chord(place, nearest) < least) [reached, least] = [passed + arc(a.at, nearest), chord(place, nearest)];
    passed += arc(a.at, b.at);
  }
  return Math.min(1, reached / passed);
}

/** The least rectangle of latitudes and longitudes round the parts. */
export function rectangleOf({ points, lines, polygons }: Geography): s2.Rect {
  return [
    ...points.map(({ at }) => s2.Rect.fromLatLng(s2.LatLng.fromPoint(s2Point(at)))),
    ...lines.map((line) => new s2.Polyline(line.map(({ at }) => s2Point(at))).rectBound()),
    ...polygons.map(([shell]) => (shell?.isCounterClockwise ? shell.loop.bound : s2.Rect.fullRect())),
  ].reduce((all, rectangle) => all.union(rectangle), s2.Rect.emptyRect());
}

export type Box = [xmin: number, ymin: number, xmax: number, ymax: number];

/** In degrees. A box across the 180th meridian ends beyond 180. */
export function boxOf(geography: Geography): Box | undefined {
  const rectangle = rectangleOf(geography);
  if (rectangle.isEmpty()) return undefined;
  const vertices = pathsOf(geography).flat();
  // S2 widens its bounds by their rounding error, which is taken off again where a vertex sets the bound.
  const exact = (radians: number, axis: "lng" | "lat"): number =>
    vertices.find((vertex) => Math.abs(vertex[axis] - toDegrees(radians)) < 1e-12)?.[axis] ?? toDegrees(radians);
  const { lng, lat } = rectangle;
  return [
    exact(lng.lo, "lng"),
    exact(lat.lo, "lat"),
    exact(lng.hi, "lng") + (lng.isInverted() ? 360 : 0),
    exact(lat.hi, "lat"),
  ];
}

/** Whether an edge of the path passes through a rectangle, whose north and south sides follow parallels. */
export function pathMeetsRectangle(path: Path, rectangle: s2.Rect): boolean {
  const withSides = rectangle.expanded(new s2.LatLng(SNAP_RADIUS, SNAP_RADIUS));
  const isInside = (place: Vector): boolean => withSides.containsPoint(s2Point(place));
  const sides = [
    ...[rectangle.lng.lo, rectangle.lng.hi].map((lng) => ({
      axis: new r3.Vector(-Math.sin(lng), Math.cos(lng), 0),
      level: 0,
    })),
    ...[rectangle.lat.lo, rectangle.lat.hi].map((lat) => ({ axis: new r3.Vector(0, 0, 1), level: Math.sin(lat) })),
  ];
  const edgeMeets = ([{ at: a }, { at: b }]: readonly [Vertex, Vertex]): boolean => {
    const quarter = towards(a, b, Math.PI / 2);
    // The edge is a·cos t + quarter·sin t. It can enter only where it meets the plane of a side.
    return sides.some(({ axis, level }) => {
      const [x, y] = [a.dot(axis), quarter.dot(axis)];
      const [peak, spread] = [Math.atan2(y, x), Math.acos(level / Math.hypot(x, y))];
      const angles = [peak - spread, peak + spread].map((angle) => (angle + 2 * Math.PI) % (2 * Math.PI));
      return angles.some((angle) => angle <= arc(a, b) && isInside(towards(a, b, angle)));
    });
  };
  return path.some(({ at }) => isInside(at)) || pairsOf(path).some(edgeMeets);
}
