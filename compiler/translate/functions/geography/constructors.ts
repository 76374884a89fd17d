// The functions that give a geography.
import { lineOf, polygonOf } from "../../../base/geography/build.js";
import {
  dimensionOf,
  EMPTY,
  FULL_GLOBE,
  isEmpty,
  ofLine,
  ofPoint,
  ofPolygon,
  partCount,
  partsOf,
  pathsOf,
  ringPathsOf,
  type Geography,
  type Path,
  type Ring,
} from "../../../base/geography/geography.js";
import { middleOfGeohash } from "../../../base/geography/geohash.js";
import { centroidOf, placeAlong } from "../../../base/geography/measure.js";
import { difference, intersection, union } from "../../../base/geography/overlay.js";
import { refuseShape } from "../../../base/geography/refusal.js";
import { intersects, nearestPair } from "../../../base/geography/relate.js";
import { buffer, convexHull, errorShareOf } from "../../../base/geography/shapes.js";
import { closed, coincide, EARTH_RADIUS, vertexAt, vertexOf } from "../../../base/geography/sphere.js";
import { fromAnyFormat, fromGeoJson, fromWkb, fromWkt } from "../../../base/geography/value.js";
import { checkSphere, fail, onlyLine, onlyPolygon, type GeographyFunction } from "./routine.js";

type Geographies = readonly (Geography | null)[];

const present = (geographies: Geographies): Geography[] => geographies.filter((geography) => geography !== null);
const allPresent = (geographies: Geographies): geographies is readonly Geography[] => !geographies.includes(null);

/** The arguments of a function that takes either two geographies or an array. */
const listed = (first: Geography | Geographies, second?: Geography): Geographies =>
  second ? [first as Geography, second] : (first as Geographies);

function makeLine(parts: Geographies): Geography | undefined {
  if (!allPresent(parts)) return undefined;
  if (parts.some((part) => partCount(part) > 1 || part.polygons.length > 0))
    fail("Each input must be one point or one line.");
  return union([lineOf(parts.flatMap(pathsOf).flat())]);
}

/** An empty geography stands for a ring round the whole globe. */
function makePolygon(rings: Geographies, oriented: boolean): Geography | undefined {
  if (!allPresent(rings)) return undefined;
  const [shell = EMPTY, ...holes] = rings;
  if (!isEmpty(shell)) return ofPolygon(polygonOf(rings.map(onlyLine), { oriented }));
  if (rings.length === 0) return EMPTY;
  if (oriented) return holes.length > 0 ? makePolygon(holes, oriented) : FULL_GLOBE;
  return difference(FULL_GLOBE, union(holes.map((hole) => ofPolygon(polygonOf([onlyLine(hole)], {})))));
}

function pointAt(geography: Geography, index: bigint): Geography {
  const line = onlyLine(geography);
  const vertex = index === 0n ? undefined : line.at(Number(index > 0n ? index - 1n : index));
  return ofPoint(vertex ?? fail(`A line of ${line.length} vertices has none at ${index}.`));
}

function checkedFraction(fraction: number): number {
  return fraction >= 0 && fraction <= 1 ? fraction : fail(`A fraction must be from 0 to 1, but is ${fraction}.`);
}

function stretchOf(line: Path, from: number, to: number): Geography {
  if (checkedFraction(from) > checkedFraction(to)) fail("The end must not come before the start.");
  const [start, end] = [placeAlong(line, from), placeAlong(line, to)];
  return lineOf([start.vertex, ...line.slice(start.next, end.next), end.vertex]);
}

/** BigQuery gives every ring counter-clockwise here, holes too. */
const ringAsLine = (ring: Ring): Geography =>
  ofLine(closed((ring.isCounterClockwise ? ring : ring.reversed()).vertices));

function boundaryOf(geography: Geography): Geography {
  const ends = geography.lines.flatMap((line) => {
    const [first, last] = [line[0], line.at(-1)];
    return first && last && !coincide(first.at, last.at) ? [first, last] : [];
  });
  return union([{ ...EMPTY, points: ends, lines: ringPathsOf(geography) }]);
}

function closestPoint(a: Geography, b: Geography, useSpheroid: boolean): Geography | undefined {
  checkSphere(useSpheroid);
  if (intersects(a, b)) {
    const [shared] = pathsOf(intersection(a, b)).flat();
    return ofPoint(shared ?? vertexAt(0, 0));
  }
  const [place] = nearestPair(a, b) ?? [];
  return (
    place &&
    ofPoint(
      pathsOf(a)
        .flat()
        .find(({ at }) => at === place) ?? vertexOf(place),
    )
  );
}

function buffered(errorShare: (radius: number, precision: number) => number): GeographyFunction {
  return (
    geography: Geography,
    radius: number,
    precision: number,
    useSpheroid: boolean,
    endcap: string,
    side: string,
  ) => {
    checkSphere(useSpheroid);
    if (!Number.isFinite(radius)) fail("The radius must be a finite number.");
    if (!(precision > 0)) fail("The number of segments and the tolerance must be positive.");
    if (!/^(?:round|flat)$/i.test(endcap)) fail("endcap must be ROUND or FLAT.");
    if (!/^(?:both|left|right)$/i.test(side)) fail("side must be BOTH, LEFT or RIGHT.");
    return buffer(geography, radius / EARTH_RADIUS, errorShare(radius, precision));
  };
}

function snapToGrid(geography: Geography, size: number): Geography {
  if (!(size > 0)) fail("The grid size must be positive.");
  const decimals = Math.round(-Math.log10(size));
  if (decimals < 0 || decimals > 10) refuseShape("ST_SNAPTOGRID with a grid above 1 degree or below 1e-10");
  // BigQuery also bends an edge towards any vertex that comes near it.
  if (dimensionOf(geography) > 0) refuseShape("ST_SNAPTOGRID on lines or polygons");
  const snap = (degrees: number): number =>
    (Math.sign(degrees) * Math.round(Math.abs(degrees) * 10 ** decimals)) / 10 ** decimals;
  return union([{ ...EMPTY, points: geography.points.map(({ lng, lat }) => vertexAt(snap(lng), snap(lat))) }]);
}

function centroid(geographies: readonly Geography[]): Geography {
  const centre = centroidOf(geographies);
  return centre ? ofPoint(centre) : EMPTY;
}

export const CONSTRUCTORS: Readonly<Record<string, GeographyFunction>> = {
  ST_BOUNDARY: boundaryOf,
  ST_BUFFER: buffered((_, segments) => errorShareOf(4 * segments)),
  ST_BUFFERWITHTOLERANCE: buffered((radius, tolerance) => tolerance / Math.abs(radius)),
  ST_CENTROID: (geography: Geography) => centroid([geography]),
  ST_CLOSESTPOINT: closestPoint,
  ST_CONVEXHULL: (geography: Geography) => (isEmpty(geography) ? null : convexHull(geography)),
  ST_DIFFERENCE: difference,
  ST_DUMP: (geography: Geography, dimension: bigint) =>
    partsOf(geography).filter((part) => dimension === -1n || dimensionOf(part) === Number(dimension)),
  ST_ENDPOINT: (line: Geography) => pointAt(line, -1n),
  ST_EXTERIORRING: (polygon: Geography) => ({
    ...EMPTY,
    lines: ringPathsOf(ofPolygon(onlyPolygon(polygon).slice(0, 1))),
  }),
  ST_GEOGFROM: (input: string | Uint8Array) => fromAnyFormat(input),
  ST_GEOGFROMGEOJSON: fromGeoJson,
  ST_GEOGFROMTEXT: (text: string, oriented: boolean, planar: boolean, makeValid: boolean) =>
    fromWkt(text, { oriented, planar, makeValid }),
  ST_GEOGFROMWKB: (input: string | Uint8Array, oriented: boolean, planar: boolean, makeValid: boolean) =>
    fromWkb(input, { oriented, planar, makeValid }),
  ST_GEOGPOINT: (lng: number, lat: number) => ofPoint(vertexAt(lng, lat)),
  ST_GEOGPOINTFROMGEOHASH: (hash: string) => ofPoint(middleOfGeohash(hash)),
  ST_INTERIORRINGS: (polygon: Geography) => onlyPolygon(polygon).slice(1).map(ringAsLine),
  ST_INTERSECTION: intersection,
  ST_LINEINTERPOLATEPOINT: (line: Geography, fraction: number) =>
    isEmpty(line) ? line : stretchOf(onlyLine(line), fraction, fraction),
  ST_LINESUBSTRING: (line: Geography, from: number, to: number) => stretchOf(onlyLine(line), from, to),
  ST_MAKELINE: (first: Geography | Geographies, second?: Geography) => makeLine(listed(first, second)),
  ST_MAKEPOLYGON: (shell: Geography, holes: Geographies = []) => makePolygon([shell, ...holes], false),
  ST_MAKEPOLYGONORIENTED: (rings: Geographies) => makePolygon(rings, true),
  ST_POINTN: pointAt,
  ST_SNAPTOGRID: snapToGrid,
  ST_STARTPOINT: (line: Geography) => pointAt(line, 1n),
  ST_UNION: (first: Geography | Geographies, second?: Geography) => union(present(listed(first, second))),
};

/** Each takes the list of a group's values that are not NULL. */
export const AGGREGATED_CONSTRUCTORS = { ST_CENTROID_AGG: centroid, ST_UNION_AGG: union };
