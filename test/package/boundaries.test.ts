import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Linter } from "eslint";
import boundaries from "../../scripts/boundaries.js";
import { REPOSITORY } from "../support/shared.js";

const config = { files: ["**/*.ts"], plugins: { sqlxc: { rules: { boundaries } } }, rules: { "sqlxc/boundaries": 2 } };

test.each([
  ["run/a.ts", 'import "../warehouse/local/store.js"', "engineImport"],
  ["commands/ci/a.ts", 'import("../../warehouse/bigquery/api.js")', "engineImport"],
  ["index.ts", 'export { a } from "./warehouse/local/store.js"', "engineImport"],
  ["page/a.ts", 'engine === "local"', "engineName"],
  ["page/a.ts", '"bigquery" !== request.engine', "engineName"],
  ["cli/a.ts", 'switch (engine) { case "bigquery": }', "engineName"],
  ["lower/a.ts", 'import "../run/index.js"', "order"],
  ["cli/a.ts", 'import "../index.js"', "order"],
  ["dataform/a.ts", 'import "../environment/index.js"', "order"],
  ["environment/a.ts", 'import "../run/index.js"', "order"],
  ["model/a.ts", 'import "node:fs"', "io"],
  ["novel/a.ts", "", "unlisted"],
  ["warehouse/a.ts", 'import "./local/store.js"; engine === "local"', undefined],
  ["run/a.ts", 'import "../warehouse/index.js"; name.kind === "local"', undefined],
  ["googlesql/statements/a.ts", 'import "../analysis/index.js"', undefined],
])("in %s, `%s` breaks the boundary: %s", (file, code, broken) => {
  const messages = new Linter({ cwd: REPOSITORY }).verify(code, config, join(REPOSITORY, "compiler", file));
  expect(messages.map(({ messageId, message }) => messageId ?? message)).toEqual(broken ? [broken] : []);
});
