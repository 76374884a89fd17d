import { spawnSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { describeWithShared, REPOSITORY, sharedPath } from "../support/shared.js";

const TIME_LIMIT_MS = 300_000;

function scoreOn(file) {
  const args = [sharedPath("tools/conformance.mjs"), REPOSITORY, sharedPath(`googlesql/${file}`), "--show", "wrong"];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", timeout: TIME_LIMIT_MS });
  const totals = /^(\d+) right, (\d+) refused, \d+ wrong/m.exec(stdout);
  if (!totals) throw new Error(`The suite did not finish:\n${stdout}${stderr}`);
  return { right: Number(totals[1]), refused: Number(totals[2]), wrong: stdout.match(/(?<=^--- wrong: ).*/gm) ?? [] };
}

describeWithShared("the GoogleSQL conformance suite", () => {
  // docs/sql.md gives the score, and says why the rest are refused.
  test.each([
    ["recorded.jsonl", { right: 676, refused: 2, wrong: [] }],
    ["cases.jsonl", { right: 1154, refused: 7, wrong: [] }],
    ["rules.jsonl", { right: 21, refused: 0, wrong: [] }],
    ["traps.jsonl", { right: 74, refused: 0, wrong: [] }],
  ])("%s", (file, score) => expect(scoreOn(file)).toEqual(score), TIME_LIMIT_MS);
});
