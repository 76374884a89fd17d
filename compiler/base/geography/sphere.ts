// Points and edges on the unit sphere. An edge is the shorter arc of a great circle. The formulas take the same steps as
// S2's, which BigQuery uses, because a computed vertex is printed to 15 digits and another order would change the last.
import { r3, s2 } from "s2js";
import { ValueError } from "../values.js";
import { atan2, sinCos } from "./trigonometry.js";

export type Vector = r3.Vector;

/** A place, both in degrees and as a unit vector. */
export interface Vertex {
  readonly lng: number;
  readonly lat: number;
  readonly at: Vector;
}

/** The sphere on which BigQuery measures, in metres. */
export const EARTH_RADIUS = 6_371_010;

/** Places within a micrometre of each other count as one. In radians. */
export const SNAP_RADIUS = 1e-6 / EARTH_RADIUS;

const RADIANS_PER_DEGREE = Math.PI / 180;
const DEGREES_PER_RADIAN = 180 / Math.PI;

export const toRadians = (degrees: number): number => degrees * RADIANS_PER_DEGREE;
export const toDegrees = (radians: number): number => radians * DEGREES_PER_RADIAN;

/** The vertex at these degrees. A longitude wraps round; a latitude past a pole is an error. */
export function vertexAt(lng: number, lat: number): Vertex {
  if (!(Math.abs(lat) <= 90)) throw new ValueError(`Latitude must be between -90 and 90 degrees, but is ${lat}.`);
  if (!Number.isFinite(lng)) throw new ValueError(`Longitude must be a finite number, but is ${lng}.`);
  const wrapped = Math.abs(lng) <= 180 ? lng : lng - 360 * Math.round(lng / 360);
  // Adding zero turns -0 into 0.
  return new GivenVertex(wrapped + 0, lat + 0);
}

/** Its vector is worked out when first needed, as a point is often only stored or printed. */
class GivenVertex implements Vertex {
  private vector?: Vector;

  constructor(
    readonly lng: number,
    readonly lat: number,
  ) {}

  get at(): Vector {
    if (!this.vector) {
      const [[sinLat, cosLat], [sinLng, cosLng]] = [sinCos(toRadians(this.lat)), sinCos(toRadians(this.lng))];
      this.vector = new r3.Vector(cosLng * cosLat, sinLng * cosLat, sinLat);
    }
    return this.vector;
  }
}

export function vertexOf(at: Vector): Vertex {
  const { x, y, z } = at;
  const lat = atan2(z + 0, Math.sqrt(x * x + y * y));
  return { lng: toDegrees(atan2(y + 0, x + 0)), lat: toDegrees(lat), at };
}

export const s2Point = (at: Vector): s2.Point => s2.Point.fromVector(at);

/** The S2 leaf cell of a place. BigQuery lists a geography's points in the order of these. */
export const cellOf = ({ at }: Vertex): bigint => s2.cellid.fromPoint(s2Point(at));

/** The straight-line distance, which for nearby places is the angle between them. */
export function chord(a: Vector, b: Vector): number {
  const [x, y, z] = [a.x - b.x, a.y - b.y, a.z - b.z];
  return Math.sqrt(x * x + y * y + z * z);
}

/** The angle between two places, precise at every distance. */
export const arc = (a: Vector, b: Vector): number => 2 * Math.atan2(chord(a, b), a.add(b).norm());

export const coincide = (a: Vector, b: Vector): boolean => chord(a, b) <= SNAP_RADIUS;
export const areAntipodal = (a: Vector, b: Vector): boolean => a.add(b).norm() <= SNAP_RADIUS;

/** A vector towards the pole on the left of the edge. Unlike a × b, it stays precise for a short edge. */
export const normalOf = (a: Vector, b: Vector): Vector => a.sub(b).cross(a.add(b));

/** The place that lies so many radians from `a` towards `b`. */
export function towards(a: Vector, b: Vector, radians: number): Vector {
  const direction = normalOf(a, b).cross(a).normalize();
  const [sin, cos] = sinCos(radians);
  return a.mul(cos).add(direction.mul(sin)).normalize();
}

/** The place on the edge that is nearest to `x`. An end is returned as the very vector that was given. */
export function nearestOnEdge(x: Vector, a: Vector, b: Vector): Vector {
  const normal = normalOf(a, b).normalize();
  const isBeside = normal.cross(a).dot(x.sub(a)) > 0 && b.cross(normal).dot(x.sub(b)) > 0;
  if (isBeside) return x.sub(normal.mul(x.sub(a).dot(normal))).normalize();
  return chord(x, a) <= chord(x, b) ? a : b;
}

export const liesOnEdge = (x: Vector, a: Vector, b: Vector): boolean => coincide(x, nearestOnEdge(x, a, b));

/** Where two edges cross, if they do. Neither may have an end on the other. */
export function crossing(a: Vector, b: Vector, c: Vector, d: Vector): Vector | undefined {
  // Interpolating along the shorter edge loses less.
  if (chord(a, b) < chord(c, d)) return crossing(c, d, a, b);
  const normal = normalOf(a, b);
  const heightOf = (x: Vector): number => x.sub(chord(x, a) < chord(x, b) ? a : b).dot(normal);
  const [first, second] = [heightOf(c), heightOf(d)];
  if (Math.sign(first) * Math.sign(second) >= 0) return undefined;
  const place = d
    .mul(Math.abs(first))
    .add(c.mul(Math.abs(second)))
    .normalize();
  return liesOnEdge(place, a, b) ? place : undefined;
}

/** The angle at `corner`, clockwise from the way to `from` to the way to `to`, from 0 up to 2π. */
export function clockwiseAngle(from: Vector, corner: Vector, to: Vector): number {
  const [first, second] = [normalOf(corner, from), normalOf(corner, to)];
  const angle = Math.atan2(second.cross(first).dot(corner), first.dot(second));
  return angle < 0 ? angle + 2 * Math.PI : angle + 0;
}

/** Each item with the one after it. */
export function pairsOf<T>(path: readonly T[]): [T, T][] {
  return path.slice(1).map((item, index) => [path[index] as T, item]);
}

/** The ring's vertices, with the first again at the end. */
export const closed = <T>(ring: readonly T[]): T[] => [...ring, ...ring.slice(0, 1)];
