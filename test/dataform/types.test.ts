import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder } from "../support/command.js";
import { REPOSITORY } from "../support/shared.js";

test("the shipped types take a sound definition and refuse a mistyped key", () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "node20",
    lib: ["es2023"],
    types: [],
  };
  const folder = scratchFolder({
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["a.ts", join(REPOSITORY, "types/index.d.ts")] }),
    "a.ts": `publish("a", { type: "table", dataset: "d", tags: "x", bigquery: { clusterBy: ["c"] } })
        .query((ctx) => ctx.ref("d", "b") + dataform.projectConfig.vars.year);
      publish("b", { tgas: ["x"] });
      const orders = declare({ name: "orders", primaryKey: "id" }).assertions({ nonNull: "id" });
      publish("c", { dependencies: [orders], foreignKeys: { column: "id", to: orders } }).query((ctx) => ctx.ref(orders) + \`\${orders}\`);`,
  });
  const { stdout } = spawnSync(process.execPath, [require.resolve("typescript/bin/tsc")], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(stdout.trim()).toMatch(/^a\.ts\(3,\d+\).*'tgas'.*$/);
});
