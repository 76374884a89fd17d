import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "@jest/globals";
import { formatFile } from "../../compiler/format/index.js";
import { run } from "../../compiler/index.js";
import { suggestForColumn, suggestForParts } from "../../compiler/page/browser/explore/suggestions.js";
import { Workbench } from "../../compiler/page/explore/index.js";
import { serveWorkbench } from "../../compiler/page/explore/serve.js";
import { scratchFolder } from "../support/command.js";
import { projectOn } from "../support/engines.js";
import { codeBlocks } from "../support/manual.js";
import { project } from "../support/project.js";
import { table } from "./support.js";

const benches: Workbench[] = [];
afterEach(() => Promise.all(benches.splice(0).map((bench) => bench.close())));

const stepsOf = (...sql: string[]) => sql.map((one) => ({ sql: one }));

function benchIn(folder, options = {}) {
  const bench = new Workbench({
    ...options,
    projectFolder: folder,
    run: (actions) => run(folder, { ...options, actions }),
  });
  benches.push(bench);
  return bench;
}

/** Opens a table, or a file of the project, and asks about it as the page does. */
async function explore(folder, subject, options = {}) {
  const bench = benchIn(folder, options);
  const opened = await bench.open({ subject: subject.includes("/") ? join(folder, subject) : subject });
  const { id } = opened;
  const view = (sql: string[] = [], assertions = []) =>
    bench.view({ id, recipe: { steps: stepsOf(...sql), assertions }, applied: sql.length, limit: 100 });
  return {
    ...opened,
    bench,
    view,
    preview: (...sql) => bench.preview({ id, steps: stepsOf(...sql) }),
    save: (recipe, name = opened.name) => bench.save({ id, name, recipe: { steps: [], assertions: [], ...recipe } }),
    async target(name) {
      const [{ columns }, [summary]] = [await view(), await bench.summarise({ id, steps: [], columns: [name] })];
      return { column: columns.find((column) => column.name === name)!, columns, summary };
    },
  };
}

/** The change that a suggestion makes of a filled-in form. */
function fillIn(suggestions, title, answers = {}) {
  const { change } = suggestions.find((suggestion) => suggestion.title === title);
  return change({ text: (key) => answers[key] ?? "", list: (key) => answers[key] ?? [] });
}

const read = (folder, name) => readFileSync(join(folder, `definitions/${name}.sqlx`), "utf8");

const PEOPLE = "id,name,age,city\n1,Ada,36,Oslo\n2,Bo,old,\n3,Cy,41,Rome\n3,Cy,41,Rome\n4,,52,Oslo\n";

describe("clicks", () => {
  test("every bar's condition finds as many rows as the bar counts, and its opposite the rest", async () => {
    const shop = project({
      mixed:
        table(`SELECT NULLIF(n * n, 4) AS whole, IF(n = 3, CAST('nan' AS FLOAT64), n / 7) AS fraction, MOD(n, 3) = 0 AS flag,
        TIMESTAMP_ADD(TIMESTAMP '2024-01-01', INTERVAL n * 98765432 MILLISECOND) AS \`at\`, DATE '2024-01-01' + n AS day,
        CASE n WHEN 1 THEN ' ' WHEN 2 THEN NULL WHEN 3 THEN 'x' ELSE CAST(MOD(n, 2) + 1 AS STRING) END AS \`the text\`,
        GENERATE_ARRAY(1, n - 18) AS list FROM UNNEST(GENERATE_ARRAY(1, 20)) AS n`),
    });
    await shop.run();
    const mixed = await explore(shop.folder, "mixed");
    const qualities = {};
    for (const { name } of (await mixed.view()).columns) {
      const { valid, mismatched, missing, bars } = (await mixed.target(name)).summary;
      const parts = [valid, mismatched, missing, ...bars];
      const counts = parts.flatMap(({ condition, opposite }) => [`COUNTIF(${condition})`, `COUNTIF(${opposite})`]);
      const [found] = (await mixed.view([`AGGREGATE ${counts.join(", ")}`])).groups[0].rows;
      expect([name, ...found.map(Number)]).toEqual([name, ...parts.flatMap(({ count }) => [count, 20 - count])]);
      qualities[name] = [valid.count, mismatched.count, missing.count, bars.length];
    }
    expect(qualities).toEqual({
      whole: [19, 0, 1, 10],
      fraction: [19, 1, 0, 10],
      flag: [20, 0, 0, 2],
      at: [20, 0, 0, 10],
      day: [20, 0, 0, 10],
      "the text": [17, 1, 2, 3],
      list: [2, 0, 18, 0],
    });
  });

  test("a preview counts a step's effect, and shows the rows that it touches", async () => {
    const { folder } = project({ "data/people.csv": PEOPLE });
    const people = await explore(folder, "data/people.csv");
    const [age, city, id] = [await people.target("age"), await people.target("city"), await people.target("id")];
    const oslo = suggestForParts(city, [city.summary.bars[0]]);
    const effects = [
      [fillIn(oslo, "Keep these rows"), "Removes 3 rows, and leaves 2."],
      [fillIn(oslo, "Delete these rows"), "Removes 2 rows, and leaves 3."],
      [fillIn(suggestForParts(city, city.summary.bars), "Delete these rows"), "Removes 4 rows, and leaves 1."],
      [
        fillIn(suggestForParts(city, [city.summary.missing]), "Fill in the missing values", { value: "?" }),
        "Changes city in 1 of 5 rows.",
      ],
      [fillIn(suggestForColumn(age), "Change the type to INT64"), "Makes age INT64. It turns 1 value into NULL."],
      [fillIn(suggestForColumn(age), "Drop the column", { columns: ["age", "id"] }), "Drops 2 columns, and leaves 2."],
      [fillIn(suggestForColumn(age), "Rename the column", { name: "select" }), "Gives 4 columns and keeps all 5 rows."],
      [
        fillIn(suggestForColumn(id), "Write a formula", { formula: "NULLIF(id, 3) -- odd", name: "n" }),
        "Adds n, which has a value in 3 of 5 rows.",
      ],
      [
        fillIn(suggestForColumn(id), "Remove duplicates by this column", {
          columns: ["city"],
          order: "id",
          end: "DESC",
        }),
        "Removes 2 rows, and leaves 3.",
      ],
      [{ step: "DISTINCT" }, "Removes 1 row, and leaves 4."],
    ];
    for (const [{ step }, effect] of effects)
      expect([step, (await people.preview(step)).effect]).toEqual([step, effect]);

    expect((await people.preview("DISTINCT")).groups).toMatchObject([
      { mark: "removed", rows: [["3", "Cy", "41", "Rome"]] },
    ]);
    const retyped = await people.preview(effects[4][0].step);
    expect(retyped.columns.map(({ mark }) => mark)).toEqual([undefined, undefined, "replaced", "added", undefined]);
    expect(retyped).toMatchObject({ isAlarming: true, groups: [{ rows: [["2", "Bo", "old", null, null]] }, {}] });
    const strict = fillIn(suggestForColumn(age), "Change the type", { type: "integer", misfit: "fail" });
    await expect(people.preview(strict.step)).rejects.toThrow("old");
    const assertion = { kind: "uniqueKey", columns: ["id"] } as const;
    expect(await people.bench.preview({ id: people.id, steps: [], assertion })).toMatchObject({
      groups: [{ rows: [["3", "2"]] }],
    });
    expect(existsSync(join(folder, ".sqlxc/warehouse.duckdb"))).toBe(false);
  });

  test("dates in doubt are text, the user chooses their order, and the saved load runs", async () => {
    const shop = project({ "data/days.csv": "days,n\n01/02/2024,1\n03/04/2024,2\n" });
    const days = await explore(shop.folder, "data/days.csv");
    expect(days.notices).toEqual([expect.stringContaining("read as text")]);
    const suggestions = suggestForColumn(await days.target("days"));
    expect(suggestions[1].title).toBe("Change the type to DATE, from 12/31/2025");
    await days.save({ steps: stepsOf(fillIn(suggestions, "Change the type to DATE, from 31/12/2025").step) });
    expect((await days.bench.run(days)).ok).toBe(true);
    expect(await shop.rows("SELECT days FROM analytics.days_clean ORDER BY n")).toEqual([
      ["2024-02-01"],
      ["2024-04-03"],
    ]);
  });

  test("whatever a cell or a name holds, it stays text in the saved SQL", async () => {
    const values = [
      "${1 + 1}",
      "it's \\' --",
      "a\n---\nb",
      "` } config { /*",
      "'; DROP TABLE t; '",
      "\u0000\u202e$\\{",
    ];
    const lines = values.map((value, n) => JSON.stringify({ n, value }));
    const shop = project({ "data/odd.jsonl": lines.join("\n") });
    const odd = await explore(shop.folder, "data/odd.jsonl");
    const target = await odd.target("value");
    const all = suggestForParts(target, target.summary.values);
    const cases = Object.fromEntries(target.summary.values.map(({ label }, index) => [`case${index}`, `<${label}>`]));
    const mapped = fillIn(suggestForColumn(target), "Map values by cases", { ...cases, name: "made" });
    const renamed = fillIn(suggestForColumn(target), "Rename the column", { name: "a -- ${b}" });
    const steps = stepsOf(fillIn(all, "Keep these rows").step, mapped.step, renamed.step, "SELECT n, made");
    const { assertion } = fillIn(suggestForParts(target, target.summary.values), "Assert that there are none");
    await odd.save({ steps, assertions: [{ ...assertion, condition: assertion.condition.replace("value", "made") }] });
    expect((await odd.bench.run(odd)).lines.map(({ status }) => status)).toEqual(["built", "built", "passed"]);
    expect(await shop.rows("SELECT made FROM analytics.odd_clean ORDER BY n")).toEqual(
      values.map((value) => [`<${value}>`]),
    );
  });
});

describe("a recipe", () => {
  const BY_HAND = `config {
  type: "view",
  // Sales owns this.
  assertions: { nonNull: ["id"], rowCount: { min: 1 } },
}

js {
  const least = 1;
}

-- Everyone.
FROM \${ref("people")}
-- Not the founder.
|> WHERE id > \${least} -- She has left.
|> WHERE id IN (FROM UNNEST([2, 3]) AS n |> SELECT n)
|> DISTINCT
`;
  const files = {
    "data/people.csv": PEOPLE,
    people: 'config { type: "load", from: "data/people.csv" }',
    kept: BY_HAND,
  };

  test("that was written by hand opens as steps, and keeps all else when it is saved", async () => {
    const { folder } = project({ ...files, kept: BY_HAND.replaceAll("\n", "\r\n") });
    const kept = await explore(folder, "kept");
    const { steps, assertions } = kept.recipe;
    expect(steps.map(({ comment }) => comment)).toEqual(["-- Not the founder.", undefined, undefined]);
    expect(
      await kept.view(
        steps.map(({ sql }) => sql),
        assertions,
      ),
    ).toMatchObject({
      sourceRows: 5,
      steps: [{ rows: 4 }, { rows: 3 }, { rows: 2 }],
      assertions: [{ rows: 0 }],
    });
    const key = { kind: "uniqueKey", columns: ["id"] };
    await kept.save({ steps: [steps[0], { sql: "drop city" }], assertions: [key] });
    const text = read(folder, "kept");
    expect(text.replaceAll("\r\n", "\n")).toBe(
      BY_HAND.replace(
        'nonNull: ["id"], rowCount: { min: 1 } }',
        '\n    rowCount: { min: 1 },\n    uniqueKey: ["id"],\n  }',
      )
        .replace("{ \n", "{\n")
        .replace(/\|> WHERE id IN[^]*/, "|> DROP city\n"),
    );
    expect(text).not.toMatch(/[^\r]\n/);
    expect((await explore(folder, "definitions/kept.sqlx")).recipe.assertions).toEqual([key]);
  });

  test("in the manual is formatted, and is saved as it was", async () => {
    const [text] = codeBlocks("docs/explore.md", "sqlx");
    const shop = project({ orders: table("SELECT 1 AS order_id, 2 AS quantity, 3 AS price"), totals: text });
    await shop.run();
    const totals = await explore(shop.folder, "totals");
    await totals.save(totals.recipe);
    expect([read(shop.folder, "totals"), (await formatFile({ path: "a.sqlx", text })).text]).toEqual([text, text]);
  });

  test.each([
    ["WHERE nme = 'Bo'", "nme"],
    ["SET age = CAST(age AS INT64)", "old"],
    ["WHERE ${nothing}", "nothing"],
    ["WHERE (id > 1", "not one whole step"],
    ["WHERE TRUE; DROP TABLE analytics.people", "not one whole step"],
    ['WHERE ${"TRUE; DROP TABLE analytics.people"}', "end of the SQL"],
  ])("shows the rows before the faulty step %s", async (step, message) => {
    const kept = await explore(project(files).folder, "people");
    expect(await kept.view(["DISTINCT", step, "DROP id"])).toMatchObject({
      applied: 1,
      steps: [{ rows: 4 }, { problem: { message: expect.stringContaining(message) } }],
    });
  });

  test("leaves the warehouse to runs, follows them, and says what is not built", async () => {
    const shop = project({ a: table("SELECT 1 AS n") });
    await expect(explore(shop.folder, "a")).rejects.toThrow("analytics.a is not built yet.");
    await shop.run();
    const a = await explore(shop.folder, "a");
    expect((await a.view()).groups[0].rows).toEqual([["1"]]);
    shop.write({ a: table("SELECT 2 AS n") });
    expect(await shop.statuses()).toEqual({ a: "built" });
    expect((await a.view()).groups[0].rows).toEqual([["2"]]);
  });

  test("reads a source from the environment that it defers to", async () => {
    const environments = "environments:\n  prod: {}\n  dev: { datasetSuffix: dev, deferTo: prod }\n";
    const shop = project({ a: table("SELECT 1 AS n"), "sqlxc.yaml": environments });
    await shop.run({ env: "prod" });
    const a = await explore(shop.folder, "a", { compileOptions: { env: "dev" } });
    expect((await a.view()).groups[0].rows).toEqual([["1"]]);
  });

  test("on a stand-in for BigQuery, says that it is billed and limits each query", async () => {
    const shop = await projectOn("stand-in", { a: table("SELECT n FROM UNNEST([1, 2, 2]) AS n") });
    await expect(explore(shop.folder, "a", shop.options)).rejects.toThrow("is not built yet");
    await shop.run();
    const before = shop.standIn.jobList.length;
    const a = await explore(shop.folder, "a", shop.options);
    expect(a.notices).toEqual([expect.stringContaining("billed")]);
    expect((await a.preview("DISTINCT")).effect).toBe("Removes 1 row, and leaves 2.");
    const limits = shop.standIn.jobList
      .slice(before)
      .map(({ configuration }) => configuration.query.maximumBytesBilled);
    expect(new Set(limits)).toEqual(new Set([String(2 ** 30)]));
  });

  describe("is not saved", () => {
    test("over a file that has changed or is another's, but is under a new name", async () => {
      const shop = project(files);
      const kept = await explore(shop.folder, "kept");
      shop.write({ kept: `${BY_HAND}|> LIMIT 1\n` });
      await expect(kept.save({})).rejects.toThrow("has changed since it was opened");
      await expect(kept.bench.run(kept)).rejects.toThrow("nothing was run");
      await expect(kept.save({}, "people")).rejects.toThrow();
      await expect(kept.save({}, "../outside")).rejects.toThrow("can't be the table's name");
      expect([read(shop.folder, "kept"), read(shop.folder, "people")]).toEqual([
        `${BY_HAND}|> LIMIT 1\n`,
        files.people,
      ]);
      expect((await kept.save({}, "mine")).saved!.path).toBe("definitions/mine.sqlx");
    });

    test("through a link that leads out of definitions/", async () => {
      const outside = scratchFolder({ "linked.sqlx": BY_HAND });
      const { folder } = project(files);
      symlinkSync(join(outside, "linked.sqlx"), join(folder, "definitions/linked.sqlx"));
      symlinkSync(join(outside, "absent.sqlx"), join(folder, "definitions/dangling.sqlx"));
      const linked = await explore(folder, "linked");
      await expect(linked.save({})).rejects.toThrow("leads outside");
      await expect(linked.save({}, "dangling")).rejects.toThrow("leads outside");

      rmSync(join(folder, "definitions"), { recursive: true });
      mkdirSync(join(outside, "folder"));
      symlinkSync(join(outside, "folder"), join(folder, "definitions"));
      await expect((await explore(folder, "data/people.csv")).save({})).rejects.toThrow("leads outside");
      expect(readdirSync(outside, { recursive: true })).toEqual(["folder", "linked.sqlx"]);
      expect(readFileSync(join(outside, "linked.sqlx"), "utf8")).toBe(BY_HAND);
    });

    test("outside a project, where a file can still be looked at", async () => {
      const folder = scratchFolder({ "data/people.csv": PEOPLE });
      const people = await explore(folder, "data/people.csv");
      expect((await people.view()).sourceRows).toBe(5);
      await expect(people.save({})).rejects.toThrow("holds no project");
    });
  });
});

test("the server answers only its own page, with its token and under its own name", async () => {
  const { address, close } = await serveWorkbench(benchIn(project({}).folder), { title: "shop" }, 0);
  const { origin, hostname, port, search, searchParams } = new URL(address);
  const own = { origin, authorization: `Bearer ${searchParams.get("token")}` };
  async function statusOf(path, headers = {}, body?: string) {
    const [response] = await once(
      request(origin + path, { method: body ? "POST" : "GET", headers }).end(body),
      "response",
    );
    return response.resume().statusCode;
  }
  try {
    expect(hostname).toBe("127.0.0.1");
    expect([await statusOf(`/${search}`), await statusOf("/api/choices", own, "{}")]).toEqual([200, 200]);
    const refused = [
      await statusOf("/"),
      await statusOf("/?token=wrong"),
      await statusOf(`/${search}`, { host: `example.com:${port}` }),
      await statusOf(`/api/choices${search}`, { origin }, "{}"),
      await statusOf("/api/choices", { authorization: own.authorization }, "{}"),
      await statusOf("/api/choices", { ...own, origin: "http://example.com" }, "{}"),
    ];
    expect(refused).toEqual(refused.map(() => 403));
    expect(await statusOf("/api/close", own, "{}")).toBe(404);
    expect([await statusOf("/api/view", own, "{}"), await statusOf("/api/open", own, "{")]).toEqual([400, 400]);
  } finally {
    close();
  }
});
