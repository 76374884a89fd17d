import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, describe, expect } from "@jest/globals";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const WAIT_MS = 60_000;

let browser;
const complaints: string[] = [];

/** `describe` with one Chromium for all its tests. A test fails if its page logs an error or asks the network. */
export function describeInChromium(title, body) {
  if (!executablePath) {
    process.stderr.write(`Skipped, as there is no chromium on the PATH: ${title}\n`);
    return describe.skip(title, body);
  }
  describe(title, () => {
    beforeAll(async () => {
      const { chromium } = await import("playwright-core");
      browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
    });
    afterEach(async () => {
      for (const context of browser.contexts()) await context.close();
      expect(complaints.splice(0)).toEqual([]);
    });
    afterAll(() => browser?.close());
    body();
  });
}

/** A test may stop its own server, which the page then fails to reach. */
const isComplaint = (message) => message.type() === "error" && !message.text().includes("ERR_CONNECTION");

/** Opens a file or an address at a route, such as "graph". */
export async function open(place, route = "", options = {}) {
  const address = place.startsWith("http:") ? place : pathToFileURL(place).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(WAIT_MS);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => isComplaint(message) && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address.split("?")[0]) || complaints.push(request.url()));
  await page.goto(`${address}#/${route}`);
  return page;
}

/** Goes to a route of the open page, and waits until it is drawn. */
export const visit = (page, route) =>
  page.evaluate(`new Promise((drawn) => {
    addEventListener("hashchange", () => drawn(), { once: true });
    location.hash = ${JSON.stringify(`#/${route}`)};
  })`);

export const textsOf = (page, selector) => page.locator(selector).allTextContents();
