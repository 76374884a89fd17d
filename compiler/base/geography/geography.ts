// A GEOGRAPHY is a set of places on the sphere, made of points, lines and polygons that do not overlap. As a `Value` it
// is its well-known text with every digit of each coordinate, which `wkt.ts` writes and `value.ts` reads back. Text and
// bytes from users become one through `build.ts`, which checks them and removes overlaps as BigQuery does.
import { s2 } from "s2js";
import { closed, s2Point, type Vector, type Vertex } from "./sphere.js";

export type Path = readonly Vertex[];

/** A closed path that does not meet itself. What it encloses lies on its left. */
export class Ring {
  private smallerSide?: { readonly loop: s2.Loop; readonly isLeft: boolean };

  /** The first vertex is not repeated at the end. */
  constructor(readonly vertices: Path) {}

  /** Whether it encloses the smaller of the two parts of the sphere, as a shell usually does and a hole does not. */
  get isCounterClockwise(): boolean {
    return this.side().isLeft;
  }

  /** The smaller side, in which areas are precise. */
  get loop(): s2.Loop {
    return this.side().loop;
  }

  reversed(): Ring {
    return new Ring(this.vertices.toReversed());
  }

  /** The answer for a place on the ring itself is arbitrary. */
  encloses(place: Vector): boolean {
    const { loop, isLeft } = this.side();
    const point = s2Point(place);
    return (loop.bound.containsPoint(point) && loop.containsPoint(point)) === isLeft;
  }

  private side(): { readonly loop: s2.Loop; readonly isLeft: boolean } {
    if (!this.smallerSide) {
      const points = this.vertices.map(({ at }) => s2Point(at));
      const loop = new s2.Loop(points);
      const isLeft = loop.isNormalized();
      this.smallerSide = { loop: isLeft ? loop : new s2.Loop(points.toReversed()), isLeft };
    }
    return this.smallerSide;
  }
}

/** What all its rings enclose: the shell, then the holes. With no rings it is the whole globe. */
export type Polygon = readonly Ring[];

export interface Geography {
  readonly points: readonly Vertex[];
  readonly lines: readonly Path[];
  readonly polygons: readonly Polygon[];
}

export const EMPTY: Geography = { points: [], lines: [], polygons: [] };
export const FULL_GLOBE: Geography = { ...EMPTY, polygons: [[]] };

export const ofPoint = (point: Vertex): Geography => ({ ...EMPTY, points: [point] });
export const ofLine = (line: Path): Geography => ({ ...EMPTY, lines: [line] });
export const ofPolygon = (polygon: Polygon): Geography => ({ ...EMPTY, polygons: [polygon] });

export const polygonHolds = (polygon: Polygon, place: Vector): boolean => polygon.every((ring) => ring.encloses(place));

export const partCount = ({ points, lines, polygons }: Geography): number =>
  points.length + lines.length + polygons.length;

export const isEmpty = (geography: Geography): boolean => partCount(geography) === 0;
export const isFullGlobe = ({ polygons }: Geography): boolean => polygons.some((rings) => rings.length === 0);

/** Of its highest part, or -1 if it is empty. */
export function dimensionOf({ points, lines, polygons }: Geography): number {
  return [points, lines, polygons].findLastIndex((parts) => parts.length > 0);
}

export function partsOf({ points, lines, polygons }: Geography): Geography[] {
  return [...points.map(ofPoint), ...lines.map(ofLine), ...polygons.map(ofPolygon)];
}

/** All the parts side by side. They may overlap, so the result is no proper geography yet. */
export function gather(geographies: readonly Geography[]): Geography {
  return {
    points: geographies.flatMap(({ points }) => points),
    lines: geographies.flatMap(({ lines }) => lines),
    polygons: geographies.flatMap(({ polygons }) => polygons),
  };
}

export const ringPathsOf = ({ polygons }: Geography): Path[] => polygons.flat().map(({ vertices }) => closed(vertices));

/** Each point as a path of one vertex, each line, and each ring with its first vertex repeated. */
export function pathsOf(geography: Geography): Path[] {
  return [...geography.points.map((point) => [point]), ...geography.lines, ...ringPathsOf(geography)];
}

/** Coordinates nested as in GeoJSON, whose names for the kinds these are. */
export type Geometry =
  | { readonly type: "Point"; readonly coordinates: Position }
  | { readonly type: "MultiPoint" | "LineString"; readonly coordinates: readonly Position[] }
  | { readonly type: "MultiLineString" | "Polygon"; readonly coordinates: readonly (readonly Position[])[] }
  | { readonly type: "MultiPolygon"; readonly coordinates: readonly (readonly (readonly Position[])[])[] }
  | { readonly type: "GeometryCollection"; readonly geometries: readonly Geometry[] };

export type Position = readonly [lng: number, lat: number];

/** In the order of their codes in well-known binary, from 1. */
export const GEOMETRY_TYPES = [
  "Point",
  "LineString",
  "Polygon",
  "MultiPoint",
  "MultiLineString",
  "MultiPolygon",
  "GeometryCollection",
] as const;

/** How many lists lie round a position. */
export const NESTING = { Point: 0, MultiPoint: 1, LineString: 1, MultiLineString: 2, Polygon: 2, MultiPolygon: 3 };

/** Collections inside collections, at most. */
export const DEEPEST_COLLECTION = 100;

export const NO_GEOMETRY: Geometry = { type: "GeometryCollection", geometries: [] };

export const positionOf = ({ lng, lat }: Vertex): Position => [lng, lat];

/** The simplest geometry that holds the parts. `trace` gives the positions that stand for a path. */
export function geometryOf(
  { points, lines, polygons }: Geography,
  trace: (path: Path) => Position[] = (path) => path.map(positionOf),
): Geometry {
  const group = (type: "Point" | "LineString" | "Polygon", parts: readonly unknown[]): Geometry[] => {
    if (parts.length === 0) return [];
    return [
      (parts.length === 1 ? { type, coordinates: parts[0] } : { type: `Multi${type}`, coordinates: parts }) as Geometry,
    ];
  };
  const rings = polygons.map((polygon) => polygon.map(({ vertices }) => trace(closed(vertices))));
  const geometries = [
    ...group(
      "Point",
      points.flatMap((point) => trace([point])),
    ),
    ...group("LineString", lines.map(trace)),
    ...group("Polygon", rings),
  ];
  const [only] = geometries;
  return only && geometries.length === 1 ? only : { type: "GeometryCollection", geometries };
}
