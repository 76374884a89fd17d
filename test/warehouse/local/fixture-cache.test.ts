import { existsSync, readdirSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { runQuery } from "../../../compiler/commands/query.js";
import { fixtureColumns } from "../../../compiler/load/columns.js";
import { LEAST_CACHED_BYTES } from "../../../compiler/load/fixture-cache.js";
import { scratchFolder, writeFiles } from "../../support/command.js";

const shard = (n) => `{"n":${n},"tags":["a"],"padding":"${"x".repeat(LEAST_CACHED_BYTES / 2)}"}\n`;

function project() {
  const folder = scratchFolder({
    "fixtures/web/events_20240101.jsonl": shard(100),
    "fixtures/web/events_20240102.jsonl": shard(200),
  });
  const cache = join(folder, ".sqlxc/cache/fixtures");
  const request = { projectFolder: folder, settings: { vars: {} }, engine: "local", readOnly: true };
  return {
    folder,
    cache,
    entries: () => readdirSync(cache).map((name) => join(cache, name)),
    n: async () => (await runQuery(sqlFromText("SELECT n FROM web.events_20240101"), request)).rows.flat(),
  };
}

test("a later command reads the entry, until any shard changes, even with the same size and time", async () => {
  const { folder, entries, n } = project();
  const other = join(folder, "fixtures/web/events_20240102.jsonl");
  utimesSync(other, 1, 1);
  expect(await n()).toEqual([100n]);
  const inodes = entries().map((path) => statSync(path).ino);
  expect(await n()).toEqual([100n]);
  expect(entries().map((path) => statSync(path).ino)).toEqual(inodes);
  expect(existsSync(join(folder, ".sqlxc/warehouse.duckdb"))).toBe(false);

  writeFileSync(other, shard(2.5));
  utimesSync(other, 1, 1);
  expect(await n()).toEqual([100]);
  expect(entries()).toHaveLength(1);
});

test("a cache that is filled twice at once, damaged, deleted or unwritable changes no answer", async () => {
  const { folder, entries, n } = project();
  expect(await Promise.all([n(), n()])).toEqual([[100n], [100n]]);
  expect(entries()).toHaveLength(1);
  truncateSync(entries()[0], 5000);
  expect(await n()).toEqual([100n]);
  expect(statSync(entries()[0]).size).toBeGreaterThan(5000);
  rmSync(join(folder, ".sqlxc"), { recursive: true });
  writeFiles(folder, { ".sqlxc/cache": "a file in the folder's way" });
  expect(await n()).toEqual([100n]);
});

test("a broken fixture is reported and leaves no entry", async () => {
  const { folder, entries, n } = project();
  writeFiles(folder, { "fixtures/web/events_20240102.jsonl": `${shard(1)}{"n":` });
  await expect(n()).rejects.toThrow("not one whole JSON object");
  expect(entries()).toEqual([]);
});

test("a new entry drives out old ones, those beyond the limit, and abandoned drafts", async () => {
  const { folder, cache } = project();
  const ages = { recent: 2, unused: 31, huge: 1, "draft-abandoned": 2, "draft-under-way": 0 };
  for (const [name, days] of Object.entries(ages)) {
    writeFiles(cache, { [name]: "" });
    if (name === "huge") truncateSync(join(cache, name), 2 ** 31);
    const time = new Date(Date.now() - days * 86_400_000);
    utimesSync(join(cache, name), time, time);
  }
  const columns = await fixtureColumns(join(folder, "fixtures"), { dataset: "web", name: "events_20240101" });
  expect(columns.map(({ name }) => name)).toEqual(["n", "tags", "padding"]);
  expect(readdirSync(cache).filter((name) => name in ages)).toEqual(["draft-under-way", "recent"]);
});
