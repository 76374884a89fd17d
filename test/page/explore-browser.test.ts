import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { sqlxc } from "../support/command.js";
import { codeBlocks } from "../support/manual.js";
import { project } from "../support/project.js";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { describeInChromium, open, textsOf } from "./chromium.js";
import { serve } from "./serving.js";

const GUIDE = "docs/guides/clean-a-file-by-clicking.md";
const SLOW_MS = 240_000;

const button = (place, name) => place.getByRole("button", { name, exact: typeof name === "string" });
const headOf = (page, column) => page.locator("thead th").filter({ has: button(page, column) });

/** Waits until the recipe has been counted with so many steps. */
const counted = (page, steps) => page.locator(".steps .left b").nth(steps).waitFor();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

describeInChromium("the workbench in a browser", () => {
  test(
    "the guide can be followed by keyboard alone, and saves the files that it shows",
    async () => {
      const shop = project({ "data/payments.csv": codeBlocks(GUIDE, "csv")[0] });
      const page = await open(await serve(shop.folder, ["explore", "data/payments.csv"]));
      async function tabTo(name) {
        const isThere = () => button(page, name).and(page.locator(":focus")).count();
        for (let presses = 0; !(await isThere()); presses++) {
          expect(presses).toBeLessThan(40);
          await press(page, "Tab");
        }
      }
      const picking = () => page.locator(".suggestions :focus").waitFor();
      async function add(effect, steps, name = "Add step") {
        await page.getByRole("status").getByText(effect).waitFor();
        await tabTo(name);
        await press(page, "Enter");
        await counted(page, steps);
        await page.locator(".summary[aria-busy=false]").nth(2).waitFor();
      }

      await counted(page, 0);
      await tabTo("Add a step");
      await press(page, "Enter", "Enter");
      await add("Removes 1 row, and leaves 5.", 1);
      await press(page, "End", "ArrowDown", "ArrowRight", "Enter");
      await add("Removes 1 row, and leaves 4.", 2);
      await press(page, "Enter");
      await picking();
      await press(page, "Enter");
      await add("Makes amount NUMERIC.", 3);
      await press(page, "/");
      await page.keyboard.type("coun");
      await press(page, "Enter", "Enter");
      await picking();
      await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "Enter", "Tab", "Tab");
      await page.keyboard.type("UK");
      await add("Changes country in 1 of 4 rows.", 4);
      expect(await textsOf(page, ".steps .left b")).toEqual(["6", "5", "4", "4", "4"]);
      await press(page, "Home", "Enter");
      await picking();
      await tabTo("Assert that it is unique");
      await press(page, "Enter");
      await add("Every row passes it.", 4, "Add assertion");
      await tabTo("Run");
      await press(page, "Enter");
      await page.getByText("Published", { exact: true }).waitFor();
      const saved = (name) => readFileSync(join(shop.folder, `definitions/${name}.sqlx`), "utf8");
      expect([saved("payments"), saved("payments_clean")]).toEqual(codeBlocks(GUIDE, "sqlx"));

      // The page follows an edit by hand, and markup in a cell or a comment stays text.
      const markup = "<img src=x>";
      shop.write({ payments_clean: `${saved("payments_clean")}-- ${markup}\n|> SET country = '${markup}'\n` });
      await counted(page, 5);
      expect(await textsOf(page, ".steps .strong, td")).toContain(markup);
      expect(await page.locator("img").count()).toBe(0);

      await button(page, "Edit step 1").click();
      await page.getByRole("textbox", { name: "Step" }).fill("WHERE id > 2");
      await page.getByText("Removes 3 rows, and leaves 3.").waitFor();
      await press(page, "Enter");
      await counted(page, 5);
      await button(page, "Remove step 2").click();
      await page.locator(".steps .banner", { hasText: "pending" }).waitFor();
      await press(page, "Control+z", "Control+z", "Control+Shift+z");
      await counted(page, 5);
      expect(await textsOf(page, ".steps .left b")).toEqual(["6", "3", "2", "2", "2", "2"]);
    },
    SLOW_MS,
  );

  describeWithShared("the real sessions", () => {
    test(
      "become a published table by clicks and one formula",
      async () => {
        const expected = JSON.parse(readFileSync(sharedPath("data/web-sessions/expected.json"), "utf8"));
        const shop = project({});
        const page = await open(
          await serve(shop.folder, ["explore", sharedPath("data/web-sessions/all_sessions.csv.gz")]),
        );
        const click = async (...names) => {
          for (const name of names) await button(page, name).click();
        };
        async function clickBar(column, name) {
          await headOf(page, column).scrollIntoViewIfNeeded();
          await button(headOf(page, column), name).click();
        }
        async function add(effect, steps) {
          await page.getByRole("status").getByText(effect).waitFor();
          await click("Add step");
          await counted(page, steps);
        }
        const whole = (count) => count.toLocaleString("en-US");

        await counted(page, 0);
        expect(await textsOf(page, ".status span")).toEqual([
          `${whole(expected.rows)} rows`,
          `${expected.columnCount} columns`,
        ]);
        expect(await page.locator("tbody tr").count()).toBe(100);
        await click("totalTransactionRevenue");
        const { distinct, missing } = expected.columns.totalTransactionRevenue;
        await page.getByText(`INT64 · ${distinct} distinct values · ${whole(missing)} missing`).waitFor();

        await click("itemQuantity", "Drop the column");
        await page.getByRole("checkbox", { name: "itemRevenue" }).check();
        await add("Drops 2 columns", 1);
        await click("Add a step", "Remove duplicate rows");
        await add("Removes none", 2);
        await clickBar("totalTransactionRevenue", /^missing/);
        await add("leaves 81", 3);
        await clickBar("type", /^PAGE/);
        await add("leaves 71", 4);
        expect((await textsOf(page, ".steps .left b")).slice(1)).toEqual(expected.recipe.rowsAfterStep.map(whole));

        await click("totalTransactionRevenue", "Write a formula");
        await page.getByLabel("Formula").fill("totalTransactionRevenue / NUMERIC '1e6'");
        await page.getByLabel("Put the result in").fill("revenue");
        await add("Adds revenue", 5);
        await click("fullVisitorId", "Merge with other columns");
        await page.getByRole("checkbox", { name: "visitId", exact: true }).check();
        await page.getByLabel("Put the result in").fill("visit");
        await add("Adds visit,", 6);
        await click("visit", "Assert that it is never NULL", "Add assertion", "Run");
        await page.getByText("Published", { exact: true }).waitFor();
        expect(await textsOf(page, ".last-run small")).toEqual(["15,134 rows", "71 rows", "passed"]);

        const [figures] = await shop.rows(
          "SELECT COUNT(*), SUM(revenue), COUNT(DISTINCT visit) FROM analytics.all_sessions_clean",
        );
        const { rows, sumRevenue, distinctVisits } = expected.recipe;
        expect(figures.map(Number)).toEqual([rows, sumRevenue, distinctVisits]);
        expect([sqlxc(shop.folder, ["check"]).status, sqlxc(shop.folder, ["format", "--check"]).status]).toEqual([
          0, 0,
        ]);
      },
      SLOW_MS,
    );
  });
});
