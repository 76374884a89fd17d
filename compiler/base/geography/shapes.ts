// Shapes that are computed from others: circles and convex hulls.
import { s2 } from "s2js";
import { EMPTY, FULL_GLOBE, ofLine, ofPoint, ofPolygon, pathsOf, Ring, type Geography } from "./geography.js";
import { rectangleOf } from "./measure.js";
import { union } from "./overlay.js";
import { refuseShape } from "./refusal.js";
import { normalOf, s2Point, SNAP_RADIUS, vertexOf, type Vector, type Vertex } from "./sphere.js";
import { sinCos } from "./trigonometry.js";

// S2 walks round a circle in squared chords, not in radians. Doing the same gives the digits that BigQuery prints.
const RIGHT_ANGLE = 2;
const ROUNDING_MARGIN = 1e-15;
const LEAST_ERROR_SHARE = 1e-6;

const squaredChord = (radians: number): number => (2 * sinCos(0.5 * radians)[0]) ** 2;

function addAngles(a: number, b: number): number {
  const [x, y] = [a * (1 - 0.25 * b), b * (1 - 0.25 * a)];
  return a + b >= 4 ? 4 : Math.min(4, x + y + 2 * Math.sqrt(x * y));
}

function subtractAngles(a: number, b: number): number {
  return Math.max(0, Math.sqrt(a * (1 - 0.25 * b)) - Math.sqrt(b * (1 - 0.25 * a))) ** 2;
}

function alongRay(origin: Vector, direction: Vector, angle: number): Vector {
  const [cos, sin] = [1 - 0.5 * angle, Math.sqrt(angle * (1 - 0.25 * angle))];
  return origin.mul(cos).add(direction.mul(sin)).normalize();
}

/** The share of its radius by which a polygon of so many sides falls short of its circle. */
export const errorShareOf = (sides: number): number => 1 - Math.cos(Math.PI / Math.max(2, sides)) + ROUNDING_MARGIN;

/** Polygons round the points, whose sides stay within `errorShare` of the radius from the circles. In radians. */
export function buffer(geography: Geography, radius: number, errorShare: number): Geography {
  if (radius === 0) return geography;
  if (geography.polygons.length > 0 || (geography.lines.length > 0 && radius > 0))
    refuseShape("a buffer round lines or polygons");
  if (radius < 0) return EMPTY;
  if (errorShare >= 1 || radius < 1e3 * SNAP_RADIUS || radius >= Math.PI / 2) {
    refuseShape("a buffer that is tiny, is no wider than its tolerance, or covers half the globe");
  }
  const inner = radius - Math.max(LEAST_ERROR_SHARE, errorShare) * radius;
  const widestStep = Math.min((2 * Math.PI) / 3 + ROUNDING_MARGIN, 2 * Math.acos(Math.tan(inner) / Math.tan(radius)));
  const step = squaredChord((2 * Math.PI) / Math.ceil((2 * Math.PI) / widestStep) + ROUNDING_MARGIN);

  const circle = ({ at: centre }: Vertex): Geography => {
    const vertices: Vertex[] = [];
    let start = s2.Point.ortho(s2Point(centre)).vector;
    for (let quadrant = 0, angle = 0; quadrant < 4; quadrant++) {
      const end = centre.cross(start).normalize();
      for (; angle < RIGHT_ANGLE; angle = addAngles(angle, step)) {
        vertices.push(vertexOf(alongRay(centre, alongRay(start, end, angle), squaredChord(radius))));
      }
      [angle, start] = [subtractAngles(angle, RIGHT_ANGLE), end];
    }
    return ofPolygon([new Ring(vertices)]);
  };
  return union(geography.points.map(circle));
}

/** By Andrew's monotone chain, with the vertices sorted round an axis that lies outside them all. */
export function convexHull(geography: Geography): Geography {
  const vertices = union([{ ...EMPTY, points: pathsOf(geography).flat() }]).points;
  const cap = rectangleOf(geography).capBound();
  if (cap.height() >= 1 - ROUNDING_MARGIN) return FULL_GLOBE;
  const axis = cap.center.vector.ortho();
  const side = axis.cross(cap.center.vector);
  const bearing = ({ at }: Vertex): number => Math.atan2(at.dot(side), at.dot(cap.center.vector));
  const sorted = vertices.toSorted((a, b) => bearing(a) - bearing(b));

  const turnsLeft = (a: Vertex, b: Vertex, c: Vertex): boolean =>
    normalOf(a.at, c.at).normalize().dot(b.at.sub(a.at)) < -SNAP_RADIUS;
  const chainOf = (order: readonly Vertex[]): Vertex[] => {
    const chain: Vertex[] = [];
    for (const vertex of order) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2) as Vertex, chain.at(-1) as Vertex, vertex)) chain.pop();
      chain.push(vertex);
    }
    return chain.slice(0, -1);
  };
  const hull = [...chainOf(sorted), ...chainOf(sorted.toReversed())];
  if (hull.length > 2) return ofPolygon([new Ring(hull)]);
  return hull.length === 2 ? ofLine(hull.toReversed()) : ofPoint(sorted[0] as Vertex);
}
