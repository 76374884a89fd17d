import { describe, expect, test } from "@jest/globals";
import { applyMigration, planMigration } from "../../compiler/commands/migrate/index.js";
import { rollBack } from "../../compiler/commands/rollback/index.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { planned, wordsOf } from "../support/plan.js";
import { actionIn, project, statusesOf } from "../support/project.js";

const inbox = (...ids) => `config { type: "view" }\nSELECT id FROM UNNEST([${ids}]) AS id`;
const log = (config, list = "id") => `config { type: "incremental", ${config} }\nSELECT ${list} FROM \${ref("inbox")}`;
const listed = async ({ rows }, value, table) =>
  (await rows(`SELECT STRING_AGG(CAST(${value} AS STRING), ' ' ORDER BY ${value}) FROM analytics.${table}`))[0][0];

describe.each(ENGINES)("on %s", (engine) => {
  test("plan suspects a rename, and renamedFrom carries the rows along without repeating the last batch", async () => {
    const shop = await projectOn(engine, { inbox: inbox(1), log: log("protected: true") });
    await shop.run();
    shop.write({ inbox: inbox(2) });
    await shop.run();

    shop.write({ log: log('name: "journal"') });
    const settings = compileProject(diskFiles(shop.folder), shop.options).settings;
    const suspecting = await planned(shop, { settings });
    expect(suspecting.notices.join()).toContain("no longer defined: analytics.log.");
    expect(wordsOf(actionIn(suspecting, "journal").warnings)).toContain('renamedFrom: "log"');

    const renamed = log('name: "journal", renamedFrom: "log", columns: { n: { renamedFrom: "id" } }', "id AS n");
    shop.write({ log: renamed, compatible: 'config { type: "view", name: "log" }\nSELECT * FROM ${ref("journal")}' });
    const foreseen = await planned(shop, { settings });
    expect([foreseen.ok, foreseen.notices]).toEqual([true, []]);
    expect(wordsOf(actionIn(foreseen, "journal").warnings)).toContain(
      "rename analytics.log to journal, and rename the column id",
    );
    expect(statusesOf(await shop.run())).toEqual({ inbox: "unchanged", journal: "built", log: "built" });
    expect(await listed(shop, "n", "log")).toBe("1 2");
    expect(actionIn(await shop.run(), "journal")).toMatchObject({ status: "unchanged", diagnostics: [] });
  });

  test("a change that only renames a column is not taken for other SQL", async () => {
    const source = (list) => `config { type: "view" }\nSELECT 1 AS id, DATE '2024-01-09' AS d, ${list}`;
    const reading = (from, list, config) =>
      `config { type: "incremental", uniqueKey: ["id"], ${config} }\nSELECT id, ${list} FROM \${ref("${from}")}`;
    // The input, the select list before and after, and the column's two names.
    const cases = {
      aliased: ["both", "net", "net AS gross", "net", "gross"],
      inherited: ["one", "net", "gross", "net", "gross"],
      changed: ["both", "net", "2 * net AS gross", "net", "gross"],
      switched: ["both", "net", "gross", "net", "gross"],
      coarser: ["both", "DATE_TRUNC(d, week) AS week", "DATE_TRUNC(d, month) AS month", "week", "month"],
    };
    const tables = (write) => Object.fromEntries(Object.entries(cases).map(([name, one]) => [name, write(one)]));
    const inputs = { both: source("5 AS net, 6 AS gross"), one: source("5 AS net") };
    const shop = await projectOn(engine, { ...inputs, ...tables(([from, list]) => reading(from, list, "")) });
    await shop.run();
    shop.write({
      one: source("5 AS gross"),
      ...tables(([from, , list, was, is]) => reading(from, list, `columns: { ${is}: { renamedFrom: "${was}" } }`)),
    });
    const noted = (report, key) =>
      Object.keys(cases).filter((name) => actionIn(report, name)[key].some(({ code }) => code === "older-sql"));
    expect(noted(await planned(shop), "warnings")).toEqual(["changed", "switched", "coarser"]);
    expect(noted(await shop.run(), "diagnostics")).toEqual(["changed", "switched", "coarser"]);
  });

  test("once a rename is reverted, the table fails until it takes its rows back", async () => {
    const shop = await projectOn(engine, { inbox: inbox(1), log: log("") });
    await shop.run();
    shop.write({ inbox: inbox(2), log: log('name: "journal", renamedFrom: "log"') });
    await shop.run();
    shop.write({ inbox: inbox(3), log: log("") });
    expect(actionIn(await shop.run(), "log").diagnostics).toMatchObject([
      { code: "reverted-rename", hint: expect.stringContaining('renamedFrom: "journal"') },
    ]);
    shop.write({ log: log('renamedFrom: "journal"') });
    await shop.run();
    expect(await listed(shop, "id", "log")).toBe("1 2 3");
  });

  test("a snapshot keeps its history when a clustering column and a nested field are renamed", async () => {
    const past = (config, key, field) => `config { type: "snapshot", uniqueKey: "${key}", checkColumns: "all",
      clusterBy: "${key}", ${config} }\nSELECT id AS ${key}, [STRUCT(id * 10 AS ${field})] AS parts FROM \${ref("inbox")}`;
    const shop = await projectOn(engine, { inbox: inbox(1), past: past("", "id", "size") });
    await shop.run();
    const columns = '{ n: { renamedFrom: "id" }, parts: { columns: { width: { renamedFrom: "size" } } } }';
    shop.write({ inbox: inbox(2), past: past(`columns: ${columns}`, "n", "width") });
    expect(actionIn(await shop.run(), "past").status).toBe("built");
    expect(await listed(shop, "FORMAT('%t', (n, parts[0].width, valid_to IS NULL))", "past")).toBe(
      "(1, 10, false) (2, 20, true)",
    );
    // A rollback undoes the new versions, and leaves the new names.
    const { graph, settings } = compileProject(diskFiles(shop.folder), shop.options);
    await shop.open((warehouse) => rollBack("past", { graph, warehouse }, { settings, projectFolder: shop.folder }));
    expect(await listed(shop, "FORMAT('%t', (n, parts[0].width, valid_to))", "past")).toBe("(1, 10, NULL)");
  });

  test("migrate renames a source and its column, and makes the other changes too", async () => {
    const shop = await projectOn(engine, { events: 'config { type: "source", fields: { id: "INT64" } }' });
    await shop.run();
    await shop.rows("INSERT analytics.events VALUES (7)");
    const fields = '{ n: { type: "INT64", required: true, renamedFrom: ["number", "id"] }, note: "STRING" }';
    shop.write({ events: `config { type: "source", name: "clicks", renamedFrom: "events", fields: ${fields} }` });
    await shop.open(async (warehouse) => {
      const migration = await planMigration(compileProject(diskFiles(shop.folder), shop.options), warehouse, {});
      expect([migration.refusals, migration.leftovers]).toEqual([[], []]);
      await applyMigration(migration, warehouse);
    });
    expect(await listed(shop, "FORMAT('%t', (n, note))", "clicks")).toBe("(7, NULL)");
  });
});

test("on the stand-in, a renamed table keeps its row access policies, and a renamed column its policy tag", async () => {
  const tagged = 'columns: { id: { bigqueryPolicyTags: ["secret"] } }';
  const shop = await projectOn("stand-in", { inbox: inbox(1), log: log(`uniqueKey: "id", ${tagged}`) });
  await shop.run();
  const config = (name) =>
    `name: "journal", renamedFrom: "log", uniqueKey: "${name}", columns: { ${name}: { renamedFrom: ["n", "id"] } }`;
  shop.write({ log: log(config("n"), "id AS n") });
  await shop.run();
  const table = (name) => ({ project: "shop", dataset: "analytics", name });
  expect(shop.standIn.catalog.resource(table("journal")).schema.fields).toMatchObject([
    { name: "n", policyTags: { names: ["secret"] } },
  ]);

  await shop.rows(
    "CREATE ROW ACCESS POLICY few ON analytics.journal GRANT TO ('user:a@example.com') FILTER USING (TRUE)",
  );
  shop.write({ log: log(config("m"), "id AS m") });
  expect(wordsOf(actionIn(await shop.run(), "journal").diagnostics)).toContain("it has row access policies");
  shop.write({ log: log('name: "diary", renamedFrom: "journal", uniqueKey: "n"', "id AS n") });
  expect((await shop.run()).ok).toBe(true);
  expect(shop.standIn.catalog.get(table("diary")).rowPolicies).toHaveLength(1);
});

test("on the stand-in, a rewrite that would lose a column's policy tag is refused", async () => {
  const clustered = (name, note) => log(`clusterBy: "${name}", columns: { ${name}: { ${note} } }`, `id AS ${name}`);
  const shop = await projectOn("stand-in", { inbox: inbox(1), log: clustered("id", 'bigqueryPolicyTags: ["secret"]') });
  await shop.run();
  shop.write({ log: clustered("n", 'renamedFrom: "id"') });
  expect(actionIn(await shop.run(), "log").status).toBe("failed");
  expect(
    shop.standIn.catalog.resource({ project: "shop", dataset: "analytics", name: "log" }).schema.fields,
  ).toMatchObject([{ name: "id", policyTags: { names: ["secret"] } }]);
});

test("a load that appends keeps its rows, its error table and its memory of files", async () => {
  const load = (more, field) =>
    `config { type: "load", from: "in/*.csv", append: true, errors: { tolerance: 1 }, ${more} fields: { ${field} } }`;
  const shop = await projectOn("local", { raw: load("", 'id: "INT64"'), "in/a.csv": "id\n1\nx\n" });
  await shop.run();
  const field = 'n: { type: "INT64", headers: "id", renamedFrom: "id" }';
  shop.write({ raw: load('name: "taken", renamedFrom: "raw",', field), "in/b.csv": "id\n2\n" });
  expect(await planned(shop)).toMatchObject({ ok: true });
  expect(await shop.run()).toMatchObject({ ok: true, notices: [] });
  expect([await listed(shop, "n", "taken"), await listed(shop, "n", "taken_errors")]).toEqual(["1 2", "x"]);
});

test("a name in the table's own SQL is no change of SQL, and a table that was built anew first is pointed out", async () => {
  const newer = (config) => `${log(config)} \${when(incremental(), \`WHERE id > (SELECT MAX(id) FROM \${self()})\`)}`;
  const shop = project({ inbox: inbox(1), log: newer("") });
  await shop.run();
  shop.write({ log: newer('name: "journal", renamedFrom: "log"') });
  expect(actionIn(await shop.run(), "journal").diagnostics.map(({ code }) => code)).toEqual(["renamed"]);

  shop.write({ log: newer('name: "diary"') });
  expect((await shop.run()).notices.join()).toContain("no longer defined: analytics.journal.");
  shop.write({ log: newer('name: "diary", renamedFrom: "journal"') });
  expect(wordsOf(actionIn(await shop.run(), "diary").diagnostics)).toContain("both tables exist");
});

test.each([
  ["inbox", "another action claims"],
  ["elsewhere.old", "in the same dataset"],
])("renamedFrom %s is refused", (former, problem) => {
  const { folder } = project({ inbox: inbox(1), log: log(`renamedFrom: "${former}"`) });
  expect(wordsOf(compileProject(diskFiles(folder), {}).diagnostics)).toContain(problem);
});
