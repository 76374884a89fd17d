import { scalar, type FunctionDefinition, type FunctionTable } from "./definition.js";

const ONE = "geography GEOGRAPHY";
const TWO = "first GEOGRAPHY, second GEOGRAPHY";
const SPHEROID = "use_spheroid => BOOL = FALSE";
const READING = "oriented => BOOL = FALSE, planar => BOOL = FALSE, make_valid => BOOL = FALSE";
const BUFFERING = `${SPHEROID}, endcap => STRING = 'ROUND', side => STRING = 'BOTH'`;
const BOX = "STRUCT<xmin FLOAT64, ymin FLOAT64, xmax FLOAT64, ymax FLOAT64>";

const ofOne = (summary: string, result: string): FunctionDefinition => scalar(summary, `(${ONE}) -> ${result}`);
const ofTwo = (summary: string, result: string): FunctionDefinition => scalar(summary, `(${TWO}) -> ${result}`);
const measure = (summary: string, of: string): FunctionDefinition => scalar(summary, `(${of}, ${SPHEROID}) -> FLOAT64`);

function aggregate(summary: string, result: string): FunctionDefinition {
  return { kind: "aggregate", signatures: [`(${ONE}) -> ${result}`], summary, clauses: ["having"] };
}

export const GEOGRAPHY_FUNCTIONS: FunctionTable = {
  S2_CELLIDFROMPOINT: scalar(
    "The id of the S2 cell that holds a point.",
    "(point GEOGRAPHY, level => INT64 = 30) -> INT64",
  ),
  S2_COVERINGCELLIDS: scalar(
    "The ids of S2 cells that cover a geography.",
    `(${ONE}, min_level => INT64 = 0, max_level => INT64 = 30, max_cells => INT64 = 8, buffer => FLOAT64 = 0) -> ARRAY<INT64>`,
  ),
  ST_ANGLE: scalar(
    "The clockwise angle at the second point, in radians.",
    "(first GEOGRAPHY, corner GEOGRAPHY, last GEOGRAPHY) -> FLOAT64",
  ),
  ST_AREA: measure("The area of the polygons, in square metres.", ONE),
  ST_ASBINARY: ofOne("A geography as well-known binary.", "BYTES"),
  ST_ASGEOJSON: ofOne("A geography as GeoJSON.", "STRING"),
  ST_ASTEXT: ofOne("A geography as well-known text.", "STRING"),
  ST_AZIMUTH: ofTwo("The bearing from one point to another, in radians clockwise from north.", "FLOAT64"),
  ST_BOUNDARY: ofOne("The ends of the lines and the rings of the polygons.", "GEOGRAPHY"),
  ST_BOUNDINGBOX: ofOne("The least box of longitudes and latitudes round a geography.", BOX),
  ST_BUFFER: scalar(
    "What lies within so many metres of a geography.",
    `(${ONE}, radius FLOAT64, num_seg_quarter_circle => FLOAT64 = 8, ${BUFFERING}) -> GEOGRAPHY`,
  ),
  ST_BUFFERWITHTOLERANCE: scalar(
    "The same as ST_BUFFER, with as many sides as a tolerance asks for.",
    `(${ONE}, radius FLOAT64, tolerance_meters => FLOAT64, ${BUFFERING}) -> GEOGRAPHY`,
  ),
  ST_CENTROID: ofOne("The centre of mass of the parts of the highest dimension.", "GEOGRAPHY"),
  ST_CENTROID_AGG: aggregate("The centre of mass of all the geographies.", "GEOGRAPHY"),
  ST_CLOSESTPOINT: scalar(
    "The point of the first geography that is nearest to the second.",
    `(${TWO}, ${SPHEROID}) -> GEOGRAPHY`,
  ),
  ST_CLUSTERDBSCAN: {
    kind: "window",
    signatures: [`(${ONE}, epsilon FLOAT64, minimum_geographies INT64) -> INT64`],
    summary: "The number of the dense cluster that a geography belongs to.",
  },
  ST_CONTAINS: ofTwo("Whether the first covers the second, and their interiors meet.", "BOOL"),
  ST_CONVEXHULL: ofOne("The least convex geography that covers this one.", "GEOGRAPHY"),
  ST_COVEREDBY: ofTwo("Whether no point of the first lies outside the second.", "BOOL"),
  ST_COVERS: ofTwo("Whether no point of the second lies outside the first.", "BOOL"),
  ST_DIFFERENCE: ofTwo("What lies in the first and not in the second.", "GEOGRAPHY"),
  ST_DIMENSION: ofOne("0 for points, 1 for lines and 2 for polygons, whichever is highest; -1 if empty.", "INT64"),
  ST_DISJOINT: ofTwo("Whether two geographies share no point.", "BOOL"),
  ST_DISTANCE: measure("The shortest distance between two geographies, in metres.", TWO),
  ST_DUMP: scalar(
    "Each point, line and polygon on its own, or those of one dimension.",
    `(${ONE}, dimension INT64 = -1) -> ARRAY<GEOGRAPHY>`,
  ),
  ST_DWITHIN: scalar(
    "Whether two geographies come within so many metres of each other.",
    `(${TWO}, distance FLOAT64, ${SPHEROID}) -> BOOL`,
  ),
  ST_ENDPOINT: ofOne("The last point of a line.", "GEOGRAPHY"),
  ST_EQUALS: ofTwo("Whether two geographies are the same set of points.", "BOOL"),
  ST_EXTENT: aggregate("The least box of longitudes and latitudes round all the geographies.", BOX),
  ST_EXTERIORRING: ofOne("The outer ring of a polygon, as a line.", "GEOGRAPHY"),
  ST_GEOGFROM: scalar("Reads well-known text, well-known binary or GeoJSON.", [
    "(text STRING) -> GEOGRAPHY",
    "(wkb BYTES) -> GEOGRAPHY",
  ]),
  ST_GEOGFROMGEOJSON: scalar("Reads a GeoJSON geometry.", "(geojson STRING, make_valid => BOOL = FALSE) -> GEOGRAPHY"),
  ST_GEOGFROMTEXT: scalar("Reads well-known text.", `(wkt STRING, ${READING}) -> GEOGRAPHY`),
  ST_GEOGFROMWKB: scalar("Reads well-known binary, or its hexadecimal text.", [
    `(wkb BYTES, ${READING}) -> GEOGRAPHY`,
    `(hex STRING, ${READING}) -> GEOGRAPHY`,
  ]),
  ST_GEOGPOINT: scalar(
    "The point at a longitude and a latitude.",
    "(longitude FLOAT64, latitude FLOAT64) -> GEOGRAPHY",
  ),
  ST_GEOGPOINTFROMGEOHASH: scalar("The middle of a geohash's cell.", "(geohash STRING) -> GEOGRAPHY"),
  ST_GEOHASH: scalar("The geohash of a point.", "(point GEOGRAPHY, maxchars INT64 = 20) -> STRING"),
  ST_GEOMETRYTYPE: ofOne("The kind of a geography, such as ST_MultiPoint.", "STRING"),
  ST_HAUSDORFFDISTANCE: scalar(
    "How far a vertex of one geography can be from the other, in metres.",
    `(${TWO}, directed => BOOL = FALSE) -> FLOAT64`,
  ),
  ST_HAUSDORFFDWITHIN: scalar(
    "Whether the Hausdorff distance is at most so many metres.",
    `(${TWO}, distance FLOAT64, directed => BOOL = FALSE) -> BOOL`,
  ),
  ST_INTERIORRINGS: ofOne("The holes of a polygon, as lines.", "ARRAY<GEOGRAPHY>"),
  ST_INTERSECTION: ofTwo("What lies in both geographies.", "GEOGRAPHY"),
  ST_INTERSECTS: ofTwo("Whether two geographies share a point.", "BOOL"),
  ST_INTERSECTSBOX: scalar(
    "Whether a geography reaches into a box of longitudes and latitudes.",
    `(${ONE}, west FLOAT64, south FLOAT64, east FLOAT64, north FLOAT64) -> BOOL`,
  ),
  ST_ISCLOSED: ofOne("Whether a geography has parts, and none has a boundary.", "BOOL"),
  ST_ISCOLLECTION: ofOne("Whether a geography has several parts.", "BOOL"),
  ST_ISEMPTY: ofOne("Whether a geography has no points.", "BOOL"),
  ST_ISRING: ofOne("Whether a geography is one closed line that does not meet itself.", "BOOL"),
  ST_LENGTH: measure("The length of the lines, in metres.", ONE),
  ST_LINEINTERPOLATEPOINT: scalar(
    "The point at a fraction of a line.",
    "(line GEOGRAPHY, fraction FLOAT64) -> GEOGRAPHY",
  ),
  ST_LINELOCATEPOINT: scalar(
    "The fraction of a line at which it comes nearest to a point.",
    "(line GEOGRAPHY, point GEOGRAPHY) -> FLOAT64",
  ),
  ST_LINESUBSTRING: scalar(
    "The stretch of a line between two fractions.",
    "(line GEOGRAPHY, start_fraction FLOAT64, end_fraction FLOAT64) -> GEOGRAPHY",
  ),
  ST_MAKELINE: scalar("A line through points and lines, in order.", [
    `(${TWO}) -> GEOGRAPHY`,
    "(parts ARRAY<GEOGRAPHY>) -> GEOGRAPHY",
  ]),
  ST_MAKEPOLYGON: scalar(
    "A polygon whose shell and holes are these lines.",
    "(shell GEOGRAPHY, holes? ARRAY<GEOGRAPHY>) -> GEOGRAPHY",
  ),
  ST_MAKEPOLYGONORIENTED: scalar(
    "The polygon that lies to the left of these lines.",
    "(rings ARRAY<GEOGRAPHY>) -> GEOGRAPHY",
  ),
  ST_MAXDISTANCE: measure("The longest distance between vertices of two geographies, in metres.", TWO),
  ST_NPOINTS: ofOne("The same as ST_NUMPOINTS.", "INT64"),
  ST_NUMGEOMETRIES: ofOne("How many points, lines and polygons a geography has.", "INT64"),
  ST_NUMPOINTS: ofOne("How many vertices a geography has.", "INT64"),
  ST_PERIMETER: measure("The length of the polygons' rings, in metres.", ONE),
  ST_POINTN: scalar(
    "A vertex of a line, counted from 1, or from the end if negative.",
    "(line GEOGRAPHY, index INT64) -> GEOGRAPHY",
  ),
  ST_SIMPLIFY: scalar(
    "A geography with fewer vertices, which stays within a tolerance.",
    `(${ONE}, tolerance_meters FLOAT64) -> GEOGRAPHY`,
  ),
  ST_SNAPTOGRID: scalar("Moves each vertex to a grid of so many degrees.", `(${ONE}, grid_size FLOAT64) -> GEOGRAPHY`),
  ST_STARTPOINT: ofOne("The first point of a line.", "GEOGRAPHY"),
  ST_TOUCHES: ofTwo("Whether two geographies meet, but their interiors do not.", "BOOL"),
  ST_UNION: scalar("What lies in any of the geographies.", [
    `(${TWO}) -> GEOGRAPHY`,
    "(geographies ARRAY<GEOGRAPHY>) -> GEOGRAPHY",
  ]),
  ST_UNION_AGG: aggregate("What lies in any of the geographies.", "GEOGRAPHY"),
  ST_WITHIN: ofTwo("Whether the second contains the first.", "BOOL"),
  ST_X: ofOne("The longitude of a point.", "FLOAT64"),
  ST_Y: ofOne("The latitude of a point.", "FLOAT64"),
};
