import { describe, expect, test } from "@jest/globals";
import { profileTable } from "../../compiler/commands/profile/index.js";
import { formatProfile } from "../../compiler/commands/profile/report.js";
import { findTable, profileFiles, profileStored } from "../../compiler/commands/profile/subject.js";
import { compile } from "../../compiler/index.js";
import { scratchFolder, sqlxc } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";

async function profileOf(query) {
  const shop = await projectOn("local", {});
  return shop.open((warehouse) => profileTable(warehouse, `(${query})`));
}

/** Profiles a column `x` of these values. The kinds of its findings count as part of it. */
async function check(values, expected) {
  const { columns, findings } = await profileOf(`SELECT x FROM UNNEST(${values}) AS x`);
  const kinds = findings.filter(({ column }) => column).map(({ kind, examples }) => [kind, ...examples]);
  expect({ ...columns[0], counts: columns[0].histogram?.bins.map(({ count }) => count), kinds }).toMatchObject(
    expected,
  );
}

test.each([
  [
    "[1, 2, 2, NULL, 4]",
    { type: "INT64", missing: 1, distinct: 3, minimum: "1", maximum: "4", mean: 2.25, counts: [1, 2, 0, 1], kinds: [] },
  ],
  ["GENERATE_ARRAY(0, 24)", { counts: [3, 3, 3, 3, 3, 3, 3, 3, 1] }],
  ["[-9223372036854775807, 9223372036854775807]", { maximum: "9223372036854775807", mean: 0 }],
  ["[0, 0.3, 0.95, 1]", { counts: [1, 0, 0, 1, 0, 0, 0, 0, 0, 2] }],
  ["[2.5, 2.5]", { histogram: { bins: [{ from: 2.5, to: 2.5, count: 2 }] } }],
  ["[1.5, IEEE_DIVIDE(0, 0), 1.7e308]", { mismatched: 2, maximum: 1.5, mean: 1.5, kinds: [["mismatched"]] }],
  ["[20240131, 20231201]", { kinds: [["code"]] }],
  ["[DATE '2024-02-28', '2024-03-01']", { counts: [1, 0, 1], histogram: { bins: [{}, { from: "2024-02-29" }, {}] } }],
  ["[TIMESTAMP '0001-01-01', '9999-12-31 23:59:59.999999']", { counts: [1, 0, 0, 0, 0, 0, 0, 0, 0, 1] }],
  ["[TIME '09:00:00', '09:00:01']", { minimum: "09:00:00", counts: [1, 1] }],
  ["[TRUE, FALSE, TRUE]", { topValues: [{ value: true, count: 2 }, { count: 1 }] }],
  ["[JSON '[1]', JSON '[1]', NULL]", { type: "JSON", missing: 1, topValues: [{ value: "[1]", count: 2 }] }],
  ["['', ' ', NULL]", { missing: 3, distinct: 0, kinds: [["empty-column"]] }],
  ["ARRAY<DATE>[]", { missing: 0, distinct: 0, kinds: [] }],
  [
    "['10', ' 2.5', '-1', 'n/a']",
    { looksLike: "number", mismatched: 1, minimum: -1, maximum: 10, kinds: [["mismatched", ["n/a"]]] },
  ],
  ["['1,5', '1.234,5', '3']", { looksLike: "number", mismatched: 0, histogram: { of: "lengths" } }],
  ["['007', '12', '13']", { looksLike: "code", minimum: "007", kinds: [["code", ["007"]]] }],
  [
    "['31/01/2024', '1/31/24 9:05', '2024-02-29', '2023-02-29', '31/02/2024']",
    {
      looksLike: "date",
      mismatched: 3,
      kinds: [
        ["mismatched", ["2023-02-29"], ["31/02/2024"]],
        ["mismatched", ["31/01/2024", "1/31/24 9:05"]],
      ],
    },
  ],
  [
    "['Oslo', 'oslo ', 'Oslo', 'Bergen', '5']",
    { looksLike: undefined, mismatched: 0, distinct: 4, kinds: [["spellings", ["Oslo", "oslo "]]] },
  ],
])("a column of %s", check);

test("nested columns, and names that the profile's own SQL uses", async () => {
  const row =
    "SELECT STRUCT(1 AS `order`, STRUCT('a' AS n) AS value) AS counts, [1, 2] AS present, ARRAY<DATE>[] AS top";
  const { columns, duplicateRows } = await profileOf(`${row} UNION ALL ${row}`);
  expect(columns.map(({ name, missing }) => [name, missing])).toEqual([
    ["counts.order", 0],
    ["counts.value.n", 0],
    ["present", 0],
    ["top", 2],
  ]);
  expect(duplicateRows).toBe(1);
});

describe.each(ENGINES)("on %s", (engine) => {
  test("a table is profiled once it is built, even if it requires a partition filter", async () => {
    const shop = await projectOn(engine, {
      sales: `config { type: "table", partitionBy: "day", requirePartitionFilter: true }
SELECT DATE '2025-01-01' AS day, city FROM UNNEST(['Oslo', 'OSLO', 'Oslo', NULL]) AS city`,
    });
    const { graph } = compile(shop.folder, shop.options);
    const profile = () => shop.open((warehouse) => profileStored(warehouse, graph, findTable(graph, "sales")));
    await expect(profile()).rejects.toThrow("sales is not built yet.");
    await shop.run();
    expect(await profile()).toMatchObject({
      rows: 4,
      duplicateRows: 1,
      columns: [{ minimum: "2025-01-01" }, { missing: 1, distinct: 2 }],
      findings: [{ kind: "duplicate-rows" }, { kind: "spellings" }],
    });
  });
});

test("a file is read as a load reads it, and its text cannot command the terminal", async () => {
  const folder = scratchFolder({ "a.csv": "\uFEFFzip;price;note\r\n0150;1,5;\x1b[2J\r\n0150;2,25;x\r\n" });
  const profile = await profileFiles({ from: "a.csv", fields: [] }, folder);
  expect(profile.columns).toMatchObject([{ looksLike: "code" }, { type: "FLOAT64", mean: 1.875 }, { distinct: 2 }]);
  expect(formatProfile("a.csv", profile).join("\n")).toContain(String.raw`"\u001b[2J" (1)`);
});

test("dates in doubt are profiled as text, and the command names the flag that settles it", () => {
  const folder = scratchFolder({ "a.csv": "day\n01/02/2025\n" });
  const { status, stdout, stderr } = sqlxc(folder, ["profile", "a.csv", "--json"]);
  expect([status, stderr]).toEqual([0, expect.stringContaining("pass --date-order DMY")]);
  expect(JSON.parse(stdout).columns).toMatchObject([{ type: "STRING", looksLike: "date" }]);
});
