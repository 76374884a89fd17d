import { expect, test } from "@jest/globals";
import { Decimal } from "decimal.js";
import fc from "fast-check";
import { EMPTY, ofPoint } from "../../../compiler/base/geography/geography.js";
import { areaOf } from "../../../compiler/base/geography/measure.js";
import { difference, intersection, union } from "../../../compiler/base/geography/overlay.js";
import { covers, equals, intersects } from "../../../compiler/base/geography/relate.js";
import { vertexAt } from "../../../compiler/base/geography/sphere.js";
import { atan2, sinCos } from "../../../compiler/base/geography/trigonometry.js";
import { fromValue, fromWkt, toValue } from "../../../compiler/base/geography/value.js";

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 40);

// Corners on a small grid make shared vertices, shared edges and corners on edges common.
const corner = fc.tuple(fc.integer({ min: -2, max: 2 }), fc.integer({ min: -2, max: 2 }));
const triangle = fc
  .tuple(corner, corner, corner)
  .filter(([a, b, c]) => (b[0] - a[0]) * (c[1] - a[1]) !== (b[1] - a[1]) * (c[0] - a[0]))
  .map(([a, b, c]) => `POLYGON((${[a, b, c, a].map((position) => position.join(" "))}))`);
const shape = fc.array(triangle, { minLength: 1, maxLength: 4 });
const read = (triangles) => fromWkt(`GEOMETRYCOLLECTION(${triangles})`);
const degrees = fc.integer({ min: -200, max: 200 }).map((hundredths) => hundredths / 100 + 0.00317);

test("set operations keep areas and membership, and give valid geographies", () => {
  const property = fc.property(shape, shape, fc.array(fc.tuple(degrees, degrees)), (first, second, places) => {
    const [a, b] = [read(first), read(second)];
    const [both, either, onlyA] = [intersection(a, b), union([a, b]), difference(a, b)];
    expect(areaOf(both) + areaOf(either)).toBeCloseTo(areaOf(a) + areaOf(b), 13);
    expect(areaOf(both) + areaOf(onlyA)).toBeCloseTo(areaOf(a), 13);
    expect([covers(either, a), intersects(a, b)]).toEqual([true, !equals(both, EMPTY)]);
    for (const result of [both, either, onlyA])
      expect(equals(fromWkt(toValue(result)), fromValue(toValue(result)))).toBe(true);
    for (const [lng, lat] of places) {
      const point = ofPoint(vertexAt(lng, lat + 0.0041));
      const [inA, inB] = [first, second].map((triangles) => triangles.some((text) => covers(fromWkt(text), point)));
      expect([both, either, onlyA].map((result) => covers(result, point))).toEqual([
        inA && inB,
        inA || inB,
        inA && !inB,
      ]);
    }
  });
  fc.assert(property, { seed, numRuns });
});

test("a polygon of many vertices holds the same points as the triangles that it is made of", () => {
  const rim = Array.from({ length: 200 }, (_, at) => {
    const [angle, reach] = [(at * Math.PI) / 100, 1 + (at % 7) / 7];
    return `${reach * Math.cos(angle)} ${reach * Math.sin(angle)}`;
  });
  const star = fromWkt(`POLYGON((${rim}, ${rim[0]}))`);
  const slices = rim.map((vertex, at) => fromWkt(`POLYGON((0 0, ${vertex}, ${rim[(at + 1) % rim.length]}, 0 0))`));
  const property = fc.property(degrees, degrees, (lng, lat) => {
    const point = ofPoint(vertexAt(lng, lat));
    expect(covers(star, point)).toBe(slices.some((slice) => covers(slice, point)));
  });
  fc.assert(property, { seed, numRuns });
});

test("sines, cosines and arc tangents are correctly rounded", () => {
  const Exact = Decimal.clone({ precision: 40 });
  const exact = (value) => new Exact(value.toPrecision(60));
  const angle = fc.integer({ min: -180_000, max: 180_000 }).map((thousandths) => (thousandths / 180_000) * Math.PI);
  const property = fc.property(angle, angle, (x, y) => {
    expect(sinCos(x)).toEqual([exact(x).sin().toNumber(), exact(x).cos().toNumber()]);
    expect(atan2(y, x)).toBe(Exact.atan2(exact(y), exact(x)).toNumber());
  });
  fc.assert(property, { seed, numRuns });
});
