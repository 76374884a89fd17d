import { readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { SETTINGS } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn } from "../support/project.js";

const SOURCE = 'config { type: "declaration", schema: "analytics", name: "source" }';
const table = (sql, config = "") => `config { type: "table", ${config} }\n${sql}`;
const view = (sql, config = "") => `config { type: "view", ${config} }\n${sql}`;
const incremental = (sql, config = "") => `config { type: "incremental", ${config} }\n${sql}`;
const assertion = (sql, config = "") => `config { type: "assertion", ${config} }\n${sql}`;
const FROM_SOURCE = 'SELECT n FROM ${ref("source")}';

/** A project that has been run once. `ran` runs it again, and gives the status of all that was not skipped. */
async function started(engine, files, setUp = "") {
  const shop = await projectOn(engine, { source: SOURCE, ...files });
  await shop.rows(`CREATE SCHEMA IF NOT EXISTS analytics; CREATE TABLE analytics.source AS SELECT 1 AS n; ${setUp}`);
  expect((await shop.run()).ok).toBe(true);
  const ran = async (options?) =>
    Object.fromEntries(Object.entries(await shop.statuses(options)).filter(([, status]) => status !== "unchanged"));
  const rewrite = (name, change) =>
    shop.open(async (warehouse) => {
      const target = { project: "shop", dataset: "analytics", name };
      await warehouse.remember(target, change(await warehouse.recall(target)));
    });
  return { ...shop, ran, rewrite, add: (n) => shop.rows(`INSERT analytics.source VALUES (${n})`) };
}

describe.each(ENGINES)("on %s", (engine) => {
  test("a change reaches its readers through views and plain names, and nothing else", async () => {
    const shop = await started(engine, {
      shown: view(FROM_SOURCE),
      positive: assertion('SELECT n FROM ${ref("shown")} WHERE n < 0'),
      total: table('SELECT SUM(n) AS n FROM ${ref("shown")}'),
      unreffed: table("SELECT n FROM analytics.source"),
      apart: table("SELECT 1 AS n"),
    });
    expect(await shop.ran()).toEqual({});
    await shop.add(2);
    await shop.rows("DROP TABLE analytics.apart");
    expect(await shop.ran()).toEqual({ positive: "passed", total: "built", unreffed: "built", apart: "built" });
    await shop.add(-9);
    expect(await shop.ran()).toEqual({ positive: "failed", total: "blocked", unreffed: "built" });
    expect(await shop.ran()).toEqual({ positive: "failed", total: "blocked" });
    expect(await shop.rows("SELECT n FROM analytics.total")).toEqual([["3"]]);
  });

  test("incremental tables come to rest, and double no row", async () => {
    const newer = (operator) =>
      `${FROM_SOURCE} \${when(incremental(), \`WHERE n ${operator} (SELECT MAX(n) FROM \${self()})\`)}`;
    const shop = await started(engine, {
      appended: incremental(FROM_SOURCE),
      marked: incremental(newer(">")),
      merged: incremental(newer(">="), 'uniqueKey: ["n"]'),
      after: table('SELECT * FROM ${ref("marked")} UNION ALL SELECT * FROM ${ref("merged")}'),
      counter: incremental('SELECT ${when(incremental(), `MAX(n) + 1 AS n FROM ${self()}`, "1 AS n")}'),
    });
    expect(await shop.ran()).toEqual({ counter: "built" });
    shop.write({ appended: incremental(FROM_SOURCE, 'description: "Each run\'s rows."') });
    expect(await shop.ran()).toEqual({ appended: "built", counter: "built" });
    const counts = ["appended", "after", "counter"].map((name) => `(SELECT COUNT(*) FROM analytics.${name})`);
    expect(await shop.rows(`SELECT ${counts.join()}`)).toEqual([["1", "2", "3"]]);
  });

  test("a table that appends blindly takes the same rows only once", async () => {
    const query = 'SELECT n FROM ${ref("shown")} ${when(incremental(), "WHERE n > 0")}';
    const shop = await started(engine, {
      staged: table(`${FROM_SOURCE} WHERE CURRENT_DATE() > "2000-01-01"`),
      shown: view('SELECT n FROM ${ref("staged")}'),
      log: incremental(query),
    });
    const logged = async () => (await shop.rows("SELECT n FROM analytics.log ORDER BY n")).join();
    expect(await shop.ran()).toEqual({ staged: "built" });
    await shop.rows("UPDATE analytics.source SET n = 2 WHERE TRUE");
    expect(await shop.ran()).toEqual({ staged: "built", log: "built" });
    shop.write({ log: incremental(query, 'fields: { n: { type: "INT64", required: true } }') });
    expect(await shop.ran()).toEqual({ staged: "built", log: "built" });
    expect(await logged()).toBe("1,2");
    await shop.rows("UPDATE analytics.log SET n = NULL WHERE n = 1");
    expect(await shop.ran()).toEqual({ staged: "built", log: "failed" });
    await shop.rows("DELETE analytics.log WHERE n IS NULL");
    await shop.run();
    expect(await logged()).toBe("2");
    await shop.run({ force: true });
    expect(await logged()).toBe("2");
    await shop.run({ appendAgain: true });
    expect(await logged()).toBe("2,2");
  });
});

test("comments, layout and tags rebuild nothing; an alias's case, a var and an include do", async () => {
  const shop = await started("local", {
    "workflow_settings.yaml": `${SETTINGS}vars:\n  rate: "2"\n`,
    "includes/money.js": "module.exports = { fee: 1 };",
    plain: table("SELECT n AS total FROM ${ref('source')}"),
    rated: table("SELECT ${dataform.projectConfig.vars.rate} AS n"),
    charged: table("SELECT ${money.fee} AS n"),
  });
  shop.write({ plain: table("\n-- Why.\nselect\n  n as total /* here */\nfrom ${ref('source')}", 'tags: ["new"]') });
  expect(await shop.ran()).toEqual({});
  shop.write({
    plain: table("SELECT n AS Total FROM ${ref('source')}"),
    "includes/money.js": "module.exports = { fee: 2 };",
  });
  expect(await shop.ran()).toEqual({ plain: "built", charged: "built" });
  expect(await shop.ran({ overrides: { vars: { rate: "3" } } })).toEqual({ rated: "built" });
  expect(await shop.ran({ actions: ["plain"], force: true })).toEqual({ plain: "built" });
});

test("what is not known runs every time", async () => {
  const always = {
    clock: table("SELECT CURRENT_DATE AS d"),
    random: table("SELECT RAND() AS r"),
    through: table('SELECT * FROM ${ref("today")}'),
    listing: table("SELECT table_name FROM analytics.INFORMATION_SCHEMA.TABLES"),
    logging: table("SELECT 1 AS n\npost_operations { INSERT analytics.log VALUES (1) }"),
    dynamic: table('SELECT 1 AS n\npre_operations { EXECUTE IMMEDIATE "SELECT 1" }'),
    operation: "SELECT 1",
  };
  const known = {
    today: view("SELECT CURRENT_DATE() AS d"),
    arrays: table("SELECT x, EXTRACT(WEEK(MONDAY) FROM DATE '2024-01-01') AS w FROM (SELECT [1] AS a) AS t, t.a AS x"),
    tidied: table(
      "SELECT twice(v) AS n\npre_operations { DECLARE v DEFAULT 1; CREATE TEMP FUNCTION twice(x INT64) AS (x * 2) }\n" +
        "post_operations { UPDATE ${self()} SET n = n + 1 WHERE TRUE }",
    ),
  };
  const shop = await started("local", { ...always, ...known }, "CREATE TABLE analytics.log (n INT64)");
  expect(Object.keys(await shop.ran()).sort()).toEqual(Object.keys(always).sort());
});

test("stored functions, wildcards, fixtures and the columns under a view are inputs", async () => {
  const define = (body) => `CREATE OR REPLACE FUNCTION analytics.f() AS (${body});`;
  const shop = await started(
    "local",
    {
      "fixtures/far/away.csv": "n\n1\n",
      called: table("SELECT analytics.f() AS n"),
      shards: table("SELECT n FROM `analytics.events_*`"),
      fixed: table("SELECT n FROM far.away"),
      starred: view("SELECT * FROM analytics.events_1"),
    },
    `${define("1")} CREATE TABLE analytics.events_1 AS SELECT 1 AS n`,
  );
  shop.write({ "fixtures/far/away.csv": "n\n1\n" });
  expect(await shop.ran()).toEqual({});
  shop.write({ "fixtures/far/away.csv": "n\n2\n" });
  await shop.rows(
    `${define("(SELECT MAX(n) FROM analytics.source)")} CREATE TABLE analytics.events_2 AS SELECT 2 AS n`,
  );
  expect(await shop.ran()).toEqual({ called: "built", shards: "built", fixed: "built" });
  await shop.rows("INSERT analytics.source VALUES (5); ALTER TABLE analytics.events_1 ADD COLUMN m INT64");
  expect(await shop.ran()).toEqual({ called: "built", shards: "built", starred: "built" });
});

test("a file counts by its contents, not by its size and time", async () => {
  const shop = await started("local", {
    "data.csv": "n\n1\n",
    raw: 'config { type: "load", from: "data.csv" }',
    copy: table('SELECT n FROM ${ref("raw")}'),
  });
  const path = join(shop.folder, "data.csv");
  utimesSync(path, 1000, 1000);
  expect(await shop.ran()).toEqual({});
  shop.write({ "data.csv": "n\n2\n" });
  utimesSync(path, 1000, 1000);
  expect([statSync(path).mtimeMs, readFileSync(path, "utf8").length]).toEqual([1_000_000, 4]);
  expect(await shop.ran({ actions: ["copy"] })).toEqual({ raw: "built", copy: "built" });
  expect(await shop.rows("SELECT n FROM analytics.copy")).toEqual([["2"]]);
});

test("skipping turns no red to green, and hides no warning", async () => {
  const shop = await started("local", {
    kept: table(FROM_SOURCE),
    later: table('SELECT n FROM ${ref("kept")}'),
    doubtful: assertion('SELECT n FROM ${ref("kept")}', 'severity: "warn"'),
    timely: assertion('SELECT n FROM ${ref("kept")} WHERE CURRENT_DATE() < "2000-01-01"'),
  });
  expect(await shop.ran()).toEqual({ doubtful: "warned", timely: "passed" });
  shop.write({ strict: assertion('SELECT n FROM ${ref("kept")}') });
  for (let again = 0; again < 2; again++)
    expect(await shop.ran()).toMatchObject({ strict: "failed", later: "blocked" });
});

test("a view's contract is checked again when its rows change", async () => {
  const shop = await started("local", { shown: view(FROM_SOURCE, 'fields: { n: { type: "INT64", required: true } }') });
  expect(await shop.ran()).toEqual({});
  await shop.add("NULL");
  expect(await shop.ran()).toEqual({ shown: "failed" });
});

test("an audit that passed on rows that were never published has not passed on the table", async () => {
  const shop = await started("local", { kept: table(FROM_SOURCE) });
  const audits = {
    large: assertion('SELECT n FROM ${ref("kept")} WHERE n < 5'),
    small: assertion('SELECT n FROM ${ref("kept")} WHERE n > 5'),
  };
  shop.write({ ...audits, kept: table("SELECT 9 AS n") });
  expect(await shop.ran()).toEqual({ kept: "failed", large: "passed", small: "failed" });
  shop.write({ kept: table(FROM_SOURCE) });
  expect(await shop.ran()).toEqual({ large: "failed", small: "passed" });
});

test("a new description is applied with no rebuild, and a removed one goes", async () => {
  const shop = await started("stand-in", { kept: table(FROM_SOURCE) });
  const described = async () => {
    const kept = await shop.standIn.catalog.resource({ project: "shop", dataset: "analytics", name: "kept" });
    return [kept.description, kept.schema.fields[0].description].filter(Boolean);
  };
  shop.write({ kept: table(FROM_SOURCE, 'description: "Kept.", columns: { n: "A number." }') });
  expect(actionIn(await shop.run(), "kept").reason).toContain("its rows stay");
  expect(await described()).toEqual(["Kept.", "A number."]);
  shop.write({ kept: table(FROM_SOURCE) });
  await shop.run();
  expect(await described()).toEqual([]);
});

test("deleting and adding the same rows is no change", async () => {
  const redone = `${FROM_SOURCE}\npre_operations { \${when(incremental(), \`DELETE \${self()} WHERE TRUE\`)} }`;
  const shop = await started("local", { redone: incremental(redone), later: table('SELECT n FROM ${ref("redone")}') });
  expect(await shop.ran()).toEqual({});
});

test("a table that was changed behind our back is rebuilt", async () => {
  const shop = await started("local", { kept: table(FROM_SOURCE) });
  await shop.rows("UPDATE analytics.kept SET n = 7 WHERE TRUE");
  expect(actionIn(await shop.run(), "kept").reason).toBe("it was changed since it was built");
  expect(await shop.rows("SELECT n FROM analytics.kept")).toEqual([["1"]]);
});

test("another version's record means run, and still protects an incremental table", async () => {
  const shop = await started("local", { kept: table(FROM_SOURCE), history: incremental(FROM_SOURCE) });
  for (const name of ["kept", "history"])
    await shop.rewrite(name, (old) => ({ ...old, build: { ...old.build, sqlxc: "0" } }));
  expect(await shop.ran()).toEqual({ kept: "built" });
  for (const name of ["kept", "history"]) await shop.rewrite(name, (old) => ({ ...old, build: { version: 99 } }));
  shop.write({ history: table(FROM_SOURCE) });
  const report = await shop.run();
  expect(actionIn(report, "kept").status).toBe("built");
  expect(actionIn(report, "history").diagnostics[0].code).toBe("would-lose-rows");
});
