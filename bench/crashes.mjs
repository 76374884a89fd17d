import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import sqlxc from "../dist/index.js";
import { report, SQLXC } from "./measure.mjs";
import { writeProject } from "./project.mjs";

// Each round adds a delivery of rows to every day of the source, renames a table, cuts a run short, and looks at what is left.

const DAYS = 40;
const ROWS_A_DELIVERY = 2000;
/** Starting again now and then keeps the rounds alike, and also cuts first runs short. */
const ROUNDS_A_PROJECT = 10;
const BYTES_A_BLOCK = 512;
/** About this much of a run goes on loading code, when a kill would test nothing. */
const STARTING_SHARE = 0.25;

const NEW_ROWS = "${when(incremental(), `WHERE id > (SELECT MAX(id) FROM ${self()})`)}";
const appended = (round) =>
  `config { type: "incremental", name: "appended_${round}", renamedFrom: "appended_${round - 1}" }
  SELECT * FROM \${ref("copied")} ${NEW_ROWS}`;
const DEFINITIONS = {
  source: 'config { type: "declaration", schema: "shop" }',
  copied: 'config { type: "table", assertions: { uniqueKey: ["id"] } }\nSELECT * FROM ${ref("source")}',
  appended: appended(0),
  versions: 'config { type: "snapshot", uniqueKey: ["id"], checkColumns: "all" }\nSELECT * FROM ${ref("copied")}',
  merged:
    'config { type: "incremental", uniqueKey: ["id"], assertions: { nonNull: ["day"] } }\nSELECT * FROM ${ref("copied")}',
  daily: `config { type: "table", bigquery: { partitionBy: "day" }, partitionInputs: { copied: "day" } }
    SELECT * FROM \${ref("copied")}`,
};
const TABLES = ["copied", "appended", "versions", "merged", "daily"];

/** Park and Miller's generator, so that every run draws the same moments. */
function seededRandom(seed) {
  const [multiplier, modulus] = [48271, 2 ** 31 - 1];
  let state = seed;
  return () => (state = (state * multiplier) % modulus) / modulus;
}

class Shop {
  folder = writeProject(DEFINITIONS);
  file = join(this.folder, ".sqlxc/warehouse.duckdb");
  deliveries = 0;

  async using(work) {
    const warehouse = await sqlxc.openLocalWarehouse(this.file);
    try {
      return await work(async (sql) => (await warehouse.query(sql)).rows);
    } finally {
      await warehouse.close();
    }
  }

  deliver() {
    const first = this.deliveries++ * ROWS_A_DELIVERY;
    writeFileSync(join(this.folder, "definitions/appended.sqlx"), appended(this.deliveries));
    return this.using((query) =>
      query(`CREATE TABLE IF NOT EXISTS shop.shop.source (id INT64, day DATE, delivery INT64);
        INSERT shop.shop.source SELECT id, DATE '2024-01-01' + MOD(id, ${DAYS}), ${this.deliveries}
        FROM UNNEST(GENERATE_ARRAY(${first}, ${first + ROWS_A_DELIVERY - 1})) AS id`),
    );
  }

  /** Whether each table, or each day of the partitioned one, is "old" or "new". Throws if one is neither. */
  ages() {
    return this.using(async (query) => {
      const byDay = (from) => query(`SELECT STRING(day), COUNT(*), SUM(id) FROM ${from} GROUP BY 1 ORDER BY 1`);
      const fresh = await byDay("shop.source");
      const old = await byDay(`shop.source WHERE delivery < ${this.deliveries}`);
      const present = (await query("SELECT table_name FROM shop.shop.INFORMATION_SCHEMA.TABLES")).flat();
      const ages = [];
      for (const name of TABLES) {
        const [stored, other] = present.filter((table) => table.replace(/_\d+$/, "") === name);
        assert.equal(other, undefined, `${name} is stored under two names`);
        const found = stored ? await byDay(`shop.${stored}`) : [];
        const parts =
          name === "daily"
            ? fresh.map(
                ([day]) =>
                  (rows) =>
                    rows.filter((row) => row[0] === day),
              )
            : [Array.from];
        for (const part of parts) {
          const isNew = isDeepStrictEqual(part(found), part(fresh));
          if (!isNew) assert.deepEqual(part(found), part(old), `${name} is neither old nor new`);
          ages.push(isNew ? "new" : "old");
        }
      }
      return ages;
    });
  }
}

/** Gives how many of the rounds left some of the work undone. */
async function rounds(count, cutShort) {
  let shop;
  let unfinished = 0;
  for (let round = 0; round < count; round++) {
    if (round % ROUNDS_A_PROJECT === 0) shop = new Shop();
    await shop.deliver();
    await cutShort(shop);
    if ((await shop.ages()).includes("old")) unfinished++;
    assert.equal((await sqlxc.run(shop.folder)).ok, true, "the next run failed");
    assert.equal((await shop.ages()).includes("old"), false, "the next run left work undone");
  }
  return unfinished;
}

/** Runs a command, and kills it after so long if that is given. Gives how long it ran. */
async function runFor(milliseconds, args) {
  const child = spawn(process.execPath, [SQLXC, ...args], { stdio: "ignore" });
  const closed = once(child, "close");
  const startedAt = performance.now();
  const timer = milliseconds && setTimeout(() => child.kill("SIGKILL"), milliseconds);
  await closed;
  clearTimeout(timer);
  return performance.now() - startedAt;
}

const momentIn = (whole, random) => whole * (STARTING_SHARE + random() * (1 - STARTING_SHARE));

/** Kills runs at random moments. */
export async function killRuns(count) {
  const random = seededRandom(20091201);
  const sample = new Shop();
  await sample.deliver();
  const whole = await runFor(0, ["run", sample.folder]);
  return rounds(count, ({ folder }) => runFor(momentIn(whole, random), ["run", folder]));
}

/**
 * Kills rollbacks at random moments, and gives how many took effect. A project's first round has nothing to roll back.
 * Its second is left to end, and is timed.
 */
export function killRollbacks(count) {
  const random = seededRandom(20101201);
  let whole;
  return rounds(count, async ({ folder, deliveries }) => {
    await sqlxc.run(folder);
    const args = ["rollback", folder, TABLES[deliveries % TABLES.length]];
    if (deliveries === 2) whole = await runFor(0, args);
    else if (deliveries > 2) await runFor(momentIn(whole, random), args);
  });
}

/** A limit on the size of files stands in for a full disk: past it, every write fails. */
export function fillDisks(count) {
  const random = seededRandom(20111209);
  return rounds(count, async ({ folder, file }) => {
    // A small limit stops the log, and a large one stops only the file that the log is folded into.
    const blocks = Math.ceil((2 * statSync(file).size * random() ** 3) / BYTES_A_BLOCK);
    const command = ["-c", `ulimit -f ${blocks} && exec "$@"`, "sh", process.execPath, SQLXC, "run", folder];
    const child = spawn("sh", command, { stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    assert.ok(status === 0 || status === 1, `exit code ${status}:\n${stdout}${stderr}`);
    assert.doesNotMatch(stdout + stderr, /^\s+at .*\.js/m);
  });
}

export default async function crashes() {
  const detail = "each table was old or new, and the next run ended right";
  report("of 100 killed runs, those cut short", await killRuns(100), { atLeast: 25, detail });
  report("of 40 rounds of killed rollbacks, those that took effect", await killRollbacks(40), { atLeast: 4, detail });
  report("of 30 runs with little disk, those cut short", await fillDisks(30), { atLeast: 5, detail });
}
