import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { inSeconds, inTurns, measure, median, report, REPOSITORY, scratchFolder, SHARED, SQLXC } from "./measure.mjs";

const ROUNDS = 5;
const ALL_ROWS = "1,067,371";

/** Each click's steps, of which the last is previewed, and what the preview must say if it has read every row. */
const CLICKS = {
  "deleting missing rows": [["WHERE CustomerID IS NOT NULL"], "Removes 243,007 rows"],
  "keeping one value": [["WHERE Country = 'France'"], "leaves 14,330"],
  "changing a type": [["SET Quantity = CAST(Quantity AS NUMERIC)"], ALL_ROWS],
  "mapping values": [["SET Country = CASE Country WHEN 'EIRE' THEN 'Ireland' ELSE Country END"], ALL_ROWS],
  "a formula": [["EXTEND Quantity * Price AS Total"], ALL_ROWS],
  "removing duplicates": [["DISTINCT"], "Removes 12,133 rows"],
  "a filter after removing duplicates": [["DISTINCT", "WHERE Country = 'France'"], "Removes"],
};

/** Starts the command, and gives a function that asks it as the page does. */
async function startWorkbench(flags) {
  const server = spawn(process.execPath, [SQLXC, "explore", ...flags], {
    cwd: REPOSITORY,
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => server.kill());
  const { origin, searchParams } = new URL(/http:\S+/.exec(await once(server.stdout, "data"))[0]);
  async function ask(name, request) {
    const headers = { origin, authorization: `Bearer ${searchParams.get("token")}` };
    const startedAt = performance.now();
    const text = await (
      await fetch(`${origin}/api/${name}`, { method: "POST", headers, body: JSON.stringify(request) })
    ).text();
    const { answer, problem } = JSON.parse(text);
    if (problem) throw new Error(problem.message);
    return { answer, seconds: (performance.now() - startedAt) / 1000, bytes: Buffer.byteLength(text) };
  }
  return { ask, stop: () => server.kill() };
}

export default async function explore() {
  const warehouse = join(scratchFolder(), "retail.duckdb");
  const flags = [`--vars=dataDir=${join(SHARED, "data/online-retail")}`, "--warehouse", warehouse];
  const { build } = inTurns(ROUNDS, {
    build() {
      rmSync(warehouse, { force: true });
      return measure([SQLXC, "run", ...flags]);
    },
  });
  const { ask, stop } = await startWorkbench(flags);
  const sizes = [];
  for (const [title, [sql, effect]] of Object.entries(CLICKS)) {
    const steps = sql.map((one) => ({ sql: one }));
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      // Opening again makes the server forget its answers. As in the page, the grid is shown before the click.
      const { id } = (await ask("open", { subject: "retail_raw" })).answer;
      const recipe = { steps: steps.slice(0, -1), assertions: [] };
      const view = await ask("view", { id, recipe, applied: recipe.steps.length, limit: 100 });
      const preview = await ask("preview", { id, steps });
      const said = JSON.stringify([preview.answer.effect, preview.answer.groups.map((group) => group.title)]);
      if (!said.includes(effect)) throw new Error(`The preview of ${title} says ${said}.`);
      times.push(preview.seconds);
      sizes.push(view.bytes, preview.bytes);
    }
    const seconds = median(times);
    report(`${title}, over a full run`, seconds / build.seconds, {
      atMost: 0.2,
      detail: inSeconds({ seconds }, build),
    });
  }
  report("the most that the page is sent at once, in KiB", Math.max(...sizes) / 1024, { atMost: 64 });
  stop();
}
