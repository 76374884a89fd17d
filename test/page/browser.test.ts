import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { run } from "../../compiler/index.js";
import { copyOfRetail } from "../retail/copy.js";
import { scratchFolder, SETTINGS } from "../support/command.js";
import { project } from "../support/project.js";
import { describeInChromium, open, textsOf, visit } from "./chromium.js";
import { serve, stopServers } from "./serving.js";
import { pageOf, table } from "./support.js";

const STAGING = "action/detleng_retail.retail_staging";
const TABS = ["columns", "lineage", "sql", "assertions", "rules"];

const focusedNode = (page) => page.locator(".node:focus .name").textContent();
const waitForHeading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

describeInChromium("the page in a browser", () => {
  let retail;
  beforeAll(async () => {
    const folder = copyOfRetail();
    await run(folder);
    retail = (await pageOf(folder)).path;
  });

  test("a project of views alone says that they are synthetic too", async () => {
    const shop = project({ paid: 'config { type: "view" }\nSELECT cents FROM raw.payments' });
    await shop.run({ synthetic: true });
    const page = await open((await pageOf(shop.folder, { synthetic: true })).path);
    expect(await textsOf(page, ".banner strong")).toEqual(["Synthetic sample. "]);
  });

  test("the retail project opens on its charts, and says that they are synthetic", async () => {
    const page = await open(retail);
    const titles = ["Headline figures", "Revenue by month", "Revenue by season", "Revenue by country", "Top products"];
    expect(await textsOf(page, ".charts h2")).toEqual([...titles, "Validation"].map((title) => `${title}synthetic`));
    expect(await textsOf(page, ".banner strong")).toEqual(["Synthetic sample. "]);
    expect(await textsOf(page, ".figures div")).toEqual(
      expect.arrayContaining(["Revenue as published£85,948.75", "Lines1,508"]),
    );
    expect((await textsOf(page, ".charts .note")).join()).toMatch(/Use the revenue without.*nine days.*three years/);
    await page.locator(".line .area").focus();
    await press(page, "End", "ArrowLeft");
    expect(await textsOf(page, ".line .readout strong")).toEqual(["November 2011"]);
  });

  test("a table's history is charted, and says why it ran", async () => {
    const shop = project({ t: table("SELECT 1 AS n") });
    await shop.run();
    shop.write({ t: table("SELECT n FROM UNNEST([1, 2, 3]) AS n") });
    await shop.run();
    const page = await open((await pageOf(shop.folder)).path, "action/analytics.t/history");
    await page.locator(".line .area").focus();
    await press(page, "End");
    expect(await textsOf(page, ".line .readout b")).toEqual(["3"]);
    expect(await textsOf(page, "tbody td:last-child")).toEqual(["its SQL changed", "it does not exist yet"]);
  });

  test("search finds names first, then columns and statuses, all by keyboard", async () => {
    const page = await open(retail);
    async function found(query) {
      await page.getByRole("searchbox").fill(query);
      return textsOf(page, ".sidebar a span.name");
    }
    expect(await found("negativeREVENUE")).toEqual(["retail_validation"]);
    expect(await found("warned")).toEqual(["files_do_not_overlap"]);
    expect(await found("no such (thing")).toEqual([]);
    expect((await found("products")).slice(0, 2)).toEqual(["top_products", "kpi_summary"]);

    await page.getByRole("heading", { level: 1 }).focus();
    await press(page, "/");
    await page.keyboard.type("top_");
    await press(page, "ArrowDown", "ArrowDown", "Enter");
    await waitForHeading(page, "top_products");
    await press(page, "/", "Escape");
    expect(await page.locator(".sidebar a").count()).toBe(13);
  });

  test("search leads to the matching column, a reload keeps it, and Back returns to the same place", async () => {
    const page = await open(retail, "", { viewport: { width: 1280, height: 500 } });
    await page.getByRole("searchbox").fill("isoverlap");
    await page.getByRole("link", { name: "retail_staging IsOverlap" }).click();
    const column = page.locator(".described a:focus");
    expect(await column.textContent()).toBe("IsOverlap");
    const scrolled = await page.evaluate("scrollY");
    expect(scrolled).toBeGreaterThan(300);
    await column.click();
    await page.locator(".lineage").waitFor();
    await page.goBack();
    await page.locator(".described").first().waitFor();
    expect(await page.evaluate("scrollY")).toBe(scrolled);
    await page.reload();
    expect(await page.getByRole("searchbox").inputValue()).toBe("isoverlap");
  });

  test("on a phone, a tap reads the point under it, labels are whole, and numbers keep their kind", async () => {
    const bars =
      '{ type: "bar", by: "day", orderBy: "day", limit: 31, values: { column: "n", label: "A rather long label for a series" } }';
    const figures = '{ type: "figure", values: ["year", "orders", { column: "price", prefix: "$" }] }';
    const shop = project({
      days: table("SELECT DATE '2024-02-29' + n AS day, n FROM UNNEST(GENERATE_ARRAY(1, 31)) AS n", `chart: ${bars}`),
      one: table("SELECT 2024 AS year, 2024 AS orders, 0.5 AS price", `chart: ${figures}`),
    });
    await shop.run();
    const page = await open((await pageOf(shop.folder)).path, "", {
      viewport: { width: 390, height: 800 },
      hasTouch: true,
    });
    expect(await textsOf(page, ".figures dd")).toEqual(["2024", "2,024", "$0.50"]);
    const { width } = await page.locator(".area").boundingBox();
    await page.locator(".area").tap({ position: { x: (width * 14.5) / 31, y: 50 } });
    expect(await textsOf(page, ".readout strong")).toEqual(["2024-03-15"]);
    const readout = await page.locator(".readout").boundingBox();
    expect([readout.x >= 0, readout.x + readout.width <= 390]).toEqual([true, true]);
    const areWhole = await page
      .locator(".labels span")
      .evaluateAll((all) => all.map((one) => one.scrollWidth <= one.clientWidth));
    expect(areWhole.length).toBeGreaterThan(2);
    expect(areWhole).not.toContain(false);
  });

  test("the graph shows statuses, follows the search, and is walked by keyboard", async () => {
    const page = await open(retail, "graph");
    expect(await textsOf(page, '.node[data-state="warned"] .name')).toEqual(["files_do_not_overlap"]);
    await page.getByLabel("All assertions").check();
    expect(await page.locator('.node[data-state="passed"]').count()).toBe(9);
    await page.getByLabel("All assertions").uncheck();

    await page.getByRole("searchbox").fill("top_countries");
    expect(await textsOf(page, ".node:not(.faded) .name")).toEqual(["top_countries"]);
    await press(page, "Enter");
    expect(await focusedNode(page)).toBe("top_countries");
    await press(page, "ArrowLeft");
    expect(await focusedNode(page)).toBe("revenue_by_country");
    await press(page, "ArrowUp");
    expect(await focusedNode(page)).not.toBe("revenue_by_country");
    await press(page, "ArrowDown", "ArrowLeft", "Enter");
    await page.locator(".node[aria-current]:focus", { hasText: "retail_analytics" }).waitFor();
    await press(page, "Enter");
    await waitForHeading(page, "retail_analytics");
    await page.goBack();
    await waitForHeading(page, "Graph");
  });

  test("a column leads to its lineage, both ways, and on to other tables", async () => {
    const page = await open(retail, STAGING);
    expect(await page.locator(".histogram").count()).toBeGreaterThan(5);
    await page.getByRole("link", { name: "IsReturn", exact: true }).click();
    await page.locator(".node[aria-current]:focus").waitFor();
    expect((await textsOf(page, ".node")).toSorted()).toEqual([
      "IsReturn" + "retail_analytics",
      "IsReturn" + "retail_staging",
      "NegativeQuantity" + "retail_validation",
      "Quantity" + "retail_raw",
      "Quantity" + "retail_raw_2009_2010",
      "Quantity" + "retail_raw_2010_2011",
      "returns_within_share" + "assertion",
    ]);
    await press(page, "ArrowLeft", "Enter");
    await waitForHeading(page, "retail_raw");
    await visit(page, `${STAGING}/lineage/Revenue`);
    expect(await page.locator(".node").count()).toBe(6);
    expect(await textsOf(page, ".lists .entry")).toEqual(
      expect.arrayContaining(["marts_add_up_to_kpi" + "assertion", expect.stringMatching(/^top_products.*order/)]),
    );
  });

  test("the timeline has every action of the run", async () => {
    const page = await open(retail, "run");
    expect(await page.locator(".step .meter").count()).toBe(23);
  });

  test("it follows the system's light or dark, until the reader chooses", async () => {
    const page = await open(retail, "", { colorScheme: "dark" });
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const [dark, light] = ["rgb(16, 19, 23)", "rgb(246, 247, 249)"];
    expect(await background()).toBe(dark);
    await page.emulateMedia({ colorScheme: "light" });
    expect(await background()).toBe(light);
    await page.getByRole("button", { name: "Switch between light and dark" }).press("Enter");
    expect(await background()).toBe(dark);
  });

  test("no view is wider than a narrow window, and search still leads everywhere", async () => {
    const page = await open(retail, "", { viewport: { width: 360, height: 700 } });
    for (const route of ["overview", "graph", "rules", "run", ...TABS.map((tab) => `${STAGING}/${tab}`)]) {
      await visit(page, route);
      expect([route, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([route, 360]);
    }
    await page.getByRole("searchbox").fill("kpi");
    await page.locator(".sidebar a").first().click();
    await waitForHeading(page, "kpi_summary");
  });

  test("a failure shows its line and no cell, and a blocked table names the assertion that failed", async () => {
    const folder = scratchFolder({
      "workflow_settings.yaml": SETTINGS,
      "definitions/codes.sqlx": table("SELECT CONCAT('R', '17') AS code"),
      "definitions/parsed.sqlx": table("SELECT 1 AS n"),
      "definitions/reader.sqlx": table('SELECT * FROM ${ref("codes")}'),
    });
    await run(folder);
    const cast = "CAST(code AS INT64) AS n";
    writeFileSync(join(folder, "definitions/parsed.sqlx"), table(`SELECT\n  ${cast}\nFROM \${ref("codes")}`));
    await run(folder);
    const audit = 'config { type: "assertion" }\nSELECT * FROM ${ref("codes")}';
    writeFileSync(join(folder, "definitions/no_codes.sqlx"), audit);
    await run(folder, { actions: ["codes", "reader"] });

    const { path, html } = await pageOf(folder);
    expect(html).not.toMatch(/\bR17\b/);
    const page = await open(path, "action/analytics.parsed");
    expect(await textsOf(page, ".banner")).toEqual([
      expect.stringContaining("The figures here are of the rows that were last published."),
    ]);
    expect(await textsOf(page, ".banner code")).toEqual([cast]);
    await visit(page, "action/analytics.reader");
    expect(await textsOf(page, ".banner")).toEqual(["It was blocked by the failure of no_codes."]);
    await visit(page, "action/analytics.codes");
    expect((await textsOf(page, ".heading .state, .banner")).join(" ")).toBe(
      "failed Its published rows failed no_codes, with 1 failing row.",
    );
  });

  test("a rejected table links to its assertion with the run's words, and old or edited charts are marked", async () => {
    const chart = 'chart: { type: "figure", values: "n" }';
    const rule = 'rules: [{ name: "Ones", reason: "Why.", owner: "Us", input: "sales", when: "n = 1" }]';
    const shop = project({
      sales: table("SELECT 1 AS n"),
      total: table('SELECT SUM(n) AS n FROM ${ref("sales")}', `${chart}, ${rule}`),
      other: table("SELECT 1 AS n", chart),
    });
    await shop.run();
    shop.write({ sales: table("SELECT 2 AS amount, 2 AS n", 'assertions: { nonNull: ["amont"] }') });
    const { message, hint } = (await shop.run()).actions.find(({ type }) => type === "assertion")!.diagnostics[0];
    shop.write({ other: table("SELECT 2 AS n", chart) });
    const page = await open((await pageOf(shop.folder)).path);
    expect((await textsOf(page, ".charts h2")).toSorted()).toEqual([
      "other" + "edited since the run",
      "total" + "out of date",
    ]);
    await visit(page, "rules");
    expect(await textsOf(page, ".touched")).toEqual(["1 of 1 row of sales (100%)"]);
    await visit(page, "action/analytics.sales");
    await page.locator(".banner", { hasText: message }).getByRole("link").click();
    await waitForHeading(page, "analytics_sales_assertions_rowConditions");
    expect(await textsOf(page, ".banner .hint")).toEqual([hint]);
  });

  test("markup in names, descriptions, rules and cells stays text", async () => {
    const markup = `</script><!--<img src=x onerror="alert(1)">&amp;`;
    // BigQuery allows no such name, so that table is never built.
    const [name, unbuilt, column] = ["odd 50", "<img src=x> #50%", "<i>&"];
    const config = {
      name,
      description: markup,
      tags: [markup],
      columns: { [column]: markup },
      rules: [{ name: markup, reason: markup, owner: markup, when: "n = 1" }],
      assertions: { rowConditions: "n = 2", severity: "warn" },
      chart: { type: "bar", title: markup, by: column, values: "n", prefix: markup },
    };
    const shop = project({
      odd: table(`SELECT '${markup}' AS \`${column}\`, 1 AS n`, JSON.stringify(config).slice(1, -1)),
    });
    expect((await shop.run()).ok).toBe(true);
    shop.write({ unbuilt: table("SELECT 1 AS n", `name: "${unbuilt}"`) });
    const page = await open((await pageOf(shop.folder, { showValues: true })).path);
    const own = `action/${encodeURIComponent(`analytics.${name}`)}`;
    const expected = {
      overview: { ".charts h2": markup, ".ranking dt": markup, ".ranking .number": `${markup}1` },
      graph: { ".node .name": unbuilt, ".sidebar a": unbuilt },
      [`action/${encodeURIComponent(`analytics.${unbuilt}`)}`]: { h1: unbuilt },
      rules: { ".card h2": markup, ".description": markup, ".touched": "1 of 1 row (100%)" },
      run: { ".step a": name },
      [own]: { h1: name, ".described a": column, ".described p": markup, ".frequent code": markup },
      [`${own}/lineage`]: { ".node .name": column },
      [`${own}/sql`]: { pre: expect.stringContaining(markup) },
      [`${own}/assertions`]: { "td code": markup },
    };
    for (const [route, texts] of Object.entries(expected)) {
      await visit(page, route);
      for (const [selector, text] of Object.entries(texts)) expect(await textsOf(page, selector)).toContainEqual(text);
      expect(await page.locator("img, i").count()).toBe(0);
    }
  });

  test("with 2,000 tables it shows datasets, then a table's neighbours", async () => {
    const { folder } = project({
      "definitions/many.js": `for (let n = 0; n < 2000; n++) {
        const query = (ctx) => n === 0 ? "SELECT 1 AS id" : "SELECT id FROM " + ctx.ref("t" + Math.floor((n - 1) / 3));
        publish("t" + n, { type: "table", schema: "layer_" + Math.floor(n / 500) }).query(query);
      }`,
    });
    const page = await open((await pageOf(folder)).path);
    expect(await textsOf(page, ".node .name")).toEqual(["layer_0", "layer_1", "layer_2", "layer_3"]);
    await page.getByRole("button", { name: "layer_3" }).click();
    expect(await textsOf(page, ".found")).toEqual(["500 results"]);
    await page.getByRole("button", { name: "Show more" }).click();
    await page.locator(".sidebar").getByRole("link", { name: "t1800" }).click();
    expect(await focusedNode(page)).toBe("t1800");
    await press(page, "ArrowLeft");
    expect(await focusedNode(page)).toBe("t599");
    await visit(page, "graph/layer_0.t0");
    expect(await page.locator(".node").count()).toBe(80);
  });

  test("in a dense graph every link is drawn, and leads to the right", async () => {
    const { folder } = project({
      "definitions/dense.js": `const names = Array.from({ length: 60 }, (_, n) => "t" + n);
        names.forEach((name, n) => operate(name).dependencies(names.slice(0, n - (n % 3))).queries("SELECT 1"));`,
    });
    const page = await open((await pageOf(folder)).path);
    expect(await page.locator(".canvas path").count()).toBe(1710);
    const lefts = await page.locator(".node").evaluateAll((nodes) => nodes.map((node) => parseFloat(node.style.left)));
    expect(lefts).toEqual(lefts.toSorted((a, b) => a - b));
    expect(new Set(lefts).size).toBe(20);
  });

  test("a served page follows runs, edits and errors", async () => {
    const shop = project({ a: table("SELECT 1 AS n") });
    const page = await open(await serve(shop.folder), "action/analytics.a");
    await shop.run();
    await page.getByText("table · 1 row").waitFor();
    shop.write({ a: table("SELECT 1 AS n", 'description: "Edited."') });
    await page.getByText("Edited.").waitFor();
    shop.write({ a: table('SELECT * FROM ${ref("nowhere")}') });
    await page.getByRole("alert").filter({ hasText: "definitions/a.sqlx:2" }).waitFor();
    expect(await textsOf(page, ".description")).toEqual(["Edited."]);
    stopServers();
    await page.getByText("The server has stopped.").waitFor();
  });
});
