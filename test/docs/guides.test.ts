import { expect, test } from "@jest/globals";
import { follow, pagesIn, readPage } from "../support/manual.js";

test.each(["docs/tutorial.md", ...pagesIn("docs/guides")])("%s goes as it says", (page) => {
  expect(() => follow(readPage(page))).not.toThrow();
});

const block = (language: string, code: string) => `\n\n\`\`\`${language}\n${code}\n\`\`\`\n`;

test.each([
  ["a command fails", block("sh", "false\ntrue"), "Exit 1"],
  ["a command that should fail succeeds", block("sh", "true # fails\ntrue"), "Exit 1"],
  ["it shows other output", block("sh", "echo 3 rows") + block("text", "4 rows"), 'shows "4 rows"'],
  ["it runs nothing", "<!-- not run: it needs an account -->" + block("sh", "true"), "no command"],
])("a guide fails its test when %s", (_, markdown, message) => {
  expect(() => follow(markdown)).toThrow(message);
});
