import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { COMMAND, scratchProject } from "../support/command.js";
import { rowsIn } from "../support/project.js";

const NUMBERS = "SELECT n FROM UNNEST(GENERATE_ARRAY(1, 30000)) AS n";
const LOST = "The output could not all be written";

/** Runs a line of bash, in which `sqlxc` is the built command. `ulimit -f` counts kilobytes. */
function shell(folder, line) {
  const script = `set -o pipefail; sqlxc() { "$NODE" "$COMMAND" "$@"; }; ${line}`;
  const env = { ...process.env, NODE: process.execPath, COMMAND };
  return spawnSync("bash", ["-c", script], { cwd: folder, encoding: "utf8", env });
}

const hasFullDevice = existsSync("/dev/full");
if (!hasFullDevice) console.warn("There is no /dev/full here, so the tests of a full disk are skipped.");

(hasFullDevice ? describe : describe.skip)("on a full disk", () => {
  const folder = () => scratchProject({ "definitions/one.sqlx": 'config { type: "table" }\nSELECT 1 AS n' });

  test.each([`ulimit -f 20; sqlxc query "${NUMBERS}" --csv > rows.csv`, "sqlxc compile --json > /dev/full"])(
    "%s fails",
    (line) => expect(shell(folder(), line)).toMatchObject({ status: 1, stderr: expect.stringContaining(LOST) }),
  );

  test("a reader that stops early is no failure", () => {
    expect(shell(folder(), `sqlxc query "${NUMBERS}" --csv | head -1`)).toMatchObject({ status: 0, stderr: "" });
  });

  test("long output that has no room to wait is an error, which says that the changes are stored", async () => {
    const shop = scratchProject({ "workflow_settings.yaml": "defaultDataset: d\n" });
    const sql = `CREATE TABLE d.t AS SELECT 1 AS n; ${NUMBERS} |> EXTEND REPEAT('x', 600) AS text`;
    const { status, stdout, stderr } = shell(shop, `ulimit -f 5000; sqlxc query "${sql}" --csv`);
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/could not be kept.*TMPDIR.*its changes are stored/s);
    expect(await rowsIn(shop, "SELECT n FROM d.t")).toEqual([["1"]]);
  });

  test("a page is written whole or not at all", () => {
    const shop = folder();
    expect(shell(shop, "ulimit -f 20; sqlxc docs --out site/").status).toBe(1);
    expect(readdirSync(join(shop, "site"))).toEqual([]);
  });

  test.each([
    ["the log cannot be moved into the file", 'ulimit -f 100; sqlxc query "INSERT d.t VALUES (0)"', 0, "30001"],
    ["it cannot be reported", 'sqlxc query "INSERT d.t VALUES (0)" &> /dev/full', 0, "30001"],
    ["it cannot be logged", `ulimit -f 100; sqlxc query "INSERT d.t ${NUMBERS}"`, 1, "30000"],
  ])("an INSERT's exit code tells whether it is stored, when %s", async (_, line, status, count) => {
    const shop = scratchProject({ "workflow_settings.yaml": "defaultDataset: d\n" });
    await rowsIn(shop, `CREATE TABLE d.t AS ${NUMBERS}`);
    expect([shell(shop, line).status, await rowsIn(shop, "SELECT COUNT(*) FROM d.t")]).toEqual([status, [[count]]]);
  });

  test("so does a script's, when a commit sets off a checkpoint that fails", async () => {
    const shop = scratchProject({ "workflow_settings.yaml": "defaultDataset: d\n" });
    const noise = (rows) =>
      `SELECT SHA512(CAST(n AS STRING)) || SHA512(CAST(-n AS STRING)) AS b FROM UNNEST(GENERATE_ARRAY(1, ${rows})) AS n`;
    await rowsIn(shop, `CREATE TABLE d.wide AS ${noise(110000)}; CREATE TABLE d.t (n INT64)`);
    const fill = `INSERT d.wide ${noise(65000)}`;
    const { status } = shell(shop, `ulimit -f 20000; sqlxc query "${fill}; ${fill}; INSERT d.t VALUES (1)"`);
    expect([status, await rowsIn(shop, "SELECT COUNT(*) FROM d.t")]).toEqual([0, [["1"]]]);
  });
});
