import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { git, startBranch } from "../commands/ci/support.js";
import { scratchFolder, SETTINGS, sqlxc } from "../support/command.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const WORKFLOW = ".github/workflows/sqlxc.yml";
const read = (...path) => readFileSync(join(...path), "utf8");
const withoutCommit = (text) => text.replace(/\([\da-f]{8}\)/, "");

test("the commands of docs/ci.md print what it shows, and the workflow that they write runs", () => {
  const folder = scratchFolder();
  sqlxc(folder, ["init"]);
  startBranch(folder);
  const [compare, offer] = codeBlocks("docs/ci.md");
  expect(withoutCommit(typeIn(folder, compare)).replace(/ +$/gm, "")).toContain(
    withoutCommit(codeBlocks("docs/ci.md", "text")[0]),
  );

  typeIn(folder, offer);
  git(folder, "update-ref", "refs/remotes/origin/main", "main");
  const { env, steps } = parse(read(folder, WORKFLOW)).jobs.review;
  const variables = `PROJECT_FOLDER=${env.PROJECT_FOLDER} GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=summary.md`;
  expect(typeIn(folder, `${variables}\n${steps.at(-1).run}`)).toContain("::notice file=definitions/daily_sales.sqlx");
  expect(read(folder, "summary.md")).toContain("## sqlxc ci passed");
  // Without the package, it stops before it could ask a registry for one.
  expect(() => typeIn(folder, steps[2].run)).toThrow(/Exit 1[^]*\n::error::\.github\/sqlxc\.tgz is missing/);
});

test("init --ci gives an existing project only the workflow, at the top of its repository, and once", () => {
  const top = scratchFolder({ ".git/HEAD": "", "my: shop/workflow_settings.yaml": SETTINGS });
  expect(sqlxc(top, ["init", "my: shop", "--ci"]).status).toBe(0);
  expect(existsSync(join(top, "my: shop/definitions"))).toBe(false);
  expect(sqlxc(top, ["init", "my: shop", "--ci"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("already exists"),
  });
  expect(parse(read(top, WORKFLOW)).jobs.review.env).toEqual({ PROJECT_FOLDER: "my: shop" });

  for (const text of [read(top, WORKFLOW), read(REPOSITORY, ".github/workflows/pull-request.yml")]) {
    const { on, permissions } = parse(text);
    expect({ on, permissions }).toEqual({ on: "pull_request", permissions: { contents: "read" } });
    expect(text).not.toMatch(/secrets\.\w/);
  }
});
