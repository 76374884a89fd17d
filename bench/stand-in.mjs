import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { transform } from "sucrase";
import { REPOSITORY, scratchFolder } from "./measure.mjs";

const SOURCE = join(REPOSITORY, "test/support");

// The client obeys these whatever it is told.
delete process.env.BIGQUERY_EMULATOR_HOST;
process.env.NO_PROXY = "127.0.0.1";

/** Loads a file of the tests' stand-in for BigQuery. It is TypeScript, and here uses the built product. */
export function loadStandIn(name) {
  const folder = scratchFolder();
  const built = JSON.stringify(join(REPOSITORY, "dist/")).slice(0, -1);
  mkdirSync(join(folder, "bigquery"));
  for (const file of ["rollback.ts", ...readdirSync(join(SOURCE, "bigquery")).map((name) => join("bigquery", name))]) {
    const source = readFileSync(join(SOURCE, file), "utf8").replace(/"(\.\.\/)+compiler\//g, built);
    writeFileSync(
      join(folder, file.replace(/ts$/, "js")),
      transform(source, { transforms: ["typescript", "imports"] }).code,
    );
  }
  return createRequire(import.meta.url)(join(folder, "bigquery", name));
}
