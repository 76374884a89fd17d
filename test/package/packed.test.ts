import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder, writeFiles } from "../support/command.js";
import { restoreCertificates } from "../support/environment.js";
import { codeBlocks } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const PROGRAM = `
import { compile, openLocalWarehouse, run, type RunReport } from "sqlxc";

compile("shop");
const report: RunReport = await run("shop", { actions: ["daily_sales"] });
const warehouse = await openLocalWarehouse("shop/.sqlxc/warehouse.duckdb");
const { rows } = await warehouse.query("SELECT SUM(revenue) FROM dataform.daily_sales");
await warehouse.close();
console.log(report.ok, rows[0]?.[0]);

// @ts-expect-error: the options have types
export const mistyped = () => run("shop", { tags: 1 });
`;

// Installing needs the registry, which `npm test` may not have.
const inCi = process.env.CI ? test : test.skip;
if (!process.env.CI) process.stderr.write("Skipped, as CI is not set: installing the packed package\n");

inCi("the packed package works in a folder of its own, as a command and as a typed library", () => {
  restoreCertificates();
  const folder = scratchFolder({ "package.json": "{}" });
  const call = (program, args, cwd = folder) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
  const [{ filename }] = JSON.parse(
    call("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", folder], REPOSITORY),
  );
  call("npm", ["install", "--prefer-offline", `./${filename}`]);

  const command = join(folder, "node_modules/.bin/sqlxc");
  call(command, ["init", "shop"]);
  expect(call(command, ["run"], join(folder, "shop"))).toContain("2 built, 3 passed");

  writeFiles(folder, { "program.mts": PROGRAM, "documented.mjs": codeBlocks("docs/library.md", "js")[0] });
  expect(call(process.execPath, ["../documented.mjs"], join(folder, "shop"))).toContain("revenue: 110.7");
  call(join(REPOSITORY, "node_modules/.bin/tsc"), [
    "--strict",
    "--module",
    "node20",
    "--target",
    "es2022",
    "program.mts",
  ]);
  expect(call(process.execPath, ["program.mjs"])).toBe("true 110.7\n");
});
