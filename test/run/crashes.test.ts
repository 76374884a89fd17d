import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { sqlxc } from "../support/command.js";
import { project } from "../support/project.js";
import { REPOSITORY } from "../support/shared.js";

/** The benchmark does the same many times over. It throws if a table is left half built. */
function roundsCutShort(call) {
  const script = `import * as crashes from "./bench/crashes.mjs"; console.log(await crashes.${call});`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: REPOSITORY }));
}

test("a killed run leaves each table old or new, and the next run ends right", () => {
  expect(() => roundsCutShort("killRuns(2)")).not.toThrow();
});

test("so does a killed rollback", () => {
  expect(roundsCutShort("killRollbacks(3)")).toBeGreaterThan(0);
});

test("so does a run that cannot write any more", () => {
  expect(roundsCutShort("fillDisks(2)")).toBeGreaterThan(0);
});

test("a run stops, and says why, while another program has the file open", async () => {
  const shop = project({ one: 'config { type: "table" }\nSELECT 1 AS n' });
  await shop.run();
  const reader = `require("@duckdb/node-api").DuckDBInstance.create(process.argv[1], { access_mode: "READ_ONLY" })
    .then((held) => { globalThis.held = held; console.log("open"); process.stdin.resume(); })`;
  const tool = spawn(process.execPath, ["-e", reader, join(shop.folder, ".sqlxc/warehouse.duckdb")], {
    cwd: REPOSITORY,
  });
  try {
    await once(tool.stdout, "data");
    const { status, stderr } = sqlxc(shop.folder, ["run"]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/is in use by another program.*process \d+/)]);
  } finally {
    tool.stdin.end();
    await once(tool, "close");
  }
  expect(await shop.statuses()).toEqual({ one: "unchanged" });
});
