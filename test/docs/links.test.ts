import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "@jest/globals";
import { pagesIn, readPage } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const CONTENTS = "docs/README.md";
const EXAMPLES = readdirSync(join(REPOSITORY, "examples")).map((name) => `examples/${name}/README.md`);

const proseOf = (page: string) => readPage(page).replace(/^```.*?^```/gms, "");

/** A page's relative links, each with its path from the repository. */
function linksIn(page: string) {
  const links = proseOf(page)
    .replace(/`[^`\n]*`/g, "")
    .matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?\)/g);
  return [...links].map(([, path, anchor]) => ({ path: path ? posix.join(posix.dirname(page), path) : page, anchor }));
}

/** The anchors that GitHub gives a page's headings. */
function anchorsIn(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(["README.md", "CHANGELOG.md", ...EXAMPLES, ...pagesIn("docs")])("the links in %s lead somewhere", (page) => {
  const broken = linksIn(page).filter(
    ({ path, anchor }) => !existsSync(join(REPOSITORY, path)) || (anchor && !anchorsIn(path).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test(`${CONTENTS} lists every page`, () => {
  const listed = [CONTENTS, ...linksIn(CONTENTS).map(({ path }) => path)];
  expect(pagesIn("docs").filter((page) => !listed.includes(page))).toEqual([]);
});
