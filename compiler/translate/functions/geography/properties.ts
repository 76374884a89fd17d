// The functions that measure, compare and print geographies.
import { r1, r3, s1, s2 } from "s2js";
import { isClosed } from "../../../base/geography/build.js";
import {
  dimensionOf,
  gather,
  geometryOf,
  isEmpty,
  isFullGlobe,
  ofPoint,
  partCount,
  pathsOf,
  polygonHolds,
  positionOf,
  ringPathsOf,
  type Geography,
} from "../../../base/geography/geography.js";
import { geohashOf } from "../../../base/geography/geohash.js";
import { writeGeoJson } from "../../../base/geography/geojson.js";
import {
  areaOf,
  boxOf,
  fractionAlong,
  lengthOf,
  pathMeetsRectangle,
  type Box,
} from "../../../base/geography/measure.js";
import { refuseShape } from "../../../base/geography/refusal.js";
import { contains, covers, distance, equals, intersects, touches } from "../../../base/geography/relate.js";
import {
  arc,
  areAntipodal,
  cellOf,
  clockwiseAngle,
  coincide,
  EARTH_RADIUS,
  toRadians,
  vertexAt,
  vertexOf,
  type Vector,
  type Vertex,
} from "../../../base/geography/sphere.js";
import { writeWkb } from "../../../base/geography/wkb.js";
import { checkSphere, fail, onlyLine, onlyPoint, type GeographyFunction } from "./routine.js";

const NORTH_POLE = new r3.Vector(0, 0, 1);
const LONGEST_GEOHASH = 20n;
const DEEPEST_CELL_LEVEL = 30n;

const inMetres = (radians: number | undefined): number | undefined => radians && radians * EARTH_RADIUS;
const greatest = (numbers: readonly number[]): number => numbers.reduce((most, number) => Math.max(most, number), 0);
const isWithin = (radians: number | undefined, metres: number): boolean => (inMetres(radians) ?? NaN) <= metres;
const vertexCount = (geography: Geography): bigint => BigInt(pathsOf(geography).flat().length);

/** BigQuery keeps only a place's vector, so the degrees that it gives back can differ in the last bit from those it got. */
const asStored = ({ at }: Vertex): Vertex => vertexOf(at);

function binaryOf(geography: Geography): Uint8Array {
  if (isFullGlobe(geography)) refuseShape("ST_ASBINARY of the whole globe");
  return writeWkb(geometryOf(geography, (path) => path.map(asStored).map(positionOf)));
}

function onSphere(measure: (geography: Geography) => number): GeographyFunction {
  return (geography: Geography, useSpheroid: boolean) => {
    checkSphere(useSpheroid);
    return measure(geography);
  };
}

function maxDistance(a: Geography, b: Geography, useSpheroid: boolean): number | undefined {
  checkSphere(useSpheroid);
  if (isEmpty(a) || isEmpty(b)) return undefined;
  const others = pathsOf(b).flat();
  return inMetres(
    greatest(
      pathsOf(a)
        .flat()
        .map(({ at }) => greatest(others.map((other) => arc(at, other.at)))),
    ),
  );
}

function hausdorff(a: Geography, b: Geography, directed: boolean): number | undefined {
  if (isEmpty(a) || isEmpty(b)) return undefined;
  const farthest = (from: Geography, to: Geography): number =>
    greatest(
      pathsOf(from)
        .flat()
        .map((vertex) => distance(ofPoint(vertex), to) ?? 0),
    );
  return Math.max(farthest(a, b), directed ? 0 : farthest(b, a));
}

const hasDirection = (a: Vector, b: Vector): boolean => !coincide(a, b) && !areAntipodal(a, b);

function angle(...points: Geography[]): number | undefined {
  const [from, corner, to] = points.map((point) => onlyPoint(point).at) as [Vector, Vector, Vector];
  return hasDirection(corner, from) && hasDirection(corner, to) ? clockwiseAngle(from, corner, to) : undefined;
}

function azimuth(first: Geography, second: Geography): number | undefined {
  const [from, to] = [onlyPoint(first).at, onlyPoint(second).at];
  if (!hasDirection(from, to)) return undefined;
  const bearing = clockwiseAngle(NORTH_POLE, from, to);
  // Rounding can put a place that is due north a hair to the west.
  return onlyPoint(first).lng === onlyPoint(second).lng && bearing > 1.5 * Math.PI ? 0 : bearing;
}

function intersectsBox(geography: Geography, west: number, south: number, east: number, north: number): boolean {
  const [corner, opposite] = [vertexAt(west, south), vertexAt(east, north)];
  const inRange = [west, east].filter((lng) => Math.abs(lng) <= 180).length;
  if (inRange === 0 || (inRange === 1 && !(east >= west && east - west <= 360))) {
    fail("The longitudes must lie between -180 and 180, or one must, and the other at most 360 degrees away.");
  }
  if (south > north) return false;
  const longitudes =
    east - west >= 360
      ? s1.Interval.fullInterval()
      : s1.Interval.fromEndpoints(toRadians(corner.lng), toRadians(opposite.lng));
  const latitudes = new r1.Interval(toRadians(south), toRadians(north));
  const box = new s2.Rect(latitudes, longitudes);
  return (
    pathsOf(geography).some((path) => pathMeetsRectangle(path, box)) ||
    geography.polygons.some((polygon) => polygonHolds(polygon, corner.at))
  );
}

function isRing(geography: Geography): boolean {
  const [line] = geography.lines;
  if (!line || partCount(geography) > 1 || !isClosed(line)) return false;
  // A line has a vertex wherever it meets itself.
  return new Set(line.map(({ lng, lat }) => `${lng} ${lat}`)).size === line.length - 1;
}

function cellId(point: Geography, level: bigint): bigint {
  if (level < 0n || level > DEEPEST_CELL_LEVEL) fail(`The level must be from 0 to ${DEEPEST_CELL_LEVEL}.`);
  return BigInt.asIntN(64, s2.cellid.parent(cellOf(onlyPoint(point)), Number(level)));
}

export const PROPERTIES: Readonly<Record<string, GeographyFunction>> = {
  S2_CELLIDFROMPOINT: cellId,
  ST_ANGLE: angle,
  ST_AREA: onSphere((geography) => areaOf(geography) * EARTH_RADIUS ** 2),
  ST_ASBINARY: binaryOf,
  ST_ASGEOJSON: writeGeoJson,
  ST_AZIMUTH: azimuth,
  ST_BOUNDINGBOX: boxOf,
  ST_CONTAINS: contains,
  ST_COVEREDBY: (a: Geography, b: Geography) => covers(b, a),
  ST_COVERS: covers,
  ST_DIMENSION: (geography: Geography) => BigInt(dimensionOf(geography)),
  ST_DISJOINT: (a: Geography, b: Geography) => !intersects(a, b),
  ST_DISTANCE: (a: Geography, b: Geography, useSpheroid: boolean) =>
    useSpheroid ? refuseShape("ST_DISTANCE on the spheroid") : inMetres(distance(a, b)),
  ST_DWITHIN(a: Geography, b: Geography, metres: number, useSpheroid: boolean) {
    checkSphere(useSpheroid);
    return isWithin(distance(a, b), metres);
  },
  ST_EQUALS: equals,
  ST_GEOHASH: (point: Geography, length: bigint) =>
    isEmpty(point)
      ? null
      : geohashOf(
          asStored(onlyPoint(point)),
          Number(length >= 1n && length <= LONGEST_GEOHASH ? length : LONGEST_GEOHASH),
        ),
  ST_GEOMETRYTYPE: (geography: Geography) => `ST_${geometryOf(geography).type}`,
  ST_HAUSDORFFDISTANCE: (a: Geography, b: Geography, directed: boolean) => inMetres(hausdorff(a, b, directed)),
  ST_HAUSDORFFDWITHIN: (a: Geography, b: Geography, metres: number, directed: boolean) =>
    isWithin(hausdorff(a, b, directed), metres),
  ST_INTERSECTS: intersects,
  ST_INTERSECTSBOX: intersectsBox,
  ST_ISCLOSED: (geography: Geography) =>
    !isEmpty(geography) && geography.lines.every(isClosed) && ringPathsOf(geography).length === 0,
  ST_ISCOLLECTION: (geography: Geography) => partCount(geography) > 1,
  ST_ISEMPTY: isEmpty,
  ST_ISRING: isRing,
  ST_LENGTH: onSphere(({ lines }) => lengthOf(lines) * EARTH_RADIUS),
  ST_LINELOCATEPOINT: (line: Geography, point: Geography) => fractionAlong(onlyLine(line), onlyPoint(point).at),
  ST_MAXDISTANCE: maxDistance,
  ST_NPOINTS: vertexCount,
  ST_NUMGEOMETRIES: (geography: Geography) => BigInt(partCount(geography)),
  ST_NUMPOINTS: vertexCount,
  ST_PERIMETER: onSphere((geography) => lengthOf(ringPathsOf(geography)) * EARTH_RADIUS),
  ST_TOUCHES: touches,
  ST_WITHIN: (a: Geography, b: Geography) => contains(b, a),
  ST_X: (point: Geography) => asStored(onlyPoint(point)).lng,
  ST_Y: (point: Geography) => asStored(onlyPoint(point)).lat,
};

/** Takes the list of a group's values that are not NULL. A box half way round the globe goes all the way. */
export function extent(geographies: readonly Geography[]): Box | undefined {
  const box = boxOf(gather(geographies));
  return box && box[2] - box[0] >= 180 ? [-180, box[1], 180, box[3]] : box;
}
