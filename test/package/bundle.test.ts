import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchProject, sqlxc } from "../support/command.js";

test("a bug's stack trace leads from the bundle to the source", () => {
  // Breaking the output stands in for a bug of ours.
  const folder = scratchProject({ "bug.cjs": 'process.stdout.write = () => { throw new TypeError("a bug"); };' });
  const { status, stderr } = sqlxc(folder, ["compile", "--json"], {
    NODE_OPTIONS: `--require ${join(folder, "bug.cjs")}`,
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/at printLines \(.*compiler.cli.output\.ts:\d+:\d+\)/);
});
