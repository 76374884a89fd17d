import { cpSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "@jest/globals";
import { strFromU8, unzipSync } from "fflate";
import { scratchFolder } from "../support/command.js";
import { restoreCertificates } from "../support/environment.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

// Installing needs the registry, which `npm test` may not have.
const inCi = process.env.CI ? test : test.skip;
if (!process.env.CI) process.stderr.write("Skipped, as CI is not set: packaging the VS Code extension\n");

inCi("the manual's commands make a .vsix that holds all that its manifest names, and is off until trusted", () => {
  restoreCertificates();
  const checkout = scratchFolder();
  const folder = join(checkout, "editors/vscode");
  const filter = (path) => basename(path) !== "node_modules";
  cpSync(join(REPOSITORY, "editors/vscode"), folder, { recursive: true, filter });
  typeIn(checkout, `code() { test -f "$2"; }\n${codeBlocks("docs/editors.md")[0]}`);

  const files = unzipSync(readFileSync(join(folder, "sqlxc.vsix")));
  const { main, contributes, capabilities } = JSON.parse(strFromU8(files["extension/package.json"]));
  const named = [main, contributes.grammars[0].path, contributes.languages[0].configuration];
  expect(named.filter((path) => !files[`extension/${path}`])).toEqual([]);
  expect(capabilities.untrustedWorkspaces.supported).toBe(false);
});
