// Makes a proper geography of coordinates that a user gave: checks the polygons, orients their rings, removes overlaps.
import { ValueError } from "../values.js";
import { arrange, middleOf, sidesOf } from "./arrangement.js";
import {
  EMPTY,
  gather,
  ofLine,
  ofPoint,
  ofPolygon,
  Ring,
  type Geography,
  type Geometry,
  type Path,
  type Polygon,
  type Position,
} from "./geography.js";
import { followMap } from "./geojson.js";
import { union } from "./overlay.js";
import { refuseShape } from "./refusal.js";
import { areAntipodal, closed, coincide, pairsOf, vertexAt } from "./sphere.js";

export interface BuildOptions {
  /** A ring encloses what lies on its left, rather than the smaller part of the sphere. */
  readonly oriented?: boolean;
  /** Edges are straight on a map. */
  readonly planar?: boolean;
  readonly makeValid?: boolean;
}

export function buildGeography(geometry: Geometry, options: BuildOptions): Geography {
  if (options.oriented && (options.planar || options.makeValid)) {
    throw new ValueError("oriented can't be TRUE together with planar or make_valid.");
  }
  if (geometry.type === "Point") return ofPoint(vertexAt(...geometry.coordinates));
  const pathOf = (positions: readonly Position[]): Path => {
    const path = positions.map((position) => vertexAt(...position));
    return options.planar ? followMap(path) : path;
  };
  const shapes = {
    line: (positions: readonly Position[]) => lineOf(pathOf(positions)),
    polygons(polygons: readonly (readonly (readonly Position[])[])[]): Geography {
      const paths = polygons.map((rings) => rings.map(pathOf));
      if (!options.makeValid && !paths.flat().every(isClosed)) invalid("a ring must end where it starts");
      return unlessRepaired(options, () => withoutOverlap(paths.map((rings) => polygonOf(rings, options))));
    },
  };
  return union([collect(geometry, shapes)]);
}

/** A geography that was built before, and so needs no checks. */
export function trustedGeography(geometry: Geometry): Geography {
  const pathOf = (positions: readonly Position[]): Path => positions.map((position) => vertexAt(...position));
  return collect(geometry, {
    line: (positions) => ofLine(pathOf(positions)),
    polygons: (polygons) => ({
      ...EMPTY,
      polygons: polygons.map((rings) => rings.map((ring) => new Ring(pathOf(ring.slice(0, -1))))),
    }),
  });
}

interface Shapes {
  line(positions: readonly Position[]): Geography;
  polygons(polygons: readonly (readonly (readonly Position[])[])[]): Geography;
}

function collect(geometry: Geometry, shapes: Shapes): Geography {
  switch (geometry.type) {
    case "Point":
      return ofPoint(vertexAt(...geometry.coordinates));
    case "MultiPoint":
      return { ...EMPTY, points: geometry.coordinates.map((position) => vertexAt(...position)) };
    case "LineString":
      return shapes.line(geometry.coordinates);
    case "MultiLineString":
      return gather(geometry.coordinates.map(shapes.line));
    case "Polygon":
      return collect({ type: "MultiPolygon", coordinates: [geometry.coordinates] }, shapes);
    case "MultiPolygon":
      return shapes.polygons(geometry.coordinates.filter((rings) => rings.length > 0));
    case "GeometryCollection":
      return gather(geometry.geometries.map((member) => collect(member, shapes)));
  }
}

/** How BigQuery repairs a polygon is not documented, so `make_valid` takes only those that need no more than closing. */
function unlessRepaired({ makeValid }: BuildOptions, build: () => Geography): Geography {
  try {
    return build();
  } catch (error) {
    if (makeValid && error instanceof ValueError) refuseShape("make_valid on a polygon that needs repair");
    throw error;
  }
}

export function isClosed(path: Path): boolean {
  const [first, last] = [path[0], path.at(-1)];
  return first !== undefined && last !== undefined && coincide(first.at, last.at);
}

function withoutRepeats(path: Path): Path {
  if (pairsOf(path).some(([a, b]) => areAntipodal(a.at, b.at))) {
    throw new ValueError("An edge of a geography must span less than 180 degrees.");
  }
  return path.filter((vertex, index) => index === 0 || !coincide(vertex.at, (path[index - 1] ?? vertex).at));
}

/** A line that goes nowhere is a point. It may still overlap itself. */
export function lineOf(path: Path): Geography {
  const vertices = withoutRepeats(path);
  return vertices.length < 2 ? { ...EMPTY, points: vertices } : ofLine(vertices);
}

/** The first path is the shell. A path that is not closed gets a last edge. */
export function polygonOf(paths: readonly Path[], { oriented }: BuildOptions): Polygon {
  const given = paths.map((path) => new Ring(withoutRepeats(isClosed(path) ? path : closed(path)).slice(0, -1)));
  if (given.some(({ vertices }) => vertices.length < 3)) invalid("a ring needs three different vertices");
  const { nodes, edges, hasCrossings } = arrange([ofPolygon(given)]);
  if (hasCrossings) invalid("its edges cross");
  if (edges.some(({ passes }) => passes.length > 1)) invalid("two of its edges overlap");

  const ringOf = ({ passes: [pass] }: (typeof edges)[number]): Ring | undefined =>
    pass?.source.kind === "ring" ? pass.source.ring : undefined;
  if (nodes.some((node) => node.edges.length > 2 * new Set(node.edges.map(ringOf)).size)) {
    invalid("a ring passes through a vertex twice");
  }

  const rings = given.map((ring, index) =>
    oriented || ring.isCounterClockwise === (index === 0) ? ring : ring.reversed(),
  );
  // Each stretch of a ring, from one contact with another ring to the next, must lie inside all the others.
  for (const [index, edge] of edges.entries()) {
    const startsStretch = edge.from.edges.length > 2 || edges[index - 1]?.to !== edge.from;
    if (startsStretch && rings.some((ring, at) => given[at] !== ringOf(edge) && !ring.encloses(middleOf(edge)))) {
      invalid("its holes must lie inside its first ring, and outside each other");
    }
  }
  return rings;
}

function withoutOverlap(polygons: readonly Polygon[]): Geography {
  const geography = { ...EMPTY, polygons };
  if (polygons.length < 2) return geography;
  const sides = sidesOf(arrange([geography]).edges, geography, 0);
  if ([...sides.values()].some(({ left, right }) => left > 1 || right > 1))
    invalid("the polygons of a MULTIPOLYGON overlap");
  return geography;
}

function invalid(cause: string): never {
  throw new ValueError(`Invalid polygon: ${cause}.`);
}
