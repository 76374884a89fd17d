import { describe, expect, test } from "@jest/globals";
import { sqlxc } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn } from "../support/project.js";

const inbox = (numbers, more = "") =>
  `config { type: "table" }\nSELECT n${more} FROM UNNEST(ARRAY<INT64>[${numbers}]) AS n`;
const log = (sql, config = "") => `config { type: "incremental", ${config} }\n${sql}`;
const ALL = 'SELECT n FROM ${ref("inbox")}';
const later = (sql) => `\${when(incremental(), \`${sql}\`)}`;
const FORCE = { force: true };

/** A project that has run once. `after` edits it, runs it, and gives the log's numbers; `said` is what that run noted. */
async function started(engine, files) {
  const shop = await projectOn(engine, { inbox: inbox("1, 2"), log: log(ALL), ...files });
  let report;
  const after = async (edits = {}, options = {}) => {
    shop.write(edits);
    report = actionIn(await shop.run(options), "log");
    expect(report).not.toMatchObject({ status: "failed" });
    return (await shop.rows("SELECT n FROM analytics.log ORDER BY n")).join();
  };
  await after();
  const rewriteRecord = (change) =>
    shop.open(async (warehouse) => {
      const target = { project: "shop", dataset: "analytics", name: "log" };
      const provenance = await warehouse.recall(target);
      await warehouse.remember(target, { ...provenance, build: { ...provenance.build, ...change } });
    });
  return { ...shop, after, rewriteRecord, said: () => report.diagnostics.map(({ message }) => message).join("\n") };
}

describe.each(ENGINES)("on %s", (engine) => {
  test("a batch that repeats the last is withheld, and any other is appended whole", async () => {
    const shop = await started(engine, { inbox: inbox("1, 1, 2") });
    expect(await shop.after({}, FORCE)).toBe("1,1,2");
    expect(shop.said()).toBe(
      "Withheld 3 rows, which the last run stored already. --append-again appends the whole batch.",
    );
    expect(await shop.after({ inbox: inbox("3") })).toBe("1,1,2,3");
    expect(await shop.after({ inbox: inbox("3", ", 0 AS unused") })).toBe("1,1,2,3");
    expect(await shop.after({ inbox: inbox("1, 2, 1") })).toBe("1,1,1,1,2,2,3");
  });

  test("a batch that holds the whole table again adds only its other rows", async () => {
    const shop = await started(engine, {});
    expect(await shop.after({ inbox: inbox("1, 2, 2, 3") })).toBe("1,2,2,3");
    expect(shop.said()).toContain("Withheld 2 rows, as the query gave the whole table again, and added the other 2.");
    expect(await shop.after({}, FORCE)).toBe("1,2,2,3");
  });

  test("a repeated batch gives back only the rows that were deleted", async () => {
    const shop = await started(engine, { inbox: inbox("1, 1, 2, 2"), log: log(ALL, 'assertions: { nonNull: ["n"] }') });
    await shop.rows("DELETE analytics.log WHERE TRUE; INSERT analytics.log VALUES (1), (9)");
    expect(await shop.after()).toBe("1,9");
    expect(await shop.after({}, FORCE)).toBe("1,1,2,2,9");
    expect(shop.said()).toContain("Withheld 1 row, which the last run stored already, and added 3 that");
  });

  test("values of every kind compare equal to what was stored", async () => {
    const values = `CAST(NULL AS ARRAY<INT64>) AS nothing, [STRUCT(1.5 AS x, ['a'] AS y)] AS list, JSON '{"b":1,"a":[2]}' AS doc,
      STRUCT(CAST('nan' AS FLOAT64) AS nan, STRUCT(b'z' AS bytes) AS deep) AS nested, 0.1 + 0.2 AS sum,
      CAST(NULL AS STRING) AS blank, TIMESTAMP '2024-01-01 00:00:00.000001' AS moment`;
    const query = (amount) => log(`SELECT n, ${values}, ${amount} AS amount FROM \${ref("inbox")}`);
    const shop = await started(engine, { log: query("NUMERIC '9007199254740993'") });
    await shop.rows("DELETE analytics.log WHERE n = 2");
    expect(await shop.after({ log: query("9007199254740993") })).toBe("1,2");
    expect(await shop.after({ inbox: inbox("2, 1", ", 0 AS unused") })).toBe("1,2");
  });
});

test("an edit, an invalidation and a protected table's full refresh add nothing; --append-again does", async () => {
  const shop = await started("local", {});
  expect(await shop.after({ log: log('SELECT i.n AS N FROM ${ref("inbox")} AS i', "protected: true") })).toBe("1,2");
  await shop.rewriteRecord({ isInvalidated: true });
  expect(await shop.after()).toBe("1,2");
  expect(await shop.after({}, { fullRefresh: true })).toBe("1,2");
  expect(await shop.statuses({ appendAgain: true })).toEqual({ inbox: "unchanged", log: "built" });
  expect(await shop.after({}, FORCE)).toBe("1,1,2,2");
  expect(sqlxc(shop.folder, ["run", "--append-again"]).status).toBe(0);
  expect(await shop.after()).toBe("1,1,1,2,2,2");
});

test("a batch that has only some of the table's rows is new", async () => {
  const shop = await started("local", {});
  expect(await shop.after({ inbox: inbox("2") })).toBe("1,2,2");
  expect(await shop.after({ inbox: inbox("2, 2") })).toBe("1,2,2,2,2");
  expect(await shop.after({ inbox: inbox("2, 2, 3, 4, 5") })).toBe("1,2,2,2,2,2,2,3,4,5");
  expect(shop.said()).toBe("Appended 5 rows, of which the table had 2 already.");
});

test("the same rows are new after the input ran dry, but not after an edit that gave none", async () => {
  const shop = await started("local", {});
  await shop.after({ log: log(`${ALL} WHERE FALSE`) });
  expect(await shop.after({ log: log(ALL) })).toBe("1,2");
  await shop.after({ inbox: inbox("") });
  expect(await shop.after({ inbox: inbox("1, 2") })).toBe("1,1,2,2");
});

test("a moment or a random id makes each batch new, and a clock that changes no value does not", async () => {
  const stamped = (value) => started("local", { log: log(`SELECT n, ${value} AS stamp FROM \${ref("inbox")}`) });
  expect(await (await stamped("CURRENT_TIMESTAMP()")).after()).toBe("1,1,2,2");
  expect(await (await stamped("GENERATE_UUID()")).after()).toBe("1,1,2,2");
  expect(await (await stamped("CURRENT_DATE() > '2000-01-01'")).after()).toBe("1,2");
});

test("a column that comes or goes makes no batch new, but its values do from then on", async () => {
  const query = (list) => log(`SELECT n${list} FROM \${ref("inbox")}`, 'onSchemaChange: "SYNCHRONIZE"');
  const shop = await started("local", { log: query(", 'x' AS old") });
  expect(await shop.after({ log: query(", 'x' AS old, 1 AS edition") })).toBe("1,2");
  await shop.rows("DELETE analytics.log WHERE n = 2");
  expect(await shop.after({}, FORCE)).toBe("1,2");
  expect(await shop.after({ log: query(", 'x' AS old, 2 AS edition") })).toBe("1,1,2,2");
  expect(await shop.after({ log: query(", 2 AS edition") })).toBe("1,1,2,2");
  expect(await shop.rows("SELECT * FROM analytics.log WHERE n = 1 ORDER BY edition")).toEqual([
    ["1", null],
    ["1", "2"],
  ]);
});

test("fields that are added or reordered, also within an array, make no batch new", async () => {
  const query = (fields) =>
    log(`SELECT n, STRUCT(${fields}) AS box, [STRUCT(${fields})] AS boxes FROM \${ref("inbox")}`);
  const shop = await started("local", { log: query("1 AS a, 2 AS b") });
  expect(await shop.after({ log: query("2 AS b, 1 AS a") })).toBe("1,2");
  expect(await shop.after({ log: query("1 AS a, 2 AS b, 3 AS c") })).toBe("1,2");
  expect(await shop.after({}, FORCE)).toBe("1,2");
  expect(await shop.after({ log: query("1 AS a, 2 AS b, 4 AS c") })).toBe("1,1,2,2");
});

test("a column that is left out has no say", async () => {
  const shop = await started("local", { log: log('SELECT * FROM ${ref("inbox")}', 'onSchemaChange: "IGNORE"') });
  for (const unused of [1, 2]) expect(await shop.after({ inbox: inbox("1, 2", `, ${unused} AS unused`) })).toBe("1,2");
});

test.each([
  ["a filter", "WHERE n >= 2"],
  ["a watermark that overlaps", "WHERE n >= (SELECT MAX(n) FROM ${self()})"],
])("the first increment with %s adds nothing, whatever makes it run", async (_, filter) => {
  const filtered = { log: log(`${ALL} ${later(filter)}`) };
  const settled = await started("local", filtered);
  expect(await settled.statuses()).toEqual({ inbox: "unchanged", log: "unchanged" });
  expect(await settled.after({}, FORCE)).toBe("1,2");
  expect(await (await started("local", filtered)).after({ inbox: inbox("1, 2", ", 0 AS unused") })).toBe("1,2");
  const edited = await started("local", {});
  expect(await edited.after(filtered)).toBe("1,2");
  expect(await edited.after({ log: log(ALL) })).toBe("1,2");
});

test("operations that change a table are never left without their batch", async () => {
  const redone = await started("local", {
    log: log(`${ALL}\npre_operations { ${later("DELETE ${self()} WHERE TRUE")} }`),
  });
  expect(await redone.after({}, FORCE)).toBe("1,2");
  for (const drain of ["DELETE analytics.inbox WHERE TRUE", "EXECUTE IMMEDIATE 'TRUNCATE TABLE analytics.inbox'"]) {
    const drained = await started("local", { log: log(`${ALL}\npost_operations { ${drain} }`) });
    expect(await drained.after()).toBe("1,1,2,2");
  }
});

test("operations that change no lasting rows do not let a batch through twice", async () => {
  const before = `DECLARE least DEFAULT 0; CREATE TEMP TABLE picked (n INT64); INSERT picked ${ALL} WHERE n > least`;
  const after = "ALTER TABLE ${self()} SET OPTIONS (description = 'Kept.')";
  const shop = await started("local", {
    log: log(`SELECT n FROM picked\npre_operations { ${before} }\npost_operations { ${after} }`),
  });
  expect(await shop.after({}, FORCE)).toBe("1,2");
  expect(await shop.after({ inbox: inbox("3") })).toBe("1,2,3");
  expect(await shop.after({ log: log(ALL) })).toBe("1,2,3");
});

test("neither the kept rows nor those that were set aside come twice", async () => {
  const rules =
    'rules: [{ name: "Too large", when: "n > 1", setAside: true, reason: "Only one is real.", owner: "Sales" }]';
  const shop = await started("local", { log: log(ALL, `errors: { tolerance: "50%" }, ${rules}`) });
  expect(await shop.after({}, FORCE)).toBe("1");
  await shop.rows("DELETE analytics.log WHERE TRUE");
  expect(await shop.after()).toBe("1");
  expect(await shop.rows("SELECT n FROM analytics.log_errors")).toEqual([["2"]]);
});

test("a table whose record has no batch looks for the new one among its rows", async () => {
  const shop = await started("local", {});
  await shop.after({ inbox: inbox("3") });
  await shop.rewriteRecord({ batch: undefined });
  expect(await shop.statuses()).toEqual({ inbox: "unchanged", log: "unchanged" });
  expect(await shop.after({ inbox: inbox("3", ", 0 AS unused") })).toBe("1,2,3");
  await shop.rewriteRecord({ batch: undefined });
  expect(await shop.after({ inbox: inbox("3, 3") })).toBe("1,2,3,3,3");
});
