import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder, sqlxc } from "../support/command.js";
import { project } from "../support/project.js";
import { check, failureOf, load, loadFrom, runDuck } from "./support.js";

const AS_SHAPES = { fields: { g: "GEOGRAPHY" } };

test("a declared column takes well-known text, GeoJSON and hexadecimal well-known binary", async () => {
  const cells = [
    "point (1 2)",
    '"{""type"": ""Point"", ""coordinates"": [1, 2]}"',
    "0101000000000000000000F03F0000000000000040",
  ];
  const points = (count) => Array(count).fill(["POINT(1 2)"]);
  await check({ "a.csv": `g\n${cells.join("\n")}\n` }, AS_SHAPES, "g GEOGRAPHY", points(3));
  await check(
    { "a.jsonl": '{"g": "POINT(1 2)"}\n{"g": {"type": "Point", "coordinates": [1.0, 2]}}\n' },
    AS_SHAPES,
    "g GEOGRAPHY",
    points(2),
  );
  expect(await failureOf(load({ "a.csv": "g\nPOINT(1 2)\nPOINT(1 99)\n" }, AS_SHAPES))).toMatch(
    /^a\.csv:3.*POINT\(1 99\).*GEOGRAPHY/,
  );
});

test("GeoParquet's edges are straight on a map, and other Parquet holds well-known binary", async () => {
  const folder = scratchFolder();
  const line = "'LINESTRING(0 50, 0.5 50)'::GEOMETRY";
  await runDuck(`COPY (SELECT ${line} AS g) TO '${folder}/geo.parquet'`);
  await runDuck(`COPY (SELECT st_aswkb(${line}) AS g) TO '${folder}/plain.parquet'`);
  expect(await loadFrom(folder, { from: "geo.parquet" })).toMatchObject({
    columns: "g GEOGRAPHY",
    rows: [["LINESTRING(0 50, 0.25 50, 0.5 50)"]],
  });
  expect((await loadFrom(folder, { from: "plain.parquet", ...AS_SHAPES })).rows).toEqual([
    ["LINESTRING(0 50, 0.5 50)"],
  ]);
});

test("a fixture's shapes are joined, stored, profiled and exported", async () => {
  const { folder, statuses, rows } = project({
    "fixtures/raw/zones.csv": 'name,area\nnear,"POLYGON((0 0, 2 0, 0 2, 0 0))"\nfar,"POLYGON((8 8, 9 8, 8 9, 8 8))"\n',
    "fixtures/raw/zones.schema.json": '[{"name": "name", "type": "STRING"}, {"name": "area", "type": "GEOGRAPHY"}]',
    shops: `config { type: "table" }
      SELECT COLLATE(name, 'und:ci') AS name, spot FROM raw.zones JOIN UNNEST([ST_GEOGPOINT(0.1 + 0.2, 1)]) AS spot ON ST_CONTAINS(area, spot)`,
  });
  expect(await statuses()).toEqual({ shops: "built" });
  expect(await rows("FROM analytics.shops")).toEqual([["near", "POINT(0.3 1)"]]);
  expect(sqlxc(folder, ["profile", "shops"]).stdout).toMatch(/spot +GEOGRAPHY/);
  expect(sqlxc(folder, ["export", "--out", "out"]).status).toBe(0);
  expect(readFileSync(join(folder, "out/shops.csv"), "utf8")).toBe("name,spot\nnear,POINT(0.3 1)\n");
});
