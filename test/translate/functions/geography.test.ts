import { describe, expect, test } from "@jest/globals";
import { errorOf, rowsOf } from "../../support/sql.js";
import { check } from "../check.js";

/** `<POINT(1 2)>` in a case stands for that geography. */
const sqlOf = (text) => `SELECT ${text.replace(/<([A-Za-z][^<>]*[)Yye])>/g, "ST_GEOGFROMTEXT('$1')")}`;
const cases = (list) => test.each(list)("%s", (text, expected) => check(sqlOf(text), expected));

const SQUARE = "<POLYGON((0 0, 6 0, 6 6, 0 6, 0 0))>";
const FRAME = "<POLYGON((0 0, 6 0, 6 6, 0 6, 0 0), (2 2, 4 2, 4 4, 2 2))>";
const OCTANT = "<POLYGON((0 0, 90 0, 0 90, 0 0))>";
const RADIUS = 6_371_010;

describe("reading and writing", () => {
  cases([
    [
      "ST_GEOGPOINT(370.5, -0.0), ST_GEOGPOINT(0.1 + 0.2, 1e-5), ST_GEOGPOINT(NULL, 1)",
      "POINT(10.5 0) POINT(0.3 1e-05) NULL",
    ],
    ["ST_X(ST_GEOGPOINT(1, 1)), ST_Y(ST_GEOGPOINT(1, 1))", "0.9999999999999998 1"],
    ["ST_GEOGPOINT(0, 90.5)", /ST_GEOGPOINT failed: Latitude must be between -90 and 90/],
    ["<point empty>, <LINESTRING(3 3, 3 3)>", "GEOMETRYCOLLECTION EMPTY POINT(3 3)"],
    ["<MULTIPOINT((7 7), 0 0, 7 7)>", "MULTIPOINT(0 0, 7 7)"],
    ["<POLYGON((0 0, 0 3, 3 0, 0 0))>", "POLYGON((3 0, 0 3, 0 0, 3 0))"],
    [FRAME, "POLYGON((0 0, 6 0, 6 6, 0 6, 0 0), (4 4, 4 2, 2 2, 4 4))"],
    [
      "<GEOMETRYCOLLECTION(LINESTRING(0 0, 3 0), POINT(3 0), POINT(9 9))>",
      "GEOMETRYCOLLECTION(POINT(9 9), LINESTRING(0 0, 3 0))",
    ],
    ["<LINESTRING(-1 0, 1 0, 0 1, 0 -1)>", "LINESTRING(-1 0, 0 0, 1 0, 0 1, 0 0, 0 -1)"],
    ["<POINT(1 2 3)>", /expected '\)', but found '3'/],
    ["<POLYGON((0 0, 1 0, 1 1))>", /must end where it starts/],
    ["<POLYGON((0 0, 2 2, 2 0, 0 2, 0 0))>", /its edges cross/],
    ["<POLYGON((0 0, 1 0, 1 1, 0 0), (5 5, 6 5, 6 6, 5 5))>", /holes must lie inside/],
    ["<MULTIPOLYGON(((0 0, 4 0, 0 4, 0 0)), ((1 1, 2 1, 1 2, 1 1)))>", /overlap/],
    ["<LINESTRING(0 0, 180 0)>", /less than 180 degrees/],
    ["SAFE.ST_GEOGFROMTEXT('POINT(1')", "NULL"],
    ["ST_GEOGFROMTEXT('POLYGON((0 0, 1 0, 1 1))', make_valid => TRUE)", "POLYGON((0 0, 1 0, 1 1, 0 0))"],
    ["TO_HEX(ST_ASBINARY(<POINT(0 -2)>))", "0101000000000000000000000000000000000000c0"],
    ["ST_GEOGFROM('00000000013FF0000000000000C000000000000000')", "POINT(1 -2)"],
    [
      `ST_EQUALS(ST_GEOGFROMWKB(ST_ASBINARY(ST_UNION(${FRAME}, <MULTIPOINT(8 8, 9 9)>))), ST_UNION(${FRAME}, <MULTIPOINT(8 8, 9 9)>))`,
      "true",
    ],
    ["ST_GEOGFROMWKB(b'\\x01\\x02\\x00\\x00\\x00\\xff\\xff\\xff\\xff')", /end too soon/],
    ["ST_ASGEOJSON(<LINESTRING(5 0, 5 9)>)", '{ "type": "LineString", "coordinates": [ [5, 0], [5, 9] ] } '],
    [
      `ST_GEOGFROMGEOJSON('{"type": "LineString", "coordinates": [[0, 50], [0.5, 50]]}')`,
      "LINESTRING(0 50, 0.25 50, 0.5 50)",
    ],
    [`ST_GEOGFROMGEOJSON('{"type": "Feature"}')`, /its type must be Point/],
    ["ST_GEOHASH(<POINT(10.40744 57.64911)>, 11), ST_GEOGPOINTFROMGEOHASH('s')", "u4pruydqqvj POINT(22.5 22.5)"],
    ["S2_CELLIDFROMPOINT(<POINT(0 0)>, level => 0)", String(2n ** 60n)],
    ["TO_JSON_STRING([ST_GEOGPOINT(0.1 + 0.2, 2)])", '["POINT(0.3 2)"]'],
    ["<POINT(0 0)> = <POINT(0 0)>", /does not support values of type GEOGRAPHY/],
  ]);
});

test.each([
  ["ST_DISTANCE(<POINT(10 0)>, <POINT(100 0)>)", (Math.PI / 2) * RADIUS],
  ["ST_DISTANCE(<LINESTRING(-5 0, 5 0)>, <POINT(1 30)>)", (Math.PI / 6) * RADIUS],
  ["ST_DISTANCE(<LINESTRING(-5 0, 5 0)>, <LINESTRING(1 30, 1 60)>)", (Math.PI / 6) * RADIUS],
  [`1 + ST_DISTANCE(${SQUARE}, <POINT(1 1)>)`, 1],
  ["ST_MAXDISTANCE(<POINT(0 0)>, <LINESTRING(10 0, 60 0)>)", (Math.PI / 3) * RADIUS],
  ["ST_HAUSDORFFDISTANCE(<POINT(0 0)>, <LINESTRING(0 0, 60 0)>)", (Math.PI / 3) * RADIUS],
  ["ST_LENGTH(<LINESTRING(170 0, -170 0, -170 70)>)", (Math.PI / 2) * RADIUS],
  [`ST_PERIMETER(${OCTANT})`, 1.5 * Math.PI * RADIUS],
  [`ST_AREA(${OCTANT})`, (Math.PI / 2) * RADIUS ** 2],
  [`ST_AREA(ST_DIFFERENCE(<fullglobe>, ${OCTANT}))`, 3.5 * Math.PI * RADIUS ** 2],
  ["ST_AREA(ST_GEOGFROMTEXT('POLYGON((0 0, 0 90, 90 0, 0 0))', oriented => TRUE))", 3.5 * Math.PI * RADIUS ** 2],
  [`ST_Y(ST_CENTROID(${OCTANT}))`, (Math.asin(1 / Math.sqrt(3)) * 180) / Math.PI],
  ["ST_AZIMUTH(<POINT(5 5)>, <POINT(5 1)>)", Math.PI],
  ["ST_ANGLE(<POINT(0 1)>, <POINT(0 0)>, <POINT(1 0)>)", Math.PI / 2],
  ["ST_LINELOCATEPOINT(<LINESTRING(0 0, 8 0)>, <POINT(2 3)>)", 0.25],
  ["ST_MAXDISTANCE(<POINT(20 50)>, ST_BUFFER(<POINT(20 50)>, 700))", 700],
  ["ST_BOUNDINGBOX(<LINESTRING(-45 45, 45 45)>).ymax", (Math.atan(Math.SQRT2) * 180) / Math.PI],
])("%s", async (text, expected) => {
  const [[value]] = await rowsOf(sqlOf(text));
  expect(value / expected).toBeCloseTo(1, 10);
});

describe("predicates", () => {
  const relations = (a, b) =>
    ["INTERSECTS", "TOUCHES", "COVERS", "CONTAINS"].map((name) => `ST_${name}(${a}, ${b})`).join();
  cases([
    [relations(FRAME, "<POINT(1 5)>"), "true false true true"],
    [relations(FRAME, "<POINT(3 0)>"), "true true true false"],
    [relations(FRAME, "<POINT(3.5 2.5)>"), "false false false false"],
    [relations(FRAME, "<POINT EMPTY>"), "false false false false"],
    [relations(SQUARE, FRAME), "true false true true"],
    [relations(FRAME, SQUARE), "true false false false"],
    [relations(SQUARE, "<POLYGON((6 1, 9 1, 6 2, 6 1))>"), "true true false false"],
    [relations(SQUARE, "<LINESTRING(1 0, 2 0)>"), "true true true false"],
    [relations("<LINESTRING(0 0, 4 0)>", "<POINT(4 0)>"), "true true true false"],
    [relations("<LINESTRING(0 0, 4 0)>", "<LINESTRING(2 -1, 2 1)>"), "true false false false"],
    [relations("<fullglobe>", SQUARE), "true false true true"],
    ["ST_EQUALS(<LINESTRING(0 0, 4 0)>, <LINESTRING(4 0, 1 0, 0 0)>)", "true"],
    ["ST_DWITHIN(<POINT(0 0)>, <POINT(0 1)>, 111195), ST_DWITHIN(<POINT(0 0)>, <POINT(0 1)>, 111196)", "false true"],
    [
      "ST_INTERSECTSBOX(<LINESTRING(-45 45, 45 45)>, -1, 54, 1, 55), ST_INTERSECTSBOX(<LINESTRING(-45 45, 45 45)>, -1, 44, 1, 46)",
      "true false",
    ],
    [`ST_INTERSECTSBOX(${SQUARE}, 1, 1, 2, 2), ST_INTERSECTSBOX(<POINT(179 0)>, 170, -1, 190, 1)`, "true true"],
    ["ST_ISRING(<LINESTRING(0 0, 1 0, 1 1, 0 0)>), ST_ISRING(<LINESTRING(0 0, 2 2, 2 0, 0 2, 0 0)>)", "true false"],
  ]);
});

describe("making shapes", () => {
  cases([
    [`ST_INTERSECTION(${SQUARE}, <LINESTRING(3 -3, 3 3)>)`, "LINESTRING(3 0, 3 3)"],
    [`ST_INTERSECTION(${SQUARE}, <POLYGON((6 0, 9 0, 9 -3, 6 0))>)`, "POINT(6 0)"],
    [`ST_DIFFERENCE(<LINESTRING(3 -3, 3 3)>, ${SQUARE})`, "LINESTRING(3 -3, 3 0)"],
    [`ST_ISEMPTY(ST_DIFFERENCE(${FRAME}, ${SQUARE})), ST_NUMPOINTS(ST_DIFFERENCE(${SQUARE}, ${FRAME}))`, "true 4"],
    [`ST_GEOMETRYTYPE(ST_UNION([${SQUARE}, NULL, <POLYGON((6 0, 9 0, 6 6, 6 0))>]))`, "ST_Polygon"],
    [`ST_NUMGEOMETRIES(ST_UNION(${SQUARE}, <POLYGON((6 0, 9 0, 9 -3, 6 0))>))`, "2"],
    [
      "ST_MAKELINE([<POINT(0 0)>, <LINESTRING(1 1, 2 1)>]), ST_MAKELINE([<POINT(0 0)>, NULL])",
      "LINESTRING(0 0, 1 1, 2 1) NULL",
    ],
    ["ST_MAKEPOLYGON(<LINESTRING(0 0, 3 0, 0 3)>)", "POLYGON((0 0, 3 0, 0 3, 0 0))"],
    [
      `ST_INTERIORRINGS(${FRAME}), ST_BOUNDARY(<LINESTRING(0 0, 1 5, 2 2)>)`,
      "[LINESTRING(2 2, 4 2, 4 4, 2 2)] MULTIPOINT(0 0, 2 2)",
    ],
    ["ST_POINTN(<LINESTRING(0 0, 1 5, 2 2)>, -2), SAFE.ST_POINTN(<LINESTRING(0 0, 1 5)>, 0)", "POINT(1 5) NULL"],
    ["ST_LINESUBSTRING(<LINESTRING(0 0, 4 0, 8 0)>, 0.25, 1)", "LINESTRING(2 0, 4 0, 8 0)"],
    ["ST_CLOSESTPOINT(<LINESTRING(0 0, 8 0)>, <POINT(2 3)>)", "POINT(2 0)"],
    [`ST_EQUALS(ST_CONVEXHULL(ST_UNION(ST_BOUNDARY(${FRAME}), <POINT(1 1)>)), ${SQUARE})`, "true"],
    [
      "ST_NUMPOINTS(ST_BUFFER(<POINT(3 3)>, 10, num_seg_quarter_circle => 3)), ST_SNAPTOGRID(<POINT(-1.26 0.04)>, 0.1)",
      "13 POINT(-1.3 0)",
    ],
    [
      "ST_UNION_AGG(g), ST_CENTROID_AGG(g), ST_EXTENT(g) FROM UNNEST([<POINT(4 0)>, NULL, <POINT(0 0)>]) AS g",
      "MULTIPOINT(0 0, 4 0) POINT(2 0) {0, 0, 4, 0}",
    ],
  ]);
});

test.each([
  `ST_SIMPLIFY(${SQUARE}, 10)`,
  `SAFE.ST_BUFFER(${SQUARE}, 10)`,
  `ST_SNAPTOGRID(${SQUARE}, 0.1)`,
  "ST_DISTANCE(<POINT(0 0)>, <POINT(1 1)>, TRUE)",
  "ST_ASGEOJSON(<LINESTRING(170 0, -170 0)>)",
  "ST_GEOGFROMTEXT('POLYGON((0 0, 2 2, 2 0, 0 2, 0 0))', make_valid => TRUE)",
])("refuses %s", async (text) => expect((await errorOf(sqlOf(text))).code).toBe("unsupported"));
